package typed

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// Error is the type of that name.
var Error = types.Universe.Lookup("error").Type()

// FullName is how a probe names a package's function, variable or type.
func FullName(o types.Object) string {
	if o.Pkg() == nil {
		return o.Name()
	}
	return o.Pkg().Path() + "." + o.Name()
}

// NameOf is how a probe names a type: as reflection would, with whole import paths.
func (p *Package) NameOf(t types.Type) (name string) {
	switch u := types.Unalias(t).(type) {
	case *types.Basic:
		name = types.Typ[types.Default(u).(*types.Basic).Kind()].Name()
	case *types.Named:
		if name = FullName(u.Obj()); u.TypeArgs().Len() > 0 {
			name += p.Arguments(slices.Collect(u.TypeArgs().Types()))
		}
	case *types.Pointer:
		name = "*" + p.NameOf(u.Elem())
	case *types.Slice:
		name = "[]" + p.NameOf(u.Elem())
	case *types.Array:
		name = fmt.Sprintf("[%d]%s", u.Len(), p.NameOf(u.Elem()))
	case *types.Map:
		name = "map[" + p.NameOf(u.Key()) + "]" + p.NameOf(u.Elem())
	case *types.Signature:
		name = fmt.Sprintf("func(%s)(%s)", p.tuple(u.Params()), p.tuple(u.Results()))
		if u.Variadic() {
			name += "..."
		}
	default:
		if name = types.TypeString(u, nil); name == "interface{}" {
			name = "any"
		}
	}
	if p.named[name] == nil {
		p.named[name] = types.Default(t)
	}
	return name
}

// Arguments is the end of an instance's name.
func (p *Package) Arguments(list []types.Type) string {
	var names []string
	for _, t := range list {
		names = append(names, p.NameOf(t))
	}
	return "[" + strings.Join(names, ",") + "]"
}

func (p *Package) tuple(tuple *types.Tuple) string {
	var names []string
	for v := range tuple.Variables() {
		names = append(names, p.NameOf(v.Type()))
	}
	return strings.Join(names, ",")
}

// TypeNamed is the inverse of NameOf. It returns nil for a name that means nothing here.
func (p *Package) TypeNamed(name string) types.Type {
	if t := p.named[name]; t != nil {
		return t
	}
	around := func(inner string, wrap func(types.Type) types.Type) types.Type {
		if t := p.TypeNamed(inner); t != nil {
			return wrap(t)
		}
		return nil
	}
	head, rest, _ := strings.Cut(name, "]")
	switch length, err := strconv.ParseInt(strings.TrimPrefix(head, "["), 10, 64); {
	case strings.HasPrefix(name, "*"):
		return around(name[1:], func(t types.Type) types.Type { return types.NewPointer(t) })
	case head == "[":
		return around(rest, func(t types.Type) types.Type { return types.NewSlice(t) })
	case err == nil:
		return around(rest, func(t types.Type) types.Type { return types.NewArray(t, length) })
	case strings.HasPrefix(head, "map["):
		return around(head[len("map["):], func(key types.Type) types.Type {
			return around(rest, func(t types.Type) types.Type { return types.NewMap(key, t) })
		})
	}
	if o, ok := p.ObjectNamed(name).(*types.TypeName); ok {
		return o.Type()
	}
	return nil
}

// ObjectNamed is the inverse of FullName.
func (p *Package) ObjectNamed(name string) types.Object {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return types.Universe.Lookup(name)
	} else if owner, err := p.Import(name[:dot]); err == nil && owner != nil {
		return owner.Scope().Lookup(name[dot+1:])
	}
	return nil
}

// Pointee returns what a pointer points to, and any other type as it is.
func Pointee(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// NamedIn returns a named type, or the one that it points to, or nil.
func NamedIn(t types.Type) *types.Named {
	named, _ := types.Unalias(Pointee(t)).(*types.Named)
	return named
}

// Is reports whether a type's underlying one is a T.
func Is[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(T)
	return ok
}

// Fails reports whether a function's last result is an error.
func Fails(s *types.Signature) bool {
	return s.Results().Len() > 0 && types.Identical(s.Results().At(s.Results().Len()-1).Type(), Error)
}
