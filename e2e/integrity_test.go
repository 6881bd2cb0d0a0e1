package e2e

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestIntegrity(t *testing.T) {
	t.Parallel()
	params := scripts("integrity")
	params.Cmds["packages"] = frameworks[0].packages
	testscript.Run(t, params)
}
