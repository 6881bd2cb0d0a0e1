package cli

import (
	"context"

	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/rank"
	"github.com/diffcatch/diffcatch/internal/report"
)

// prioritise orders the survivors as the settings say, adjusted by the project's own answers and ignore comments.
func (run *run) prioritise(ctx context.Context, r *report.Report) {
	// A shard's only survivor will have others beside it.
	if len(r.Survivors) == 0 || len(r.Survivors) == 1 && r.Shard == nil {
		return
	}
	var weights rank.Weights
	switch run.settings.Order {
	case config.ByRules:
		weights = rank.Rules
	case config.Learned:
		weights = rank.Learned()
	}
	habits, err := rank.LoadHabits(context.WithoutCancel(ctx), run.subject.snapshot.Repository, run.app.extensions())
	if err != nil {
		run.app.warn("the project's answers and ignore comments have not adjusted the order", err)
	}
	r.Prioritise(weights, habits)
}
