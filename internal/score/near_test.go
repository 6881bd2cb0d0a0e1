package score

import (
	"strings"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
)

func TestSurveyingNearTests(t *testing.T) {
	caught := func(g *rig) { g.a.Status = Killed }
	// The tests of code_test.sim hold the hinted lines, and those of far_test.sim are neighbours. A * marks the change's own.
	for _, c := range []struct {
		name, lists, surveys string
		guessed              bool
		state                func(*rig)
		ran, end             string
	}{
		{name: "neighbours get 150 ms", lists: "one far.a far.b", surveys: "one; far.a: takes 149ms; far.b: takes 1500us", ran: "one* far.a", end: "[true <nil>]"},
		{name: "or a quarter of the time so far", lists: "one far.a far.b", surveys: "one: takes 4s; far.a: takes 999ms; far.b: takes 2ms", ran: "one* far.a", end: "[true <nil>]"},
		{name: "which starts after the change's last test", lists: "one two", surveys: "one; two: takes 1s", ran: "one* two*", end: "[true <nil>]"},
		{name: "or after the first that is guessed", lists: "one two", surveys: "one: takes 1s; two: takes 1s", guessed: true, ran: "one", end: "[true <nil>]"},
		{name: "a file that is skipped whole is no test", lists: "one", surveys: "file: takes 0s, skips; one: takes 1s", ran: "file one*", end: "[true <nil>]"},
		{name: "once all is caught, only the change's own", lists: "one two far.a", state: caught, ran: "one* two*", end: "[true <nil>]"},
		{name: "a failure is not forgotten", lists: "one two", surveys: "one: fails; two", ran: "one* two*", end: "[false <nil>]"},
		{name: "a crash is no pass", lists: "one", surveys: "one; crash", ran: "one*", end: "[false <nil>]"},
		{name: "nor an empty list", end: "[false <nil>]"},
		{name: "nor one of unrelated groups", lists: "unrelated/", end: "[false <nil>]"},
		{name: "nor half a list", lists: "one, error", end: "[false broke down]"},
		{name: "nor an error", lists: "one", surveys: "error", end: "[false broke down]"},
		{name: "nor an interruption", lists: "one", surveys: "one: takes 1m", state: func(g *rig) { time.AfterFunc(time.Second, g.interrupt) }, end: "[false context canceled]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.w.lists, g.w.surveys = c.lists, c.surveys
			g.given(c.state)
			allPassed, err := g.surveyNear(g.ctx, g.w, hints{files: append(wholeFiles("code_test.sim"), change.File{Path: "far_test.sim"}), own: !c.guessed})
			g.expect("end", []any{allPassed, err}, c.end)
			ran := make([]string, len(g.tests))
			for _, known := range g.tests {
				if ran[known.rank] = known.Name; known.own {
					ran[known.rank] += "*"
				}
			}
			g.expect("ran", strings.Join(ran, " "), c.ran)
		})
	}
}

func TestListingNearTests(t *testing.T) {
	own := hints{files: wholeFiles("code_test.sim"), own: true}
	times := func(g *rig) []time.Duration {
		return []time.Duration{g.listing, g.loading, time.Duration(g.crew.startCost.Load())}
	}
	onRig(t, "shows what loading and another hand cost", func(g *rig) {
		g.w.lists = "one, takes 2s | one, takes 1s"
		must(g.tryHinted(g.ctx, own))
		g.expect("listing, loading, start", times(g), "[2s 2s 2s]")
		must(g.tryHinted(g.ctx, own))
		g.expect("after a second list", times(g), "[1s 2s 2s]")
	})
	onRig(t, "even if that is nothing", func(g *rig) {
		must(g.tryHinted(g.ctx, own))
		g.expect("the start is known", g.crew.startCost.Load(), "1")
	})
	onRig(t, "warms up every hand, any of which may fail", func(g *rig) {
		g.hire(2)
		must(g.crew.hands[0].get())
		g.w.starts, g.w.lists = "takes 1s", "one | error"
		_, err := g.tryHinted(g.ctx, own)
		g.expectEnd(err, "pending, broke down")
		g.expectRuns("list: code_test.sim (shared); survey: one (5s, shared); list: code_test.sim")
	})
}

const twoSources = `mutant a
	file other.sim
	mutant b: in g
	mutant c: in g
	test own:
	file other_test.sim
	test namesake:`

func TestWhichFunctionsCallForOtherTestFiles(t *testing.T) {
	for _, c := range []struct {
		name, suite, tried string
		state              func(*rig)
		want               string
	}{
		{name: "those that no test has come to", want: "[code_test.sim other_test.sim]"},
		{name: "not in a file that has been tried", tried: "code_test.sim", want: "[other_test.sim]"},
		{name: "not one of which any mutant has run", suite: "own: executes b", want: "[code_test.sim]"},
		{name: "or has been caught", state: func(g *rig) { g.c.Status = Killed }, want: "[code_test.sim]"},
		{name: "nor one with no live mutant", state: func(g *rig) { g.a.Status = Invalid }, want: "[other_test.sim]"},
		{name: "a function of the same name elsewhere is another", suite: "own: executes a", state: func(g *rig) { g.a.Symbol = "g" }, want: "[other_test.sim]"},
		{name: "so is another in the same file", suite: "own: executes a b", state: func(g *rig) { g.c.Symbol = "h" }, want: "[other_test.sim]"},
		{name: "none, if all have run", suite: "own: executes a c", want: "[]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.plant(twoSources, "own")
			g.saw(c.suite)
			g.given(c.state)
			g.expect("files", g.hintsBeyond(hints{files: wholeFiles(c.tried)}).paths(), c.want)
		})
	}
}

func TestOtherTestFilesFollowTheChangesOwn(t *testing.T) {
	const own = "list: code_test.sim (shared); survey: own (5s, shared)"
	for _, c := range []struct{ name, surveys, runs, end string }{
		{"and may fail", "own | other.namesake: fails", own + "; list: other_test.sim (shared); survey: other.namesake (5s, shared)", "[false <nil>]"},
		{"not if those have come to all", "own: executes a b", own, "[true <nil>]"},
		{"nor if they fail", "own: fails", own, "[false <nil>]"},
		{"nor after an error in their hunt", "own: infects a", own + "; try a: own", "[true broke down]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.plant(twoSources, "own")
			g.w.lists, g.w.surveys, g.w.tries = "own | other.namesake", c.surveys, "error"
			allPassed, err := g.tryNearTests(g.ctx)
			g.expect("end", []any{allPassed, err}, c.end)
			g.expectRuns(c.runs)
		})
	}
	onRig(t, "not if tests were only added since the last run", func(g *rig) {
		g.plant(twoSources, "own")
		g.plan.recollection = &recollection{added: g.plan.changedTests, memory: memory{Last: &lastRun{}}}
		g.w.lists = "own"
		g.expect("all passed", must(g.tryNearTests(g.ctx)), "true")
		g.expectRuns(own)
	})
	onRig(t, "one guess is not followed by another", func(g *rig) {
		g.plant(numbered("file f%[1]d.sim\nmutant m%[1]d\nfile f%[1]d_test.sim\ntest t%[1]d:", 4))
		g.w.lists = "f0.t"
		g.expect("all passed", must(g.tryNearTests(g.ctx)), "true")
		g.expectRuns("list: f0_test.sim f1_test.sim f2_test.sim (shared); survey: f0.t (5s, shared)")
	})
	for name, state := range map[string]func(*rig){
		"no test has passed under no-select": func(g *rig) { g.plant(twoSources, "own"); g.NoSelect = true },
		"nor where none is near":             nil,
	} {
		onRig(t, name, func(g *rig) {
			g.given(state)
			g.expect("all passed", must(g.tryNearTests(g.ctx)), "false")
			g.expectRuns("")
		})
	}
}

func TestAPeekAtTheSuite(t *testing.T) {
	half := make([]byte, 64<<10)
	snapshot := writeFiles(t, lang.Sources{"a_test.sim": half, "b_test.sim": half, "c_test.sim": []byte("\n")})
	withFiles := func(names ...string) func(*rig) {
		return func(g *rig) { g.plan.Project.Snapshot = snapshot; g.plan.Project.Snapshot.Files = names }
	}
	for _, c := range []struct {
		name, surveys string
		state         func(*rig)
		want          string
	}{
		{"finds it over in half a second", "one: takes 499ms", nil, "[true <nil>]"},
		{"or not", "one: takes 500500us", nil, "[false <nil>]"},
		{"ends at a failure", "one: fails; two: takes 1m", nil, "[true <nil>]"},
		{"is taken at up to 128 KiB of tests", "", withFiles("a_test.sim", "b_test.sim", "gone_test.sim"), "[true <nil>]"},
		{"and no more", "", withFiles("a_test.sim", "b_test.sim", "c_test.sim"), "[false <nil>]"},
		{"may break down", "error", nil, "[true broke down]"},
		{"or not start", "", func(g *rig) { g.w.starts = "error" }, "[false broke down]"},
		{"or be interrupted", "one", func(g *rig) { g.interrupt() }, "[false context canceled]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.w.surveys = c.surveys
			g.given(c.state)
			worth, err := g.baselineIsWorthIt(g.ctx)
			g.expect("worth a baseline, and the error", []any{worth, err}, c.want)
		})
	}
}
