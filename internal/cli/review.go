package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/diffcatch/diffcatch/internal/report"
)

func (a *App) addReviewCommands(root *cobra.Command) {
	root.AddCommand(a.reviewCommand(), a.mergeCommand())
}

func (a *App) reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review [path...]",
		Short: "Score a change and look for what it has altered, in one run",
		Long: `review does the work of ` + "`diffcatch` and of `diffcatch catch`" + ` in one run, and gives one report: the bugs that your
tests would miss, the tests that were weakened, and questions on changed behaviour. Paths narrow the change.

If one half cannot judge, the other is reported all the same.

Exit status: 0 done, 1 a gate failed, 2 a half could not judge, 130 interrupted.`,
		Example: `  diffcatch review
  diffcatch review --base main --min-score 80 --fail-on-weakened --fail-on-catch
  diffcatch review --base main --suggest --budget 5m`,
	}
	f := newCatchFlags()
	f.name = "diffcatch review"
	f.Lookup("budget").Usage = "aim to end within this time, such as 5m. The score leaves up to a third for the comparison, which may run over"
	f.lend(cmd, "base no-untracked min-score fail-on-weakened fail-on-catch suggest notes order title summary context questions no-input "+
		"max-mutants budget catch-budget shard ignore-failing no-select no-cache workflow model judge concern "+runningFlags)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.validate(args); err != nil {
			return err
		}
		run, err := a.begin(cmd.Context(), f.scoreFlags, args)
		if err != nil {
			return err
		}
		return run.review(cmd.Context(), f)
	}
	return cmd
}

// review scores first, since the comparison can then do without running the child's tests.
func (run *run) review(ctx context.Context, f *catchFlags) error {
	c, err := run.prepareCatch(ctx, f)
	if err != nil {
		return err
	}
	defer c.close()
	whole := run.settings.Budget
	run.settings.Budget -= min(c.options.Budget, whole/3)
	s, unplanned := run.prepareScore(ctx)
	if c.read(ctx); c.comparison != nil {
		c.comparison.Watch(s.plans)
	}
	r, err := s.finish(ctx)
	if err != nil {
		return err
	}
	r.Fail(report.ScoreHalf, unplanned)

	if whole > 0 {
		left := max(whole-time.Since(run.started), 0)
		// A model that has no limit of its own gets all that is left.
		if c.options.Strict || c.options.Model == nil {
			left = min(left, c.options.Budget)
		}
		c.options.Budget, c.options.Strict = left, true
	}
	r.AddCatches(c.finish(ctx))
	f.account(r, c.options, c.modelProblems)
	return run.conclude(ctx, r)
}
