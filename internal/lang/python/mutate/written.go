package mutate

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

var whole = syntax.Parser(parse).Whole

// entry passes over what must stay first, and over definitions, which have no room for a probe on their line.
func entry(n *node) *node {
	if n.Is("function_definition") {
		return firstIn(n.Child("body"))
	} else if n.Is("module") {
		return firstIn(n)
	}
	return nil
}

func firstIn(block *node) *node {
	if block == nil {
		return nil
	}
	for _, n := range block.Children {
		switch {
		case n.Broken || len(n.Children) == 0 || isDocstring(n):
		case n.Is("function_definition", "class_definition", "decorated_definition", "future_import_statement", ";"):
		case n.Is("if_statement", "while_statement"):
			return n.Child("condition")
		case n.Is("for_statement"):
			return n.Child("right")
		case n.Is("match_statement"):
			return plain(n.Child("subject"))
		case n.Is("try_statement"):
			return firstIn(n.Child("body"))
		case n.Is("with_statement"):
			return plain(n.Operands()[0].Operands()[0].Child("value"))
		default:
			return n
		}
	}
	return nil
}

// plain goes down to the first expression that can stand in brackets.
func plain(n *node) *node {
	for n != nil && (n.Is("list_splat", "tuple", "parenthesized_expression") && len(n.Operands()) > 0 || endsInAlias(n)) {
		if n.Is("conditional_expression") {
			n = n.Operands()[1]
		} else {
			n = n.Operands()[0]
		}
	}
	return n
}

func isDocstring(n *node) bool {
	return n.Is("expression_statement") && n.Children[0].Unparenthesized().Is("string", "concatenated_string")
}

// Adopt implements lang.Authoring.
func Adopt(source []byte, m *mutant.Mutant) bool {
	root := whole(source)
	at := root.At(m.End - 1)
	m.Symbol = symbol(root.At(m.End - len(strings.TrimLeft(m.Original, " \t\r\n"))))
	inDocstring := at.Closest(isDocstring) != nil && at.Closest(isDocstring).Start < m.Start && m.End < at.Closest(isDocstring).End
	return !inDocstring && !syntax.SameCode(root, whole(m.Apply(source)))
}

// Tidy implements lang.Authoring.
func Tidy(t lang.Tidying) []byte {
	root := whole(t.Content)
	if root.Contains(func(n *node) bool { return n.Broken }) {
		return t.Content
	}
	unwanted, _ := unwantedTests(root, t.Keep)
	content := syntax.Without(t.Content, unwanted, "#")
	for _, statement := range slices.Backward(whole(content).Children) {
		if statement.Is("import_statement", "import_from_statement") {
			content = withoutUnused(content, statement)
		}
	}
	return content
}

// unwantedTests lists the tests in a block that are not kept, and the classes that would be left with none.
func unwantedTests(block *node, keep func(first, last int) bool) (unwanted []*node, kept bool) {
	for _, statement := range block.Children {
		definition := statement
		if statement.Is("decorated_definition") {
			definition = statement.Child("definition")
		}
		header := string(statement.Source[statement.Start:definition.Start])
		switch isTest := strings.HasPrefix(definition.Child("name").Text(), "test") && !strings.Contains(header, "fixture"); {
		case definition.Is("class_definition"):
			inner, some := unwantedTests(definition.Child("body"), keep)
			if kept = kept || some; len(inner) > 0 && !some {
				inner = []*node{statement}
			}
			unwanted = append(unwanted, inner...)
		case !definition.Is("function_definition") || !isTest:
		case keep(statement.Line, statement.LastLine):
			kept = true
		default:
			unwanted = append(unwanted, statement)
		}
	}
	return unwanted, kept
}

var unusedOnPurpose = lazy.Regexp(`F401|noqa\s*($|[^:\s])`)

// ImportsForEffect reports whether an import is needed even if its names are not used, as that of a fixture can be.
// Such a one is marked for linters.
func ImportsForEffect(statement *node) bool {
	rest, _, _ := strings.Cut(string(statement.Source[statement.End:]), "\n")
	return statement.Is("future_import_statement") || slices.ContainsFunc(statement.Children, syntax.OfKind("wildcard_import")) || unusedOnPurpose.MatchString(rest)
}

// withoutUnused rewrites an import, which stands where it did in content, with only the names that are used.
func withoutUnused(content []byte, statement *node) []byte {
	var all, used []string
	start := statement.End
	for _, n := range statement.Children {
		if n.Field != "name" {
			continue
		}
		bound := n.Children[0]
		if n.Is("aliased_import") {
			bound = n.Child("alias")
		}
		if all = append(all, n.Text()); statement.NamedElsewhere(bound.Text()) {
			used = append(used, n.Text())
		}
	}
	for _, n := range statement.Children {
		if n.Is("import") {
			start = n.End
		}
	}
	spared := ImportsForEffect(statement) || slices.ContainsFunc(statement.Parent.Children, func(n *node) bool { return n.Is(";") && n.Line == statement.Line })
	switch {
	case len(used) == len(all) || spared:
		return content
	case len(used) == 0:
		return syntax.Without(content, []*node{statement}, "#")
	}
	return slices.Concat(content[:start], []byte(" "+strings.Join(used, ", ")), content[statement.End:])
}
