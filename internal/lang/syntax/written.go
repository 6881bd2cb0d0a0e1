package syntax

import (
	"bytes"
	"slices"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Parser reads the statements of a file that some lines touch.
type Parser func([]byte, change.Lines) Tree

// Whole reads all of a file.
func (parse Parser) Whole(source []byte) *Node { return parse(source, change.Lines{All: true}).Root }

// entry returns what is first to run in the innermost function that a written mutant cannot act outside of, or else in
// its file. Nothing nearer is safe: an assignment or a declaration can change the meaning of the lines above it.
func (r Rules) entry(root *Node, m mutant.Mutant, parse Parser) *Node {
	mutated, functions := m.Apply(root.Source), map[int]*Node{}
	parse.Whole(mutated).Walk(func(n *Node) {
		if n.Parent != nil && r.Entry(n) != nil {
			functions[n.Start] = n
		}
	})
	for n := root.At(m.Start); n.Parent != nil; n = n.Parent {
		after, body := functions[n.Start], n.Child("body")
		// A yield that comes or goes shows even if the body never runs.
		if first := r.Entry(n); first != nil && after.Is(n.Kind) && yields(n) == yields(after) &&
			mutant.Confined(root.Source, mutated, n.Children[slices.Index(n.Children, body)-1].End, n.End, after.End) {
			return first
		}
	}
	if first := r.Entry(root); first != nil {
		return first
	}
	return root
}

// yields reports whether a Python function has a yield of its own.
func yields(function *Node) bool {
	return function.Contains(func(n *Node) bool {
		return n.Is("yield") && n.Closest(OfKind("function_definition", "lambda")) == function
	})
}

// At returns the innermost node that holds a byte, or n.
func (n *Node) At(offset int) *Node {
	for _, child := range n.Children {
		if child.Start <= offset && offset < child.End {
			return child.At(offset)
		}
	}
	return n
}

// SameCode reports whether two trees differ in no more than comments and layout.
func SameCode(a, b *Node) bool {
	// A string's children do not always cover its text.
	if len(a.Children) == 0 && a.Parent != nil || a.Is("string", "template_string") {
		return a.Kind == b.Kind && a.Text() == b.Text()
	}
	return a.Kind == b.Kind && slices.EqualFunc(a.Children, b.Children, SameCode)
}

// Without returns source with the lines of some nodes cut out, and the comments and blank lines above each.
func Without(source []byte, nodes []*Node, comment string) []byte {
	lines := slices.Collect(bytes.Lines(source))
	for _, n := range nodes {
		first := n.Line - 1
		for first > 0 && bytes.HasPrefix(bytes.TrimSpace(lines[first-1]), []byte(comment)) {
			first--
		}
		last := min(n.LastLine, len(lines))
		// The first of a list has its gap below.
		if n.Parent.Operands()[0] == n {
			for last < len(lines) && len(bytes.TrimSpace(lines[last])) == 0 {
				last++
			}
		} else {
			for first > 0 && len(bytes.TrimSpace(lines[first-1])) == 0 {
				first--
			}
		}
		clear(lines[first:last])
	}
	return bytes.Join(lines, nil)
}

// NamedElsewhere reports whether a name occurs in the file outside n.
func (n *Node) NamedElsewhere(name string) bool {
	root := n.Outermost(func(*Node) bool { return true })
	return root.Contains(func(other *Node) bool {
		return len(other.Children) == 0 && (other.End <= n.Start || other.Start >= n.End) && other.Text() == name
	})
}
