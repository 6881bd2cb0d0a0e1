//go:build go1.21

package shim

import (
	"io"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// stream stands in for os.Stdout or os.Stderr.
type stream struct {
	key      string
	variable **os.File
	file     *os.File
}

var streams = []*stream{{key: "stdout", variable: &os.Stdout}, {key: "stderr", variable: &os.Stderr}}

func captureOutput() {
	for _, s := range streams {
		if s.file == nil {
			s.file, _ = os.Create(order.Answers + "." + s.key)
		}
		*s.variable = s.file
	}
}

// takeOutput leaves out a stream with nothing in it.
func takeOutput() (seen []*node) {
	for _, s := range streams {
		if size, err := s.file.Seek(0, io.SeekCurrent); err != nil {
			s.file = nil // The probe has closed it.
		} else if size > 0 {
			text := make([]byte, min(size, longestText+1))
			_, _ = s.file.ReadAt(text, 0)
			_, _ = s.file.Seek(0, io.SeekStart)
			seen = append(seen, scalar(reflect.ValueOf(string(text))).named(s.key))
		}
	}
	return seen
}

// A handle is an argument somewhere in a probe that a test could keep, to look at after the call: a buffer, a variable's
// address, a mock, or the calls that a function has had. Its key is its path, each index after a slash, then a word.
type handle struct {
	node  *node
	key   string
	value reflect.Value
}

var handles []*handle

func findHandles(n *node, key string) {
	const most = 8
	for i, item := range n.Items {
		path, isArgument := key+"/"+strconv.Itoa(i), n.Kind == "call" || n.Kind == "method" && i > 0
		isReference := item.Kind == "record" && strings.HasPrefix(item.Type, "*") || item.Kind == "call" && strings.HasPrefix(item.Text, "&")
		// The probe's own arguments are seen anyway.
		if isArgument && !isTied(item) && (isReference && key != "" || item.Kind == "call" && strings.HasPrefix(item.Text, "=")) {
			handles = append(handles[max(0, len(handles)+1-most):], &handle{node: item, key: path})
		} else {
			findHandles(item, path)
		}
	}
}

func isTied(n *node) bool {
	return n.Kind == "it" || n.Kind == "used" || slices.ContainsFunc(n.Items, isTied)
}

// hold returns what to use for a value that has been made for a node.
func hold(n *node, v reflect.Value) reflect.Value {
	at := slices.IndexFunc(handles, func(h *handle) bool { return h.node == n })
	if at < 0 {
		return v
	} else if handles[at].value = v; v.Kind() != reflect.Func {
		return v
	}
	// Of each call, the first argument that is a number or a text is kept. With no such, calls are counted.
	calls, kept := reflect.New(types["int"]).Elem(), -1
	for i := v.Type().NumIn() - 1; i >= 0; i-- {
		if t := v.Type().In(i); t.Kind() <= reflect.Float64 || t.Kind() == reflect.String {
			calls, kept = reflect.New(reflect.SliceOf(t)).Elem(), i
		}
	}
	handles[at].value = calls
	return reflect.MakeFunc(v.Type(), func(in []reflect.Value) []reflect.Value {
		if kept < 0 {
			calls.SetInt(calls.Int() + 1)
		} else {
			calls.Set(reflect.Append(calls, in[kept]))
		}
		return forward(v, in)
	})
}

func forward(function reflect.Value, in []reflect.Value) []reflect.Value {
	if function.Type().IsVariadic() {
		return function.CallSlice(in)
	}
	return function.Call(in)
}

func seeHandles() (seen []*node) {
	for _, h := range handles {
		if h.value.IsValid() {
			word := " argument"
			if strings.HasPrefix(h.node.Text, "=") {
				word = " calls"
			}
			seen = append(seen, observe(h.value).named(h.key+word))
		}
	}
	return seen
}

// exit is the panic that stands for the end of the process.
type exit int

// Exit stands around os.Exit, since a new process for each probe that gets there would be slow.
func Exit(usual func(int)) func(int) {
	if order.Probes == "" {
		return usual
	}
	return func(status int) { panic(exit(status)) }
}

func (e exit) String() string { return "exit status " + strconv.Itoa(int(e)) }
