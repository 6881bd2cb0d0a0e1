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
	byID     map[string]*suspect
	tests    map[string]*test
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
	// blind is set if probes or forking change what the tests do, so that a survey proves nothing.
	blind bool
	// contact is the least that any run is taken to have, as when importing the project opens a connection.
	contact lang.Contact
	duty    duty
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
	// executes lists the ids of the mutants that it ran there, and executesAlone those that it runs by itself.
	executes, executesAlone []string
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
}

// suspect is a mutant that is to be judged.
type suspect struct {
	*Verdict
	compiles bool
	// taken is set while a hand is at work on it.
	taken bool
	// leads are the tests that could catch it and that have not been tried.
	leads []*test
	// tried maps each test that has been a lead to whether it passed with the mutant.
	tried  map[*test]bool
	spent  time.Duration
	killer *test
	// provedInOrder is set if the killer failed in its place in the suite.
	provedInOrder bool
	// provedAlone is set if it also failed with no other test before it.
	provedAlone bool
	// masked is set if the killer passed there.
	masked bool

	// The latest survey's findings. The first three are about code that ran outside any test.
	executedOutside, infectedOutside, readOutside bool
	executedBy, infects, readBy                   []*test
	// cleared holds the tests that it passed in their place in the suite, leaving nothing behind.
	cleared map[*test]bool
	// earlierKiller and executedEarlierBy come from the cache.
	earlierKiller     killer
	executedEarlierBy []*test
	// doubted is set if its kill was taken back, so that only the whole suite can judge it.
	doubted bool
	// branched is set once branches have had their chance to clear it.
	branched bool
}

func newLedger(plan *Plan, progress Progress) *ledger {
	mutants := plan.Mutants
	l := &ledger{progress: progress, gaps: slices.Clone(plan.Gaps), verdicts: make([]Verdict, len(mutants)), byID: map[string]*suspect{}, tests: map[string]*test{}, bypassed: map[string]string{}, duty: plan.duty}
	for i, m := range mutants {
		l.verdicts[i] = Verdict{Mutant: m, Status: Ignored, Evidence: m.Ignored}
		if m.Ignored == "" {
			l.verdicts[i].Status = Pending
			s := &suspect{Verdict: &l.verdicts[i], tried: map[*test]bool{}, cleared: map[*test]bool{}}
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
	l.locked(func() { settled = len(l.alive()) == 0 })
	return settled
}

// The methods below need the mutex to be held.

func (l *ledger) alive() []*suspect {
	return slices.DeleteFunc(slices.Clone(l.suspects), func(s *suspect) bool { return s.Status != Pending })
}

func (l *ledger) test(t lang.Test) *test {
	if l.tests[t.Key] == nil {
		l.tests[t.Key] = &test{Test: t, rank: len(l.tests), result: lang.Skipped}
		if t.Group != "" {
			l.tests[t.Key].group = l.test(groupOf(t))
		}
		if t.Group != "" && !l.grouped {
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
	t.place, t.executes = l.observed, seen.Reach.Executed
	if !t.IsGroup() {
		l.elapsed += seen.Duration - t.duration
	}
	t.result, t.message, t.duration, t.contact = seen.Result, seen.Message, seen.Duration, max(t.contact, seen.Contact)
	for _, id := range seen.Reach.Executed {
		l.byID[id].executedBy = append(l.byID[id].executedBy, t)
	}
	for _, id := range seen.Reach.Infected {
		l.byID[id].infects = append(l.byID[id].infects, t)
		l.byID[id].addLead(t)
	}
	for _, id := range seen.Reach.Read {
		l.byID[id].readBy = append(l.byID[id].readBy, t)
		l.byID[id].addLead(t)
	}
	return t
}

func (l *ledger) recordOutside(found lang.Surveyed) {
	l.contact = max(l.contact, found.Contact)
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

func (s *suspect) addLead(t *test) {
	if _, known := s.tried[t]; !known && s.Status == Pending && t.result == lang.Passed {
		s.tried[t], s.leads = false, append(s.leads, t)
	}
}

func (l *ledger) contactOf(tests []*test) lang.Contact {
	contact := l.contact
	for _, t := range tests {
		contact = max(contact, t.contact)
	}
	return contact
}

func (l *ledger) sawFailure() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(l.tests)), func(t *test) bool { return t.result == lang.Failed })
}

func (l *ledger) excusedKeys() []string {
	var keys []string
	for key, t := range l.tests {
		if t.excused != nil {
			keys = append(keys, key)
		}
	}
	return keys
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
	var all []lang.Test
	for _, t := range tests {
		all = append(all, t.Test)
	}
	return all
}
