package catalog

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

var constructor = lazy.Regexp(`^(?i:new|parse|must|make|from|with|default)`)

// makers lists the functions whose first result is of a named type, constructors first.
func (c *Catalog) makers(t types.Type) (makers []*types.Func) {
	named := typed.NamedIn(t)
	if named == nil || named.Obj().Pkg() == nil || c.IsStandard(named.Obj().Pkg()) || typed.Is[*types.Basic](t) {
		return nil
	}
	byName := map[bool][]*types.Func{}
	for _, f := range declaredIn[*types.Func](named.Obj().Pkg(), c.Own, c.External) {
		results, fits := f.Signature().Results(), constructor.MatchString(f.Name())
		if results.Len() == 0 || !fits && !c.InProject(f.Pkg()) {
			continue
		}
		made := results.At(0).Type()
		if other := typed.NamedIn(made); other != nil && other.Origin() == named.Origin() && typed.Is[*types.Pointer](made) == typed.Is[*types.Pointer](t) {
			byName[fits] = append(byName[fits], f)
		}
	}
	makers = slices.Concat(byName[true], byName[false])
	if typed.Is[*types.Signature](t) { // They are options, and each may matter.
		return makers[:min(len(makers), 2*mostMethods)]
	}
	return makers[:min(len(makers), mostMakers)]
}

func (c *Catalog) addMakersAndMethods(t types.Type, depth int) {
	named, makers := typed.NamedIn(t), c.makers(t)
	for _, maker := range makers {
		if maker.Signature().TypeParams().Len() > 0 {
			c.addInstance(maker, slices.Collect(named.TypeArgs().Types()), depth)
		} else {
			c.addInstances(maker, depth)
		}
	}
	if named == nil || !c.InProject(named.Obj().Pkg()) || depth > 2 {
		return
	}
	var names []string
	shared := map[string]int{}
	for method := range types.NewMethodSet(t).Methods() {
		if f := method.Obj().(*types.Func); f.Exported() && !c.OnlyLooks(f) {
			if names = append(names, f.Name()); c.Of(f) != nil {
				for field := range c.Of(f).fields {
					shared[f.Name()] += c.bearing(field)
				}
			}
		}
	}
	if structure, ok := named.Underlying().(*types.Struct); ok && len(makers) > 0 && typed.Is[*types.Pointer](t) {
		for field := range structure.Fields() {
			if field.Exported() {
				names, shared[field.Name()+"="] = append(names, field.Name()+"="), 2*c.bearing(field.Origin())
			}
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(shared[b], shared[a]) })
	for _, name := range names[:min(len(names), mostMethods)] {
		c.addMethod(t, name, depth)
	}
}

// bearing counts the functions with mutants that use a field.
func (c *Catalog) bearing(field *types.Var) (count int) {
	for _, d := range c.Declarations {
		if d.Distance > 0 {
			break
		} else if d.fields[field] {
			count++
		}
	}
	return count
}
