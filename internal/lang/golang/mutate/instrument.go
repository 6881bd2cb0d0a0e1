package mutate

import (
	"fmt"
	"go/ast"
	"go/token"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
)

// Instrumented is a target in the forms that tests are built from. Both need the shim in their package.
type Instrumented struct {
	// Probed reports reach. Switched does too, and has each mutant in Switches behind its number.
	Probed, Switched []byte
	Switches         map[string]int
	// AtStart lists the mutants that are in no function, and so count as run by every program that has the package.
	AtStart []string
}

// mostCopied bounds the bytes that switches add to a file, and so the compiler's memory. Later mutants get builds of their own.
const mostCopied = 8 << 20

// Instrument adds a target's slots to table. A mutant's number is that of a slot too, and so never 0.
func (p *Package) Instrument(target lang.Target, table *probe.Table) Instrumented {
	result := Instrumented{Switches: map[string]int{}}
	f := p.fileOf(target)
	var probes, switches []probe.Wrap
	var regions []region
	copied := 0
	choices, executed := map[region][]choice{}, map[ast.Node]int{}
	for _, m := range target.Mutants {
		e, number := p.edits[m.ID], table.Next()
		if m.Written() {
			e = f.written(m)
		}
		if r, ok := e.region(); ok && copied < mostCopied {
			copied += int(r.to-r.from) - int(e.to-e.from)
			if choices[r] == nil {
				regions = append(regions, r)
			}
			choices[r], result.Switches[m.ID] = append(choices[r], choice{e, number}), number
		}
		if e.outermostFunction() == nil {
			result.AtStart = append(result.AtStart, m.ID)
			continue
		}
		anchor := e.anchor()
		if _, placed := executed[anchor.node()]; !placed {
			executed[anchor.node()] = table.Next()
			probes = append(probes, anchor.executionProbe(executed[anchor.node()]))
		}
		slots := probe.Slots{Executed: executed[anchor.node()], Infected: executed[anchor.node()]}
		if w, ok := e.infectionProbe(number); ok {
			slots.Infected, probes = number, append(probes, w)
		}
		table.Assign(m.ID, slots)
	}
	for _, r := range regions {
		switches = append(switches, f.wrap(r, choices[r]))
	}
	result.Probed = probe.Insert(f.source, probes)
	result.Switched = probe.Insert(f.source, append(switches, probes...))
	return result
}

// anchor is the site at which to note that an edit's node runs: one that is evaluated whenever the node is.
func (e *edit) anchor() site {
	anchor, _ := e.closest(func(s site) bool {
		if parent, ok := s.parent().(*ast.BinaryExpr); ok && parent.Y == s.node() && (parent.Op == token.LAND || parent.Op == token.LOR) {
			return !s.within(func(s site) bool {
				value, _ := s.node().(ast.Expr)
				return s.info.Types[value].Value != nil && value != parent.Y
			})
		}
		// A goto would jump past a probe in front of its label.
		return s.isCondition() || s.inList() && (!is[*ast.LabeledStmt](s) || !s.hasGoto()) || is[*ast.BlockStmt](s) && isFunction(s.parent())
	})
	return anchor
}

func (s site) executionProbe(slot int) probe.Wrap {
	w := probe.Wrap{Start: s.offset(s.node().Pos()), End: s.offset(s.node().End())}
	switch {
	case s.inList():
		w.Before, w.Depth = fmt.Sprintf("diffcatchHit(%d); ", slot), 1
	case is[*ast.BlockStmt](s):
		w.Start, w.End, w.Before, w.Depth = w.Start+1, w.End-1, fmt.Sprintf("diffcatchHit(%d); ", slot), -1
	default:
		// The result of a comparison has no type, and so suits a condition of any.
		w.Before, w.After, w.Depth = fmt.Sprintf("(diffcatchHit(%d) > 0 && (", slot), "))", 5
	}
	return w
}

// infectionProbe works out both forms of a comparison, where that is harmless, to see whether they ever differ.
func (e *edit) infectionProbe(slot int) (probe.Wrap, bool) {
	at := e.site
	if e.operator == "number" {
		at = at.up()
	}
	n, ok := at.node().(*ast.BinaryExpr)
	if !ok || e.operator != "number" && (e.operator != "comparison" || n.Op == token.EQL || n.Op == token.NEQ) ||
		comparisonSwaps[n.Op.String()] == "" || e.validity != valid || !e.isPure(n) || e.info.Types[n].Value != nil || strings.Contains(e.text(n), "\n") {
		return probe.Wrap{}, false
	}
	differ := fmt.Sprintf("((%s) != (%s) && diffcatchHit(%d) < 0 || ", e.text(n), e.splice(n.Pos(), n.End(), e.change), slot)
	return probe.Wrap{Start: e.offset(n.Pos()), End: e.offset(n.End()), Before: differ, After: ")", Depth: 6}, true
}
