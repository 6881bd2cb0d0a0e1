package probe

import (
	"slices"

	"github.com/diffcatch/diffcatch/internal/value"
)

const longestHistory = 12

// after returns an object once a call has been made on it, or nil if its history is long enough.
func after(object, call *value.Value) *value.Value {
	if call == nil || len(object.Items) > longestHistory && object.Is(value.Used) {
		return nil
	}
	step := call.Put([]int{0}, &value.Value{Kind: value.It, Type: object.Type}).Named("")
	if object.Is(value.Used) {
		return with(object, len(object.Items), step)
	}
	return &value.Value{Kind: value.Used, Type: object.Type, Items: []*value.Value{object.Named(""), step}}
}

// forgetting returns a Used without its i-th item.
func forgetting(used *value.Value, i int) *value.Value {
	if len(used.Items) == 2 {
		return used.Items[0]
	}
	return without(used, i, 1)
}

// methodsOf lists some of the methods of a type, with all that are near the code.
func (m *maker) methodsOf(declared string) (chosen []*value.Callable) {
	const mostOthers = 6
	var others []*value.Callable
	for _, c := range m.methods[declared] {
		if c.Near {
			chosen = append(chosen, c)
		} else if !c.Private {
			others = append(others, c)
		}
	}
	m.random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	return append(some(m, chosen, 2*mostOthers), others[:min(len(others), mostOthers)]...)
}

// histories varies the calls that an object has seen.
func (m *maker) histories(s slot) (near []*value.Value) {
	if s.Is(value.Null) {
		return nil
	}
	for _, c := range m.methodsOf(s.Type) {
		near = append(near, after(s.Value, m.call(c, s.Value, 1)))
	}
	for i := 1; s.Is(value.Used) && i < len(s.Items); i++ {
		near = append(near, forgetting(s.Value, i), after(s.Value, s.Items[i]))
	}
	return near
}

// sequels lists probes that go on from one: with a later call on its receiver or its result, or with its arguments
// given to another function that takes the same.
func (m *maker) sequels(s slot) (next []*value.Value) {
	for _, c := range m.methodsOf(s.Type) {
		next = append(next, m.call(c, s.Value, 1))
	}
	if s.Is(value.Method) {
		receiver := s.Items[0]
		used := after(receiver, s.Value)
		if used != nil {
			next = append(next, s.Put([]int{0}, used))
		}
		for _, c := range m.methodsOf(receiver.Type) {
			if next = append(next, m.call(c, receiver, 1)); used != nil {
				next = append(next, m.call(c, used, 1))
			}
		}
		return next
	}
	for i := range m.Callables {
		if c := &m.Callables[i]; c.Near && c.Receiver == "" && s.callee != nil && c != s.callee && slices.EqualFunc(c.Params, s.callee.Params, sameParam) {
			next = append(next, &value.Value{Kind: value.Call, Type: c.Result, Text: c.Name, Items: s.Items})
		}
	}
	return next
}

func sameParam(a, b value.Param) bool { return a.Type == b.Type && (a.Type != "" || a.Name == b.Name) }
