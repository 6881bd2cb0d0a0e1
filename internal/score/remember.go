package score

import (
	"context"
	"maps"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

const mostKillers = 20_000

// prepareToRemember comes before a run of tests. It returns nil if their inputs are of no interest.
func (r *run) prepareToRemember(ctx context.Context) (_ *sandbox.Inputs, err error) {
	known := r.plan.recollection
	if known == nil || known.OnlyKillers {
		return nil, nil
	}
	if known.changed != "" {
		r.trace("the earlier verdicts are void, since this has changed: " + known.changed)
	}
	if known.scanLater != nil {
		err = known.scanLater(ctx)
	}
	return &sandbox.Inputs{}, err
}

// remember leaves what a run has found for the next. A run that did not come to its end leaves only its killers.
func (r *run) remember(ended bool, inputs *sandbox.Inputs) {
	known := r.plan.recollection
	if known == nil {
		return
	}
	next := memory{Killers: map[string]killer{}, Last: known.stored}
	if len(known.Killers) < mostKillers {
		maps.Copy(next.Killers, known.Killers)
	}
	for _, s := range r.suspects {
		if s.killer != nil && !s.Cached {
			next.Killers[s.ID] = killer{s.killer.Test, s.killer.duration}
		}
	}
	if ended && inputs != nil && !slices.ContainsFunc(slices.Concat(r.gaps, r.plan.Gaps), isBroken) {
		if last, hindrance := r.plan.nextRun(inputs, r.likelyTestFiles()); last == nil {
			r.trace("the verdicts are not kept, since " + hindrance)
		} else {
			next.Last = r.noteFindings(last)
		}
	}
	if err := known.Store.Save(known.name, next); err != nil {
		r.trace("nothing is kept: " + err.Error())
	}
}

func (r *run) trace(ofCache string) {
	if r.Trace != nil {
		r.Trace("cache: " + ofCache)
	}
}

func isBroken(gap lang.Gap) bool { return gap.Broken }

func (r *run) noteFindings(last *lastRun) *lastRun {
	result := r.conclusion()
	last.Baseline, last.Excused = result.Baseline, result.Excused
	places := map[*test]int{}
	placesOf := func(tests ...*test) (found []int) {
		for _, t := range tests {
			if _, has := places[t]; !has {
				places[t], last.Tests = len(last.Tests), append(last.Tests, knownTest{
					Test: t.Test, Result: t.result, Duration: t.duration, Contact: t.contact,
					SurveyedAlone: t.executesAlone != nil, ExecutesAlone: t.executesAlone, ExecutedBefore: t.executedBefore,
				})
			}
			found = append(found, places[t])
		}
		return found
	}
	last.Findings, last.Contact, last.Loading = map[digest]finding{}, r.contact, r.loading
	for _, s := range r.suspects {
		if s.Status == Error {
			continue
		}
		f := finding{
			Status: s.Status, Evidence: s.Evidence, Route: s.Route, ProvedAlone: s.provedAlone, ProvedInOrder: s.provedInOrder,
			ExecutedOutside: s.executedOutside, InfectedOutside: s.infectedOutside, ReadOutside: s.readOutside, ExecutedBy: placesOf(r.reachOf(s)...),
		}
		if s.killer != nil {
			f.Killer = placesOf(s.killer)
		}
		if r.grouped || s.Status.Missed() {
			f.Infects, f.ReadBy = placesOf(s.infects...), placesOf(s.readBy...)
		}
		if earlier, _ := r.plan.recollection.findingFor(s.Mutant); s.Evidence == timeLimit {
			f.Waits = earlier.Waits + 1
		}
		last.Findings[editKey(s.Mutant, r.plan.recollection.sources[s.Path])] = f
	}
	if r.blind || r.sawFailure() {
		return last
	}
	for _, t := range r.suite {
		if t.surveyed {
			last.Groups = append(last.Groups, placesOf(append([]*test{t}, t.members...)...))
		}
	}
	return last
}

// likelyTestFiles lists those of the change and those that reach it, where the next test is likely to go.
func (r *run) likelyTestFiles() []string {
	likely := map[string]bool{}
	for _, s := range r.suspects {
		for _, t := range r.reachOf(s) {
			likely[t.File] = true
		}
		if s.killer != nil {
			likely[s.killer.File] = true
		}
	}
	return slices.Concat(hints{files: r.plan.changedTests}.paths(), slices.Sorted(maps.Keys(likely)))
}
