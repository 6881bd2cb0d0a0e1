package probe

import (
	"cmp"
	"context"
	"slices"

	"github.com/diffcatch/diffcatch/internal/value"
)

// rival is a Rival with what has been tried on it.
type rival struct {
	Rival
	// waiting has the probes that may tell it apart, and tried counts those that were run, by their behaviour.
	waiting   []*entry
	tried     map[uint64]int
	witnesses []Witness
	// triesSinceFound counts those of its tries that were at a better witness.
	tries, triesSinceFound int
}

// isSettled reports whether a good witness has been found, or a poor one that a second look did not better.
func (r *rival) isSettled() bool {
	return len(r.witnesses) > 0 && (r.witnesses[0].Cost < costOfPrivate || r.triesSinceFound > 0)
}

// mayDiffer reports whether a probe ran code in which the rival differs.
func (r *rival) mayDiffer(e *entry) bool {
	if r.Mutant == nil {
		return e.isUsable() && len(e.Path)+len(e.Reach.Executed) > 0
	}
	return e.isUsable() && slices.Contains(e.Reach.Infected, r.Mutant.ID)
}

func (r *rival) offer(e *entry) {
	if r.mayDiffer(e) {
		r.waiting = append(r.waiting, e)
	}
}

// next takes from those waiting a varied and cheap choice of calls, and then of scenes.
func (r *rival) next(mostScenes int) (chosen []*entry) {
	const mostCalls, mostWaiting = 200, 2000
	slices.SortStableFunc(r.waiting, func(a, b *entry) int { return cmp.Compare(a.cost, b.cost) })
	turn, seen := map[*entry]int{}, map[uint64]int{}
	for _, e := range r.waiting {
		turn[e] = r.tried[e.behaviour] + seen[e.behaviour]
		seen[e.behaviour]++
	}
	slices.SortStableFunc(r.waiting, func(a, b *entry) int { return cmp.Compare(turn[a], turn[b]) })
	var scenes, left []*entry
	for _, e := range r.waiting {
		switch {
		case e.isScene() && len(scenes) < mostScenes:
			scenes = append(scenes, e)
		case !e.isScene() && len(chosen) < mostCalls:
			chosen = append(chosen, e)
		default:
			left = append(left, e)
			continue
		}
		r.tried[e.behaviour]++
	}
	r.waiting = left[:min(len(left), mostWaiting)]
	return append(chosen, scenes...)
}

func (s *search) tryRivals(ctx context.Context) error {
	var errands []*errand
	for _, r := range s.open() {
		if errands = append(errands, &errand{rival: r, entries: r.next(s.scenes(scenesFromOne))}); len(r.witnesses) > 0 {
			r.triesSinceFound++
		}
	}
	// In case time runs out, those without a witness go first, and of them those that have been tried least.
	slices.SortStableFunc(errands, func(a, b *errand) int {
		return cmp.Or(cmp.Compare(len(a.rival.witnesses), len(b.rival.witnesses)), cmp.Compare(a.rival.tries, b.rival.tries))
	})
	done, err := s.send(ctx, errands, s.exploringEnds.Add(s.Deadline.Sub(s.exploringEnds)/3))
	for _, e := range done {
		e.rival.tries++
	}
	if err != nil {
		return err
	}
	return s.confirm(ctx, done)
}

// lead is a probe that gave another result on a rival.
type lead struct {
	rival       *rival
	entry       *entry
	instead     []*value.Value
	differences []value.Difference
}

func (l lead) cost() int { return l.entry.cost + l.differences[0].Cost }

// endless stands for the result of a probe that was lost. A test that hangs is a poor way to fail.
var endless = []*value.Value{{Kind: value.Crashed, Key: "lost"}}

const costOfHang = 80

func leadsOf(e *errand) (leads []lead) {
	for i, result := range e.results {
		l := lead{rival: e.rival, entry: e.entries[i], instead: result.Seen}
		if l.differences = value.Differences(l.entry.Seen, result.Seen); result.Lost {
			l.differences = value.Differences(l.entry.Seen, endless)
			for i := range l.differences {
				l.differences[i].Cost += costOfHang
			}
		}
		if l.differences = slices.DeleteFunc(l.differences, func(d value.Difference) bool { return isFleeting(d.Check, l.entry.probe) }); len(l.differences) > 0 {
			leads = append(leads, l)
		}
	}
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(a.cost(), b.cost()) })
	return leads
}

// confirm runs the best leads on the first version again, since a difference may be no more than the clock, chance,
// or what sets one copy apart from another.
func (s *search) confirm(ctx context.Context, errands []*errand) error {
	const mostLeads, mostFromSeed = 8, 3
	var leads []lead
	var entries []*entry
	for _, e := range errands {
		kept, fromSeed := 0, map[*value.Value]int{}
		for _, l := range leadsOf(e) {
			if fromSeed[l.entry.origin]++; kept < mostLeads && fromSeed[l.entry.origin] <= mostFromSeed {
				if leads, kept = append(leads, l), kept+1; !slices.Contains(entries, l.entry) {
					entries = append(entries, l.entry)
				}
			}
		}
	}
	// In another order, they show what each owes to those before it.
	slices.Reverse(entries)
	again, err := s.repeat(ctx, probesOf(entries))
	for _, l := range leads {
		runs := again[slices.Index(entries, l.entry)]
		if d, found := l.firstSteadyIn(runs); found {
			l.rival.keep(Witness{Probe: l.entry.probe, Check: d.Check, Instead: l.instead, Cost: l.entry.cost + d.Cost, entry: l.entry, again: runs})
		}
	}
	return err
}

// firstSteadyIn returns the cheapest difference whose check holds in other runs of the first version.
func (l lead) firstSteadyIn(runs [][]*value.Value) (_ value.Difference, found bool) {
	for _, d := range l.differences {
		if len(runs) > 0 && !slices.ContainsFunc(runs, func(seen []*value.Value) bool {
			// A text that varies lacks any other run's random parts.
			there, _ := d.Find(seen)
			return !d.Holds(seen) || d.Aspect == value.Lacks && there.Text != d.Want().Text
		}) {
			return d, true
		}
	}
	return value.Difference{}, false
}

// keep holds on to the cheapest witness from each of a few seeds.
func (r *rival) keep(w Witness) {
	const most = 3
	r.witnesses = append(r.witnesses, w)
	slices.SortStableFunc(r.witnesses, func(a, b Witness) int { return cmp.Compare(a.Cost, b.Cost) })
	seen := map[*value.Value]bool{}
	r.witnesses = slices.DeleteFunc(r.witnesses, func(w Witness) bool {
		defer func() { seen[w.entry.origin] = true }()
		return seen[w.entry.origin]
	})
	r.witnesses = r.witnesses[:min(len(r.witnesses), most)]
}
