package probe

import (
	"cmp"
	"slices"

	"github.com/diffcatch/diffcatch/internal/value"
)

// slot is a place in a probe, with the value that stands there.
type slot struct {
	*value.Value
	path []int
	// name and declared are those of the parameter or field, if there is one.
	name, declared string
	// callee is what the value calls, if it is a known Call or Method.
	callee *value.Callable
	// isReceiver and inHistory are set on the receiver of a Method or a Used, and on the calls in a Used.
	isReceiver, inHistory bool
	// isGuess is set on a required argument that has no type, and inLiteral on a part of a date or the like.
	isGuess, inLiteral bool
	isPrivateField     bool
}

// slots lists every place in a probe, parents first.
func (m *maker) slots(probe *value.Value) (all []slot) {
	var visit func(s slot, it string)
	visit = func(s slot, it string) {
		if s.Is(value.Used) && len(s.Items) > 0 {
			it = s.Items[0].Type
		}
		if s.Is(value.Method) && len(s.Items) > 0 && !s.Items[0].Is(value.It) {
			s.callee = m.callable(s.Value, s.Items[0].Type)
		} else if s.Is(value.Call, value.Method) {
			s.callee = m.callable(s.Value, it)
		}
		all = append(all, s)
		for i, item := range s.Items {
			p := m.paramOf(s, i)
			visit(slot{
				Value: item, path: append(slices.Clip(s.path), i), name: cmp.Or(p.Name, item.Key), declared: p.Type, isPrivateField: p.Private,
				isGuess: s.callee != nil && p.Name != "" && p.Type == "" && !p.Optional, inLiteral: s.Is(value.Call) && s.callee == nil,
				isReceiver: i == 0 && s.Is(value.Method, value.Used), inHistory: i > 0 && s.Is(value.Used),
			}, it)
		}
	}
	visit(slot{Value: probe}, "")
	return all
}

// firstArgument is where the arguments start among a call's items.
func firstArgument(call *value.Value) int {
	if call.Is(value.Method) {
		return 1
	}
	return 0
}

// paramOf describes the place of a slot's i-th item.
func (m *maker) paramOf(s slot, i int) value.Param {
	shape, key := m.shapeOf(s), s.Items[i].Key
	params := shape.Fields
	switch {
	case s.Is(value.Used, value.Method) && i == 0 || s.Is(value.Used):
		return value.Param{Type: s.Items[0].Type}
	case s.Is(value.Call, value.Method):
		if params, i = nil, i-firstArgument(s.Value); s.callee != nil {
			params = s.callee.Params
		}
	case s.Is(value.Map):
		return value.Param{Type: []string{shape.Key, shape.Item}[i%2]}
	case s.Is(value.List) && len(params) == 0:
		return value.Param{Type: shape.Item}
	}
	for at, p := range params {
		if key != "" && p.Name == key || key == "" && !p.OnlyByName && (at == i || p.Rest && at < i) {
			return p
		}
	}
	return value.Param{}
}

// shapeOf returns the shape that a slot's value has: its declared one, or the variant of that which fits.
func (m *maker) shapeOf(s slot) value.Shape {
	pending := []string{s.declared, s.Type}
	for i := 0; i < len(pending) && i < 32; i++ {
		shape := m.Shapes[pending[i]]
		if shape.Kind == s.Kind {
			return shape
		}
		pending = slices.Insert(pending, i+1, shape.Variants...)
	}
	return value.Shape{}
}
