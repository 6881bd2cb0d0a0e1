package catalog

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Invoke is the Text of a Method that calls its receiver.
const Invoke = "()"

// methodsOf yields the public methods of a class's body or an object, without accessors.
func methodsOf(body *node) iter.Seq2[string, *node] {
	return func(yield func(string, *node) bool) {
		for _, member := range outline.Parts(body) {
			name, function := outline.NameOf(member), cmp.Or(outline.Bare(member.Child("value")), member)
			if member.Is("shorthand_property_identifier") {
				function = localValue(member)
			}
			if mutate.IsFunction(function) && outline.IsName(name) && !isHidden(member) && !outline.Has(member, "get") &&
				!outline.Has(member, "set") && !yield(name, function) {
				return
			}
		}
	}
}

// localValue finds what a name was declared as in the blocks around it.
func localValue(name *node) *node {
	for block := name.Parent; block != nil; block = block.Parent {
		for _, statement := range block.Operands() {
			if statement.Is("lexical_declaration") {
				statement = outline.First(statement)
			}
			if statement.Is("function_declaration", "variable_declarator") && statement.Child("name").Text() == name.Text() {
				return cmp.Or(outline.Bare(statement.Child("value")), statement)
			}
		}
	}
	return nil
}

func isHidden(member *node) bool {
	return slices.ContainsFunc(member.Children, func(n *node) bool { return n.Is("accessibility_modifier") && n.Text() != "public" })
}

func (c *Catalog) baseOf(class place) (outline.Definition, bool) {
	for _, part := range class.Children {
		if base := outline.First(part); part.Is("class_heritage") {
			d, _, found := c.project.Follow(class.module, outline.Chain(cmp.Or(base.Child("value"), base)))
			return d, found && outline.IsClass(d.Value())
		}
	}
	return outline.Definition{}, false
}

func (c *Catalog) addClass(class place, name string, symbol outline.Symbol, exported bool) {
	const mostAncestors = 8
	if c.types[class.node] = name; exported {
		c.classes[name] = symbol
	}
	constructor, near, taken := class.at(nil), false, map[string]bool{}
	for at, depth := class, 0; depth < mostAncestors; depth++ {
		for _, member := range outline.Parts(at.Child("body")) {
			isConstructor := member.Is("method_definition") && outline.NameOf(member) == "constructor"
			// Fields and getters show in a new object.
			near = near || c.isNear(member) && (isConstructor || !member.Is("method_definition") || outline.Has(member, "get"))
			if isConstructor && constructor.node == nil {
				constructor = at.at(member)
			}
		}
		for method, function := range methodsOf(at.Child("body")) {
			switch isStatic := outline.Has(function, "static") || outline.Has(function.Parent, "static"); {
			case method == "constructor" || taken[method]:
			case !isStatic:
				c.addFunction(at.at(function), method, name, strings.HasPrefix(method, "_"))
			case exported && depth == 0:
				c.addFunction(at.at(function), symbol.Dot(method).String(), "", strings.HasPrefix(method, "_"))
			}
			taken[method] = true
		}
		base, ok := c.baseOf(at)
		if !ok {
			break
		}
		at = place{base.Value(), base.Module}
		shape := c.Shapes[base.Name]
		shape.Variants = append(shape.Variants, name)
		c.Shapes[base.Name] = shape
	}
	if exported && !class.Is("abstract_class_declaration") && (constructor.node == nil || !isHidden(constructor.node)) {
		made := value.Callable{Name: symbol.Constructor().String(), Result: name, Near: near}
		if constructor.node != nil {
			made.Params = c.paramsOf(constructor)
		}
		c.Callables = append(c.Callables, made)
	}
}

var isMarkup = syntax.OfKind("jsx_element", "jsx_self_closing_element")

var notForUsers = lazy.Regexp(`@(private|internal|package|api private)\b`)

func (c *Catalog) addFunction(function place, name, receiver string, private bool) {
	comment := function.module.Comment(function.node)
	callable := value.Callable{
		Name: name, Receiver: receiver, Params: c.paramsOf(function), Private: private || notForUsers.MatchString(comment),
		Near: function.Closest(c.isNear) != nil,
	}
	// A component is for a renderer to call.
	callable.Private = callable.Private || function.Contains(isMarkup)
	if callable.Result = c.resultOf(function, name, comment); callable.Result == "this" {
		callable.Result = receiver
	}
	if c.Callables = append(c.Callables, callable); callable.Near && receiver == "" {
		c.readExamples(function, name, comment)
	}
}

// resultOf also lists the methods of an object or a function that is made on the spot.
func (c *Catalog) resultOf(function place, name, comment string) string {
	returned := outline.Bare(function.Child("body"))
	if last := outline.Last(returned); returned.Is("statement_block") && last.Is("return_statement") {
		returned = outline.Bare(outline.First(last))
	}
	if returned.Is("identifier") {
		returned = localValue(returned)
	}
	result := "ReturnType<" + name + ">"
	if _, known := c.types[returned]; known && returned != nil {
		return c.types[returned]
	} else if mutate.IsFunction(returned) {
		c.types[returned] = result
		c.addFunction(function.at(returned), Invoke, result, false)
		return result
	} else if returned.Is("object") {
		for name, method := range methodsOf(returned) {
			c.types[returned] = result
			c.addFunction(function.at(method), name, result, strings.HasPrefix(name, "_"))
		}
		if c.types[returned] != "" {
			return result
		}
	}
	declared := cmp.Or(outline.First(function.Child("return_type")), documentedType(comment, `returns?`, ""))
	switch {
	case declared.Is("this_type") || returned.Is("this"):
		return "this"
	case declared == nil && returned.Is("new_expression"):
		declared = returned.Child("constructor")
	case declared.Is("generic_type") && declared.Child("name").Text() == "Promise":
		declared = outline.First(declared.Child("type_arguments"))
	}
	// Only objects need a maker. Data is written out.
	if name := c.typeOf(function.at(declared)); c.index.classes[name] != "" {
		return name
	}
	return ""
}
