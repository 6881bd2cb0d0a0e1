// Package catalog finds, in the syntax alone, the ways into some JavaScript or TypeScript code and the values that they take.
package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/value"
)

type node = outline.Node

// Catalog grows as it is told of more code. It is not safe for concurrent use.
type Catalog struct {
	value.Catalog
	project *outline.Project
	index   *Index
	// near has the functions, methods and declarations that hold mutants or lead to them, the nearest first.
	near []place
	// added has the definitions whose callables are listed, and types the name that each type has among the shapes.
	added map[outline.Definition]bool
	types map[*node]string
	// classes maps the name of each class that is exported to its symbol.
	classes map[string]outline.Symbol
	// members maps the value of each member of an enum to its name, by the enum's type.
	members map[string]map[string]*value.Value
}

// place is a node and the module that it is in.
type place struct {
	*node
	module *outline.Module
}

func (p place) at(n *node) place { return place{n, p.module} }

// Read lists what leads to the mutants of targets.
func Read(project *outline.Project, index *Index, targets lang.Targets) *Catalog {
	c := &Catalog{
		Catalog: value.Catalog{Shapes: builtInShapes()}, project: project, index: index,
		added: map[outline.Definition]bool{}, types: map[*node]string{}, classes: map[string]outline.Symbol{},
		members: map[string]map[string]*value.Value{},
	}
	definitions := c.findNear(targets)
	for _, d := range definitions {
		c.add(d)
	}
	c.Typed = slices.ContainsFunc(targets.Paths(), mutate.IsTypeScript)
	c.readLiterals()
	return c
}

func (c *Catalog) isNear(n *node) bool {
	return slices.ContainsFunc(c.near, func(p place) bool { return p.node == n })
}

// Learn lists whatever a probe calls.
func (c *Catalog) Learn(probe *value.Value) {
	probe.Walk(func(_ []int, v *value.Value) {
		if s, ok := outline.ParseSymbol(v.Text); ok && v.Is(value.Call) && s.File() != "" {
			if d, found := c.project.Exported(c.project.Module(s.File()), s.Export); found {
				c.add(d)
			}
		}
		if v.Is(value.Call, value.Method, value.Name) && v.Type != "" {
			c.Class(v.Type)
		}
	})
}

// Class returns the symbol of the project's exported class of a name, and lists its callables.
func (c *Catalog) Class(name string) (outline.Symbol, bool) {
	if _, known := c.classes[name]; !known && c.index.classes[name] != "" {
		if d := (outline.Definition{Module: c.project.Module(c.index.classes[name]), Name: name}); d.Value() != nil {
			c.add(d)
		}
	}
	s, ok := c.classes[name]
	return s, ok
}

// Callable finds what a Call or a Method calls.
func (c *Catalog) Callable(v *value.Value) (value.Callable, bool) {
	receiver := ""
	if v.Is(value.Method) && len(v.Items) > 0 {
		receiver = cmp.Or(v.Items[0].Type, "?")
	}
	at := slices.IndexFunc(c.Callables, func(known value.Callable) bool { return known.Name == v.Text && known.Receiver == receiver })
	if at < 0 || !v.Is(value.Call, value.Method) {
		return value.Callable{}, false
	}
	return c.Callables[at], true
}

// Export returns a copy that later learning leaves alone.
func (c *Catalog) Export() *value.Catalog {
	all := c.Catalog
	all.Seeds, all.Callables, all.Shapes = slices.Clone(c.Seeds), slices.Clone(c.Callables), maps.Clone(c.Shapes)
	return &all
}

func (c *Catalog) add(d outline.Definition) {
	if c.added[d] || d.Value() == nil {
		return
	}
	c.added[d] = true
	symbol, exported := d.Symbol()
	switch p := (place{d.Value(), d.Module}); {
	case outline.IsClass(p.node):
		c.addClass(p, cmp.Or(p.Child("name").Text(), d.Name), symbol, exported)
	case !exported:
	case mutate.IsFunction(p.node):
		c.addFunction(p, symbol.String(), "", strings.HasPrefix(d.Name, "_"))
	case p.Is("object"):
		for name, method := range methodsOf(p.node) {
			c.addFunction(p.at(method), symbol.Dot(name).String(), "", strings.HasPrefix(name, "_"))
		}
	case p.Is("new_expression"):
		c.addInstance(p, symbol)
	}
}

// addInstance offers an exported object as one of its class's values.
func (c *Catalog) addInstance(p place, symbol outline.Symbol) {
	if class, _, ok := c.project.Follow(p.module, outline.Chain(p.Child("constructor"))); ok && outline.IsClass(class.Value()) {
		c.add(class)
		if _, exported := class.Symbol(); !exported {
			c.Shapes[class.Name] = value.Shape{Choices: []*value.Value{{Kind: value.Name, Type: class.Name, Text: symbol.String()}}}
		}
	}
}
