package cli

import (
	"context"
	"time"

	"github.com/spf13/pflag"

	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// networkFlags say what generated tests may connect to.
type networkFlags struct {
	set     *pflag.FlagSet
	allowed []string
	// always is set by a command that runs tests under the guard whatever its flags.
	always bool
}

func (f *networkFlags) declare(set *pflag.FlagSet) {
	f.set = set
	set.StringArrayVar(&f.allowed, "allow-net", nil, "also let generated tests connect to this `host:port` or unix socket (repeatable)")
}

// isForScore reports whether the score has to be watched, for code that is generated from its mutants.
func (f *networkFlags) isForScore() bool {
	return f.set.Changed("concern") || f.set.Changed("suggest") || f.set.Changed("apply")
}

// apply leaves a plain score as it is, since watching its connections costs time.
func (f *networkFlags) apply(policy *sandbox.Policy) error {
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	// A model's mutants run in the score itself.
	network := &sandbox.Network{Wary: f.set.Changed("concern")}
	for _, name := range f.allowed {
		if err := network.Allow(ctx, name); err != nil {
			return problem.New("Name a service such as localhost:5432.", "--allow-net cannot be %q: %v", name, err)
		}
	}
	if f.always || f.isForScore() {
		policy.Network = network
	}
	return nil
}
