package score

import (
	"context"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

func TestAFunctionThatTheChangesTestsMissIsTriedOnItsNamesake(t *testing.T) {
	checkRules(t, []rule{{
		name: "before the suite", changed: "own", want: "a killed by own, b killed by namesake", runs: runs{"try b*far*": 0},
		project: "mutant a\nfile other.sim\nmutant b: in g\ntest own: kills a\nfile far_test.sim\ntest far: takes 9s, kills b\nfile other_test.sim\ntest namesake: kills b",
		within:  2 * time.Second,
	}})
}

func TestRunsOfTheSuiteBesideTheBaseline(t *testing.T) {
	const near = "mutant a\nload: infects a\ntest near: executes a\nfile far_test.sim\n"
	two := Options{Jobs: 2}
	checkRules(t, []rule{
		{
			name: "a survivor that acts at import costs no more time than the baseline", project: near + "test far: takes 10s", options: two,
			want: "a survived (suite)", runs: runs{"try a on the suite*": 1}, within: 12 * time.Second,
		},
		{
			name: "a failure there is proved, and ends the baseline", options: two, within: 12 * time.Second,
			project: near + "test far: takes 1s, kills a\ntest later: takes 1s\n" + numbered("test slow%d: takes 2s", 20), want: "a killed by far",
		},
		{
			name: "a test that hangs there holds nobody up for long", project: near + "test far: hangs a", options: two,
			want: "a timeout by far (time limit)", within: 20 * time.Second,
		},
		{
			name: "the run gives way where the tests use a server", project: near + "test far: takes 10s, shares", options: two,
			want: "a survived (suite)", runs: runs{"collision*": 0, "try a on the suite*": 2},
		},
		{
			name: "a baseline that a program of that run may have upset is repeated", options: two, excused: "broken",
			project: near + "test far: takes 1s, unseen\ntest broken: fails", want: "a survived (suite)", runs: runs{"survey the suite: *": 2},
		},
		{
			name: "one that nothing can have upset is not", options: two, excused: "broken",
			project: near + "test far: takes 1s\ntest broken: fails", want: "a survived (suite)", runs: runs{"survey the suite: *": 1},
		},
		{
			name: "a program that only loading starts does not keep a survivor from its branch", options: two,
			project: "mutant a\nload: unseen\ntest near: infects a\nfile far_test.sim\n" + numbered("test far%d: takes 10ms", 100), want: "a survived (branches)",
		},
	})
}

func TestWhichMutantsAreSureToNeedTheSuite(t *testing.T) {
	const atImport = "load: infects a"
	for _, c := range []struct {
		name, suite string
		state       func(*rig)
		want        string
	}{
		{"one that acts at import", atImport, nil, "true"},
		{"one that was tried from disk", "one: infects a", func(g *rig) { g.a.Route = FromDisk }, "true"},
		{"one whose test starts a process", "one: infects a, unseen", nil, "true"},
		{"not one that a branch may clear", "one: infects a; other: unseen", nil, "false"},
		{"nor before its leads have been tried", atImport, func(g *rig) { g.a.Provisional = false }, "false"},
		{"nor after its kill was taken back", atImport, func(g *rig) { g.a.doubted = true }, "false"},
		{"nor twice", atImport, func(g *rig) { g.a.ranAhead = true }, "false"},
		{"none in groups", atImport + "; g/one", nil, "false"},
		{"or once a test has failed", atImport + "; one: fails", nil, "false"},
		{"or has used a server", atImport + "; one: shares", nil, "false"},
		{"or the import has", atImport + ", shares", nil, "false"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw(c.suite)
			g.a.Provisional = true
			g.given(c.state)
			g.expect("needs it", g.needsSuite(g.a), c.want)
		})
	}
}

func TestAHandRunsAhead(t *testing.T) {
	onRig(t, "for one mutant at a time, while the baseline lasts", func(g *rig) {
		g.plant(twoMutants)
		g.saw("load: infects a b")
		g.a.Provisional, g.b.Provisional = true, true
		for _, step := range []struct {
			open bool
			want string
		}{{false, ""}, {true, "try a: suite (wary)"}, {true, "try a: suite (wary); try b: suite (wary)"}} {
			g.headStart.open = step.open
			g.expectEnd(g.runAhead(g.ctx, g.crew.hands[0]), "pending")
			g.expectRuns(step.want)
		}
		g.expect("used, and steps", []any{g.headStart.used, g.w.steps}, "[true []]")
	})
	onRig(t, "and an earlier run's process is not forgotten", func(g *rig) {
		g.headStart.open, g.headStart.unseen = true, true
		g.expectEnd(g.tryAhead(g.ctx, g.w, g.a), "pending")
		g.expect("unseen", g.headStart.unseen, "true")
	})
	onRig(t, "not if the baseline has just ended", func(g *rig) {
		g.expectEnd(g.tryAhead(g.ctx, g.w, g.a), "pending")
		g.expectRuns("")
		g.expect("used", g.headStart.used, "false")
	})
}

func TestWhatARunAheadShows(t *testing.T) {
	const once = "try a: suite (wary)"
	// The findings are whether the suite has passed, whether a kill is proved in order, and whether the baseline may be upset.
	for _, c := range []struct{ name, suite, tries, runs, want, findings string }{
		{"a pass", "", "green", once, "pending", "[true false false]"},
		{"also with a process", "", "unseen", once, "pending", "[true false true]"},
		{"nothing if it gave way at a server", "one", "red one, shares", once, "pending", "[false false true]"},
		{"or broke down", "", "error", once, "pending, broke down", "[false false false]"},
		{"or was overdue", "one", "overdue one", once, "pending", "[false false false]"},
		{"or failed in no test", "one", "red", once, "pending", "[false false false]"},
		{"or in one that fails anyway", "one: fails", "red one", once, "pending", "[false false false]"},
		{"a kill, once it is proved alone", "one", "red one", once + "; try a: one; control: one; survey: one", "killed by one", "[false true false]"},
		{"in fresh processes if the import reads the source", "load: reads a; one", "red one | green", "try a: suite (fresh, wary); try a: one (fresh)", "pending", "[false false false]"},
		{"which may break down", "one", "red one | error", once + "; try a: one", "pending, broke down", "[false false false]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw(c.suite)
			g.headStart.open, g.w.tries = true, c.tries
			g.expectEnd(g.tryAhead(g.ctx, g.w, g.a), c.want)
			g.expectRuns(c.runs)
			g.expect("findings", []bool{g.a.passedSuite, g.a.provedInOrder, g.headStart.unseen}, c.findings)
		})
	}
}

// later changes the state after a while, as another hand would.
func (g *rig) later(span time.Duration, change func()) {
	time.AfterFunc(span, func() { g.locked(change) })
}

func TestARunAheadIsCutShort(t *testing.T) {
	const late = 20*time.Second + time.Millisecond
	for _, c := range []struct {
		name  string
		state func(*rig)
		want  string
	}{
		{"at its limit in a test that the baseline has timed", func(g *rig) { g.saw("one: takes 1s") }, "[true <nil> 15.05s]"},
		{"or as soon as it has", func(g *rig) { g.later(late, func() { g.saw("one") }) }, "[true <nil> 20.05s]"},
		{"or has ended", func(g *rig) { g.later(late, func() { g.headStart.open = false }) }, "[true <nil> 20.05s]"},
		{"never before", func(g *rig) { g.named("one") }, "[false <nil> 30s]"},
		{"an interruption is no timeout", func(g *rig) { g.later(time.Second, g.interrupt) }, "[false context canceled 1s]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.headStart.open, g.w.tries = true, "green one, takes 30s"
			g.given(c.state)
			started := time.Now()
			outcome, err := g.tryUnsurveyed(g.ctx, g.w, g.a, lang.Trial{})
			g.expect("overdue, error, time", []any{outcome.Ending == lang.Overdue, err, time.Since(started)}, c.want)
			g.expect("the worker's own limit", g.w.limits, "[1h0m0s]")
		})
	}
}

// plodder takes ten seconds over a first test, and never ends the next. It asks for the limit again and again, as workers do.
type plodder struct{ lang.Worker }

func (plodder) Run(ctx context.Context, trial lang.Trial) (lang.Outcome, error) {
	trial.Limit("first")
	time.Sleep(10 * time.Second)
	for trial.Limit("one"); pause(ctx); {
		trial.Limit("one")
	}
	return lang.Outcome{}, ctx.Err()
}

func TestARunAheadTimesEachTestFromItsOwnStart(t *testing.T) {
	onRig(t, "though the one before was slow", func(g *rig) {
		g.saw("one: takes 1s")
		g.headStart.open = true
		started := time.Now()
		must(g.tryUnsurveyed(g.ctx, plodder{}, g.a, lang.Trial{}))
		g.expect("time", time.Since(started), "25.05s")
	})
}

func TestAFailureAheadWaitsForTheBaselinesWord(t *testing.T) {
	const soon = 120 * time.Millisecond
	for _, c := range []struct {
		name  string
		event func(*rig)
		want  string
	}{
		{"the test passes", func(g *rig) { g.saw("one") }, "[true 150ms]"},
		{"it fails", func(g *rig) { g.saw("one: fails") }, "[false 150ms]"},
		{"the baseline ends without it", func(g *rig) { g.headStart.open = false }, "[false 150ms]"},
		{"the run is interrupted", func(g *rig) { g.interrupt() }, "[false 120ms]"},
	} {
		onRig(t, c.name, func(g *rig) {
			one, started := g.named("one"), time.Now()
			g.headStart.open, one.result = true, lang.Passed
			g.later(soon, func() { c.event(g) })
			g.expect("passed, and after", []any{g.awaitPass(g.ctx, one), time.Since(started)}, c.want)
		})
	}
}

func TestABaselineWaitsForRunsAheadOnlyIfItHasFailures(t *testing.T) {
	for _, c := range []struct{ name, suite, tries, want string }{
		{"it has none", "one", "unseen, takes 1s", "[false 1ms false]"},
		{"a run has started a process", "one: fails", "unseen, takes 1s | green", "[true 1s false]"},
		{"none has", "one: fails", "takes 1s", "[false 1s false]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw(c.suite)
			g.headStart.open, g.w.tries = true, c.tries
			started, ended := time.Now(), make(chan error)
			go func() { ended <- g.tryAhead(g.ctx, g.w, g.a) }()
			time.Sleep(time.Millisecond)
			disturbed := g.endHeadStart()
			g.expect("disturbed, after, still open", []any{disturbed, time.Since(started), g.headStart.open}, c.want)
			g.expectEnd(<-ended, "pending")
		})
	}
}
