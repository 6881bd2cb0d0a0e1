// Package mutate finds the mutants in JavaScript and TypeScript source, and writes the form of a file that has probes.
package mutate

import (
	"bytes"
	"path"
	"slices"
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"
	javascript "github.com/tree-sitter/tree-sitter-javascript/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

type (
	node = syntax.Node
	edit = syntax.Edit
)

// IsTypeScript goes by a file's ending.
func IsTypeScript(file string) bool { return strings.Contains(path.Ext(file), "ts") }

// importedType is a type that the grammar cannot read among a call's type arguments.
var importedType = lazy.Regexp(`<typeof import\(['"][^'"\n]*['"]\)`)

func parser(file string) syntax.Parser {
	language := javascript.Language()
	if path.Ext(file) == ".tsx" {
		language = typescript.LanguageTSX()
	} else if IsTypeScript(file) {
		language = typescript.LanguageTypescript()
	}
	return func(source []byte, lines change.Lines) syntax.Tree {
		readable := importedType.ReplaceAllFunc(source, func(found []byte) []byte { return append([]byte("<"), bytes.Repeat([]byte("T"), len(found)-1)...) })
		return syntax.Grammar{Language: sitter.NewLanguage(language), IsStatement: isStatement}.Parse(source, readable, lines)
	}
}

func isStatement(n *node) bool {
	return n.Named && (strings.HasSuffix(n.Kind, "_statement") || strings.HasSuffix(n.Kind, "_declaration")) &&
		!n.Parent.Is("export_statement", "ambient_declaration", "labeled_statement") && (!n.Parent.Is("for_statement") || n.Field == "body")
}

func inList(statement *node) bool {
	return statement.Parent.Is("program", "statement_block", "switch_case", "switch_default")
}

var isFunction = syntax.OfKind("function_declaration", "function_expression", "generator_function", "generator_function_declaration",
	"arrow_function", "method_definition")

// isType matches the nodes that hold types, or what only the type checker and the compiler read.
var isType = syntax.OfKind("type_annotation", "type_arguments", "type_parameters", "literal_type", "type_alias_declaration",
	"interface_declaration", "ambient_declaration", "enum_declaration", "import_statement", "type_query", "object_type")

func operatorOf(n *node) string {
	if n.Is("binary_expression", "unary_expression", "augmented_assignment_expression", "update_expression") {
		return n.Child("operator").Text()
	}
	return ""
}

func isLogical(n *node) bool { return slices.Contains([]string{"&&", "||", "??"}, operatorOf(n)) }

// calleeName is the last name before a call's brackets, or "".
func calleeName(n *node) string {
	switch callee := n.Child("function"); {
	case !n.Is("call_expression"):
		return ""
	case callee.Is("member_expression"):
		return callee.Child("property").Text()
	case callee.Is("identifier"):
		return callee.Text()
	}
	return ""
}

// conditionOf returns what a statement or a ternary tests, without the brackets that the statement needs, or nil.
func conditionOf(n *node) *node {
	condition := n.Child("condition")
	if condition.Is("parenthesized_expression", "expression_statement") && !n.Is("ternary_expression") && len(condition.Operands()) > 0 {
		return condition.Operands()[0]
	} else if condition.Is("empty_statement") {
		return nil
	}
	return condition
}

// symbol names the classes and functions around n, and outside a function also the variable being declared.
func symbol(n *node) string {
	var names []string
	for at := n; at != nil; at = at.Parent {
		name := at.Child("name")
		switch value := at.Child("value"); {
		case isFunction(at) || at.Is("class_declaration", "abstract_class_declaration", "class"):
		case at.Is("variable_declarator", "public_field_definition") && value != nil && (isFunction(value) || at.Closest(isFunction) == nil):
		case at.Is("pair", "field_definition") && value != nil && isFunction(value):
			name = at.Operands()[0]
		case at.Is("assignment_expression") && at.Closest(isFunction) == nil:
			name = at.Child("left").Child("property")
		default:
			continue
		}
		if name.Is("identifier", "type_identifier", "property_identifier", "private_property_identifier") {
			names = append(names, name.Text())
		}
	}
	slices.Reverse(names)
	return strings.Join(slices.Compact(names), ".")
}
