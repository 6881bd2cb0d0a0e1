package score

import (
	"context"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
)

// nearAllowance is the least time that is spent on tests that merely stand near the change's own.
const nearAllowance = 150 * time.Millisecond

// outOfOrderPatience bounds the wait for a test that may be waiting for something that an earlier test provides.
const outOfOrderPatience = 5 * time.Second

// tryNearTests surveys the tests nearest the change and tries the mutants on them. Often that catches every one,
// and the rest of the suite is never collected. It reports whether those tests ran and passed.
func (r *run) tryNearTests(ctx context.Context) (allPassed bool, err error) {
	if r.NoSelect {
		return false, nil
	}
	hints := r.nearHints()
	if len(hints.files) == 0 {
		return false, nil
	}
	r.stage("Running the tests nearest the change")
	if allPassed, err = r.tryHinted(ctx, hints); err != nil || !allPassed || !hints.own || len(r.plan.addedTests()) > 0 {
		return allPassed, err
	}
	// The change's own tests may be about only a part of it.
	if further := r.hintsBeyond(hints); len(further.files) > 0 {
		return r.tryHinted(ctx, further)
	}
	return true, nil
}

// hintsBeyond guesses at other test files, for the functions that no test has come to so far.
func (r *run) hintsBeyond(tried hints) hints {
	type function struct{ path, symbol string }
	reached := map[function]bool{}
	for _, s := range r.suspects {
		f := function{s.Path, s.Symbol}
		reached[f] = reached[f] || s.isExecuted() || s.Status.Caught()
	}
	rest := *r.plan
	rest.Mutants, rest.Sources, rest.changedTests = nil, lang.Sources{}, nil
	for _, s := range r.alive() {
		if !reached[function{s.Path, s.Symbol}] {
			rest.Mutants, rest.Sources[s.Path] = append(rest.Mutants, s.Mutant), r.plan.Sources[s.Path]
		}
	}
	if len(rest.Mutants) == 0 {
		return hints{}
	}
	further := rest.hints()
	further.files = slices.DeleteFunc(further.files, func(file change.File) bool { return slices.Contains(tried.paths(), file.Path) })
	return further
}

func (r *run) tryHinted(ctx context.Context, hints hints) (allPassed bool, err error) {
	warmUp := func(ctx context.Context, worker lang.Worker) error {
		_, err := worker.List(ctx, hints.paths())
		return err
	}
	err = r.huntDuring(ctx, warmUp, func(ctx context.Context, worker lang.Worker) (err error) {
		allPassed, err = r.surveyNear(ctx, worker, hints)
		r.locked(func() { r.crew.startCost.CompareAndSwap(0, int64(max(r.listing, 1))) })
		return err
	})
	return allPassed, err
}

func (r *run) surveyNear(ctx context.Context, worker lang.Worker, hints hints) (allPassed bool, err error) {
	started := time.Now()
	listed, err := worker.List(ctx, hints.paths())
	r.locked(func() {
		r.listing = time.Since(started)
		if r.loading = max(r.loading, r.listing); err == nil && len(r.plan.addedTests()) > 0 {
			r.restore(listed)
		}
	})
	if listed = slices.DeleteFunc(listed, func(t lang.Test) bool { return t.Unrelated }); err != nil || len(listed) == 0 {
		return false, err
	}
	ordered, own := hints.nearestFirst(listed)
	if inGroups(ordered) {
		return r.surveyNearGroups(ctx, worker, ordered, own, hints.own)
	} else if !hints.own {
		own = 0
	}
	bounded, stop := context.WithCancel(ctx)
	defer stop()
	var ran []*test
	failed := false
	found, err := worker.Survey(bounded, lang.Survey{Tests: ordered, Patience: outOfOrderPatience, Observe: func(seen lang.Observation) (more bool) {
		r.locked(func() {
			t := r.record(seen)
			failed = failed || seen.Result == lang.Failed
			if seen.Duration > 0 {
				t.own, ran = len(ran) < own, append(ran, t)
			}
			// The first test pays for the fixtures, so the clock starts no earlier than its end.
			if len(ran) == max(own, 1) {
				time.AfterFunc(max(nearAllowance, r.elapsed/4), stop)
			}
			more = len(ran) < own || r.anyAlive()
		})
		return more
	}})
	if ctx.Err() != nil || err != nil && bounded.Err() == nil {
		return false, err
	}
	r.locked(func() {
		r.recordOutside(found)
		for _, s := range r.suspects {
			for _, t := range ran {
				if s.infectedOutside {
					r.lead(s, t)
				}
			}
		}
	})
	return !failed && found.Abnormal == "", nil
}
