// Package syntax finds mutants in a tree-sitter syntax tree, by the rules that a language gives it.
package syntax

import (
	"bytes"
	"slices"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
)

// Grammar is how to read one language.
type Grammar struct {
	Language *sitter.Language
	// IsStatement is asked before a node has children.
	IsStatement func(*Node) bool
	// Mend, if set, corrects a node whose children have been read.
	Mend func(*Node)
}

// Node is a copy of a tree-sitter node. Operators and filters walk up and down a great deal, and each step
// in the original is a call into C.
type Node struct {
	Kind  string
	Field string
	Named bool
	// Start and End are byte offsets, End exclusive; lines count from 1.
	Start, End     int
	Line, LastLine int
	// Broken is set on a node that the parser could not read or had to invent.
	Broken   bool
	Parent   *Node
	Children []*Node
	Source   []byte

	statement bool
}

// Tree is the part of a file that some lines touch.
type Tree struct {
	Root     *Node
	Comments []*Node
}

// Parse copies only the statements that overlap lines, but every comment in them. Others have no children.
// The parser is given readable, which has the length of source, with any syntax that the grammar lacks masked.
func (g Grammar) Parse(source, readable []byte, lines change.Lines) Tree {
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(g.Language); err != nil {
		panic(err) // The grammars and the parser are pinned to versions that fit.
	}
	parsed := parser.Parse(readable, nil)
	defer parsed.Close()
	cursor := parsed.Walk()
	defer cursor.Close()

	var tree Tree
	var convert func(parent *Node) *Node
	convert = func(parent *Node) *Node {
		at := cursor.Node()
		n := &Node{
			Kind: at.Kind(), Field: cursor.FieldName(), Named: at.IsNamed(), Broken: at.IsError() || at.IsMissing(),
			Start: int(at.StartByte()), End: int(at.EndByte()),
			Line: int(at.StartPosition().Row) + 1, LastLine: int(at.EndPosition().Row) + 1,
			Parent: parent, Source: source,
		}
		if n.statement = g.IsStatement(n); n.statement && !lines.Overlaps(n.Line, n.LastLine) || !cursor.GotoFirstChild() {
			return n
		}
		for more := true; more; more = cursor.GotoNextSibling() {
			switch child := convert(n); child.Kind {
			case "comment":
				tree.Comments = append(tree.Comments, child)
			case "line_continuation":
			default:
				n.Children = append(n.Children, child)
			}
		}
		if cursor.GotoParent(); g.Mend != nil {
			g.Mend(n)
		}
		return n
	}
	tree.Root = convert(nil)
	return tree
}

// Text is the node's source. That of a nil node is empty.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return string(n.Source[n.Start:n.End])
}

// Is reports whether n is there, and of one of the kinds.
func (n *Node) Is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// OfKind matches nodes of the kinds.
func OfKind(kinds ...string) func(*Node) bool {
	return func(n *Node) bool { return n.Is(kinds...) }
}

// IsStatement is what the grammar said of n.
func (n *Node) IsStatement() bool { return n.statement }

// Statement is the nearest of n and its ancestors that is one, or nil.
func (n *Node) Statement() *Node { return n.Closest((*Node).IsStatement) }

// Child returns the first child with a field name, or nil.
func (n *Node) Child(field string) *Node {
	if n != nil {
		if at := slices.IndexFunc(n.Children, func(child *Node) bool { return child.Field == field }); at >= 0 {
			return n.Children[at]
		}
	}
	return nil
}

// Operands returns the children that are not punctuation or keywords.
func (n *Node) Operands() []*Node {
	return slices.DeleteFunc(slices.Clone(n.Children), func(child *Node) bool { return !child.Named })
}

// Walk visits n and all under it, parents first.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

// Contains reports whether n or a node under it matches.
func (n *Node) Contains(match func(*Node) bool) bool {
	return match(n) || slices.ContainsFunc(n.Children, func(child *Node) bool { return child.Contains(match) })
}

// Closest returns the nearest of n and its ancestors that matches, or nil.
func (n *Node) Closest(match func(*Node) bool) *Node {
	for n != nil && !match(n) {
		n = n.Parent
	}
	return n
}

// Outermost returns the farthest of n and its ancestors that matches, or nil.
func (n *Node) Outermost(match func(*Node) bool) (found *Node) {
	for ; n != nil; n = n.Parent {
		if match(n) {
			found = n
		}
	}
	return found
}

// Unparenthesized returns what stands inside any brackets that make up n.
func (n *Node) Unparenthesized() *Node {
	for n.Is("parenthesized_expression") && len(n.Operands()) == 1 {
		n = n.Operands()[0]
	}
	return n
}

// Wrap puts text before and after n.
func (n *Node) Wrap(before, after string) probe.Wrap {
	w := probe.Wrap{Start: n.Start, End: n.End, Before: before, After: after}
	if !n.statement {
		w.Depth = 1
	}
	return w
}

// Indentation is the white space that starts n's first line.
func (n *Node) Indentation() string {
	line := n.Source[bytes.LastIndexByte(n.Source[:n.Start], '\n')+1 : n.Start]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}
