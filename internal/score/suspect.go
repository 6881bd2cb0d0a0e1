package score

import (
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// mostLeads bounds those that wait for one mutant. Any further test that it infects gets its turn in the suite's order.
const mostLeads = 1000

// suspect is a mutant that is to be judged.
type suspect struct {
	*Verdict
	// order is its place in the source.
	order    int
	compiles bool
	// taken is set while a hand is at work on it.
	taken bool
	// leads are the tests that could catch it and that have not been tried.
	leads []*test
	// nextRank is above the rank of every test that has been a lead, and queued is set while it is in ledger.led.
	nextRank int
	queued   bool
	// tried maps each lead that has been tried to whether it passed with the mutant.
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
	// cleared holds the tests and groups that it passed in their place in the suite, leaving nothing behind.
	cleared map[*test]bool
	// earlierKiller and executedEarlierBy come from the cache.
	earlierKiller     killer
	executedEarlierBy []*test
	// doubted is set if its kill was taken back, so that only the whole suite can judge it.
	doubted bool
	// ranAhead is set once it has had its run of the suite beside the baseline, and passedSuite if that was green.
	ranAhead, passedSuite bool
	// branched is set once branches have had their chance to clear it.
	branched bool
}

func (s *suspect) addLead(t *test) {
	if s.Status != Pending || t.result != lang.Passed || len(s.leads) >= mostLeads || s.cleared[t.group] {
		return
	}
	if _, tried := s.tried[t]; t.rank >= s.nextRank || !tried && !slices.Contains(s.leads, t) {
		s.leads, s.nextRank = append(s.leads, t), max(s.nextRank, t.rank+1)
	}
}

// hasPassed reports whether a test has been seen to pass with the mutant, in any order.
func (s *suspect) hasPassed(t *test) bool { return s.tried[t] || s.cleared[t.group] }

// isCleared reports whether every test that the mutant infects is known to be none the worse for it.
func (s *suspect) isCleared() bool {
	return !slices.ContainsFunc(s.infects, func(t *test) bool { return !s.cleared[t] && !s.cleared[t.group] })
}

// openGroups lists the groups in which a mutant may make a difference, and that it has not passed.
func (s *suspect) openGroups() (groups []*test) {
	listed := map[*test]bool{}
	for _, t := range slices.Concat(s.infects, s.readBy) {
		if t.group != nil && !s.cleared[t.group] && !listed[t.group] {
			groups, listed[t.group] = append(groups, t.group), true
		}
	}
	return groups
}

// clearGroup notes that a mutant has passed a group in its own order.
func (s *suspect) clearGroup(group *test) {
	s.cleared[group] = true
	s.leads = slices.DeleteFunc(s.leads, func(t *test) bool { return t.group == group })
}
