package integrity

import (
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/score"
)

// patience is how long a test may wait without working. An old test may wait for what the new code never does.
const patience = 30 * time.Second

// bench runs the tests of one version of a project.
type bench struct {
	lang.Worker
	plan    *score.Plan
	runner  lang.Runner
	box     *sandbox.Box
	mutants map[string]*mutant.Mutant
	// overdue is set once a trial has passed its limit.
	overdue bool
}

// setUp makes a bench that is closed with the experiment.
func (x *experiment) setUp(ctx context.Context, edits change.Edits, probed []change.File) (*bench, error) {
	b, err := x.newBench(ctx, edits, probed, 1)
	if b != nil {
		x.benches = append(x.benches, b)
	}
	return b, err
}

// newBench lays edits over the project, and puts probes for mutants into some of its files. One that it returns has to be closed.
func (x *experiment) newBench(ctx context.Context, edits change.Edits, probed []change.File, number int) (b *bench, err error) {
	b, version := &bench{mutants: map[string]*mutant.Mutant{}}, x.Project
	if version.Snapshot, err = x.scratch.Edited(edits); err != nil {
		return nil, err
	}
	if b.plan, err = score.NewPlan(ctx, x.language, version, probed, x.options.Selection); err != nil {
		return nil, err
	}
	for i, m := range b.plan.Mutants {
		b.mutants[m.ID] = &b.plan.Mutants[i]
	}
	if b.runner, err = b.plan.Codebase.Runner(ctx, b.plan.Targets()); err != nil {
		return nil, err
	}
	if b.box, err = x.scratch.NewBoxOf(version.Snapshot); err != nil {
		return nil, err
	}
	if b.Worker, err = b.runner.Worker(b.box); err == nil && x.options.Trace != nil {
		b.Worker = score.Traced(b.Worker, number, func(line string) { x.options.Trace("review: " + line) })
	}
	return b, err
}

func (b *bench) close() {
	if b.Worker != nil {
		b.Close()
	}
	if b.box != nil {
		b.box.Close()
	}
	b.Worker, b.box = nil, nil
}

// sight is what a survey saw.
type sight struct {
	seen     []lang.Observation
	outside  lang.Reach
	abnormal string
}

// survey runs the tests of some files, or all if files is nil. Where the runner tells tests apart before it runs
// them, and wanted is not nil, only those that it matches are run.
func (b *bench) survey(ctx context.Context, files []string, wanted func(lang.Test) bool, plain bool) (s sight, err error) {
	if files != nil && len(files) == 0 {
		return s, nil
	}
	if s, err = b.surveyOnce(ctx, files, wanted, plain); errors.Is(err, lang.ErrStartOver) {
		s, err = b.surveyOnce(ctx, files, wanted, plain)
	}
	return s, err
}

func (b *bench) surveyOnce(ctx context.Context, files []string, wanted func(lang.Test) bool, plain bool) (s sight, _ error) {
	run := func(tests []lang.Test) error {
		found, err := b.Survey(ctx, lang.Survey{Tests: tests, Plain: plain, Patience: patience, Observe: func(seen lang.Observation) bool {
			s.seen = append(s.seen, seen)
			return true
		}})
		s.outside.Add(found.Outside)
		s.abnormal = found.Abnormal
		return err
	}
	listed, err := b.List(ctx, files)
	if err != nil {
		return s, err
	} else if files == nil {
		err := run(nil)
		return s, err
	}
	if wanted != nil && slices.ContainsFunc(listed, wanted) {
		listed = lists.Keep(listed, func(t lang.Test) bool { return wanted(t) || t.IsGroup() || t.Line == 0 })
	}
	all := listed
	if len(listed) == 0 {
		if all, err = b.List(ctx, nil); err != nil {
			return s, err
		}
	}
	if len(all) == 0 || all[0].Group == "" {
		// A file that does not load lists no test, and has to be asked for by itself.
		for _, file := range lists.Keep(files, func(file string) bool {
			return !slices.ContainsFunc(listed, func(t lang.Test) bool { return t.File == file })
		}) {
			listed = append(listed, lang.Test{Key: file, Name: file, File: file})
		}
		err := run(listed)
		return s, err
	}
	if len(listed) > 0 {
		if err := run(listed); err != nil || len(s.seen) > 0 {
			return s, err
		}
	}
	// The runner cannot pick files, or they do not build. Their groups tell which.
	groups, err := b.List(ctx, nil)
	groups = lists.Keep(groups, func(t lang.Test) bool {
		return t.IsGroup() && (t.File == "" || t.Key != t.File && slices.ContainsFunc(files, func(file string) bool { return path.Dir(file) == path.Dir(t.File) }))
	})
	if err != nil || len(groups) == 0 {
		return s, err
	}
	err = run(groups)
	return s, err
}

// of returns what was seen of some tests. A command that hides its single tests stands for any.
func (s sight) of(tests []*test) (seen []lang.Observation) {
	matches := matcherOf(tests)
	return lists.Keep(s.seen, func(o lang.Observation) bool { return o.Test.File == "" || !o.Test.IsGroup() && matches(o.Test) })
}

func matcherOf(tests []*test) func(lang.Test) bool {
	var matchers []func(lang.Test) bool
	for _, t := range tests {
		matchers = append(matchers, t.matcher())
	}
	return func(run lang.Test) bool {
		return slices.ContainsFunc(matchers, func(m func(lang.Test) bool) bool { return m(run) })
	}
}

func with(result lang.Result, seen []lang.Observation) []lang.Observation {
	return lists.Keep(seen, func(o lang.Observation) bool { return o.Result == result })
}

// catches reports whether tests that passed fail with a mutant, and pass again without it.
func (b *bench) catches(ctx context.Context, id string, passed []lang.Observation, prove bool) (bool, error) {
	const slack, least, loading = 10, 500 * time.Millisecond, 10 * time.Second
	trial, longest := lang.Trial{Mutant: b.mutants[id]}, time.Duration(0)
	if trial.Mutant == nil || len(passed) == 0 {
		return false, nil
	}
	for _, o := range passed {
		trial.Tests, longest = append(trial.Tests, o.Test), max(longest, o.Duration)
	}
	trial.Limit = func(key string) time.Duration {
		if key == "" {
			return loading
		}
		return least + slack*longest
	}
	outcome, err := b.Run(ctx, trial)
	b.overdue = b.overdue || outcome.Ending == lang.Overdue
	if err != nil || !prove {
		return outcome.Ending != lang.Green, err
	} else if outcome.Ending != lang.Red {
		return false, nil
	}
	trial.Control = true
	outcome, err = b.Run(ctx, trial)
	return outcome.Ending == lang.Green, err
}
