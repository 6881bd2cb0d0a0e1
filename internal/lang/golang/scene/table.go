package scene

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
)

// table is a literal that a test ranges over.
type table struct {
	loop    *ast.RangeStmt
	literal *ast.CompositeLit
	rows    []row
	// key and item are the loop's variables. Either may be nil.
	key, item *variable
}

type row struct {
	// key is nil unless the table is a map.
	key, item ast.Expr
	holes     []ast.Expr
}

func (t *table) binds(v *variable) bool { return t != nil && (v == t.key || v == t.item) }

// tableOf returns nil unless a loop is over a literal, or over a variable that was declared with one.
func (f *flattener) tableOf(loop *ast.RangeStmt) *table {
	source := loop.X
	if name, ok := loop.X.(*ast.Ident); ok && f.Uses[name] != nil {
		source = f.initialValue(f.Uses[name])
	}
	literal, _ := source.(*ast.CompositeLit)
	if literal == nil || len(literal.Elts) == 0 || loop.Tok != token.DEFINE {
		return nil
	}
	t := &table{loop: loop, literal: literal}
	for _, element := range literal.Elts {
		pair, keyed := element.(*ast.KeyValueExpr)
		switch {
		case !keyed:
			t.rows = append(t.rows, row{item: element})
		case typed.Is[*types.Map](f.TypeOf(literal)) && f.Types[pair.Key].Value != nil:
			t.rows = append(t.rows, row{key: pair.Key, item: pair.Value})
		default:
			return nil
		}
	}
	return t
}

func (f *flattener) initialValue(o types.Object) (initial ast.Expr) {
	file := f.FileOf(o.Pos())
	if file == nil || !file.Test {
		return nil
	}
	ast.Inspect(file.File, func(n ast.Node) bool {
		if assignment, ok := n.(*ast.AssignStmt); ok && assignment.Pos() == o.Pos() {
			initial = assignment.Rhs[0]
		} else if spec, ok := n.(*ast.ValueSpec); ok && spec.Pos() == o.Pos() && len(spec.Values) > 0 {
			initial = spec.Values[0]
		}
		return n != nil && n.Pos() <= o.Pos() && o.Pos() < n.End()
	})
	return initial
}

// enter adds the step that takes a row. Its node is the table's literal.
func (f *flattener) enter(t *table) {
	st, complete := f.bind(t.literal, quiet)
	declare := func(e ast.Expr) *variable {
		name, _ := e.(*ast.Ident)
		if f.local(name) == nil || !complete {
			return nil
		}
		v := &variable{f.local(name)}
		f.variables[v.Var], st.declares = v, append(st.declares, v)
		return v
	}
	if t.key, t.item = declare(t.loop.Key), declare(t.loop.Value); complete {
		f.table, f.steps = t, append(f.steps, st)
	}
}

// fieldOf returns the field of the table's item that an expression is, or nil.
func (s *Scene) fieldOf(st *step, n ast.Node) *types.Var {
	selector, ok := n.(*ast.SelectorExpr)
	if !ok || s.table == nil || s.table.item == nil {
		return nil
	}
	name, _ := selector.X.(*ast.Ident)
	if selection := s.graph.Selections[selector]; selection != nil && st.bound[name] == s.table.item && len(selection.Index()) == 1 {
		field, _ := selection.Obj().(*types.Var)
		return field
	}
	return nil
}

// usesOfRow counts how often some steps use each of a row's fields. The item's own variable stands for the whole row.
func (s *Scene) usesOfRow(steps []*step) map[*types.Var]int {
	uses := map[*types.Var]int{}
	for _, st := range steps {
		ast.Inspect(st.node, func(n ast.Node) bool {
			name, _ := n.(*ast.Ident)
			if field := s.fieldOf(st, n); field != nil {
				uses[field]++
				return false
			} else if v := st.bound[name]; v != nil && s.table.binds(v) {
				uses[v.Var]++
			}
			return true
		})
	}
	return uses
}

// cell is a part of a row. Its value is nil if the row leaves it out.
type cell struct {
	*types.Var
	value ast.Expr
}

// cells lists the parts of a row that are used. It is one for all if the row is used whole, or is no struct literal.
func (s *Scene) cells(r row, uses map[*types.Var]int) (cells []cell) {
	if s.table.item == nil {
		return nil
	}
	item := s.table.item.Var
	literal, _ := r.item.(*ast.CompositeLit)
	structure, isStruct := typed.Pointee(item.Type()).Underlying().(*types.Struct)
	if uses[item] > 0 || literal == nil || !isStruct {
		return []cell{{item, r.item}}
	}
	for i, field := range slices.Collect(structure.Fields()) {
		c := cell{Var: field}
		for at, element := range literal.Elts {
			if pair, keyed := element.(*ast.KeyValueExpr); keyed && types.ExprString(pair.Key) == field.Name() {
				c.value = pair.Value
			} else if !keyed && at == i {
				c.value = element
			}
		}
		if uses[field] > 0 {
			cells = append(cells, c)
		}
	}
	return cells
}

// findHoles also takes the table, if a step is left that does.
func (s *Scene) findHoles(t *table) {
	const most, mostInRow = 40, 24
	for _, st := range s.steps {
		if t != nil && st.node == t.literal {
			own := *t
			s.table, own.rows = &own, slices.Clone(t.rows)
		} else {
			s.holes = append(s.holes, s.holesIn(st.node)...)
		}
	}
	if s.holes = s.holes[max(0, len(s.holes)-most):]; s.table == nil {
		return
	}
	uses := s.usesOfRow(s.steps)
	for i, r := range s.table.rows {
		var holes []ast.Expr
		if r.key != nil && s.table.key != nil && uses[s.table.key.Var] > 0 {
			holes = s.holesIn(r.key)
		}
		for _, c := range s.cells(r, uses) {
			if c.value != nil {
				holes = append(holes, s.holesIn(c.value)...)
			}
		}
		s.table.rows[i].holes = holes[:min(len(holes), mostInRow)]
	}
}

// holesIn lists the literals and enum members that a variable could stand for.
func (s *Scene) holesIn(n ast.Node) (holes []ast.Expr) {
	g := s.graph
	if s.Test.Harmful || declaresNoVariable(n) {
		return nil
	}
	ast.PreorderStack(n, nil, func(n ast.Node, above []ast.Node) bool {
		e, isExpression := n.(ast.Expr)
		if call, ok := n.(*ast.CallExpr); ok && g.Callee(call) != nil && g.ReachesOut(g.Callee(call)) || declaresNoVariable(n) || g.Types[e].IsType() {
			return false
		} else if !isExpression || g.Types[e].Value == nil {
			return true
		}
		known := g.Types[e]
		if basic, ok := known.Type.(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 || g.Constant(known.Type, known.Value) == nil {
			return false
		} else if len(above) > 1 {
			if pair, ok := above[len(above)-1].(*ast.KeyValueExpr); ok && pair.Key == e && !typed.Is[*types.Map](g.TypeOf(above[len(above)-2].(ast.Expr))) {
				return false
			}
		}
		holes = append(holes, e)
		return false
	})
	return holes
}
