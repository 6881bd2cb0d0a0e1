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
	passesSuite   = "the whole suite passes with it"
)

// mostSuiteRuns bounds the runs of the whole suite for one mutant, where failures keep proving to be flukes.
const mostSuiteRuns = 4

// settleSurvivors gives a verdict to each mutant that no lead has killed.
func (r *run) settleSurvivors(ctx context.Context) error {
	if !r.whole { // The baseline stopped when every mutant seemed caught.
		r.suite, r.WholeSuite = nil, true
		return r.runBaseline(ctx)
	}
	r.stage("Confirming survivors")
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
	defer r.crew.takeTurn(r.suiteContact())()
	last := branches[len(branches)-1].Tests[0].Key
	_, err := worker.Survey(ctx, lang.Survey{
		Branches: branches, Jobs: r.Jobs, Observe: func(seen lang.Observation) bool { return seen.Test.Key != last },
	})
	return err
}

func (r *run) suiteContact() (contact lang.Contact) {
	r.locked(func() { contact = r.contactOf(r.suite) })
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
		readersPass := !slices.ContainsFunc(s.readBy, func(t *test) bool { return t.excused == nil && !s.tried[t] })
		switch proven := !r.blind && !r.NoSelect && !s.doubted && !s.infectedOutside && !s.readOutside && readersPass && s.isCleared(); {
		case s.Status != Pending || !proven:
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
	return r.tryWholeSuite(ctx, worker, s, fresh)
}

func (s *suspect) isExecuted() bool { return s.executedOutside || len(s.executedBy) > 0 }

// tryWholeSuite falls back to fresh processes if a failure can be neither proved nor dismissed with shortcuts.
func (r *run) tryWholeSuite(ctx context.Context, worker lang.Worker, s *suspect, fresh bool) error {
	var omitted []string
	for attempt := 0; attempt < mostSuiteRuns; attempt++ {
		contact := r.suiteContact()
		if attempt > 0 && contact != lang.Private {
			contact = lang.Shared
		}
		endTurn := r.crew.takeTurn(contact)
		outcome, err := r.try(ctx, worker, s, lang.Trial{Fresh: fresh, Limit: r.limit, Omitted: omitted})
		endTurn()
		if err != nil {
			return err
		}
		if outcome.Ending == lang.Green {
			r.locked(func() {
				if s.isExecuted() || r.blind {
					r.decide(s, Survived, passesSuite)
				} else {
					r.decide(s, Unreached, neverRuns)
				}
			})
			return nil
		}
		var excused bool
		if r.locked(func() { excused = outcome.Test != nil && r.test(*outcome.Test).excused != nil }); excused {
			// An excused test runs for the state that it leaves, and may still hang or crash.
			if !slices.Contains(omitted, outcome.Test.Key) {
				omitted, attempt = append(omitted, outcome.Test.Key), attempt-1
			}
			continue
		}
		if caught, err := r.proveFailure(ctx, worker, s, outcome, fresh); err != nil || caught {
			return err
		}
		fresh = fresh || attempt > 0
	}
	r.locked(func() { r.decide(s, Error, "the suite does not pass reliably, even without the mutant") })
	return nil
}

// proveFailure tries the failed test alone, which is cheap, before it tries the whole suite.
func (r *run) proveFailure(ctx context.Context, worker lang.Worker, s *suspect, outcome lang.Outcome, fresh bool) (caught bool, err error) {
	var failed *test
	r.locked(func() {
		if outcome.Test != nil && (fresh || !r.test(*outcome.Test).needsContext) {
			failed = r.test(*outcome.Test)
		}
	})
	if failed == nil {
		return r.prove(ctx, worker, s, charge{seen: outcome, exact: true, fresh: fresh})
	}
	if caught, err = r.prove(ctx, worker, s, charge{tests: []*test{failed}, seen: outcome, fresh: fresh}); err != nil || caught {
		r.locked(func() { s.provedInOrder = caught })
		return caught, err
	}
	// It passed alone. If it also fails now and then unmutated, it is flaky and gets excused.
	endTurn := r.crew.takeTurn(r.suiteContact())
	_, err = r.control(ctx, worker, s, lang.Trial{Tests: []lang.Test{failed.Test}, Fresh: fresh}, "", lang.Private)
	endTurn()
	var excused bool
	if r.locked(func() { excused = failed.excused != nil }); err != nil || excused {
		return false, err
	}
	return r.prove(ctx, worker, s, charge{seen: outcome, exact: true, fresh: fresh})
}
