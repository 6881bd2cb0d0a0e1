package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/integrity"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/score"
)

func (a *App) scoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diffcatch [path...]",
		Short: "Find out whether your tests would catch a bug in what just changed",
		Long: `diffcatch puts small bugs into the lines that you changed, and reports those that your tests miss.
It also reviews the change to the tests, and warns of those that were weakened.

It judges the uncommitted change, or with --base all of a branch. Paths name whole files and folders to
judge instead; with --base they narrow the change. Tests run in a sandboxed copy of the repository.

Exit status: 0 done, 1 a gate failed, 2 could not judge, 130 interrupted.`,
		Example: `  diffcatch
  diffcatch --suggest
  diffcatch --base main --min-score 80 --fail-on-weakened
  diffcatch src/billing --max-mutants 50 --budget 2m`,
		Args: cobra.ArbitraryArgs,
	}
	flags := newScoreFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.validate(args); err != nil {
			return err
		}
		if flags.suggest.onlyApplies() {
			return a.applySuggested(cmd.Context())
		}
		run, err := a.begin(cmd.Context(), flags, args)
		if err != nil {
			return err
		}
		return run.scoreAlone(cmd.Context())
	}
	return cmd
}

func (run *run) scoreAlone(ctx context.Context) error {
	scoring, unplanned := run.prepareScore(ctx)
	if unplanned != nil && !run.flags.isPart() {
		return unplanned
	}
	r, err := scoring.finish(ctx)
	if err != nil {
		return err
	}
	r.Fail(report.ScoreHalf, unplanned)
	return run.conclude(ctx, r)
}

// scoring is the half of a run that judges the tests.
type scoring struct {
	*run
	plans []*score.Plan
	// awaitTestChanges waits until the change to the tests has been read.
	awaitTestChanges func() *integrity.Review
}

// prepareScore finds the mutants, and runs no test. It returns a scoring with no plan if it fails.
func (run *run) prepareScore(ctx context.Context) (*scoring, error) {
	s := &scoring{run: run, awaitTestChanges: run.readTestChanges()}
	plans, err := run.app.plan(ctx, run.subject, run.flags, run.files, run.flags.cache(run.settings, run.policy))
	if err == nil {
		err = run.app.addConcerns(ctx, &run.flags.suggest, run.subject, plans, run.settings.Budget)
	}
	if err != nil {
		return s, err
	}
	if run.settings.MaxMutants > 0 {
		score.Sample(plans, run.settings.MaxMutants)
	}
	if s.plans = plans; run.shard != nil {
		s.takeShare()
	}
	return s, nil
}

// finish judges the mutants, reviews the tests and suggests new ones. If no project can be judged it returns an error,
// unless the report is only a part of a result. Any other failure is in the report.
func (s *scoring) finish(ctx context.Context) (*report.Report, error) {
	result, failure := s.app.judge(ctx, s.plans, s.flags, s.settings, s.policy, s.started)
	judged := result != nil
	if !judged {
		result = score.Abandoned(s.plans, failure)
	}
	if s.shard != nil {
		s.shard.Duty = result.Duty
	}
	stopped := "the budget ran out"
	if ctx.Err() != nil {
		stopped = "the run was interrupted"
	}
	r := report.New(result, time.Since(s.started), stopped)
	othersHaveMutants := s.shard != nil && s.shard.Found > r.Found
	if err := unparsed(r.Unjudged); err != nil && r.Injected == 0 && r.Stopped == "" && failure == nil && !othersHaveMutants {
		judged, failure = false, err
	}
	if !judged && !s.flags.isPart() {
		return nil, failure
	}
	s.reviewTests(ctx, result, r)
	r.Fail(report.ScoreHalf, cmp.Or(failure, s.suggest(ctx, result, r)))
	return r, nil
}

func (a *App) judge(ctx context.Context, plans []*score.Plan, flags *scoreFlags, settings config.Settings, policy sandbox.Policy, started time.Time) (*score.Result, error) {
	ctx, options, stop := a.running(ctx, flags, settings, policy, started)
	defer stop()
	return score.Run(ctx, plans, options)
}

// running bounds a stretch of running tests by the budget, and shows its progress until stop is called.
func (a *App) running(ctx context.Context, flags *scoreFlags, settings config.Settings, policy sandbox.Policy, started time.Time) (_ context.Context, _ score.Options, stop func()) {
	cancel := func() {}
	if settings.Budget > 0 {
		ctx, cancel = context.WithDeadline(ctx, started.Add(settings.Budget))
	}
	progress := report.NewProgress(report.NewScreen(a.Stderr))
	options := score.Options{
		Jobs: settings.Jobs, NoSelect: flags.noSelect, WholeSuite: settings.MinScore != nil || flags.shard.IsSet(), IgnoreFailing: settings.IgnoreFailing,
		Sandbox: policy, Progress: progress,
	}
	if flags.trace {
		options.Trace = progress.Log
	}
	return ctx, options, func() {
		progress.Stop()
		cancel()
	}
}
