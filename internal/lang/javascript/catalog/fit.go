package catalog

import (
	"cmp"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/value"
)

// deepestType ends the search of a type that holds itself.
const deepestType = 12

// ParamFor returns the parameter that takes an item of a Call or a Method.
func (c *Catalog) ParamFor(call *value.Value, item int) (value.Param, bool) {
	callable, _ := c.Callable(call)
	if call.Is(value.Method) {
		item--
	}
	switch last := len(callable.Params) - 1; {
	case item >= 0 && item <= last:
		return callable.Params[item], true
	case item > last && last >= 0 && callable.Params[last].Rest:
		return callable.Params[last], true
	}
	return value.Param{}, false
}

// Conform gives a recorded probe what only the syntax shows: the types of results, and the names of enums' members.
func (c *Catalog) Conform(v *value.Value) *value.Value { return c.conform(v, "") }

func (c *Catalog) conform(v *value.Value, declared string) *value.Value {
	shape := c.Shapes[declared]
	for _, name := range append([]string{declared}, shape.Variants...) {
		if member := c.members[name][v.Text]; member != nil && v.Is(value.Int, value.Text) {
			return member.Named(v.Key)
		} else if variant := c.Shapes[name]; variant.Kind == v.Kind || v.Is(value.Record) && variant.Kind == value.Map && variant.Type == "" {
			shape = variant
		}
	}
	if v.Is(value.Record) && shape.Kind == value.Map {
		entries := &value.Value{Kind: value.Map, Key: v.Key}
		for _, item := range v.Items {
			entries.Items = append(entries.Items, outline.Text(item.Key), item.Named(""))
		}
		v = entries
	}
	made := v.Holding(slices.Clone(v.Items)...)
	for i, item := range v.Items {
		param, _ := c.ParamFor(made, i)
		made.Items[i] = c.conform(item, cmp.Or(param.Type, itemType(shape, item, i)))
	}
	if callable, ok := c.Callable(made); ok {
		made.Type = cmp.Or(made.Type, callable.Result)
	}
	return made
}

func itemType(shape value.Shape, item *value.Value, index int) string {
	at := slices.IndexFunc(shape.Fields, func(field value.Param) bool { return field.Name == item.Key })
	switch {
	case shape.Kind == value.List && index < len(shape.Fields):
		return shape.Fields[index].Type
	case shape.Kind == value.Record && at >= 0:
		return shape.Fields[at].Type
	case shape.Kind == value.Map && index%2 == 0:
		return shape.Key
	}
	return shape.Item
}

// Fits reports whether TypeScript would take a value for a parameter, as far as the shapes tell.
func (c *Catalog) Fits(v *value.Value, p value.Param) bool { return c.fits(v, p, 0) }

func (c *Catalog) fits(v *value.Value, p value.Param, depth int) bool {
	shape, known := c.Shapes[p.Type]
	switch {
	case p.Type == "" || depth > deepestType || p.Optional && v.Is(value.Null) && v.Text == "undefined":
		return true
	case v.Is(value.Call, value.Method, value.Used, value.It, value.Name):
		return shape.Type == "" || shape.Type == v.Type
	case !known:
		return c.index.classes[p.Type] == "" && !v.Is(value.Null)
	case slices.ContainsFunc(shape.Choices, func(choice *value.Value) bool { return choice.Kind == v.Kind && choice.Text == v.Text }):
		return true
	case slices.ContainsFunc(shape.Variants, func(variant string) bool { return c.fits(v, value.Param{Type: variant}, depth+1) }):
		return true
	case shape.Kind == value.Map && v.Is(value.Record), shape.Kind == value.Record && v.Is(value.Map):
		return true
	case shape.Kind != v.Kind || v.Is(value.Int) && (shape.Type == "bigint") != (v.Type == "bigint"):
		return false
	}
	for _, field := range shape.Fields {
		if v.Is(value.Record) && !field.Optional && !slices.ContainsFunc(v.Items, func(item *value.Value) bool { return item.Key == field.Name }) {
			return false
		}
	}
	for i, item := range v.Items {
		field := value.Param{Type: itemType(shape, item, i)}
		if at := slices.IndexFunc(shape.Fields, func(field value.Param) bool { return field.Name == item.Key }); at >= 0 && v.Is(value.Record) {
			field = shape.Fields[at]
		} else if v.Is(value.Record) && shape.Key == "" && len(shape.Fields) > 0 {
			return false
		}
		if !c.fits(item, field, depth+1) {
			return false
		}
	}
	return true
}
