//go:build go1.21

package shim

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"
)

// Bounds on what is recorded of each function, and of each object.
const (
	mostCalls, mostSeeds = 5000, 400
	largestSeed          = 32 << 10
	longestHistory       = 24
	recentValues         = 16
)

// identity tells apart the values that refer to something.
type identity struct {
	of      reflect.Type
	address uintptr
}

func identify(v reflect.Value) identity {
	if v.Kind() == reflect.Func {
		// Pointer would give the code, which all closures of one literal share.
		return identity{v.Type(), *(*uintptr)(addressable(v).Addr().UnsafePointer())}
	}
	return identity{v.Type(), v.Pointer()}
}

// origin is how a test came by a value.
type origin struct {
	// value also keeps the address from being used again.
	value reflect.Value
	made  *node
	steps []*node
	// fields has the exported fields as the last step left them.
	fields []*node
}

var recorder = struct {
	sync.Mutex
	objects      map[identity]*origin
	values       map[reflect.Type][]*origin
	calls, seeds map[string]int
	sent         map[string]bool
	receiver     reflect.Value
}{
	objects: map[identity]*origin{}, values: map[reflect.Type][]*origin{},
	calls: map[string]int{}, seeds: map[string]int{}, sent: map[string]bool{},
}

// noting runs a part of the recording, which must never upset the test.
func noting(note func()) {
	recorder.Lock()
	defer recorder.Unlock()
	defer func() { _ = recover() }()
	note()
}

// Function stands around a function where a test calls it.
func Function[F any](name string, function F) F { return recorded(name, reflect.Value{}, function) }

// On stands around the receiver in a Method.
func On[T any](receiver T) T {
	if order.Recording {
		noting(func() { recorder.receiver = reflect.ValueOf(&receiver).Elem() })
	}
	return receiver
}

// Method stands around a bound method where a test calls it.
func Method[F any](name string, method F) F {
	var receiver reflect.Value
	if order.Recording {
		noting(func() { receiver = recorder.receiver })
	}
	return recorded(name, receiver, method)
}

func recorded[F any](name string, receiver reflect.Value, function F) F {
	if !order.Recording {
		return function
	}
	original := reflect.ValueOf(function)
	return reflect.MakeFunc(original.Type(), func(in []reflect.Value) (results []reflect.Value) {
		var made *node
		noting(func() { made = noteCall(name, receiver, original.Type(), in) })
		if results = forward(original, in); made != nil && failureOf(results) == nil {
			noting(func() { noteResults(made, receiver, results) })
		}
		return results
	}).Interface().(F)
}

// Entered is called first in a function, with pointers to its parameters.
func Entered(name string, parameters ...any) {
	if !order.Recording {
		return
	}
	noting(func() {
		in := pointees(parameters)
		for _, instance := range instancesOf(name) {
			if takes(functions[instance].Type(), in) {
				noteCall(instance, reflect.Value{}, functions[instance].Type(), in)
			}
		}
	})
}

// EnteredMethod is like Entered. The receiver comes first.
func EnteredMethod(name string, parameters ...any) {
	if order.Recording {
		noting(func() {
			in := pointees(parameters)
			noteCall(name, in[0], methodOf(in[0], name).Type(), in[1:])
		})
	}
}

func pointees(pointers []any) (values []reflect.Value) {
	for _, pointer := range pointers {
		values = append(values, reflect.ValueOf(pointer).Elem())
	}
	return values
}

func instancesOf(function string) (instances []string) {
	if functions[function].IsValid() {
		return []string{function}
	}
	for name := range near {
		if strings.HasPrefix(name, function+"[") {
			instances = append(instances, name)
		}
	}
	return instances
}

func takes(signature reflect.Type, in []reflect.Value) bool {
	for i, argument := range in {
		if signature.In(i) != argument.Type() {
			return false
		}
	}
	return true
}

func noteCall(name string, receiver reflect.Value, signature reflect.Type, in []reflect.Value) *node {
	if recorder.calls[name]++; recorder.calls[name] > mostCalls {
		return nil
	}
	made := &node{Kind: "call", Text: name}
	if signature.NumOut() > 0 {
		made.Type = nameOf(signature.Out(0))
	}
	if receiver.IsValid() {
		made.Kind, made.Items = "method", []*node{describe(receiver, 0)}
	}
	for i, argument := range in {
		if !signature.IsVariadic() || i < len(in)-1 {
			made.Items = append(made.Items, describe(argument, 0))
			continue
		}
		for j := 0; j < argument.Len(); j++ {
			made.Items = append(made.Items, describe(argument.Index(j), 0))
		}
	}
	text, _ := json.Marshal(made)
	if len(text) > largestSeed {
		return nil
	} else if near[name] && !recorder.sent[string(text)] && recorder.seeds[name] < mostSeeds {
		recorder.sent[string(text)] = true
		recorder.seeds[name]++
		send(answer{Seed: made})
	}
	return made
}

func noteResults(made *node, receiver reflect.Value, results []reflect.Value) {
	if receiver = concrete(receiver); receiver.Kind() == reflect.Pointer && !isGetter(receiver.Type(), made.Text) {
		o := recorder.objects[identify(receiver)]
		if o == nil {
			o = &origin{value: receiver, made: made.Items[0]}
			recorder.objects[identify(receiver)] = o
		}
		step := *made
		step.Items = append([]*node{{Kind: "it", Type: o.made.Type}}, made.Items[1:]...)
		o.add(&step)
		o.fields = exportedFields(receiver)
	}
	if len(results) == 0 {
		return
	}
	switch v := concrete(results[0]); {
	case !v.IsValid() || isNil(v):
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Func:
		if recorder.objects[identify(v)] == nil {
			recorder.objects[identify(v)] = &origin{value: v, made: made, fields: exportedFields(v)}
		}
	case v.Kind() == reflect.Struct && v.Type() != timeType:
		earlier := recorder.values[v.Type()]
		recorder.values[v.Type()] = append([]*origin{{value: v, made: made}}, earlier[:min(len(earlier), recentValues)]...)
	}
}

func concrete(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		return v.Elem()
	}
	return v
}

func (o *origin) add(step *node) {
	if len(o.steps) < longestHistory {
		o.steps = append(o.steps, step)
	}
}
