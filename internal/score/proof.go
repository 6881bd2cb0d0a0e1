package score

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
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
	// spinPatience takes the place of all that for a mutant whose loop is known never to end.
	spinPatience = 100 * time.Millisecond
)

// timeLimit is the evidence for a timeout that was waited out.
const timeLimit = "time limit"

// errInvalid ends the work on a mutant that turns out not to compile.
var errInvalid = errors.New("the mutant does not compile")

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
	patience := time.Second + timeoutFactor*r.setUp
	if t := r.tests[key]; t != nil {
		patience += timeoutFactor * t.duration
	}
	return patience
}

func (r *run) try(ctx context.Context, worker lang.Worker, s *suspect, trial lang.Trial) (lang.Outcome, error) {
	trial.Mutant = &s.Mutant
	r.locked(func() { trial.Excused = slices.Clip(r.excused) })
	// Excused tests and the stretches between tests have not been seen to run the loop.
	spins := func(key string) (known bool, took time.Duration) {
		r.locked(func() {
			if t := r.tests[key]; t != nil && s.Spins && !trial.Control && slices.Contains(s.executedBy, t) {
				known, took = true, t.duration
			}
		})
		return known, took
	}
	limit := trial.Limit
	trial.Limit = func(key string) time.Duration {
		if known, took := spins(key); known {
			return spinPatience + timeoutFactor*took
		}
		return limit(key)
	}
	outcome, err := worker.Run(ctx, trial)
	if outcome.Ending == lang.Overdue && outcome.Test != nil {
		if known, _ := spins(outcome.Test.Key); known {
			outcome.Ending, outcome.Detail = lang.Endless, "endless loop"
		}
	}
	if err == nil && outcome.Ending == lang.Unbuildable && !trial.Control {
		r.locked(func() { r.decide(s, Invalid, "does not compile") })
		return outcome, errInvalid
	}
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
	tests, seen, contact, failures := against.tests, against.seen, max(against.seen.Contact, r.contactIn(against.tests)), 1
	if seen.InMemory && tests != nil {
		r.locked(func() { contact = max(seen.Contact, r.contactWith(s, tests)) })
	}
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
	c, err := r.control(ctx, worker, s, trial, seen.Route, seen.Reused || max(contact, seen.Contact) == lang.Shared)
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
	switch {
	case c.varies && !r.grouped:
		most = mutantRepeats
	case c.varies:
		most = 2 // Where every test is taken to vary, a third run would be a third of all the work.
	case !seen.InMemory:
		most = 2 // The import may have drawn on chance.
	}
	alone := len(tests) == 1 && !tests[0].IsGroup()
	for started := time.Now(); seen.Ending == lang.Red && worthRepeating(failures, most, started); {
		if r.failsAlone(ctx, worker, s, trial, seen) {
			failures, alone = failures+1, true
		} else if !again() {
			return false, err
		}
	}
	if len(tests) == 1 && !tests[0].IsGroup() {
		err = r.surveyAlone(ctx, worker, s, tests[0])
	}
	r.locked(func() { caught, s.provedAlone = r.convict(s, seen, tests), alone })
	return caught, err
}

// failsAlone repeats a group's failure with only the test that failed. The same message shows that it has the same cause,
// and not that the test needs the others.
func (r *run) failsAlone(ctx context.Context, worker lang.Worker, s *suspect, trial lang.Trial, seen lang.Outcome) bool {
	if len(trial.Tests) != 1 || !trial.Tests[0].IsGroup() || seen.Test == nil || seen.Test.IsGroup() {
		return false
	}
	trial.Tests = []lang.Test{*seen.Test}
	outcome, err := r.try(ctx, worker, s, trial)
	return err == nil && outcome.Ending == lang.Red && outcome.Detail == seen.Detail
}

func worthRepeating(done, most int, started time.Time) bool {
	return done < most && (done < 2 || time.Since(started) < repeatsAllowance)
}

func (r *run) convict(s *suspect, seen lang.Outcome, tests []*test) bool {
	inOrder := tests == nil || tests[0].IsGroup()
	if s.killer = nil; !inOrder {
		s.killer = tests[0]
	} else if seen.Test != nil {
		s.killer = r.test(*seen.Test)
	}
	if s.killer != nil && s.killer.excused != nil {
		s.killer = nil
		return false
	} else if s.killer != nil {
		if s.killer.kills++; s.killer.group != nil && !s.killer.IsGroup() {
			s.killer.group.kills++
		}
	}
	s.provedInOrder, s.masked = inOrder, false
	switch seen.Ending {
	case lang.Overdue:
		r.decide(s, Timeout, timeLimit)
	case lang.Endless:
		r.decide(s, Timeout, seen.Detail)
	default:
		r.decide(s, Killed, seen.Detail)
	}
	return true
}

// control runs a trial's tests without the mutant, unless that has been done by the same route and no mutant can have
// spoiled since what they use.
func (r *run) control(ctx context.Context, worker lang.Worker, s *suspect, trial lang.Trial, route string, spoilable bool) (control, error) {
	var keys strings.Builder
	for _, t := range trial.Tests {
		keys.WriteString("\x00" + t.Key)
	}
	inOrder := trial.Tests == nil || trial.Tests[0].IsGroup()
	if inOrder {
		r.locked(func() { keys.WriteString(strings.Repeat("\x00", len(r.excused))) })
	}
	known, cached := r.controls.Load(route + keys.String())
	if cached && (!spoilable || !known.(control).passes) {
		return known.(control), nil
	}
	trial.Control = true
	// Alone, a test may pay for all the set-up of the suite.
	var setUp time.Duration
	r.locked(func() { setUp = 2 * r.elapsed })
	trial.Limit = func(key string) time.Duration { return r.limit(key) + setUp }
	c := control{varies: true}
	passed, failed := 0, map[lang.Test]string{}
	// Hands that come to the same control at once share its repeats.
	counter, _ := r.controlRuns.LoadOrStore(route+keys.String(), &atomic.Int32{})
	runs := counter.(*atomic.Int32)
	for n, started := 0, time.Now(); n == 0 || worthRepeating(n, controlRepeats, started) && (runs.Load() < controlRepeats || !c.passes); n++ {
		runs.Add(1)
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
		// The baseline was a first run of the suite, and of each group.
		if c.passes = passed == n+1; outcome.Ending == lang.Overdue || c.passes && (!c.varies || cached || trial.Tests == nil || inOrder && time.Since(started) > repeatsAllowance) {
			break
		}
	}
	r.locked(func() {
		for t, message := range failed {
			if passed > 0 {
				r.excuse(r.test(t), message, true)
			}
		}
		if len(trial.Tests) == 1 && !c.passes && (!inOrder || passed == 0) {
			r.test(trial.Tests[0]).needsContext = true
		}
	})
	if other, raced := r.controls.Load(c.route + keys.String()); raced && !cached && !other.(control).passes {
		return other.(control), nil
	}
	r.controls.Store(c.route+keys.String(), c)
	return c, nil
}
