package score

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/problem"
)

func TestHowABaselineStarts(t *testing.T) {
	const survey = "survey: suite (shared)"
	near := func(g *rig) { g.saw("one") }
	for _, c := range []struct {
		name, lists string
		state       func(*rig)
		runs, want  string
	}{
		{name: "with a list, to see whether there are groups", lists: "one", runs: "list: suite; " + survey, want: "pending"},
		{name: "which is a part of the survey once that is known", lists: "one", state: near, runs: "list: suite (shared); " + survey, want: "pending"},
		{name: "with none under no-select", state: func(g *rig) { g.NoSelect = true }, runs: "survey: suite (fresh, shared)", want: "pending"},
		{name: "an error in it ends the run", lists: "error | one", runs: "list: suite", want: "pending, broke down"},
		{name: "at either time", lists: "error", state: near, runs: "list: suite (shared)", want: "pending, broke down"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.w.lists, g.w.surveys = c.lists, "one"
			g.given(c.state)
			g.expectEnd(g.runBaseline(g.ctx), c.want)
			g.expectRuns(c.runs)
		})
	}
	for _, c := range []struct{ name, before, lists, want string }{
		{"other hands load at once if loading starts a process", "load: unseen", "one", "[2 <nil>]"},
		{"which may fail", "load: unseen", "one | error", "[2 broke down]"},
		{"and otherwise when they are needed", "", "one", "[1 <nil>]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.hire(2)
			g.saw(c.before)
			g.w.lists, g.w.surveys = c.lists, "one"
			err := g.runBaseline(g.ctx)
			g.expect("lists and error", []any{strings.Count(strings.Join(g.w.log, ""), "list"), err}, c.want)
		})
	}
	onRig(t, "one that was upset is not repeated after an error", func(g *rig) {
		g.headStart.unseen, g.w.lists, g.w.surveys = true, "one", "one: fails; error | one"
		g.expectEnd(g.runBaseline(g.ctx), "pending, broke down")
	})
	onRig(t, "under no-select nothing runs ahead", func(g *rig) {
		g.hire(2)
		g.NoSelect, g.a.Provisional, g.w.surveys = true, true, "one: takes 1s"
		g.expectEnd(g.runBaseline(g.ctx), "pending")
		g.expectRuns("survey: suite (fresh, shared)")
	})
}

func TestWhatABaselineTimes(t *testing.T) {
	for _, c := range []struct {
		name, lists, surveys string
		known                time.Duration
		want                 string
	}{
		{"loading lasts until the first test has ended", "one two, takes 1s", "one: takes 2s; two: takes 4s", 0, "[3s 50ms]"},
		{"for groups, until they are listed", "g/, takes 1s", "g/: takes 2s", 0, "[1s 50ms]"},
		{"what the near tests have shown stands", "one", "one", time.Minute, "[1m0s 1m0s]"},
		{"for groups too", "g/", "g/", time.Minute, "[1m0s 1m0s]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.loading, g.w.lists, g.w.surveys = c.known, c.lists, c.surveys
			g.crew.startCost.Store(int64(c.known))
			g.expectEnd(g.runBaseline(g.ctx), "pending")
			g.expect("loading, and a hand's start", []time.Duration{g.loading, time.Duration(g.crew.startCost.Load())}, c.want)
		})
	}
}

func TestHowFarABaselineGoesOnceAllIsCaught(t *testing.T) {
	for _, c := range []struct{ name, before, order, surveys, want string }{
		{"no further", "", "one two", "one; two", "[false one]"},
		{"the last test is the end all the same", "", "one", "one", "[true one]"},
		{"to the end after a failure", "", "one two three four", "one: fails; two; three; four", "[true one two three four]"},
		{"also a near test's that does not recur", "one: fails", "one two", "one; two", "[true one two]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw(c.before)
			g.a.Status, g.w.surveys = Killed, c.surveys
			_, ended, _ := g.surveySuite(g.ctx, g.w, testsNamed(c.order), time.Now())
			g.expect("ended, and the suite", []any{ended, spelt(g.suite)}, c.want)
		})
	}
	onRig(t, "it forgets what near tests showed, and has every job", func(g *rig) {
		g.saw("near: infects a, reads a")
		g.Jobs, g.w.surveys = 3, "one"
		_, _, err := g.surveySuite(g.ctx, g.w, testsNamed("one"), time.Now())
		g.expectEnd(err, "pending")
		g.expect("reach", []int{len(g.a.executedBy), len(g.a.infects), len(g.a.readBy)}, "[0 0 0]")
		g.expect("its start, its first test's place, and jobs", []int{g.surveyStart, g.named("one").place, g.w.asked[0].Jobs}, "[2 2 3]")
	})
}

func TestWhichBaselinesAreOfUse(t *testing.T) {
	for _, c := range []struct {
		name, suite string
		partial     bool
		want        string
	}{
		{"not one whose only pass is excused", "one: excused", false, "no test passes"},
		{"one that left out groups, and found no test in the others", "g/: skips", true, ""},
		{"or only skipped tests that are unrelated", "unrelated/: skips; unrelated/one: skips", true, ""},
		{"not if a related test is skipped", "g/: skips; g/one: skips", true, "every test was skipped, so none could catch a bug"},
		{"or a related group fails", "g/: fails, excused", true, "no test passes"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw(c.suite)
			g.partial = c.partial
			var cause string
			if err := g.checkUsable(); err != nil {
				cause = err.Error()
			}
			g.expect("refusal", cause, c.want)
		})
	}
	onRig(t, "a refused one is not whole, and names the first file that is bypassed", func(g *rig) {
		g.saw("one")
		g.bypassed = map[string]string{"b.sim": "lib/b.sim", "a.sim": "lib/a.sim"}
		g.expectEnd(g.acceptBaseline(g.ctx, g.w, lang.Surveyed{}), "pending, the tests do not load a.sim, but its copy lib/a.sim")
		g.expect("whole", g.whole, "false")
	})
}

func TestExaminingAFailure(t *testing.T) {
	const (
		alone     = "survey: bad (5s, plain)"
		plain     = "survey: suite (plain)"
		allOfThem = alone + " x4; " + plain + "; survey: bad (5s)"
	)
	// Before these surveys "ok" has passed and "bad" has failed. The end is the excused, whether surveys are dropped, and the error.
	for _, c := range []struct{ name, crash, surveys, runs, want string }{
		{"it fails again", "", "bad: fails anew", alone, "[[{bad anew false}] false <nil>]"},
		{"it passes and then fails", "", "bad | bad: fails anew", alone + " x2", "[[{bad anew true}] false <nil>]"},
		{"it is a file that loads this time", "", "ok | ok | ok | ok | ok; bad | bad", allOfThem, "[[{bad at first true}] false <nil>]"},
		{"it fails only in the suite", "", "| | | | ok; bad: fails | bad", allOfThem, "[[{bad at first false}] false <nil>]"},
		{"with a new message there", "", "| | | | ok; bad: fails anew | bad: fails", allOfThem, "[[{bad anew false}] false <nil>]"},
		{"it fails only with probes", "", "| | | | ok; bad | bad: fails", allOfThem, "[[] true <nil>]"},
		{"or does not run with them", "", "| | | | ok; bad | crash", allOfThem, "[[] true <nil>]"},
		{"after a crash only the plain suite counts", "boom", "ok: fails now; bad", plain, "[[{ok now false}] true <nil>]"},
		{"an error alone", "", "error", alone, "[[] false broke down]"},
		{"an error in the plain suite", "boom", "error", plain, "[[] false broke down]"},
		{"an error with probes", "", "| | | | ok; bad | error", allOfThem, "[[] false broke down]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw("ok; bad: fails at first")
			g.w.surveys = c.surveys
			err := g.examineFailures(g.ctx, g.w, lang.Surveyed{Abnormal: c.crash})
			g.expectRuns(c.runs)
			g.expect("end", []any{g.result().Excused, g.blind, err}, c.want)
		})
	}
	onRig(t, "a flaky test stays flaky though it fails in the plain suite", func(g *rig) {
		g.saw("shaky: fails, executes a, excused")
		g.w.surveys = "shaky: fails"
		g.expect("broken", spelt(must(g.compareWithPlainRun(g.ctx, g.w, nil, true))), "")
	})
	onRig(t, "the plain suite takes the baseline's place", func(g *rig) {
		g.saw("one")
		g.partial, g.w.surveys = true, "two; three"
		must(g.compareWithPlainRun(g.ctx, g.w, nil, true))
		g.expect("suite, and partial", []any{spelt(g.suite), g.partial}, "[two three false]")
	})
	onRig(t, "a crash may be the sandbox's doing", func(g *rig) {
		g.w.surveys = "crash: says Permission denied"
		refusal, _ := errors.AsType[*problem.Error](g.examineFailures(g.ctx, g.w, lang.Surveyed{Abnormal: "boom"}))
		g.expect("hinted", strings.Contains(refusal.Fix, "--allow-write"), "true")
	})
}

func TestALongFailureIsCutWhereverItIsQuoted(t *testing.T) {
	long, short := numbered("%d", 9), "0\n1\n2\n3\n4\n5"
	for name, surveys := range map[string]string{
		"broken":             "bad: fails " + long,
		"flaky alone":        "bad | bad: fails " + long,
		"flaky with probes":  "| | | | bad | bad",
		"flaky in the suite": "| | | | ok: fails " + long + "; bad | bad",
	} {
		onRig(t, name, func(g *rig) {
			g.saw("ok; bad: fails " + long)
			g.w.surveys = surveys
			g.expectEnd(g.examineFailures(g.ctx, g.w, lang.Surveyed{}), "pending")
			g.expect("bad is excused", g.named("bad").excused != nil, "true")
			for _, excused := range g.result().Excused {
				g.expect(excused.Name, excused.Message, short)
			}
		})
	}
	onRig(t, "in a refusal, which counts those past the fifth", func(g *rig) {
		g.saw("t: fails " + long + numbered("; t%d: fails x", 5))
		for count, want := range map[int]string{5: "", 6: "\nand 1 more"} {
			refusal, _ := errors.AsType[*problem.Error](g.failure("cause", g.suite[:count], "fix"))
			g.expect("detail", refusal.Detail, "t: "+short+"\nt0: x\nt1: x\nt2: x\nt3: x"+want)
		}
	})
}

func TestATestThatRunsTwiceCountsAsItFirstRan(t *testing.T) {
	one := testNamed("one")
	expect(t, "message", byKey([]lang.Observation{{Test: one, Message: "first"}, {Test: one, Message: "second"}})["one"].Message, "first")
}
