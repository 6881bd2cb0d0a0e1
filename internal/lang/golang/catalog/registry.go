package catalog

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
)

// Spelled is a function's name in a scope, with its type arguments.
func (f Function) Spelled(s *typed.Scope) string {
	var arguments []string
	for _, t := range f.Arguments {
		arguments = append(arguments, s.Type(t))
	}
	if len(arguments) == 0 {
		return s.Object(f.Func)
	}
	return s.Object(f.Func) + "[" + strings.Join(arguments, ", ") + "]"
}

// Register passes to add a way to spell each call of the shim that tells it of a name in the catalog.
func (c *Catalog) Register(add func(spell func(*typed.Scope) string)) {
	say := func(format, name string, code func(*typed.Scope) string) {
		add(func(s *typed.Scope) string { return fmt.Sprintf(format, name, code(s)) })
	}
	note := func(function, name string) {
		add(func(*typed.Scope) string { return fmt.Sprintf("%s(%q)", function, name) })
	}
	for _, name := range slices.Sorted(maps.Keys(c.Shapes)) {
		say("AddType(%q, new(%s))", name, func(s *typed.Scope) string { return s.Type(c.TypeNamed(name)) })
	}
	for _, name := range slices.Sorted(maps.Keys(c.Functions)) {
		say("AddFunction(%q, %s)", name, c.Functions[name].Spelled)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Variables)) {
		format := "AddVariable(%q, &%s)"
		if slices.Contains(c.Sentinels, name) {
			format = "AddSentinel(%q, &%s)"
		}
		say(format, name, func(s *typed.Scope) string { return s.Object(c.Variables[name]) })
	}
	for _, callable := range c.Callables {
		if callable.Receiver != "" && callable.Name != "()" && !token.IsExported(callable.Name) {
			say("AddFunction(%q, %s)", callable.Receiver+" "+callable.Name, func(s *typed.Scope) string {
				s.Misfit = s.Misfit || s.Outside
				return fmt.Sprintf("func(r %s) any { return r.%s }", s.Type(c.TypeNamed(callable.Receiver)), callable.Name)
			})
		}
		if c.leadsToMutant(callable.Name) || callable.Near {
			note("AddNear", callable.Name)
		}
	}
	for _, d := range c.Declarations {
		if f, ok := d.Object.(*types.Func); ok && f.Signature().Recv() != nil && !d.changes && !d.Harmful {
			note("AddGetter", keyOf(f))
		}
	}
	for _, variable := range c.changingVariables() {
		add(func(s *typed.Scope) string { return "AddRestored(&" + s.Object(variable) + ")" })
	}
}

// changingVariables lists the variables at the top of any package that this one's code may change once it has started.
func (c *Catalog) changingVariables() (variables []*types.Var) {
	add := func(v *types.Var) {
		if v != nil && typed.IsGlobal(v) && v.Name() != "_" && !slices.Contains(variables, v) {
			variables = append(variables, v)
		}
	}
	for _, d := range c.Declarations {
		if v, ok := d.Object.(*types.Var); ok && typed.Is[*types.Pointer](v.Type()) && typed.NamedIn(v.Type()) != nil && c.InProject(typed.NamedIn(v.Type()).Obj().Pkg()) {
			add(v)
		} else if d.Object.Name() == "init" {
			continue
		}
		for n := range ast.Preorder(d.Node) {
			for _, assigned := range typed.Assigned(n) {
				add(c.Root(assigned))
			}
			if call, ok := n.(*ast.CallExpr); ok && c.Callee(call) == nil && len(call.Args) > 0 && c.changesShared(call) {
				add(c.Root(call.Args[0]))
			} else if ok && c.Callee(call) != nil && !c.OnlyLooks(c.Callee(call)) && c.Root(call.Fun) != nil && c.InProject(c.Root(call.Fun).Pkg()) {
				add(c.Root(call.Fun))
			}
		}
	}
	return variables
}

// leadsToMutant takes a function's full name, or a method's own.
func (c *Catalog) leadsToMutant(name string) bool {
	return slices.ContainsFunc(c.Declarations, func(d *Declaration) bool {
		return d.Distance < Far && !d.File.Test && (keyOf(d.Object) == name || strings.HasSuffix(keyOf(d.Object), " "+name))
	})
}
