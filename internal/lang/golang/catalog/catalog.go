// Package catalog finds the ways into a package's changed code, and the ways to make what they take.
//
// Besides real functions, a Call may name "&T", which takes the address of its item, or "=T", which makes a function of
// type T that returns its items. A Method may name "()", which calls its receiver, or "Field=", which assigns to a field.
package catalog

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Bounds that keep a search on what matters.
const mostNear, mostMethods, mostMakers = 40, 24, 8

// Catalog is one package's share of a value.Catalog, with what its names stand for.
type Catalog struct {
	value.Catalog
	*Graph
	Functions map[string]Function
	// Variables has what a Name may stand for, functions aside. Sentinels lists those that are errors.
	Variables map[string]*types.Var
	Sentinels []string

	// listed has the receiver and the name of each callable.
	listed map[[2]string]bool
	// pending has the types that are yet to get a shape.
	pending []pending
}

// Function is a package's function, or an instance of one.
type Function struct {
	*types.Func
	Arguments []types.Type
	Signature *types.Signature
}

// New lists what leads to a graph's mutants, and all that the chosen tests call.
func New(g *Graph, tests []*Declaration) *Catalog {
	c := &Catalog{Graph: g, Functions: map[string]Function{}, Variables: map[string]*types.Var{}, listed: map[[2]string]bool{}}
	c.Typed, c.Shapes = true, map[string]value.Shape{}
	for _, d := range g.Declarations {
		if function, ok := d.Object.(*types.Func); ok && d.Distance < Far && !d.File.Test {
			// Those further off count only if they are the way in for a package's users.
			if count := len(c.Callables); d.Distance == 0 || count < mostNear/2 || count < mostNear && function.Exported() {
				c.addNear(function)
			}
		}
	}
	c.addSentinels()
	c.addCalledBy(tests)
	c.addStock()
	for ; len(c.pending) > 0; c.pending = c.pending[1:] {
		c.shape(c.pending[0].Type, c.pending[0].depth)
	}
	c.Literals = c.literals()
	return c
}

func (c *Catalog) addNear(function *types.Func) {
	before := len(c.Callables)
	if receiver := function.Signature().Recv(); receiver == nil {
		c.addInstances(function, 0)
	} else {
		for _, t := range c.receivers(typed.NamedIn(receiver.Type())) {
			c.addMethod(t, function.Name(), 0)
		}
	}
	// A function that returns a handler may hold code that only the handler runs.
	if results := function.Signature().Results(); results.Len() > 0 && len(c.Callables) > before && c.Of(function).Distance == 0 {
		if t := results.At(0).Type(); typed.Is[*types.Signature](t) {
			c.addMethod(t, "()", 0)
		} else if contract, ok := t.Underlying().(*types.Interface); ok && contract.NumMethods() == 1 && t != typed.Error {
			c.addMethod(t, contract.Method(0).Name(), 0)
		}
	}
	for i := before; i < len(c.Callables); i++ {
		c.Callables[i].Near = true
	}
}

// receivers lists the forms in which a type's values are passed around.
func (c *Catalog) receivers(named *types.Named) (forms []types.Type) {
	for _, t := range c.instancesOfType(named.Origin()) {
		pointer := types.NewPointer(t)
		byValue := !typed.Is[*types.Struct](t) || len(c.makers(t)) > 0 || types.NewMethodSet(t).Len() == types.NewMethodSet(pointer).Len()
		if byValue {
			forms = append(forms, t)
		}
		if !byValue || len(c.makers(pointer)) > 0 {
			forms = append(forms, pointer)
		}
	}
	return forms
}

// addCalledBy adds what some tests call, and what the helpers that they use do.
func (c *Catalog) addCalledBy(tests []*Declaration) {
	for _, d := range c.WithHelpers(tests) {
		for n := range ast.Preorder(d.Node) {
			switch n := n.(type) {
			case *ast.Ident:
				if variable, ok := c.Uses[n].(*types.Var); ok && typed.IsGlobal(variable) && c.InProject(variable.Pkg()) {
					c.Variables[typed.FullName(variable)] = variable
				}
			case *ast.CallExpr:
				selector, _ := ast.Unparen(n.Fun).(*ast.SelectorExpr)
				if callee := c.Callee(n); callee == nil || !c.isHarmless(callee) {
					continue
				} else if selection := c.Selections[selector]; selection != nil {
					c.addMethod(ReceiverIn(selection), callee.Name(), 1)
				} else if own := c.Of(callee); own == nil || !own.File.Test || makesObject(callee) {
					c.addInstances(callee, 1)
				}
			}
		}
	}
}

// ReceiverIn is the type of a method's receiver once the compiler has taken its address, if it has to.
func ReceiverIn(s *types.Selection) types.Type {
	if types.NewMethodSet(s.Recv()).Lookup(s.Obj().Pkg(), s.Obj().Name()) == nil {
		return types.NewPointer(s.Recv())
	}
	return s.Recv()
}

// WithHelpers adds to some tests all that they use in test files.
func (g *Graph) WithHelpers(tests []*Declaration) []*Declaration {
	all := slices.Clone(tests)
	for i := 0; i < len(all); i++ {
		for _, d := range g.Declarations {
			if d.File.Test && all[i].refersTo(d) && !slices.Contains(all, d) {
				all = append(all, d)
			}
		}
	}
	return all
}

// HasMethod reports whether a method is among the callables.
func (c *Catalog) HasMethod(receiver types.Type, name string) bool {
	return c.listed[[2]string{c.NameOf(receiver), name}]
}

func (c *Catalog) addFunction(name string, f Function, depth int) {
	if f.Name() != "main" && f.Name() != "init" && f.Name() != "_" && c.isHarmless(f.Func) && c.canSpell(func(s *typed.Scope) { s.Object(f) }) &&
		c.add(value.Callable{Name: name, Private: !f.Exported()}, f.Signature, depth) {
		c.Functions[name] = f
	}
}

// Method returns a method's signature, or nil. It knows the forms that the package's comment lists.
func (c *Catalog) Method(receiver types.Type, name string) (types.Object, *types.Signature) {
	if signature, ok := receiver.Underlying().(*types.Signature); ok && name == "()" {
		return nil, signature
	}
	switch member, _, _ := types.LookupFieldOrMethod(receiver, true, c.Own, strings.TrimSuffix(name, "=")); member := member.(type) {
	case *types.Func:
		return member, member.Signature()
	case *types.Var:
		return member, signatureOf([]*types.Var{member})
	}
	return nil, nil
}

func signatureOf(parameters []*types.Var, results ...types.Type) *types.Signature {
	var list []*types.Var
	for _, t := range results {
		list = append(list, types.NewParam(0, nil, "", t))
	}
	return types.NewSignatureType(nil, nil, nil, types.NewTuple(parameters...), types.NewTuple(list...), false)
}

// Function returns what a Call's text stands for. For "&T" and "=T" that is only a signature, and for an unknown one nothing.
func (c *Catalog) Function(name string) Function {
	if !strings.HasPrefix(name, "&") && !strings.HasPrefix(name, "=") {
		return c.Functions[name]
	}
	t := c.TypeNamed(name[1:])
	if t != nil && name[0] == '&' {
		return Function{Signature: signatureOf([]*types.Var{types.NewParam(0, nil, "value", t)}, types.NewPointer(t))}
	} else if typed.Is[*types.Signature](t) {
		return Function{Signature: signatureOf(slices.Collect(t.Underlying().(*types.Signature).Results().Variables()), t)}
	}
	return Function{}
}

func (c *Catalog) addMethod(receiver types.Type, name string, depth int) {
	member, signature := c.Method(receiver, name)
	if method, ok := member.(*types.Func); signature == nil || ok && !c.isHarmless(method) || !c.canSpell(func(s *typed.Scope) { s.Type(receiver) }) {
		return
	}
	named := typed.NamedIn(receiver)
	private := member != nil && !member.Exported() || named != nil && !named.Obj().Exported()
	if c.add(value.Callable{Name: name, Receiver: c.NameOf(receiver), Private: private}, signature, depth) {
		c.want(receiver, depth)
	}
}

func (c *Catalog) add(callable value.Callable, s *types.Signature, depth int) bool {
	key, parameters := [2]string{callable.Receiver, callable.Name}, slices.Collect(s.Params().Variables())
	// With no channel to give, the call would wait for ever.
	if c.listed[key] || slices.ContainsFunc(parameters, func(p *types.Var) bool { return typed.Is[*types.Chan](p.Type()) }) {
		return false
	}
	for i, parameter := range parameters {
		t, rest := parameter.Type(), s.Variadic() && i == len(parameters)-1
		if slice, ok := t.(*types.Slice); ok && rest {
			t = slice.Elem()
		}
		name := cmp.Or(strings.Trim(parameter.Name(), "_"), fmt.Sprint("arg", i+1))
		callable.Params = append(callable.Params, value.Param{Name: name, Type: cmp.Or(c.textShape(callable.Name, name), c.want(t, depth)), Rest: rest})
	}
	// A method that only reports success makes nothing.
	if s.Results().Len() > 0 && (s.Results().At(0).Type() != typed.Error || callable.Name == "errors.New") {
		callable.Result = c.NameOf(s.Results().At(0).Type())
	}
	c.Callables, c.listed[key] = append(c.Callables, callable), true
	return true
}

// canSpell reports whether a test of either kind could.
func (c *Catalog) canSpell(spell func(*typed.Scope)) bool {
	return slices.ContainsFunc([]bool{false, true}, func(outside bool) bool {
		s := c.NewScope(outside)
		return s.Try(func() { spell(s) })
	})
}

func (c *Catalog) addSentinels() {
	const most = 16
	for _, d := range c.Declarations {
		for n := range ast.Preorder(d.Node) {
			name, _ := n.(*ast.Ident)
			variable, ok := c.Uses[name].(*types.Var)
			if ok && d.Distance < Far && !d.File.Test && typed.IsGlobal(variable) && variable.Type() == typed.Error && len(c.Sentinels) < most &&
				c.Variables[typed.FullName(variable)] == nil && (variable.Exported() || c.TestsInside()) {
				c.Sentinels, c.Variables[typed.FullName(variable)] = append(c.Sentinels, typed.FullName(variable)), variable
			}
		}
	}
}
