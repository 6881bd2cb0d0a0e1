package scene

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
)

// speller copies a test's source into another file.
type speller struct {
	*Scene
	scope *typed.Scope
	// name is that of a variable there.
	name func(*variable) string
	// replace returns other text for a node, or "".
	replace func(*step, ast.Node) string
}

// copy is a node's source with the names that the other file needs, and with the replacements made.
func (sp speller) copy(st *step, n ast.Node) string { return sp.copyFrom(st, n, true) }

func (sp speller) copyFrom(st *step, root ast.Node, replacesRoot bool) string {
	f := sp.graph.FileOf(root.Pos())
	var text strings.Builder
	copied := f.Offset(root.Pos())
	ast.PreorderStack(root, nil, func(n ast.Node, above []ast.Node) bool {
		other := ""
		if n != root || replacesRoot {
			other = sp.replace(st, n)
		}
		if other == "" {
			other = sp.rename(st, n, above)
		}
		if other != "" {
			text.WriteString(string(f.Source[copied:f.Offset(n.Pos())]) + other)
			copied = f.Offset(n.End())
		}
		return other == ""
	})
	return strings.ReplaceAll(text.String()+string(f.Source[copied:f.Offset(root.End())]), "\r\n", "\n")
}

func (sp speller) rename(st *step, n ast.Node, above []ast.Node) string {
	switch n := n.(type) {
	case *ast.SelectorExpr:
		if name, ok := n.X.(*ast.Ident); ok {
			if _, isPackage := sp.graph.Uses[name].(*types.PkgName); isPackage {
				return sp.scope.Object(sp.graph.Uses[n.Sel])
			}
		}
	case *ast.Ident:
		o := sp.graph.Uses[n]
		if v := st.bound[n]; v != nil {
			return sp.name(v)
		} else if v, ok := o.(*types.Var); ok && isTest(v) && (v.Pos() < st.node.Pos() || v.Pos() > st.node.End()) {
			return "t"
		} else if typed.IsGlobal(o) {
			return sp.scope.Object(o)
		}
	case *ast.BranchStmt:
		for _, outer := range above {
			switch outer.(type) {
			case *ast.ForStmt, *ast.RangeStmt:
				return ""
			case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
				if n.Tok != token.CONTINUE {
					return ""
				}
			}
		}
		return "return" // It left the table's loop.
	}
	return ""
}

// assignment is a statement that gives variables their values, taken apart. It reports false for any other.
func assignment(n ast.Node) (left, right []ast.Expr, ok bool) {
	if statement, isAssignment := n.(*ast.AssignStmt); isAssignment && (statement.Tok == token.DEFINE || statement.Tok == token.ASSIGN) {
		return statement.Lhs, statement.Rhs, true
	} else if specs := variablesOf(n); len(specs) == 1 && specs[0].Type == nil {
		for _, name := range specs[0].Names {
			left = append(left, name)
		}
		return left, specs[0].Values, true
	}
	return nil, nil, false
}

func (sp speller) list(st *step, expressions []ast.Expr) string {
	var texts []string
	for _, e := range expressions {
		texts = append(texts, sp.copy(st, e))
	}
	return strings.Join(texts, ", ")
}
