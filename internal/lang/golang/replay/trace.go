package replay

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/catalog"
	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/value"
)

// place is a comparison. A side is nil unless it is a constant. The shim numbers sides from twice the place's index.
type place [2]*value.Value

// trace returns the files with code on the way to a mutant, made to report branches, comparisons and calls.
func (h *host) trace() lang.Sources {
	const most, furthestRecorded = 80, 1
	wraps, seen := map[*typed.File][]probe.Wrap{}, map[ast.Node]bool{}
	for _, d := range h.Declarations {
		usesC := slices.Contains(h.listed.CgoFiles, d.File.Path[strings.LastIndexByte(d.File.Path, '/')+1:])
		if d.File.Test || usesC || seen[d.Node] {
			continue
		}
		t := tracer{h, d.File, wraps[d.File]}
		t.catchExits(d.Node)
		if function, ok := d.Node.(*ast.FuncDecl); ok && function.Body != nil && d.Distance <= furthestRecorded {
			t.recordEntry(function, d.Object.(*types.Func))
		}
		if _, isConstant := d.Object.(*types.Const); !isConstant && (d.Distance == 0 || d.Distance < catalog.Far && len(seen) < most) {
			ast.PreorderStack(d.Node, nil, t.visit)
		}
		wraps[d.File], seen[d.Node] = t.wraps, true
	}
	sources := lang.Sources{}
	for file, all := range wraps {
		if len(all) > 0 {
			sources[file.Path] = probe.Insert(file.Source, all)
		}
	}
	return sources
}

type tracer struct {
	*host
	file  *typed.File
	wraps []probe.Wrap
}

func (t *tracer) insert(after token.Pos, text string) {
	at := t.file.Offset(after) + 1
	// A wrap that starts here and is longer would come first.
	t.wraps = append(t.wraps, probe.Wrap{Start: at - 1, End: at, After: text, Depth: -len(t.wraps)})
}

func (t *tracer) recordEntry(declaration *ast.FuncDecl, function *types.Func) {
	helper, name, parameters := "diffcatchEntered", typed.FullName(function), slices.Collect(function.Signature().Params().Variables())
	if receiver := function.Signature().Recv(); receiver != nil {
		helper, name, parameters = "diffcatchEnteredMethod", function.Name(), slices.Insert(parameters, 0, receiver)
	}
	call := fmt.Sprintf("%s(%q", helper, name)
	for _, parameter := range parameters {
		if parameter.Name() == "" || parameter.Name() == "_" {
			return
		}
		call += ", &" + parameter.Name()
	}
	t.insert(declaration.Body.Lbrace, call+");")
}

func (t *tracer) catchExits(root ast.Node) {
	for n := range ast.Preorder(root) {
		if call, ok := n.(*ast.CallExpr); ok && t.Callee(call) != nil && typed.FullName(t.Callee(call)) == "os.Exit" {
			t.wrap(call.Fun, "diffcatchExit(")
		}
	}
}

func (t *tracer) wrap(n ast.Node, before string) {
	t.wraps = append(t.wraps, probe.Wrap{Start: t.file.Offset(n.Pos()), End: t.file.Offset(n.End()), Before: before, After: ")"})
}

func (t *tracer) branch(after token.Pos) {
	t.insert(after, fmt.Sprintf("diffcatchHit(%d);", t.prober.slots.Next()))
}

func (t *tracer) visit(n ast.Node, above []ast.Node) bool {
	if e, ok := n.(ast.Expr); ok && t.Types[e].Value != nil {
		return false
	}
	switch n := n.(type) {
	case *ast.BlockStmt:
		switch above[len(above)-1].(type) {
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		default:
			t.branch(n.Lbrace)
		}
	case *ast.CaseClause:
		t.branch(n.Colon)
	case *ast.CommClause:
		t.branch(n.Colon)
	case *ast.ParenExpr:
		t.tryMutants(n)
	case *ast.BinaryExpr:
		// A probe for infection repeats the comparison that it is about.
		if last, ok := n.Y.(*ast.BinaryExpr); catalog.IsSwitch(n) || ok && catalog.IsSwitch(last) {
			return false
		} else if n.Op.Precedence() == token.EQL.Precedence() && t.isPlain(n.X) && t.isPlain(n.Y) {
			t.compare(n.X, n.Y, nil)
		}
	case *ast.SwitchStmt:
		if n.Tag != nil && t.isPlain(n.Tag) {
			t.compare(n.Tag, nil, t.casesOf(n))
		}
	case *ast.IndexExpr:
		if typed.Is[*types.Map](t.TypeOf(n.X)) && t.isPlain(n.Index) && !slices.Contains(typed.Assigned(above[len(above)-1]), ast.Expr(n)) {
			t.compare(n.Index, n.X, nil)
		}
	case *ast.CallExpr:
		t.hint(n)
	}
	return true
}

// isPlain matches a number or a text, unless it takes its type from its place, as 1<<n does.
func (t *tracer) isPlain(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if shift, ok := n.(*ast.BinaryExpr); ok && (shift.Op == token.SHL || shift.Op == token.SHR) && t.Types[shift.X].Value != nil && t.Types[shift].Value == nil {
			return false
		}
	}
	return typed.Is[*types.Basic](t.TypeOf(e)) && t.TypeOf(e).Underlying().(*types.Basic).Info()&types.IsOrdered != 0
}

func (t *tracer) casesOf(n *ast.SwitchStmt) *value.Value {
	cases := &value.Value{Kind: value.List}
	for _, clause := range n.Body.List {
		for _, e := range clause.(*ast.CaseClause).List {
			if known := t.Constant(t.TypeOf(n.Tag), t.Types[e].Value); known != nil {
				cases.Items = append(cases.Items, known)
			}
		}
	}
	return cases
}

// compare has the shim report the sides that are no constants. With no right expression, that side is the one given.
func (t *tracer) compare(left, right ast.Expr, given *value.Value) {
	at := place{nil, given}
	for side, e := range []ast.Expr{left, right} {
		if known := t.Types[e]; known.Value != nil {
			at[side] = t.Constant(known.Type, known.Value)
		} else if e != nil && !known.IsNil() {
			t.wrap(e, fmt.Sprintf("diffcatchOperand(%d, ", 2*len(t.prober.places)+side))
		}
	}
	t.prober.places = append(t.prober.places, at)
}

// compared pairs up the operands that the shim reports by side, in the order of the places.
func (p *Prober) compared(operands map[int][]*value.Value) (all []lang.Comparison) {
	for index, at := range p.places {
		left, right := operands[2*index], operands[2*index+1]
		for i := range max(len(left), len(right)) {
			c := lang.Comparison{Place: index, Left: at[0], Right: at[1]}
			if i < len(left) {
				c.Left = left[i]
			}
			if i < len(right) {
				c.Right = right[i]
			}
			if c.Left != nil && c.Right != nil && !slices.Contains(c.Right.Items, nil) {
				all = append(all, c)
			}
		}
	}
	return all
}
