package e2e

import "testing"

func TestSuggestGo(t *testing.T) { runScripts(t, "suggest-go") }
