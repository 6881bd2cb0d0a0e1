package replay

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/value"
)

// printed is the key of what a call wrote to standard output.
const printed = "stdout"

var reserved = strings.Fields(`and as assert async await break class continue def del elif else except finally for from global if import in is lambda
	nonlocal not or pass raise return try while with yield list dict set tuple str len type range result expected caught capsys`)

func (m *module) variableFor(v *value.Value) string {
	name := replaying.Snake(v.Type[strings.LastIndexAny(v.Type, ":.<")+1:])
	if v.Is(value.List) {
		return "items"
	} else if name == "" || v.Is(value.Map) {
		return "data"
	} else if _, taken := m.bound[name]; taken || slices.Contains(reserved, name) {
		return "the_" + name
	}
	return name
}

// callTest writes a test of one call.
func (m *module) callTest(name string, c lang.Case) string {
	taken := replaying.Names{}
	for bound := range maps.Keys(m.bound) {
		taken[bound] = true
	}
	layout := replaying.Lay(c, taken, m.variableFor)
	var lines []string
	for _, step := range layout.Steps {
		lines = append(lines, strings.TrimPrefix(step.Variable+" = "+m.code(step.Value), " = "))
	}
	root, parameters := m.code(layout.Call), ""
	first := c.Checks[0]
	switch index, err := strconv.Atoi(first.Root.Key); {
	case err == nil:
		lines, root = append(lines, root), layout.Call.Items[index].Text
	case first.Root.Key == printed:
		lines, root, parameters = append(lines, root), "capsys.readouterr().out", "capsys"
	}
	if needsVariable(root, c.Checks) {
		lines, root = append(lines, "result = "+root), "result"
	}
	return fmt.Sprintf("def %s(%s):\n%s", name, parameters, indented("    ", append(lines, style{module: m}.statements(root, c.Checks)...)))
}

// needsVariable reports whether an expression should be worked out on a line of its own.
func needsVariable(expression string, checks []value.Check) bool {
	const long = 48
	return strings.Contains(expression, "(") && !checks[0].Root.IsError() && (len(checks) > 1 || len(expression) > long || strings.Contains(expression, "\n"))
}

// tableTest writes a parametrized test, with a column for each argument in which the rows differ.
func (m *module) tableTest(name string, d lang.Draft) string {
	call, taken := d.Cases[0].Probe, replaying.Names{}
	for _, name := range slices.AppendSeq(slices.Clone(reserved), maps.Keys(m.bound)) {
		taken[name] = true
	}
	var columns []string
	rows := make([][]string, len(d.Cases))
	for i, item := range d.Cases[0].Probe.Items {
		if !slices.ContainsFunc(d.Cases, func(c lang.Case) bool { return !value.Equal(c.Probe.Items[i], item) }) {
			continue
		}
		column := taken.Take(d.Columns[i], "_")
		columns, call = append(columns, column), call.Put([]int{i}, &value.Value{Kind: value.It, Text: column})
		for row, c := range d.Cases {
			rows[row] = append(rows[row], m.code(c.Probe.Items[i]))
		}
	}
	columns = append(columns, "expected")
	var quoted, table []string
	for _, column := range columns {
		quoted = append(quoted, m.quote(column, false))
	}
	for row, c := range d.Cases {
		table = append(table, sequence("tuple", append(rows[row], m.code(c.Checks[0].Want())))+",")
	}
	return fmt.Sprintf("@%s.mark.parametrize(\n    %s,\n    [\n%s\n    ],\n)\n%s\n%s", m.library("pytest"), sequence("tuple", quoted), indented("        ", table),
		wrap("", fmt.Sprintf("def %s(%s):", name, strings.Join(columns, ", "))), indented("    ", []string{"assert " + m.code(call) + " == expected"}))
}
