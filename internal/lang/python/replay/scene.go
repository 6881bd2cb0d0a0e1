package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/python/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// scene is a test function, taken apart.
type scene struct {
	file     *testFile
	function *node
	// rows names the parameters that `parametrize` gives.
	rows []string
	body []*statement
	// holes has the key of each literal that may vary, and of each call that may get more keywords.
	holes map[*node]string
	// points has what is looked at, by its key.
	points map[string]point
}

// role is what a statement does in a test.
type role int

const (
	// Statements of no role run as they are.
	_ role = iota
	// An action is a call, or an assignment to names.
	action
	// An assertion is replaced by a look at its operands.
	assertion
	// An expectation is a `with raises` around one action.
	expectation
	// A block is any other `with`.
	block
	// An end stands after the last statement of a block or the test, and looks at all its variables.
	end
)

type statement struct {
	*node
	role role
	key  string
	// operands are the expressions that it evaluates for the test's sake, and variables those to look at after it.
	operands  []*node
	variables []string
	body      []*statement
}

// isStep reports whether the statement may be left out, yet may have an effect.
func (s *statement) isStep() bool {
	return s.role == expectation || s.role == assertion && slices.ContainsFunc(s.operands, hasEffect)
}

var pureFunctions = []string{"len", "str", "repr", "type", "sorted", "int", "float", "bool", "isinstance", "decode", "strip", "splitlines", "lower", "count", "get"}

func hasEffect(n *node) bool {
	return n.Contains(func(part *node) bool {
		return part.Is("call") && !slices.Contains(pureFunctions, mutate.CalleeName(part))
	})
}

// point is a place at which a scene looks at a value: one of a statement's operands, or a variable after it.
type point struct {
	*statement
	operand  *node
	variable string
}

var quotedNames = lazy.Regexp(`\w+`)

// newScene returns nil for a test that cannot be taken apart safely.
func newScene(file *testFile, function *node) *scene {
	s := &scene{file: file, function: function, holes: map[*node]string{}, points: map[string]point{}}
	body := function.Child("body")
	if body == nil || body.Line == function.Child("parameters").LastLine || function.Contains(func(n *node) bool {
		return n.Broken || n.Is(";") || n.Is("yield", "return_statement", "global_statement") && n.Closest(syntax.OfKind("function_definition", "lambda")) == function
	}) {
		return nil
	}
	for _, decorator := range decorators(function) {
		call := decorator.Operands()[0]
		if text := decorator.Text(); strings.Contains(text, "indirect=") || strings.Contains(text, "given(") {
			return nil
		} else if isParametrize(decorator) && len(call.Child("arguments").Operands()) > 0 {
			s.rows = append(s.rows, quotedNames.FindAllString(call.Child("arguments").Operands()[0].Text(), -1)...)
		}
	}
	variables := slices.DeleteFunc(s.parameters(), func(name string) bool { return name == "self" || slices.Contains(s.rows, name) })
	function.Walk(func(n *node) {
		if n.Is("attribute") && n.Child("object").Text() == "self" && n.Field != "function" && !slices.Contains(variables, n.Text()) {
			variables = append(variables, n.Text())
		}
	})
	s.body = s.read(body, &variables)
	return s
}

func decorators(function *node) []*node {
	return slices.DeleteFunc(slices.Clone(function.Parent.Children), func(n *node) bool {
		return !n.Is("decorator") || !function.Parent.Is("decorated_definition")
	})
}

func isParametrize(decorator *node) bool {
	call := decorator.Operands()[0]
	return call.Is("call") && mutate.CalleeName(call) == "parametrize"
}

func parameterName(n *node) string {
	for len(n.Children) > 0 {
		n = n.Operands()[0]
	}
	return n.Text()
}

func (s *scene) parameters() (names []string) {
	for _, n := range s.function.Child("parameters").Operands() {
		if n.Is("identifier", "typed_parameter", "default_parameter", "typed_default_parameter") {
			names = append(names, parameterName(n))
		}
	}
	return names
}

func (s *scene) read(body *node, variables *[]string) (statements []*statement) {
	for _, n := range body.Operands() {
		st := &statement{node: n, key: fmt.Sprintf("s%d", n.Line-s.function.Line)}
		s.classify(st, variables)
		for i, operand := range st.operands {
			s.points[fmt.Sprintf("%s.%d", st.key, i)] = point{statement: st, operand: operand}
			s.findHoles(operand)
		}
		for _, variable := range st.variables {
			s.points[st.key+"."+variable] = point{statement: st, variable: variable}
		}
		*variables = append(*variables, slices.DeleteFunc(slices.Clone(st.variables), func(name string) bool { return slices.Contains(*variables, name) })...)
		statements = append(statements, st)
	}
	last := &statement{node: body, role: end, key: fmt.Sprintf("e%d", body.Line-s.function.Line), variables: slices.Clone(*variables)}
	s.points[last.key] = point{statement: last}
	for _, variable := range last.variables {
		s.points[last.key+"."+variable] = point{statement: last, variable: variable}
	}
	return append(statements, last)
}

var (
	raises = lazy.Regexp(`^with\s*\(?\s*(pytest\.raises|raises|self\.assertRaises\w*)\(`)
	// What these check at their end would fail once the test is cut short.
	checksAtEnd = lazy.Regexp(`(?i)assert|warns|raises|deprecated_call`)
)

func (s *scene) classify(st *statement, variables *[]string) {
	inner := st.node
	if st.Is("expression_statement") && len(st.Children) == 1 {
		inner = st.Children[0]
	}
	switch {
	case st.Is("assert_statement"):
		st.role, st.operands = assertion, s.actuals(st.Operands()[0])
	case inner.Is("call") && strings.HasPrefix(strings.TrimLeft(mutate.CalleeName(inner), "_"), "assert"):
		st.role = assertion
		for _, argument := range inner.Child("arguments").Operands() {
			if !argument.Is("keyword_argument", "list_splat", "dictionary_splat") && !strings.Contains(mutate.CalleeName(inner), "Raises") {
				st.operands = append(st.operands, s.actuals(argument)...)
			}
		}
	case inner.Is("call", "await"):
		st.role, st.operands = action, []*node{inner}
	case inner.Is("assignment") && inner.Child("right") != nil && !inner.Child("right").Is("assignment") && len(assigned(inner.Child("left"))) > 0:
		st.role, st.operands, st.variables = action, []*node{inner.Child("right")}, assigned(inner.Child("left"))
	case st.Is("with_statement") && st.Child("body").Line > st.Line:
		s.classifyWith(st, variables)
	default:
		s.findHoles(st.node)
	}
}

func (s *scene) classifyWith(st *statement, variables *[]string) {
	body, header := st.Child("body"), string(st.Source[st.Start:st.Child("body").Start])
	only := body.Operands()[0]
	switch {
	case raises.MatchString(header) && len(body.Operands()) == 1 && only.Is("expression_statement") && len(only.Children) == 1:
		if only = only.Children[0]; only.Is("assignment") {
			only = only.Child("right")
		}
		if only != nil && !only.Is("augmented_assignment", "assignment") {
			st.role, st.operands = expectation, []*node{only}
		}
	case checksAtEnd.MatchString(header):
		s.findHoles(body)
	default:
		for _, child := range st.Children {
			if child == body {
				continue
			}
			s.findHoles(child)
			child.Walk(func(n *node) {
				if n.Is("as_pattern_target") {
					*variables = append(*variables, assigned(n.Operands()[0])...)
				}
			})
		}
		st.role, st.body = block, s.read(body, variables)
	}
}

// assigned lists the names on the left of an assignment, or nothing if there is more to it than names.
func assigned(target *node) (names []string) {
	if target.Is("identifier") {
		return []string{target.Text()}
	}
	for _, part := range target.Operands() {
		if !target.Is("pattern_list", "tuple_pattern", "tuple") || !part.Is("identifier") {
			return nil
		}
		names = append(names, part.Text())
	}
	return names
}

// actuals picks from an asserted expression the parts that the code has computed.
func (s *scene) actuals(n *node) (found []*node) {
	n = n.Unparenthesized()
	switch {
	case n.Is("comparison_operator", "boolean_operator", "not_operator"):
		for _, operand := range n.Operands() {
			found = append(found, s.actuals(operand)...)
		}
		return found
	case n.Is("call") && slices.Contains([]string{"startswith", "endswith"}, mutate.CalleeName(n)) && n.Child("function").Is("attribute"):
		return s.actuals(n.Child("function").Child("object"))
	case n.Is("call") && mutate.CalleeName(n) == "isinstance" && len(n.Child("arguments").Operands()) > 0:
		return s.actuals(n.Child("arguments").Operands()[0])
	case isLiteral(n) || n.Is("string", "concatenated_string", "lambda", "generator_expression") || slices.Contains(s.rows, n.Text()) || n.Is("call") && mutate.CalleeName(n) == "approx":
		return nil
	}
	return []*node{n}
}

func isLiteral(n *node) bool {
	switch n.Kind {
	case "integer", "float", "true", "false", "none":
		return true
	case "string", "concatenated_string":
		return !n.Contains(syntax.OfKind("interpolation"))
	case "list", "tuple", "set", "dictionary", "pair", "unary_operator", "parenthesized_expression":
		return !slices.ContainsFunc(n.Operands(), func(part *node) bool { return !isLiteral(part) })
	}
	return false
}

// fixedArguments are names of code or of pages, which do not bear varying.
var fixedArguments = []string{"patch", "object", "setattr", "getattr", "delattr", "hasattr", "reverse", "importorskip", "import_module", "skip", "sleep", "subTest"}

func (s *scene) findHoles(n *node) {
	const mostHoles = 60
	switch {
	case len(s.holes) >= mostHoles || n.Is("assert_statement", "type", "case_pattern") || n.Field == "subscript" || n.Field == "key":
	case isLiteral(n) && !n.Is("pair"):
		if !n.Parent.Is("expression_statement") && n.Field != "left" || n.Parent.Is("binary_operator", "comparison_operator") {
			s.holes[n] = fmt.Sprintf("h%d", len(s.holes))
		}
	case n.Is("string", "concatenated_string") || n.Is("call") && strings.HasPrefix(mutate.CalleeName(n), "assert"):
	default:
		arguments := n.Child("arguments")
		if n.Is("call") && arguments.Is("argument_list") && mutate.CalleeName(n) != "super" && !slices.ContainsFunc(arguments.Children, syntax.OfKind("list_splat", "dictionary_splat")) {
			s.holes[n] = fmt.Sprintf("k%d", len(s.holes))
		}
		for _, child := range n.Operands() {
			if n != n.Parent.Child("arguments") || !n.Parent.Is("call") || !slices.Contains(fixedArguments, mutate.CalleeName(n.Parent)) || child.Is("keyword_argument") {
				s.findHoles(child)
			}
		}
	}
}
