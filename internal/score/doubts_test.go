package score

import (
	"cmp"
	"strings"
	"testing"
	"time"
)

func TestAKillerIsSurveyedAlone(t *testing.T) {
	onRig(t, "once, with what its set-up ran", func(g *rig) {
		g.w.surveys = "load: executes b; one: executes a"
		one := g.named("one")
		g.expect("errors", []error{g.surveyAlone(g.ctx, g.w, g.a, one), g.surveyAlone(g.ctx, g.w, g.a, one)}, "[<nil> <nil>]")
		g.expectRuns("survey: one")
		g.expect("alone and before", [][]string{one.executesAlone, one.executedBefore}, "[[a] [b]]")
	})
	for survey, want := range map[string]string{"one": "[<nil> false]", "crash": "[<nil> true]", "error": "[broke down true]"} {
		onRig(t, "running nothing differs from not having run: "+survey, func(g *rig) {
			g.saw("one: infects a")
			g.w.surveys = survey
			err := g.surveyAlone(g.ctx, g.w, g.a, g.named("one"))
			g.expect("error, and taken to go the same way", []any{err, g.takesSameWay(g.named("one"))}, want)
		})
	}
	for name, state := range map[string]func(*rig){
		"not under no-select":               func(g *rig) { g.NoSelect = true },
		"nor if surveys prove nothing":      func(g *rig) { g.blind = true },
		"nor for a mutant that acts before": func(g *rig) { g.a.infectedOutside = true },
	} {
		onRig(t, name, func(g *rig) {
			g.given(state)
			g.expectEnd(g.surveyAlone(g.ctx, g.w, g.a, g.named("one")), "pending")
			g.expectRuns("")
			g.expect("done with", g.named("one").surveyedAlone, "false")
		})
	}
}

func TestWhichKillsAreTakenBack(t *testing.T) {
	for _, c := range []struct {
		name, suite, killer string
		state               func(*rig)
		stands              bool
	}{
		{name: "the killer is not infected in its place", suite: "one"},
		{name: "it is", suite: "one: infects a", stands: true},
		{name: "an earlier test is", suite: "first: infects a; one; last: infects a", stands: true},
		{name: "only a later one is", suite: "one; last: infects a"},
		{name: "it reads the source", suite: "one: reads a", stands: true},
		{name: "the mutant acts at import", suite: "load: infects a; one", stands: true},
		{name: "it failed in order", suite: "one", state: func(g *rig) { g.a.provedInOrder = true }, stands: true},
		{name: "the survey shows nothing", suite: "one", state: func(g *rig) { g.blind = true }, stands: true},
		{name: "no survey has run it", suite: "other", stands: true},
		{name: "the baseline has not come to it", suite: "one; other", state: func(g *rig) { g.surveyStart = 2 }, stands: true},
		{name: "the baseline began with it", suite: "other; one", state: func(g *rig) { g.surveyStart = 2 }},
		{name: "its group has not run in order", suite: "g/one", killer: "g/one", stands: true},
		{name: "its group has", suite: "g/; g/one", killer: "g/one"},
		{name: "it is excused", suite: "one: infects a, excused"},
		{name: "it passed in its place", suite: "one: infects a", state: func(g *rig) { g.a.masked = true }},
		{name: "no test is to blame", suite: "one", state: func(g *rig) { g.a.killer = nil }, stands: true},
		{name: "it is no kill any more", suite: "one", state: func(g *rig) { g.a.Status = Invalid }, stands: true},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw(c.suite)
			g.a.Status, g.a.Evidence, g.a.Cached, g.a.killer = Killed, "why", true, g.named(cmp.Or(c.killer, "one"))
			g.given(c.state)
			g.reopenDoubtfulKills()
			got := []any{g.a.Status == Pending, g.a.doubted, g.a.Cached, g.a.Evidence}
			if c.stands {
				g.expect("pending, doubted, cached, evidence", got, "[false false true why]")
			} else {
				g.expect("pending, doubted, cached, evidence", got, "[true true false ]")
				g.expectEnd(nil, "pending")
			}
		})
	}
}

func TestWhetherATestGoesTheSameWayAlone(t *testing.T) {
	for _, c := range []struct{ name, suite, alone, before, want string }{
		{"it runs the same", "one: executes a b", "a b", "", "true"},
		{"it runs more in order", "one: executes a b", "a", "", "false"},
		{"which its set-up runs when it is alone", "one: executes a b", "a", "b", "true"},
		{"it runs less in order", "one: executes a", "a b", "", "false"},
		{"since the import has run that", "load: executes b; one: executes a", "a b", "", "true"},
		{"or an earlier test", "first: executes b; one: executes a", "a b", "", "true"},
		{"a later one is no reason", "one: executes a; last: executes b", "a b", "", "false"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.plant(twoMutants)
			g.saw(c.suite)
			one := g.named("one")
			one.executesAlone, one.executedBefore = strings.Fields(c.alone), strings.Fields(c.before)
			g.expect("same way", g.takesSameWay(one), c.want)
		})
	}
}

// maskable has a test kill the mutant alone, which skips an effect.
func (g *rig) maskable(killer string) {
	g.a.SkipsEffect, g.a.Status, g.a.Route, g.a.killer = true, Killed, InMemory, g.named(killer)
}

func TestTheBaselineReplaysAMaskableKill(t *testing.T) {
	onRig(t, "in a fork at its killer", func(g *rig) {
		g.saw("first: takes 1s; one: takes 1s; last: takes 1s")
		g.maskable("one")
		replays := g.planReplays(neutral(g.suite))
		replay := replays[0]
		g.expect("replays", []any{len(replays), namesOf(replay.Tests), replay.Limit, replay.OnlyResult, replay.Pick()[0].ID}, "[1 [one] 16s true a]")
		replay.Settle(&g.a.Mutant, nil)
		g.expect("masked and proved, after a pass", []bool{g.a.masked, g.a.provedInOrder}, "[true false]")
		replay.Settle(&g.a.Mutant, &replay.Tests[0])
		g.expect("after a failure", []bool{g.a.masked, g.a.provedInOrder}, "[false true]")
	})
	for name, state := range map[string]func(*rig){
		"not one from disk":            func(g *rig) { g.a.Route = FromDisk },
		"nor at a test with a process": func(g *rig) { g.saw("one: unseen") },
		"nor one proved in order":      func(g *rig) { g.a.provedInOrder = true },
		"nor one with no killer":       func(g *rig) { g.a.killer = nil },
		"nor one that is invalid":      func(g *rig) { g.a.Status = Invalid },
	} {
		onRig(t, name, func(g *rig) {
			g.maskable("one")
			g.given(state)
			g.expect("replays", len(g.planReplays(testsNamed("one"))), "0")
		})
	}
}

func TestAMaskableKillIsRunInOrderIfThatIsCheap(t *testing.T) {
	const run = "try a: suite"
	imported := func(g *rig) { g.a.Route, g.loading = FromDisk, time.Second }
	for _, c := range []struct {
		name, suite, killer string
		state               func(*rig)
		want                string
	}{
		{name: "a second is", suite: "first: takes 999ms; one", want: run},
		{name: "more is not", suite: "first: takes 1s; one"},
		{name: "but for two hands", suite: "one: takes 2s", state: func(g *rig) { g.hire(2) }, want: run},
		{name: "a quarter of the suite is", suite: "one: takes 2s; rest: takes 6s", want: run},
		{name: "loading counts for an import", suite: "one", state: imported},
		{name: "and not for a swap", suite: "one", state: func(g *rig) { g.loading = time.Second }, want: run},
		{name: "a group costs its own time", suite: "f/one: takes 1s; g/: takes 1s; g/one", killer: "g/one", state: imported, want: "try a: g/"},
		{name: "all of it", suite: "g/; g/one; g/: takes 2s", killer: "g/one"},
		{name: "it waits for its turn at a server", suite: "one; last: shares", want: run + " (shared)"},
		{name: "not without a whole baseline", suite: "one", state: func(g *rig) { g.whole = false }},
		{name: "nor if a fork has shown the mask", suite: "one", state: func(g *rig) { g.a.masked = true }},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw(c.suite)
			g.maskable(cmp.Or(c.killer, "one"))
			g.whole = true
			g.given(c.state)
			g.expect("error", g.retryMaskable(g.ctx), "<nil>")
			g.expectRuns(c.want)
		})
	}
}

func TestWhatBearsOutAMaskableKill(t *testing.T) {
	for answer, want := range map[string]string{
		"red one": "[<nil> false]", "red infected": "[<nil> false]", "red": "[<nil> false]",
		"red other": "[<nil> true]", "green": "[<nil> true]", "error": "[broke down false]",
	} {
		onRig(t, answer, func(g *rig) {
			g.saw("other; infected: infects a; one")
			g.maskable("one")
			g.whole, g.w.tries = true, answer
			err := g.retryMaskable(g.ctx)
			g.expect("error and mask", []any{err, g.a.masked}, want)
		})
	}
}
