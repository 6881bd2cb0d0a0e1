package mutate

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Go refuses an import or a local variable that nothing uses, so a change may break code that is far from it.

// stretch runs from a name's first use to its last.
type stretch struct{ first, last token.Pos }

// uses maps such names, by where they are declared, to where they are used. All clauses of a type switch share one.
type uses map[token.Pos]stretch

func usesIn(n ast.Node, info *types.Info) uses {
	found, assigned := uses{}, map[ast.Node]bool{}
	for n := range ast.Preorder(n) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				assigned[ast.Unparen(target)] = n.Tok == token.ASSIGN || n.Tok == token.DEFINE
			}
		case *ast.RangeStmt:
			assigned[ast.Unparen(n.Key)], assigned[ast.Unparen(n.Value)] = true, true
		case *ast.Ident:
			if object := info.Uses[n]; needsUse(object) && !assigned[n] {
				if known, ok := found[object.Pos()]; ok {
					found[object.Pos()] = stretch{known.first, n.Pos()}
				} else {
					found[object.Pos()] = stretch{n.Pos(), n.Pos()}
				}
			}
		}
	}
	return found
}

func needsUse(object types.Object) bool {
	variable, _ := object.(*types.Var)
	_, imported := object.(*types.PkgName)
	return imported || variable != nil && variable.Kind() == types.LocalVar
}

// usedOnlyIn lists the names from outside a node that nothing else in the file uses.
func (f *file) usedOnlyIn(n ast.Node) (names []token.Pos) {
	if f.uses == nil {
		f.uses = usesIn(f.File, f.info)
	}
	for name := range usesIn(n, f.info) {
		if all := f.uses[name]; name < n.Pos() && n.Pos() <= all.first && all.last < n.End() {
			names = append(names, name)
		}
	}
	return names
}

func (u uses) hasAll(names []token.Pos) bool {
	for _, name := range names {
		if _, used := u[name]; !used {
			return false
		}
	}
	return true
}
