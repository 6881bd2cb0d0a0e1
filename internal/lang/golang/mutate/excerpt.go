package mutate

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// An excerpt is a condition, a value or a simple statement that can be checked by itself. That keeps the cost of
// a mutant the same however long its function or its table is.
type excerpt struct {
	site
	// before and after make an expression of it, in which diffcatchType0 and so on stand for types.
	before, after string
	types         []types.Type
}

// checkExcerpt reports false if it takes more than an excerpt to tell.
func (s site) checkExcerpt(c change) (_ validity, sure bool) {
	x, found := s.excerptAround(c)
	if !found {
		return unknown, false
	}
	n := x.node()
	mutated, info, err := x.check(c)
	if err != nil {
		_, _, err := x.check(change{from: n.End(), to: n.End()})
		return invalid, err == nil
	}
	if literal, isValue := mutated.(*ast.CompositeLit); isValue && x.repeatsConstant(info.Types[literal.Elts[0]].Value) {
		return invalid, !s.hasBasicType(n.(ast.Expr), types.IsBoolean|types.IsComplex)
	}
	return validIf(usesIn(mutated, info).hasAll(s.usedOnlyIn(n))), true
}

func (s site) excerptAround(c change) (excerpt, bool) {
	if !s.Sound || s.imports(isC) || s.imports(isDotImport) || s.within(isConstantDeclaration) || s.within(isIndexKey) {
		return excerpt{}, false
	}
	for ; len(s.path) > 1; s = s.up() {
		switch n := s.node(); {
		case c.from < n.Pos() || n.End() < c.to:
		case s.isCondition():
			return excerpt{site: s, before: "func() { if (", after: ") {} }"}, true
		case s.isValue():
			return s.valueExcerpt(), true
		case is[ast.Stmt](s):
			return s.statementExcerpt(c)
		}
	}
	return excerpt{}, false
}

func isConstantDeclaration(s site) bool {
	declaration, ok := s.node().(*ast.GenDecl)
	return ok && declaration.Tok == token.CONST
}

func (s site) isKey() bool {
	pair, ok := s.parent().(*ast.KeyValueExpr)
	return ok && pair.Key == s.node()
}

// isIndexKey matches a key in any literal but that of a map. It may set an array's length.
func isIndexKey(s site) bool {
	if !s.isKey() {
		return false
	}
	t := s.info.TypeOf(s.up().parent().(*ast.CompositeLit))
	if t == nil {
		return true
	}
	_, inMap := t.Underlying().(*types.Map)
	return !inMap
}

// isElement matches what a composite literal holds, and what a case compares its tag with.
func (s site) isElement() bool {
	switch s.parent().(type) {
	case *ast.CompositeLit, *ast.KeyValueExpr, *ast.CaseClause:
		value, _ := s.node().(ast.Expr)
		return s.info.Types[value].IsValue() && !s.info.Types[value].IsNil() && !isIndexKey(s) && !s.isCondition()
	}
	return false
}

// isValue matches an expression of which the code around it needs to know only the type.
func (s site) isValue() bool {
	switch parent := s.parent().(type) {
	case *ast.AssignStmt:
		return parent.Tok == token.DEFINE && s.node().Pos() > parent.TokPos && !is[*ast.TypeSwitchStmt](s.up().up())
	case *ast.ValueSpec, *ast.RangeStmt, *ast.SwitchStmt:
		value, _ := s.node().(ast.Expr)
		loop, _ := parent.(*ast.RangeStmt)
		return s.info.Types[value].IsValue() && (loop == nil || loop.X == value)
	}
	return s.isElement()
}

func (s site) valueExcerpt() excerpt {
	t := s.info.TypeOf(s.node().(ast.Expr))
	several, ok := t.(*types.Tuple)
	if !ok {
		return excerpt{s, "[]diffcatchType0{", "}", []types.Type{types.Default(t)}}
	}
	var all []types.Type
	var targets []string
	for variable := range several.Variables() {
		all, targets = append(all, variable.Type()), append(targets, fmt.Sprintf("*new(diffcatchType%d)", len(all)))
	}
	return excerpt{s, "func() { " + strings.Join(targets, ", ") + " = ", " }", all}
}

func (s site) statementExcerpt(c change) (excerpt, bool) {
	x, mayEndFunction := excerpt{site: s, after: "\nfor {} }"}, false
	switch n := s.node().(type) {
	case *ast.IncDecStmt, *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt:
	case *ast.AssignStmt:
		if n.Tok == token.DEFINE {
			return x, false
		}
	case *ast.BranchStmt:
		if n.Label != nil || n.Tok == token.FALLTHROUGH {
			return x, false
		}
	case *ast.ExprStmt:
		mayEndFunction = s.calleeName(ast.Unparen(n.X)) == "panic"
	case *ast.ReturnStmt:
		mayEndFunction = len(n.Results) == 0
	default:
		return x, false
	}
	var results []string
	for i, result := range s.resultTypes() {
		x.types, results = append(x.types, s.info.TypeOf(result)), append(results, fmt.Sprint("_ diffcatchType", i))
	}
	x.before = "func() (" + strings.Join(results, ", ") + ") { "
	switch s.parent().(type) {
	case *ast.CommClause, *ast.TypeSwitchStmt:
		return x, s.inList() && !mayEndFunction
	}
	return x, !mayEndFunction || len(results) == 0 || c.from > s.node().Pos()
}

// check uses a package of its own, with just the names that are needed. The real one would keep every scope that is checked.
func (x excerpt) check(c change) (ast.Expr, *types.Info, error) {
	at, positions := x.node().Pos(), token.NewFileSet()
	// No place in the excerpt may be mistaken for that of a declaration in the file.
	positions.AddFile("", x.positions.Base(), 0)
	parsed, err := parser.ParseExprFrom(positions, "", x.before+x.splice(at, x.node().End(), c)+x.after, parser.SkipObjectResolution)
	if err != nil {
		return nil, nil, err
	}
	own, scope := types.NewPackage(x.file.types.Path(), x.file.types.Name()), x.scope()
	for i, t := range x.types {
		own.Scope().Insert(types.NewTypeName(token.NoPos, nil, fmt.Sprint("diffcatchType", i), t))
	}
	for n := range ast.Preorder(parsed) {
		if name, ok := n.(*ast.Ident); ok {
			declaring, object := scope.LookupParent(name.Name, at)
			if imported, ok := object.(*types.PkgName); ok {
				own.Scope().Insert(types.NewPkgName(imported.Pos(), own, imported.Name(), imported.Imported()))
			} else if object != nil && declaring != types.Universe {
				own.Scope().Insert(object)
			}
		}
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}}
	return parsed, info, types.CheckExpr(positions, own, token.NoPos, parsed, info)
}

// scope is the innermost that the node is in.
func (s site) scope() *types.Scope {
	for _, n := range slices.Backward(s.path[:len(s.path)-1]) {
		if isFunction(n) {
			n = signatureOf(n)
		}
		if scope := s.info.Scopes[n]; scope != nil {
			return scope
		}
	}
	return s.types.Scope()
}

// repeatsConstant reports whether another key of the same map, or another case of the same switch, has a value.
func (x excerpt) repeatsConstant(value constant.Value) bool {
	if value == nil {
		return false
	}
	own := x.node().(ast.Expr)
	repeats := func(other ast.Expr) bool {
		known := x.info.Types[other]
		return other != own && known.Value != nil && types.Identical(known.Type, x.types[0]) && constant.Compare(known.Value, token.EQL, value)
	}
	if x.isKey() {
		return slices.ContainsFunc(x.up().parent().(*ast.CompositeLit).Elts, func(e ast.Expr) bool { return repeats(e.(*ast.KeyValueExpr).Key) })
	}
	return is[*ast.CaseClause](x.up()) && slices.ContainsFunc(x.up().parent().(*ast.BlockStmt).List, func(clause ast.Stmt) bool {
		return slices.ContainsFunc(clause.(*ast.CaseClause).List, repeats)
	})
}
