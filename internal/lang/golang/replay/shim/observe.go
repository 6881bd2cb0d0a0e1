//go:build go1.21

package shim

import (
	"errors"
	"fmt"
	"go/token"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Bounds on one observation.
const (
	deepest      = 5
	mostNodes    = 600
	longestList  = 100
	longestText  = 16 << 10
	deepestViews = 2
)

var (
	opaque   = &node{Kind: "opaque"}
	timeType = reflect.TypeOf(time.Time{})
)

// An observer tells what a test could see of a value. The key of a view is Go code, with $ for the value.
// That of an unexported field ends in "!".
type observer struct {
	nodes int
	// prying is set inside an unexported field.
	prying bool
	// open has the pointers that are being followed.
	open map[identity]bool
}

func observe(v reflect.Value) *node { return (&observer{open: map[identity]bool{}}).see(v, 0) }

// scalar returns nil for any other value.
func scalar(v reflect.Value) *node {
	n := &node{Type: nameOf(v.Type())}
	switch {
	case isNil(v):
		n.Kind = "null"
	case v.Kind() == reflect.Bool:
		n.Kind, n.Text = "bool", strconv.FormatBool(v.Bool())
	case v.CanInt():
		n.Kind, n.Text = "int", strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		n.Kind, n.Text = "int", strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		n.Kind, n.Text = "float", strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	case (v.Kind() == reflect.String || isBytes(v.Type())) && v.Len() > longestText:
		return opaque
	case v.Kind() == reflect.String && utf8.ValidString(v.String()):
		n.Kind, n.Text = "text", v.String()
	case v.Kind() == reflect.String:
		n.Kind, n.Text = "bytes", widen([]byte(v.String()))
	case isBytes(v.Type()):
		n.Kind, n.Text = "bytes", widen(v.Bytes())
	default:
		return nil
	}
	return n
}

func widen(raw []byte) string {
	characters := make([]rune, len(raw))
	for i, b := range raw {
		characters[i] = rune(b)
	}
	return string(characters)
}

func (o *observer) see(v reflect.Value, depth int) *node {
	declared := v.Type()
	if v.Kind() == reflect.Interface && !v.IsNil() {
		if declared == types["error"] {
			return o.raised(v.Interface().(error))
		}
		v = v.Elem()
	}
	if o.nodes++; declared != v.Type() && !canName(v.Type()) {
		return &node{Kind: "object", Type: nameOf(declared), Items: o.views(v, declared, depth)}
	} else if n := scalar(v); n != nil && (n.Kind != "null" || declared == v.Type()) && !hasPort(n.Text) {
		return n
	} else if n != nil || depth > deepest || o.nodes > mostNodes {
		return opaque
	}
	n := &node{Kind: "object", Type: nameOf(v.Type())}
	switch v.Kind() {
	case reflect.Slice, reflect.Array, reflect.Map:
		o.collection(n, v, depth)
	case reflect.Pointer:
		id := identify(v)
		if o.open[id] {
			return opaque
		}
		o.open[id] = true
		defer delete(o.open, id)
		if v.Elem().Kind() == reflect.Struct {
			o.structure(n, v.Elem(), depth)
		} else {
			n.Items = append([]*node{o.see(v.Elem(), depth+1).named("*$")}, o.views(v, v.Type(), depth)...)
		}
	case reflect.Struct:
		o.structure(n, addressable(v), depth)
	case reflect.Func:
		o.sequence(n, v, depth)
	}
	return n
}

var localPort = regexp.MustCompile(`(127\.0\.0\.1|\[::1\]):\d{5}`)

// hasPort matches a text with the address of a test's own server, which is another in each run.
func hasPort(text string) bool { return strings.Contains(text, ":") && localPort.MatchString(text) }

func canName(t reflect.Type) bool {
	t = pointee(t)
	return t.PkgPath() == "" || t.PkgPath() == order.Package && order.Inside || token.IsExported(t.Name())
}

func (o *observer) collection(n *node, v reflect.Value, depth int) {
	switch {
	case v.Len() > longestList:
		n.Items = []*node{scalar(reflect.ValueOf(v.Len())).named("len($)")}
	case v.Kind() == reflect.Map:
		n.Kind = "map"
		for _, key := range sortedKeys(v) {
			n.Items = append(n.Items, o.see(key, depth+1), o.see(v.MapIndex(key), depth+1))
		}
	default:
		n.Kind = "list"
		for i := 0; i < v.Len(); i++ {
			n.Items = append(n.Items, o.see(v.Index(i), depth+1))
		}
	}
}

func sortedKeys(v reflect.Value) (keys []reflect.Value) {
	for _, key := range v.MapKeys() {
		if v.MapIndex(key).IsValid() { // NaN is never found again.
			keys = append(keys, key)
		}
	}
	sort.Slice(keys, func(a, b int) bool { return fmt.Sprint(keys[a]) < fmt.Sprint(keys[b]) })
	return keys
}

// structure makes a Record of a struct that hides nothing, and gives any other its views.
func (o *observer) structure(n *node, v reflect.Value, depth int) {
	t := v.Type()
	if t == timeType {
		n.Items = timeViews(v.Interface().(time.Time))
		return
	} else if isMachinery(t) {
		return
	}
	n.Kind = "record"
	fields := func(exported bool) {
		for i := 0; i < t.NumField(); i++ {
			if field := t.Field(i); field.IsExported() == exported && isOwn(field) && (exported || order.Inside) && !isMachinery(field.Type) &&
				!slices.Contains(passedOver, nameOf(t)+"."+field.Name) {
				n.Items = append(n.Items, o.see(fieldOf(v, i), depth+1).named(field.Name))
			}
		}
	}
	if fields(true); len(n.Items) == t.NumField() {
		return
	}
	receiver := v.Addr()
	if n.Type[0] != '*' && depth > 0 {
		receiver = v // It may have no address.
	}
	views := o.views(receiver, receiver.Type(), depth)
	if n.Items = append(n.Items, views...); len(views) > 0 || token.IsExported(t.Name()) {
		n.Kind = "object"
	}
	if !o.prying || n.Kind == "record" {
		defer func(was bool) { o.prying = was }(o.prying)
		o.prying = true
		fields(false)
	}
	if len(n.Items) != t.NumField() {
		n.Kind = "object"
	}
	for _, item := range n.Items {
		if n.Kind == "object" && token.IsExported(item.Key) {
			item.Key = "$." + item.Key
		} else if n.Kind == "object" && item.Key[0] != '$' {
			item.Key = "$." + item.Key + "!"
		}
	}
}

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

func (o *observer) raised(err error) *node {
	return attempt(func() *node {
		n := &node{Kind: "raised", Type: "error", Text: strings.ToValidUTF8(err.Error(), "\uFFFD")}
		for _, name := range sentinels {
			if sentinel, ok := variables[name].Interface().(error); ok {
				n.Items = append(n.Items, scalar(reflect.ValueOf(errors.Is(err, sentinel))).named("errors.Is($, "+name+")"))
			}
		}
		return n
	})
}

// attempt turns a panic into what is seen.
func attempt(see func() *node) (seen *node) {
	defer func() {
		if cause := recover(); cause != nil {
			seen = &node{Kind: "crashed", Type: "panic", Text: strings.ToValidUTF8(fmt.Sprint(cause), "\uFFFD")}
		}
	}()
	return see()
}

// outcome is what a call gave: its error if there is one, and otherwise its other results.
func outcome(c call) (seen *node) {
	defer func() {
		if cause := recover(); cause != nil {
			if seen = attempt(func() *node { panic(cause) }); isDeliberate(cause) {
				seen.Kind = "raised"
			}
		}
	}()
	results := c.run()
	if failureOf(results) != nil {
		seen = observe(results[len(results)-1])
		for i, other := range results[:len(results)-1] {
			seen.Items = append(seen.Items, observe(other).named("#"+strconv.Itoa(i)))
		}
		return seen
	} else if endsInError(results) && len(results) > 1 {
		results = results[:len(results)-1]
	}
	switch len(results) {
	case 0:
		return &node{Kind: "null"}
	case 1:
		return observe(results[0])
	}
	seen = &node{Kind: "list"}
	for _, result := range results {
		seen.Items = append(seen.Items, observe(result))
	}
	return seen
}

// isDeliberate reports whether the panic that is being recovered from was the probed package's own.
func isDeliberate(cause any) bool {
	if _, crashed := cause.(runtime.Error); crashed {
		return false
	}
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if frame.Function == "runtime.gopanic" {
			frame, _ = frames.Next()
			return strings.HasPrefix(strings.ReplaceAll(frame.Function, "%2e", "."), order.Package+".")
		}
	}
	return false
}
