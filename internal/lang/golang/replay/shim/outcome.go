//go:build go1.21

package shim

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strconv"
	"strings"
)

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
	switch cause.(type) {
	case runtime.Error, exit:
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
