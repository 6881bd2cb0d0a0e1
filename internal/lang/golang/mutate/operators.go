package mutate

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/mutant"
)

// forms are the ways to write one mutant, plainest first. Go refuses unused names, so the plainest may not compile.
type forms []change

// An operator proposes mutants of the node at a site.
type operator struct {
	name    string
	propose func(site) []forms
}

// on makes an operator for one type of node.
func on[T ast.Node](name string, propose func(site, T) []forms) operator {
	return operator{name, func(s site) []forms {
		if n, ok := s.node().(T); ok {
			return propose(s, n)
		}
		return nil
	}}
}

var operators = []operator{
	on("comparison", swapOperator(comparisonSwaps)),
	on("arithmetic", swapOperator(arithmeticSwaps)),
	on("arithmetic", swapAssignment),
	on("arithmetic", swapStep),
	on("and-or", swapOperator(mutant.BothWays("&&", "||"))),
	on("drop-not", dropNot),
	on("number", addOne),
	on("boolean", flipBoolean),
	on("return-zero", returnZero(false)),
	on("drop-error", returnZero(true)),
	on("drop-error-check", dropErrorCheck),
	on("negate-condition", negateCondition),
	on("delete-statement", deleteStatement),
	on("drop-defer", func(s site, _ *ast.DeferStmt) []forms { return s.deletion() }),
	on("drop-operand", dropOperands),
	on("unwrap-call", unwrapCall),
	on("drop-field", dropField),
	on("sibling-call", callSibling),
}

var (
	comparisonSwaps = mutant.BothWays("<", "<=", ">", ">=", "==", "!=")
	arithmeticSwaps = map[string]string{"+": "-", "-": "+", "*": "/", "/": "*", "%": "*", "<<": ">>", ">>": "<<", "&": "|", "|": "&", "^": "&", "&^": "&"}
	siblings        = mutant.BothWays("min", "max", "Min", "Max", "Floor", "Ceil", "HasPrefix", "HasSuffix", "TrimPrefix", "TrimSuffix",
		"CutPrefix", "CutSuffix", "TrimLeft", "TrimRight", "ToLower", "ToUpper", "Index", "LastIndex", "IndexByte", "LastIndexByte", "Before", "After")
)

func replace(n ast.Node, text string) []forms { return []forms{{{n.Pos(), n.End(), text}}} }

func replaceToken(at token.Pos, was token.Token, text string) []forms {
	return []forms{{{at, at + token.Pos(len(was.String())), text}}}
}

func swapOperator(swaps map[string]string) func(site, *ast.BinaryExpr) []forms {
	return func(s site, n *ast.BinaryExpr) []forms {
		if other, ok := swaps[n.Op.String()]; ok && !s.hasBasicType(n, types.IsString) {
			return replaceToken(n.OpPos, n.Op, other)
		}
		return nil
	}
}

func swapAssignment(s site, n *ast.AssignStmt) []forms {
	if other, ok := arithmeticSwaps[strings.TrimSuffix(n.Tok.String(), "=")]; ok && !s.hasBasicType(n.Lhs[0], types.IsString) {
		return replaceToken(n.TokPos, n.Tok, other+"=")
	}
	return nil
}

func swapStep(_ site, n *ast.IncDecStmt) []forms {
	return replaceToken(n.TokPos, n.Tok, mutant.BothWays("++", "--")[n.Tok.String()])
}

func dropNot(_ site, n *ast.UnaryExpr) []forms {
	if n.Op == token.NOT {
		return replaceToken(n.OpPos, n.Op, "")
	}
	return nil
}

func addOne(_ site, n *ast.BasicLit) []forms {
	if next, ok := mutant.PlusOne(n.Value); ok && (n.Kind == token.INT || n.Kind == token.FLOAT) {
		return replace(n, next)
	}
	return nil
}

func flipBoolean(s site, n *ast.Ident) []forms {
	if other, ok := mutant.BothWays("true", "false")[n.Name]; ok && s.info.Uses[n] == types.Universe.Lookup(n.Name) {
		return replace(n, other)
	}
	return nil
}

// returnZero returns nil in place of each error, or else the zero value in place of each other result.
func returnZero(ofErrors bool) func(site, *ast.ReturnStmt) []forms {
	return func(s site, n *ast.ReturnStmt) (all []forms) {
		results := s.resultTypes()
		if len(n.Results) != len(results) {
			return s.zeroCall(n, results, ofErrors)
		}
		for i, value := range n.Results {
			if zero := s.zeroOf(results[i]); s.isError(results[i]) == ofErrors && zero != "" && s.text(value) != zero && !s.isZeroOrBoolean(value) {
				plain := change{value.Pos(), value.End(), zero}
				all = append(all, forms{plain, {n.Pos(), n.End(), "_ = " + s.text(value) + "; " + s.splice(n.Pos(), n.End(), plain)}})
			}
		}
		return all
	}
}

// zeroCall handles `return f()` for an f with several results.
func (s site) zeroCall(n *ast.ReturnStmt, results []ast.Expr, ofErrors bool) []forms {
	var zeros []string
	for _, result := range results {
		zeros = append(zeros, s.zeroOf(result))
	}
	if ofErrors || len(n.Results) != 1 || slices.Contains(zeros, "") {
		return nil
	}
	values := strings.Join(zeros, ", ")
	return []forms{{{n.Results[0].Pos(), n.End(), values}, {n.Pos(), n.End(), s.text(n.Results[0]) + "; return " + values}}}
}

func (s site) resultTypes() (results []ast.Expr) {
	function, _ := s.closest(func(s site) bool { return isFunction(s.node()) })
	if signature := signatureOf(function.node()); signature.Results != nil {
		for _, field := range signature.Results.List {
			results = append(results, slices.Repeat([]ast.Expr{field.Type}, max(1, len(field.Names)))...)
		}
	}
	return results
}

func (f *file) zeroOf(written ast.Expr) string {
	t := f.info.TypeOf(written)
	if _, generic := t.(*types.TypeParam); generic {
		return "*new(" + f.text(written) + ")"
	}
	switch {
	case t == nil || t == types.Typ[types.Invalid]:
		return ""
	case f.hasBasicType(written, types.IsNumeric):
		return "0"
	case f.hasBasicType(written, types.IsString):
		return `""`
	case f.hasBasicType(written, types.IsBoolean):
		return "false"
	}
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return f.text(written) + "{}"
	}
	return "nil"
}

func (f *file) isZeroOrBoolean(e ast.Expr) bool {
	value := f.info.Types[e].Value
	return f.info.Types[e].IsNil() || value != nil && (value.Kind() == constant.Bool || value.ExactString() == "0" || value.ExactString() == `""`)
}

func dropErrorCheck(s site, n *ast.BinaryExpr) []forms {
	if !is[*ast.IfStmt](s.up()) || n.Op != token.NEQ || !s.isError(n.X) || !s.info.Types[n.Y].IsNil() {
		return nil
	}
	kept := change{n.Pos(), n.End(), s.text(n) + " && false"}
	if _, plain := n.X.(*ast.Ident); !plain { // The call still has to be made.
		return []forms{{kept}}
	}
	return []forms{{{n.Pos(), n.End(), "false"}, kept}}
}

func negateCondition(s site, n ast.Expr) []forms {
	if !s.isCondition() {
		return nil
	} else if is[*ast.BinaryExpr](s) {
		return replace(n, "!("+s.text(n)+")")
	}
	return replace(n, "!"+s.text(n))
}

func deleteStatement(s site, n ast.Stmt) []forms {
	switch n := n.(type) {
	case *ast.ExprStmt, *ast.IncDecStmt, *ast.SendStmt, *ast.GoStmt:
	case *ast.AssignStmt:
		if n.Tok == token.DEFINE || s.text(n.Lhs[0]) == "_" && s.isPure(n.Rhs[0]) {
			return nil
		}
	case *ast.BranchStmt:
		if n.Tok == token.GOTO {
			return nil
		}
	case *ast.ReturnStmt:
		if len(n.Results) > 0 {
			return nil
		}
	default:
		return nil
	}
	return s.deletion()
}

func (s site) deletion() []forms {
	if n := s.node(); s.inList() {
		return []forms{{{n.Pos(), n.End(), ""}, {n.Pos(), n.End(), "if false { " + s.text(n) + " }"}}}
	}
	return nil
}

func dropOperands(_ site, n *ast.BinaryExpr) []forms {
	if n.Op != token.LAND && n.Op != token.LOR {
		return nil
	}
	all := []forms{{{n.X.End(), n.End(), ""}}}
	// In `a && b && c` the inner node already drops a, and b.
	if left, ok := n.X.(*ast.BinaryExpr); !ok || left.Op != n.Op {
		all = append(all, forms{{n.Pos(), n.Y.Pos(), ""}})
	}
	return all
}

// adjusters are the packages whose functions return an adjusted form of their first argument, whatever the others are.
var adjusters = []string{"strings", "bytes", "slices", "maps"}

func unwrapCall(s site, n *ast.CallExpr) []forms {
	_, callee := s.callee(n)
	function, named := callee.(*types.Func)
	if !named || function.Pkg() == nil || len(n.Args) == 0 || len(n.Args) > 1 && !slices.Contains(adjusters, function.Pkg().Path()) ||
		is[*ast.ExprStmt](s.up()) || s.info.Types[n.Args[0]].Value != nil || s.isError(n) {
		return nil
	}
	if result, argument := s.info.TypeOf(n), s.info.TypeOf(n.Args[0]); result == nil || argument == nil || !types.Identical(result, argument) {
		return nil
	}
	if _, loose := n.Args[0].(*ast.BinaryExpr); loose {
		return replace(n, "("+s.text(n.Args[0])+")")
	}
	return replace(n, s.text(n.Args[0]))
}

func dropField(s site, n *ast.KeyValueExpr) []forms {
	name, _ := n.Key.(*ast.Ident)
	if field, ok := s.info.Uses[name].(*types.Var); !ok || !field.IsField() || s.isZeroOrBoolean(n.Value) || contains(n, isFunction) {
		return nil
	}
	end, rest := n.End(), string(s.source[s.offset(n.End()):s.offset(s.parent().End())])
	if after, comma := strings.CutPrefix(rest, ","); comma {
		end += token.Pos(len(rest) - len(strings.TrimLeft(after, " ")))
	}
	return []forms{{{n.Pos(), end, ""}}}
}

func callSibling(s site, n *ast.CallExpr) []forms {
	if name, _ := s.callee(n); name != nil && siblings[name.Name] != "" {
		return replace(name, siblings[name.Name])
	}
	return nil
}

// isPure reports whether evaluating an expression once more would change nothing.
func (f *file) isPure(e ast.Expr) bool {
	return !contains(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			return f.calleeName(n) != "len" && f.calleeName(n) != "cap" && !f.info.Types[n.Fun].IsType()
		case *ast.UnaryExpr:
			return n.Op == token.ARROW || n.Op == token.AND
		}
		return false
	})
}
