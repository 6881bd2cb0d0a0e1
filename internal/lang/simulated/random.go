package simulated

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Random writes a small project in which some test passes, and for which no verdict may differ from the oracle's.
// A test may fail, always or once. With masks, an earlier test may hide a kill, which only a run of the whole suite finds out.
func Random(random *rand.Rand, masks bool) string {
	g := &generator{Rand: random, masks: masks}
	suite := g.oneOf("groups", "groups", "groups", "groups, reused", "unbranching", "", "", "")
	g.line("suite: %s", suite)
	for i := range 1 + g.IntN(6) {
		id, kind := fmt.Sprintf("m%d", i), g.oneOf("", "", "", "", "", "", "", "skips-effect", "skips-effect", "invalid", "ignored")
		if g.ids = append(g.ids, id); kind == "skips-effect" {
			g.maskable = append(g.maskable, id)
		}
		g.line("mutant %s: %s", id, kind)
	}
	var earlier []string
	for i, file := range []string{TestFile, "more_test.sim", "other_test.sim"}[:1+g.IntN(3)] {
		g.line("file %s", file)
		if strings.Contains(suite, "groups") {
			earlier = nil
		}
		if g.IntN(4) == 0 {
			g.line("load: %s %s, takes %s", g.oneOf("executes", "executes", "infects", "taints", "taints", "kills"), g.oneOf(g.ids...), g.time())
		}
		for j := range 1 + g.IntN(4) {
			name := fmt.Sprintf("t%d%d", i, j)
			g.line("test %s: takes %s, %s", name, g.time(), g.test(earlier, i+j == 0))
			earlier = append(earlier, name)
		}
	}
	return g.text.String()
}

type generator struct {
	*rand.Rand
	masks         bool
	ids, maskable []string
	text          strings.Builder
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.text, format+"\n", args...) }

func (g *generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

// time is short where there are masks, since only so much is spent on looking behind them.
func (g *generator) time() string {
	if g.masks {
		return g.oneOf("1ms", "5ms")
	}
	return g.oneOf("1ms", "1ms", "10ms", "80ms", "400ms", "2s")
}

func (g *generator) test(earlier []string, mustPass bool) string {
	usual := g.clauses("executes", "executes", "infects", "infects", "infects", "taints", "taints", "notices", "notices", "kills", "kills", "slows", "hangs", "loops")
	mild := g.clauses("executes", "infects")
	kind := g.IntN(16)
	if mustPass || kind < 4 && len(earlier) == 0 {
		return usual
	}
	switch kind {
	case 0:
		return fmt.Sprintf("fails; after %s: %s", g.oneOf(earlier...), usual)
	case 1:
		return fmt.Sprintf("%s; after %s: %s", mild, g.oneOf(earlier...), usual)
	case 2, 3:
		if g.masks && len(g.maskable) > 0 {
			return fmt.Sprintf("kills %[1]s; after %[2]s: infects %[1]s", g.oneOf(g.maskable...), g.oneOf(earlier...))
		}
	case 4:
		return g.oneOf("fails", "skips", "flaky "+strings.Repeat("p", g.IntN(5))+"f") + ", " + mild
	case 5, 6:
		return g.oneOf("shares", "unseen", "varies") + ", " + usual
	case 7:
		return fmt.Sprintf("%[1]s %[2]s, executes %[2]s", g.oneOf("reads", "rejects"), g.oneOf(g.ids...))
	}
	return usual
}

func (g *generator) clauses(verbs ...string) string {
	var clauses []string
	for _, id := range g.ids {
		if g.IntN(5) < 2 {
			clauses = append(clauses, g.oneOf(verbs...)+" "+id)
		}
	}
	return strings.Join(clauses, ", ")
}
