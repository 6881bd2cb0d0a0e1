package catalog

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// looks matches the names of methods that by custom change nothing that lasts.
var looks = lazy.Regexp(`^(String|Error|Len|Name|Type|Kind|Bytes|Load|Lookup|Value|Unwrap|Header|R?Lock|R?Unlock|Equal|Before|After|Format|Unix|Sub|UTC|` +
	`Compare|Result|Cookies|Query|Hostname|(Get|Is|Has|Contains|Match|Find)([A-Z]\w*)?)$`)

// noteChange sets d.changes if a node of it may change what is not its own.
func (g *Graph) noteChange(d *Declaration, n ast.Node) {
	for _, assigned := range typed.Assigned(n) {
		_, whole := assigned.(*ast.Ident)
		d.changes = d.changes || g.isShared(assigned) && (!whole || typed.IsGlobal(g.Root(assigned)))
	}
	switch n := n.(type) {
	case *ast.GoStmt, *ast.SendStmt, *ast.SelectStmt:
		d.changes = true
	case *ast.UnaryExpr:
		d.changes = d.changes || n.Op == token.ARROW
	case *ast.CallExpr:
		d.changes = d.changes || g.changesShared(n)
	}
}

// spreadChanges passes that on to the callers of methods.
func (g *Graph) spreadChanges() {
	for grew := true; grew; {
		grew = false
		for _, d := range g.Declarations {
			for key := range d.uses {
				if other := g.byKey[key]; !d.changes && other != nil && other.changes && strings.Contains(key, " ") {
					d.changes, grew = true, true
				}
			}
		}
	}
}

// isShared reports whether an expression starts from a receiver, a parameter or a package's variable.
func (g *Graph) isShared(e ast.Expr) bool {
	root := g.Root(e)
	return root != nil && (root.Kind() == types.RecvVar || root.Kind() == types.ParamVar || typed.IsGlobal(root))
}

var changesArgument = lazy.Regexp(`^(delete|clear|close|copy|sort\.\w+|slices\.(Sort\w*|Reverse)|atomic\.(Add|Store)\w+)$`)

func (g *Graph) changesShared(call *ast.CallExpr) bool {
	callee := g.Callee(call)
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && g.Selections[selector] != nil {
		isOwn := callee != nil && callee.Pkg() == g.Own && keyOf(callee)[0] != ' '
		return !isOwn && g.isShared(selector.X) && !looks.MatchString(selector.Sel.Name)
	}
	return len(call.Args) > 0 && g.isShared(call.Args[0]) && changesArgument.MatchString(types.ExprString(call.Fun))
}

// Changes reports whether a function of this package assigns to anything but its own variables.
func (g *Graph) Changes(f *types.Func) bool { return g.Of(f) != nil && g.Of(f).changes }

// OnlyLooks reports whether a call of a method leaves all as it was, as far as the source or its name tells.
func (g *Graph) OnlyLooks(method *types.Func) bool {
	d := g.Of(method)
	return d != nil && !d.changes && !d.Harmful && method.Signature().Recv() != nil || looks.MatchString(method.Name())
}

var purePackages = strings.Fields("bytes errors math math/bits path reflect slices strconv strings time unicode unicode/utf8")

// IsPure reports whether an expression could be worked out twice, and nobody be the wiser.
func (g *Graph) IsPure(e ast.Expr) bool { return g.isPure(e, map[*Declaration]bool{}) }

func (g *Graph) isPure(root ast.Node, seen map[*Declaration]bool) bool {
	_, isExpression := root.(ast.Expr)
	for n := range ast.Preorder(root) {
		call, isCall := n.(*ast.CallExpr)
		var scratch Declaration
		if g.noteChange(&scratch, n); scratch.changes || isExpression && typed.Assigned(n) != nil {
			return false
		} else if !isCall || g.Types[call.Fun].IsType() || g.Types[call.Fun].IsBuiltin() || strings.HasPrefix(types.ExprString(call.Fun), "diffcatch") {
			continue
		}
		callee := g.Callee(call)
		if callee == nil {
			return false
		} else if d := g.Of(callee); d != nil && !seen[d] {
			if seen[d] = true; !g.isPure(d.Node, seen) {
				return false
			}
		} else if isMethod := callee.Signature().Recv() != nil; d == nil && (isMethod && !looks.MatchString(callee.Name()) ||
			!isMethod && (!slices.Contains(purePackages, callee.Pkg().Path()) || callee.Name() == "Sleep")) {
			return false
		}
	}
	return true
}
