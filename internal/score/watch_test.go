package score

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// only returns a copy of a plan with some of its mutants.
func only(plan *Plan, ids ...string) *Plan {
	part := *plan
	part.Mutants = slices.DeleteFunc(slices.Clone(plan.Mutants), func(m mutant.Mutant) bool { return !slices.Contains(ids, m.ID) })
	return &part
}

// watched has the score judge a and b, while b and c are the marks.
func watched(t *testing.T, tests string) *Plan {
	all := planOnDisk(t, "mutant a\nmutant b\nmutant c\n"+tests, "own")
	plan := only(all, "a", "b")
	plan.Watch = NewWatch(only(all, "b", "c"), all.Mutants)
	return plan
}

func seenBy(w *Watch) string {
	var all []string
	for _, o := range w.Seen {
		all = append(all, fmt.Sprint(o.Test.Name, " ", o.Result == lang.Passed, o.Reach.Executed))
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func TestAWatchLearnsOfItsMarksAndTheScoreOfItsMutants(t *testing.T) {
	t.Parallel()
	plan := watched(t, `file a_test.sim
		test setup: unseen, executes a
		file code_test.sim
		load: executes c
		test own: kills a c; after setup: kills a, executes b
		test needy: fails; after setup: executes c`)
	// A scan of the changed lines alone may give other ids than the watch's.
	plan.Mutants[0].ID = "a2"
	result := must(runPlans(Options{}, plan))
	expect(t, "verdicts", verdictsOf(result), "a2 killed by own, b survived (never infects)")
	expect(t, "seen", seenBy(plan.Watch), "needy true [c], own true [b c], setup true []")
	expect(t, "whole, contact, verdicts", fmt.Sprint(plan.Watch.Whole, plan.Watch.Contact == lang.Unseen, len(plan.Watch.Verdicts)), "true true 2")
}

func TestAWatchKeepsNothingThatTheRunDoesNotStandBy(t *testing.T) {
	t.Parallel()
	const tests = "test own: kills a, executes c"
	restarted, calls := watched(t, tests), 0
	languageOf(restarted).Trouble = func() error {
		if calls++; calls == 3 {
			return lang.ErrStartOver
		}
		return nil
	}
	stranger := watched(t, tests)
	stranger.Mutants[0].Replacement = "an edit that the watch's scan has not found"
	for name, c := range map[string]struct {
		plan    *Plan
		options Options
	}{
		"probes upset a test": {plan: watched(t, tests+", upset")},
		"the run starts over": {plan: restarted},
		"an unknown mutant":   {plan: stranger},
		"no-select":           {watched(t, tests), Options{NoSelect: true}},
	} {
		result := must(runPlans(c.options, c.plan))
		if watch := c.plan.Watch; watch.Seen != nil || watch.Whole || result.Verdicts[0].Status != Killed {
			t.Errorf("%s: %s, and seen %s", name, verdictsOf(result), seenBy(watch))
		}
	}
}

func TestACopyOfAFileWithOnlyMarksSpoilsTheWatchButNotTheScore(t *testing.T) {
	t.Parallel()
	all := planOnDisk(t, "suite: bypassed\nmutant c\nfile z.sim\nmutant a\ntest one: executes a c")
	plan := only(all, "a")
	plan.Watch = NewWatch(only(all, "c"), all.Mutants)
	expect(t, "verdicts", verdictsOf(must(runPlans(Options{}, plan))), "a survived (never infects)")
	expect(t, "seen", seenBy(plan.Watch), "")
}

func TestMutantsAreTheSameOnlyIfTheirEditsAre(t *testing.T) {
	first := mutant.Mutant{ID: "first", Path: "p", Start: 1, End: 2, Replacement: "r", Operator: "o"}
	scanned := []mutant.Mutant{first}
	for id, vary := range map[string]func(*mutant.Mutant){
		"path": func(m *mutant.Mutant) { m.Path = "q" }, "start": func(m *mutant.Mutant) { m.Start = 0 }, "end": func(m *mutant.Mutant) { m.End = 3 },
		"text": func(m *mutant.Mutant) { m.Replacement = "s" }, "operator": func(m *mutant.Mutant) { m.Operator = "n" },
	} {
		other := first
		other.ID = id
		vary(&other)
		scanned = append(scanned, other)
	}
	duplicate := first
	duplicate.ID = "duplicate"
	plan := &Plan{Mutants: scanned}
	adopted := NewWatch(&Plan{}, append(slices.Clone(scanned), duplicate)).adopt(plan)
	expect(t, "ids", IDs([]*Plan{adopted}), fmt.Sprint(IDs([]*Plan{plan})))
}

func TestAWatchedRunProbesMutantsAndMarksInSourceOrder(t *testing.T) {
	all := inMemory("mutant a\nmutant b\nmutant c\nmutant d\nfile z.sim\nmutant e")
	var targets []string
	(&rigging{beforeRunner: func(probed lang.Targets) error {
		for _, target := range probed {
			targets = append(targets, fmt.Sprint(lang.Targets{target}.IDs(), len(target.Source)))
		}
		return errRigged
	}}).fit(all)
	plan, marked := only(all, "b", "c", "e"), only(all, "a", "b", "c")
	plan.Codebase, plan.Mutants[1].Ignored = nil, "a filter of the score"
	plan.Watch = NewWatch(marked, all.Mutants)
	clear(marked.Mutants)
	_, err := runPlans(Options{}, plan)
	expect(t, "targets", targets, "[[a b c] 36 [e] 9]")
	expect(t, "the runner's error", err, errRigged.Error())
}

// riggedWatch returns a worker of a watch, for which a is judged and b is marked.
func riggedWatch(t *testing.T, project string, rig *rigging) (*Watch, lang.Worker, error) {
	all := inMemory("mutant a\nmutant b\n" + project)
	languageOf(all).Instant = true
	rig.fit(all)
	watch := NewWatch(only(all, "b"), all.Mutants)
	worker, err := must(watch.runner(t.Context(), only(all, "a"))).Worker(nil)
	return watch, worker, err
}

func TestAWatchDividesEachKindOfReach(t *testing.T) {
	watch, worker, _ := riggedWatch(t, "suite: bypassed\nload: shares, executes a b\ntest one: infects a b, reads a b", &rigging{})
	seen, found, err := observe(t.Context(), worker, lang.Survey{})
	expect(t, "the score's", fmt.Sprint(seen[0].Reach, found.Outside.Executed, found.Bypassed, err), "{[a] [a] [a]} [a] map[code.sim:installed/code.sim] <nil>")
	expect(t, "the watch's", fmt.Sprint(watch.Seen[0].Reach, watch.Contact == lang.Shared), "{[b] [b] [b]} true")
}

func TestAWatchLearnsNothingFromAPlainOrInterruptedSurvey(t *testing.T) {
	watch, worker, _ := riggedWatch(t, "suite: groups\ntest one:\ntest two:", &rigging{})
	_, _, _ = observe(t.Context(), worker, lang.Survey{Plain: true})
	expect(t, "plain", seenBy(watch), "")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	must(worker.Survey(ctx, lang.Survey{Observe: func(lang.Observation) bool { interrupt(); return true }}))
	expect(t, "interrupted", seenBy(watch), "code_test.sim true []")

	observed := 0
	must(worker.Survey(t.Context(), lang.Survey{Observe: func(lang.Observation) bool { observed++; return false }}))
	expect(t, "observations, once the score wants no more", observed, "1")
}

func TestAWatchPassesOnAWorkersErrors(t *testing.T) {
	_, _, err := riggedWatch(t, "test one:", &rigging{beforeWorker: riggedToFail[*sandbox.Box]})
	expect(t, "in starting", err, errRigged.Error())
	_, worker, _ := riggedWatch(t, "test one:", &rigging{afterSurvey: func(lang.Survey, *lang.Surveyed) error { return errRigged }})
	_, _, err = observe(t.Context(), worker, lang.Survey{})
	expect(t, "in a survey", err, errRigged.Error())
}

func TestAWatchKeepsAPassOfATestThatFailsElsewhere(t *testing.T) {
	var watch Watch
	for i, result := range []lang.Result{lang.Failed, lang.Passed, lang.Failed} {
		watch.note(lang.Observation{Test: lang.Test{Key: "one", Name: "one"}, Result: result, Reach: lang.Reach{Executed: []string{fmt.Sprint(i)}}})
	}
	expect(t, "seen", seenBy(&watch), "one true [1 2]")
}

func TestAnInterruptedScoreGivesAWatchNoVerdictsAndOnlyAPartOfTheSuite(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	plan := watched(t, "test own: kills a, executes c")
	languageOf(plan).Log = func(line string) {
		if strings.HasPrefix(line, "try") {
			interrupt()
		}
	}
	must(Run(ctx, []*Plan{plan}, ready(Options{})))
	expect(t, "verdicts, whole, seen", fmt.Sprint(plan.Watch.Verdicts, plan.Watch.Whole, " ", seenBy(plan.Watch)), "[] false own true [c]")
}
