package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/diffcatch/diffcatch/internal/catch"
)

const usualCatchBudget, usualQuestions = time.Minute, 5

// catchFlags are the flags of a command that compares. It lends itself those that it has a use for.
type catchFlags struct {
	*scoreFlags
	title, summary    string
	contexts          []string
	workflows, judges []string
}

// runningFlags are those on how tests and models are run.
const runningFlags = "model-url model-tokens seed test-command pytest jobs allow-write allow-net memory no-sandbox trace"

func newCatchFlags() *catchFlags {
	f := &catchFlags{scoreFlags: newScoreFlags(&cobra.Command{})}
	f.catches, f.network.always = true, true
	f.StringVar(&f.title, "title", "", "what the change is for, in one `line` (default: from the pull request or the commits)")
	f.StringVar(&f.summary, "summary", "", "more `text` on what it is for")
	f.StringArrayVar(&f.contexts, "context", nil, "a `file` that says more, such as an issue (repeatable)")
	f.IntVar(&f.given.Questions, "questions", 0, "ask at most `n` questions (default 5)")
	f.BoolVar(&f.given.FailOnCatch, "fail-on-catch", false, "exit 1 while a question is open, or a confirmed bug still shows")
	f.BoolVar(&f.noInput, "no-input", false, "do not wait for answers on a terminal")
	f.DurationVar(&f.given.CatchBudget, "catch-budget", 0, "search for changed behaviour for this long (default 1m, and no limit on a model)")
	f.StringSliceVar(&f.workflows, "workflow", nil, "run only these `workflows`: "+strings.Join(catch.Workflows(), ", "))
	f.StringArrayVar(&f.judges, "judge", nil, "have this `model` weigh the catches, or none (repeatable; default: that of --model)")
	f.Lookup("model").Usage = "also have this `model` write tests: claude, codex, gemini or PROVIDER:NAME (default: none)"
	return f
}

func (a *App) catchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "catch [path...]",
		Short: "Find what a change has altered without saying so, and ask about each in one line",
		Long: `catch runs the code from before and after a change side by side, on the calls that your tests make and on
thousands like them. Where the two differ and nothing shows that you meant it, it asks: "page_count(20, 10)
returned 2 and now returns 3. Is that expected?" Paths narrow the change.

Exit status: 0 done, 1 the --fail-on-catch gate failed, 2 could not judge, 130 interrupted.`,
		Example: `  diffcatch catch
  diffcatch catch --base main --fail-on-catch
  diffcatch catch --title "Speed up paging" --model claude`,
	}
	f := newCatchFlags()
	f.name, f.scores = "diffcatch catch", false
	f.Lookup("base").Usage = "compare with the merge base with `ref`"
	f.Lookup("budget").Usage = "search for this long, such as 30s or 5m (default 1m, and no limit on a model)"
	f.lend(cmd, "base no-untracked title summary context questions fail-on-catch no-input budget shard no-cache workflow model judge "+runningFlags)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.validate(args); err != nil {
			return err
		}
		// The search is all that this command does.
		f.given.CatchBudget = f.given.Budget
		run, err := a.begin(cmd.Context(), f.scoreFlags, args)
		if err != nil {
			return err
		}
		return run.catchAlone(cmd.Context(), f)
	}
	return cmd
}

func (run *run) catchAlone(ctx context.Context, f *catchFlags) error {
	c, err := run.prepareCatch(ctx, f)
	if err != nil {
		return err
	}
	defer c.close()
	c.read(ctx)
	r := c.finish(ctx)
	if ctx.Err() != nil || c.failure != nil && len(r.Catches)+len(r.Comparison.Compared) == 0 && !f.isPart() {
		return cmp.Or(c.failure, ctx.Err())
	}
	if len(c.Parts) == 0 {
		r.Hint = nothingToJudge(ctx, run.subject, run.flags)
	}
	f.account(r, c.options, c.modelProblems)
	return run.conclude(ctx, r)
}
