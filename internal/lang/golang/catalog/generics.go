package catalog

import (
	"go/types"
	"maps"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
)

const mostInstances = 2

func (c *Catalog) addInstances(function *types.Func, depth int) {
	signature := function.Signature()
	if signature.TypeParams().Len() == 0 {
		c.addFunction(typed.FullName(function), Function{Func: function, Signature: signature}, depth)
	}
	for _, arguments := range c.typeArguments(function, signature.TypeParams()) {
		c.addInstance(function, arguments, depth)
	}
}

func (c *Catalog) addInstance(function *types.Func, arguments []types.Type, depth int) {
	if instance, err := types.Instantiate(nil, function.Type(), arguments, true); err == nil {
		c.addFunction(typed.FullName(function)+c.Arguments(arguments), Function{function, arguments, instance.(*types.Signature)}, depth)
	}
}

func (c *Catalog) instancesOfType(named *types.Named) (instances []types.Type) {
	if named.TypeParams().Len() == 0 {
		return []types.Type{named}
	}
	for _, arguments := range c.typeArguments(named.Obj(), named.TypeParams()) {
		instance, _ := types.Instantiate(nil, named, arguments, false)
		instances = append(instances, instance)
	}
	return instances
}

// typeArguments prefers those that the package's own code gives.
func (c *Catalog) typeArguments(generic types.Object, parameters *types.TypeParamList) (lists [][]types.Type) {
	if parameters.Len() == 0 {
		return nil
	}
	known := map[string][]types.Type{}
	for name, instance := range c.Instances {
		arguments, made := slices.Collect(instance.TypeArgs.Types()), instance.Type
		if constructor, ok := made.(*types.Signature); ok && constructor.Results().Len() > 0 && c.Uses[name] != generic {
			if named := typed.NamedIn(constructor.Results().At(0).Type()); named != nil && named.Obj() == generic {
				arguments, made = slices.Collect(named.TypeArgs().Types()), nil
			}
		}
		spell := func(s *typed.Scope) {
			for _, t := range arguments {
				s.Type(t)
			}
		}
		if (made == nil || c.Uses[name] == generic) && c.canSpell(spell) {
			known[c.Arguments(arguments)] = arguments
		}
	}
	for _, key := range slices.Sorted(maps.Keys(known)) {
		lists = append(lists, known[key])
	}
	for _, kind := range []types.BasicKind{types.Int, types.String, types.Float64} {
		var arguments []types.Type
		for parameter := range parameters.TypeParams() {
			arguments = append(arguments, fitting(parameter, types.Typ[kind]))
		}
		if _, err := types.Instantiate(nil, generic.Type(), arguments, true); err == nil && len(lists) == 0 {
			lists = append(lists, arguments)
		}
	}
	return lists[:min(len(lists), mostInstances)]
}

// fitting is a basic type, or a slice or a map of it if the constraint is like ~[]E.
func fitting(parameter *types.TypeParam, basic types.Type) types.Type {
	for embedded := range parameter.Underlying().(*types.Interface).EmbeddedTypes() {
		if union, ok := embedded.(*types.Union); ok && typed.Is[*types.Slice](union.Term(0).Type()) {
			return types.NewSlice(basic)
		} else if ok && typed.Is[*types.Map](union.Term(0).Type()) {
			return types.NewMap(basic, basic)
		}
	}
	return basic
}
