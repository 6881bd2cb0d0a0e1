package score

import (
	"context"
	"sync"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// Some mutants can be cleared by nothing but a run of the whole suite. Where that is clear early, an idle hand makes the run
// beside the baseline. It is wary, since it is not yet known what the tests use.

// headStart is the state of those runs. The ledger's mutex guards it.
type headStart struct {
	open, used bool
	running    sync.WaitGroup
	// unseen is set if one has started a program, which may have got in the baseline's way.
	unseen bool
}

// needsSuite needs the mutex.
func (r *run) needsSuite(s *suspect) bool {
	if r.grouped || !s.Provisional || s.doubted || s.ranAhead || r.failing > 0 || max(r.contact, r.mostContact) == lang.Shared {
		return false
	}
	return !r.trustsSurvey(s) || s.Route == FromDisk || r.contactWith(s, s.infects) == lang.Unseen
}

// runAhead makes one such run, if one is due.
func (r *run) runAhead(ctx context.Context, h *hand) error {
	taken := false
	due := func(s *suspect) bool {
		if taken || !r.headStart.open || !r.needsSuite(s) {
			return false
		}
		taken, s.ranAhead = true, true
		return true
	}
	return r.eachAlive(ctx, h, due, r.tryAhead, false)
}

func (r *run) tryAhead(ctx context.Context, worker lang.Worker, s *suspect) error {
	var open, fresh bool
	r.locked(func() {
		if open, fresh = r.headStart.open, s.readOutside; open {
			r.headStart.used = true
			r.headStart.running.Add(1)
		}
	})
	if !open {
		return nil
	}
	outcome, err := r.tryUnsurveyed(ctx, worker, s, lang.Trial{Fresh: fresh, Wary: true})
	var failed *test
	r.locked(func() {
		defer r.headStart.running.Done()
		r.headStart.unseen = r.headStart.unseen || outcome.Contact != lang.Private
		switch {
		case err != nil || outcome.Contact == lang.Shared:
		case outcome.Ending == lang.Green:
			s.passedSuite = true
		case outcome.Ending != lang.Overdue && outcome.Test != nil:
			failed = r.test(*outcome.Test)
		}
	})
	if failed == nil || !r.awaitPass(ctx, failed) {
		return err
	}
	caught, err := r.prove(ctx, worker, s, charge{tests: []*test{failed}, seen: outcome, fresh: fresh})
	r.locked(func() { s.provedInOrder = caught })
	return err
}

// glance is how often those runs look at how far the baseline has come.
const glance = 50 * time.Millisecond

// tryUnsurveyed holds a test to its limit only once the baseline has shown how long it takes. What is overdue proves nothing.
func (r *run) tryUnsurveyed(ctx context.Context, worker lang.Worker, s *suspect, trial lang.Trial) (lang.Outcome, error) {
	bounded, stop := context.WithCancel(ctx)
	defer stop()
	running, since := "", time.Now()
	trial.Limit = func(key string) time.Duration {
		r.locked(func() {
			if key != running {
				running, since = key, time.Now()
			}
		})
		return time.Hour
	}
	go func() {
		for pause(bounded) {
			var key string
			var waited time.Duration
			r.locked(func() {
				if t := r.tests[running]; !r.headStart.open || t != nil && t.place > 0 {
					key, waited = running, time.Since(since)
				}
			})
			if waited > r.limit(key) {
				stop()
			}
		}
	}()
	outcome, err := r.try(bounded, worker, s, trial)
	if bounded.Err() != nil && ctx.Err() == nil {
		outcome.Ending, err = lang.Overdue, nil
	}
	return outcome, err
}

// awaitPass waits until the baseline has come to a test, and reports whether it passed.
func (r *run) awaitPass(ctx context.Context, t *test) (passed bool) {
	for {
		var known bool
		r.locked(func() { known, passed = t.place > 0 || !r.headStart.open, t.place > 0 && t.result == lang.Passed })
		if known || !pause(ctx) {
			return passed
		}
	}
}

func pause(ctx context.Context) (goOn bool) {
	select {
	case <-time.After(glance):
		return true
	case <-ctx.Done():
		return false
	}
}

// endHeadStart is called when the baseline has ended. It reports whether its failures may be the doing of those runs.
func (r *run) endHeadStart() (disturbed bool) {
	r.locked(func() { r.headStart.open, disturbed = false, r.failing > 0 })
	if disturbed {
		r.headStart.running.Wait()
		r.locked(func() { disturbed = r.headStart.unseen })
	}
	return disturbed
}
