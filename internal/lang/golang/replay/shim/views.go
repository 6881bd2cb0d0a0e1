//go:build go1.21

package shim

import (
	"reflect"
	"regexp"
	"strings"
	"time"
)

// passedOver lists fields that only repeat a test's input, or that are deprecated.
var passedOver = []string{"net/http.Response.Request", "net/http/httptest.ResponseRecorder.HeaderMap"}

// isMachinery matches the structs of Go's own whose content is their own business, or that other goroutines are at work on.
func isMachinery(t reflect.Type) bool {
	switch t = pointee(t); t.PkgPath() {
	case "sync", "testing", "os", "context", "crypto/tls", "database/sql", "log", "log/slog":
		return t.Kind() == reflect.Struct
	}
	return t.Name() == "Server" && t.PkgPath() == "net/http/httptest"
}

func timeViews(t time.Time) []*node {
	key := "$.Format(time.RFC3339Nano)"
	if t.Location() == time.Local {
		t, key = t.UTC(), "$.UTC().Format(time.RFC3339Nano)"
	}
	text, isZero := scalar(reflect.ValueOf(t.Format(time.RFC3339Nano))), scalar(reflect.ValueOf(t.IsZero()))
	if isRecent(t) {
		return []*node{isZero.named("$.IsZero()")}
	} else if t.IsZero() {
		return []*node{isZero.named("$.IsZero()"), text.named(key)}
	}
	return []*node{text.named(key)}
}

// isRecent matches a time that may well be counted from now.
func isRecent(t time.Time) bool { return time.Since(t).Abs() < 100*24*time.Hour }

// sequence reads the start of an iter.Seq.
func (o *observer) sequence(n *node, v reflect.Value, depth int) {
	if t := v.Type(); t.PkgPath() == "iter" && t.In(0).NumIn() == 1 && depth == 0 {
		all := reflect.Zero(reflect.SliceOf(t.In(0).In(0)))
		yield := reflect.MakeFunc(t.In(0), func(in []reflect.Value) []reflect.Value {
			all = reflect.Append(all, in[0])
			return []reflect.Value{reflect.ValueOf(all.Len() < longestList)}
		})
		seen := attempt(func() *node { v.Call([]reflect.Value{yield}); return o.see(all, depth+1) })
		if all.Len() < longestList {
			n.Items = []*node{seen.named("slices.Collect($)")}
		}
	}
}

var getterName = regexp.MustCompile(`^(String|Error|Len|Name|Header|(Get|Is|Has)[A-Z]\w*)$`)

func isGetter(t reflect.Type, method string) bool {
	name, _, _ := strings.Cut(nameOf(pointee(t)), "[")
	return getters[name+" "+method] || pointee(t).PkgPath() != order.Package && getterName.MatchString(method)
}

// views calls the getters that a type declares, String first.
func (o *observer) views(v reflect.Value, declared reflect.Type, depth int) (views []*node) {
	for i := 0; i < declared.NumMethod() && depth <= deepestViews; i++ {
		name := declared.Method(i).Name
		if !declared.Method(i).IsExported() || !isGetter(v.Type(), name) || name == "Len" && isBuffer(declared) {
			continue
		}
		if method := v.MethodByName(name); method.Type().NumIn() == 0 && method.Type().NumOut() == 1 {
			view := attempt(func() *node { return o.see(method.Call(nil)[0], depth+deepestViews+1) }).named("$." + name + "()")
			if views = append(views, view); name == "String" {
				copy(views[1:], views)
				views[0] = view
			}
		}
	}
	return views
}

func isBuffer(t reflect.Type) bool {
	return pointee(t).PkgPath() == "bytes" || pointee(t).PkgPath() == "strings"
}
