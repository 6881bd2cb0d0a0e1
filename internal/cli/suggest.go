package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/score"
)

// suggestFlags ask for tests that close the gaps.
type suggestFlags struct{ models modelFlags }

func (f *suggestFlags) declare(set *pflag.FlagSet) { f.models.declare(set) }

// scored is a finished score, with what it was run under.
type scored struct {
	plans    []*score.Plan
	result   *score.Result
	settings config.Settings
	policy   sandbox.Policy
}

func (a *App) suggest(_ context.Context, f *suggestFlags, _ scored, r *report.Report) error {
	f.models.account(r)
	return nil
}
