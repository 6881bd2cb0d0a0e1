package scene

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang/golang/catalog"
	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
)

// flattener follows one way through a test.
type flattener struct {
	*catalog.Graph
	test  *catalog.Declaration
	steps []step
	table *table
	// variables has the present meaning of each local variable.
	variables map[*types.Var]*variable
	found     *[]*Scene
}

// branch makes scenes of some statements, with all before them for a set-up.
func (f *flattener) branch(body []ast.Stmt, start func(*flattener)) {
	inner := *f
	inner.steps, inner.variables = slices.Clone(f.steps), maps.Clone(f.variables)
	for i := range inner.steps {
		inner.steps[i].shows = nil
	}
	start(&inner)
	inner.walk(body)
	inner.finish()
}

func (f *flattener) walk(statements []ast.Stmt) {
	for _, statement := range statements {
		switch n := statement.(type) {
		case nil, *ast.ReturnStmt, *ast.BranchStmt, *ast.EmptyStmt:
		case *ast.BlockStmt:
			f.walk(n.List)
		case *ast.ExprStmt:
			f.call(n)
		case *ast.DeferStmt:
			if !f.asserts(n) {
				f.add(n, tidying)
			}
		case *ast.AssignStmt:
			f.assign(n)
		case *ast.DeclStmt:
			f.add(n, f.kindOf(n))
		case *ast.RangeStmt:
			if t := f.tableOf(n); t != nil && f.table == nil && f.asserts(n) {
				f.branch(n.Body.List, func(inner *flattener) { inner.enter(t) })
			} else if f.onlyAsserts(n) {
				f.watch(n.X)
			} else {
				f.add(n, acting)
			}
		default:
			if f.onlyAsserts(n) {
				f.assertion(n)
			} else {
				f.add(n, acting)
			}
		}
	}
}

func (f *flattener) call(n *ast.ExprStmt) {
	call, _ := n.X.(*ast.CallExpr)
	switch method := f.testMethod(call); {
	case method == "Run" && len(call.Args) == 2:
		if body, ok := call.Args[1].(*ast.FuncLit); ok {
			f.branch(body.Body.List, func(*flattener) {})
		}
	case method == "Cleanup":
		f.add(n, tidying)
	case method != "" && method != "Setenv" && method != "Chdir":
	case f.isAssertion(call):
		f.assertion(n)
	default:
		f.add(n, acting)
	}
}

func (f *flattener) assign(n *ast.AssignStmt) {
	call, _ := n.Rhs[0].(*ast.CallExpr)
	name, _ := n.Rhs[0].(*ast.Ident)
	switch source := f.local(name); {
	case source != nil && len(n.Lhs) == 1 && n.Tok == token.DEFINE && types.ExprString(n.Lhs[0]) == name.Name:
		f.variables[f.local(n.Lhs[0].(*ast.Ident))] = f.variables[source]
	case call != nil && (f.isAssertion(call) || f.isComparison(call)):
		f.watch(call.Args...)
	default:
		f.add(n, f.kindOf(n))
	}
}

// local returns nil for any name but that of one of the test's variables. Its *testing.T is none.
func (f *flattener) local(name *ast.Ident) *types.Var {
	v, _ := f.ObjectOf(name).(*types.Var)
	if v == nil || v.IsField() || typed.IsGlobal(v) || isTest(v) || name.Name == "_" {
		return nil
	}
	return v
}

func isTest(v *types.Var) bool {
	return v.Kind() == types.ParamVar && v.Type().String() == "*testing.T"
}

// bind makes a step, or reports false if it needs a variable that was left out.
func (f *flattener) bind(n ast.Node, kind stepKind) (st step, complete bool) {
	st, complete = step{node: n, kind: kind, bound: map[*ast.Ident]*variable{}}, true
	fresh := declaredBy(n)
	if assignment, ok := n.(*ast.AssignStmt); ok {
		fresh = slices.DeleteFunc(fresh, func(name *ast.Ident) bool {
			return f.Defs[name] == nil && name.Name != "_" && (f.TypeOf(name) != typed.Error || assignment.Tok != token.ASSIGN && assignment.Tok != token.DEFINE)
		})
	}
	for inner := range ast.Preorder(n) {
		name, _ := inner.(*ast.Ident)
		source := f.local(name)
		if source == nil || slices.Contains(fresh, name) || n.Pos() <= source.Pos() && source.Pos() < n.End() {
			continue
		}
		v := f.variables[source]
		st.bound[name], st.reads, complete = v, append(st.reads, v), complete && v != nil
	}
	for _, name := range fresh {
		if source := cmp.Or(f.local(name), f.discarded(n, name)); source != nil && complete {
			v := &variable{source}
			st.bound[name], st.declares, f.variables[source] = v, append(st.declares, v), v
		}
	}
	return st, complete
}

// discarded makes a variable for a call's result that a statement gives to a blank, or returns nil.
func (f *flattener) discarded(n ast.Node, blank *ast.Ident) *types.Var {
	left, right, _ := assignment(n)
	if len(right) != 1 || !containsCall(f.Package, right[0]) || f.TypeOf(right[0]) == nil {
		return nil
	}
	t := f.TypeOf(right[0])
	if results, ok := t.(*types.Tuple); ok {
		t = results.At(slices.Index(left, ast.Expr(blank))).Type()
	}
	if t == typed.Error {
		return types.NewVar(blank.Pos(), nil, "err", t)
	}
	return types.NewVar(blank.Pos(), nil, "result", types.Default(t))
}

// declaredBy lists the plain names on the left of a statement.
func declaredBy(n ast.Node) (names []*ast.Ident) {
	for _, assigned := range typed.Assigned(n) {
		if name, ok := assigned.(*ast.Ident); ok {
			names = append(names, name)
		}
	}
	for _, spec := range variablesOf(n) {
		names = append(names, spec.Names...)
	}
	return names
}

func variablesOf(n ast.Node) (specs []*ast.ValueSpec) {
	if statement, ok := n.(*ast.DeclStmt); ok && statement.Decl.(*ast.GenDecl).Tok == token.VAR {
		for _, spec := range statement.Decl.(*ast.GenDecl).Specs {
			specs = append(specs, spec.(*ast.ValueSpec))
		}
	}
	return specs
}

func (f *flattener) add(n ast.Node, kind stepKind) {
	const mostObjects = 3
	objects := f.objectsIn(n)
	st, complete := f.bind(n, kind)
	if !complete {
		return
	}
	if _, isValue := n.(ast.Expr); isValue {
		st.shows = []*variable{nil}
	} else if f.computes(n) {
		st.shows = slices.Clone(st.declares)
		for _, name := range declaredBy(n) {
			if v := st.bound[name]; v != nil && !slices.Contains(st.shows, v) {
				st.shows = append(st.shows, v)
			}
		}
	}
	for _, v := range objects[:min(len(objects), mostObjects)] {
		if kind == acting && f.computes(n) && !f.table.binds(v) && !slices.Contains(st.shows, v) {
			st.shows = append(st.shows, v)
		}
	}
	f.steps = append(f.steps, st)
}

// finish makes a scene of the steps that bear on anything shown.
func (f *flattener) finish() {
	const mostViews = 2
	s := &Scene{Test: f.test, graph: f.Graph}
	needed, views := map[*variable]bool{}, map[*variable]int{}
	for _, st := range slices.Backward(f.steps) {
		// Seeing a large object after each of many steps would take most of a probe's time.
		st.shows = slices.DeleteFunc(slices.Clone(st.shows), func(v *variable) bool {
			views[v]++
			return v != nil && views[v] > mostViews && !slices.Contains(st.declares, v)
		})
		isNeeded := slices.ContainsFunc(st.declares, func(v *variable) bool { return needed[v] }) || declaresNoVariable(st.node)
		if len(st.shows) == 0 && st.kind != tidying && !isNeeded && (st.kind == quiet || len(s.steps) == 0) {
			continue
		}
		for _, v := range st.reads {
			needed[v] = true
		}
		s.steps = slices.Insert(s.steps, 0, &st)
	}
	if slices.ContainsFunc(s.steps, func(st *step) bool { return len(st.shows) > 0 }) {
		s.findHoles(f.table)
		*f.found = append(*f.found, s)
	}
}

// declaresNoVariable matches the declaration of a type or a constant.
func declaresNoVariable(n ast.Node) bool {
	_, ok := n.(*ast.DeclStmt)
	return ok && len(variablesOf(n)) == 0
}
