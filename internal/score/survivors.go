package score

import (
	"context"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// The evidence for a mutant that the tests miss.
const (
	neverRuns     = "no test runs this code"
	neverInfects  = "it never changed a value in a run of the whole suite"
	leavesNothing = "the tests that it affects pass in the suite's order, and leave the same state as without it"
	passesGroups  = "each test file or package that it affects passes with it"
	passesSuite   = "the whole suite passes with it"
)

// mostSuiteRuns bounds the runs of the whole suite for one mutant, where failures keep proving to be flukes.
const mostSuiteRuns = 4

// settleSurvivors gives a verdict to each mutant that no lead has killed.
func (r *run) settleSurvivors(ctx context.Context) error {
	if !r.whole { // The baseline stopped when every mutant seemed caught.
		r.WholeSuite = true
		return r.runBaseline(ctx)
	}
	r.stage("Confirming survivors")
	if r.grouped {
		if err := r.runOpenGroups(ctx); err != nil {
			return err
		}
	}
	var branches []lang.Branch
	var order []lang.Test
	reserved := map[*suspect]bool{}
	r.locked(func() {
		open := slices.DeleteFunc(r.alive(), func(s *suspect) bool { return s.isCleared() || !r.mayBranch(s) })
		// A second pass over the suite serves them all, but is no better than a run each if there are hands enough.
		if len(open) > len(r.crew.hands) {
			order = neutral(r.suite)
			branches = r.planBranches(slices.DeleteFunc(order, func(t lang.Test) bool { return r.tests[t.Key].duration == 0 }), open)
		}
		for _, s := range open {
			reserved[s] = len(branches) > 0
		}
	})
	passed := make(chan struct{})
	return r.crew.all(ctx, func(ctx context.Context, h *hand, first bool) error {
		if first {
			if err := h.do(ctx, func(ctx context.Context, worker lang.Worker) error { return r.takeBranches(ctx, worker, branches) }); err != nil {
				return err
			}
			close(passed)
		} else if err := r.eachAlive(ctx, h, func(s *suspect) bool { return !reserved[s] }, r.settle, true); err != nil {
			return err
		}
		select {
		case <-passed:
			return r.eachAlive(ctx, h, func(*suspect) bool { return true }, r.settle, true)
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

// takeBranches goes through the suite once more, as far as the last branch.
func (r *run) takeBranches(ctx context.Context, worker lang.Worker, branches []lang.Branch) error {
	if len(branches) == 0 {
		return nil
	}
	defer r.crew.takeTurn(r.contactIn(nil))()
	last := branches[len(branches)-1].Tests[0].Key
	_, err := worker.Survey(ctx, lang.Survey{
		Branches: branches, Jobs: r.Jobs, Observe: func(seen lang.Observation) bool { return seen.Test.Key != last },
	})
	return err
}

// contactIn is the contact of some tests, or of the whole suite if they are nil.
func (r *run) contactIn(tests []*test) (contact lang.Contact) {
	r.locked(func() {
		if tests == nil {
			tests = r.suite
		}
		contact = r.contactOf(tests)
	})
	return contact
}

// settle goes by the baseline's evidence where that is enough, and else runs the whole suite.
func (r *run) settle(ctx context.Context, worker lang.Worker, s *suspect) error {
	var leads bool
	if r.locked(func() { leads = r.hasLeads(s) }); leads {
		if err := r.hunt(ctx, worker, s); err != nil {
			return err
		}
	}
	var settled, fresh bool
	r.locked(func() {
		readersPass := !slices.ContainsFunc(s.readBy, func(t *test) bool { return t.excused == nil && !s.hasPassed(t) })
		switch proven := r.trustsSurvey(s) && !s.doubted && readersPass && s.isCleared(); {
		case s.Status != Pending || !proven:
		case r.grouped && len(s.infects)+len(s.readBy) > 0:
			r.decide(s, Survived, passesGroups)
		case len(s.infects) > 0:
			r.decide(s, Survived, leavesNothing)
		case s.isExecuted():
			r.decide(s, Survived, neverInfects)
		default:
			r.decide(s, Unreached, neverRuns)
		}
		settled, fresh = s.Status != Pending, r.NoSelect || s.readOutside
	})
	if settled {
		return nil
	}
	var err error
	passed := s.passedSuite
	if !passed {
		passed, err = r.tryInOrder(ctx, worker, s, nil, fresh)
	}
	r.locked(func() {
		if passed && (s.isExecuted() || r.blind || r.grouped && len(s.readBy) > 0) {
			r.decide(s, Survived, passesSuite)
		} else if passed {
			r.decide(s, Unreached, neverRuns)
		}
	})
	return err
}

// trustsSurvey reports whether the baseline has shown all the tests in which a mutant can make a difference.
func (r *run) trustsSurvey(s *suspect) bool {
	return !r.blind && !r.NoSelect && !s.infectedOutside && !s.readOutside
}

func (s *suspect) isExecuted() bool { return s.executedOutside || len(s.executedBy) > 0 }

// tryInOrder runs one group, or the whole suite if that is nil. Unless that passes, the mutant has its verdict afterwards.
// It falls back to fresh processes if a failure can be neither proved nor dismissed with shortcuts.
func (r *run) tryInOrder(ctx context.Context, worker lang.Worker, s *suspect, group []*test, fresh bool) (passed bool, _ error) {
	var omitted []string
	for attempt := 0; attempt < mostSuiteRuns; attempt++ {
		contact := r.contactIn(group)
		if attempt > 0 && contact != lang.Private {
			contact = lang.Shared
		}
		endTurn := r.crew.takeTurn(contact)
		outcome, err := r.try(ctx, worker, s, lang.Trial{Tests: neutral(group), Fresh: fresh, Limit: r.limit, Omitted: omitted})
		if endTurn(); err != nil || outcome.Ending == lang.Green {
			return err == nil, err
		}
		var excused bool
		if r.locked(func() { excused = outcome.Test != nil && r.test(*outcome.Test).excused != nil }); excused {
			// An excused test runs for the state that it leaves, and may still hang or crash.
			if !slices.Contains(omitted, outcome.Test.Key) {
				omitted, attempt = append(omitted, outcome.Test.Key), attempt-1
			}
			continue
		}
		if caught, err := r.proveFailure(ctx, worker, s, charge{tests: group, seen: outcome, exact: true, fresh: fresh}); err != nil || caught {
			return false, err
		}
		fresh = fresh || attempt > 0
	}
	r.locked(func() {
		if s.Status == Pending { // Another group may have caught it meanwhile.
			r.decide(s, Error, "the suite does not pass reliably, even without the mutant")
		}
	})
	return false, nil
}

// proveFailure tries the failed test alone, which is cheap, before it tries all that ran with it.
func (r *run) proveFailure(ctx context.Context, worker lang.Worker, s *suspect, all charge) (caught bool, err error) {
	var failed *test
	r.locked(func() {
		if t := all.seen.Test; t != nil && (all.fresh || !r.test(*t).needsContext) && (all.tests == nil || !t.IsGroup()) {
			failed = r.test(*t)
		}
	})
	if failed == nil {
		return r.prove(ctx, worker, s, all)
	}
	if caught, err = r.prove(ctx, worker, s, charge{tests: []*test{failed}, seen: all.seen, fresh: all.fresh}); err != nil || caught {
		r.locked(func() { s.provedInOrder = caught })
		return caught, err
	}
	// It passed alone. If it also fails now and then unmutated, it is flaky and gets excused.
	endTurn := r.crew.takeTurn(r.contactIn(all.tests))
	_, err = r.control(ctx, worker, s, lang.Trial{Tests: []lang.Test{failed.Test}, Fresh: all.fresh}, "", false)
	endTurn()
	var excused bool
	if r.locked(func() { excused = failed.excused != nil }); err != nil || excused {
		return false, err
	}
	return r.prove(ctx, worker, s, all)
}
