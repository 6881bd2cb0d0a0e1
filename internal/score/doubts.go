package score

import (
	"context"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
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
	if alone, ran := find(seen, t); ran {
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
	for _, s := range r.suspects {
		if !s.Status.Caught() || s.killer == nil {
			continue
		}
		asInOrder := s.provedInOrder || r.blind || s.infectedOutside || slices.Contains(s.readBy, s.killer) || s.killer.place < r.surveyStart ||
			reachedBy(s.infects, s.killer) && r.takesSameWay(s.killer)
		if s.killer.excused != nil || !asInOrder {
			s.Status, s.Evidence, s.killer, s.leads, s.doubted = Pending, "", nil, nil, true
		}
	}
}

// reachedBy reports whether one of tests ran no later than t, which may have the value from a fixture or a cache.
func reachedBy(tests []*test, t *test) bool { return len(tests) > 0 && tests[0].place <= t.place }

func (r *run) takesSameWay(t *test) bool {
	onlyInOrder := slices.ContainsFunc(t.executes, func(id string) bool {
		return !slices.Contains(t.executesAlone, id) && !slices.Contains(t.executedBefore, id)
	})
	onlyAlone := slices.ContainsFunc(t.executesAlone, func(id string) bool {
		return !r.byID[id].executedOutside && !reachedBy(r.byID[id].executedBy, t)
	})
	return t.executesAlone == nil || !onlyInOrder && !onlyAlone
}
