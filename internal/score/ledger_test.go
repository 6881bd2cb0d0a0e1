package score

import (
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

func TestWhichTestsBecomeLeads(t *testing.T) {
	for _, c := range []struct {
		name, suite string
		state       func(*rig)
		want        string
	}{
		{name: "those that pass and are infected or read the source", suite: "one: infects a; two: reads a; runs: executes a; bad: infects a, fails; off: infects a, skips", want: "one two"},
		{name: "each once", suite: "one: infects a; two: infects a; one: infects a; two: infects a", want: "one two"},
		{name: "also one that an earlier survey saw unaffected", suite: "one; two: infects a; one: infects a; two: infects a", want: "two one"},
		{name: "none for a mutant that is settled", suite: "one: infects a", state: func(g *rig) { g.a.Status = Killed }},
		{name: "nor in a group that it has passed", suite: "g/one: infects a; h/one: infects a", state: func(g *rig) { g.a.clearGroup(g.named("g/")) }, want: "h/one"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.given(c.state)
			g.saw(c.suite)
			g.expect("leads", spelt(g.a.leads), c.want)
		})
	}
	onRig(t, "no more than a thousand", func(g *rig) {
		g.a.leads = make([]*test, 999)
		g.saw("one: infects a; two: infects a")
		g.expect("the last", spelt(g.a.leads[999:]), "one")
	})
	onRig(t, "not one that has not run", func(g *rig) {
		g.lead(g.a, g.named("new"))
		g.expect("leads and queue", []int{len(g.a.leads), len(g.led)}, "[0 0]")
	})
}

func TestMutantsQueueForTheirLeads(t *testing.T) {
	onRig(t, "once each, in source order, while they have some", func(g *rig) {
		queue := func() (ids string) {
			for _, s := range g.withLeads() {
				ids += s.ID
			}
			return ids
		}
		g.plant(threeMutants)
		g.saw("one: infects c; two: infects a c; three: infects b")
		g.expect("queue", queue(), "abc")
		held := g.withLeads()
		g.a.leads = nil
		g.decide(g.b, Killed, "")
		g.expect("with leads used up", queue(), "c")
		g.saw("four: infects a b c")
		g.expect("with a new one", queue(), "ac")
		g.expect("a hand's own list", []string{held[0].ID, held[1].ID, held[2].ID}, "[a b c]")
	})
}

func TestWhatAMutantHasYetToPass(t *testing.T) {
	onRig(t, "each group that it infects or that reads it", func(g *rig) {
		g.saw("g/one: infects a; g/two: infects a; h/one: reads a; i/one: executes a; j/one: infects a")
		g.expect("open", spelt(g.a.openGroups()), "g/ j/ h/")
		g.a.clearGroup(g.named("g/"))
		g.expect("after one", []any{spelt(g.a.openGroups()), g.a.isCleared(), spelt(g.a.leads)}, "[j/ h/ false h/one j/one]")
		g.a.clearGroup(g.named("j/"))
		g.expect("cleared", g.a.isCleared(), "true")
	})
	onRig(t, "with no groups, each test", func(g *rig) {
		g.saw("one: infects a")
		g.expect("before", []any{len(g.a.openGroups()), g.a.isCleared()}, "[0 false]")
		g.a.cleared[g.named("one")] = true
		g.expect("after", g.a.isCleared(), "true")
	})
}

func TestTheLedgerSumsUp(t *testing.T) {
	onRig(t, "each test's latest time, and no group's", func(g *rig) {
		g.saw("g/one: takes 1s; g/: takes 1m; g/two: takes 2s; g/one: takes 4s")
		g.expect("elapsed and set-up", []time.Duration{g.elapsed, g.setUp}, "[6s 1s]")
	})
	onRig(t, "the tests whose latest run failed", func(g *rig) {
		g.saw("one: fails; two: fails; one: fails")
		g.expect("failing", g.failing, "2")
		g.saw("one")
		g.expect("after one has passed", g.sawFailure(), "true")
		g.saw("two: skips")
		g.expect("after the other was skipped", g.sawFailure(), "false")
	})
	onRig(t, "the greatest contact that was ever seen", func(g *rig) {
		g.saw("load: unseen; load: shares; load; one: shares; one")
		if g.contact != lang.Shared || g.loadContact != lang.Unseen || g.mostContact != lang.Shared || g.named("one").contact != lang.Shared {
			g.t.Errorf("got %v", []lang.Contact{g.contact, g.loadContact, g.mostContact, g.named("one").contact})
		}
	})
	onRig(t, "each excused test once, with the latest reason", func(g *rig) {
		g.excuse(g.named("one"), "broken", false)
		g.excuse(g.named("one"), "shaky", true)
		g.expect("excused", []any{g.excused, *g.named("one").excused}, "[[one] {one shaky true}]")
	})
	onRig(t, "whether any mutant is alive, wherever it stands", func(g *rig) {
		g.plant(twoMutants)
		for _, alive := range []*suspect{g.b, g.a, g.b} {
			g.a.Status, g.b.Status = Killed, Killed
			g.expect("with none", g.anyAlive(), "false")
			alive.Status = Pending
			g.expect("with "+alive.ID, g.anyAlive(), "true")
		}
	})
	onRig(t, "a verdict is final, and of this run", func(g *rig) {
		g.a.Provisional, g.a.Cached = true, true
		g.decide(g.a, Survived, "why")
		g.expect("provisional and cached", []bool{g.a.Provisional, g.a.Cached}, "[false false]")
	})
	onRig(t, "in gaps of its own, since a run may start over", func(g *rig) {
		g.plant("syntax: doubtful")
		g.gaps[0].Broken = false
		g.expect("the plan's", g.plan.Gaps[0].Broken, "true")
	})
}

func TestWhatLoadingStartsCountsOnlyForAMutantThatIsLoadedAnew(t *testing.T) {
	for load, want := range map[string]lang.Contact{"executes a": lang.Private, "infects a": lang.Unseen, "reads a": lang.Unseen} {
		onRig(t, load, func(g *rig) {
			g.saw("load: unseen, " + load + "; one")
			if got := g.contactWith(g.a, g.suite); got != want {
				g.t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}
