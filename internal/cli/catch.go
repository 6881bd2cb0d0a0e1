package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/catch"
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/score"
)

const usualCatchBudget = time.Minute

// catchFlags are the flags of catch. It has some of the main command's too.
type catchFlags struct {
	*scoreFlags
	title, summary    string
	contexts          []string
	workflows, judges []string
	questions         int
	gated, noInput    bool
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
	f, set := &catchFlags{scoreFlags: newScoreFlags(&cobra.Command{})}, cmd.Flags()
	f.network.always, set.SortFlags = true, false
	borrow := func(name, usage string) {
		f.Lookup(name).Usage = cmp.Or(usage, f.Lookup(name).Usage)
		set.AddFlag(f.Lookup(name))
	}
	borrow("base", "compare with the merge base with `ref`")
	set.StringVar(&f.title, "title", "", "what the change is for, in one `line` (default: from the pull request or the commits)")
	set.StringVar(&f.summary, "summary", "", "more `text` on what it is for")
	set.StringArrayVar(&f.contexts, "context", nil, "a `file` that says more, such as an issue (repeatable)")
	set.IntVar(&f.questions, "questions", 5, "ask at most `n` questions")
	set.BoolVar(&f.gated, "fail-on-catch", false, "exit 1 while a question is open, or a confirmed bug still shows")
	set.BoolVar(&f.noInput, "no-input", false, "do not wait for answers on a terminal")
	borrow("budget", "search for this long, such as 30s or 5m (default 1m, and no limit on a model)")
	set.StringSliceVar(&f.workflows, "workflow", nil, "run only these `workflows`: "+strings.Join(catch.Workflows(), ", "))
	borrow("model", "also have this `model` write tests: claude, codex, gemini or PROVIDER:NAME (default: none)")
	set.StringArrayVar(&f.judges, "judge", nil, "have this `model` weigh the catches, or none (repeatable; default: that of --model)")
	for _, name := range strings.Fields("model-url model-tokens seed test-command pytest jobs allow-write allow-net memory no-sandbox trace") {
		borrow(name, "")
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.validate(args); err != nil {
			return err
		} else if f.questions < 1 {
			return problem.New("See `diffcatch catch --help`.", "--questions takes a number above 0")
		}
		// Paths only ever narrow a change here.
		f.Lookup("base").Changed = true
		return a.catch(cmd.Context(), f, args)
	}
	return cmd
}

func (a *App) catch(ctx context.Context, f *catchFlags, args []string) error {
	started := time.Now()
	s, err := a.findSubject(ctx, f.scoreFlags, args)
	if err != nil {
		return err
	}
	files, err := loadSettings(s)
	if err != nil {
		return err
	}
	job, err := a.catchJob(ctx, f, s, files)
	if err != nil {
		return err
	}
	options := catch.Options{
		Questions: f.questions, Jobs: f.over(files.forRun(s)).Jobs, Seed: f.suggest.seed, Budget: cmp.Or(f.given.Budget, usualCatchBudget), Strict: f.Changed("budget"),
	}
	if options.Policy, err = f.policy(options.Jobs); err != nil {
		return err
	}
	if options.Model, options.Judges, err = f.openModels(s.snapshot.Root); err != nil {
		return err
	}
	if options.Workflows, err = catch.ChooseWorkflows(f.workflows, options.Model != nil); err != nil {
		return err
	}
	progress := report.NewProgress(report.NewScreen(a.Stderr))
	if options.Stage = progress.Stage; f.trace {
		options.Trace = progress.Log
		options.Stage = func(name string) { progress.Log(name) }
	}
	result, err := catch.Run(ctx, job, options)
	if progress.Stop(); err != nil {
		return err
	}
	r := report.OfCatches(result, options.Workflows, time.Since(started))
	if f.account(r, options, result.ModelProblems); len(job.Parts) == 0 {
		r.Hint = strings.ReplaceAll(nothingToJudge(ctx, s, f.scoreFlags), "`diffcatch --base", "`diffcatch catch --base")
		r.Hint = strings.Replace(r.Hint, "; for the whole project, `diffcatch --all`", "", 1)
	}
	return a.publishCatches(ctx, f, job, r, result.Failed)
}

func (a *App) catchJob(ctx context.Context, f *catchFlags, s subject, files settingsFiles) (job catch.Job, err error) {
	job = catch.Job{Snapshot: s.snapshot, Revisions: s.revisions, Selection: files.selection(s)}
	// A file that has only lost lines, or is gone, has changed too.
	var changed []change.File
	for _, revision := range s.revisions {
		if s.includes(revision.Path) && slices.Contains(append(a.extensions(), score.OtherExtensions...), path.Ext(revision.Path)) {
			changed = append(changed, change.File{Path: revision.Path})
		}
	}
	for _, part := range a.divide(s, f.scoreFlags, files, changed) {
		one := catch.Part{Language: part.Language, Project: files.project(s, f.scoreFlags, part)}
		for _, file := range part.Files {
			one.Files = append(one.Files, file.Path)
		}
		job.Parts = append(job.Parts, one)
	}
	for _, file := range s.files {
		if !slices.ContainsFunc(changed, func(other change.File) bool { return other.Path == file.Path }) {
			job.Unread = append(job.Unread, file)
		}
	}
	if job.Answers, err = assess.LoadAnswers(s.snapshot.Root); err != nil {
		return job, err
	}
	messages, err := s.snapshot.Messages(ctx, f.base)
	if err != nil && !s.unborn {
		return job, err
	}
	job.Intent = assess.IntentOf(messages, os.Getenv)
	job.Intent.Title, job.Intent.Summary = cmp.Or(f.title, job.Intent.Title), cmp.Or(f.summary, job.Intent.Summary)
	for _, name := range f.contexts {
		content, err := os.ReadFile(name)
		if err != nil {
			return job, problem.New("Check its spelling. Paths count from the current folder.", "--context cannot be read: %v", err)
		}
		job.Intent.Context += string(change.Clean(content)) + "\n"
	}
	return job, nil
}

func (a *App) publishCatches(ctx context.Context, f *catchFlags, job catch.Job, r *report.Report, failed bool) error {
	root := job.Snapshot.Root
	if err := r.SaveCatches(root); err != nil {
		_, _ = fmt.Fprintln(a.Stderr, "diffcatch: the run was not saved for `diffcatch show` and `answer`:", report.Printable(err.Error()))
	}
	if a.reported = true; a.asJSON {
		if err := report.WriteJSON(a.Stdout, r); err != nil {
			return err
		}
	} else if r.PrintCatches(report.NewScreen(a.Stdout)); !f.noInput {
		if err := a.walk(ctx, root, job.Answers, r.Questions("")); err != nil {
			return err
		}
	}
	open, bugs := r.Questions(""), r.Questions(assess.Bug)
	switch {
	case !f.gated:
	case len(bugs) > 0:
		return gateError("--fail-on-catch fails: the bug " + bugs[0].ID + " still shows")
	case len(open) > 0:
		return gateError("--fail-on-catch fails: the question " + open[0].ID + " is open")
	case failed:
		return problem.New("The report says why.", "--fail-on-catch cannot be decided, because the two sides could not be compared")
	}
	return nil
}
