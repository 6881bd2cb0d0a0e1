package probe

import (
	"slices"

	"github.com/diffcatch/diffcatch/internal/value"
)

// What makes a probe a worse test than its size says.
const (
	costOfScene, costOfEditInScene, costOfStep  = 16, 3, 2
	costOfPrivate, costOfOdd                    = 40, 60
	costOfGuess                                 = 25
	costOfPrivateField, costOfNull, costOfStray = 10, 12, 3
)

func (m *maker) newEntry(probe, origin *value.Value, odd bool) *entry {
	e, slots := &entry{probe: probe, origin: origin, odd: odd}, m.slots(probe)
	if e.isScene() {
		e.cost = sceneCost(probe, origin)
	} else {
		e.cost, odd = probe.Size(), odd || slices.ContainsFunc(slots, m.isUnusual)
		for _, s := range slots[1:] {
			e.cost += m.surcharge(s)
		}
	}
	if slices.ContainsFunc(slots, slot.isPrivate) {
		e.cost += costOfPrivate
	}
	if odd {
		e.cost += costOfOdd
	}
	return e
}

func sceneCost(probe, seed *value.Value) int {
	cost := costOfScene + len(probe.Items)/2
	for i, item := range probe.Items {
		if item.Type == value.Step && item.Text == "true" {
			cost += costOfStep
		} else if item.Type != value.Step && !value.Equal(item, seed.Items[i]) {
			cost += costOfEditInScene + item.Size()
		}
	}
	return cost
}

// surcharge steers towards what a person would type: the tests' own words, a type's named values, and public fields.
func (m *maker) surcharge(s slot) (cost int) {
	is := func(other *value.Value) bool { return value.Equal(s.Value, other) }
	usual, choices := slices.ContainsFunc(m.known["name "+s.name], is), m.Shapes[s.declared].Choices
	switch {
	case s.isGuess && len(m.known["name "+s.name]) == 0:
		cost = costOfGuess
	case s.inLiteral && s.Is(value.Int):
		cost = 1 - s.Size()
	case s.Is(value.Text) && usual:
		cost = -min(len(s.Text)/4, costOfStray) - 1
	case s.Is(value.Null) && !usual && m.Typed:
		cost = costOfNull
	case s.Is(value.Int, value.Text) && len(choices) > 0 && !slices.ContainsFunc(choices, is):
		cost = costOfStray + 2
	}
	if s.isPrivateField {
		cost += costOfPrivateField
	}
	return cost
}

// isPrivate reports whether a slot calls something that is no part of the project's interface.
func (s slot) isPrivate() bool { return s.callee != nil && s.callee.Private }

// isUnusual reports whether no type vouches for a slot's value, and the seeds pass only other kinds under its name.
func (m *maker) isUnusual(s slot) bool {
	_, described := m.Shapes[s.declared]
	usual := m.known["name "+s.name]
	return !described && len(usual) > 0 && !slices.ContainsFunc(usual, func(v *value.Value) bool { return v.Kind == s.Kind })
}

// customary lists the values that a person would first think of for a slot.
func (m *maker) customary(s slot) (found []*value.Value) {
	if s.isReceiver || !s.Is(value.Int, value.Float, value.Text, value.Null, value.Call) {
		return nil
	}
	if at := slices.IndexFunc(m.Shapes[s.declared].Choices, func(v *value.Value) bool { return !v.Is(value.Null) }); at >= 0 {
		found = append(found, m.Shapes[s.declared].Choices[at])
	}
	if usual := m.known["name "+s.name]; len(usual) > 0 && (!m.Typed || usual[0].Type == s.Type) {
		found = append(found, usual[0])
	}
	return found
}
