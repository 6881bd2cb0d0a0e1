package replay

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/value"
)

// The keys of what a call wrote to standard output, and of the one stream that stands deeper in its arguments.
const printed, stream = "stdout", "stream"

var reserved = strings.Fields(`and as assert async await break class continue def del elif else except finally for from global if import in is lambda
	nonlocal not or pass raise return try while with yield list dict set tuple str len type range result expected caught capsys output self`)

func (m *module) variableFor(v *value.Value) string {
	name := replaying.Snake(v.Type[strings.LastIndexAny(v.Type, ":.<")+1:])
	if strings.HasPrefix(v.Type, "io:") {
		return stream
	} else if v.Is(value.List) {
		return "items"
	} else if name == "" || v.Is(value.Map) {
		return "data"
	} else if _, taken := m.bound[name]; taken || slices.Contains(reserved, name) {
		return "the_" + name
	}
	return name
}

// addCalls writes a test of one call or a table of them, as a function or in a class of its own.
func (m *module) addCalls(name string, d lang.Draft) {
	onDatabase := slices.ContainsFunc(d.Cases, func(c lang.Case) bool {
		_, needs := m.onDatabase.Load(c.Probe.String())
		return needs
	})
	var test testFunction
	if len(d.Cases) > 1 {
		test = m.tableTest(d)
	} else {
		test = m.callTest(d.Cases[0])
	}
	if !m.habits.Unittest {
		if onDatabase {
			test.decorator += "@" + m.library("pytest") + ".mark.django_db\n"
		}
		header := wrap("", fmt.Sprintf("def %s(%s):", name, strings.Join(test.parameters, ", ")))
		m.functions = append(m.functions, test.decorator+header+"\n"+indented("    ", test.body))
		return
	}
	if len(m.functions) == 0 {
		base := m.library("unittest") + ".TestCase"
		if m.habits.Django {
			base = m.refer("django.test:TestCase")
		}
		m.functions = []string{"class " + replaying.Camel(strings.TrimSuffix(path.Base(d.Source), ".py")) + "GapTests(" + base + "):"}
	} else {
		m.functions[0] += "\n"
	}
	m.functions[0] += "\n    def " + name + "(self):\n" + indented("        ", test.body)
}

type testFunction struct {
	decorator        string
	parameters, body []string
}

// leadUp returns the statements that have to run before a case's root can be looked at, and the expression for that.
func (m *module) leadUp(c lang.Case, taken replaying.Names) (lines []string, root string) {
	key, isStream := c.Checks[0].Root.Key, func(v *value.Value) bool { return v.Is(value.Call) && strings.HasPrefix(v.Text, "io:") }
	c.Probe.Walk(func(path []int, v *value.Value) {
		if key == stream && isStream(v) {
			c.Probe = c.Probe.Put(path, &value.Value{Kind: value.Used, Type: stream, Items: []*value.Value{v}})
		}
	})
	layout, variable := replaying.Lay(c, taken, m.variableFor), ""
	for _, step := range layout.Steps {
		if lines = append(lines, strings.TrimPrefix(step.Variable+" = "+m.code(step.Value), " = ")); isStream(step.Value) {
			variable = step.Variable
		}
	}
	call := m.code(layout.Call)
	switch index, err := strconv.Atoi(key); {
	case err == nil:
		return append(lines, call), layout.Call.Items[index].Text
	case key == stream:
		return append(lines, call), variable
	case strings.HasPrefix(key, storedMark):
		return append(lines, call), m.refer(key[len(storedMark):])
	}
	return lines, call
}

func (m *module) callTest(c lang.Case) (test testFunction) {
	taken := replaying.Names{}
	for bound := range maps.Keys(m.bound) {
		taken[bound] = true
	}
	lines, root := m.leadUp(c, taken)
	switch first := c.Checks[0]; {
	case first.Root.Key == printed && m.habits.Unittest:
		redirect := fmt.Sprintf("with %s(%s()) as output:", m.refer("contextlib:redirect_stdout"), m.refer("io:StringIO"))
		lines, root = append(lines, redirect, "\t"+root), "output.getvalue()"
	case first.Root.Key == printed:
		lines, root, test.parameters = append(lines, root), "capsys.readouterr().out", []string{"capsys"}
	}
	if needsVariable(root, c.Checks) {
		lines, root = append(lines, "result = "+root), "result"
	}
	test.body = slices.Concat(lines, style{m, m.habits.Unittest}.statements(root, c.Checks))
	return test
}

// needsVariable reports whether an expression should be worked out on a line of its own.
func needsVariable(expression string, checks []value.Check) bool {
	const long = 48
	return strings.Contains(expression, "(") && !checks[0].Root.IsError() && (len(checks) > 1 || len(expression) > long || strings.Contains(expression, "\n"))
}

// tableTest has a column for each argument in which the rows differ.
func (m *module) tableTest(d lang.Draft) testFunction {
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
	check := style{m, m.habits.Unittest}.either("%s == expected", "assertEqual(%s, expected)", m.code(call))
	if m.habits.Unittest {
		body := []string{"for " + strings.Join(columns, ", ") + " in ["}
		for _, row := range table {
			body = append(body, "\t"+row)
		}
		return testFunction{body: append(body, "]:", fmt.Sprintf("\twith self.subTest(%s=%[1]s):", columns[0]), "\t\t"+check)}
	}
	return testFunction{
		decorator:  fmt.Sprintf("@%s.mark.parametrize(\n    %s,\n    [\n%s\n    ],\n)\n", m.library("pytest"), sequence("tuple", quoted), indented("        ", table)),
		parameters: columns, body: []string{check},
	}
}
