package scene

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

var (
	reports          = lazy.Regexp(`^(Error|Fatal|Fail|Log)`)
	assertionPackage = lazy.Regexp(`(/assert|/require|quicktest|/qt|matryer/is|gomega|/must|shoenig/test)$`)
	assertionHelper  = lazy.Regexp(`^(?i:assert|check|expect|verify|require|ensure|equal|compare|same)`)
	comparison       = lazy.Regexp(`Diff|Equal|^Compare$`)
	wantsNoError     = lazy.Regexp(`(?i)^(assert|require)?(NoErr|Nil)`)
)

// testMethod names the method of the test that a call is of, or is "".
func (f *flattener) testMethod(call *ast.CallExpr) string {
	if call != nil {
		if callee := f.Callee(call); callee != nil && callee.Pkg() != nil && callee.Pkg().Path() == "testing" && callee.Signature().Recv() != nil {
			return callee.Name()
		}
	}
	return ""
}

func (f *flattener) isAssertion(call *ast.CallExpr) bool {
	if call == nil || f.Callee(call) == nil || f.Callee(call).Pkg() == nil {
		return false
	}
	callee := f.Callee(call)
	takesTest := slices.ContainsFunc(call.Args, func(argument ast.Expr) bool { return f.Root(argument) != nil && isTest(f.Root(argument)) })
	return reports.MatchString(f.testMethod(call)) || assertionPackage.MatchString(callee.Pkg().Path()) && callee.Name() != "New" ||
		takesTest && assertionHelper.MatchString(callee.Name())
}

// isComparison matches a call that only holds a result against what the test expects.
func (f *flattener) isComparison(call *ast.CallExpr) bool {
	callee := f.Callee(call)
	if callee == nil || callee.Signature().Recv() != nil {
		return false
	}
	own := f.Of(callee)
	return (!f.InProject(callee.Pkg()) || own != nil && own.File.Test) && (comparison.MatchString(callee.Name()) || assertionHelper.MatchString(callee.Name()))
}

// asserts reports whether a statement has an assertion or a subtest in it.
func (f *flattener) asserts(n ast.Node) bool {
	for inner := range ast.Preorder(n) {
		if call, _ := inner.(*ast.CallExpr); f.isAssertion(call) || f.testMethod(call) == "Run" {
			return true
		}
	}
	return false
}

// onlyAsserts reports whether a compound statement does nothing but look at values and report on them.
func (f *flattener) onlyAsserts(n ast.Stmt) bool {
	only := f.asserts(n)
	ast.Inspect(n, func(inner ast.Node) bool {
		switch inner := inner.(type) {
		case *ast.ExprStmt:
			call, _ := inner.X.(*ast.CallExpr)
			only = only && (f.isAssertion(call) || f.testMethod(call) != "")
		case *ast.AssignStmt:
			first, ok := n.(*ast.IfStmt)
			only = only && (inner.Tok == token.DEFINE || ok && first.Init == inner)
		case *ast.GoStmt, *ast.DeferStmt, *ast.SendStmt, *ast.SelectStmt:
			only = false
		}
		_, isExpression := inner.(ast.Expr)
		return !isExpression
	})
	return only
}

// assertion keeps of one only what it computes.
func (f *flattener) assertion(statement ast.Stmt) {
	switch n := statement.(type) {
	case *ast.ExprStmt:
		call := n.X.(*ast.CallExpr)
		f.watch(call.Args...)
		if wantsNoError.MatchString(f.Callee(call).Name()) && len(call.Args) > 0 {
			f.guardWith(call.Args[min(1, len(call.Args)-1)])
		}
	case *ast.IfStmt:
		f.walk([]ast.Stmt{n.Init})
		f.watch(n.Cond)
		if test, ok := n.Cond.(*ast.BinaryExpr); ok && test.Op == token.NEQ && f.Types[test.Y].IsNil() && len(n.Body.List) > 0 {
			if first, ok := n.Body.List[0].(*ast.ExprStmt); ok && f.asserts(first) {
				f.guardWith(test.X)
			}
		}
		f.walk([]ast.Stmt{n.Body, n.Else})
	case *ast.SwitchStmt:
		f.walk([]ast.Stmt{n.Init})
		f.watch(n.Tag)
		for _, clause := range n.Body.List {
			f.watch(clause.(*ast.CaseClause).List...)
			f.walk(clause.(*ast.CaseClause).Body)
		}
	}
}

// guardWith notes that the test wants no error from the step that gave one.
func (f *flattener) guardWith(e ast.Expr) {
	name, _ := e.(*ast.Ident)
	v := f.variables[f.local(name)]
	for i := range f.steps {
		if st := &f.steps[i]; f.TypeOf(e) == typed.Error && slices.Contains(st.declares, v) {
			st.guard = v
		} else if f.TypeOf(e) == typed.Error && st.node == e {
			st.guard = &variable{types.NewVar(token.NoPos, nil, "err", typed.Error)}
		}
	}
}

// watch adds a step for each value that some conditions are about.
func (f *flattener) watch(conditions ...ast.Expr) {
	for _, condition := range conditions {
		switch e := ast.Unparen(condition).(type) {
		case nil, *ast.FuncLit, *ast.CompositeLit:
		case *ast.BinaryExpr:
			f.watch(e.X, e.Y)
		case *ast.UnaryExpr:
			if e.Op == token.NOT {
				f.watch(e.X)
			} else {
				f.watchWhole(e)
			}
		case *ast.CallExpr:
			callee := f.Callee(e)
			if f.Types[e.Fun].IsBuiltin() || f.isComparison(e) || f.isAssertion(e) || callee != nil && callee.Signature().Recv() == nil && !f.InProject(callee.Pkg()) {
				f.watch(e.Args...)
			} else {
				f.watchWhole(e)
			}
		default:
			f.watchWhole(e)
		}
	}
}

func (f *flattener) watchWhole(e ast.Expr) {
	known := f.Types[e]
	if _, several := known.Type.(*types.Tuple); several || !known.IsValue() || known.IsNil() || known.Value != nil || !f.computes(e) {
		return
	}
	// It is not worth a second look unless something has acted since.
	name, _ := e.(*ast.Ident)
	for _, st := range slices.Backward(f.steps) {
		earlier, isValue := st.node.(ast.Expr)
		if isValue && f.test.File.Text(earlier) == f.test.File.Text(e) && st.kind == quiet && len(st.shows) > 0 && f.meansTheSame(st) ||
			name != nil && slices.Contains(st.shows, f.variables[f.local(name)]) && !isValue {
			return
		} else if st.kind == acting {
			break
		}
	}
	kind := f.kindOf(e)
	if receive, ok := e.(*ast.UnaryExpr); ok && receive.Op == token.ARROW {
		kind = acting
	}
	f.add(e, kind)
}

// meansTheSame reports whether a step's names still stand for the variables that they did.
func (f *flattener) meansTheSame(st step) bool {
	return !slices.ContainsFunc(st.reads, func(v *variable) bool {
		for _, other := range f.variables {
			if other != nil && other.Name() == v.Name() && (other.Pos() > v.Pos() || other.Var == v.Var && other != v) {
				return true
			}
		}
		return false
	})
}
