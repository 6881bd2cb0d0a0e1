package cli

import (
	"github.com/spf13/pflag"

	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// networkFlags say what generated tests may connect to.
type networkFlags struct{}

func (*networkFlags) declare(*pflag.FlagSet) {}

func (*networkFlags) apply(*sandbox.Policy) error { return nil }
