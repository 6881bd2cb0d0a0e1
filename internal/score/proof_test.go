package score

import (
	"cmp"
	"sync"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

func TestLimitsGrowWithWhatWasSurveyed(t *testing.T) {
	onRig(t, "a limit allows for the suite, and for the test or else for loading", func(g *rig) {
		g.loading = time.Second
		g.saw("one: takes 2s")
		g.expect("limits", []time.Duration{g.limit("one"), g.limit("")}, "[30s 25s]")
		g.saw("long: takes 1h")
		g.expect("in a long suite", g.limit("one"), "45s")
	})
	onRig(t, "a hunt's patience allows for the fixtures that the first test paid for", func(g *rig) {
		g.saw("first: takes 2s; second: takes 1s")
		g.expect("patience", []time.Duration{g.patience("second"), g.patience("new"), g.patience("")}, "[16s 11s 20s]")
	})
	onRig(t, "a control has time for all the suite's set-up, and the next try for what the control took", func(g *rig) {
		g.saw("one: infects a, takes 1s")
		g.w.tries, g.w.controls = "overdue one", "green one, takes 2s"
		_, err := g.prove(g.ctx, g.w, g.a, charge{tests: g.each("one")})
		g.expectEnd(err, "timeout by one (time limit)")
		g.expect("limits", g.w.limits, "[15s 17s 25s]")
	})
}

func TestOnlyATestSeenInASpinningLoopIsCutShort(t *testing.T) {
	for _, c := range []struct {
		name, answer   string
		spins, control bool
		limit          string
		want           lang.Ending
	}{
		{"it is overdue there", "overdue in", true, false, "5.1s", lang.Endless},
		{"it fails there", "red in", true, false, "5.1s", lang.Red},
		{"another test is overdue", "overdue out", true, false, "1m0s", lang.Overdue},
		{"no test is", "overdue", true, false, "1m0s", lang.Overdue},
		{"the control is", "overdue in", true, true, "1m0s", lang.Overdue},
		{"the loop may end", "overdue in", false, false, "1m0s", lang.Overdue},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw("in: executes a, takes 1s; out")
			g.a.Spins, g.w.tries, g.w.controls = c.spins, c.answer, c.answer
			outcome := must(g.try(g.ctx, g.w, g.a, lang.Trial{Control: c.control, Limit: func(string) time.Duration { return time.Minute }}))
			g.expect("limit", g.w.limits[0], c.limit)
			if outcome.Ending != c.want {
				g.t.Errorf("ending %v, want %v", outcome.Ending, c.want)
			}
		})
	}
}

func TestOnlyARunWithTheMutantTellsOfIt(t *testing.T) {
	for _, c := range []struct {
		name, answer string
		control      bool
		route        Route
		want         string
	}{
		{"it was swapped in", "green", false, InMemory, "pending"},
		{"it was imported", "green, route disk", false, FromDisk, "pending"},
		{"it does not build", "unbuildable", false, NotRun, "invalid (does not compile), the mutant does not compile"},
		{"the control does not build", "unbuildable", true, NotRun, "pending"},
		{"the worker breaks down", "unbuildable, error", false, NotRun, "pending, broke down"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.w.tries, g.w.controls = c.answer, c.answer
			_, err := g.try(g.ctx, g.w, g.a, lang.Trial{Control: c.control, Limit: g.limit})
			if g.expectEnd(err, c.want); g.a.Route != c.route {
				g.t.Errorf("route %v, want %v", g.a.Route, c.route)
			}
		})
	}
}

func TestWhatProvesACharge(t *testing.T) {
	const (
		group, onDisk, killed = "g/; g/one: infects a", "red one, route disk", "killed by one"
		inTurn                = "try a: one (shared); control: one (shared); survey: one (shared)"
		diskInTurn            = "try a: one (shared); control: one (shared); try a: one (shared); survey: one (shared)"
	)
	// By default the test "one" has failed by itself, goes on failing, and passes its control.
	for _, c := range []struct {
		name, suite, on, seen, tries, controls string
		inexact, fresh, alone                  bool
		runs, want                             string
	}{
		{name: "one control is enough", runs: "control: one; survey: one", want: killed, alone: true},
		{name: "a failure among other tests is repeated alone", inexact: true, runs: "try a: one; control: one; survey: one", want: killed, alone: true},
		{name: "and may pass then", inexact: true, tries: "green", runs: "try a: one", want: "pending"},
		{name: "an error is no failure", inexact: true, tries: "red one, error", runs: "try a: one", want: "pending, broke down"},
		{name: "nor a pass of the control", controls: "green, varies | error", runs: "control: one x2", want: "pending, broke down"},
		{name: "a fresh run gets a fresh control", inexact: true, fresh: true, runs: "try a: one (fresh); control: one (fresh); survey: one", want: killed, alone: true},
		{name: "a test that fails anyway proves nothing", controls: "red one", runs: "control: one x6", want: "pending"},
		{name: "nor one that has been excused meanwhile", suite: "one: excused", runs: "control: one; survey: one", want: "pending", alone: true},

		{name: "a failure at a server may be a collision", seen: "red one, shares", runs: inTurn, want: killed, alone: true},
		{name: "so may one of a test that is known to start a process", suite: "one: unseen", runs: inTurn, want: killed, alone: true},
		{name: "the first failure does not count then", seen: onDisk + ", shares", controls: "route disk", runs: diskInTurn, want: killed, alone: true},
		{name: "what loading starts matters to an import", suite: "load: unseen; one", seen: onDisk, controls: "route disk", runs: diskInTurn, want: killed, alone: true},
		{name: "and to the whole suite", suite: "load: unseen; one", on: "suite", runs: "try a: suite (shared); control: suite (shared)", want: killed},
		{name: "but not to a swap", suite: "load: unseen; one", runs: "control: one; survey: one", want: killed, alone: true},

		{name: "the mutant follows its control to another route", tries: onDisk, controls: "route disk", runs: "control: one; try a: one; survey: one", want: killed, alone: true},
		{name: "it has to fail there", tries: "green, route disk", controls: "route disk", runs: "control: one; try a: one", want: "pending"},
		{name: "two routes prove nothing", controls: "route disk", runs: "control: one; try a: one", want: "pending"},
		{name: "nor does an error on the way", tries: "error", controls: "route disk", runs: "control: one; try a: one", want: "pending, broke down"},

		{name: "a timeout stands beside a quick control", seen: "overdue one", controls: "takes 1s", runs: "control: one; survey: one", want: "timeout by one (time limit)", alone: true},
		{name: "beside a slow one it gets more time", seen: "overdue one", tries: "green", controls: "takes 1001ms", runs: "control: one; try a: one", want: "pending"},
		{name: "unless it ran in the suite", on: "suite", seen: "overdue one", controls: "takes 2s", runs: "control: suite", want: "timeout by one (time limit)"},
		{name: "a failure needs no more time", controls: "takes 2s", runs: "control: one; survey: one", want: killed, alone: true},

		{name: "a test that varies has to fail each time", tries: "red one | green", controls: "varies", runs: "control: one x6; try a: one x2", want: "pending"},
		{name: "an error ends the repeats", tries: "error", controls: "varies", runs: "control: one x6; try a: one", want: "pending, broke down"},
		{name: "an endless loop is not repeated", seen: "endless one, says no exit", controls: "varies", runs: "control: one x6; survey: one", want: "timeout by one (no exit)", alone: true},
		{name: "a suite that varies is repeated whole", on: "suite", controls: "varies", runs: "control: suite; try a: suite x2", want: killed},

		{name: "a group is repeated on its failing test", suite: group, on: "g/", seen: "red g/one", controls: "varies", runs: "control: g/ x6; try a: g/one", want: "killed by g/one", alone: true},
		{
			name: "and in full if that says something else", suite: group, on: "g/", seen: "red g/one", tries: "red g/one, says no setup | red g/one", controls: "varies",
			runs: "control: g/ x6; try a: g/one; try a: g/", want: "killed by g/one",
		},
		{
			name: "or hangs", suite: group, on: "g/", seen: "red g/one", tries: "overdue g/one | red g/one", controls: "varies",
			runs: "control: g/ x6; try a: g/one; try a: g/", want: "killed by g/one",
		},
		{
			name: "or breaks down", suite: group, on: "g/", seen: "red g/one", tries: "red g/one, error | red g/one", controls: "varies",
			runs: "control: g/ x6; try a: g/one; try a: g/", want: "killed by g/one",
		},
		{name: "or if its loading failed", suite: group, on: "g/", seen: "red g/", controls: "varies", runs: "control: g/ x6; try a: g/", want: "killed by g/"},
		{name: "or no test is to blame", suite: group, on: "g/", seen: "red", controls: "varies", runs: "control: g/ x6; try a: g/", want: "killed"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw(cmp.Or(c.suite, "one: infects a"))
			seen := cmp.Or(c.seen, "red one")
			g.w.tries, g.w.controls = cmp.Or(c.tries, seen), c.controls
			caught, err := g.prove(g.ctx, g.w, g.a, charge{tests: g.each(cmp.Or(c.on, "one")), seen: cuesOf(seen).outcome(), exact: !c.inexact, fresh: c.fresh})
			g.expectRuns(c.runs)
			g.expectEnd(err, c.want)
			if caught != g.a.Status.Caught() || g.a.provedAlone != c.alone {
				g.t.Errorf("caught is %v, and proved alone %v", caught, g.a.provedAlone)
			}
		})
	}
}

func TestOnlyAServerSpoilsAControl(t *testing.T) {
	for _, c := range []struct{ name, suite, tries, want string }{
		{"the survey saw it", "one: shares", "red one", "try a: one (shared); control: one (shared); try b: one (shared); control: one (shared)"},
		{"the mutant went there", "one: unseen", "red one, shares", "try a: one (shared); control: one (shared); try b: one (shared); control: one (shared)"},
		{"a process does not", "one: unseen", "red one, unseen", "try a: one (shared); control: one (shared); try b: one (shared)"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.plant(twoMutants)
			g.saw(c.suite)
			g.w.tries, g.named("one").surveyedAlone = c.tries, true
			for _, s := range g.suspects {
				must(g.prove(g.ctx, g.w, s, charge{tests: g.each("one")}))
			}
			g.expectRuns(c.want)
		})
	}
}

func TestAConviction(t *testing.T) {
	for _, c := range []struct{ name, on, seen, inOrder, kills string }{
		{"counts for the test and its group", "g/one", "red", "false", "[1 1]"},
		{"by a group is in order", "g/", "red g/one", "true", "[1 1]"},
		{"counts once for a group that fails to load", "g/", "red g/", "true", "[0 1]"},
		{"by the suite is in order, and forgets an earlier killer", "suite", "red", "true", "[0 0]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.a.masked, g.a.killer = true, g.named("g/one")
			g.convict(g.a, cuesOf(c.seen).outcome(), g.each(c.on))
			g.expect("in order", g.a.provedInOrder, c.inOrder)
			g.expect("masked", g.a.masked, "false")
			g.expect("kills", []int{g.named("g/one").kills, g.named("g/").kills}, c.kills)
		})
	}
}

func (g *rig) controlOn(names, route string, spoilable bool) control {
	return must(g.control(g.ctx, g.w, g.a, lang.Trial{Tests: neutral(g.each(names))}, route, spoilable))
}

func TestHowOftenAControlRuns(t *testing.T) {
	// The findings are whether it passes, whether the first test needs others before it, and who is excused.
	for _, c := range []struct{ name, on, controls, runs, findings string }{
		{"a process may vary", "one", "unseen", "control: one x6", "[true false []]"},
		{"repeats end after half a second", "one", "varies, takes 250ms", "control: one x2", "[true false []]"},
		{"and no sooner", "one", "varies, takes 249ms", "control: one x3", "[true false []]"},
		{"the baseline is a slow group's second pass", "g/", "varies, takes 501ms", "control: g/", "[true false []]"},
		{"but not a quicker one's", "g/", "varies, takes 500ms", "control: g/ x2", "[true false []]"},
		{"a hang is not waited for twice", "one", "overdue one", "control: one", "[false true []]"},
		{"a test that always fails needs others", "one", "red one", "control: one x6", "[false true []]"},
		{"one that passes once is flaky", "one", "red one | green | red one", "control: one x6", "[false true [one]]"},
		{"a group that always fails is of no use alone", "g/", "red g/one", "control: g/ x6", "[false true []]"},
		{"one with a flaky test is, once that is excused", "g/", "red g/one | green", "control: g/ x6", "[false false [g/one]]"},
		{"a crash excuses nobody", "g/", "red | green", "control: g/ x6", "[false false []]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.w.controls = c.controls
			got := g.controlOn(c.on, "swapped", false)
			g.expectRuns(c.runs)
			g.expect("findings", []any{got.passes, g.named(c.on).needsContext, g.excused}, c.findings)
		})
	}
	onRig(t, "its time is that of the slowest run", func(g *rig) {
		g.w.controls = "varies, takes 30ms | varies, takes 10ms"
		g.expect("took", g.controlOn("one", "swapped", false).took, "30ms")
	})
}

func TestWhenAControlIsUsedAgain(t *testing.T) {
	onRig(t, "for the same tests by the same route", func(g *rig) {
		g.controlOn("one", "swapped", false)
		g.expect("passes", g.controlOn("one", "swapped", false).passes, "true")
		g.controlOn("two", "swapped", false)
		g.controlOn("one", "disk", false)
		g.expectRuns("control: one; control: two; control: one")
	})
	onRig(t, "that of a group or the suite only until a test is excused", func(g *rig) {
		for _, flaky := range g.each("x y") {
			for _, on := range []string{"one", "g/", "suite"} {
				g.controlOn(on, "swapped", false)
			}
			g.excuse(flaky, "", true)
		}
		g.expectRuns("control: one; control: g/; control: suite; control: g/; control: suite")
	})
	onRig(t, "a failure cannot be spoiled", func(g *rig) {
		g.w.controls = "overdue one | green"
		g.controlOn("one", "swapped", true)
		g.expect("passes", g.controlOn("one", "swapped", true).passes, "false")
		g.expectRuns("control: one")
	})
	onRig(t, "a pass that may be spoiled is checked once", func(g *rig) {
		g.w.controls = "green | varies"
		g.controlOn("one", "swapped", true)
		g.controlOn("one", "swapped", true)
		g.expectRuns("control: one x2")
	})
	onRig(t, "and in full if it fails then", func(g *rig) {
		g.w.controls = "varies"
		g.controlOn("one", "swapped", true)
		g.w.controls = "red one, says bad luck | varies"
		g.controlOn("one", "swapped", true)
		g.expectRuns("control: one x12")
		g.expect("excused", g.named("one").excused, "&{one bad luck true}")
	})
}

func TestTwoHandsAtOneControl(t *testing.T) {
	for _, c := range []struct{ name, controls, runs, passes string }{
		{"share its repeats", "varies, takes 10ms", "control: one x6", "[true true]"},
		{"the later goes by the other's failure", "overdue one, takes 10ms | takes 10ms", "control: one x2", "[false false]"},
		{"but not by its pass", "takes 10ms | overdue one, takes 10ms", "control: one x2", "[true false]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.named("one")
			g.w.controls = c.controls
			var hands sync.WaitGroup
			var passes [2]bool
			for i := range passes {
				hands.Go(func() {
					passes[i] = must(g.control(g.ctx, g.w, g.a, lang.Trial{Tests: testsNamed("one")}, "swapped", false)).passes
				})
				time.Sleep(time.Millisecond)
			}
			hands.Wait()
			g.expectRuns(c.runs)
			g.expect("passes", passes, c.passes)
		})
	}
}
