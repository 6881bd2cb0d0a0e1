package mutate

import (
	"cmp"
	"context"
	"go/ast"
	"go/types"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Each site has the nodes above it, which takes time and memory by the square of the depth.
const (
	mostLevels = 1000
	tooDeep    = "nested more than 1,000 levels deep"
)

// Scan returns the mutants that start on a file's changed lines, and the changed statements that got none. It leaves out
// what the type checker rejects. The file's name on disk must be one that the package was loaded from.
func (p *Package) Scan(ctx context.Context, name string, changed lang.Changed) (mutants []mutant.Mutant, gaps []lang.Gap) {
	f := p.files[slices.IndexFunc(p.files, func(f *file) bool { return f.name == name })]
	dismissed := map[int]bool{}
	for _, group := range f.Comments {
		for _, comment := range group.List {
			dismissed[f.line(comment.Pos())] = dismissed[f.line(comment.Pos())] || mutant.Dismisses([]byte(comment.Text))
		}
	}
	edits, statements, gaps := f.propose(ctx, changed)
	mutated := map[ast.Node]bool{}
	for _, e := range edits {
		m := mutant.Mutant{
			Path: changed.Path, Line: f.line(e.from), Start: f.offset(e.from), End: f.offset(e.to), Replacement: e.with,
			Operator: e.operator, Symbol: e.symbol(), SkipsEffect: e.skipsEffect(), Spins: e.spins(),
		}
		if m.Original = string(f.source[m.Start:m.End]); dismissed[m.Line] {
			m.Ignored = mutant.IgnoreComment
		} else if at := slices.IndexFunc(filters, func(f filter) bool { return f.matches(e) }); at >= 0 {
			m.Ignored = filters[at].name
		}
		mutants = append(mutants, m)
		for _, n := range e.path {
			mutated[n] = true
		}
	}
	mutant.FilterCommon(mutants)
	mutant.Identify(mutants, f.source)
	for i, m := range mutants {
		p.edits[m.ID] = edits[i]
	}
	for _, n := range statements {
		if !mutated[n] && !dismissed[f.line(n.Pos())] {
			gaps = append(gaps, lang.Gap{Path: changed.Path, Line: changed.Lines.FirstIn(f.line(n.Pos()), f.line(n.End())), Reason: lang.NoOperator})
		}
	}
	return mutants, gaps
}

// propose returns the edits in source order, and the changed statements that a reader would expect to be judged.
func (f *file) propose(ctx context.Context, changed lang.Changed) (edits []*edit, statements []ast.Node, gaps []lang.Gap) {
	checkers := map[ast.Node]checker{}
	check := func(s site, op operator, c change) validity {
		// Another function may have other types, and refer to other variables.
		if op.name != "sibling-call" {
			if v, sure := s.checkExcerpt(c); sure {
				return v
			}
		}
		function := s.outermostFunction()
		if checkers[function] == nil {
			checkers[function] = f.checkerFor(function)
		}
		return checkers[function](c)
	}
	ast.PreorderStack(f.File, nil, func(n ast.Node, above []ast.Node) bool {
		if len(above) == 0 {
			return true
		}
		if f.isType(n) || !changed.Lines.Overlaps(f.line(n.Pos()), f.line(n.End())) || ctx.Err() != nil {
			return false
		} else if len(above) > mostLevels {
			gap := lang.Gap{Path: changed.Path, Line: changed.Lines.FirstIn(f.line(n.Pos()), f.line(n.End())), Reason: tooDeep}
			if !slices.Contains(gaps, gap) {
				gaps = append(gaps, gap)
			}
			return false
		}
		s := site{f, append(slices.Clone(above), n)}
		if s.doesWork() {
			statements = append(statements, n)
		}
		for _, op := range operators {
			for _, ways := range op.propose(s) {
				for _, c := range ways {
					if !changed.Lines.Has(f.line(c.from)) {
						break
					} else if v := check(s, op, c); v != invalid {
						edits = append(edits, &edit{s, c, op.name, v})
						break
					}
				}
			}
		}
		return true
	})
	slices.SortStableFunc(edits, func(a, b *edit) int { return cmp.Compare(a.from, b.from) })
	return edits, statements, gaps
}

func (f *file) isType(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.TypeSpec, *ast.ImportSpec, *ast.FieldList, *ast.FuncType, *ast.ArrayType, *ast.CommentGroup:
		return true
	case ast.Expr:
		return f.info.Types[n].IsType()
	}
	return false
}

func (s site) doesWork() bool {
	switch n := s.node().(type) {
	case *ast.AssignStmt:
		return s.inList() && !s.isPure(n.Rhs[0])
	case *ast.ExprStmt, *ast.DeferStmt, *ast.GoStmt:
		return s.inList()
	}
	return false
}

// skipsEffect matches the deletion of a statement that may act beyond its function's variables.
func (e *edit) skipsEffect() bool {
	if assignment, ok := e.node().(*ast.AssignStmt); ok && e.operator == "delete-statement" {
		name, _ := assignment.Lhs[0].(*ast.Ident)
		return !e.isLocal(name) || !e.isPure(assignment.Rhs[0])
	}
	return e.operator == "drop-defer" || e.operator == "delete-statement" && is[*ast.ExprStmt](e.site)
}

func (f *file) isLocal(name *ast.Ident) bool {
	object := f.info.Uses[name]
	return object != nil && object.Parent() != f.types.Scope()
}

// spins matches an edit that keeps a loop's counter from ever getting to its bound.
func (e *edit) spins() bool {
	step, _ := e.closest(func(s site) bool { return is[ast.Stmt](s) })
	if len(step.path) < 4 || e.operator != "arithmetic" && e.operator != "delete-statement" {
		return false
	}
	owner := step.up()
	if step.inList() {
		owner = owner.up()
	}
	loop, ok := owner.node().(*ast.ForStmt)
	if !ok || loop.Cond == nil || loop.Init == step.node() {
		return false
	}
	rest := e.splice(loop.Cond.End(), loop.End(), change{from: step.node().Pos(), to: step.node().End()})
	if !mutant.StepsCounter(e.text(loop.Cond), e.text(step.node()), rest) {
		return false
	}
	// A narrower counter wraps round soon enough.
	counter, _ := loop.Cond.(*ast.BinaryExpr).X.(*ast.Ident)
	t := e.info.TypeOf(counter)
	return e.isLocal(counter) && (t == types.Typ[types.Int] || t == types.Typ[types.Int64])
}

// Unchecked reports whether only the compiler can tell if a mutant is valid.
func (p *Package) Unchecked(id string) bool {
	return p.edits[id] == nil || p.edits[id].validity == unknown
}
