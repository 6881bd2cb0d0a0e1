package score

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
)

func TestWhatSettlesAMutant(t *testing.T) {
	unled := func(g *rig) { g.dropLeads() }
	for _, c := range []struct {
		name, suite, tries string
		state              func(*rig)
		runs, want         string
	}{
		{name: "a lead that is left", suite: "one: infects a", tries: "red one", runs: "try a: one; control: one; survey: one", want: "killed by one"},
		{name: "also one that only reads it", suite: "lint: reads a", tries: "red lint", runs: "try a: lint; control: lint; survey: lint", want: "killed by lint"},
		{name: "not an error there", suite: "one: infects a", tries: "error | green", runs: "try a: one", want: "pending, broke down"},
		{name: "nor in the suite", suite: "load: infects a", tries: "error", runs: "try a: suite", want: "pending, broke down"},
		{name: "the suite, if a reader has not been tried", suite: "lint: reads a", state: unled, runs: "try a: suite", want: "unreached"},
		{name: "a group that reads it may have built it", suite: "g/lint: reads a", state: unled, runs: "try a: suite", want: "survived (suite)"},
		{name: "no other group has", suite: "load: reads a; g/one", runs: "try a: suite (fresh)", want: "unreached"},
		{name: "the baseline, if groups only run it", suite: "g/one: executes a", want: "survived (never infects)"},
		{name: "a run that was made ahead", suite: "load: infects a", state: func(g *rig) { g.a.passedSuite = true }, want: "survived (suite)"},
		{name: "a fresh process, under no-select", suite: "one", state: func(g *rig) { g.NoSelect = true }, runs: "try a: suite (fresh)", want: "unreached"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw(c.suite)
			g.w.tries = c.tries
			g.given(c.state)
			g.expectEnd(g.settle(g.ctx, g.w, g.a), c.want)
			g.expectRuns(c.runs)
		})
	}
}

func TestARunInOrder(t *testing.T) {
	const unreliable = "error (the suite does not pass reliably, even without the mutant)"
	for _, c := range []struct {
		name, suite, on, tries, controls string
		fresh, passes, inOrder           bool
		runs, want                       string
	}{
		{name: "passes", suite: "one: unseen", runs: "try a: suite (unseen)", passes: true},
		{name: "is made alone after a fluke, if it starts processes", suite: "one: unseen", tries: "red | green", runs: "try a: suite (unseen); try a: suite (shared) x2", passes: true},
		{name: "and beside others if not", suite: "one", tries: "red | green", controls: "overdue", runs: "try a: suite; control: suite; try a: suite", passes: true},
		{name: "leaves out an excused test once", suite: "bad: excused", tries: "red bad", runs: "try a: suite; try a: suite (without bad) x4", want: unreliable},
		{name: "ends at an error in a proof", suite: "one", tries: "red | green", controls: "error", runs: "try a: suite; control: suite", want: "pending, broke down"},

		{name: "is proved on the failing test", suite: "one", tries: "red one", runs: "try a: suite; try a: one; control: one; survey: one", want: "killed by one", inOrder: true},
		{name: "or on the failing group", suite: "g/", tries: "red g/", runs: "try a: suite; try a: g/; control: g/", want: "killed by g/", inOrder: true},
		{name: "which is not run again if it was all that ran", suite: "g/", on: "g/", tries: "red g/", runs: "try a: g/; control: g/", want: "killed by g/", inOrder: true},
		{name: "on all, if that test needs others", suite: "one: needy", tries: "red one", runs: "try a: suite; control: suite", want: "killed by one", inOrder: true},
		{
			name: "which it may not in a fresh process", suite: "one: needy", tries: "red one", fresh: true,
			runs: "try a: suite (fresh); try a: one (fresh); control: one (fresh); survey: one", want: "killed by one", inOrder: true,
		},
		{
			name: "on all, if the test passes alone and is steady", suite: "one", tries: "red one | green", fresh: true,
			runs: "try a: suite (fresh); try a: one (fresh); control: one (fresh); control: suite (fresh)", want: "killed by one", inOrder: true,
		},
		{
			name: "is repeated if that test is flaky", suite: "one; other: unseen", tries: "red one | green", controls: "red one | green",
			runs: "try a: suite (unseen); try a: one; control: one (unseen) x6; try a: suite (shared)", passes: true,
		},
		{name: "ends at an error in that test", suite: "one", tries: "red one | error", runs: "try a: suite; try a: one", want: "pending, broke down"},
		{name: "or in its control", suite: "one", tries: "red one | green", controls: "error | green", runs: "try a: suite; try a: one; control: one", want: "pending, broke down"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw(c.suite)
			g.w.tries, g.w.controls = c.tries, c.controls
			passed, err := g.tryInOrder(g.ctx, g.w, g.a, g.each(c.on), c.fresh)
			g.expectEnd(err, cmp.Or(c.want, "pending"))
			if g.expectRuns(c.runs); passed != c.passes || g.a.provedInOrder != c.inOrder {
				g.t.Errorf("passed is %v, and proved in order %v", passed, g.a.provedInOrder)
			}
		})
	}
	onRig(t, "that is unreliable leaves another group's kill alone", func(g *rig) {
		g.w.tries, g.w.controls, g.w.during = "red", "overdue", func() { g.a.Status = Killed }
		_, err := g.tryInOrder(g.ctx, g.w, g.a, g.each("g/"), false)
		g.expectEnd(err, "killed")
	})
}

func TestASecondPassForBranches(t *testing.T) {
	const both, each = "one: infects a b; rest: takes 1s", "try a: suite; try b: suite"
	for _, c := range []struct {
		name, suite, surveys string
		state                func(*rig)
		runs, want           string
	}{
		{name: "leaves to the suite what it has not cleared", suite: both, runs: "survey: suite; " + each, want: "survived (suite)"},
		{name: "takes the suite's turn", suite: both + ", shares", runs: "survey: suite (shared); try a: suite (shared); try b: suite (shared)", want: "survived (suite)"},
		{name: "may break down", suite: both, surveys: "error", runs: "survey: suite", want: "pending, broke down"},
		{name: "is not made for one mutant and one that is cleared", suite: "one: infects a; rest: takes 1s", runs: "try a: suite", want: "survived (suite)"},
		{name: "or that has had its branch", suite: both, state: func(g *rig) { g.b.branched = true }, runs: each, want: "survived (suite)"},
		{name: "nor for groups, whose error ends the work", suite: "g/one: infects a", state: func(g *rig) { g.w.tries = "error | green" }, runs: "try a: g/", want: "pending, broke down"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.plant(twoMutants)
			g.saw(c.suite)
			g.dropLeads()
			g.whole, g.w.surveys = true, c.surveys
			g.given(c.state)
			g.expectEnd(g.settleSurvivors(g.ctx), c.want)
			g.expectRuns(c.runs)
		})
	}
	onRig(t, "has every job, and only the tests that ran", func(g *rig) {
		g.plant(twoMutants)
		g.saw("one: infects a b; unloaded: takes 0s, skips; two: infects a b; rest: takes 1s")
		g.whole, g.Jobs = true, 3
		g.expectEnd(g.settleSurvivors(g.ctx), "survived (suite)")
		g.expect("jobs, tests and steps", []any{g.w.asked[0].Jobs, namesOf(g.w.asked[0].Branches[0].Tests), g.w.steps}, "[3 [one two] [1/2 2/2]]")
	})
	for tries, want := range map[string]string{"green": "[<nil> survived [4/4]]", "error": "[broke down pending []]"} {
		onRig(t, "another hand meanwhile gets "+tries, func(g *rig) {
			g.plant(threeMutants + "\nmutant d")
			g.hire(2)
			g.saw("load: infects d; one: infects a b c; rest: takes 1s")
			g.dropLeads()
			g.whole, g.w.surveys, g.w.tries = true, "one: takes 1s", tries
			err := g.settleSurvivors(g.ctx)
			g.expect("error, status and first step", []any{err, g.byID["d"].Status, g.w.steps[:min(len(g.w.steps), 1)]}, want)
		})
	}
	onRig(t, "waits for a whole baseline", func(g *rig) {
		g.w.lists, g.w.surveys = "one", "one"
		g.expectEnd(g.settleSurvivors(g.ctx), "pending")
		g.expect("whole, and wanted whole", []bool{g.whole, g.WholeSuite}, "[true true]")
	})
}

// branchesOf reads like "one two: a b; three: a".
func branchesOf(branches []lang.Branch) string {
	var all []string
	for _, branch := range branches {
		text := strings.Join(namesOf(branch.Tests), " ") + ":"
		for _, m := range branch.Pick() {
			text += " " + m.ID
			branch.Settle(m, nil)
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}

func TestWhereBranchesAreTaken(t *testing.T) {
	const first, rest = "first: takes 1s; ", "; rest: takes 1m"
	for _, c := range []struct{ name, suite, want string }{
		{"a short gap is run through", first + "one: infects a; gap: takes 29ms; two: infects a" + rest, "one gap two: a"},
		{"one that costs as much as a fork is not", first + "one: infects a; gap: takes 30ms; two: infects a" + rest, "one: a; two: a"},
		{"a short branch goes on into the next file", first + "one: infects a, takes 249ms; far.two: infects b" + rest, "one far.two: a b"},
		{"a long one does not", "far.first; one: infects a, takes 250ms; far.two: infects b" + rest, "one: a; far.two: b"},
		{"but to the end of its own", "one: infects a, takes 250ms; two: infects b" + rest, "one two: a b"},
		{"the order is the suite's", "one: infects b; gap: takes 1s; two: infects a" + rest, "one: b; two: a"},
		{"a fork has to be cheaper than the suite", "first: takes 71ms; one: infects a, takes 10ms", "one: a"},
		{"and not just as dear", "first: takes 70ms; one: infects a, takes 10ms", ""},
		{"all of a mutant's forks count", "one: infects a b; gap: takes 100ms; two: infects a", "one: b"},
		{"none is for a mutant that a test takes to a process", "one: infects a b; gap: takes 1s; two: infects a, unseen", "one: b"},
		{"nor in groups", "g/one: infects a; g/rest: takes 1m", ""},
	} {
		onRig(t, c.name, func(g *rig) {
			g.plant(twoMutants)
			g.saw(c.suite)
			g.whole = true
			g.expect("branches", branchesOf(g.planBranches(neutral(g.suite), g.suspects)), c.want)
		})
	}
	for count, want := range map[int]string{61: "", 62: "one: a"} {
		onRig(t, fmt.Sprint("tests that have not run are guessed at a millisecond: ", count), func(g *rig) {
			g.saw("unlisted: infects a; one: infects a")
			g.whole = true
			g.expect("branches", branchesOf(g.planBranches(testsNamed(numbered("new%d", count)+"one"), g.suspects)), want)
		})
	}
	onRig(t, "none for a kill that was taken back", func(g *rig) {
		g.saw("one: infects a" + rest)
		g.a.doubted = true
		g.expect("branches", len(g.planBranches(neutral(g.suite), g.suspects)), "0")
	})
}

func TestWhatABranchShows(t *testing.T) {
	onRig(t, "a pass clears its tests, and allows another", func(g *rig) {
		g.plant(twoMutants)
		g.saw("first: takes 2s")
		g.b.Status = Killed
		branch := g.branch(testsNamed("one two"), g.suspects)
		g.expect("picked", branchesOf([]lang.Branch{branch, branch}), "one two: a; one two: a")
		g.expect("cleared, in memory, limit", []any{g.a.cleared[g.named("one")], g.a.cleared[g.named("two")], g.a.Route == InMemory, branch.Limit}, "[true true true 11s]")
	})
	onRig(t, "a failure is a lead, and the end of branching", func(g *rig) {
		g.saw("one")
		branch := g.branch(testsNamed("one"), g.suspects)
		branch.Settle(branch.Pick()[0], &branch.Tests[0])
		g.expect("leads, cleared, picked again", []any{spelt(g.a.leads), len(g.a.cleared), len(branch.Pick())}, "[one 0 0]")
	})
}
