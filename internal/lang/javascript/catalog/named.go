package catalog

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/value"
)

func (c *Catalog) generic(p place) string {
	arguments := outline.Parts(p.Child("type_arguments"))
	argument := func(i int) string { return c.typeOf(p.at(append(arguments, nil, nil)[i])) }
	switch name := p.Child("name").Text(); name {
	case "Array", "ReadonlyArray", "Iterable", "ArrayLike":
		return c.shape(p, value.Shape{Kind: value.List, Item: argument(0)})
	case "Set", "ReadonlySet":
		return c.shape(p, value.Shape{Kind: value.List, Type: "Set", Item: argument(0)})
	case "Map", "ReadonlyMap":
		return c.shape(p, value.Shape{Kind: value.Map, Type: "Map", Key: argument(0), Item: argument(1)})
	case "Record":
		shape := value.Shape{Kind: value.Record, Item: argument(1)}
		for _, key := range c.Shapes[argument(0)].Choices {
			shape.Fields = append(shape.Fields, value.Param{Name: key.Text, Type: shape.Item})
		}
		return c.shape(p, openEnded(shape))
	case "Readonly", "NonNullable":
		return argument(0)
	case "Partial", "Required", "Pick", "Omit":
		whole, keys := c.Shapes[argument(0)], c.Shapes[argument(1)].Choices
		shape := value.Shape{Kind: value.Record, Item: whole.Item}
		for _, field := range whole.Fields {
			field.Optional = name == "Partial" || field.Optional && name != "Required"
			if slices.ContainsFunc(keys, func(key *value.Value) bool { return key.Text == field.Name }) == (name == "Pick") {
				shape.Fields = append(shape.Fields, field)
			}
		}
		return c.shape(p, shape)
	}
	return c.named(p.at(p.Child("name")))
}

func (c *Catalog) named(p place) string {
	for around := p.node; around != nil; around = around.Parent {
		for _, parameter := range outline.Parts(around.Child("type_parameters")) {
			if constraint := parameter.Child("constraint"); parameter.Child("name").Text() == p.Text() {
				if constraint == nil || outline.Mentions(constraint)[p.Text()] {
					return ""
				}
				return c.typeOf(p.at(outline.First(constraint)))
			}
		}
	}
	d, _, found := c.project.Follow(p.module, outline.Chain(p.node))
	if !found {
		return cmp.Or(map[string]string{"Object": "object", "String": "string", "Number": "number", "Boolean": "boolean"}[p.Text()], p.Text())
	} else if outline.IsClass(d.Value()) {
		c.add(d)
		return c.types[d.Value()]
	}
	declared := place{d.Module.Types[d.Name], d.Module}
	if name, known := c.types[declared.node]; known || declared.node == nil {
		return name
	}
	// The name is known first, since a type may hold itself.
	name := c.shape(declared.at(declared.Child("name")), value.Shape{})
	c.types[declared.node] = name
	switch declared.Kind {
	case "type_alias_declaration":
		meant := c.typeOf(declared.at(declared.Child("value")))
		c.types[declared.node], c.Shapes[name] = meant, c.Shapes[meant]
	case "enum_declaration":
		c.Shapes[name] = c.enum(d, name)
	default:
		c.Shapes[name] = c.extended(declared)
	}
	return c.types[declared.node]
}

func (c *Catalog) extended(declared place) value.Shape {
	shape := c.record(declared.at(declared.Child("body")))
	for _, clause := range declared.Children {
		for _, base := range clause.Operands() {
			if !clause.Is("extends_type_clause") {
				break
			}
			for _, field := range c.Shapes[c.typeOf(declared.at(base))].Fields {
				if !slices.ContainsFunc(shape.Fields, func(own value.Param) bool { return own.Name == field.Name }) {
					shape.Fields = append(shape.Fields, field)
				}
			}
		}
	}
	return shape
}

func (c *Catalog) enum(d outline.Definition, name string) (shape value.Shape) {
	symbol, exported := d.Symbol()
	c.members[name] = map[string]*value.Value{}
	next := 0
	for _, member := range outline.Parts(d.Value().Child("body")) {
		v := cmp.Or(outline.Literal(member.Child("value")), &value.Value{Kind: value.Int, Type: "number", Text: strconv.Itoa(next)})
		choice := v
		if exported && outline.IsName(outline.NameOf(member)) {
			choice = &value.Value{Kind: value.Name, Type: name, Text: symbol.Dot(outline.NameOf(member)).String()}
		}
		last, _ := strconv.Atoi(v.Text)
		next, c.members[name][v.Text], shape.Choices = last+1, choice, append(shape.Choices, choice)
	}
	return shape
}
