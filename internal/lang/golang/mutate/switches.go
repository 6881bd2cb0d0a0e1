package mutate

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/probe"
)

// A region is the least source that can stand beside a mutated copy of itself, with a switch between the two.
type region struct {
	kind     regionKind
	from, to token.Pos
	// results declares the values of a valueRegion, and names lists them.
	results, names string
}

type regionKind int

// The kinds of region, outermost first.
const (
	statementRegion regionKind = iota
	// A valueRegion is what a declaration gives its variables, which a branch would take out of scope.
	valueRegion
	conditionRegion
)

// region reports false if the mutant needs a build of its own, as that of a package's constant does.
func (e *edit) region() (region, bool) {
	for s := e.site; len(s.path) > 1 && e.validity == valid; s = s.up() {
		n := s.node()
		if s.isCondition() {
			return region{kind: conditionRegion, from: n.Pos(), to: n.End()}, true
		} else if r, ok := s.valueRegion(); ok {
			return r, true
		} else if !s.inList() || is[*ast.BranchStmt](s) && n.(*ast.BranchStmt).Tok == token.FALLTHROUGH {
			continue
		}
		r, list := region{kind: statementRegion, from: n.Pos(), to: n.End()}, []ast.Stmt{n.(ast.Stmt)}
		if declares(n) {
			list = s.siblings()[slices.Index(s.siblings(), list[0]):]
			if last, ok := list[len(list)-1].(*ast.BranchStmt); ok && last.Tok == token.FALLTHROUGH {
				list = list[:len(list)-1]
			}
			r.to = list[len(list)-1].End()
		}
		if !slices.ContainsFunc(list, func(statement ast.Stmt) bool { return s.tiedToOutside(statement, r) }) {
			return r, true
		}
	}
	return region{}, false
}

func declares(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.LabeledStmt:
		return declares(n.Stmt)
	case *ast.AssignStmt:
		return n.Tok == token.DEFINE
	}
	_, ok := n.(*ast.DeclStmt)
	return ok
}

// tiedToOutside reports whether a statement would mean something else in a block of its own: a goto may lead to it,
// or its := assigns to an earlier variable.
func (s site) tiedToOutside(statement ast.Stmt, r region) bool {
	if assignment, ok := statement.(*ast.AssignStmt); ok && assignment.Tok == token.DEFINE {
		for _, name := range assignment.Lhs {
			if earlier := s.info.Uses[name.(*ast.Ident)]; earlier != nil && earlier.Pos() < r.from {
				return true
			}
		}
	}
	return s.hasGoto() && contains(statement, func(n ast.Node) bool { return is[*ast.LabeledStmt](site{path: []ast.Node{n}}) })
}

func (s site) hasGoto() bool {
	return contains(s.outermostFunction(), func(n ast.Node) bool {
		branch, ok := n.(*ast.BranchStmt)
		return ok && branch.Tok == token.GOTO
	})
}

// valueRegion needs the variables' types to have names in the file.
func (s site) valueRegion() (region, bool) {
	var variables, values []ast.Expr
	if n, ok := s.node().(*ast.AssignStmt); ok && n.Tok == token.DEFINE && !is[*ast.CommClause](s.up()) && !is[*ast.TypeSwitchStmt](s.up()) {
		variables, values = n.Lhs, n.Rhs
	} else if n, ok := s.node().(*ast.ValueSpec); ok && s.parent().(*ast.GenDecl).Tok == token.VAR {
		for values = n.Values; len(variables) < len(n.Names); {
			variables = append(variables, n.Names[len(variables)])
		}
	}
	if len(values) == 0 || contains(s.node(), func(n ast.Node) bool { return s.calleeName(n) == "recover" }) {
		return region{}, false
	}
	r := region{kind: valueRegion, from: values[0].Pos(), to: values[len(values)-1].End()}
	var names, results []string
	for i, variable := range variables {
		t := s.info.TypeOf(variable)
		if t == nil {
			return r, false
		}
		written := types.TypeString(t, s.qualifier)
		same := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
		if s.checkExpression("new("+written+")", r.from, same) != nil || !yields(same, types.NewPointer(t)) {
			return r, false
		}
		names = append(names, fmt.Sprint("diffcatchValue", i))
		results = append(results, names[i]+" "+written)
	}
	r.names, r.results = strings.Join(names, ", "), strings.Join(results, ", ")
	return r, true
}

func yields(info *types.Info, t types.Type) bool {
	for _, known := range info.Types {
		if known.IsValue() && types.Identical(known.Type, t) {
			return true
		}
	}
	return false
}

func (f *file) qualifier(p *types.Package) string {
	if p == f.types {
		return ""
	}
	for _, spec := range f.Imports {
		if spec.Name != nil && spec.Path.Value == `"`+p.Path()+`"` {
			return spec.Name.Name
		}
	}
	return p.Name()
}

// A choice is a mutant with the number that switches it on.
type choice struct {
	*edit
	number int
}

// wrap keeps the original first and in its lines, so that its function literals keep their names.
func (f *file) wrap(r region, choices []choice) probe.Wrap {
	var off []string
	for _, c := range choices {
		off = append(off, fmt.Sprint("diffcatchActive != ", c.number))
	}
	w, allOff := probe.Wrap{Start: f.offset(r.from), End: f.offset(r.to), Depth: 2 * int(r.kind)}, strings.Join(off, " && ")
	assign := ""
	if r.kind == valueRegion {
		assign = r.names + " = "
	}
	w.Before, w.After = "if "+allOff+" { "+assign, " }"
	if r.kind == conditionRegion {
		w.Before, w.After = "("+allOff+" && (", ")"
	}
	var copies strings.Builder
	for i, c := range choices {
		code := f.lineDirective(r.from) + f.copyOf(r, c)
		switch {
		case r.kind == conditionRegion:
			fmt.Fprintf(&copies, " || diffcatchActive == %d && (%s)", c.number, code)
		case i < len(choices)-1:
			fmt.Fprintf(&copies, " else if diffcatchActive == %d { %s%s }", c.number, assign, code)
		default: // With no condition left open, a function still ends in a return.
			fmt.Fprintf(&copies, " else { %s%s }", assign, code)
		}
	}
	if w.After += copies.String(); r.kind == conditionRegion {
		w.After += ")"
	} else if r.kind == valueRegion {
		w.Before, w.After = "func() ("+r.results+") { "+w.Before, w.After+"; return }()"
	}
	w.After += f.lineDirective(r.to)
	return w
}

// copyOf is a region with a mutant in it, and with labels of its own.
func (f *file) copyOf(r region, c choice) string {
	changes := []change{c.change}
	if function := c.outermostFunction(); function != nil && r.kind == statementRegion {
		for n := range ast.Preorder(function) {
			name, _ := n.(*ast.Ident)
			if name == nil || c.from <= name.Pos() && name.Pos() < c.to {
				continue
			}
			if label, ok := f.info.ObjectOf(name).(*types.Label); ok && r.from <= label.Pos() && label.Pos() < r.to {
				changes = append(changes, change{name.End(), name.End(), fmt.Sprint("Diffcatch", c.number)})
			}
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.from, b.from) })
	var code strings.Builder
	from := r.from
	for _, next := range changes {
		code.WriteString(f.splice(from, next.to, next))
		from = next.to
	}
	return code.String() + string(f.source[f.offset(from):f.offset(r.to)])
}

// lineDirective makes the source after it count as being at pos.
func (f *file) lineDirective(pos token.Pos) string {
	position := f.positions.Position(pos)
	return fmt.Sprintf("/*line :%d:%d*/", position.Line, max(1, position.Column))
}
