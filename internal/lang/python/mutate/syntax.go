// Package mutate finds the mutants in Python source, and writes the forms of a file that tests run against.
package mutate

import (
	"bytes"
	"slices"
	"strings"

	sitter "github.com/tree-sitter/go-tree-sitter"
	grammar "github.com/tree-sitter/tree-sitter-python/bindings/go"

	"github.com/diffcatch/diffcatch/internal/change"
)

// node is a copy of a tree-sitter node. Operators and filters walk up and down a great deal, and each step
// in the original is a call into C.
type node struct {
	kind  string
	field string
	named bool
	// start and end are byte offsets, end exclusive; lines count from 1.
	start, end     int
	line, lastLine int
	// broken is set on a node that the parser could not read or had to invent.
	broken   bool
	parent   *node
	children []*node
	source   []byte
}

// parse copies only the statements that overlap lines, but every comment in them. Others have no children.
func parse(source []byte, lines change.Lines) (root *node, comments []*node) {
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(sitter.NewLanguage(grammar.Language())); err != nil {
		panic(err) // The grammar and the parser are pinned to versions that fit.
	}
	tree := parser.Parse(source, nil)
	defer tree.Close()
	cursor := tree.Walk()
	defer cursor.Close()

	var convert func(parent *node) *node
	convert = func(parent *node) *node {
		at := cursor.Node()
		n := &node{
			kind: at.Kind(), field: cursor.FieldName(), named: at.IsNamed(), broken: at.IsError() || at.IsMissing(),
			start: int(at.StartByte()), end: int(at.EndByte()),
			line: int(at.StartPosition().Row) + 1, lastLine: int(at.EndPosition().Row) + 1,
			parent: parent, source: source,
		}
		if n.isStatement() && !lines.Overlaps(n.line, n.lastLine) || !cursor.GotoFirstChild() {
			return n
		}
		for more := true; more; more = cursor.GotoNextSibling() {
			switch child := convert(n); child.kind {
			case "comment":
				comments = append(comments, child)
			case "line_continuation":
			default:
				n.children = append(n.children, child)
			}
		}
		cursor.GotoParent()
		n.shedStar()
		return n
	}
	return convert(nil), comments
}

// shedStar mends the grammar's reading of `*f(x)` as a call of `*f`.
func (n *node) shedStar() {
	if len(n.children) == 0 || !n.is("call", "attribute", "subscript", "binary_operator", "boolean_operator", "comparison_operator", "conditional_expression") {
		return
	}
	if first := n.children[0]; first.is("list_splat") {
		operand := first.children[len(first.children)-1]
		operand.field, operand.parent = first.field, n
		n.children[0] = operand
	}
	n.start = n.children[0].start
}

func (n *node) text() string { return string(n.source[n.start:n.end]) }

func (n *node) is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.kind) }

func (n *node) isStatement() bool { return n.parent.is("module", "block") }

func (n *node) child(field string) *node {
	for _, child := range n.children {
		if child.field == field {
			return child
		}
	}
	return nil
}

// operands returns the children that are not punctuation or keywords.
func (n *node) operands() []*node {
	return slices.DeleteFunc(slices.Clone(n.children), func(child *node) bool { return !child.named })
}

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

func (n *node) contains(match func(*node) bool) bool {
	return match(n) || slices.ContainsFunc(n.children, func(child *node) bool { return child.contains(match) })
}

// closest returns the nearest of n and its ancestors that matches, or nil.
func (n *node) closest(match func(*node) bool) *node {
	for n != nil && !match(n) {
		n = n.parent
	}
	return n
}

// outermost returns the farthest of n and its ancestors that matches, or nil.
func (n *node) outermost(match func(*node) bool) (found *node) {
	for ; n != nil; n = n.parent {
		if match(n) {
			found = n
		}
	}
	return found
}

func ofKind(kinds ...string) func(*node) bool {
	return func(n *node) bool { return n.is(kinds...) }
}

func (n *node) statement() *node { return n.closest((*node).isStatement) }

func (n *node) unparenthesized() *node {
	for n.is("parenthesized_expression") && len(n.operands()) == 1 {
		n = n.operands()[0]
	}
	return n
}

// calleeName is the last name before a call's brackets, or "".
func (n *node) calleeName() string {
	if !n.is("call") {
		return ""
	}
	switch callee := n.child("function"); callee.kind {
	case "identifier":
		return callee.text()
	case "attribute":
		return callee.child("attribute").text()
	}
	return ""
}

// indentation is the white space that starts n's first line.
func (n *node) indentation() string {
	line := n.source[bytes.LastIndexByte(n.source[:n.start], '\n')+1 : n.start]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// symbol names the functions and classes around n, and outside a function also the name being assigned.
func (n *node) symbol() string {
	var names []string
	for at := n; at != nil; at = at.parent {
		if definition := at.child("definition"); at.is("decorated_definition") && n.start < definition.start {
			names = append(names, definition.child("name").text())
		} else if at.is("function_definition", "class_definition") && at.child("name") != nil {
			names = append(names, at.child("name").text())
		}
	}
	slices.Reverse(names)
	if name := n.statement().assignedName(); name != "" && n.closest(ofKind("function_definition")) == nil {
		names = append(names, name)
	}
	return strings.Join(names, ".")
}

// assignedName is the plain name to which a statement assigns, or "".
func (n *node) assignedName() string {
	if !n.is("expression_statement") || len(n.children) == 0 || !n.children[0].is("assignment") {
		return ""
	}
	if target := n.children[0].child("left"); target.is("identifier") {
		return target.text()
	}
	return ""
}
