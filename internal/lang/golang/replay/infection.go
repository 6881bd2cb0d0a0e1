package replay

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strconv"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/catalog"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
)

// A score takes most mutants for infected wherever they run. A search does far better if it knows for which probes a
// mutated condition comes out otherwise. So where that is harmless, a guided probe works out both forms.

// trial has the slot that is marked when both forms of a mutant's condition are worked out. The next one is if they differ.
type trial struct {
	id   string
	slot int
}

// tryMutants takes an expression that may be a condition with its switches, as in (off && (original) || on && (mutated)).
func (t *tracer) tryMutants(n *ast.ParenExpr) {
	var mutated []*ast.BinaryExpr
	rest, _ := n.X.(*ast.BinaryExpr)
	for ; rest != nil && rest.Op == token.LOR; rest, _ = rest.X.(*ast.BinaryExpr) {
		choice, _ := rest.Y.(*ast.BinaryExpr)
		if mutated = append(mutated, choice); choice == nil || switchIn(choice) == 0 {
			return
		}
	}
	if len(mutated) == 0 || rest == nil || !t.IsPure(rest.Y) {
		return
	}
	before := ""
	for _, choice := range mutated {
		for id, number := range t.prober.switches {
			if number == switchIn(choice) && t.IsPure(choice.Y) {
				t.prober.trials = append(t.prober.trials, trial{id, t.prober.slots.Next()})
				before += fmt.Sprintf("diffcatchTry(%d, func() bool { return %s != %s }) > 0 && ", t.prober.slots.Next()-1, t.file.Text(rest.Y), t.file.Text(choice.Y))
			}
		}
	}
	t.wraps = append(t.wraps, probe.Wrap{Start: t.file.Offset(n.Pos()), End: t.file.Offset(n.End()), Before: "(" + before, After: ")"})
}

// switchIn returns n for `diffcatchActive == n && ...`, and 0 for anything else.
func switchIn(choice *ast.BinaryExpr) (number int) {
	if test, ok := choice.X.(*ast.BinaryExpr); ok && catalog.IsSwitch(test) && test.Op == token.EQL {
		number, _ = strconv.Atoi(test.Y.(*ast.BasicLit).Value)
	}
	return number
}

// reach is what some marks stand for, less the infections that a trial has ruled out.
func (p *Prober) reach(marks []int) lang.Reach {
	reach := p.slots.Reach(marks)
	for _, t := range p.trials {
		if slices.Contains(marks, t.slot) && !slices.Contains(marks, t.slot+1) {
			reach.Infected = slices.DeleteFunc(reach.Infected, func(id string) bool { return id == t.id })
		}
	}
	return reach
}
