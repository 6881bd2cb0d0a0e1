package mutate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A region is the least source that can stand beside a mutated copy of itself, with a switch between the two.
type region struct {
	kind     regionKind
	from, to token.Pos
	// results declares the values of a valueRegion, and names lists them.
	results, names string
	// elided is the type that a composite literal leaves to the one around it.
	elided string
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
	r, ok := e.usualRegion()
	if ok && r.to-r.from > longestUsualRegion {
		if element, found := e.elementRegion(r); found {
			return element, true
		}
	}
	return r, ok
}

// longestUsualRegion keeps a table or a switch from being copied whole for each of its values.
const longestUsualRegion = 2 << 10

// elementRegion makes a call of an element. It then reads its variables earlier, which matters if a call beside it sets them.
func (e *edit) elementRegion(outer region) (region, bool) {
	for s := e.site; len(s.path) > 1 && outer.from <= s.node().Pos(); s = s.up() {
		n := s.node()
		if !s.isElement() || e.from < n.Pos() || n.End() < e.to {
			continue
		}
		if r, ok := s.known(n, func() (region, bool) { return s.ownRegion(n.(ast.Expr)) }); ok {
			return r, true
		}
	}
	return region{}, false
}

func (s site) ownRegion(element ast.Expr) (region, bool) {
	if contains(element, s.isVariable) && s.statementCalls() {
		return region{}, false
	}
	r, ok := s.regionOf([]ast.Expr{element}, []ast.Expr{element})
	if literal, _ := element.(*ast.CompositeLit); ok && literal != nil && literal.Type == nil {
		_, r.elided, _ = strings.Cut(r.results, " ")
		if pointer, isPointer := s.info.TypeOf(literal).Underlying().(*types.Pointer); isPointer {
			r.elided = "&" + types.TypeString(pointer.Elem(), s.qualifier)
			ok = types.Identical(pointer, s.info.TypeOf(literal))
		}
	}
	return r, ok
}

// statementCalls reports whether the statement or declaration around a site calls a function or waits on a channel.
func (s site) statementCalls() bool {
	statement, _ := s.closest(func(s site) bool { return s.inList() || is[*ast.ValueSpec](s) })
	calls, known := s.calls[statement.node()]
	if !known {
		ast.Inspect(statement.node(), func(n ast.Node) bool {
			call, _ := n.(*ast.CallExpr)
			unary, _ := n.(*ast.UnaryExpr)
			calls = calls || call != nil && !s.info.Types[call.Fun].IsType() || unary != nil && unary.Op == token.ARROW
			return !calls && !isFunction(n)
		})
		s.calls[statement.node()] = calls
	}
	return calls
}

func (f *file) isVariable(n ast.Node) bool {
	name, _ := n.(*ast.Ident)
	variable, ok := f.info.Uses[name].(*types.Var)
	return ok && !variable.IsField()
}

// known finds a node's valueRegion only once.
func (f *file) known(n ast.Node, find func() (region, bool)) (region, bool) {
	if _, found := f.valueRegions[n]; !found {
		f.valueRegions[n] = nil
		if r, ok := find(); ok {
			f.valueRegions[n] = &r
		}
	}
	if r := f.valueRegions[n]; r != nil {
		return *r, true
	}
	return region{}, false
}

func (e *edit) usualRegion() (region, bool) {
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

// jumps is what a function has of labels.
type jumps struct {
	hasGoto bool
	// labels has every mention of one.
	labels []*ast.Ident
}

func (s site) jumpsAround() jumps {
	function := s.outermostFunction()
	j, known := s.jumps[function]
	if known || function == nil {
		return j
	}
	for n := range ast.Preorder(function) {
		switch n := n.(type) {
		case *ast.BranchStmt:
			j.hasGoto = j.hasGoto || n.Tok == token.GOTO
		case *ast.Ident:
			if _, isLabel := s.info.ObjectOf(n).(*types.Label); isLabel {
				j.labels = append(j.labels, n)
			}
		}
	}
	s.jumps[function] = j
	return j
}

func (s site) hasGoto() bool { return s.jumpsAround().hasGoto }

func (s site) valueRegion() (region, bool) {
	var variables, values []ast.Expr
	if n, ok := s.node().(*ast.AssignStmt); ok && n.Tok == token.DEFINE && !is[*ast.CommClause](s.up()) && !is[*ast.TypeSwitchStmt](s.up()) {
		variables, values = n.Lhs, n.Rhs
	} else if n, ok := s.node().(*ast.ValueSpec); ok && s.parent().(*ast.GenDecl).Tok == token.VAR {
		for values = n.Values; len(variables) < len(n.Names); {
			variables = append(variables, n.Names[len(variables)])
		}
	}
	if len(values) == 0 {
		return region{}, false
	}
	return s.known(s.node(), func() (region, bool) { return s.regionOf(variables, values) })
}

// regionOf needs the variables' types to have names in the file.
func (s site) regionOf(variables, values []ast.Expr) (region, bool) {
	if contains(s.node(), func(n ast.Node) bool { return s.calleeName(n) == "recover" }) {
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
		if _, err := s.checkExpression("new("+written+")", r.from, same); err != nil || !yields(same, types.NewPointer(t)) {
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
