// Package mutate finds the mutants in Python source, and writes the forms of a file that tests run against.
package mutate

import (
	"slices"
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"
	grammar "github.com/tree-sitter/tree-sitter-python/bindings/go"

	"github.com/diffcatch/diffcatch/internal/change"

	"github.com/diffcatch/diffcatch/internal/lang/syntax"
)

type (
	node = syntax.Node
	edit = syntax.Edit
)

func parse(source []byte, lines change.Lines) syntax.Tree {
	return syntax.Grammar{
		Language:    sitter.NewLanguage(grammar.Language()),
		IsStatement: func(n *node) bool { return n.Parent.Is("module", "block") },
		Mend:        shedStar,
	}.Parse(source, source, lines)
}

// shedStar mends the grammar's reading of `*f(x)` as a call of `*f`.
func shedStar(n *node) {
	if len(n.Children) == 0 || !n.Is("call", "attribute", "subscript", "binary_operator", "boolean_operator", "comparison_operator", "conditional_expression") {
		return
	}
	if first := n.Children[0]; first.Is("list_splat") {
		operand := first.Children[len(first.Children)-1]
		operand.Field, operand.Parent = first.Field, n
		n.Children[0] = operand
	}
	n.Start = n.Children[0].Start
}

// CalleeName is the last name before a call's brackets, or "".
func CalleeName(n *node) string {
	if !n.Is("call") {
		return ""
	}
	switch callee := n.Child("function"); callee.Kind {
	case "identifier":
		return callee.Text()
	case "attribute":
		return callee.Child("attribute").Text()
	}
	return ""
}

// symbol names the functions and classes around n, and outside a function also the name being assigned.
func symbol(n *node) string {
	var names []string
	for at := n; at != nil; at = at.Parent {
		if definition := at.Child("definition"); at.Is("decorated_definition") && n.Start < definition.Start {
			names = append(names, definition.Child("name").Text())
		} else if at.Is("function_definition", "class_definition") && at.Child("name") != nil {
			names = append(names, at.Child("name").Text())
		}
	}
	slices.Reverse(names)
	if name := assignedName(n.Statement()); name != "" && n.Closest(syntax.OfKind("function_definition")) == nil {
		names = append(names, name)
	}
	return strings.Join(names, ".")
}

// assignedName is the plain name to which a statement assigns, or "".
func assignedName(n *node) string {
	if !n.Is("expression_statement") || len(n.Children) == 0 || !n.Children[0].Is("assignment") {
		return ""
	}
	if target := n.Children[0].Child("left"); target.Is("identifier") {
		return target.Text()
	}
	return ""
}
