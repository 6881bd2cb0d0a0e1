package mutate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// File is a target with probes put in.
type File struct {
	// Probed is the source with a probe at each mutant. Every line keeps its number.
	Probed []byte
	// Slots maps a mutant's id to the bytes of shared memory that its probes set.
	Slots map[string]Slots

	source    []byte
	functions map[string]*node
}

// Slots says where a mutant's probes report. The two are equal if infection cannot be told from execution.
type Slots struct{ Executed, Infected int }

// wrap puts text before and after a node.
type wrap struct {
	around        *node
	before, after string
}

// Probe instruments a target, taking slots from next. The shim provides the three names that probes call.
func Probe(target lang.Target, next func() int) *File {
	var lines change.Lines
	type change struct {
		start, end  int
		replacement string
	}
	wanted := map[change]mutant.Mutant{}
	for _, m := range target.Mutants {
		lines.Numbers = append(lines.Numbers, m.Line)
		wanted[change{m.Start, m.End, m.Replacement}] = m
	}
	slices.Sort(lines.Numbers)
	root, _ := parse(target.Source, lines)

	file := &File{Slots: map[string]Slots{}, source: target.Source, functions: map[string]*node{}}
	var wraps []wrap
	executed := map[*node]int{}
	for _, e := range edits(root) {
		m, ok := wanted[change{e.start, e.end, e.replacement}]
		if !ok || m.Operator != e.operator {
			continue
		}
		anchor := e.subject.anchor()
		if _, placed := executed[anchor]; !placed {
			executed[anchor] = next()
			wraps = append(wraps, executionProbe(anchor, executed[anchor]))
		}
		slots := Slots{executed[anchor], executed[anchor]}
		if c, ok := e.comparison(); ok && anchor == e.subject {
			slots.Infected = next()
			wraps = append(wraps, c.probes(slots.Infected)...)
		}
		file.Slots[m.ID] = slots
		file.functions[m.ID] = e.subject.outermost(func(n *node) bool { return n.field == "body" && n.parent.is("function_definition") })
	}
	file.Probed = applyWraps(target.Source, wraps)
	return file
}

// anchor is the node at which to note that n runs. A pattern cannot hold a call, and the text of an
// interpolation can show in its string.
func (n *node) anchor() *node {
	if pattern := n.closest(ofKind("case_pattern")); pattern != nil {
		return pattern.closest(ofKind("match_statement")).child("subject")
	}
	if text := n.outermost(ofKind("string", "concatenated_string")); text != nil {
		return text
	}
	return n
}

func executionProbe(n *node, slot int) wrap {
	if n.isStatement() {
		return wrap{n, fmt.Sprintf("__diffcatch__(%d, 1); ", slot), ""}
	}
	return wrap{n, fmt.Sprintf("(__diffcatch__(%d, 1) or (", slot), "))"}
}

// comparison is a mutant that makes no difference while `left was right` equals `left+bumpLeft is right+bumpRight`.
type comparison struct {
	left, right         *node
	was, is             string
	bumpLeft, bumpRight int
}

var orderings = []string{"<", "<=", ">", ">=", "==", "!="}

func (e edit) comparison() (comparison, bool) {
	n := e.subject
	switch {
	case e.operator == "comparison":
		at := slices.IndexFunc(n.children, func(child *node) bool { return child.start == e.start })
		c := comparison{left: n.children[at-1], right: n.children[at+1], was: n.children[at].kind, is: e.replacement}
		return c, slices.Contains(orderings[:4], c.was)
	case e.operator == "number" && n.is("integer") && n.parent.is("comparison_operator") && len(n.parent.children) == 3:
		parts := n.parent.children
		c := comparison{left: parts[0], right: parts[2], was: parts[1].kind, is: parts[1].kind, bumpRight: 1}
		if n == c.left {
			c.bumpLeft, c.bumpRight = 1, 0
		}
		return c, slices.Contains(orderings, c.was)
	}
	return comparison{}, false
}

// probes pass both operands through untouched, so that the program still does its own comparing, once.
func (c comparison) probes(slot int) []wrap {
	return []wrap{
		{c.left, fmt.Sprintf("(__diffcatch_left__(%d, ", slot), "))"},
		{c.right, fmt.Sprintf("(__diffcatch_right__(%d, ", slot), fmt.Sprintf(", %q, %q, %d, %d))", c.was, c.is, c.bumpLeft, c.bumpRight)},
	}
}

func applyWraps(source []byte, wraps []wrap) []byte {
	// Outer wraps open first. A statement is outside the expression that fills it.
	rank := func(w wrap) int {
		if w.around.isStatement() {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(wraps, func(a, b wrap) int {
		return cmp.Or(cmp.Compare(a.around.start, b.around.start), cmp.Compare(b.around.end, a.around.end), cmp.Compare(rank(a), rank(b)))
	})
	var out []byte
	var open []wrap
	copied := 0
	advance := func(to int) {
		for len(open) > 0 && open[len(open)-1].around.end <= to {
			last := open[len(open)-1]
			out = append(append(out, source[copied:last.around.end]...), last.after...)
			copied, open = last.around.end, open[:len(open)-1]
		}
		out, copied = append(out, source[copied:to]...), to
	}
	for _, w := range wraps {
		advance(w.around.start)
		out, open = append(out, w.before...), append(open, w)
	}
	advance(len(source))
	return out
}
