package outline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// IsName matches what can follow a dot.
var IsName = lazy.Regexp(`^[a-zA-Z_$][\w$]*$`).MatchString

// IsClass matches classes of every form.
var IsClass = syntax.OfKind("class", "class_declaration", "abstract_class_declaration")

// Parts returns a node's operands. A nil node has none.
func Parts(n *Node) []*Node {
	if n == nil {
		return nil
	}
	return n.Operands()
}

// First returns a node's first operand, or nil.
func First(n *Node) *Node { return append(Parts(n), nil)[0] }

// Last returns a node's last operand, or nil.
func Last(n *Node) *Node {
	if parts := Parts(n); len(parts) > 0 {
		return parts[len(parts)-1]
	}
	return nil
}

// Has reports whether a node has a keyword or a child of a kind.
func Has(n *Node, kind string) bool {
	return n != nil && slices.ContainsFunc(n.Children, syntax.OfKind(kind))
}

// Bare returns an expression without the brackets and type assertions around it.
func Bare(n *Node) *Node {
	for n.Is("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression") {
		n = First(n)
	}
	return n
}

// NameOf returns the name of a member of a class, an object, a pattern or a type.
func NameOf(member *Node) string {
	name := cmp.Or(member.Child("name"), member.Child("key"), member.Child("left"), member.Child("property"), member)
	return cmp.Or(TextOf(name), name.Text())
}

// Chain splits `a.b.c` into its names. It returns nil for any other expression.
func Chain(n *Node) []string {
	if n = Bare(n); n.Is("identifier", "type_identifier") {
		return []string{n.Text()}
	} else if n.Is("member_expression", "nested_type_identifier") && !Has(n, "optional_chain") {
		if chain := Chain(First(n)); chain != nil {
			return append(chain, Last(n).Text())
		}
	}
	return nil
}

// Head returns the name that an expression starts with, through all its calls and members.
func Head(n *Node) string {
	for n = Bare(n); n.Is("call_expression", "member_expression", "subscript_expression", "await_expression"); {
		n = Bare(First(n))
	}
	return n.Text()
}

// IsReference matches the nodes that use or declare a variable or a type.
var IsReference = syntax.OfKind("identifier", "type_identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")

// Mentions returns the names of the variables, types and properties in n.
func Mentions(n *Node) map[string]bool {
	names := map[string]bool{}
	n.Walk(func(n *Node) {
		if IsReference(n) || n.Is("property_identifier", "private_property_identifier") {
			names[n.Text()] = true
		}
	})
	return names
}

// Rewriter returns a node's new text, given that of any node under it. It returns false to keep the node's own.
type Rewriter func(n *Node, inner func(*Node) string) (string, bool)

// Text is the text of n with the rewriter applied to it and all under it.
func (r Rewriter) Text(n *Node) string {
	if text, replaced := r(n, r.Text); replaced {
		return text
	}
	return r.Inside(n)
}

// Inside is like Text, but leaves n itself as it is.
func (r Rewriter) Inside(n *Node) string {
	var out strings.Builder
	at := n.Start
	for _, child := range n.Children {
		out.Write(n.Source[at:child.Start])
		out.WriteString(r.Text(child))
		at = child.End
	}
	out.Write(n.Source[at:n.End])
	return out.String()
}

// Unchecked keeps ts-jest from checking the types of a file. The runners' own comments still come first.
func Unchecked(source string) string {
	at := len(leadingComment.FindString(source))
	return source[:at] + "\n// @ts-nocheck\n" + source[at:]
}

var leadingComment = lazy.Regexp(`^\x{feff}?(#!.*|\s*/\*(?s:.*?)\*/)?`)
