package catalog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/value"
)

func (c *Catalog) paramsOf(function place) (params []value.Param) {
	comment, declared := function.module.Comment(function.node), outline.Parts(function.Child("parameters"))
	if alone := function.Child("parameter"); alone != nil {
		declared = []*node{alone}
	}
	for _, n := range declared {
		pattern := cmp.Or(n.Child("pattern"), n.Child("left"), n)
		if pattern.Is("this") {
			continue
		}
		initial := cmp.Or(n.Child("value"), n.Child("right"))
		p := value.Param{Name: pattern.Text(), Optional: initial != nil || n.Is("optional_parameter"), Default: outline.Literal(initial)}
		if p.Rest = pattern.Is("rest_pattern"); p.Rest {
			p.Name, p.Optional = outline.First(pattern).Text(), true
		} else if !outline.IsName(p.Name) {
			p.Name = "options"
		}
		p.Optional = p.Optional || strings.Contains(comment, "} ["+p.Name+"]") || strings.Contains(comment, "} ["+p.Name+"=")
		annotation := outline.First(n.Child("type"))
		if p.Type = c.typeOf(function.at(cmp.Or(annotation, documentedType(comment, "param", p.Name)))); p.Rest {
			p.Type = cmp.Or(c.Shapes[p.Type].Item, strings.TrimSuffix(p.Type, "[]"))
		} else if annotation == nil && (p.Type == "" || p.Type == "object") {
			p.Type = cmp.Or(c.guess(function, pattern, p.Default), p.Type)
		}
		params = append(params, p)
	}
	return params
}

// documentedType reads the type that a JSDoc tag gives, or returns nil.
func documentedType(comment, tag, name string) *node {
	if !strings.Contains(comment, "{") {
		return nil
	} else if name != "" {
		name = `\s+\[?` + regexp.QuoteMeta(name) + `([^\w.]|$)`
	}
	found := regexp.MustCompile(`@` + tag + `\s+\{(?:\.\.\.)?(.*?)=?\}` + name).FindStringSubmatch(comment)
	if found == nil {
		return nil
	}
	alias := outline.Read("type.ts", []byte("type T = "+found[1])).Types["T"]
	if alias == nil || alias.Contains(func(n *node) bool { return n.Broken }) {
		return nil
	}
	return alias.Child("value")
}

var (
	textMethods = strings.Fields("split trim startsWith endsWith replace replaceAll toLowerCase toUpperCase charAt charCodeAt match substring padStart")
	listMethods = strings.Fields("map filter forEach reduce push join some every find sort flatMap")
	// eitherMethods are those that texts and lists both have.
	eitherMethods = strings.Fields("length slice includes indexOf concat at toString")
)

// guess tells the type of a parameter that has none from its default and its use.
func (c *Catalog) guess(function place, pattern *node, initial *value.Value) string {
	if initial != nil && initial.Type != "" {
		return initial.Type
	}
	var fields []value.Param
	found, name := "", pattern.Text()
	field := func(name string, initial *value.Value) {
		if outline.IsName(name) && !slices.ContainsFunc(fields, func(p value.Param) bool { return p.Name == name }) {
			fields = append(fields, value.Param{Name: name, Type: cmp.Or(initial, &value.Value{}).Type, Optional: true, Default: initial})
		}
	}
	function.Walk(func(n *node) {
		switch property := n.Child("property").Text(); {
		case n.Is("object_pattern") && (n == pattern || n.Parent.Child("value").Text() == name):
			for _, part := range n.Operands() {
				field(outline.NameOf(part), outline.Literal(part.Child("right")))
			}
		case n.Is("call_expression") && n.Child("function").Text() == name:
			found = "Function"
		case n.Is("for_in_statement") && outline.Has(n, "of") && n.Child("right").Text() == name:
			found = "Array"
		case !n.Is("member_expression") || n.Child("object").Text() != name || slices.Contains(eitherMethods, property):
		case slices.Contains(textMethods, property) && n.Field == "function":
			found = "string"
		case slices.Contains(listMethods, property) && n.Field == "function":
			found = "Array"
		case n.Field != "function":
			field(property, nil)
		}
	})
	if found != "" || len(fields) == 0 {
		return found
	}
	return c.shape(function.at(pattern), value.Shape{Kind: value.Record, Fields: fields})
}
