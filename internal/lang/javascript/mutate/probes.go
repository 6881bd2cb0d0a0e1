package mutate

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
)

// ProbeName is the function that probes call with their slot. The probed file does not declare it.
const ProbeName = "__diffcatch"

// Probe returns a target with a probe at each mutant, and adds their slots to table.
func Probe(target lang.Target, table *probe.Table) []byte {
	var wraps []probe.Wrap
	executed := map[*node]int{}
	for m, e := range rules.Locate(target, parser(target.Path)) {
		at := e.Subject.Closest(isAnchor)
		if _, placed := executed[at]; !placed {
			executed[at] = table.Next()
			wraps = append(wraps, executionProbe(at, executed[at]))
		}
		slots := probe.Slots{Executed: executed[at], Infected: executed[at]}
		if n := pureComparison(e); n != nil {
			slots.Infected = table.Next()
			mutated := string(n.Source[n.Start:e.Start]) + e.Replacement + string(n.Source[e.End:n.End])
			w := n.Wrap(fmt.Sprintf("((%s) !== (%s) && %s(%d), ", n.Text(), mutated, ProbeName, slots.Infected), ")")
			w.Depth++
			wraps = append(wraps, w)
		}
		table.Assign(m.ID, slots)
	}
	probed := probe.Insert(target.Source, wraps)
	if !IsTypeScript(target.Path) {
		return probed
	}
	// ts-jest checks types, and probes have none.
	probed, start := bytes.TrimPrefix(probed, []byte("\ufeff")), 0
	if bytes.HasPrefix(probed, []byte("#!")) {
		start = bytes.IndexByte(probed, '\n') + 1
	}
	return slices.Insert(probed, start, []byte("// @ts-nocheck\n")...)
}

// isAnchor matches the nodes that may or may not run when their parent does. Each is a statement or a whole
// expression, so that a probe in front of it breaks no optional chain, method call or assignment.
func isAnchor(n *node) bool {
	switch parent := n.Parent; {
	case n.IsStatement() || parent == nil:
		return true
	case isFunction(n) || n.Is("statement_block", "class"):
		return false // Wrapped, it would not get its variable's name.
	case parent.Is("ternary_expression"):
		return n.Field != "condition"
	case parent.Is("arrow_function"):
		return n.Field == "body"
	case parent.Is("required_parameter", "optional_parameter", "field_definition", "public_field_definition"):
		return n.Field == "value"
	default:
		return n.Field == "right" && (isLogical(parent) || parent.Is("assignment_pattern", "object_assignment_pattern"))
	}
}

func executionProbe(n *node, slot int) probe.Wrap {
	switch call := fmt.Sprintf("%s(%d)", ProbeName, slot); {
	case n.Parent == nil:
		return probe.Wrap{Start: len(n.Source), End: len(n.Source), Before: "\n;" + call + ";\n"}
	case !n.IsStatement():
		return n.Wrap("("+call+", ", ")")
	case inList(n):
		return n.Wrap(call+"; ", "")
	default:
		return n.Wrap("{ "+call+"; ", " }")
	}
}

// pureComparison returns the comparison that an edit shifts the bound of, if it is harmless to work out both forms.
func pureComparison(e edit) *node {
	n := e.Subject
	if e.Operator == "number" {
		n = n.Parent
	} else if e.Operator != "comparison" || strings.HasSuffix(e.Replacement, "==") || e.Replacement == "!=" {
		return nil
	}
	pure := func(n *node) bool {
		return n.Is("identifier", "number", "string") || n.Child("property").Text() == "length" && n.Child("object").Is("identifier")
	}
	if !n.Is("binary_expression") || comparisonSwaps[operatorOf(n)] == "" || n.Line != n.LastLine || !pure(n.Child("left")) || !pure(n.Child("right")) {
		return nil
	}
	return n
}
