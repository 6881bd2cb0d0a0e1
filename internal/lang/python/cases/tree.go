package cases

import (
	"slices"
	"strings"
	"unicode"

	o "github.com/diffcatch/diffcatch/internal/lang/outline"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
)

var constants = map[string]string{"true": o.True, "false": o.False, "none": o.Nil}

// convert returns nil for what does nothing.
func convert(n *syntax.Node) *o.Node {
	if n == nil {
		return nil
	}
	at, parts := o.PlaceOf(n), func() []*o.Node { return o.Each(n.Operands(), convert) }
	field := func(name string) *o.Node { return convert(n.Child(name)) }
	switch n.Kind {
	case "identifier":
		return at.New(o.Name, n.Text())
	case "true", "false", "none":
		return at.New(o.Literal, constants[n.Kind])
	case "integer", "float":
		return at.New(o.Literal, o.Number(n.Text()))
	case "string", "concatenated_string":
		if n.Contains(syntax.OfKind("interpolation")) {
			break
		}
		var content strings.Builder
		n.Walk(func(n *syntax.Node) {
			if n.Is("string_content") {
				content.WriteString(n.Text())
			}
		})
		return at.New(o.Literal, o.Text(content.String()))
	case "string_content":
		return at.New(o.Literal, o.Text(n.Text()))
	case "attribute":
		return at.New(o.Member, n.Child("attribute").Text(), orEmpty(field("object"), at))
	case "call":
		arguments := []*syntax.Node{n.Child("arguments")}
		if arguments[0].Is("argument_list") {
			arguments = arguments[0].Operands()
		}
		call := at.New(o.Call, "", append([]*o.Node{orEmpty(field("function"), at)}, o.Each(arguments, convert)...)...)
		if name := call.Last(); name != "" && unicode.IsUpper(rune(name[0])) {
			call.Name = "new"
		}
		return call
	case "keyword_argument":
		return at.New(o.Pair, n.Child("name").Text(), field("value"))
	case "pair":
		return at.New(o.Pair, field("key").Content(), field("key"), field("value"))
	case "tuple", "expression_list", "pattern_list", "tuple_pattern":
		return at.New(o.List, "tuple", parts()...)
	case "list", "set", "dictionary":
		return at.New(o.List, "", parts()...)
	case "parenthesized_expression", "expression_statement", "decorator", "with_item", "else_clause", "finally_clause", "as_pattern_target":
		if only := parts(); len(only) == 1 {
			return only[0]
		}
	case "comparison_operator", "boolean_operator", "binary_operator", "unary_operator", "not_operator", "await", "augmented_assignment":
		var words []string
		for _, child := range n.Children {
			if !child.Named {
				words = append(words, child.Kind)
			}
		}
		return at.Operation(strings.Join(words, " "), parts()...)
	case "lambda":
		return function(n, at.Body(at.New(o.Return, "", field("body"))))
	case "pass_statement", "ellipsis", "string_start", "string_end", "type", "import_statement", "import_from_statement":
		return nil
	default:
		if statement := convertStatement(n); statement != nil {
			return statement
		}
	}
	return at.New(o.Other, n.Kind, parts()...)
}

func convertStatement(n *syntax.Node) *o.Node {
	at, parts := o.PlaceOf(n), func() []*o.Node { return o.Each(n.Operands(), convert) }
	field := func(name string) *o.Node { return orEmpty(convert(n.Child(name)), at) }
	switch n.Kind {
	case "module", "block":
		return at.New(o.Block, "", parts()...)
	case "function_definition":
		return function(n, at.Body(field("body")))
	case "class_definition":
		class := at.New(o.Class, n.Child("name").Text(), at.Body(field("body")))
		class.Kids = append(class.Kids, field("superclasses").Kids...)
		return class
	case "decorated_definition":
		all := parts()
		all[len(all)-1].Marks = all[:len(all)-1]
		return all[len(all)-1]
	case "assignment":
		if left := field("left"); left.Is(o.List) {
			return at.New(o.Assign, "", append(left.Kids, field("right"))...)
		}
		return at.New(o.Assign, "", field("left"), field("right"))
	case "as_pattern":
		return at.New(o.Assign, "", field("alias"), orEmpty(convert(n.Children[0]), at))
	case "if_statement":
		return branches(n, slices.DeleteFunc(n.Operands(), func(n *syntax.Node) bool { return n.Field != "alternative" }))
	case "for_statement":
		return at.New(o.Loop, "", at.New(o.List, "", field("left")), field("right"), at.Body(field("body")))
	case "while_statement":
		return at.New(o.Loop, "", at.New(o.List, ""), field("condition"), at.Body(field("body")))
	case "try_statement":
		return at.New(o.Try, "", parts()...)
	case "except_clause":
		all := parts()
		return at.New(o.Handler, at.New(o.List, "", slices.Clone(all[:max(0, len(all)-1)])...).String(), at.Body(at.New(o.List, "", all...).Kid(-1)))
	case "with_statement":
		return at.New(o.With, "", append(orEmpty(convert(n.Operands()[0]), at).Kids, at.Body(field("body")))...)
	case "return_statement", "continue_statement", "break_statement":
		return at.New(o.Return, "", parts()...)
	case "raise_statement":
		return at.New(o.Throw, "", parts()...)
	case "assert_statement":
		return at.New(o.Assert, "", orEmpty(at.New(o.List, "", parts()...).Kid(0), at))
	}
	return nil
}

func orEmpty(n *o.Node, at o.Place) *o.Node {
	if n == nil {
		return at.New(o.Other, "")
	}
	return n
}

// branches nests each elif in the branch before it.
func branches(n *syntax.Node, rest []*syntax.Node) *o.Node {
	at := o.PlaceOf(n)
	if n.Is("else_clause") {
		return at.Body(convert(n.Child("body")))
	}
	branch := at.New(o.If, "", orEmpty(convert(n.Child("condition")), at), at.Body(convert(n.Child("consequence"))))
	if len(rest) > 0 {
		branch.Kids = append(branch.Kids, at.Body(branches(rest[0], rest[1:])))
	}
	return branch
}

func function(n *syntax.Node, body *o.Node) *o.Node {
	made := o.PlaceOf(n).New(o.Func, n.Child("name").Text(), body)
	if parameters := n.Child("parameters"); parameters != nil {
		for _, parameter := range parameters.Operands() {
			parameter.Contains(func(n *syntax.Node) bool {
				if n.Is("identifier") {
					made.Params = append(made.Params, n.Text())
				}
				return n.Is("identifier")
			})
		}
	}
	return made
}
