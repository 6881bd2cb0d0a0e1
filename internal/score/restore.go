package score

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
)

// slowestKiller bounds the time of an earlier killer that is surveyed ahead of the suite, which may have to run it again.
const slowestKiller = time.Second

// lastRun is nil unless the plan has a memory that still holds.
func (p *Plan) lastRun() *lastRun {
	if p.recollection == nil {
		return nil
	}
	return p.recollection.Last
}

// addedTests has the tests that the last run did not have, if that is all that has changed.
func (p *Plan) addedTests() []change.File {
	if p.lastRun() == nil {
		return nil
	}
	return p.recollection.added
}

// remembered returns the last run's result, if no test has to run for it to be this one's.
func (r *run) remembered() *Result {
	last := r.plan.lastRun()
	isOpen := func(s *suspect) bool {
		f, found := r.plan.recollection.findingFor(s.Mutant)
		return !found || !f.isSure()
	}
	if last == nil || r.WholeSuite || len(r.plan.addedTests()) > 0 || slices.ContainsFunc(r.suspects, isOpen) {
		return nil
	}
	for _, s := range r.suspects {
		f, _ := r.plan.recollection.findingFor(s.Mutant)
		r.restoreEvidence(s, f)
		r.restoreVerdict(s, f)
	}
	result := r.result()
	result.Baseline, result.Excused = last.Baseline, last.Excused
	return result
}

// conclusion is the result, with the last run's whole suite standing in for a part of the same one.
func (r *run) conclusion() *Result {
	result := r.result()
	if last := r.plan.lastRun(); last != nil && last.Baseline.Whole && !r.whole && len(r.plan.addedTests())+len(last.Excused) == 0 {
		result.Baseline = last.Baseline
	}
	return result
}

// forget drops the last run, whose tests had other keys.
func (p *Plan) forget() {
	if p.recollection != nil {
		p.recollection.Last = nil
	}
}

// restore takes over what the last run found, as far as the added tests, which are among listed, leave it true. A kill comes
// back as one that this run has just proved, and so is open to the same doubts. It needs the mutex.
func (r *run) restore(listed []lang.Test) {
	last, added := r.plan.lastRun(), r.plan.addedTests()
	if last == nil || len(last.Excused) > 0 {
		return
	}
	// stale has the groups of the added tests, and usurped their keys, which may have been those of inherited tests.
	stale, usurped := map[string]bool{}, map[string]bool{}
	for _, file := range added {
		inFile := lists.Keep(listed, func(t lang.Test) bool { return t.File == file.Path })
		if len(inFile) == 0 { // The runner does not take it for tests, so others may load it.
			return
		}
		for _, t := range inFile {
			if stale[t.Group], usurped[t.Key] = true, !t.IsGroup() && file.Lines.Has(t.Line); t.IsGroup() {
				last.detach(t)
			}
		}
	}
	knowsAll := true
	for _, s := range r.suspects {
		f, found := r.plan.recollection.findingFor(s.Mutant)
		if knowsAll = knowsAll && found; !found {
			continue
		}
		r.restoreEvidence(s, f)
		inOrderStands := len(added) == 0 || len(f.Killer) > 0 && !stale[last.Tests[f.Killer[0]].Test.Group]
		aloneStands := f.ProvedAlone && len(f.Killer) > 0 && !usurped[last.Tests[f.Killer[0]].Test.Key]
		if f.isSure() && (f.Status == Invalid || len(added) == 0 || f.Status.Caught() && (aloneStands || inOrderStands)) {
			f.ProvedInOrder = f.ProvedInOrder && inOrderStands
			r.restoreVerdict(s, f)
		} else if f.Status == Survived && !inGroups(listed) {
			// The baseline plans its branches by these, before it finds them anew.
			for _, place := range f.Infects {
				s.infects = append(s.infects, r.test(last.Tests[place].Test))
			}
			r.suspectSurvival(s)
		}
	}
	// A gate needs the suite to pass now, and a watch needs to see it run.
	if knowsAll && !r.WholeSuite && r.plan.Watch == nil {
		r.restoreGroups(stale)
	}
}

// detach gives the tests of a group keys that no test has now. Where only a run lists them, their keys go by their places,
// which a new test shifts.
func (last *lastRun) detach(group lang.Test) {
	last.Tests = slices.Clone(last.Tests)
	for i := range last.Tests {
		if t := &last.Tests[i].Test; t.Group == group.Key && !t.IsGroup() && !isDetached(*t) {
			t.Key = detached + t.Key
		}
	}
}

const detached = "\x00"

func isDetached(t lang.Test) bool { return strings.HasPrefix(t.Key, detached) }

func (r *run) restoreEvidence(s *suspect, f finding) {
	s.executedOutside, s.infectedOutside, s.readOutside = f.ExecutedOutside, f.InfectedOutside, f.ReadOutside
	for _, place := range f.ExecutedBy {
		if t := r.plan.lastRun().Tests[place].Test; !isDetached(t) {
			s.executedEarlierBy = append(s.executedEarlierBy, r.test(t))
		}
	}
}

func (r *run) restoreVerdict(s *suspect, f finding) {
	s.Status, s.Evidence, s.Route, s.Cached = f.Status, f.Evidence, f.Route, true
	s.compiles, s.provedAlone, s.provedInOrder = f.Status != Invalid, f.ProvedAlone, f.ProvedInOrder
	for _, place := range f.Killer {
		known := r.plan.lastRun().Tests[place]
		if s.killer = r.test(known.Test); isDetached(known.Test) {
			// Two tests may have had the key, in different runs.
			s.killer = &test{Test: known.Test, group: s.killer.group}
		}
		// The encoder does not tell an empty list from none.
		if s.killer.kills++; known.SurveyedAlone {
			s.killer.surveyedAlone, s.killer.executedBefore = true, r.knownIDs(known.ExecutedBefore)
			s.killer.executesAlone = r.knownIDs(known.ExecutesAlone)
		}
	}
}

func (l *ledger) knownIDs(ids []string) []string {
	return slices.DeleteFunc(append([]string{}, ids...), func(id string) bool { return l.byID[id] == nil })
}

// restoreGroups stands in for the surveys and trials of the groups that have not changed.
func (r *run) restoreGroups(stale map[string]bool) {
	last := r.plan.lastRun()
	reach := make([]lang.Reach, len(last.Tests))
	var missed []*suspect
	for _, s := range r.suspects {
		f, _ := r.plan.recollection.findingFor(s.Mutant)
		for _, place := range f.ExecutedBy {
			reach[place].Executed = append(reach[place].Executed, s.ID)
		}
		for _, place := range f.Infects {
			reach[place].Infected = append(reach[place].Infected, s.ID)
		}
		for _, place := range f.ReadBy {
			reach[place].Read = append(reach[place].Read, s.ID)
		}
		if f.Status.Missed() {
			missed, s.Route = append(missed, s), f.Route
		}
	}
	var restored []*test
	for _, group := range last.Groups {
		if stale[last.Tests[group[0]].Test.Key] {
			continue
		}
		var seen []lang.Observation
		for _, place := range group {
			t := last.Tests[place]
			seen = append(seen, lang.Observation{Test: t.Test, Result: t.Result, Duration: t.Duration, Contact: t.Contact, Reach: reach[place]})
		}
		r.recordGroup(seen, lang.Surveyed{Contact: last.Contact})
		restored, r.loading = append(restored, r.test(seen[0].Test)), max(r.loading, last.Loading)
	}
	for _, s := range missed {
		for _, group := range restored {
			s.clearGroup(group)
		}
	}
}

// nearHints has the tests to run first: those that are new since the last run, or else the change's own and the earlier killers.
func (r *run) nearHints() hints {
	if added := r.plan.addedTests(); len(added) > 0 {
		return hints{files: added, own: true}
	}
	killers, kills := map[string]bool{}, map[string]int{}
	for _, s := range r.alive() {
		if k := s.earlierKiller; k.Test.Key != "" && k.Took <= slowestKiller {
			if _, exists := slices.BinarySearch(r.plan.Project.Snapshot.Files, k.Test.File); exists {
				killers[k.Test.Key], killers[k.Test.Group] = true, true
				kills[k.Test.File]++
			}
		}
	}
	if len(kills) == 0 {
		return r.plan.hints()
	}
	h := hints{files: slices.Clone(r.plan.changedTests), own: true, killers: killers}
	for _, file := range slices.SortedFunc(maps.Keys(kills), func(a, b string) int { return cmp.Or(kills[b]-kills[a], cmp.Compare(a, b)) }) {
		if !slices.Contains(h.paths(), file) {
			h.files = append(h.files, change.File{Path: file})
		}
	}
	h.files = h.files[:min(len(h.files), mostOwnFiles)]
	return h
}
