package mutate

import (
	"slices"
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

var (
	testCall = lazy.Regexp(`^(it|test|describe|suite)\b`)
	// JSX uses these without naming them.
	jsxFactory = lazy.Regexp(`^(h|jsx|createElement|Fragment)$`)
)

// Tidy implements lang.Authoring.
func Tidy(t lang.Tidying) []byte {
	parse := parser(t.Path)
	root := parse.Whole(t.Content)
	if root.Contains(func(n *node) bool { return n.Broken }) {
		return t.Content
	}
	unwanted, _ := unwantedTests(root, t.Keep)
	content := syntax.Without(t.Content, unwanted, "//")
	for _, statement := range slices.Backward(parse.Whole(content).Children) {
		if statement.Is("import_statement", "lexical_declaration") {
			content = withoutUnused(content, statement)
		}
	}
	return content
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

// withoutUnused rewrites the braces of an import or a require, which stands where it did in content, with only the names that are used.
func withoutUnused(content []byte, statement *node) []byte {
	var braces *node
	if parts := statement.Operands(); len(parts) == 1 && calleeName(parts[0].Child("value")) == "require" {
		braces = parts[0].Child("name")
	} else if parts[0].Is("import_clause") && len(parts[0].Children) == 1 {
		braces = parts[0].Children[0]
	}
	if !braces.Is("named_imports", "object_pattern") {
		return content
	}
	var used []string
	for _, item := range braces.Operands() {
		words := strings.Fields(item.Text())
		if name := words[len(words)-1]; statement.NamedElsewhere(name) || jsxFactory.MatchString(name) ||
			!item.Is("import_specifier", "shorthand_property_identifier_pattern") {
			used = append(used, item.Text())
		}
	}
	switch len(used) {
	case len(braces.Operands()):
		return content
	case 0:
		return syntax.Without(content, []*node{statement}, "//")
	}
	return slices.Concat(content[:braces.Start], []byte("{ "+strings.Join(used, ", ")+" }"), content[braces.End:])
}
