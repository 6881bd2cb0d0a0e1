// Package syntax finds mutants in a tree-sitter syntax tree, by the rules that a language gives it.
package syntax

import (
	"bytes"
	"cmp"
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
	// unlabelled is set if no child has a field name, as in the lists that can have thousands.
	unlabelled bool
	remembered any
}

// mostDepth bounds every walk up or down a tree. Each operator of a chain, and each `else if`, is a level or two.
const mostDepth = 1000

// Tree is the part of a file that some lines touch.
type Tree struct {
	Root     *Node
	Comments []*Node
	// tooDeep is the first node whose children were past mostDepth, or nil. It has none, and is Broken.
	tooDeep *Node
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
	var convert func(parent *Node, depth int) *Node
	convert = func(parent *Node, depth int) *Node {
		at := cursor.Node()
		n := &Node{
			Kind: at.Kind(), Field: cursor.FieldName(), Named: at.IsNamed(), Broken: at.IsError() || at.IsMissing(),
			Start: int(at.StartByte()), End: int(at.EndByte()),
			Line: int(at.StartPosition().Row) + 1, LastLine: int(at.EndPosition().Row) + 1,
			Parent: parent, Source: source,
		}
		if n.statement = g.IsStatement(n); n.statement && !lines.Overlaps(n.Line, n.LastLine) || !cursor.GotoFirstChild() {
			return n
		} else if depth == mostDepth {
			cursor.GotoParent()
			n.Kind, n.Broken, n.statement, tree.tooDeep = "ERROR", true, false, cmp.Or(tree.tooDeep, n)
			return n
		}
		for more := true; more; more = cursor.GotoNextSibling() {
			switch child := convert(n, depth+1); child.Kind {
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
		n.unlabelled = !slices.ContainsFunc(n.Children, func(child *Node) bool { return child.Field != "" })
		return n
	}
	tree.Root = convert(nil, 0)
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
	if n != nil && !n.unlabelled {
		if at := slices.IndexFunc(n.Children, func(child *Node) bool { return child.Field == field }); at >= 0 {
			return n.Children[at]
		}
	}
	return nil
}

// ChildrenFrom returns the children that start at or after a byte.
func (n *Node) ChildrenFrom(offset int) []*Node {
	at, _ := slices.BinarySearchFunc(n.Children, offset, func(child *Node, offset int) int { return child.Start - offset })
	return n.Children[at:]
}

// Remember spares each of many mutants the same work on a large node. A node keeps only its last result, known by its type.
func Remember[T any](n *Node, work func(*Node) T) T {
	result, known := n.remembered.(T)
	if !known {
		result = work(n)
		n.remembered = result
	}
	return result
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
