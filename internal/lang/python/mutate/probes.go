package mutate

import (
	"fmt"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"

	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
)

// File is a target with probes put in.
type File struct {
	// Probed is the source with a probe at each mutant. Every line keeps its number.
	Probed []byte
	// Slots maps a mutant's id to the bytes of shared memory that its probes set.
	Slots map[string]probe.Slots

	source    []byte
	functions map[string]*node
}

// Probe instruments a target, adding its slots to table. The shim provides the three names that probes call.
func Probe(target lang.Target, table *probe.Table) *File {
	file := &File{Slots: map[string]probe.Slots{}, source: target.Source, functions: map[string]*node{}}
	var wraps []probe.Wrap
	executed := map[*node]int{}
	for m, e := range rules.Locate(target, parse) {
		at := anchor(e.Subject)
		if _, placed := executed[at]; !placed {
			executed[at] = table.Next()
			wraps = append(wraps, executionProbe(at, executed[at]))
		}
		slots := probe.Slots{Executed: executed[at], Infected: executed[at]}
		if c, ok := comparisonOf(e); ok && at == e.Subject {
			slots.Infected = table.Next()
			wraps = append(wraps, c.probes(slots.Infected)...)
		}
		table.Assign(m.ID, slots)
		file.Slots[m.ID] = slots
		// A written mutant may reach beyond its function, or move the lines of others, and so is never swapped in.
		if !m.Written() {
			file.functions[m.ID] = e.Subject.Outermost(func(n *node) bool { return n.Field == "body" && n.Parent.Is("function_definition") })
		}
	}
	file.Probed = probe.Insert(target.Source, wraps)
	return file
}

// anchor is the node at which to note that n runs. A pattern cannot hold a call, and the text of an
// interpolation can show in its string.
func anchor(n *node) *node {
	if pattern := n.Closest(syntax.OfKind("case_pattern")); pattern != nil {
		return pattern.Closest(syntax.OfKind("match_statement")).Child("subject")
	}
	if text := n.Outermost(syntax.OfKind("string", "concatenated_string")); text != nil {
		return text
	}
	return n
}

func executionProbe(n *node, slot int) probe.Wrap {
	if n.Parent == nil {
		return probe.Wrap{Start: len(n.Source), End: len(n.Source), Before: fmt.Sprintf("\n__diffcatch__(%d, 1)\n", slot)}
	} else if n.IsStatement() {
		return n.Wrap(fmt.Sprintf("__diffcatch__(%d, 1); ", slot), "")
	}
	return n.Wrap(fmt.Sprintf("(__diffcatch__(%d, 1) or (", slot), "))")
}

// comparison is a mutant that makes no difference while `left was right` equals `left+bumpLeft is right+bumpRight`.
type comparison struct {
	left, right         *node
	was, is             string
	bumpLeft, bumpRight int
}

var orderings = []string{"<", "<=", ">", ">=", "==", "!="}

func comparisonOf(e edit) (comparison, bool) {
	n := e.Subject
	switch {
	case e.Operator == "comparison":
		at := slices.IndexFunc(n.Children, func(child *node) bool { return child.Start == e.Start })
		c := comparison{left: n.Children[at-1], right: n.Children[at+1], was: n.Children[at].Kind, is: e.Replacement}
		return c, slices.Contains(orderings[:4], c.was)
	case e.Operator == "number" && n.Is("integer") && n.Parent.Is("comparison_operator") && len(n.Parent.Children) == 3:
		parts := n.Parent.Children
		c := comparison{left: parts[0], right: parts[2], was: parts[1].Kind, is: parts[1].Kind, bumpRight: 1}
		if n == c.left {
			c.bumpLeft, c.bumpRight = 1, 0
		}
		return c, slices.Contains(orderings, c.was)
	}
	return comparison{}, false
}

// probes pass both operands through untouched, so that the program still does its own comparing, once.
func (c comparison) probes(slot int) []probe.Wrap {
	return []probe.Wrap{
		c.left.Wrap(fmt.Sprintf("(__diffcatch_left__(%d, ", slot), "))"),
		c.right.Wrap(fmt.Sprintf("(__diffcatch_right__(%d, ", slot), fmt.Sprintf(", %q, %q, %d, %d))", c.was, c.is, c.bumpLeft, c.bumpRight)),
	}
}
