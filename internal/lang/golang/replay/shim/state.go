//go:build go1.21

package shim

import (
	"bytes"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// cell is a variable, or a map, with a shallow copy of what it held.
type cell struct{ place, held reflect.Value }

// state is what one probe must not leave to the next: the environment, and the variables that code may change.
type state struct {
	environment []string
	cells       []cell
	maps        []cell
	seen        map[identity]bool
	goroutines  int
}

func save() *state {
	s := &state{environment: os.Environ(), seen: map[identity]bool{}, goroutines: runtime.NumGoroutine()}
	for _, variable := range restored {
		s.keep(variable)
	}
	return s
}

const mostCells = 2000

func (s *state) keep(variable reflect.Value) {
	held := reflect.New(variable.Type()).Elem()
	held.Set(variable)
	s.cells = append(s.cells, cell{variable, held})
	s.follow(held)
}

// follow goes on to what a value refers to, within the project's own types.
func (s *state) follow(v reflect.Value) {
	isOurs := func(t reflect.Type) bool { return t.PkgPath() == "" || strings.HasPrefix(t.PkgPath(), order.Module) }
	isNew := func() bool {
		defer func() { s.seen[identify(v)] = true }()
		return !s.seen[identify(v)]
	}
	switch kind := v.Kind(); {
	case isNil(v) || len(s.cells) > mostCells:
	case kind == reflect.Interface:
		s.follow(v.Elem())
	case kind == reflect.Pointer && isOurs(v.Type().Elem()) && isNew():
		s.keep(v.Elem())
	case kind == reflect.Struct && isOurs(v.Type()):
		for i, v := 0, addressable(v); i < v.NumField(); i++ {
			s.follow(fieldOf(v, i))
		}
	case kind == reflect.Map && v.Len() < mostCells && isNew():
		held := reflect.MakeMap(v.Type())
		s.maps = append(s.maps, cell{reflect.ValueOf(v.Interface()), held})
		for entries := v.MapRange(); entries.Next(); {
			held.SetMapIndex(entries.Key(), entries.Value())
			s.follow(entries.Value())
		}
	case kind == reflect.Slice && v.Len() <= longestList:
		for i := 0; i < v.Len(); i++ {
			s.keep(v.Index(i))
		}
	}
}

// hasChanged does not notice a new value under a map's old key.
func (s *state) hasChanged() bool {
	memory := func(v reflect.Value) []byte { return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size()) }
	return slices.ContainsFunc(s.cells, func(c cell) bool { return !bytes.Equal(memory(c.place), memory(c.held)) }) ||
		slices.ContainsFunc(s.maps, func(m cell) bool { return m.place.Len() != m.held.Len() })
}

func (s *state) restore() {
	if !slices.Equal(s.environment, os.Environ()) {
		os.Clearenv()
		for _, entry := range s.environment {
			name, text, _ := strings.Cut(entry, "=")
			_ = os.Setenv(name, text)
		}
	}
	for _, c := range s.cells {
		c.place.Set(c.held)
	}
	// To write to a map that a goroutine of the last probe is using would end the process.
	if runtime.NumGoroutine() > s.goroutines {
		runtime.Gosched()
	}
	if running := runtime.NumGoroutine(); running > s.goroutines {
		s.goroutines = running
		return
	}
	for _, m := range s.maps {
		m.place.Clear()
		for entries := m.held.MapRange(); entries.Next(); {
			m.place.SetMapIndex(entries.Key(), entries.Value())
		}
	}
}
