package score

import (
	"context"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

const (
	// Tests that may vary are repeated up to this often, but past repeatsAllowance only twice.
	mutantRepeats, controlRepeats = 3, 6
	repeatsAllowance              = 500 * time.Millisecond

	timeoutFloor  = 5 * time.Second
	timeoutFactor = 5
	// mostSuiteSlack caps what a long suite adds to the limit of each of its tests.
	mostSuiteSlack = 30 * time.Second
)

// control is how some tests fare on unmutated code.
type control struct {
	route          string
	passes, varies bool
	took           time.Duration
}

// limit is how long one test may take before it counts as timed out.
func (r *run) limit(key string) (limit time.Duration) {
	r.locked(func() {
		limit = timeoutFloor + min(timeoutFactor*(r.loading+r.elapsed), mostSuiteSlack)
		if t := r.tests[key]; t != nil {
			limit += timeoutFactor * t.duration
		} else {
			limit += timeoutFactor * r.loading
		}
	})
	return limit
}

// patience is how long a hunt waits for a test before it looks to the next. Running out of it proves nothing.
func (r *run) patience(key string) time.Duration {
	if key == "" {
		return r.limit(key)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Second + timeoutFactor*(r.tests[key].duration+r.setUp)
}

func (r *run) try(ctx context.Context, worker lang.Worker, s *suspect, trial lang.Trial) (lang.Outcome, error) {
	trial.Mutant = &s.Mutant
	r.locked(func() { trial.Excused = r.excusedKeys() })
	outcome, err := worker.Run(ctx, trial)
	if err == nil && !trial.Control {
		r.locked(func() {
			if s.Route = FromDisk; outcome.InMemory {
				s.Route = InMemory
			}
		})
	}
	return outcome, err
}

// charge is a failure that is yet to be proved the mutant's doing.
type charge struct {
	// tests are those to prove it on. Nil is the whole suite.
	tests []*test
	seen  lang.Outcome
	// exact is set if seen came from running just those tests.
	exact, fresh bool
}

// prove declares a mutant caught if the tests fail with it and pass without it, by the same route, reliably.
func (r *run) prove(ctx context.Context, worker lang.Worker, s *suspect, against charge) (caught bool, err error) {
	tests, seen, contact, failures := against.tests, against.seen, against.seen.Contact, 1
	r.locked(func() {
		if contact = max(contact, r.contactOf(tests)); tests == nil {
			contact = max(contact, r.contactOf(r.suite))
		}
	})
	if contact != lang.Private {
		// What was seen may have been a collision with another worker.
		defer r.crew.takeTurn(lang.Shared)()
		against.exact, failures = false, 0
	}
	trial := lang.Trial{Tests: neutral(tests), Fresh: against.fresh, Limit: r.limit}
	again := func() bool {
		seen, err = r.try(ctx, worker, s, trial)
		failures++
		return err == nil && seen.Ending != lang.Green
	}
	if !against.exact && !again() {
		return false, err
	}
	c, err := r.control(ctx, worker, s, trial, seen.Route, max(contact, seen.Contact))
	if err != nil || !c.passes {
		return false, err
	}
	// Alone, a test pays for fixtures that it shared in the survey.
	tooHasty := seen.Ending == lang.Overdue && tests != nil && timeoutFactor*c.took > timeoutFloor
	trial.Limit = func(key string) time.Duration { return r.limit(key) + timeoutFactor*c.took }
	if (tooHasty || c.route != seen.Route) && (!again() || c.route != seen.Route) {
		return false, err
	}
	most := 1
	if c.varies {
		most = mutantRepeats
	} else if !seen.InMemory {
		most = 2 // The import may have drawn on chance.
	}
	for started := time.Now(); seen.Ending == lang.Red && worthRepeating(failures, most, started); {
		if !again() {
			return false, err
		}
	}
	if len(tests) == 1 {
		err = r.surveyAlone(ctx, worker, s, tests[0])
	}
	r.locked(func() { caught = r.convict(s, seen, tests) })
	return caught, err
}

func worthRepeating(done, most int, started time.Time) bool {
	return done < most && (done < 2 || time.Since(started) < repeatsAllowance)
}

func (r *run) convict(s *suspect, seen lang.Outcome, tests []*test) bool {
	if s.killer = nil; len(tests) == 1 {
		s.killer = tests[0]
	} else if seen.Test != nil {
		s.killer = r.test(*seen.Test)
	}
	if s.killer != nil && s.killer.excused != nil {
		s.killer = nil
		return false
	} else if s.killer != nil {
		s.killer.kills++
	}
	s.provedInOrder, s.masked = tests == nil, false
	switch seen.Ending {
	case lang.Overdue:
		r.decide(s, Timeout, "time limit")
	case lang.Endless:
		r.decide(s, Timeout, seen.Detail)
	default:
		r.decide(s, Killed, seen.Detail)
	}
	return true
}

// control runs a trial's tests without the mutant, unless that has been done by the same route.
func (r *run) control(ctx context.Context, worker lang.Worker, s *suspect, trial lang.Trial, route string, contact lang.Contact) (control, error) {
	var keys strings.Builder
	for _, t := range trial.Tests {
		keys.WriteString("\x00" + t.Key)
	}
	if trial.Tests == nil {
		r.locked(func() { keys.WriteString(strings.Repeat("\x00", len(r.excusedKeys()))) })
	}
	// A mutant may have spoiled a shared resource since the last control.
	known, cached := r.controls.Load(route + keys.String())
	if cached && (contact != lang.Shared || !known.(control).passes) {
		return known.(control), nil
	}
	trial.Control = true
	trial.Limit = func(key string) time.Duration { return r.limit(key) + timeoutFactor*r.limit("") }
	c := control{varies: true}
	passed, failed := 0, map[lang.Test]string{}
	for n, started := 0, time.Now(); worthRepeating(n, controlRepeats, started); n++ {
		before := time.Now()
		outcome, err := r.try(ctx, worker, s, trial)
		if err != nil {
			return c, err
		}
		c.route, c.took = outcome.Route, max(c.took, time.Since(before))
		c.varies = !outcome.Repeatable || outcome.Contact != lang.Private
		if outcome.Ending == lang.Green {
			passed++
		} else if outcome.Test != nil {
			failed[*outcome.Test] = outcome.Detail
		}
		// The baseline was a first run of the whole suite.
		if c.passes = passed == n+1; c.passes && (!c.varies || cached || trial.Tests == nil) {
			break
		}
	}
	r.locked(func() {
		for t, message := range failed {
			if passed > 0 {
				r.test(t).excused = &Excused{Name: t.Name, Message: message, Flaky: true}
			}
		}
		if len(trial.Tests) == 1 && !c.passes {
			r.test(trial.Tests[0]).needsContext = true
		}
	})
	r.controls.Store(c.route+keys.String(), c)
	return c, nil
}
