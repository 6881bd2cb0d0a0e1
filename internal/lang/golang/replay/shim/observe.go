//go:build go1.21

package shim

import (
	"fmt"
	"go/token"
	"reflect"
	"regexp"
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
	} else if n := scalar(v); n != nil && (n.Kind != "null" || declared == v.Type()) && !isPassing(n.Text) {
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

// isPassing matches a text that is another in each run: the address of a test's own server, or the date that it sends.
func isPassing(text string) bool {
	if strings.HasSuffix(text, " GMT") {
		sent, err := time.Parse(time.RFC1123, text)
		return err == nil && isRecent(sent)
	}
	return strings.Contains(text, ":") && localPort.MatchString(text)
}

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
