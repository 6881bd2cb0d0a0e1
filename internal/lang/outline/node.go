// Package outline reads tests and code from a small syntax tree that is the same for every language. A language only
// has to build that tree, find its tests in it, and say how it spells an assertion.
package outline

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// Kind says what a node is, and so what its Name and Kids are.
type Kind int

// The kinds of node.
const (
	Other   Kind = iota // any construct; its parts
	Name                // the identifier
	Literal             // the value, as Text, Number or one of True, False and Nil
	Member              // the member; its object
	Call                // "new" if it makes an object; the callee, then the arguments
	Pair                // the key or keyword; the key if that is a constant, then the value
	List                // "tuple" or ""; the elements
	Op                  // a comparison as in C, "not", "and", "or", "in", "await" or any other; the operands
	Func                // its name; the body
	Class               // its name; the body, then the bases
	Block               // the statements
	Assign              // the targets, then the value
	If                  // the condition, a block, and perhaps another
	Loop                // a list of variables, what it goes through or tests, the body
	Try                 // the body, handlers, and any other blocks
	Handler             // what it catches, or "" for anything; the body
	With                // the items, then the body
	Return              // any values
	Throw               // any value
	Assert              // the condition
	Import              // the module; the names that it binds
)

// The constants that every language has.
const (
	True  = "true"
	False = "false"
	Nil   = "nil"
)

// Node is one node of the tree.
type Node struct {
	Kind Kind
	Name string
	Kids []*Node
	// Params and Marks are a function's parameters and decorators.
	Params []string
	Marks  []*Node
	Place
}

// Place is where a node stands. Source is the node's own text.
type Place struct {
	Line   int
	Source []byte
}

// New makes a node of the kids that are there.
func (p Place) New(kind Kind, name string, kids ...*Node) *Node {
	return &Node{Kind: kind, Name: name, Kids: slices.DeleteFunc(kids, func(kid *Node) bool { return kid == nil }), Place: p}
}

// Text is the name of a string constant.
func Text(content string) string {
	return `"` + strings.NewReplacer(`\"`, `"`, `\'`, `'`).Replace(content) + `"`
}

// Number is the name of a numeric constant, however it is spelled.
func Number(spelling string) string {
	spelling = strings.ReplaceAll(spelling, "_", "")
	if whole, err := strconv.ParseInt(spelling, 0, 64); err == nil {
		return strconv.FormatInt(whole, 10)
	} else if value, err := strconv.ParseFloat(spelling, 64); err == nil && strings.ContainsAny(spelling, ".eE") {
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return spelling
}

// Is reports whether n is there and of a kind, with one of the names if any are given.
func (n *Node) Is(kind Kind, names ...string) bool {
	return n != nil && n.Kind == kind && (len(names) == 0 || slices.Contains(names, n.Name))
}

// Kid returns nil where there is none. A negative place counts from the end.
func (n *Node) Kid(at int) *Node {
	if n == nil || at >= len(n.Kids) || -at > len(n.Kids) {
		return nil
	}
	return n.Kids[(at+len(n.Kids))%len(n.Kids)]
}

// Arg is a call's argument by its place among those without a keyword, or nil.
func (n *Node) Arg(at int) *Node {
	if arg := n.Kid(at + 1); n.Is(Call) && !arg.Is(Pair) {
		return arg
	}
	return nil
}

// Option is the value that a call or a list has for a key, or nil.
func (n *Node) Option(keys ...string) *Node {
	if n != nil {
		if at := slices.IndexFunc(n.Kids, func(kid *Node) bool { return kid.Is(Pair, keys...) }); at >= 0 {
			return n.Kids[at].Kid(-1)
		}
	}
	return nil
}

// Last is the last name of a variable, a member or a callee, or "".
func (n *Node) Last() string {
	if n.Is(Call) {
		n = n.Kid(0)
	}
	if n.Is(Name) || n.Is(Member) {
		return n.Name
	}
	return ""
}

// Path is the names of a chain of members and calls, with dots between.
func (n *Node) Path() string {
	switch {
	case n.Is(Call):
		return n.Kid(0).Path()
	case n.Is(Member):
		return n.Kid(0).Path() + "." + n.Name
	}
	return n.Last()
}

// Content is what a string constant holds, or "".
func (n *Node) Content() string {
	if n.Is(Literal) && len(n.Name) > 1 && n.Name[0] == '"' {
		return n.Name[1 : len(n.Name)-1]
	}
	return ""
}

// Value is that of a numeric constant.
func (n *Node) Value() (_ float64, numeric bool) {
	if !n.Is(Literal) {
		return 0, false
	}
	value, err := strconv.ParseFloat(n.Name, 64)
	return value, err == nil
}

// Walk visits n and all under it, parents first.
func (n *Node) Walk(visit func(*Node)) {
	n.Contains(func(n *Node) bool { visit(n); return false })
}

// Contains reports whether n or a node under it matches.
func (n *Node) Contains(match func(*Node) bool) bool {
	if n == nil {
		return false
	} else if match(n) {
		return true
	}
	for _, kid := range n.Kids {
		if kid.Contains(match) {
			return true
		}
	}
	return false
}

// Quote is the start of the node's text, or of a function or branch its first line.
func (n *Node) Quote() lang.Quote {
	const longest = 300
	text := n.Source[:min(len(n.Source), longest)]
	if n.Is(Func) || n.Is(Class) || n.Is(Try) || n.Is(Handler) || n.Is(Loop) || n.Is(Call) && n.Kid(-1).Is(Func) {
		text, _, _ = bytes.Cut(text, []byte("\n"))
	}
	return lang.Quote{Line: n.Line, Text: strings.ToValidUTF8(strings.Join(strings.Fields(string(text)), " "), "")}
}

// String is the same for two nodes that differ only in layout, comments and the spelling of constants.
func (n *Node) String() string { return n.spell(func(*Node) bool { return false }) }

// spell writes a blank for each node that is masked.
func (n *Node) spell(masked func(*Node) bool) string {
	var b strings.Builder
	var write func(*Node)
	write = func(n *Node) {
		kids := n.Kids
		switch {
		case masked(n):
			b.WriteByte('_')
			return
		case n.Kind == Member:
			write(kids[0])
			b.WriteString("." + n.Name)
			return
		case n.Kind == Call:
			write(kids[0])
			kids = kids[1:]
		case n.Kind >= Block:
			b.WriteByte(byte('A' + n.Kind))
			fallthrough
		default:
			b.WriteString(n.Name)
		}
		if n.Kind == Name || n.Kind == Literal {
			return
		}
		b.WriteByte('(')
		for _, kid := range kids {
			write(kid)
			b.WriteByte(',')
		}
		b.WriteByte(')')
	}
	if n != nil {
		write(n)
	}
	return b.String()
}

// names lists the names of the nodes of some kinds under n, in order.
func (n *Node) names(kinds ...Kind) (found []string) {
	n.Walk(func(n *Node) {
		if slices.Contains(kinds, n.Kind) {
			found = append(found, n.Name)
		}
	})
	return found
}

func (n *Node) calls() (found []string) {
	n.Walk(func(n *Node) {
		if n.Is(Call) && n.Last() != "" {
			found = append(found, n.Last())
		}
	})
	return set(found)
}

// constant reports whether n is made of constants alone.
func (n *Node) constant() bool {
	return n != nil && !n.Contains(func(n *Node) bool { return !n.Is(Literal) && !n.Is(List) && !n.Is(Op) && !n.Is(Pair) })
}

func set(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
