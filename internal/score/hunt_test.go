package score

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

func TestWhichLeadsGoIntoATry(t *testing.T) {
	const (
		three = "one: infects a; two: infects a; three: infects a"
		quick = "g/: takes 200ms; g/one: infects a; g/two: infects a"
		slow  = "s/: takes 200ms; s/one: infects a, takes 100ms; s/two: takes 100ms"
	)
	killedBefore := func(name string) func(*rig) {
		return func(g *rig) { g.a.earlierKiller.Test, g.named("one").kills = testNamed(name), 1 }
	}
	for _, c := range []struct {
		name, suite string
		spent       time.Duration
		state       func(*rig)
		want        string
	}{
		{name: "none that cannot prove a kill", suite: "one: infects a, needy; two: infects a, excused; three: infects a; four: infects a; three: fails", want: "four"},
		{name: "the most kills first, and then the nearest", suite: "one; two; two: infects a; one: infects a; three: infects a", state: func(g *rig) { g.named("three").kills = 1 }, want: "three one two"},
		{name: "the last run's killer before all", suite: three, state: killedBefore("two"), want: "two one three"},

		{name: "as many as fit into 300 ms", suite: "one: infects a, takes 100ms; two: infects a, takes 100ms; three: infects a", spent: 100 * time.Millisecond, want: "one two"},
		{name: "or into a quarter of the suite", suite: "one: infects a, takes 1s; two: infects a, takes 1s; rest: takes 6s", want: "one two"},
		{name: "and no more", suite: "one: infects a, takes 1s; two: infects a, takes 1s; rest: takes 5s", want: "one"},
		{name: "a slow one only as the very first", suite: "one: infects a, takes 1s; two: infects a", spent: 1, want: "two"},
		{name: "or if the change wrote it, or it reads the source", suite: "one: infects a, takes 1s, own; two: reads a, takes 1s", spent: time.Minute, want: "one two"},

		{name: "of one file", suite: "one: infects a; far.two: infects a; three: infects a", want: "one three"},
		{name: "though the change wrote the first", suite: "one: infects a, own; far.two: infects a", want: "one"},
		{name: "or the second", suite: "one: infects a; far.two: infects a, own", want: "one"},

		{name: "a quick group whole", suite: quick, spent: 100 * time.Millisecond, want: "g/"},
		{name: "at any cost as the very first", suite: "g/: takes 1s; g/one: infects a", want: "g/"},
		{name: "later it gives way to a cheaper one", suite: quick + "; h/; h/one: infects a", spent: 101 * time.Millisecond, want: "h/"},
		{name: "its tests, if it fails unmutated", suite: quick, state: func(g *rig) { g.named("g/").needsContext = true }, want: "g/one g/two"},
		{name: "it does not push aside a better lead", suite: slow + "; " + quick, want: "s/one"},
		{name: "a slow group whole if its loading is infected", suite: "s/: infects a; s/one: infects a, takes 100ms", want: "s/"},
		{name: "if there is time", suite: "s/: infects a, takes 1s; s/one: takes 1s", spent: 1},
		{name: "and it has been surveyed", suite: "s/: infects a", state: func(g *rig) { g.named("s/").surveyed = false }},
		{name: "and no better lead comes first", suite: slow + "; s/: infects a; s/two: takes 100ms", state: func(g *rig) { g.named("s/one").kills = 1 }, want: "s/one"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw(c.suite)
			g.a.spent = c.spent
			g.given(c.state)
			g.expect("batch", spelt(g.nextLeads(g.a)), c.want)
		})
	}
}

func TestLeadsAreNotFollowedWhereOnlyTheSuiteCounts(t *testing.T) {
	for name, state := range map[string]func(*rig){
		"under no-select":               func(g *rig) { g.NoSelect = true },
		"after a kill was taken back":   func(g *rig) { g.a.doubted = true },
		"after the suite passed itself": func(g *rig) { g.a.passedSuite = true },
	} {
		onRig(t, name, func(g *rig) {
			g.saw("one: infects a")
			g.expect("before", g.hasLeads(g.a), "true")
			g.given(state)
			g.expect("after", g.hasLeads(g.a), "false")
		})
	}
}

func TestAHunt(t *testing.T) {
	const two = "one: infects a; two: infects a"
	for _, c := range []struct {
		name, suite, tries, runs, want string
		provisional                    bool
	}{
		{"takes its turn", "one: infects a, unseen", "", "try a: one (unseen)", "pending", true},
		{"need not repeat the first test of a file", two, "red one", "try a: one two; control: one; survey: one", "killed by one", false},
		{"but a later one", two, "red two", "try a: one two; try a: two; control: two; survey: two", "killed by two", false},
		{"and one beside another file", "one: infects a, own; far.two: infects a, own", "red one", "try a: one far.two; try a: one; control: one; survey: one", "killed by one", false},
		{"blames the first if loading fails", two, "red", "try a: one two; control: one; survey: one", "killed by one", false},
		{"goes on after a fluke", two + "; three: infects a", "red two | green", "try a: one two three; try a: two; try a: three", "pending", true},
		{"comes back to each test that stalled", two, "overdue one | overdue two | green | overdue two", "try a: one two; try a: two; try a: one; try a: two; control: two; survey: two", "timeout by two (time limit)", false},
		{"ends at an error", two, "error", "try a: one two", "pending, broke down", false},
		{"also in a proof", two, "red two | error", "try a: one two; try a: two", "pending, broke down", false},
		{"and in that of a stall", "one: infects a", "overdue one | error", "try a: one x2", "pending, broke down", false},
		{"suspects a mutant that acts at import of surviving", "load: infects a", "", "", "pending", true},
		{"but not one that was only read", "one: reads a", "", "try a: one", "pending", false},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw(c.suite)
			g.w.tries = c.tries
			g.expectEnd(g.hunt(g.ctx, g.w, g.a), c.want)
			if g.expectRuns(c.runs); g.a.Provisional != c.provisional {
				g.t.Errorf("provisional is %v", g.a.Provisional)
			}
		})
	}
}

func TestWhatATryDoesToTheLeads(t *testing.T) {
	for _, c := range []struct{ name, batch, answer, left, spent, passed, cleared string }{
		{"a pass strikes them off", "g/one g/two", "green", "h/one", "3s", "true", "false"},
		{"a failure leaves the later ones", "g/one g/two", "red g/one", "g/two h/one", "3s", "false", "false"},
		{"a stall costs none of the allowance", "g/one g/two", "overdue g/two", "h/one", "1s", "true", "false"},
		{"a group's pass clears its tests", "g/", "green", "h/one", "3s", "true", "true"},
		{"its failure uses them up", "g/", "red g/two", "h/one", "3s", "false", "false"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw("g/one: infects a; g/two: infects a; h/one: infects a")
			g.a.spent = time.Second
			batch := g.each(c.batch)
			g.noteLeads(g.a, batch, cuesOf(c.answer).outcome(), 2*time.Second)
			g.lead(g.a, batch[0])
			g.expect("left", spelt(g.a.leads), c.left)
			g.expect("spent", g.a.spent, c.spent)
			g.expect("the first has passed", g.a.hasPassed(g.named("g/one")), c.passed)
			g.expect("the batch is cleared", g.a.cleared[batch[0]], c.cleared)
		})
	}
}

func TestAHandGoesThroughTheLiveMutants(t *testing.T) {
	visit := func(g *rig, showProgress bool) (string, error) {
		var seen string
		err := g.eachAlive(g.ctx, g.crew.hands[0], func(s *suspect) bool { return !strings.Contains(seen, s.ID) }, func(_ context.Context, _ lang.Worker, s *suspect) error {
			seen += s.ID
			return nil
		}, showProgress)
		return seen, err
	}
	for _, c := range []struct {
		name  string
		state func(*rig)
		want  string
	}{
		{"in order", nil, "[abc <nil> [1/3 2/3 3/3]]"},
		{"past those that are settled or in other hands", func(g *rig) { g.a.Status, g.b.taken = Killed, true }, "[c <nil> [3/3]]"},
		{"and those that do not compile", func(g *rig) { g.w.compiles = "green | unbuildable | green" }, "[ac <nil> [1/3 2/3 3/3]]"},
		{"until the compiler breaks down", func(g *rig) { g.w.compiles = "green | error" }, "[a broke down [1/3]]"},
		{"or the worker does not start", func(g *rig) { g.w.starts = "error" }, "[ broke down []]"},
		{"or it is interrupted", func(g *rig) { g.interrupt() }, "[ context canceled []]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.plant(threeMutants)
			g.given(c.state)
			seen, err := visit(g, true)
			g.expect("mutants, error and steps", []any{seen, err, g.w.steps}, c.want)
		})
	}
	onRig(t, "it compiles each only once", func(g *rig) {
		g.plant(twoMutants)
		g.expect("error", g.checkAllCompile(g.ctx), "<nil>")
		g.expect("compiled", g.w.compiled, "[a b]")
		g.expect("visited", must(visit(g, false)), "ab")
		g.expect("compiled and steps", [][]string{g.w.compiled, g.w.steps}, "[[a b] []]")
	})
	onRig(t, "a compiler's error says nothing of the mutant", func(g *rig) {
		g.w.compiles = "unbuildable, error"
		g.expectEnd(g.checkAllCompile(g.ctx), "pending, broke down")
	})
	onRig(t, "it follows the leads that turn up meanwhile", func(g *rig) {
		g.plant(twoMutants)
		g.saw("one: infects b")
		g.w.during = func() { g.w.during = nil; g.saw("two: infects a") }
		g.expectEnd(g.followLeads(g.ctx, g.crew.hands[0]), "pending")
		g.expectRuns("try b: one; try a: two")
		g.expect("steps", g.w.steps, "[]")
	})
}

func TestHuntingDuringASurvey(t *testing.T) {
	lasting := func(span string) work {
		return func(ctx context.Context, _ lang.Worker) error { return cuesOf("").play(ctx, span) }
	}
	onRig(t, "leads gather for a quarter of a second", func(g *rig) {
		g.hire(2)
		g.saw("one: infects a")
		g.expectEnd(g.huntDuring(g.ctx, nil, func(context.Context, lang.Worker) error {
			time.Sleep(249 * time.Millisecond)
			g.expectRuns("")
			time.Sleep(time.Millisecond)
			synctest.Wait()
			g.expectRuns("try a: one (shared)")
			return nil
		}), "pending")
	})
	onRig(t, "those that are left at its end are followed with progress shown", func(g *rig) {
		g.saw("one: infects a")
		g.expectEnd(g.huntDuring(g.ctx, nil, lasting("1s")), "pending")
		g.expectRuns("try a: one")
		g.expect("steps", g.w.steps, "[1/1]")
	})
	for name, state := range map[string]func(*rig){
		"an error in a hunt ends it":    func(g *rig) { g.saw("one: infects a") },
		"as does one in a run ahead":    func(g *rig) { g.a.Provisional, g.a.infectedOutside, g.headStart.open = true, true, true },
		"and one in a hunt at its end":  func(g *rig) { g.saw("one: infects a"); g.hire(1) },
		"and one in starting the hands": func(g *rig) { g.w.starts = "error" },
	} {
		onRig(t, name, func(g *rig) {
			g.hire(2)
			g.w.tries = "error"
			g.given(state)
			g.expectEnd(g.huntDuring(g.ctx, nil, lasting("1s")), "pending, broke down")
		})
	}
	for _, c := range []struct {
		name                     string
		whole, used, provisional bool
		want                     string
	}{
		{"a hand that would wait for a run ahead takes the next", true, true, true, "survived (suite)"},
		{"not before the baseline is whole", false, true, true, "pending"},
		{"nor if there was no such run", true, false, true, "pending"},
		{"nor for a mutant that may not need the suite", true, true, false, "pending"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.saw("load: infects a")
			g.whole, g.headStart.used, g.a.Provisional = c.whole, c.used, c.provisional
			g.expectEnd(g.huntDuring(g.ctx, nil, lasting("1s")), c.want)
			g.expect("steps", g.w.steps, "[]")
		})
	}
}
