package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/rank"
	"github.com/diffcatch/diffcatch/internal/score"
)

// ToRank is a missed mutant as the ranker sees it. It takes nothing but the mutant's own line, so that a shard ranks as the whole run would.
func (r *Report) ToRank(m Mutant) rank.Survivor {
	s := rank.Survivor{Mutant: m.edit(), Reached: m.Status == score.Survived, Tests: m.ReachedBy, NeverInfected: score.NeverInfected(m.Evidence)}
	s.Path, s.Symbol, s.Operator = m.Path, m.Symbol, m.Operator
	s.Code, _, _ = strings.Cut(r.EditOf(m).Before(), "\n")
	return s
}

// Prioritise gives each survivor its priority, and orders them by it. Weights and habits may be nil.
func (r *Report) Prioritise(weights rank.Weights, habits *rank.Habits) {
	priorities := map[string]float64{}
	for _, m := range r.With(score.Survived, score.Unreached) {
		s := r.ToRank(m)
		priorities[m.ID] = math.Round(100*(weights.Score(s.Features())+habits.Adjust(s))) / 100
	}
	for i := range r.Survivors {
		r.Survivors[i].Priority = priorities[r.Survivors[i].ID]
	}
	r.order()
}

// order sorts the survivors as they are shown, and numbers them: those that a new test kills, those that tests run, and
// the rest. In each part the priority decides, and then the source.
func (r *Report) order() {
	places := map[string]int{}
	for i, m := range r.Mutants {
		places[m.ID] = i
	}
	part := func(s Survivor) int {
		m := &r.Mutants[places[s.ID]]
		return slices.Index([]bool{m.isProven(), m.Status == score.Survived, true}, true)
	}
	slices.SortFunc(r.Survivors, func(a, b Survivor) int {
		return cmp.Or(part(a)-part(b), cmp.Compare(b.Priority, a.Priority), places[a.ID]-places[b.ID])
	})
	for i, s := range r.Survivors {
		r.Mutants[places[s.ID]].Rank = i + 1
	}
}

// Ranked is With, in the order of rank. A report from before there were ranks keeps that of the source.
func (r *Report) Ranked(statuses ...score.Status) []Mutant {
	found := r.With(statuses...)
	slices.SortStableFunc(found, func(a, b Mutant) int { return a.Rank - b.Rank })
	return found
}

// gather groups the items that have the same key, in the order of the first of each.
func gather[T any, K comparable](list []T, key func(T) K) (groups [][]T) {
	places := map[K]int{}
	for _, item := range list {
		at, known := places[key(item)]
		if !known {
			at, groups = len(groups), append(groups, nil)
			places[key(item)] = at
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}
