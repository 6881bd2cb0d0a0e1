package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/problem"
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
		return a.score(cmd.Context(), flags, args)
	}
	return cmd
}

func (a *App) score(ctx context.Context, flags *scoreFlags, args []string) error {
	started := time.Now()
	s, err := a.findSubject(ctx, flags, args)
	if err != nil {
		return err
	}
	files, err := loadSettings(s)
	if err != nil {
		return err
	}
	files = a.guardSettings(s, flags, files)
	settings, awaitReview := flags.over(files.forRun(s)), a.readTestChanges(s, flags, files)
	plans, err := a.plan(ctx, s, flags, files)
	if err != nil {
		return err
	}
	if err := a.addConcerns(ctx, &flags.suggest, s, plans, settings.Budget); err != nil {
		return err
	}
	if settings.MaxMutants > 0 {
		score.Sample(plans, settings.MaxMutants)
	}
	policy, err := flags.policy(settings.Jobs)
	if err != nil {
		return err
	}
	result, failure := a.judge(ctx, plans, flags, settings, policy, started)
	if result == nil {
		return failure
	}
	stopped := "the budget ran out"
	if ctx.Err() != nil {
		stopped = "the run was interrupted"
	}
	r := report.New(result, time.Since(started), stopped)
	if err := unparsed(r.Unjudged); err != nil && r.Injected == 0 && r.Stopped == "" && failure == nil {
		return err
	}
	if len(s.files) == 0 {
		r.Hint = nothingToJudge(ctx, s, flags)
	}
	run := scored{plans, result, settings, policy}
	a.reviewTests(ctx, awaitReview(), run, flags, files.selection(s), started, r)
	failure = cmp.Or(failure, a.suggest(ctx, &flags.suggest, run, r))
	if err := cmp.Or(a.publish(r, s.snapshot.Root), failure); err != nil {
		return err
	}
	if settings.MinScore != nil {
		failure = gate(r, settings)
	}
	if settings.FailOnWeakened {
		failure = cmp.Or(failure, weakenedGate(r))
	}
	return failure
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
		Jobs: settings.Jobs, NoSelect: flags.noSelect, WholeSuite: settings.MinScore != nil, IgnoreFailing: settings.IgnoreFailing,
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

func (a *App) publish(r *report.Report, root string) error {
	if len(r.Mutants) > 0 {
		if err := r.Save(root); err != nil {
			_, _ = fmt.Fprintln(a.Stderr, "diffcatch: the run was not saved for `diffcatch show`:", report.Printable(err.Error()))
		}
	}
	if a.reported = true; a.asJSON {
		return report.WriteJSON(a.Stdout, r)
	}
	r.Print(report.NewScreen(a.Stdout))
	return nil
}

func nothingToJudge(ctx context.Context, s subject, flags *scoreFlags) string {
	if s.whole {
		return "No code is there, or git ignores it."
	}
	hint := "No code has changed since " + flags.base + "."
	base := s.snapshot.LikelyBase(ctx)
	if quoted, err := syntax.Quote(base, syntax.LangBash); err == nil && base != "" && base != flags.base {
		if base == "HEAD~1" {
			return hint + " To judge the last commit, run `diffcatch --base HEAD~1`."
		}
		return hint + " To judge this branch, run `diffcatch --base " + quoted + "`."
	}
	return hint + " To judge earlier commits, run `diffcatch --base REF`; for the whole project, `diffcatch --all`."
}

func unparsed(gaps []lang.Gap) error {
	if at := slices.IndexFunc(gaps, func(gap lang.Gap) bool { return gap.Broken }); at >= 0 {
		return problem.New("Correct the syntax there, or exclude the file in "+config.FileName+".", "%s:%d %s", gaps[at].Path, gaps[at].Line, gaps[at].Reason)
	}
	return nil
}

// gate passes only a change that was judged in full, on a suite that passes.
func gate(r *report.Report, settings config.Settings) error {
	open := len(r.With(score.Pending, score.Error))
	failing := slices.IndexFunc(r.ExcusedTests, func(t score.Excused) bool { return !t.Flaky })
	switch {
	case open > 0:
		return problem.New("The report says why. A larger --budget or a smaller --max-mutants lets a long run finish.",
			"--min-score cannot be decided, because %d mutants have no verdict", open)
	case unparsed(r.Unjudged) != nil:
		return unparsed(r.Unjudged)
	case r.Injected > 0 && !r.Baseline.Whole:
		return problem.New("Raise --budget.", "--min-score cannot be decided, because the whole suite has not run")
	case failing >= 0 && !settings.IgnoreFailing:
		return gateError(r.ExcusedTests[failing].Name + " fails, and so does --min-score; --ignore-failing goes on without failing tests")
	case r.Score != nil && *r.Score < *settings.MinScore:
		return gateError(fmt.Sprintf("the score of %s is below --min-score %g", report.Percent(*r.Score), *settings.MinScore))
	}
	return nil
}
