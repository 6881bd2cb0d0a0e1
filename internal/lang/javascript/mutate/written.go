package mutate

import (
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// entry passes over directives, which must stay first, and over what the compiler moves or takes out.
func entry(n *node) *node {
	block := n
	if isFunction(n) {
		if block = n.Child("body"); !block.Is("statement_block") {
			return block
		}
	} else if !n.Is("program") {
		return nil
	}
	for _, statement := range block.Children {
		if statement.IsStatement() && !isType(statement) && (!statement.Is("expression_statement") || !statement.Children[0].Is("string")) {
			return statement
		}
	}
	return nil
}

// Adopt implements lang.Authoring.
func Adopt(source []byte, m *mutant.Mutant) bool {
	parse := parser(m.Path)
	root := parse.Whole(source)
	m.Symbol = symbol(root.At(m.End - len(strings.TrimLeft(m.Original, " \t\r\n"))))
	return !syntax.SameCode(root, parse.Whole(m.Apply(source)))
}

var testCall = lazy.Regexp(`^(it|test|describe|suite)\b`)

// WithoutTests takes out the tests that are not kept. It reports false if the file cannot be read.
func WithoutTests(t lang.Tidying) ([]byte, bool) {
	root := parser(t.Path).Whole(t.Content)
	if root.Contains(func(n *node) bool { return n.Broken }) {
		return t.Content, false
	}
	unwanted, _ := unwantedTests(root, t.Keep)
	return syntax.Without(t.Content, unwanted, "//"), true
}

// unwantedTests lists the tests under n that are not kept, and the suites that would be left with none.
func unwantedTests(n *node, keep func(first, last int) bool) (unwanted []*node, kept bool) {
	called := ""
	if n.Is("expression_statement") && n.Children[0].Is("call_expression") && inList(n) {
		called = testCall.FindString(n.Text())
	}
	if called == "it" || called == "test" {
		if keep(n.Line, n.LastLine) {
			return nil, true
		}
		return []*node{n}, false
	}
	for _, child := range n.Children {
		inner, some := unwantedTests(child, keep)
		unwanted, kept = append(unwanted, inner...), kept || some
	}
	if called != "" && !kept {
		return []*node{n}, false
	}
	return unwanted, kept
}
