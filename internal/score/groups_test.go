package score

import (
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

func TestWhichGroupsAreQuick(t *testing.T) {
	for suite, want := range map[string]string{
		"g/; g/one: takes 49ms":                    "true",
		"g/; g/one: takes 25ms; g/two: takes 25ms": "false",
		"g/: takes 201ms; g/one: takes 100ms":      "true",
		"g/: takes 200ms; g/one: takes 100ms":      "false",
		"g/one":                                    "false",
	} {
		onRig(t, suite, func(g *rig) {
			g.saw(suite)
			g.expect("quick", g.named("g/").isQuick(), want)
		})
	}
}

func TestAGroupIsKnownByItsTests(t *testing.T) {
	expect(t, "a test's", groupOf(testNamed("g/one")) == testNamed("g/"), "true")
	expect(t, "a group's own", groupOf(testNamed("unrelated/")) == testNamed("unrelated/"), "true")
}

func TestSurveyingNearGroups(t *testing.T) {
	const part, whole = "survey: g/1 (5s)", "survey: g/1 (5s); survey: g/"
	// The end is whether all passed, the error, and whether g/ counts as surveyed.
	for _, c := range []struct {
		name, before, ordered string
		holding               int
		guessed               bool
		surveys, runs, end    string
	}{
		{name: "the nearest test, if none holds a changed line", ordered: "g/1 g/2", runs: whole, end: "[true <nil> true]"},
		{name: "each group once", ordered: "g/1 h/1 g/2 i/1", holding: 3, runs: "survey: g/1 g/2 (5s); survey: g/; survey: h/1 (5s); survey: h/", end: "[true <nil> true]"},
		{name: "eight tests on a guess", ordered: numbered("g/%d", 9), guessed: true, runs: "survey: g/0 g/1 g/2 g/3 g/4 g/5 g/6 g/7 (5s); survey: g/", end: "[true <nil> true]"},
		{name: "not a group that is known", before: "g/", ordered: "g/1", end: "[true <nil> true]"},
		{name: "but one that is known in part", before: "g/2", ordered: "g/1", runs: whole, end: "[true <nil> true]"},
		{name: "one that is listed as a whole has all the time it needs", ordered: "g/", surveys: "g/: takes 1m", runs: "survey: g/", end: "[true <nil> true]"},
		{name: "otherwise 300 ms more than its part", ordered: "g/1", surveys: "g/1: takes 300ms | g/: takes 599ms", runs: whole, end: "[true <nil> true]"},
		{name: "and no more", ordered: "g/1", surveys: "g/1: takes 300ms | g/: takes 600500us", runs: whole, end: "[true <nil> false]"},
		{
			name: "after a slower part comes the next group", ordered: "g/1 h/", holding: 2, surveys: "g/1: takes 300ms; g/2 | h/",
			runs: part + "; survey: h/", end: "[true <nil> false]",
		},
		{name: "a part that shows nothing may use a server", ordered: "g/1", surveys: "crash", runs: part, end: "[true <nil> false]"},
		{name: "a failure is reported", ordered: "g/", surveys: "g/; g/1: fails", runs: "survey: g/", end: "[false <nil> true]"},
		{name: "an error in a part ends it", ordered: "g/1 h/", holding: 2, surveys: "g/1; error | h/", runs: part, end: "[true broke down false]"},
		{name: "as does one in a group", ordered: "g/ h/", holding: 2, surveys: "g/; error | h/", runs: "survey: g/", end: "[true broke down false]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw(c.before)
			g.w.surveys = c.surveys
			allPassed, err := g.surveyNearGroups(g.ctx, g.w, testsNamed(c.ordered), c.holding, !c.guessed)
			g.expectRuns(c.runs)
			g.expect("end", []any{allPassed, err, g.named("g/").surveyed}, c.end)
		})
	}
	onRig(t, "only the change's tests count as its own", func(g *rig) {
		must(g.surveyNearGroups(g.ctx, g.w, testsNamed("g/1"), 1, true))
		must(g.surveyNearGroups(g.ctx, g.w, testsNamed("h/1"), 1, false))
		g.expect("own", []bool{g.named("g/1").own, g.named("h/1").own}, "[true false]")
	})
	onRig(t, "an interruption is not taken for the end of an allowance", func(g *rig) {
		g.interrupt()
		g.expectEnd(g.surveyGroup(g.ctx, g.w, testNamed("g/"), time.Second), "pending, context canceled")
	})
}

func TestAGroupInOrderReplacesWhatItsPartShowed(t *testing.T) {
	onRig(t, "and leaves other groups alone", func(g *rig) {
		g.saw("g/old: infects a, reads a; h/one: infects a, reads a")
		g.suite, g.w.surveys = nil, "load: reads a; g/; g/one: executes a; g/two"
		g.expectEnd(g.surveyGroup(g.ctx, g.w, testNamed("g/"), 0), "pending")
		g.expect("executed, infected, read", []string{spelt(g.a.executedBy), spelt(g.a.infects), spelt(g.a.readBy)}, "[h/one g/one h/one h/one]")
		g.expect("members", spelt(g.named("g/").members), "g/one g/two")
		g.expect("suite", spelt(g.suite), "g/ g/one g/two")
		g.expect("read outside", g.a.readOutside, "true")
	})
}

func TestAGroupIsSurveyedBesideOthers(t *testing.T) {
	for _, c := range []struct {
		name, before, surveys string
		hands                 int
		runs, end             string
	}{
		{"as a rule", "", "", 2, "survey: g/ (unseen)", "[<nil> true]"},
		{"alone once a test has used a server", "h/one: shares", "g/: fails", 2, "survey: g/ (shared)", "[<nil> true]"},
		{"or the import has", "load: shares", "", 2, "survey: g/ (shared)", "[<nil> true]"},
		{"and alone again if it fails", "", "g/; g/one: fails", 2, "survey: g/ (unseen); survey: g/ (shared)", "[<nil> true]"},
		{"unless there are no others", "", "g/: fails", 1, "survey: g/ (unseen)", "[<nil> true]"},
		{"an error shows nothing", "", "g/; error", 2, "survey: g/ (unseen)", "[broke down false]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.hire(c.hands)
			g.saw(c.before)
			g.w.surveys = c.surveys
			err := g.surveyBeside(g.ctx, g.w, testNamed("g/"))
			g.expectRuns(c.runs)
			g.expect("error, and surveyed", []any{err, g.named("g/").surveyed}, c.end)
		})
	}
}

func TestABaselineOfGroups(t *testing.T) {
	// The end is the error, whether the baseline is whole and whether partial, and the progress.
	for _, c := range []struct {
		name, groups, surveys string
		state                 func(*rig)
		want                  string
	}{
		{name: "counts them off", groups: "g/ h/", want: "[<nil> true false [1/2 2/2]]"},
		{name: "is partial without an unrelated one", groups: "unrelated/ g/", want: "[<nil> true true [1/1]]"},
		{name: "is not whole if all is caught before its last", groups: "g/", state: func(g *rig) { g.a.Status = Killed }, want: "[<nil> false false []]"},
		{name: "ends at an error in the last", groups: "g/ h/", surveys: "g/ | error", want: "[broke down false false [1/2]]"},
		{name: "or in a hunt", groups: "g/ h/", surveys: "g/: infects a", state: func(g *rig) { g.w.tries = "error" }, want: "[broke down false false [1/2]]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.w.surveys = c.surveys
			g.given(c.state)
			err := g.runGroupBaseline(g.ctx, testsNamed(c.groups))
			g.expect("end", []any{err, g.whole, g.partial, g.w.steps}, c.want)
		})
	}
	onRig(t, "a shard runs the unrelated groups that are its duty, and no others", func(g *rig) {
		var covered int
		for turn := range 2 {
			g.plant("mutant a")
			g.WholeSuite, g.duty = true, duty{turn: turn, of: 2}
			g.expectEnd(g.runGroupBaseline(g.ctx, []lang.Test{testNamed("g/"), testNamed("unrelated/")}), "pending")
			covered += len(g.suite) - 1
		}
		g.expect("shards that ran it", covered, "1")
	})
}

func TestRunningTheGroupsThatAreOpen(t *testing.T) {
	const three = "slow/: takes 2s, infects a; quick/: takes 1s, infects a; keen/: takes 3s, infects a"
	onRig(t, "those with kills first, and then the quickest", func(g *rig) {
		g.saw(three)
		g.named("keen/").kills, g.a.doubted = 1, true
		g.expectEnd(g.runOpenGroups(g.ctx), "pending")
		g.expectRuns("try a: keen/; try a: quick/; try a: slow/")
		g.expect("cleared, doubted, steps", []any{g.a.isCleared(), g.a.doubted, g.w.steps}, "[true false [0/3 1/3 2/3]]")
	})
	for _, c := range []struct{ name, suite, compiles, tries, runs, want string }{
		{"none for a mutant that needs the whole suite", three + "; load: infects a", "", "", "", "pending"},
		{"nor for one that does not compile", three, "unbuildable", "", "", "invalid (does not compile)"},
		{"no more after a build has failed", three, "", "unbuildable", "try a: quick/", "invalid (does not compile)"},
		{"or the compiler has broken down", three, "error", "", "", "pending, broke down"},
		{"or the worker", three, "", "error | green", "try a: quick/", "pending, broke down"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw(c.suite)
			g.w.compiles, g.w.tries = c.compiles, c.tries
			g.expectEnd(g.runOpenGroups(g.ctx), c.want)
			g.expectRuns(c.runs)
			g.expect("cleared", len(g.a.cleared), "0")
		})
	}
}

func TestUnrelatedGroupsRunBeforeASuiteIsRefused(t *testing.T) {
	checkRules(t, []rule{{
		name: "the only related test skips", want: "a unreached",
		project: "suite: groups\nmutant a\ntest database: skips\nfile other_test.sim\nload: unrelated\ntest other:",
	}})
}
