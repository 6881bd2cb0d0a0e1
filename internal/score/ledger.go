package score

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// ledger is all that a run has learned so far. Its mutex guards every test and suspect too.
type ledger struct {
	mu       sync.Mutex
	progress Progress
	verdicts []Verdict
	suspects []*suspect
	// led has every live suspect that a survey has given a lead, and lastAlive is the place of the last one found to be alive.
	led       []*suspect
	lastAlive int
	byID      map[string]*suspect
	tests     map[string]*test
	// suite is the tests in order, as far as the baseline has come. It is complete once whole is set.
	suite []*test
	whole bool
	// grouped is set if the tests are in groups, and partial if unrelated ones were left out of suite.
	grouped, partial bool
	// bypassed is as in lang.Surveyed.
	bypassed map[string]string
	// observed counts the tests of all surveys, and surveyStart is the place of the latest survey's first.
	observed, surveyStart int
	gaps                  []lang.Gap
	// elapsed is the time of the surveyed tests together.
	elapsed time.Duration
	// loading is how long the suite takes to get to its first test, and setUp how long the first test took.
	loading, setUp time.Duration
	// listing is how long the first worker took to start and to list the near tests.
	listing time.Duration
	// blind is set if probes or forking change what the tests do, so that a survey proves nothing.
	blind bool
	// contact is the least that any run is taken to have, as when importing the project opens a connection.
	contact lang.Contact
	// loadContact is as lang.Surveyed.Loading.
	loadContact lang.Contact
	// These sum up all tests: the greatest contact, how many have failed in their latest run, and the keys of the excused.
	mostContact lang.Contact
	failing     int
	excused     []string
	duty        duty
}

// test is what is known of one test.
type test struct {
	lang.Test
	result   lang.Result
	message  string
	duration time.Duration
	contact  lang.Contact
	// rank is the test's place in the order of being surveyed, which starts with those nearest the change.
	rank int
	own  bool
	// place counts up through all surveys, so that it gives the order in the latest that ran the test.
	place int
	// executes lists the mutants that it ran there, and executesAlone the ids of those that it runs by itself.
	executes      []*suspect
	executesAlone []string
	// executedBefore lists those that its set-up had run by then, which the suite may count as the test's own.
	executedBefore []string
	surveyedAlone  bool
	// needsContext is set if the test fails when it runs alone.
	needsContext bool
	excused      *Excused
	kills        int
	// group is the test that stands for this one's group, which may be itself, or nil if there are none.
	group *test
	// members are a group's tests, known once it has been surveyed in full.
	members  []*test
	surveyed bool
	// observed is set on a group once any of it has been surveyed.
	observed bool
}

func newLedger(plan *Plan, progress Progress) *ledger {
	mutants := plan.Mutants
	l := &ledger{progress: progress, gaps: slices.Clone(plan.Gaps), verdicts: make([]Verdict, len(mutants)), byID: map[string]*suspect{}, tests: map[string]*test{}, bypassed: map[string]string{}, duty: plan.duty}
	for i, m := range mutants {
		l.verdicts[i] = Verdict{Mutant: m, Status: Ignored, Evidence: m.Ignored}
		if m.Ignored == "" {
			l.verdicts[i].Status = Pending
			s := &suspect{Verdict: &l.verdicts[i], order: i, tried: map[*test]bool{}, cleared: map[*test]bool{}}
			if plan.recollection != nil {
				s.earlierKiller = plan.recollection.Killers[m.ID]
			}
			l.suspects, l.byID[m.ID] = append(l.suspects, s), s
		}
	}
	return l
}

// locked runs f under the ledger's mutex.
func (l *ledger) locked(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
}

func (l *ledger) stage(name string) { l.locked(func() { l.progress.Stage(name) }) }

func (l *ledger) allSettled() (settled bool) {
	l.locked(func() { settled = !l.anyAlive() })
	return settled
}

// The methods below need the mutex to be held.

func (l *ledger) alive() []*suspect {
	return slices.DeleteFunc(slices.Clone(l.suspects), func(s *suspect) bool { return s.Status != Pending })
}

// anyAlive is asked after each test, so it looks first where it last found one.
func (l *ledger) anyAlive() bool {
	for range l.suspects {
		if l.suspects[l.lastAlive].Status == Pending {
			return true
		}
		l.lastAlive = (l.lastAlive + 1) % len(l.suspects)
	}
	return false
}

// withLeads lists, in source order, the live suspects that a survey has given leads which are still open.
func (l *ledger) withLeads() []*suspect {
	l.led = slices.DeleteFunc(l.led, func(s *suspect) bool {
		s.queued = len(s.leads) > 0
		return !s.queued
	})
	slices.SortFunc(l.led, func(a, b *suspect) int { return a.order - b.order })
	return slices.Clone(l.led)
}

func (l *ledger) lead(s *suspect, t *test) {
	if s.addLead(t); !s.queued && len(s.leads) > 0 {
		l.led, s.queued = append(l.led, s), true
	}
}

func (l *ledger) test(t lang.Test) *test {
	if l.tests[t.Key] == nil {
		l.tests[t.Key] = &test{Test: t, rank: len(l.tests), result: lang.Skipped}
		if t.Group != "" {
			l.tests[t.Key].group = l.test(groupOf(t))
		}
		if t.Group != "" && !l.grouped { // Once set, it is read without the mutex.
			l.grouped = true
		}
	}
	return l.tests[t.Key]
}

func (l *ledger) record(seen lang.Observation) *test {
	t := l.test(seen.Test)
	if l.elapsed == 0 {
		l.setUp = seen.Duration
	}
	l.observed++
	t.place, t.executes = l.observed, make([]*suspect, 0, len(seen.Reach.Executed))
	if !t.IsGroup() {
		l.elapsed += seen.Duration - t.duration
	}
	if l.noteResult(t, seen); t.group != nil {
		t.group.observed = true
	}
	for _, id := range seen.Reach.Executed {
		s := l.byID[id]
		s.executedBy, t.executes = append(s.executedBy, t), append(t.executes, s)
	}
	for _, id := range seen.Reach.Infected {
		l.byID[id].infects = append(l.byID[id].infects, t)
		l.lead(l.byID[id], t)
	}
	for _, id := range seen.Reach.Read {
		l.byID[id].readBy = append(l.byID[id].readBy, t)
		l.lead(l.byID[id], t)
	}
	return t
}

func (l *ledger) recordOutside(found lang.Surveyed) {
	l.contact, l.loadContact = max(l.contact, found.Contact), max(l.loadContact, found.Loading)
	maps.Copy(l.bypassed, found.Bypassed)
	for _, id := range found.Outside.Executed {
		l.byID[id].executedOutside = true
	}
	for _, id := range found.Outside.Infected {
		l.byID[id].infectedOutside = true
	}
	for _, id := range found.Outside.Read {
		l.byID[id].readOutside = true
	}
}

func (l *ledger) contactOf(tests []*test) lang.Contact {
	return max(l.loadContact, l.contactOnceLoaded(tests))
}

// contactWith is that of a trial on some tests, for which only a mutant that acts outside them has the project loaded anew.
func (l *ledger) contactWith(s *suspect, tests []*test) lang.Contact {
	if s.infectedOutside || s.readOutside {
		return l.contactOf(tests)
	}
	return l.contactOnceLoaded(tests)
}

func (l *ledger) contactOnceLoaded(tests []*test) lang.Contact {
	contact := l.contact
	for _, t := range tests {
		contact = max(contact, t.contact)
	}
	return contact
}

func (l *ledger) noteResult(t *test, seen lang.Observation) {
	if t.result == lang.Failed {
		l.failing--
	}
	if seen.Result == lang.Failed {
		l.failing++
	}
	t.result, t.message, t.duration, t.contact = seen.Result, seen.Message, seen.Duration, max(t.contact, seen.Contact)
	l.mostContact = max(l.mostContact, seen.Contact)
}

func (l *ledger) sawFailure() bool { return l.failing > 0 }

// excuse keeps a test's result from counting.
func (l *ledger) excuse(t *test, message string, flaky bool) {
	if t.excused == nil {
		l.excused = append(l.excused, t.Key)
	}
	t.excused = &Excused{Name: t.Name, Message: message, Flaky: flaky}
}

func (l *ledger) decide(s *suspect, status Status, evidence string) {
	if status == Survived {
		l.suspectSurvival(s)
	}
	s.Status, s.Evidence, s.Provisional, s.Cached, s.leads = status, evidence, false, false, nil
}

func (l *ledger) suspectSurvival(s *suspect) {
	if !s.Provisional {
		s.Provisional = true
		l.progress.Survivor(s.Mutant)
	}
}

func neutral(tests []*test) []lang.Test {
	all := slices.Grow([]lang.Test(nil), len(tests))
	for _, t := range tests {
		all = append(all, t.Test)
	}
	return all
}
