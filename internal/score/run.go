package score

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Options tune a run.
type Options struct {
	Jobs int
	// NoSelect runs every mutant from disk, in a fresh process, against the whole suite.
	NoSelect bool
	// WholeSuite runs the whole suite once, even if fewer tests catch every mutant.
	WholeSuite bool
	// IgnoreFailing goes on without failing tests, even those that reach the change.
	IgnoreFailing bool
	Sandbox       sandbox.Policy
	Progress      Progress
	// Trace, if set, is given a line for each run of tests.
	Trace func(line string)
}

// run is one scoring of a plan.
type run struct {
	Options
	*ledger
	plan      *Plan
	crew      *crew
	headStart headStart
	// controls maps a route and its tests to the *control that they gave.
	controls sync.Map
	// controlRuns counts the runs for each of those.
	controlRuns sync.Map
}

// Run judges the mutants of one project after another. If ctx ends first, it returns what it has, with the rest pending.
// If some projects cannot be judged but others can, it returns a result as well as the first one's error.
func Run(ctx context.Context, plans []*Plan, options Options) (*Result, error) {
	all := &Result{Sources: map[string][]byte{}, Baseline: Baseline{Whole: true}}
	var failure error
	ran := false
	for _, plan := range plans {
		runOne := runProject
		if plan.Watch != nil {
			runOne = runWatched
		}
		result, err := runOne(ctx, plan, options)
		if err != nil {
			failure, result = cmp.Or(failure, err), newLedger(plan, nil).abandon(err)
		}
		if all.add(plan, result); len(plan.Targets()) > 0 || result.Baseline != (Baseline{}) || result.Duty != nil {
			ran, all.Baseline.Whole = ran || err == nil, all.Baseline.Whole && result.Baseline.Whole
			all.Duty = all.Duty.Join(cmp.Or(result.Duty, &Baseline{}))
		}
	}
	if failure != nil && !ran {
		return nil, failure
	}
	all.Baseline.Whole = all.Baseline.Whole && ran
	slices.SortStableFunc(all.Verdicts, func(a, b Verdict) int { return byPath(a.Mutant, b.Mutant) })
	return all, failure
}

func byPath(a, b mutant.Mutant) int { return strings.Compare(a.Path, b.Path) }

func newRun(plan *Plan, options Options) *run {
	return &run{Options: options, plan: plan, ledger: newLedger(plan, options.Progress)}
}

func runProject(ctx context.Context, plan *Plan, options Options) (result *Result, err error) {
	r := newRun(plan, options)
	r.WholeSuite = r.WholeSuite && (plan.Found > 0 || len(plan.Sources)+len(plan.changedTests) > 0 && plan.hasTests())
	if ctx.Err() != nil || len(r.suspects) == 0 && !r.WholeSuite && !slices.ContainsFunc(r.gaps, isBroken) {
		return r.result(), nil
	} else if result = r.remembered(); result != nil {
		return result, nil
	}
	if options.Sandbox.Inputs, err = r.prepareToRemember(ctx); err != nil {
		return nil, err
	}
	var runner lang.Runner
	if plan.Watch == nil {
		runner, err = plan.Codebase.Runner(ctx, plan.Targets())
	} else {
		runner, err = plan.Watch.runner(ctx, plan)
		defer func() { plan.Watch.conclude(r) }()
	}
	if err != nil {
		return nil, err
	}
	scratch, err := sandbox.Open(plan.Project.Snapshot, options.Sandbox)
	if err != nil {
		return nil, err
	}
	crew := newCrew(scratch, runner, max(1, min(options.Jobs, len(r.suspects))), options.Trace)
	crew.reluctant, options.WholeSuite = len(plan.addedTests()) > 0 || len(plan.Project.Snapshot.Files) > manyFiles, r.WholeSuite
	defer func() {
		// The inputs are known only when every process has ended.
		crew.dismiss()
		r.remember(err == nil && ctx.Err() == nil, options.Sandbox.Inputs)
		err = errors.Join(err, scratch.Close())
	}()
	r, err = judgeToTheEnd(ctx, func() *run {
		r := newRun(plan, options)
		r.crew = crew
		return r
	})
	if full := scratch.CheckRoom(); full != nil {
		return nil, full
	} else if err != nil && ctx.Err() == nil {
		return nil, err
	}
	return r.conclusion(), nil
}

// judgeToTheEnd begins again as often as the runner has to change its ways, and returns the last run.
func judgeToTheEnd(ctx context.Context, begin func() *run) (*run, error) {
	for {
		r := begin()
		if err := r.judge(ctx); !errors.Is(err, lang.ErrStartOver) {
			return r, err
		}
		if r.plan.forget(); r.plan.Watch != nil {
			r.plan.Watch.spoilt = true
		}
	}
}

// judge goes from cheap to dear, and stops when no mutant is left alive.
func (r *run) judge(ctx context.Context) error {
	if len(r.plan.addedTests()) == 0 {
		r.locked(func() { r.restore(nil) })
	}
	if err := r.checkSyntax(ctx, r.looksBroken); err != nil || r.allSettled() && !r.WholeSuite {
		return err
	}
	allPassed, err := r.tryNearTests(ctx)
	if err == nil && allPassed && r.allSettled() && !r.WholeSuite && !r.grouped {
		r.WholeSuite, err = r.baselineIsWorthIt(ctx)
	}
	if err == nil && (!allPassed || !r.allSettled() || r.WholeSuite) {
		err = r.runBaseline(ctx)
	}
	if err == nil {
		err = r.retryMaskable(ctx)
	}
	if err != nil {
		return err
	}
	// Finding a test to be flaky takes back its kills.
	for r.reopenDoubtfulKills(); !r.allSettled(); r.reopenDoubtfulKills() {
		if err := r.settleSurvivors(ctx); err != nil {
			return err
		}
	}
	return r.checkSyntax(ctx, r.neverRan())
}
