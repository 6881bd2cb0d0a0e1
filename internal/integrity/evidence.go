package integrity

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/score"
)

// Options say how tests are run, and which code may be mutated.
type Options struct {
	score.Options
	Selection score.Selection
	Cache     score.Cache
}

// oldTestsLimit ends old tests that the new code sends into an endless loop.
const oldTestsLimit = 5 * time.Minute

// experiment settles the findings of one project.
type experiment struct {
	*project
	review   *Review
	options  Options
	scratch  *sandbox.Scratch
	benches  []*bench
	findings []*Finding
	// old has the old tests on the new code, and now is the project as it is.
	old, now       *bench
	oldRun, newRun sight
	// near has the test files that now has probes in. It is ready, or has failed, once warmed has returned.
	near   []string
	warmed func(stop bool) error
	// grafts, unless nil, stands in for the old test files.
	grafts change.Edits
}

// Prove runs the old form of each edited or deleted test on the new code. A finding that it cannot settle stays a note.
func (r *Review) Prove(ctx context.Context, options Options) {
	for _, p := range r.projects {
		x := &experiment{project: p, review: r, options: options}
		x.findings = lists.Keep(r.findings, func(f *Finding) bool { return f.settings == p || len(f.old) > 0 && f.old[0].file.project == p })
		if len(x.findings) == 0 {
			continue
		}
		memo := x.openMemo()
		if x.recall(memo) {
			continue
		}
		x.options.Sandbox = memo.Watching(options.Sandbox)
		x.giveUp(ctx, x.run(ctx))
		// The old helpers may be what kept the runner from starting.
		if unloaded := lists.Keep(x.findings, func(f *Finding) bool { return len(f.old) > 0 && (f.unloaded || f.Undecided && x.oldRun.seen == nil) }); len(unloaded) > 0 && ctx.Err() == nil {
			(&experiment{project: p, review: r, options: x.options, findings: unloaded, grafts: r.graft(testsOf(unloaded, oldForms))}).runGrafted(ctx)
		}
		if ctx.Err() == nil {
			x.remember(memo)
		}
	}
}

// giveUp notes why the open findings have no evidence, if there was an error.
func (x *experiment) giveUp(ctx context.Context, err error) {
	if err == nil {
		return
	}
	cause := lang.Headline(err.Error())
	if known, ok := errors.AsType[*problem.Error](err); ctx.Err() != nil {
		cause = "the run was stopped"
	} else if ok {
		cause = known.Cause
	}
	for _, f := range x.open() {
		f.Evidence, f.Undecided = "not tried: "+cause, true
	}
}

// open lists the findings that have no evidence yet.
func (x *experiment) open() []*Finding {
	return lists.Keep(x.findings, func(f *Finding) bool { return f.Evidence == "" && !f.dropped })
}

func (x *experiment) run(ctx context.Context) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if x.scratch, err = sandbox.Open(x.Snapshot, x.options.Sandbox); err != nil {
		return err
	}
	defer func() {
		x.closeBenches()
		err = errors.Join(err, x.scratch.Close())
	}()
	x.options.Progress.Stage("Running the old tests on the new code")
	for _, step := range []func(context.Context) error{x.findUnrun, x.dropThoseThatRun, x.runOld, x.confirmFailures, x.findLost} {
		if len(x.open()) == 0 {
			break
		} else if err := step(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// runGrafted tries again the findings whose old file did not load. Those that fare no better keep that as their evidence.
func (x *experiment) runGrafted(ctx context.Context) {
	x.findings = lists.Keep(x.findings, func(f *Finding) bool { return f.settings == nil && x.grafts[f.old[0].file.Path] != nil })
	if len(x.findings) == 0 {
		return
	}
	earlier := map[*Finding]Finding{}
	for _, f := range x.findings {
		earlier[f], f.Evidence, f.Undecided = *f, "", false
	}
	x.giveUp(ctx, x.run(ctx))
	for _, f := range lists.Keep(x.findings, func(f *Finding) bool { return f.OldTest == "" && ctx.Err() == nil }) {
		*f = earlier[f]
	}
}

func (x *experiment) closeBenches() {
	if x.warmed != nil {
		_ = x.warmed(true)
	}
	if x.now != nil {
		x.now.close()
	}
	for _, b := range x.benches {
		b.close()
	}
}

// undo returns the edits that take back the change to some files.
func (x *experiment) undo(which func(*file) bool) change.Edits {
	edits := change.Edits{}
	for _, f := range lists.Keep(x.review.files, which) {
		edits[f.Path] = f.Before
	}
	return edits
}

func (x *experiment) narrows(f *file) bool {
	return slices.ContainsFunc(x.open(), func(finding *Finding) bool { return finding.settings != nil && finding.Path == f.Path })
}

var testData = lazy.Regexp(`(^|/)(tests?|testdata|__tests__|_*fixtures_*)/`)

func (x *experiment) oldTests() change.Edits {
	if x.grafts != nil {
		return x.grafts
	}
	return x.undo(func(f *file) bool {
		return f.isTest || x.narrows(f) || f.project == nil && (testData.Matches(f.Path) || snapshotFile.Matches(f.Path))
	})
}

// surveyPlain runs some files of a version of the project with nothing put into its code.
func (x *experiment) surveyPlain(ctx context.Context, edits change.Edits, files []string, wanted func(lang.Test) bool) (sight, error) {
	b, err := x.setUp(ctx, edits, nil)
	if err != nil {
		return sight{}, err
	}
	defer b.close()
	return b.survey(ctx, files, wanted, false)
}

// findUnrun runs the suite under the old settings and the new, and gives each finding about them the tests that drop out.
func (x *experiment) findUnrun(ctx context.Context) error {
	findings := lists.Keep(x.open(), func(f *Finding) bool { return f.settings != nil })
	if len(findings) == 0 {
		return nil
	}
	before, err := x.surveyPlain(ctx, x.undo(x.narrows), nil, nil)
	if err != nil {
		return err
	}
	after, err := x.surveyPlain(ctx, nil, nil, nil)
	ranBefore, ranAfter := before.ran(), after.ran()
	unrun, _ := matchBy(ranBefore, ranAfter, func(t lang.Test) string { return t.Name }, func(_, _ lang.Test) {})
	var tests []*test
	read := map[string]bool{}
	for _, run := range unrun {
		if source, _ := x.Snapshot.Read(run.File); !read[run.File] {
			read[run.File] = true
			for _, c := range x.codebase.ReadTests(run.File, change.Clean(source)).Cases {
				t := &test{c, &file{Revision: change.Revision{Path: run.File, After: source}, project: x.project}}
				// A name can hold the time, so a test is only missing if it is run less often.
				if runs := t.matcher(); !c.Helper && len(lists.Keep(ranAfter, runs)) < len(lists.Keep(ranBefore, runs)) {
					tests = append(tests, t)
				}
			}
		}
	}
	for i, f := range findings {
		f.old, f.dropped = tests, err == nil && (len(tests) == 0 || i > 0)
	}
	return err
}

func (s sight) ran() (tests []lang.Test) {
	for _, o := range s.seen {
		if o.Result != lang.Skipped && !o.Test.IsGroup() {
			tests = append(tests, o.Test)
		}
	}
	return tests
}

// dropThoseThatRun settles the findings that only guess that a test is left out.
func (x *experiment) dropThoseThatRun(ctx context.Context) error {
	findings := lists.Keep(x.open(), func(f *Finding) bool { return f.unlessRuns })
	if len(findings) == 0 {
		return nil
	}
	tests := testsOf(findings, newForms)
	run, err := x.surveyPlain(ctx, nil, x.filesOf(tests), matcherOf(tests))
	for _, f := range findings {
		seen := lists.Keep(run.of(f.newer), func(o lang.Observation) bool { return o.Test.File != "" })
		if f.dropped = len(seen) > 0 && (f.Kind != Skipped || len(with(lang.Skipped, seen)) == 0); len(seen) == 0 && len(run.of(f.newer)) == 0 {
			f.remark, f.tentative = strings.Replace(f.remark, perhaps, "", 1), false
		}
	}
	return err
}

func oldForms(f *Finding) []*test { return f.old }
func newForms(f *Finding) []*test { return f.newer }

func testsOf(findings []*Finding, side func(*Finding) []*test) (tests []*test) {
	for _, f := range findings {
		tests = append(tests, side(f)...)
	}
	return tests
}

// filesOf lists the files that have tests, and for a helper those that name it.
func (x *experiment) filesOf(tests []*test) []string {
	files := []string{}
	for _, t := range tests {
		if files = append(files, t.file.Path); t.Helper {
			files = append(files, lists.Keep(x.sourceFiles(true), func(name string) bool {
				source, _ := x.Snapshot.Read(name)
				return bytes.Contains(source, []byte(t.Name))
			})...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (x *experiment) runOld(ctx context.Context) (err error) {
	tests := testsOf(x.open(), oldForms)
	if x.old, err = x.setUp(ctx, x.oldTests(), x.likelyCode(tests)); err != nil {
		return err
	}
	x.warmUp(ctx)
	limited, stop := context.WithTimeout(ctx, oldTestsLimit)
	defer stop()
	if x.oldRun, err = x.old.survey(limited, x.filesOf(tests), matcherOf(tests), false); err != nil {
		return err
	}
	for _, f := range x.open() {
		if seen := x.oldRun.of(f.old); len(seen) > len(with(lang.Skipped, seen)) {
			continue
		}
		f.Evidence = "its old form is not run here"
		unloaded := lists.Keep(with(lang.Failed, x.oldRun.seen), func(o lang.Observation) bool {
			return o.Test.File == f.old[0].file.Path && o.Test.Line == 0 || o.Test.IsGroup() && path.Dir(o.Test.File) == path.Dir(f.old[0].file.Path)
		})
		if x.oldRun.abnormal != "" {
			unloaded = append(unloaded, lang.Observation{Message: x.oldRun.abnormal})
		}
		if f.dropped = f.unlessRuns && len(unloaded) == 0; len(unloaded) > 0 {
			f.Evidence, f.unloaded = "its old file does not load with the new code: "+gist(unloaded[0].Message), true
		}
	}
	return nil
}
