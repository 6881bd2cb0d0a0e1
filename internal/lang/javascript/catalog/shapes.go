package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/value"
)

func builtInShapes() map[string]value.Shape {
	made := func(class string, items ...*value.Value) value.Shape {
		return value.Shape{Choices: []*value.Value{{Kind: value.Call, Type: class, Text: "new " + class, Items: items}}}
	}
	var day []*value.Value
	for _, part := range []int{2024, 1, 15, 0, 0, 0, 0} {
		day = append(day, &value.Value{Kind: value.Int, Type: "number", Text: strconv.Itoa(part)})
	}
	return map[string]value.Shape{
		"string":     {Kind: value.Text, Type: "string"},
		"number":     {Kind: value.Int, Type: "number", Variants: []string{"fraction"}},
		"fraction":   {Kind: value.Float, Type: "number"},
		"bigint":     {Kind: value.Int, Type: "bigint"},
		"boolean":    {Kind: value.Bool, Type: "boolean"},
		"object":     {Kind: value.Record},
		"Array":      {Kind: value.List},
		"Buffer":     {Kind: value.Bytes, Type: "Buffer"},
		"Uint8Array": {Kind: value.Bytes, Type: "Uint8Array"},
		"void":       {Choices: []*value.Value{{Kind: value.Null, Text: "undefined"}}},
		"Function":   callbacks("(value) => value", "() => true", "() => false"),
		"Date":       made("Date", day...),
		"RegExp":     made("RegExp", outline.Text("a"), outline.Text("")),
		"Error":      made("Error", outline.Text("failed")),
		"URL":        made("URL", outline.Text("https://example.com/a?b=c")),
	}
}

func callbacks(codes ...string) (shape value.Shape) {
	for _, code := range codes {
		shape.Choices = append(shape.Choices, &value.Value{Kind: value.Name, Type: "Function", Text: code})
	}
	return shape
}

// shape lists a shape under a name that tells where it stands.
func (c *Catalog) shape(p place, shape value.Shape) string {
	name := fmt.Sprintf("%s@%s:%d", strings.Join(strings.Fields(p.Text()), " "), p.module.Path, p.Start)
	c.Shapes[name] = shape
	return name
}

// typeOf returns the name of a type among the shapes. That is "" for one that takes any value.
func (c *Catalog) typeOf(p place) string {
	if p.node == nil {
		return ""
	}
	inner := func(n *node) string { return c.typeOf(p.at(n)) }
	switch p.Kind {
	case "parenthesized_type", "readonly_type", "type_annotation", "optional_type":
		return inner(outline.First(p.node))
	case "predefined_type":
		if _, known := c.Shapes[p.Text()]; known {
			return p.Text()
		}
	case "literal_type":
		if v := outline.Literal(outline.First(p.node)); v != nil {
			return c.shape(p, value.Shape{Choices: []*value.Value{v}})
		}
	case "union_type":
		return c.union(p, inner(outline.First(p.node)), inner(outline.Last(p.node)))
	case "intersection_type":
		first, last := inner(outline.First(p.node)), inner(outline.Last(p.node))
		if c.Shapes[first].Kind != value.Record {
			return first
		}
		return c.shape(p, value.Shape{Kind: value.Record, Fields: slices.Concat(c.Shapes[first].Fields, c.Shapes[last].Fields)})
	case "array_type":
		return c.shape(p, value.Shape{Kind: value.List, Item: inner(outline.First(p.node))})
	case "tuple_type":
		shape := value.Shape{Kind: value.List}
		for _, item := range p.Operands() {
			shape.Fields = append(shape.Fields, value.Param{Type: inner(cmp.Or(item.Child("type"), item))})
		}
		return c.shape(p, shape)
	case "object_type":
		return c.shape(p, c.record(p))
	case "function_type", "method_signature":
		return c.shape(p, c.callback(p))
	case "index_type_query", "lookup_type":
		return c.tableType(p)
	case "generic_type":
		return c.generic(p)
	case "type_identifier", "nested_type_identifier", "identifier":
		return c.named(p)
	}
	return ""
}

func (c *Catalog) union(p place, variants ...string) string {
	var shape value.Shape
	for _, name := range variants {
		if variant, known := c.Shapes[name]; name == "" {
			return ""
		} else if known && variant.Kind == "" && c.members[name] == nil && c.index.classes[name] == "" {
			shape.Choices, shape.Variants = append(shape.Choices, variant.Choices...), append(shape.Variants, variant.Variants...)
		} else {
			shape.Variants = append(shape.Variants, name)
		}
	}
	return c.shape(p, shape)
}

func (c *Catalog) record(body place) value.Shape {
	shape, isOpen := value.Shape{Kind: value.Record}, false
	for _, member := range outline.Parts(body.node) {
		field := value.Param{Name: outline.NameOf(member), Optional: outline.Has(member, "?")}
		switch member.Kind {
		case "property_signature":
			field.Type = c.typeOf(body.at(member.Child("type")))
		case "method_signature":
			field.Type = c.typeOf(body.at(member))
		case "index_signature":
			shape.Item, isOpen = c.typeOf(body.at(member.Child("type"))), true
			continue
		default:
			continue
		}
		shape.Fields = append(shape.Fields, field)
	}
	if isOpen {
		return openEnded(shape)
	}
	return shape
}

// openEnded describes an object that takes any key. One with no fields is a Map whose Type is not "Map".
func openEnded(shape value.Shape) value.Shape {
	if shape.Key = "string"; len(shape.Fields) == 0 {
		shape.Kind = value.Map
	}
	return shape
}

// callback offers functions that fit a function's type.
func (c *Catalog) callback(p place) value.Shape {
	result, parameter := p.Child("return_type"), outline.First(p.Child("parameters"))
	if result.Is("type_annotation") {
		result = outline.First(result)
	}
	stock := map[string][]string{
		"void": {"() => {}"}, "boolean": {"() => true", "() => false"}, "number": {"() => 1", "() => 0", "() => -1"},
		"string": {`() => "text"`, `() => ""`}, "Promise<void>": {"async () => {}"},
	}[strings.TrimSuffix(result.Text(), " | undefined")]
	if taken := outline.First(parameter.Child("type")).Text(); parameter != nil && (taken == result.Text() || stock == nil) {
		stock = append([]string{"(value) => value"}, stock...)
	}
	return callbacks(append(stock, `() => { throw new Error("failed"); }`)...)
}

// tableType reads `keyof typeof table`, `(typeof list)[number]` and `Record["field"]`.
func (c *Catalog) tableType(p place) string {
	subject := outline.First(p.node)
	if subject.Is("parenthesized_type") {
		subject = outline.First(subject)
	}
	var shape value.Shape
	for _, field := range c.Shapes[c.typeOf(p.at(subject))].Fields {
		if p.Is("index_type_query") {
			shape.Choices = append(shape.Choices, outline.Text(field.Name))
		} else if field.Name == outline.TextOf(outline.First(outline.Last(p.node))) {
			return field.Type
		}
	}
	if d, _, ok := c.project.Follow(p.module, outline.Chain(outline.First(subject))); ok && subject.Is("type_query") {
		for _, item := range outline.Parts(cmp.Or(d.Value().Child("body"), d.Value())) {
			if v := outline.Literal(cmp.Or(item.Child("value"), item)); p.Is("index_type_query") {
				shape.Choices = append(shape.Choices, outline.Text(outline.NameOf(item)))
			} else if v != nil {
				shape.Choices = append(shape.Choices, v)
			}
		}
	}
	if len(shape.Choices) == 0 {
		return ""
	}
	return c.shape(p, shape)
}
