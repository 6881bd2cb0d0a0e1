package outline

import "github.com/diffcatch/diffcatch/internal/lang/syntax"

// PlaceOf is where a tree-sitter node stands.
func PlaceOf(n *syntax.Node) Place { return Place{Line: n.Line, Source: n.Source[n.Start:n.End]} }

// Each converts nodes, and leaves out those that become nothing.
func Each(nodes []*syntax.Node, convert func(*syntax.Node) *Node) (converted []*Node) {
	for _, n := range nodes {
		if made := convert(n); made != nil {
			converted = append(converted, made)
		}
	}
	return converted
}

// BrokenAt is the first line that did not parse, or 0.
func BrokenAt(root *syntax.Node) (line int) {
	root.Contains(func(n *syntax.Node) bool {
		if n.Broken {
			line = n.Line
		}
		return n.Broken
	})
	return line
}

// Body makes a block of a statement, unless it is one.
func (p Place) Body(n *Node) *Node {
	if n.Is(Block) {
		return n
	}
	return p.New(Block, "", n)
}

// Operation spells operators the same in every language, and folds a sign into its number.
func (p Place) Operation(operator string, operands ...*Node) *Node {
	n := p.New(Op, operator, operands...)
	if _, numeric := n.Kid(0).Value(); numeric && operator == "-" && len(n.Kids) == 1 {
		return p.New(Literal, "-"+n.Kids[0].Name)
	} else if operator == "not in" {
		return p.New(Op, "not", p.Operation("in", n.Kids...))
	} else if same, known := spellings[operator]; known {
		n.Name = same
	}
	return n
}

var spellings = map[string]string{"===": "==", "is": "==", "!==": "!=", "is not": "!=", "!": "not", "&&": "and", "||": "or"}

// Keyed is an entry of a map, an object or a struct.
func (p Place) Keyed(key, value *Node) *Node {
	if key.Is(Name) {
		return p.New(Pair, key.Name, value)
	}
	return p.New(Pair, key.Content(), key, value)
}
