//go:build go1.21

package shim

import (
	"reflect"
	"strconv"
	"strings"
	"testing"
)

// Scene is one run of a test that has been rewritten to take its literals from a probe, and to show what it computes.
type Scene struct {
	T *testing.T
	// Row is the row of the test's table.
	Row   int
	probe *node
	seen  []*node
}

func (s *Scene) play() {
	defer func() {
		if cause := recover(); cause == any(unmade{}) {
			s.seen = nil
		} else if cause != nil || s.T.Failed() {
			s.seen = append(s.seen, &node{Kind: "crashed", Type: "panic", Key: "end"})
		}
	}()
	name, row, _ := strings.Cut(s.probe.Text, "#")
	s.Row, _ = strconv.Atoi(row)
	need(scenes[name] != nil)
	scenes[name](s)
}

// Runs reports whether a step is to run. The probe's key has a digit for each.
func (s *Scene) Runs(step int) bool { return s.probe.Key[step] == '1' && !s.T.Failed() }

// Literal stands for the literal that is a probe's item. Row is that of the table that it is in, or -1.
func Literal[T any](s *Scene, row, item int, original T) T {
	if row < 0 || row == s.Row {
		setScalar(reflect.ValueOf(&original).Elem(), s.probe.Items[item])
	}
	return original
}

// Show notes a value, unless the test has failed by now.
func Show[T any](s *Scene, key string, shown T) {
	if !s.T.Failed() {
		s.seen = append(s.seen, observe(reflect.ValueOf(&shown).Elem()).named(key))
	}
}
