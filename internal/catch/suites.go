package catch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/score"
)

// patience is how long a test may wait without working. An old test may wait for what the new code never does.
const patience = 30 * time.Second

// suite is the tests of one version, ready to run. They are the user's own, so they run unguarded and show which services they need.
type suite struct {
	lang.Worker
	box *sandbox.Box
	// files are those near the change, and listed their tests.
	files  []string
	listed []lang.Test
}

func (p *project) openSuite(ctx context.Context, plan *score.Plan, files []string) (s *suite, err error) {
	s = &suite{}
	runner, err := plan.Codebase.Runner(ctx, plan.Targets())
	if err != nil {
		return s, err
	}
	if s.box, err = p.scratch.NewBoxOf(plan.Project.Snapshot); err != nil {
		return s, err
	}
	if s.Worker, err = runner.Worker(s.box); err != nil {
		return s, err
	}
	s.files = keep(files, func(file string) bool { return plan.Project.Snapshot.HasAny(".", file) })
	return s, s.list(ctx, s.files)
}

// list falls back on the whole suite, which is all that some runners can run.
func (s *suite) list(ctx context.Context, files []string) (err error) {
	if s.listed = nil; len(files) > 0 {
		s.listed, err = s.List(ctx, files)
	}
	if len(s.listed) == 0 && (err == nil || errors.Is(err, lang.ErrStartOver)) {
		s.listed, err = s.List(ctx, nil)
	}
	s.listed = slices.DeleteFunc(s.listed, func(t lang.Test) bool { return t.Unrelated })
	return err
}

func (s *suite) close() {
	if s.Worker != nil {
		s.Close()
	}
	if s.box != nil {
		s.box.Close()
	}
}

// survey starts no test after limit.
func (s *suite) survey(ctx context.Context, tests []lang.Test, limit time.Duration) (seen []lang.Observation, found lang.Surveyed, err error) {
	if len(tests) == 0 {
		return nil, found, nil
	}
	var ends time.Time
	found, err = s.Survey(ctx, lang.Survey{Tests: tests, Patience: patience, Observe: func(o lang.Observation) bool {
		// The first test pays for the fixtures.
		seen, ends = append(seen, o), cmp.Or(ends, time.Now().Add(limit))
		return time.Now().Before(ends)
	}})
	return seen, found, err
}

// runSuites runs each side's tests near the change, and then the parent's on the child.
func (p *project) runSuites(ctx context.Context) error {
	p.Stage("Running the tests of both sides")
	files := p.child.plan.LikelyTestFiles()
	for _, file := range p.parent.plan.LikelyTestFiles() {
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	var before, after *suite
	var opening errgroup.Group
	opening.Go(func() (err error) {
		after, err = p.openSuite(ctx, p.child.plan, files)
		return err
	})
	before, unfit := p.openSuite(ctx, p.parent.plan, files)
	err := opening.Wait()
	defer before.close()
	defer after.close()
	if err == nil {
		err = p.surveySide(ctx, p.child, after)
	}
	if err != nil {
		return err
	}
	if unfit == nil {
		unfit = p.surveySide(ctx, p.parent, before)
	}
	if unfit = cmp.Or(unfit, p.parentFailure()); unfit != nil {
		return errParent{unfit}
	}
	if !p.wants(ParentTests) {
		return nil
	}
	return p.runParentTests(ctx, before, after)
}

func (p *project) surveySide(ctx context.Context, s *side, suite *suite) error {
	seen, found, err := suite.survey(ctx, p.editedFirst(s, suite.listed), p.share(ofSuite))
	if errors.Is(err, lang.ErrStartOver) || err == nil && !slices.ContainsFunc(seen, reachesChange) && found.Bypassed == nil {
		if err = suite.list(ctx, nil); err == nil {
			seen, found, err = suite.survey(ctx, suite.listed, p.share(ofSuite))
		}
	}
	if err == nil && len(suite.listed) == 0 && len(suite.files) > 0 {
		// A test with no key has its file loaded, which shows why it gives no tests.
		seen, found, err = suite.survey(ctx, []lang.Test{{File: suite.files[0]}}, patience)
	}
	if len(found.Bypassed) > 0 {
		file := slices.Min(slices.Collect(maps.Keys(found.Bypassed)))
		return problem.New("Install the project so that it is used in place, as `pip install -e .` or a workspace does.",
			"both sides would run the same code: the tests do not load %s, but its copy %s", file, found.Bypassed[file])
	} else if len(seen) == 0 && found.Abnormal != "" {
		return problem.New("Make the tests run, then run diffcatch again.", "the tests do not start").With(found.Abnormal)
	}
	s.seen = seen
	p.serial = p.serial || found.Contact == lang.Shared || slices.ContainsFunc(seen, func(o lang.Observation) bool { return o.Contact == lang.Shared })
	p.tracef("%d of %d listed tests ran, %d of them through the change", len(seen), len(suite.listed), len(keep(seen, reachesChange)))
	return err
}

func reachesChange(o lang.Observation) bool { return len(o.Reach.Executed) > 0 }

func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !wanted(item) })
}

// editedFirst puts the tests of the changed files next, and the further rows of a table last, in case time runs out.
func (p *project) editedFirst(s *side, tests []lang.Test) []lang.Test {
	const mostRows, few = 12, 50
	if len(tests) < few || tests[0].Group != "" {
		return tests
	}
	edited, rows, rank := p.editedTests(s, tests), map[lang.Test]int{}, map[string]int{}
	for _, t := range tests {
		rows[placeOf(t)]++
		if rank[t.Key] = rows[placeOf(t)] / mostRows; edited[placeOf(t)] {
			rank[t.Key] /= mostRows
		} else if rank[t.Key]++; !slices.ContainsFunc(s.focus, func(f *function) bool { return s.plan.Codebase.TestFileFor(t.File, f.path) }) {
			rank[t.Key]++
		}
	}
	return slices.SortedStableFunc(slices.Values(tests), func(a, b lang.Test) int { return rank[a.Key] - rank[b.Key] })
}

func placeOf(t lang.Test) lang.Test { return lang.Test{File: t.File, Line: t.Line} }

// editedTests has the places of the tests that hold an edited line. A test is taken to run to the start of the next.
func (p *project) editedTests(s *side, tests []lang.Test) map[lang.Test]bool {
	starts, edited := map[string][]int{}, map[lang.Test]bool{}
	for _, t := range tests {
		starts[t.File] = append(starts[t.File], t.Line)
	}
	for file, lines := range starts {
		slices.Sort(lines)
		removed, added := p.revision(file).Edited()
		for _, line := range map[bool][]change.Line{true: added, false: removed}[s == p.child] {
			if at, _ := slices.BinarySearch(lines, line.Number+1); at > 0 {
				edited[lang.Test{File: file, Line: lines[at-1]}] = true
			}
		}
	}
	return edited
}

// parentFailure is set if the parent's tests fail before they get to the change.
func (p *project) parentFailure() error {
	passed := func(o lang.Observation) bool { return o.Result == lang.Passed }
	failed := slices.IndexFunc(p.parent.seen, func(o lang.Observation) bool { return o.Result == lang.Failed })
	if failed < 0 || slices.ContainsFunc(p.parent.seen, passed) || slices.ContainsFunc(p.parent.seen, reachesChange) {
		return nil
	}
	return errors.New(lastWords(p.parent.seen[failed].Message))
}

// testsNear lists the tests to record on one side: those that only it has, and then some through each line of the focus.
func (p *project) testsNear(s, other *side) (near []lang.Test) {
	const mostOwn, mostMore = 120, 250
	elsewhere, reachedBy := map[string]bool{}, map[string][]lang.Test{}
	for _, o := range other.seen {
		elsewhere[o.Test.Name] = true
	}
	var all []lang.Test
	for _, o := range s.seen {
		if o.Result == lang.Passed && reachesChange(o) && !o.Test.IsGroup() {
			if all = append(all, o.Test); !elsewhere[o.Test.Name] && p.revision(o.Test.File).After != nil && len(near) < mostOwn {
				near = append(near, o.Test)
			}
			for _, id := range o.Reach.Executed {
				reachedBy[id] = append(reachedBy[id], o.Test)
			}
		}
	}
	edited := p.editedTests(s, all)
	own := keep(all, func(t lang.Test) bool { return edited[placeOf(t)] })
	var verdicts []score.Verdict
	for _, m := range s.plan.Mutants {
		verdicts = append(verdicts, score.Verdict{Mutant: m, ReachedBy: reachedBy[m.ID]})
	}
	near = slices.Concat(near, own[:min(len(own), mostOwn)], s.plan.TestsNear(s.plan.Mutants, verdicts))
	for i := range min(len(all), mostMore) {
		near = append(near, all[i*len(all)/min(len(all), mostMore)])
	}
	taken := map[lang.Test]bool{}
	return slices.DeleteFunc(near, func(t lang.Test) bool {
		defer func() { taken[t] = true }()
		return taken[t]
	})
}
