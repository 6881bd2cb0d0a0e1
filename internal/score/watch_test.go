package score

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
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
