//go:build go1.21

// Package shim is a package that diffcatch adds to the module that it probes. It records the calls that tests make, and
// makes calls of its own by reflection. It imports only Go's own packages.
package shim

import (
	"reflect"
	"strconv"
	"strings"
)

// node is a value.Value.
type node struct {
	Kind  string  `json:"k"`
	Type  string  `json:"t,omitempty"`
	Text  string  `json:"s,omitempty"`
	Key   string  `json:"n,omitempty"`
	Items []*node `json:"i,omitempty"`
}

func (n node) named(key string) *node {
	n.Key = key
	return &n
}

// What reflection cannot find by name is put here by generated code.
var (
	functions = map[string]reflect.Value{}
	variables = map[string]reflect.Value{}
	types     = map[string]reflect.Type{}
	typeNames = map[reflect.Type]string{}
	scenes    = map[string]func(*Scene){}
	getters   = map[string]bool{}
	near      = map[string]bool{}
	// sentinels names the variables that an error is held against.
	sentinels []string
	// restored has the variables that code may change.
	restored []reflect.Value
)

func init() {
	for _, pointer := range []any{
		new(bool), new(string), new(int), new(int8), new(int16), new(int32), new(int64), new(uint), new(uint8), new(uint16),
		new(uint32), new(uint64), new(uintptr), new(float32), new(float64), new(error),
	} {
		AddType(reflect.TypeOf(pointer).Elem().Name(), pointer)
	}
	AddType("any", new(any))
}

// AddFunction registers a function. For an unexported method the name is the receiver's type, a space and the method's,
// and the function takes a receiver and returns the bound method.
func AddFunction(name string, function any) { functions[name] = reflect.ValueOf(function) }

// AddVariable registers a package's variable.
func AddVariable(name string, pointer any) { variables[name] = reflect.ValueOf(pointer).Elem() }

// AddSentinel registers a variable that holds an error.
func AddSentinel(name string, pointer any) {
	if !variables[name].IsValid() {
		sentinels = append(sentinels, name)
	}
	AddVariable(name, pointer)
}

// AddRestored has a variable put back after each probe.
func AddRestored(pointer any) { restored = append(restored, reflect.ValueOf(pointer).Elem()) }

// AddType registers the type that a pointer points to.
func AddType(name string, pointer any) {
	t := reflect.TypeOf(pointer).Elem()
	types[name], typeNames[t] = t, name
}

// AddScene registers a scene.
func AddScene(name string, scene func(*Scene)) { scenes[name] = scene }

// AddGetter notes that a method changes nothing. Its name is as in AddFunction, with no star and no type arguments.
func AddGetter(name string) { getters[name] = true }

// AddNear asks for the calls of a function, or of any method of that name, to be recorded.
func AddNear(name string) { near[name] = true }

func nameOf(t reflect.Type) string {
	if name, ok := typeNames[t]; ok {
		return name
	} else if t.Name() != "" {
		return t.PkgPath() + "." + t.Name()
	}
	switch t.Kind() {
	case reflect.Pointer:
		return "*" + nameOf(t.Elem())
	case reflect.Slice:
		return "[]" + nameOf(t.Elem())
	case reflect.Array:
		return "[" + strconv.Itoa(t.Len()) + "]" + nameOf(t.Elem())
	case reflect.Map:
		return "map[" + nameOf(t.Key()) + "]" + nameOf(t.Elem())
	}
	return t.String()
}

func typeNamed(name string) reflect.Type {
	if t, ok := types[name]; ok {
		return t
	} else if rest, ok := strings.CutPrefix(name, "*"); ok {
		return reflect.PointerTo(typeNamed(rest))
	} else if rest, ok := strings.CutPrefix(name, "[]"); ok {
		return reflect.SliceOf(typeNamed(rest))
	} else if rest, ok := strings.CutPrefix(name, "map["); ok {
		key, item, _ := strings.Cut(rest, "]")
		return reflect.MapOf(typeNamed(key), typeNamed(item))
	}
	panic(unmade{})
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// isOwn reports whether a test in the probed package could name a field.
func isOwn(field reflect.StructField) bool {
	return field.Name != "_" && (field.IsExported() || field.PkgPath == order.Package)
}

// fieldOf gives full access to a field of an addressable struct.
func fieldOf(v reflect.Value, index int) reflect.Value {
	field := v.Field(index)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	variable := reflect.New(v.Type()).Elem()
	variable.Set(v)
	return variable
}

func isNil(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Map, reflect.Slice, reflect.Func, reflect.Chan, reflect.Interface:
		return v.IsNil()
	}
	return false
}
