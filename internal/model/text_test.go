package model

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNothingEscapesItsQuotes(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := "x" + strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"`", "```", "~~~", "\n", " ", "EQUIVALENT 1: a"})).Draw(t, "text"), "") + "x"
		if parts := Split(Quote(text)); parts.Prose != "" || len(parts.Blocks) != 1 || parts.Blocks[0] != text+"\n" {
			t.Fatalf("got %q", parts)
		}
	})
}

func TestSplitAndClaims(t *testing.T) {
	parts := Split("Here:\r\n  ```python\r\n  a = 1\r\n  # EQUIVALENT 1: in code\r\n  ```\r\n- **EQUIVALENT 2:** same\nequivalent bug 3 - too\nEQUIVALENT 4: no such bug\nNot EQUIVALENT 1: no\n```\nb")
	got := fmt.Sprintf("%q %q %v", parts.Blocks, parts.Unclosed, Claims(parts.Prose, "EQUIVALENT", 3))
	if want := `["a = 1\n# EQUIVALENT 1: in code\n"] "b" map[1:same 2:too]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestExcerptKeepsTheHeadAndWhatIsNear(t *testing.T) {
	source := "\ufeff"
	for i := range 500 {
		source += fmt.Sprintf("line %03d\r\n", i+1)
	}
	excerpt := Excerpt([]byte(source), []int{300}, 300)
	if !strings.HasPrefix(excerpt, "line 001\n") || !strings.Contains(excerpt, "line 299\nline 300\nline 301\n") ||
		strings.Count(excerpt, "[lines left out]") != 2 || strings.Count(excerpt, "line ") != 300/9 {
		t.Errorf("got %s", excerpt)
	}
}
