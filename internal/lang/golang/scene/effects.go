package scene

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
)

// kindOf takes a step for quiet if it assigns only to what it declares, and passes no earlier object to what may change it.
func (f *flattener) kindOf(n ast.Node) stepKind {
	for _, assigned := range typed.Assigned(n) {
		if name, ok := assigned.(*ast.Ident); !ok || f.Defs[name] == nil && name.Name != "_" && (f.local(name) == nil || f.TypeOf(name) != typed.Error) {
			return acting
		}
	}
	kind := quiet
	ast.Inspect(n, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if ok && !f.Types[call.Fun].IsType() && !f.Types[call.Fun].IsBuiltin() {
			callee := f.Callee(call)
			isGlobal := callee != nil && callee.Pkg() != nil && (callee.Pkg().Path() == "os" || f.Changes(callee) && callee.Signature().Recv() == nil)
			if isGlobal || (callee == nil || !f.OnlyLooks(callee)) && len(f.objectsIn(call)) > 0 {
				kind = acting
			}
		}
		_, isFunction := n.(*ast.FuncLit)
		return !isFunction
	})
	return kind
}

// objectsIn lists the variables that a node could change through a reference. A table's row is taken to stay as it is.
func (f *flattener) objectsIn(n ast.Node) (objects []*variable) {
	add := func(v *variable) {
		if v != nil && !slices.Contains(objects, v) {
			objects = append(objects, v)
		}
	}
	ast.Inspect(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				add(f.variables[f.Root(n.X)])
			}
		case *ast.Ident:
			if v := f.variables[f.local(n)]; v != nil && !typed.Is[*types.Basic](v.Type()) && v.Type() != typed.Error {
				add(v)
			}
		case ast.Expr:
			_, isCall := n.(*ast.CallExpr)
			_, isOperation := n.(*ast.BinaryExpr)
			return isCall || isOperation || !typed.Is[*types.Basic](f.TypeOf(n))
		}
		return true
	})
	return objects
}

// computes reports whether a node may run any of the project's code, or use what that has made.
func (f *flattener) computes(n ast.Node) (found bool) {
	ast.Inspect(n, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok && !f.Types[call.Fun].IsType() {
			callee := f.Callee(call)
			found = found || callee == nil && !f.Types[call.Fun].IsBuiltin() || callee != nil && f.InProject(callee.Pkg())
		}
		name, _ := n.(*ast.Ident)
		v := f.variables[f.local(name)]
		found = found || v != nil && !f.table.binds(v) && f.isTouched(v)
		_, isFunction := n.(*ast.FuncLit)
		return !isFunction
	})
	return found
}

// isTouched reports whether a variable may hold anything but the literal that it was given.
func (f *flattener) isTouched(v *variable) bool {
	return slices.ContainsFunc(f.steps, func(st step) bool {
		return slices.Contains(st.reads, v) || slices.Contains(st.declares, v) && containsCall(f.Package, st.node)
	})
}

func containsCall(p *typed.Package, n ast.Node) bool {
	for inner := range ast.Preorder(n) {
		if call, ok := inner.(*ast.CallExpr); ok && !p.Types[call.Fun].IsType() && !p.Types[call.Fun].IsBuiltin() {
			return true
		}
	}
	return false
}
