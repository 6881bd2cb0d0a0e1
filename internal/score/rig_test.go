package score

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang/simulated"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// A scenario tests a whole score. A rig tests one step of it, from a state and on answers that the test dictates.

// rig is a run on a fake clock, with one hand and the mutant a unless a test asks for more.
type rig struct {
	*run
	t         *testing.T
	ctx       context.Context
	interrupt func()
	w         *puppet
	a, b, c   *suspect
}

func onRig(t *testing.T, name string, use func(g *rig)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			g := &rig{t: t, w: &puppet{}}
			g.ctx, g.interrupt = context.WithTimeout(t.Context(), 10*time.Minute)
			defer g.interrupt()
			g.plant("mutant a")
			use(g)
			if turn := g.w.turn(); turn != "" {
				t.Errorf("a turn was never ended: %s", turn)
			}
		})
	})
}

const twoMutants, threeMutants = "mutant a\nmutant b", "mutant a\nmutant b\nmutant c"

// plant starts anew with another project.
func (g *rig) plant(project string, changedTests ...string) {
	g.run = newRun(planOf(&simulated.Language{Files: simulated.Files(project)}, changedTests...), Options{Progress: g.w})
	g.a, g.b, g.c = g.byID["a"], g.byID["b"], g.byID["c"]
	g.hire(1)
}

func (g *rig) hire(hands int) {
	g.crew = newCrew(nil, g.w, hands, nil)
	for _, h := range g.crew.hands {
		h.box = &sandbox.Box{}
	}
	g.w.crew = g.crew
}

// saw enters a survey in the ledger. It is written as for a puppet, and a test in it may also be "own", "excused" or "needy".
func (g *rig) saw(survey string) {
	for name, is := range entriesOf(survey) {
		if name == "load" {
			g.recordOutside(is.outside())
			continue
		}
		t := g.record(is.observation(name))
		g.suite, t.own, t.needsContext, t.surveyed = append(g.suite, t), is.has("own"), is.has("needy"), t.IsGroup()
		if t.group != nil && !t.IsGroup() {
			t.group.members = append(t.group.members, t)
		}
		if is.has("excused") {
			g.excuse(t, "", false)
		}
	}
}

// given makes a case's own changes to the state, if it has any.
func (g *rig) given(change func(*rig)) {
	if change != nil {
		change(g)
	}
}

func (g *rig) dropLeads() {
	for _, s := range g.suspects {
		s.leads = nil
	}
}

func (g *rig) named(name string) *test { return g.test(testNamed(name)) }

// each returns nil, which is the whole suite, for "suite".
func (g *rig) each(names string) (tests []*test) {
	for name := range strings.FieldsSeq(strings.TrimPrefix(names, "suite")) {
		tests = append(tests, g.named(name))
	}
	return tests
}

func (g *rig) expect(what string, got any, want string) {
	g.t.Helper()
	expect(g.t, what, got, want)
}

// expectRuns checks the worker's log, in which x3 stands for three runs that are alike.
func (g *rig) expectRuns(want string) {
	g.t.Helper()
	g.w.mu.Lock()
	defer g.w.mu.Unlock()
	var lines []string
	for rest := g.w.log; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n] == rest[0] {
			n++
		}
		lines, rest = append(lines, strings.TrimSuffix(fmt.Sprintf("%s x%d", rest[0], n), " x1")), rest[n:]
	}
	g.expect("runs", strings.Join(lines, "; "), want)
}

// expectEnd checks where a mutant stands after a step, as in "killed by one" or "pending, broke down".
func (g *rig) expectEnd(err error, want string) {
	g.t.Helper()
	v := *g.a.Verdict
	if g.a.killer != nil {
		v.KilledBy = g.a.killer.Name
	}
	got := strings.TrimPrefix(verdictsOf(&Result{Verdicts: []Verdict{v}}), "a ")
	if err != nil {
		got += ", " + err.Error()
	}
	g.expect("end", got, want)
}

func spelt(tests []*test) string { return strings.Join(namesOf(neutral(tests)), " ") }
