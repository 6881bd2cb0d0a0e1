package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/pflag"

	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/suggest"
)

// suggestFlags ask for tests that close the gaps.
type suggestFlags struct {
	set           *pflag.FlagSet
	wanted, apply bool
	seed          uint64
	models        modelFlags
}

func (f *suggestFlags) declare(set *pflag.FlagSet) {
	f.set = set
	set.BoolVar(&f.wanted, "suggest", false, "find an input that shows each missed bug, and write verified tests for them")
	set.BoolVar(&f.apply, "apply", false, "move the suggested tests into the project; without --suggest, those of the last run")
	set.Uint64Var(&f.seed, "seed", 1, "start the search for inputs from this `number`")
	f.models.declare(set)
}

func (f *suggestFlags) onlyApplies() bool { return f.apply && !f.wanted }

// scored is a finished score, with what it was run under.
type scored struct {
	plans    []*score.Plan
	result   *score.Result
	settings config.Settings
	policy   sandbox.Policy
}

func (a *App) suggest(ctx context.Context, f *suggestFlags, s scored, r *report.Report) error {
	defer f.models.account(r)
	if !f.wanted || ctx.Err() != nil {
		return nil
	}
	started := time.Now()
	result := a.findTests(ctx, f, s, time.Duration(r.Seconds*float64(time.Second)))
	r.AddSuggestions(result)
	r.Seconds = math.Round((r.Seconds+time.Since(started).Seconds())*100) / 100
	if r.Suggestion.StillMissed > 0 && f.models.author() == nil {
		r.Suggestion.Hint = "The rest may change no behaviour, or need a set-up that no test has. With `--model claude`, a model is sent the code " +
			"and writes tests for them, or says why there is none."
	}
	if len(r.Mutants) == 0 || ctx.Err() != nil {
		return nil
	}
	root := s.plans[0].Project.Snapshot.Root
	if err := r.SaveTests(root); err != nil || !f.apply {
		return err
	}
	if _, err := report.ApplyTests(root, a.extensions()); err != nil {
		return err
	}
	r.NoteApplied()
	return nil
}

var errBudget = errors.New("the budget ran out")

func (a *App) findTests(ctx context.Context, f *suggestFlags, s scored, spent time.Duration) *suggest.Result {
	progress := report.NewProgress(report.NewScreen(a.Stderr))
	defer progress.Stop()
	options := suggest.Options{Jobs: s.settings.Jobs, Policy: s.policy, Seed: f.seed, Author: f.models.author(), Stage: progress.Stage}
	if traced, _ := f.set.GetBool("trace"); traced {
		options.Trace = progress.Log
	}
	if s.settings.Budget > 0 {
		options.Budget = max(s.settings.Budget-spent, 1)
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, options.Budget, errBudget)
		defer cancel()
	}
	result := suggest.Run(ctx, s.plans, s.result, options)
	if errors.Is(context.Cause(ctx), errBudget) {
		result.Troubles = append(result.Troubles, errBudget)
	}
	return result
}

func (a *App) extensions() (all []string) {
	for _, language := range a.Languages {
		all = append(all, language.Extensions()...)
	}
	return all
}

func (a *App) applySuggested(ctx context.Context) error {
	repository, err := a.repository(ctx)
	if err != nil {
		return err
	}
	targets, err := report.ApplyTests(repository.Root, a.extensions())
	if err != nil {
		return err
	} else if len(targets) == 0 {
		return problem.New("Run `diffcatch --suggest` first.", "no suggested tests are waiting in this repository")
	}
	if a.reported = true; a.asJSON {
		return report.WriteJSON(a.Stdout, map[string]any{"schema_version": report.SchemaVersion, "applied": targets})
	}
	for _, target := range targets {
		_, _ = fmt.Fprintln(a.Stdout, "Added", report.Printable(target))
	}
	return nil
}
