package replaying

import (
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Step is one statement of a test: an assignment, or a call for its effect if there is no Variable.
type Step struct {
	Variable string
	Value    *value.Value
}

// Layout is a Call or a Method as statements. No Used is left in it, and a variable stands as an It with the name for its Text.
type Layout struct {
	Steps []Step
	// Call is the probe itself, to come after the steps.
	Call *value.Value
}

// Lay gives a variable to each Used in a case's probe, and to each of its items that a check looks at afterwards, so that
// Layout.Call.Items[i] is the variable for the key i. The function name proposes a variable's name; names keeps them apart.
func Lay(c lang.Case, names Names, name func(*value.Value) string) Layout {
	var l Layout
	// A variable must not hide what the probe calls.
	c.Probe.Walk(func(_ []int, v *value.Value) {
		if v.Is(value.Call, value.Name) {
			names[v.Text[strings.LastIndexAny(v.Text, ":.#/")+1:]] = true
		}
	})
	assign := func(v *value.Value) *value.Value {
		if v.Is(value.It) {
			return v
		}
		variable := names.Take(name(v), "")
		l.Steps = append(l.Steps, Step{variable, v.Named("")})
		return &value.Value{Kind: value.It, Type: v.Type, Text: variable, Key: v.Key}
	}
	var flatten func(v, it *value.Value) *value.Value
	flatten = func(v, it *value.Value) *value.Value {
		switch {
		case v.Is(value.It):
			return it.Named(v.Key)
		case v.Is(value.Used):
			it = assign(flatten(v.Items[0], it).Named(v.Key))
			for _, call := range v.Items[1:] {
				call = flatten(call, it)
				l.Steps = append(l.Steps, Step{Value: call})
			}
			return it
		}
		items := make([]*value.Value, len(v.Items))
		for i, item := range v.Items {
			items[i] = flatten(item, it)
		}
		return v.Holding(items...)
	}
	items := slices.Clone(c.Probe.Items)
	for i := range items {
		items[i] = flatten(items[i], &value.Value{Kind: value.It})
		if slices.ContainsFunc(c.Checks, func(check value.Check) bool { return check.Root.Key == strconv.Itoa(i) }) {
			items[i] = assign(items[i])
		}
	}
	l.Call = c.Probe.Holding(items...)
	return l
}
