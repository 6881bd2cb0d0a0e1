package mutate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// site is a node with those above it.
type site struct {
	*file
	// path starts at the file, and ends with the node.
	path []ast.Node
}

// change replaces the source from one position to another.
type change struct {
	from, to token.Pos
	with     string
}

// edit is a change that can matter only once the node at its site is evaluated.
type edit struct {
	site
	change
	operator string
	validity validity
}

func (s site) node() ast.Node { return s.path[len(s.path)-1] }

func (s site) up() site { return site{s.file, s.path[:len(s.path)-1]} }

func (s site) parent() ast.Node { return s.up().node() }

// closest returns the nearest of s and the sites above it that matches.
func (s site) closest(match func(site) bool) (site, bool) {
	for ; len(s.path) > 1; s = s.up() {
		if match(s) {
			return s, true
		}
	}
	return s, false
}

func (s site) within(match func(site) bool) bool {
	_, found := s.closest(match)
	return found
}

func is[T ast.Node](s site) bool {
	_, ok := s.node().(T)
	return ok
}

func isFunction(n ast.Node) bool { return signatureOf(n) != nil }

// outermostFunction is nil for code that runs only as the package starts.
func (s site) outermostFunction() ast.Node {
	if at := slices.IndexFunc(s.path[:len(s.path)-1], isFunction); at >= 0 {
		return s.path[at]
	}
	return nil
}

// siblings returns the list of statements that the node is in, or nil.
func (s site) siblings() []ast.Stmt {
	var list []ast.Stmt
	switch parent := s.parent().(type) {
	case *ast.BlockStmt:
		list = parent.List
	case *ast.CaseClause:
		list = parent.Body
	case *ast.CommClause:
		if parent.Comm != s.node() {
			list = parent.Body
		}
	}
	if is[*ast.CaseClause](s) || is[*ast.CommClause](s) || !is[ast.Stmt](s) {
		return nil
	}
	return list
}

func (s site) inList() bool { return s.siblings() != nil }

// isCondition matches what an if, a for or a case without a tag tests.
func (s site) isCondition() bool {
	switch parent := s.parent().(type) {
	case *ast.IfStmt:
		return parent.Cond == s.node()
	case *ast.ForStmt:
		return parent.Cond == s.node()
	case *ast.CaseClause:
		statement, ok := s.path[len(s.path)-4].(*ast.SwitchStmt)
		_, isExpression := s.node().(ast.Expr)
		return ok && statement.Tag == nil && isExpression
	}
	return false
}

func (f *file) hasBasicType(e ast.Expr, kinds types.BasicInfo) bool {
	t := f.info.TypeOf(e)
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&kinds != 0
}

func (f *file) isError(e ast.Expr) bool {
	t := f.info.TypeOf(e)
	return t != nil && types.Identical(t, types.Universe.Lookup("error").Type())
}

// callee returns the function or builtin that a node calls by name, or nil.
func (f *file) callee(n ast.Node) (*ast.Ident, types.Object) {
	if call, ok := n.(*ast.CallExpr); ok {
		switch function := ast.Unparen(call.Fun).(type) {
		case *ast.Ident:
			return function, f.info.Uses[function]
		case *ast.SelectorExpr:
			return function.Sel, f.info.Uses[function.Sel]
		}
	}
	return nil, nil
}

// calleeName is like "os.Remove", also for a method, or "" if n calls nothing by name.
func (f *file) calleeName(n ast.Node) string {
	switch _, object := f.callee(n); {
	case object == nil:
		return ""
	case object.Pkg() == nil:
		return object.Name()
	default:
		return object.Pkg().Name() + "." + object.Name()
	}
}

// symbol names the function, or the constant or variable, that a site is part of.
func (s site) symbol() string {
	if function, ok := s.path[1].(*ast.FuncDecl); ok {
		if function.Recv != nil && len(function.Recv.List) > 0 {
			for n := range ast.Preorder(function.Recv.List[0].Type) {
				if receiver, ok := n.(*ast.Ident); ok {
					return receiver.Name + "." + function.Name.Name
				}
			}
		}
		return function.Name.Name
	}
	if values, ok := s.path[2].(*ast.ValueSpec); ok {
		return values.Names[0].Name
	}
	return ""
}

func contains(n ast.Node, match func(ast.Node) bool) bool {
	for inner := range ast.Preorder(n) {
		if match(inner) {
			return true
		}
	}
	return false
}
