package catch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/score"
)

// runSuites runs each side's tests near the change, and then the parent's on the child.
func (p *project) runSuites(ctx context.Context) error {
	p.Stage("Running the tests of both sides")
	files := p.child.plan.LikelyTestFiles()
	for _, file := range p.parent.plan.LikelyTestFiles() {
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	before, after := p.newSuite(p.parent.plan, files), p.newSuite(p.child.plan, files)
	defer before.close()
	defer after.close()
	watch := cmp.Or(p.watches[p], &score.Watch{})
	p.serial = watch.Contact == lang.Shared
	var opening errgroup.Group
	if !watch.Whole {
		opening.Go(func() error { return after.start(ctx) })
	}
	unfit := before.start(ctx)
	err := opening.Wait()
	if err == nil && !watch.Whole {
		after.passed = lists.Keep(watch.Seen, func(o lang.Observation) bool { return o.Result == lang.Passed })
		err = p.surveySide(ctx, p.child, after)
	}
	if err != nil {
		return err
	}
	if unfit == nil {
		unfit = p.surveySide(ctx, p.parent, before)
	}
	if watch.Whole {
		p.recall(watch.Seen)
	}
	defer p.narrow()
	if unfit = cmp.Or(unfit, p.parentFailure()); unfit != nil {
		return errParent{unfit}
	}
	switch share := p.shares[p]; {
	case !p.wants(ParentTests):
	case share == nil || share.runsParentTests:
		return p.runParentTests(ctx, before, after)
	default:
		p.noteCommonTests()
	}
	return nil
}

func (p *project) surveySide(ctx context.Context, s *side, suite *suite) error {
	seen, found, err := suite.surveyRest(ctx, p.editedFirst(s, suite.listed), p.share(ofSuite))
	if errors.Is(err, lang.ErrStartOver) || err == nil && !slices.ContainsFunc(seen, reachesChange) && found.Bypassed == nil {
		if err = suite.list(ctx, nil); err == nil {
			seen, found, err = suite.surveyRest(ctx, suite.listed, p.share(ofSuite))
		}
	}
	if err == nil && len(suite.listed) == 0 && len(suite.files) > 0 {
		// A test with no key has its file loaded, which shows why it gives no tests.
		seen, found, err = suite.survey(ctx, []lang.Test{{File: suite.files[0]}}, patience)
	}
	if len(found.Bypassed) > 0 {
		file := slices.Min(slices.Collect(maps.Keys(found.Bypassed)))
		return problem.Environment.New("Install the project so that it is used in place, as `pip install -e .` or a workspace does.",
			"both sides would run the same code: the tests do not load %s, but its copy %s", file, found.Bypassed[file])
	} else if len(seen) == 0 && found.Abnormal != "" {
		return problem.Environment.New("Make the tests run, then run diffcatch again.", "the tests do not start").With(found.Abnormal)
	}
	s.seen = seen
	p.serial = p.serial || found.Contact == lang.Shared || slices.ContainsFunc(seen, func(o lang.Observation) bool { return o.Contact == lang.Shared })
	p.tracef("%d of %d listed tests ran, %d of them through the change", len(seen), len(suite.listed), len(lists.Keep(seen, reachesChange)))
	return err
}

func reachesChange(o lang.Observation) bool { return len(o.Reach.Executed) > 0 }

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
	own := lists.Keep(all, func(t lang.Test) bool { return edited[placeOf(t)] })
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
