package cases

import (
	"strings"

	o "github.com/diffcatch/diffcatch/internal/lang/outline"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
)

var constants = map[string]string{"true": o.True, "false": o.False, "null": o.Nil, "undefined": o.Nil}

// convert returns nil for what does nothing.
func convert(n *syntax.Node) *o.Node {
	if n == nil {
		return nil
	}
	at, parts := o.PlaceOf(n), func() []*o.Node { return o.Each(n.Operands(), convert) }
	switch n.Kind {
	case "identifier", "this", "property_identifier", "shorthand_property_identifier_pattern":
		return at.New(o.Name, n.Text())
	case "true", "false", "null", "undefined":
		return at.New(o.Literal, constants[n.Kind])
	case "number":
		return at.New(o.Literal, o.Number(n.Text()))
	case "regex":
		return at.New(o.Literal, n.Text())
	case "string_fragment":
		return at.New(o.Literal, o.Text(n.Text()))
	case "string", "template_string":
		if !n.Contains(syntax.OfKind("template_substitution")) {
			return at.New(o.Literal, o.Text(string(at.Source[1:len(at.Source)-1])))
		}
	case "member_expression":
		return at.New(o.Member, n.Child("property").Text(), field(n, "object"))
	case "call_expression":
		return call(n, "", field(n, "function"))
	case "new_expression":
		return call(n, "new", field(n, "constructor"))
	case "pair":
		return at.Keyed(field(n, "key"), field(n, "value"))
	case "shorthand_property_identifier":
		return at.New(o.Pair, n.Text(), at.New(o.Name, n.Text()))
	case "array", "object", "array_pattern", "object_pattern":
		return at.New(o.List, "", parts()...)
	case "parenthesized_expression", "expression_statement", "as_expression", "satisfies_expression", "non_null_expression", "else_clause", "finally_clause":
		return convert(n.Operands()[0])
	case "export_statement":
		if n.Child("declaration") != nil {
			return field(n, "declaration")
		}
	case "export_specifier":
		return at.New(o.Assign, "", parts()[len(parts())-1], field(n, "name"))
	case "binary_expression", "unary_expression", "augmented_assignment_expression", "update_expression":
		return at.Operation(n.Child("operator").Text(), parts()...)
	case "await_expression":
		return at.Operation("await", parts()...)
	case "arrow_function", "function_expression", "function_declaration", "generator_function_declaration", "method_definition":
		return function(n)
	case "empty_statement", "type_annotation", "type_arguments", "type_alias_declaration", "interface_declaration":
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
	body := func(name string) *o.Node { return at.Body(convert(n.Child(name))) }
	switch n.Kind {
	case "program", "statement_block", "class_body":
		return at.New(o.Block, "", parts()...)
	case "lexical_declaration", "variable_declaration":
		if declared := parts(); len(declared) == 1 {
			return declared[0]
		}
		return at.New(o.Block, "", parts()...)
	case "variable_declarator", "public_field_definition":
		if n.Child("value") == nil { // Its name has to stand for a value that comes later.
			return at.New(o.Assign, "", field(n, "name"), field(n, "name"))
		}
		return at.New(o.Assign, "", field(n, "name"), field(n, "value"))
	case "assignment_expression":
		return at.New(o.Assign, "", field(n, "left"), field(n, "right"))
	case "class_declaration", "class":
		return at.New(o.Class, n.Child("name").Text(), body("body"))
	case "if_statement":
		branch := at.New(o.If, "", field(n, "condition"), body("consequence"))
		if n.Child("alternative") != nil {
			branch.Kids = append(branch.Kids, body("alternative"))
		}
		return branch
	case "for_in_statement":
		return at.New(o.Loop, "", at.New(o.List, "", field(n, "left")), field(n, "right"), body("body"))
	case "for_statement", "while_statement":
		return at.New(o.Loop, "", at.New(o.List, "", convert(n.Child("initializer")).Kid(0)), field(n, "condition"), body("body"))
	case "try_statement":
		return at.New(o.Try, "", parts()...)
	case "catch_clause":
		return at.New(o.Handler, "", body("body"))
	case "return_statement", "continue_statement":
		return at.New(o.Return, "", parts()...)
	case "throw_statement":
		return at.New(o.Throw, "", parts()...)
	case "import_statement":
		imported := at.New(o.Import, field(n, "source").Content())
		n.Walk(func(n *syntax.Node) {
			if n.Is("identifier") {
				imported.Kids = append(imported.Kids, convert(n))
			}
		})
		return imported
	}
	return nil
}

// field is never nil.
func field(n *syntax.Node, name string) *o.Node {
	if made := convert(n.Child(name)); made != nil {
		return made
	}
	return o.PlaceOf(n).New(o.Other, "")
}

func call(n *syntax.Node, name string, callee *o.Node) *o.Node {
	made := o.PlaceOf(n).New(o.Call, name, callee)
	if arguments := n.Child("arguments"); arguments.Is("arguments") {
		made.Kids = append(made.Kids, o.Each(arguments.Operands(), convert)...)
	} else if arguments != nil {
		made.Kids = append(made.Kids, tagged(arguments))
	}
	return made
}

// tagged makes a row of each line of a template that has values in it, as test.each takes them.
func tagged(template *syntax.Node) *o.Node {
	table := o.PlaceOf(template).New(o.List, "")
	lines := strings.Split(template.Text(), "\n")
	for _, cell := range template.Operands() {
		if !cell.Is("template_substitution") {
			continue
		} else if row := table.Kid(-1); row == nil || row.Line != cell.Line {
			table.Kids = append(table.Kids, o.Place{Line: cell.Line, Source: []byte(lines[cell.Line-template.Line])}.New(o.List, ""))
		}
		table.Kid(-1).Kids = append(table.Kid(-1).Kids, o.Each(cell.Operands(), convert)...)
	}
	if len(table.Kids) == 0 {
		return convert(template)
	}
	return table
}

func function(n *syntax.Node) *o.Node {
	at, body := o.PlaceOf(n), field(n, "body")
	if !body.Is(o.Block) {
		body = at.Body(body.New(o.Return, "", body))
	}
	made := at.New(o.Func, n.Child("name").Text(), body)
	for _, parameters := range []*syntax.Node{n.Child("parameter"), n.Child("parameters")} {
		if parameters != nil {
			parameters.Walk(func(n *syntax.Node) {
				if n.Is("identifier", "shorthand_property_identifier_pattern") {
					made.Params = append(made.Params, n.Text())
				}
			})
		}
	}
	return made
}
