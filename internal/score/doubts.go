package score

import (
	"context"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// A kill is proved on one test alone. In its place in the suite that test may take another way through the code,
// because of what earlier tests left behind, and then not notice the mutant.

// surveyAlone notes, once, which mutants a test executes when no other test runs before it.
func (r *run) surveyAlone(ctx context.Context, worker lang.Worker, s *suspect, t *test) error {
	var needless bool
	r.locked(func() {
		if needless = t.surveyedAlone || r.NoSelect || r.blind || s.infectedOutside; !needless {
			t.surveyedAlone = true
		}
	})
	if needless {
		return nil
	}
	seen, found, err := observe(ctx, worker, lang.Survey{Tests: []lang.Test{t.Test}})
	if alone, ran := byKey(seen)[t.Key]; ran {
		r.locked(func() {
			t.executesAlone, t.executedBefore = append([]string{}, alone.Reach.Executed...), found.Outside.Executed
		})
	}
	return err
}

// reopenDoubtfulKills takes back a kill whose test proved unreliable, or acts otherwise in its place in the suite.
func (r *run) reopenDoubtfulKills() {
	r.mu.Lock()
	defer r.mu.Unlock()
	sameWay := map[*test]bool{}
	for _, s := range r.suspects {
		if !s.Status.Caught() || s.killer == nil {
			continue
		}
		if _, known := sameWay[s.killer]; !known {
			sameWay[s.killer] = r.takesSameWay(s.killer)
		}
		asInOrder := s.provedInOrder || r.blind || s.infectedOutside || slices.Contains(s.readBy, s.killer) || s.killer.place < max(r.surveyStart, 1) ||
			s.killer.group != nil && !s.killer.group.surveyed ||
			reachedBy(s.infects, s.killer) && sameWay[s.killer]
		if s.killer.excused != nil || s.masked || !asInOrder {
			s.Status, s.Evidence, s.Cached, s.killer, s.leads, s.doubted = Pending, "", false, nil, nil, true
		}
	}
}

// reachedBy reports whether one of tests ran no later than t, which may have the value from a fixture or a cache.
func reachedBy(tests []*test, t *test) bool { return len(tests) > 0 && tests[0].place <= t.place }

func (r *run) takesSameWay(t *test) bool {
	alone := map[string]bool{}
	for _, id := range slices.Concat(t.executesAlone, t.executedBefore) {
		alone[id] = true
	}
	onlyInOrder := slices.ContainsFunc(t.executes, func(s *suspect) bool { return !alone[s.ID] })
	onlyAlone := slices.ContainsFunc(t.executesAlone, func(id string) bool {
		return !r.byID[id].executedOutside && !reachedBy(r.byID[id].executedBy, t)
	})
	return t.executesAlone == nil || !onlyInOrder && !onlyAlone
}

// Where a mutant skips an effect, such as making a folder or filling a registry, an earlier test may have had
// that effect by other means. No probe sees that, so such kills are tried again in the suite's order.

func (s *suspect) mayBeMasked() bool {
	return s.SkipsEffect && s.Status.Caught() && s.killer != nil && !s.provedInOrder
}

// planReplays has the baseline try each such kill as it comes to the killer, for the price of a fork.
func (r *run) planReplays(order []lang.Test) (replays []lang.Branch) {
	victims := map[string][]*mutant.Mutant{}
	for _, s := range r.suspects {
		if s.mayBeMasked() && s.Route == InMemory && s.killer.contact == lang.Private {
			victims[s.killer.Key] = append(victims[s.killer.Key], &s.Mutant)
		}
	}
	for i, t := range order {
		if len(victims[t.Key]) == 0 {
			continue
		}
		replays = append(replays, lang.Branch{
			Tests: order[i : i+1], Limit: time.Second + timeoutFactor*r.elapsed, OnlyResult: true,
			Pick: func() []*mutant.Mutant { return victims[t.Key] },
			Settle: func(m *mutant.Mutant, failed *lang.Test) {
				r.locked(func() { r.byID[m.ID].provedInOrder, r.byID[m.ID].masked = failed != nil, failed == nil })
			},
		})
	}
	return replays
}

// retryMaskable runs the suite up to the killer for those that no replay has settled, as far as that costs little
// beside the baseline.
func (r *run) retryMaskable(ctx context.Context) error {
	const leastAllowance = time.Second
	due := make(chan *suspect, len(r.suspects))
	r.locked(func() {
		left := time.Duration(len(r.crew.hands)) * max(leastAllowance, r.elapsed/4)
		upTo, elapsed := map[*test]time.Duration{}, time.Duration(0)
		for _, t := range r.suite {
			elapsed += t.duration
			upTo[t] = elapsed
		}
		for _, s := range r.suspects {
			cost := upTo[s.killer]
			if s.killer != nil && s.killer.group != nil {
				cost = s.killer.group.duration
			} else if s.Route != InMemory {
				cost += r.loading
			}
			if r.whole && s.mayBeMasked() && s.Status == Killed && !s.masked && cost <= left {
				left -= cost
				due <- s
			}
		}
	})
	close(due)
	return r.crew.all(ctx, func(ctx context.Context, h *hand, _ bool) error {
		for s := range due {
			err := h.do(ctx, func(ctx context.Context, worker lang.Worker) error {
				var scope []*test
				if s.killer.group != nil {
					scope = []*test{s.killer.group}
				}
				defer r.crew.takeTurn(r.contactIn(scope))()
				outcome, err := r.try(ctx, worker, s, lang.Trial{Tests: neutral(scope), Limit: r.limit})
				r.locked(func() { s.masked = err == nil && !r.bearsOut(s, outcome) })
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// bearsOut reports whether a run in order has failed where the mutant can be to blame. Elsewhere the test may be flaky.
func (r *run) bearsOut(s *suspect, outcome lang.Outcome) bool {
	if outcome.Test == nil {
		return outcome.Ending != lang.Green
	}
	failed := r.test(*outcome.Test)
	return failed == s.killer || slices.Contains(s.infects, failed)
}
