package probe

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/value"
)

// share tries each rival's best witness on the other rivals, so that few tests can serve for many.
func (s *search) share(ctx context.Context) error {
	var best []Witness
	for _, r := range s.rivals {
		if len(r.witnesses) > 0 && !slices.ContainsFunc(best, func(w Witness) bool { return w.entry == r.witnesses[0].entry }) {
			best = append(best, r.witnesses[0])
		}
	}
	var errands []*errand
	for _, r := range s.rivals {
		e := &errand{rival: r}
		for _, w := range best {
			if r.mayDiffer(w.entry) && (len(r.witnesses) == 0 || r.witnesses[0].entry != w.entry) {
				e.entries = append(e.entries, w.entry)
			}
		}
		errands = append(errands, e)
	}
	done, err := s.send(ctx, errands, s.Deadline)
	for _, e := range done {
		for _, l := range leadsOf(e) {
			w := best[slices.IndexFunc(best, func(w Witness) bool { return w.entry == l.entry })]
			if d, found := l.firstSteadyIn(w.again); found && len(l.instead) > 0 {
				w.Check, w.Instead, w.Cost = d.Check, l.instead, l.entry.cost+d.Cost
				e.rival.witnesses = append(e.rival.witnesses, w)
			}
		}
	}
	return err
}

// Chosen is a case, with the witnesses that it bears out, by their rival's index.
type Chosen struct {
	lang.Case
	Witnesses map[int]Witness
}

// Cover picks few and simple cases that between them have a witness for every rival that has any.
func Cover(witnesses [][]Witness) (chosen []Chosen) {
	covered := map[int]bool{}
	for {
		var order []*value.Value
		offers := map[*value.Value]map[int]Witness{}
		for rival, list := range witnesses {
			for _, w := range list {
				if offers[w.Probe] == nil {
					offers[w.Probe], order = map[int]Witness{}, append(order, w.Probe)
				}
				if _, has := offers[w.Probe][rival]; !has && !covered[rival] {
					offers[w.Probe][rival] = w
				}
			}
		}
		var best Chosen
		bestWorth := 0.0
		for _, probe := range order {
			if c, worth := caseOf(probe, offers[probe]); worth > bestWorth {
				best, bestWorth = c, worth
			}
		}
		if bestWorth == 0 {
			return chosen
		}
		for rival := range best.Witnesses {
			covered[rival] = true
		}
		chosen = append(chosen, best)
	}
}

// caseOf gives a probe the fewest checks that bear out some witnesses, and says how many rivals that settles for its cost.
func caseOf(probe *value.Value, witnesses map[int]Witness) (c Chosen, worth float64) {
	const mostChecks, costOfTest = 4, 20
	c = Chosen{lang.Case{Probe: probe}, map[int]Witness{}}
	cost := 0
	// Any check will do for a rival that raises, so the others choose first.
	order := slices.Sorted(maps.Keys(witnesses))
	raises := func(rival int) int { return slices.IndexFunc(witnesses[rival].Instead, (*value.Value).IsError) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(min(raises(a), 0), min(raises(b), 0)) })
	for _, rival := range order {
		w := witnesses[rival]
		if at := slices.IndexFunc(c.Checks, func(check value.Check) bool { return len(w.Instead) > 0 && check.Fails(w.Instead) }); at >= 0 {
			w.Check = c.Checks[at]
		} else if len(c.Checks) == 0 || len(c.Checks) < mostChecks && goTogether(c.Checks[0], w.Check) {
			c.Checks = append(c.Checks, w.Check)
		} else {
			continue
		}
		c.Witnesses[rival], cost = w, max(cost, w.Cost)
	}
	// Two tests of the interface are better than one of what lies behind it.
	return c, float64(len(c.Witnesses)) / float64((costOfTest+cost)*(costOfTest+cost))
}

// goTogether keeps a check on an error to itself, and checks in a scene to one place, so that each test reads as one thought.
func goTogether(a, b value.Check) bool {
	return !a.Root.IsError() && !b.Root.IsError() && !a.Want().IsError() && !b.Want().IsError() && a.Root.Key == b.Root.Key
}
