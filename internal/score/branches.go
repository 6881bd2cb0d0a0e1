package score

import (
	"slices"
	"sort"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// What branching costs, roughly. These steer only the choice between two sound ways to confirm a survivor.
const (
	branchCost     = 60 * time.Millisecond
	branchSlowdown = 2
	quickestTest   = time.Millisecond
	// Each mutant of a branch runs all of its tests, so one that has grown this long ends with its file.
	longBranch = 250 * time.Millisecond
)

// span is the tests from one place in the suite up to, but not including, another.
type span struct{ from, to int }

// planBranches plans to try each candidate on the tests that it is known to infect, where they stand in the suite.
// If it passes them and leaves the state that they leave unmutated, the rest of the suite cannot tell the difference.
func (r *run) planBranches(order []lang.Test, candidates []*suspect) []lang.Branch {
	places := map[string]int{}
	// before[i] is the time that the tests before the i-th take, guessed for those that have not run.
	before := make([]time.Duration, len(order)+1)
	for i, t := range order {
		took := quickestTest
		if known := r.tests[t.Key]; known != nil {
			took = known.duration
		}
		places[t.Key], before[i+1] = i, before[i]+took
	}
	extends := func(s span, place int) bool {
		isOver := before[s.to]-before[s.from] >= longBranch && order[place].File != order[s.to-1].File
		return !isOver && branchSlowdown*(before[place]-before[s.to]) < branchCost
	}
	join := func(wanted []int) (spans []span, cost time.Duration) {
		slices.Sort(wanted)
		for _, place := range wanted {
			if last := len(spans) - 1; last >= 0 && extends(spans[last], place) {
				spans[last].to = place + 1
			} else {
				spans = append(spans, span{place, place + 1})
			}
		}
		for _, s := range spans {
			cost += branchCost + branchSlowdown*(before[s.to]-before[s.from])
		}
		return spans, cost
	}

	wanted := map[*suspect][]int{}
	var all []int
	for _, s := range candidates {
		var own []int
		for _, t := range s.infects {
			if place, listed := places[t.Key]; listed {
				own = append(own, place)
			}
		}
		if _, cost := join(own); len(own) > 0 && r.mayBranch(s) && cost < before[len(order)] {
			wanted[s], all = own, append(all, own...)
		}
	}
	spans, _ := join(all)
	due := make([][]*suspect, len(spans))
	for _, s := range candidates {
		last := -1
		for _, place := range wanted[s] {
			if at := sort.Search(len(spans), func(i int) bool { return place < spans[i].to }); at != last {
				due[at], last = append(due[at], s), at
			}
		}
	}
	var branches []lang.Branch
	for i, stretch := range spans {
		branches = append(branches, r.branch(order[stretch.from:stretch.to], due[i]))
	}
	return branches
}

func (r *run) mayBranch(s *suspect) bool {
	return r.trustsSurvey(s) && !r.grouped && !s.branched && !s.doubted && r.contactWith(s, s.infects) == lang.Private
}

func (r *run) branch(tests []lang.Test, due []*suspect) lang.Branch {
	return lang.Branch{
		Tests: tests,
		Limit: time.Second + timeoutFactor*r.elapsed,
		Pick: func() (picked []*mutant.Mutant) {
			r.mu.Lock()
			defer r.mu.Unlock()
			for _, s := range due {
				// Until the baseline ends, infects has only earlier tests. One of them may have left something behind.
				if s.Status == Pending && !s.branched && (r.whole || s.isCleared()) {
					picked, s.branched = append(picked, &s.Mutant), true
				}
			}
			return picked
		},
		Settle: func(m *mutant.Mutant, failed *lang.Test) {
			r.mu.Lock()
			defer r.mu.Unlock()
			s := r.byID[m.ID]
			if failed != nil {
				r.lead(s, r.test(*failed))
				return
			}
			s.branched, s.Route = false, InMemory
			for _, t := range tests {
				s.cleared[r.test(t)] = true
			}
		},
	}
}
