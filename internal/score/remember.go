package score

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/cache"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

const (
	mostKillers = 20_000
	// mostTestBytes bounds the test files whose content is kept.
	mostTestBytes = 4 << 20
)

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
		switch used, complete := r.otherInputs(inputs); {
		case !complete:
			r.trace("the verdicts are not kept, since the tests use a server or cannot be watched")
		case known.unsettled != "":
			r.trace("the verdicts are not kept, since this has just changed: " + known.unsettled)
		default:
			result := r.conclusion()
			next.Last = &known.now
			next.Last.Inputs, next.Last.Baseline, next.Last.Excused = used, result.Baseline, result.Excused
			r.noteFindings(next.Last)
			r.keepLikelyTestFiles(next.Last)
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

// otherInputs leaves out what the digest of the world covers: the code, and the entries of the folders that git knows.
func (r *run) otherInputs(inputs *sandbox.Inputs) (other []cache.Input, complete bool) {
	all, complete := inputs.All()
	known, snapshot := r.plan.recollection, r.plan.Project.Snapshot
	if known.Last != nil {
		all = append(all, known.Last.Inputs...)
	}
	kept := map[cache.Input]bool{}
	for _, input := range all {
		if name, inside := strings.CutPrefix(filepath.Clean(input.Path)+"/", snapshot.Root+"/"); inside {
			file := strings.TrimSuffix(name, "/")
			at, _ := slices.BinarySearch(snapshot.Files, name)
			_, isFile := slices.BinarySearch(snapshot.Files, file)
			if isFile && r.plan.isCode(file) || at < len(snapshot.Files) && strings.HasPrefix(snapshot.Files[at], name) {
				continue
			}
		}
		if kept[input] = true; !input.Stamp.SettledBy(known.since) {
			known.unsettled = input.Path
		}
	}
	return slices.Collect(maps.Keys(kept)), complete
}

func (r *run) noteFindings(last *lastRun) {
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
		if r.grouped {
			f.Infects, f.ReadBy = placesOf(s.infects...), placesOf(s.readBy...)
		}
		if earlier, _ := r.plan.recollection.findingFor(s.Mutant); s.Evidence == timeLimit {
			f.Waits = earlier.Waits + 1
		}
		last.Findings[editKey(s.Mutant, r.plan.recollection.sources[s.Path])] = f
	}
	if r.blind || r.sawFailure() {
		return
	}
	for _, t := range r.suite {
		if t.IsGroup() && t.surveyed {
			last.Groups = append(last.Groups, placesOf(append([]*test{t}, t.members...)...))
		}
	}
}

// keepLikelyTestFiles keeps those of the change and those that reach it, where the next test is likely to go.
func (r *run) keepLikelyTestFiles(last *lastRun) {
	likely := hints{files: r.plan.changedTests}.paths()
	for _, t := range last.Tests {
		likely = append(likely, t.Test.File)
	}
	left := int64(mostTestBytes)
	for _, name := range likely {
		file, isTest := last.TestFiles[name]
		if !isTest || file.Content != nil || file.Stamp.Size > left {
			continue
		}
		// It has to be the content that was tested.
		if content, err := r.plan.Project.Snapshot.Read(name); err == nil && cache.StampOf(r.plan.Project.Snapshot.Where(name)) == file.Stamp {
			last.TestFiles[name], left = testFile{file.Stamp, content}, left-file.Stamp.Size
		}
	}
}
