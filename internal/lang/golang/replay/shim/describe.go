//go:build go1.21

package shim

import (
	"reflect"
	"testing"
	"time"
)

// describing has the pointers that are being followed. The recorder's lock guards it.
var describing = map[identity]bool{}

// describe is a recipe for a value that a test passed. What cannot be made again is left at its zero value.
func describe(v reflect.Value, depth int) *node {
	null := &node{Kind: "null", Type: nameOf(v.Type())}
	declared := v.Type()
	if v = concrete(v); !v.IsValid() || depth > deepest {
		return null
	} else if n := scalar(v); n != nil && n != opaque {
		return n
	} else if _, isTest := v.Interface().(*testing.T); isTest {
		return &node{Kind: "name", Type: "*testing.T", Text: "t"}
	}
	if v.Kind() == reflect.Pointer || v.Kind() == reflect.Func {
		id := identify(v)
		if describing[id] {
			return null
		}
		describing[id] = true
		defer delete(describing, id)
	}
	if n := recall(v); n != nil && (n.Type == nameOf(v.Type()) || n.Type == nameOf(declared) || declared.Kind() == reflect.Interface) {
		return n
	} else if err, ok := v.Interface().(error); ok && !canName(v.Type()) {
		return &node{Kind: "call", Type: "error", Text: "errors.New", Items: []*node{scalar(reflect.ValueOf(err.Error()))}}
	} else if !canName(v.Type()) && pointee(v.Type()).PkgPath() != order.Package {
		return standIn(declared, null)
	}
	return spell(v, depth, null)
}

func standIn(t reflect.Type, null *node) *node {
	if nameOf(t) == "context.Context" {
		return &node{Kind: "call", Type: nameOf(t), Text: "context.Background"}
	}
	return null
}

// recall finds where a value came from.
func recall(v reflect.Value) *node {
	if v.Kind() == reflect.Struct {
		for _, o := range recorder.values[v.Type()] {
			if reflect.DeepEqual(o.value.Interface(), v.Interface()) {
				return o.made
			}
		}
	}
	if v.Kind() != reflect.Pointer && v.Kind() != reflect.Func {
		return nil
	} else if o := recorder.objects[identify(v)]; o != nil {
		return o.recipe()
	}
	found := ""
	for _, known := range []map[string]reflect.Value{variables, functions} {
		for name, other := range known {
			if other = concrete(other); other.Kind() == v.Kind() && identify(other).address == identify(v).address && name > found {
				found = name
			}
		}
	}
	if found == "" {
		return nil
	}
	return &node{Kind: "name", Type: nameOf(v.Type()), Text: found}
}

// recipe takes a field that has changed since the last step for one that the test has assigned to.
func (o *origin) recipe() *node {
	now := exportedFields(o.value)
	for i, field := range now {
		if !reflect.DeepEqual(field, o.fields[i]) && o.made.Type == nameOf(o.value.Type()) {
			o.add(&node{Kind: "method", Text: field.Key + "=", Items: []*node{{Kind: "it", Type: o.made.Type}, field.named("")}})
		}
	}
	if o.fields = now; len(o.steps) == 0 {
		return o.made
	}
	return &node{Kind: "used", Type: o.made.Type, Items: append([]*node{o.made}, o.steps...)}
}

func exportedFields(pointer reflect.Value) (fields []*node) {
	if pointer.Kind() != reflect.Pointer || pointer.Elem().Kind() != reflect.Struct {
		return nil
	}
	if id := identify(pointer); !describing[id] {
		describing[id] = true
		defer delete(describing, id)
	}
	for i, v := 0, pointer.Elem(); i < v.NumField(); i++ {
		if field := v.Type().Field(i); field.IsExported() {
			fields = append(fields, describe(v.Field(i), deepest-2).named(field.Name))
		}
	}
	return fields
}

// spell writes a value out as a literal.
func spell(v reflect.Value, depth int, null *node) *node {
	n := &node{Type: nameOf(v.Type())}
	switch v.Kind() {
	case reflect.Pointer:
		inner := describe(v.Elem(), depth)
		if inner.Kind != "record" {
			return &node{Kind: "call", Type: n.Type, Text: "&" + n.Type[1:], Items: []*node{inner}}
		}
		n.Kind, n.Items = "record", inner.Items
	case reflect.Struct:
		if v.Type() == timeType && !v.IsZero() {
			return spellTime(v.Interface().(time.Time))
		}
		n.Kind, v = "record", addressable(v)
		for i := 0; i < v.NumField(); i++ {
			if field := v.Type().Field(i); isOwn(field) && !v.Field(i).IsZero() {
				if item := describe(fieldOf(v, i), depth+1); item.Kind != "null" {
					n.Items = append(n.Items, item.named(field.Name))
				}
			}
		}
	case reflect.Slice, reflect.Array:
		n.Kind = "list"
		for i := 0; i < min(v.Len(), longestList); i++ {
			n.Items = append(n.Items, describe(v.Index(i), depth+1))
		}
	case reflect.Map:
		n.Kind = "map"
		for _, key := range sortedKeys(v)[:min(v.Len(), longestList)] {
			n.Items = append(n.Items, describe(key, depth+1), describe(v.MapIndex(key), depth+1))
		}
	case reflect.Func:
		n.Kind, n.Text = "call", "="+n.Type
		for i := 0; i < v.Type().NumOut(); i++ {
			n.Items = append(n.Items, describe(reflect.Zero(v.Type().Out(i)), depth))
		}
	default:
		return null
	}
	return n
}

func spellTime(t time.Time) *node {
	if isRecent(t) {
		offset := scalar(reflect.ValueOf(time.Until(t).Round(time.Second)))
		return &node{Kind: "method", Type: "time.Time", Text: "Add", Items: []*node{{Kind: "call", Type: "time.Time", Text: "time.Now"}, offset}}
	}
	n := &node{Kind: "call", Type: "time.Time", Text: "time.Date"}
	for _, part := range []any{t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond()} {
		n.Items = append(n.Items, scalar(reflect.ValueOf(part)))
	}
	zone := &node{Kind: "name", Type: "*time.Location", Text: "time.UTC"}
	if name, offset := t.Zone(); offset != 0 {
		zone = &node{Kind: "call", Type: zone.Type, Text: "time.FixedZone", Items: []*node{scalar(reflect.ValueOf(name)), scalar(reflect.ValueOf(offset))}}
	}
	n.Items = append(n.Items, zone)
	return n
}
