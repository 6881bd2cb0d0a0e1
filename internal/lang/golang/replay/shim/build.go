//go:build go1.21

package shim

import (
	"reflect"
	"strconv"
	"strings"
)

// unmade is the panic for a recipe that makes no sense here.
type unmade struct{}

func need(holds bool) {
	if !holds {
		panic(unmade{})
	}
}

// build makes a value for a variable of a type, or of the node's own if that is nil. It is what the nearest Used is using.
func build(n *node, want reflect.Type, it reflect.Value) reflect.Value {
	var v reflect.Value
	switch {
	case n.Kind == "it":
		return it
	case n.Kind == "null" && want != nil:
		return reflect.New(want).Elem()
	case n.Kind == "name":
		v = valueNamed(n.Text)
	case n.Kind == "call" || n.Kind == "method":
		v = succeed(prepare(n, it))[0]
	case n.Kind == "used":
		v = build(n.Items[0], nil, it)
		for _, step := range n.Items[1:] {
			succeed(prepare(step, v))
		}
	case want == nil || want.Kind() == reflect.Interface:
		v = literal(n, typeNamed(n.Type), it)
	default:
		v = literal(n, want, it)
	}
	if v = hold(n, v); want == nil {
		want = v.Type()
	}
	need(v.Type().AssignableTo(want))
	variable := reflect.New(want).Elem()
	variable.Set(v)
	return variable
}

func valueNamed(name string) reflect.Value {
	if name == "t" {
		return reflect.ValueOf(current)
	} else if v, ok := variables[name]; ok {
		return v
	}
	need(functions[name].IsValid())
	return functions[name]
}

func literal(n *node, t reflect.Type, it reflect.Value) reflect.Value {
	v := reflect.New(t).Elem()
	switch kind := t.Kind(); {
	case n.Kind == "null":
	case n.Kind == "record" && kind == reflect.Pointer:
		v.Set(literal(n, t.Elem(), it).Addr())
	case n.Kind == "record" && kind == reflect.Struct:
		for _, item := range n.Items {
			field, ok := t.FieldByName(item.Key)
			need(ok && len(field.Index) == 1 && isOwn(field))
			fieldOf(v, field.Index[0]).Set(build(item, field.Type, it))
		}
	case n.Kind == "list" && (kind == reflect.Slice || kind == reflect.Array):
		if kind == reflect.Slice {
			v.Set(reflect.MakeSlice(t, len(n.Items), len(n.Items)))
		}
		need(len(n.Items) <= v.Len())
		for i, item := range n.Items {
			v.Index(i).Set(build(item, t.Elem(), it))
		}
	case n.Kind == "map" && kind == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for i := 0; i+1 < len(n.Items); i += 2 {
			v.SetMapIndex(build(n.Items[i], t.Key(), it), build(n.Items[i+1], t.Elem(), it))
		}
		// A literal with a key twice would not compile.
		need(2*v.Len() == len(n.Items))
	default:
		setScalar(v, n)
	}
	return v
}

func setScalar(v reflect.Value, n *node) {
	text := n.Text
	if n.Kind == "bytes" {
		var raw []byte
		for _, character := range text {
			raw = append(raw, byte(character))
		}
		text = string(raw)
	}
	switch isText := n.Kind == "text" || n.Kind == "bytes"; {
	case isText && v.Kind() == reflect.String:
		v.SetString(text)
	case isText && isBytes(v.Type()):
		v.SetBytes([]byte(text)[:len(text):len(text)])
	case n.Kind == "bool" && v.Kind() == reflect.Bool:
		v.SetBool(text == "true")
	case n.Kind == "int" && v.CanInt():
		number, err := strconv.ParseInt(text, 10, v.Type().Bits())
		need(err == nil)
		v.SetInt(number)
	case n.Kind == "int" && v.CanUint():
		number, err := strconv.ParseUint(text, 10, v.Type().Bits())
		need(err == nil)
		v.SetUint(number)
	default:
		need((n.Kind == "int" || n.Kind == "float") && v.CanFloat())
		number, err := strconv.ParseFloat(text, v.Type().Bits())
		need(err == nil)
		v.SetFloat(number)
	}
}

func isBytes(t reflect.Type) bool { return t.Kind() == reflect.Slice && t.Elem() == types["uint8"] }

// call is a Call or a Method with its items made.
type call struct {
	items []reflect.Value
	run   func() []reflect.Value
}

func prepare(n *node, it reflect.Value) (c call) {
	rest := n.Items
	var function reflect.Value
	if n.Kind == "method" {
		need(len(rest) > 0)
		c.items, rest = []reflect.Value{build(rest[0], nil, it)}, rest[1:]
		function = methodOf(c.items[0], n.Text)
	} else {
		function = functionNamed(n.Text)
	}
	signature := function.Type()
	last := signature.NumIn() - 1
	need(len(rest) == last+1 || signature.IsVariadic() && len(rest) >= last)
	for i, item := range rest {
		want := signature.In(min(i, last))
		if signature.IsVariadic() && i >= last {
			want = want.Elem()
		}
		c.items = append(c.items, build(item, want, it))
	}
	arguments := c.items[len(c.items)-len(rest):]
	c.run = func() []reflect.Value { return function.Call(arguments) }
	return c
}

// succeed is for the calls that lead up to a probe's own, whose errors a test would stop at.
func succeed(c call) []reflect.Value {
	results := c.run()
	if err := failureOf(results); err != nil {
		panic(err)
	}
	return results
}

func endsInError(results []reflect.Value) bool {
	return len(results) > 0 && results[len(results)-1].Type() == types["error"]
}

func failureOf(results []reflect.Value) (err error) {
	if endsInError(results) {
		err, _ = results[len(results)-1].Interface().(error)
	}
	return err
}

func makeFunction(in, out []reflect.Type, body func([]reflect.Value) []reflect.Value) reflect.Value {
	return reflect.MakeFunc(reflect.FuncOf(in, out, false), body)
}

// functionNamed also knows "&T", which takes an address, and "=T", which makes a function of type T that returns its items.
func functionNamed(name string) reflect.Value {
	switch name[0] {
	case '&':
		t := typeNamed(name[1:])
		return makeFunction([]reflect.Type{t}, []reflect.Type{reflect.PointerTo(t)}, func(in []reflect.Value) []reflect.Value {
			return []reflect.Value{addressable(in[0]).Addr()}
		})
	case '=':
		t := typeNamed(name[1:])
		results := make([]reflect.Type, t.NumOut())
		for i := range results {
			results[i] = t.Out(i)
		}
		return makeFunction(results, []reflect.Type{t}, func(in []reflect.Value) []reflect.Value {
			return []reflect.Value{reflect.MakeFunc(t, func([]reflect.Value) []reflect.Value { return append([]reflect.Value{}, in...) })}
		})
	}
	need(functions[name].IsValid())
	return functions[name]
}

// methodOf also knows "()", which calls the receiver, and "Field=", which assigns to a field.
func methodOf(receiver reflect.Value, name string) reflect.Value {
	if name == "()" {
		need(receiver.Kind() == reflect.Func)
		return receiver
	} else if name, assigns := strings.CutSuffix(name, "="); assigns {
		field := reflect.Indirect(receiver).FieldByName(name)
		return makeFunction([]reflect.Type{field.Type()}, nil, func(in []reflect.Value) []reflect.Value {
			field.Set(in[0])
			return nil
		})
	}
	for _, receiver := range []reflect.Value{receiver, receiver.Addr()} {
		if method := receiver.MethodByName(name); method.IsValid() {
			return method
		} else if bind, ok := functions[nameOf(receiver.Type())+" "+name]; ok {
			return bind.Call([]reflect.Value{receiver})[0].Elem()
		}
	}
	panic(unmade{})
}
