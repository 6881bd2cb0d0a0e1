package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/witness"
)

// verifyFlags are those of the main command that verify has too.
var verifyFlags = []string{
	"base", "all", "test-command", "pytest", "max-mutants", "jobs", "ignore-failing", "no-cache", "allow-write", "allow-net", "memory", "no-sandbox", "trace",
}

func (a *App) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify FILE...",
		Short: "Judge a file's new tests: do they pass steadily, and catch a bug that the others miss?",
		Long: `verify scores the change without the files' new tests, and then tries each of those on the bugs that were missed.

A good test passes on the current code repeatedly, alone and beside the suite, and fails on one of those bugs. A file is
accepted if it has a good test, and none that fails, varies, or looks at the source instead of running it.

Exit status: 0 every file is accepted, 1 one is not, 2 could not judge, 130 interrupted.`,
		Example: `  diffcatch verify tests/test_shop.py
  diffcatch verify --base main --json cart_test.go
  diffcatch verify .diffcatch/suggested/tests/test_shop_gaps.py.new`,
	}
	flags := newScoreFlags(&cobra.Command{})
	flags.network.always, cmd.Flags().SortFlags = true, false
	for _, name := range verifyFlags {
		cmd.Flags().AddFlag(flags.Lookup(name))
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return problem.New("See `diffcatch verify --help`.", "verify takes one or more test files")
		} else if err := flags.validate(nil); err != nil {
			return err
		}
		return a.verify(cmd.Context(), &verification{flags: flags, started: time.Now()}, args)
	}
	return cmd
}

// verification is one run of verify.
type verification struct {
	flags   *scoreFlags
	started time.Time
	subject subject
	files   []*givenFile

	settingsFiles settingsFiles
	settings      config.Settings
	policy        sandbox.Policy
}

func (a *App) verify(ctx context.Context, v *verification, args []string) (err error) {
	if v.subject, err = a.findSubject(ctx, v.flags, nil); err != nil {
		return err
	}
	if v.files, err = a.readGivenFiles(ctx, v, args); err != nil {
		return err
	}
	if v.settingsFiles, err = loadSettings(v.subject); err != nil {
		return err
	}
	v.settings = v.flags.over(v.settingsFiles.forRun(v.subject))
	if v.policy, err = v.flags.policy(v.settings.Jobs); err != nil {
		return err
	}
	scratch, err := sandbox.Open(v.subject.snapshot, v.policy)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, scratch.Close()) }()
	result, err := a.scoreWithout(ctx, v, scratch)
	if err != nil {
		return err
	}
	before := report.New(result, 0, "the budget ran out")
	if len(before.Survivors) == 0 && before.Stopped == "" {
		return problem.New("There is nothing left for them to catch. For a wider change use --base, and for the whole project --all.",
			"the other tests already catch every bug in the change, so the new ones cannot be judged")
	} else if len(before.Survivors) == 0 {
		return problem.New("Raise the budget in "+config.FileName+".", "the budget ran out before a missed bug was found")
	}
	if err := a.judgeGivenFiles(ctx, v, result); err != nil {
		return err
	}
	return a.publishVerification(v, before)
}

// scoreWithout scores the change as it would be without the files' new tests.
func (a *App) scoreWithout(ctx context.Context, v *verification, scratch *sandbox.Scratch) (_ *score.Result, err error) {
	s, edits, settings := v.subject, change.Edits{}, v.settings
	revived := false
	for _, f := range v.files {
		if f.inTree {
			edits[f.Target], revived = f.earlier, revived || f.earlier != nil
		}
	}
	s.files = slices.DeleteFunc(slices.Clone(s.files), func(file change.File) bool { _, edited := edits[file.Path]; return edited })
	if s.snapshot, err = scratch.Edited(edits); err != nil {
		return nil, err
	}
	plans, err := a.plan(ctx, s, v.flags, v.settingsFiles, score.Cache{Store: v.flags.store(), OnlyKillers: true})
	if err == nil {
		plans, err = v.assign(ctx, plans)
	}
	if err != nil {
		return nil, err
	}
	if settings.MaxMutants > 0 {
		score.Sample(plans, settings.MaxMutants)
	}
	// The earlier form of a test need not fit the code as it is now.
	settings.MinScore, settings.IgnoreFailing = nil, settings.IgnoreFailing || revived
	result, err := a.judge(ctx, plans, v.flags, settings, v.policy, v.started)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case score.FoundNoTests(err):
		return score.Untested(plans, result), nil
	case revived && (err != nil || slices.ContainsFunc(result.Excused, func(t score.Excused) bool { return strings.HasPrefix(t.Message, "does not build") })):
		for _, f := range v.files {
			f.earlier = nil
		}
		return a.scoreWithout(ctx, v, scratch)
	}
	return result, err
}

// assign gives each file the innermost project around it that has mutants, and returns those projects.
func (v *verification) assign(ctx context.Context, plans []*score.Plan) (concerned []*score.Plan, _ error) {
	plans = slices.DeleteFunc(plans, func(p *score.Plan) bool { return p.Found == 0 })
	if len(plans) == 0 {
		return nil, problem.New(strings.TrimPrefix(nothingToJudge(ctx, v.subject, v.flags), "No code has changed since "+v.flags.base+". "),
			"no line that a bug could be put into has changed since %s", v.flags.base)
	}
	for _, f := range v.files {
		f.plan = nil
		for _, p := range plans {
			if p.Language == f.language && change.Within(f.Target, p.Project.Root) && (f.plan == nil || change.Within(p.Project.Root, f.plan.Project.Root)) {
				f.plan = p
			}
		}
		switch {
		case f.plan == nil:
			return nil, problem.New("Put it among the tests of the code that has changed, such as "+plans[0].Mutants[0].Path+".",
				"%s is in no project that the change touches", f.Target)
		case !slices.Contains(concerned, f.plan):
			concerned = append(concerned, f.plan)
		}
	}
	return concerned, nil
}

func (a *App) judgeGivenFiles(ctx context.Context, v *verification, result *score.Result) error {
	progress := report.NewProgress(report.NewScreen(a.Stderr))
	defer progress.Stop()
	for i, f := range v.files {
		if slices.ContainsFunc(v.files[:i], func(earlier *givenFile) bool { return earlier.plan == f.plan }) {
			continue
		}
		verifier := &witness.Verifier{Language: f.language, Project: f.plan.Project, Sources: f.plan.Sources, Policy: v.policy, Jobs: v.settings.Jobs}
		for _, verdict := range result.Verdicts {
			if verdict.Status.Missed() && f.plan.Sources[verdict.Path] != nil {
				verifier.Mutants = append(verifier.Mutants, verdict.Mutant)
			}
		}
		if v.flags.trace {
			verifier.Trace = progress.Log
		}
		files := slices.DeleteFunc(slices.Clone(v.files), func(other *givenFile) bool { return other.plan != f.plan })
		if err := judgeTogether(ctx, verifier, files, progress); err != nil {
			return err
		}
	}
	return nil
}

func judgeTogether(ctx context.Context, verifier *witness.Verifier, files []*givenFile, progress score.Progress) error {
	var candidates []witness.Candidate
	for _, f := range files {
		candidates = append(candidates, f.Candidate)
	}
	progress.Stage("Trying the new tests")
	judgements, err := verifier.Judge(ctx, candidates)
	if err != nil {
		return err
	}
	// A file with no good test is rejected as it is.
	var hopeful []*givenFile
	var kept []witness.Judgement
	for i, j := range judgements {
		if files[i].Judgement = j; slices.ContainsFunc(j.Tests, func(t witness.Test) bool { return t.Rejected == "" }) {
			hopeful, kept = append(hopeful, files[i]), append(kept, j)
		}
	}
	progress.Stage("Running them beside the suite")
	kept, err = verifier.BesideSuite(ctx, kept)
	for i, j := range kept {
		hopeful[i].Judgement = j
	}
	return err
}

func (a *App) publishVerification(v *verification, before *report.Report) error {
	r := report.NewVerification(before, time.Since(v.started))
	var uncollected []string
	for _, f := range v.files {
		if r.Add(f.path, f.Judgement); f.Fault == witness.NotCollected {
			uncollected = append(uncollected, f.Target)
		}
	}
	if len(uncollected) == len(v.files) {
		return notCollected(uncollected[0])
	}
	if a.reported = true; !a.asJSON {
		r.Print(report.NewScreen(a.Stdout))
	} else if err := report.WriteJSON(a.Stdout, r); err != nil {
		return err
	}
	if len(uncollected) > 0 {
		return notCollected(uncollected[0])
	} else if at := slices.IndexFunc(r.Files, func(f report.VerifiedFile) bool { return !f.Accepted }); at >= 0 {
		return gateError(r.Files[at].File + " is rejected")
	}
	return nil
}

func notCollected(target string) error {
	return problem.New("Name and place it, and the tests in it, like the project's other tests; or name the command that runs it with --test-command.",
		"the project's test runner collects no test from %s", target)
}
