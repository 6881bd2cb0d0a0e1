package score

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

const (
	// leadsGather is how long idle hands let a running survey find more leads, since each try costs a process.
	leadsGather = 250 * time.Millisecond
	// huntAllowance is the least time that a mutant's leads may take together before the suite is tried in order.
	huntAllowance = 300 * time.Millisecond
	// mostStalls is how many slow tests are passed over, in the hope that another fails outright.
	mostStalls = 2
)

type work func(context.Context, lang.Worker) error

// huntDuring has the first hand run a survey. The others warm up, then try each mutant on the leads that the
// survey has found so far. It returns when the survey has ended and no lead is left.
func (r *run) huntDuring(ctx context.Context, warmUp, survey work) error {
	surveyed := make(chan struct{})
	return r.crew.all(ctx, func(ctx context.Context, h *hand, first bool) error {
		begin := warmUp
		if first {
			// A survey does not know beforehand what its tests will touch.
			begin = func(ctx context.Context, worker lang.Worker) error {
				defer close(surveyed)
				defer r.crew.takeTurn(lang.Shared)()
				return survey(ctx, worker)
			}
		}
		if err := h.do(ctx, begin); err != nil {
			return err
		}
		for {
			if err := r.runAhead(ctx, h); err != nil {
				return err
			}
			select {
			case <-surveyed:
				if err := r.eachAlive(ctx, h, r.hasLeads, r.hunt, true); err != nil {
					return err
				}
				// Another hand may be in the middle of such a run, and this one would wait for it.
				return r.eachAlive(ctx, h, func(s *suspect) bool { return r.whole && r.headStart.used && r.needsSuite(s) }, r.settle, false)
			case <-time.After(leadsGather):
			case <-ctx.Done():
				return ctx.Err()
			}
			if err := r.followLeads(ctx, h); err != nil {
				return err
			}
		}
	})
}

func (h *hand) do(ctx context.Context, task work) error {
	if task == nil {
		return nil
	}
	worker, err := h.get()
	if err != nil {
		return err
	}
	return task(ctx, worker)
}

type suspectWork func(context.Context, lang.Worker, *suspect) error

// eachAlive has a hand work on one live mutant after another that is due, until none is.
func (r *run) eachAlive(ctx context.Context, h *hand, due func(*suspect) bool, task suspectWork, showProgress bool) error {
	return r.eachOf(ctx, h, r.suspects, due, task, showProgress)
}

// followLeads hunts until no lead is worth trying. It is called often, and so looks only at the mutants that have some.
func (r *run) followLeads(ctx context.Context, h *hand) (err error) {
	for hunted := true; hunted && err == nil; {
		var led []*suspect
		r.locked(func() { led, hunted = r.withLeads(), false })
		err = r.eachOf(ctx, h, led, r.hasLeads, func(ctx context.Context, worker lang.Worker, s *suspect) error {
			hunted = true
			return r.hunt(ctx, worker, s)
		}, false)
	}
	return err
}

func (r *run) eachOf(ctx context.Context, h *hand, suspects []*suspect, due func(*suspect) bool, task suspectWork, showProgress bool) error {
	for next := 0; ctx.Err() == nil; {
		var s *suspect
		r.locked(func() {
			for range suspects {
				candidate := suspects[next%len(suspects)]
				if next++; candidate.Status == Pending && !candidate.taken && due(candidate) {
					s, candidate.taken = candidate, true
					return
				}
			}
		})
		if s == nil {
			return nil
		}
		err := h.do(ctx, func(ctx context.Context, worker lang.Worker) error {
			if valid, err := r.checkCompiles(ctx, worker, s); err != nil || !valid {
				return err
			}
			return task(ctx, worker, s)
		})
		if err != nil && !errors.Is(err, errInvalid) {
			return err
		}
		r.locked(func() {
			if s.taken = false; showProgress {
				r.progress.Advance((next-1)%len(suspects)+1, len(suspects))
			}
		})
	}
	return ctx.Err()
}

func (r *run) checkCompiles(ctx context.Context, worker lang.Worker, s *suspect) (_ bool, err error) {
	if !s.compiles {
		if s.compiles, err = worker.Compiles(ctx, &s.Mutant); err == nil && !s.compiles {
			r.locked(func() { r.decide(s, Invalid, "does not compile") })
		}
	}
	return s.compiles, err
}

func (r *run) checkAllCompile(ctx context.Context) error {
	return r.crew.all(ctx, func(ctx context.Context, h *hand, _ bool) error {
		unchecked, nothing := func(s *suspect) bool { return !s.compiles }, func(context.Context, lang.Worker, *suspect) error { return nil }
		return r.eachAlive(ctx, h, unchecked, nothing, false)
	})
}

func (r *run) hasLeads(s *suspect) bool {
	return !r.NoSelect && !s.doubted && !s.passedSuite && len(r.nextLeads(s)) > 0
}

// nextLeads picks the leads to try in one run: those likeliest to kill, of one file, within the allowance.
func (r *run) nextLeads(s *suspect) []*test {
	s.leads = slices.DeleteFunc(s.leads, func(t *test) bool { return t.needsContext || t.excused != nil || t.result != lang.Passed })
	slices.SortFunc(s.leads, func(a, b *test) int { return cmp.Or(cmp.Compare(b.kills, a.kills), cmp.Compare(a.rank, b.rank)) })
	if at := slices.IndexFunc(s.leads, func(t *test) bool { return t.Key == s.earlierKiller.Test.Key }); at > 0 {
		s.leads[0], s.leads[at] = s.leads[at], s.leads[0]
	}
	left := max(huntAllowance, r.elapsed/4) - s.spent
	var batch []*test
	for _, t := range s.leads {
		if g := t.group; g != nil && len(batch) == 0 && !g.needsContext && g.isQuick() {
			if s.spent == 0 || g.duration <= left {
				return []*test{g}
			}
			continue
		}
		affordable := t.own || t.duration <= left || s.spent == 0 && len(batch) == 0 || slices.Contains(s.readBy, t)
		if t.IsGroup() && t.surveyed && affordable && len(batch) == 0 {
			return []*test{t}
		}
		if !t.IsGroup() && affordable && (len(batch) == 0 || t.group == batch[0].group && (t.File == batch[0].File || t.own && batch[0].own)) {
			batch, left = append(batch, t), left-t.duration
		}
	}
	return batch
}

// hunt tries a mutant on its leads, out of the suite's order. That can find a kill but never clear a survivor.
func (r *run) hunt(ctx context.Context, worker lang.Worker, s *suspect) error {
	var stalled []*test
	for len(stalled) < mostStalls {
		var batch []*test
		var contact lang.Contact
		r.locked(func() { batch = r.nextLeads(s); contact = r.contactWith(s, batch) })
		if len(batch) == 0 {
			break
		}
		endTurn, started := r.crew.takeTurn(contact), time.Now()
		outcome, err := r.try(ctx, worker, s, lang.Trial{Tests: neutral(batch), Limit: r.patience})
		endTurn()
		if err != nil {
			return err
		}
		blamed := r.noteLeads(s, batch, outcome, time.Since(started))
		if outcome.Ending == lang.Overdue {
			stalled = append(stalled, blamed)
		} else if outcome.Ending != lang.Green {
			alone := blamed == batch[0] && !slices.ContainsFunc(batch, func(t *test) bool { return t.File != blamed.File })
			if killed, err := r.prove(ctx, worker, s, charge{tests: []*test{blamed}, seen: outcome, exact: alone}); err != nil || killed {
				return err
			}
		}
	}
	for _, t := range stalled {
		if killed, err := r.prove(ctx, worker, s, charge{tests: []*test{t}}); err != nil || killed {
			return err
		}
	}
	r.locked(func() {
		if len(s.infects) > 0 || s.infectedOutside {
			r.suspectSurvival(s)
		}
	})
	return nil
}

// noteLeads strikes off the leads that a trial got to, and returns the one to blame for its ending.
func (r *run) noteLeads(s *suspect, batch []*test, outcome lang.Outcome, took time.Duration) (blamed *test) {
	r.mu.Lock()
	defer r.mu.Unlock()
	passed := len(batch)
	if outcome.Ending != lang.Green {
		// If the code does not even load, any test of that file shows it.
		passed = max(0, slices.IndexFunc(batch, func(t *test) bool { return outcome.Test != nil && t.Key == outcome.Test.Key }))
		blamed = batch[passed]
		s.tried[blamed] = false
	}
	for _, t := range batch[:passed] {
		if s.tried[t] = true; t.IsGroup() {
			s.clearGroup(t)
		}
	}
	s.leads = slices.DeleteFunc(s.leads, func(t *test) bool { return s.tried[t] || t == blamed || blamed != nil && t.group == blamed })
	// Waiting for a test that hangs must leave time for one that fails outright.
	if outcome.Ending != lang.Overdue {
		s.spent += took
	}
	return blamed
}
