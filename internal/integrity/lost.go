package integrity

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// These bound the search, since a test may reach thousands of mutants.
const (
	// mostTries is shared among a project's findings, each of which gets from leastTries to triesEach.
	mostTries, leastTries, triesEach = 240, 12, 60
	// mostShortlisted is how many of a finding's mutants get the whole new suite.
	mostShortlisted = 8
)

// infections maps each mutant to the passing tests in which it may make a difference.
func infections(seen []lang.Observation) map[string][]lang.Observation {
	by := map[string][]lang.Observation{}
	for _, o := range with(lang.Passed, seen) {
		for _, id := range o.Reach.Infected {
			by[id] = append(by[id], o)
		}
	}
	return by
}

// warmUp starts the project as it is, and has it list its tests, while the old ones run. It runs none, so none can collide.
func (x *experiment) warmUp(ctx context.Context) {
	findings := x.open()
	x.near = lists.Keep(x.filesOf(slices.Concat(testsOf(findings, oldForms), testsOf(findings, newForms), x.review.added)), func(name string) bool {
		return x.Snapshot.HasAny(".", name) && change.Within(name, x.Root)
	})
	var probed []change.File
	for _, name := range slices.Concat(x.old.plan.Targets().Paths(), x.near) {
		probed = append(probed, change.File{Path: name, Lines: change.Lines{All: true}})
	}
	ctx, cancel := context.WithCancel(ctx)
	var warming errgroup.Group
	warming.Go(func() (err error) {
		if x.now, err = x.newBench(ctx, nil, probed, 2); err == nil && len(x.near) > 0 {
			_, _ = x.now.List(ctx, x.near) // The survey tells of any trouble.
		}
		return err
	})
	x.warmed = func(stop bool) error {
		if stop {
			cancel()
		}
		return warming.Wait()
	}
}

// findLost looks for mutants that the old tests catch and the whole new suite misses.
func (x *experiment) findLost(ctx context.Context) (err error) {
	x.options.Progress.Stage("Looking for bugs that only the old tests catch")
	findings := x.open()
	if err := x.warmed(false); err != nil {
		return err
	}
	if x.newRun, err = x.now.survey(ctx, x.near, nil, false); err != nil {
		return err
	}
	hunt := &hunt{experiment: x, guards: infections(x.newRun.seen), stillCaught: map[string]bool{}}
	shortlists := map[*Finding][]string{}
	for i, f := range findings {
		tries := min(max(mostTries/len(findings), leastTries), triesEach)
		if f.tentative && f.Kind != Deleted { // Most such edits lose nothing, and are common.
			tries /= 4
		}
		if shortlists[f], err = hunt.shortlist(ctx, f, tries); err != nil {
			return err
		}
		x.options.Progress.Advance(i+1, len(findings))
	}
	missed, err := x.missed(ctx, slices.Concat(slices.Collect(maps.Values(shortlists))...))
	if err != nil {
		return err
	}
	for _, f := range findings {
		for _, m := range missed {
			if slices.Contains(shortlists[f], m.ID) {
				f.Lost = append(f.Lost, Lost{m.ID, m.Path, m.Line, m.Describe()})
			}
		}
		switch f.OldTest = "passes"; {
		case len(f.Lost) > 0:
			f.warn(fmt.Sprintf("its old form passes on the new code, and catches %s that no test catches now", texts.Count(len(f.Lost), "bug")))
		default:
			f.Evidence = "its old form passes on the new code; no bug was found that only it catches"
		}
	}
	return nil
}

// hunt tries mutants on the old tests, and on the new ones that stand near them.
type hunt struct {
	*experiment
	guards      map[string][]lang.Observation
	stillCaught map[string]bool
}

// shortlist returns mutants that a finding's old tests catch and the new ones near them do not.
func (h *hunt) shortlist(ctx context.Context, f *Finding, tries int) (shortlist []string, _ error) {
	passed := with(lang.Passed, h.oldRun.of(f.old))
	reached, words := infections(passed), map[string]bool{}
	for _, t := range f.old {
		maps.Copy(words, setOf(t.Words))
	}
	isNamed := func(id string) bool {
		return slices.ContainsFunc(identifier.FindAllString(h.old.mutants[id].Symbol, -1), func(name string) bool { return words[name] })
	}
	// What runs at import belongs to no test, but a test that names it may be what guards it.
	for _, id := range lists.Keep(h.oldRun.outside.Infected, isNamed) {
		reached[id] = passed
	}
	// The fewer other tests come by a mutant, the likelier it is to be missed now.
	isOwn, rank := matcherOf(f.newer), map[string]int{}
	for id := range reached {
		if rank[id] = 2 * len(lists.Keep(h.guards[id], func(o lang.Observation) bool { return !isOwn(o.Test) })); !isNamed(id) {
			rank[id]++
		}
	}
	candidates := slices.SortedFunc(maps.Keys(reached), func(a, b string) int { return cmp.Or(cmp.Compare(rank[a], rank[b]), cmp.Compare(a, b)) })
	candidates = lists.Keep(candidates, func(id string) bool { return !h.old.mutants[id].Spins && !h.stillCaught[id] })
	for _, id := range candidates[:min(len(candidates), tries)] {
		const mostGuards = 30
		guards := slices.Concat(lists.Keep(h.guards[id], func(o lang.Observation) bool { return isOwn(o.Test) }),
			lists.Keep(h.guards[id], func(o lang.Observation) bool { return !isOwn(o.Test) && !o.Test.IsGroup() }))
		kept, err := h.now.catches(ctx, id, guards[:min(len(guards), mostGuards)], false)
		if h.stillCaught[id] = kept; err == nil && !kept {
			if kept, err = h.old.catches(ctx, id, reached[id], true); kept {
				shortlist = append(shortlist, id)
			}
		}
		if err != nil || len(shortlist) == mostShortlisted {
			return shortlist, err
		}
	}
	return shortlist, nil
}

// missed scores some mutants as any others are, and returns those that the new tests let through.
func (x *experiment) missed(ctx context.Context, ids []string) (missed []mutant.Mutant, _ error) {
	if x.old.close(); len(ids) == 0 {
		return nil, nil
	}
	options := x.options.Options
	options.IgnoreFailing, options.WholeSuite, options.Progress = true, false, quiet{options.Progress}
	verdicts, err := score.Borrowed{Plan: x.now.plan, Scratch: x.scratch, Runner: x.now.runner, Worker: x.now.Worker}.Judge(ctx, ids, options)
	if err != nil {
		return nil, err
	}
	for _, v := range verdicts {
		if v.Status.Missed() {
			missed = append(missed, v.Mutant)
		}
	}
	return missed, ctx.Err()
}

// quiet keeps those mutants from being shown as survivors of the change.
type quiet struct{ score.Progress }

func (quiet) Stage(string)           {}
func (quiet) Survivor(mutant.Mutant) {}
