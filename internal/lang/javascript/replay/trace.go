package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
)

type node = outline.Node

// reporters end each traced file, which may also run in a child process, where there is no job.
const reporters = `
;function __diffcatch(slot) { var job = globalThis.__diffcatch_job__; if (job) job.trace.marks.add(slot); }
function __diffcatch_side(side, value) { var job = globalThis.__diffcatch_job__; if (job) job.trace.compare(side, value); return value; }
function __diffcatch_enter(name, args) { var job = globalThis.__diffcatch_job__; if (job && job.recorder) job.recorder.enter(name, args); }
`

// tracer writes the form of the targets that tells which way a probe takes.
type tracer struct {
	slots  probe.Table
	places int
	// inner has the slots that lie in a function with a mutant.
	inner map[int]bool
	wraps []probe.Wrap
}

func (t *tracer) trace(target lang.Target) []byte {
	first := len(t.slots)
	m := outline.Read(target.Path, mutate.Probe(target, &t.slots))
	for slot := first; slot < len(t.slots); slot++ {
		t.inner[slot] = true
	}
	t.wraps = nil
	t.visit(m.Root, false)
	for _, name := range m.Names {
		if symbol, exported := (outline.Definition{Module: m, Name: name}).Symbol(); exported {
			t.watchEntries(m.Values[name], symbol)
		}
	}
	return append(probe.Insert(m.Root.Source, t.wraps), reporters...)
}

func isProbe(n *node) bool { return n.Child("function").Text() == mutate.ProbeName }

func (t *tracer) visit(n *node, holdsMutant bool) {
	// An infection probe holds copies of a comparison.
	if mutate.IsType(n) || n.Broken || n.Is("binary_expression") && isProbe(n.Child("right")) {
		return
	}
	holdsMutant = holdsMutant || mutate.IsFunction(n) && n.Contains(isProbe)
	t.markBranch(n, holdsMutant)
	if holdsMutant {
		t.watchComparison(n)
	}
	for _, child := range n.Children {
		t.visit(child, holdsMutant)
	}
}

func (t *tracer) markBranch(n *node, holdsMutant bool) {
	switch {
	case !n.Named || n.Parent.Closest(mutate.IsFunction) == nil || !mutate.IsBranch(n):
		return
	case n.Is("statement_block") || n.Field == "initializer" || n.Field == "condition" || n.Is("expression_statement") && outline.First(n).Is("string"):
		return
	case n.IsStatement() && n.Parent.Is("statement_block", "switch_case", "switch_default"):
		// A statement runs whenever the one before it does, unless that can jump.
		siblings := n.Parent.Operands()
		if at := slices.Index(siblings, n); at > 0 && siblings[at-1].Is("expression_statement", "lexical_declaration", "variable_declaration") {
			return
		}
		t.wraps = append(t.wraps, n.Wrap(t.mark(holdsMutant)+"; ", ""))
	case n.IsStatement():
		t.wraps = append(t.wraps, n.Wrap("{ "+t.mark(holdsMutant)+"; ", " }"))
	default:
		t.wraps = append(t.wraps, n.Wrap("("+t.mark(holdsMutant)+", ", ")"))
	}
}

func (t *tracer) mark(holdsMutant bool) string {
	slot := t.slots.Next()
	t.inner[slot] = holdsMutant
	return fmt.Sprintf("%s(%d)", mutate.ProbeName, slot)
}

var (
	comparisons = strings.Fields("< <= > >= == === != !==")
	searches    = strings.Fields("includes has indexOf startsWith endsWith")
)

func (t *tracer) watchComparison(n *node) {
	callee, argument := n.Child("function"), outline.First(n.Child("arguments"))
	switch {
	case n.Is("binary_expression") && slices.Contains(comparisons, n.Child("operator").Text()) && !strings.HasPrefix(n.Text(), "typeof "):
		t.watch(n.Child("left"), n.Child("right"))
	case n.Is("switch_statement"):
		sides := []*node{outline.First(n.Child("value"))}
		for _, branch := range outline.Parts(n.Child("body")) {
			if branch.Is("switch_case") {
				sides = append(sides, branch.Child("value"))
			}
		}
		t.watch(sides...)
	case n.Is("call_expression") && slices.Contains(searches, callee.Child("property").Text()) && argument != nil &&
		!argument.Is("spread_element") && !strings.Contains(callee.Text(), "?.") && !callee.Child("object").Is("super"):
		t.watch(callee.Child("object"), argument)
	}
}

// watch has the first of some values held against each of the others.
func (t *tracer) watch(sides ...*node) {
	for i, side := range sides {
		w := side.Wrap(fmt.Sprintf("__diffcatch_side(%d, (", 2*t.places+min(i, 1)), "))")
		w.Depth++
		t.wraps = append(t.wraps, w)
	}
	t.places++
}

// watchEntries has an export tell of the arguments that it gets from other code than tests.
func (t *tracer) watchEntries(declared *node, symbol outline.Symbol) {
	if !outline.IsClass(declared) {
		t.watchEntry(declared, symbol)
		return
	}
	for _, member := range outline.Parts(declared.Child("body")) {
		switch name := outline.NameOf(member); {
		case strings.HasPrefix(member.Text(), "private ") || strings.HasPrefix(member.Text(), "protected "):
		case name == "constructor" && !declared.Is("abstract_class_declaration"):
			t.watchEntry(member, symbol.Constructor())
		case outline.Has(member, "static") && outline.IsName(name) && !outline.Has(member, "get"):
			t.watchEntry(member, symbol.Dot(name))
		}
	}
}

func (t *tracer) watchEntry(function *node, symbol outline.Symbol) {
	body, arguments := function.Child("body"), "arguments"
	if !mutate.IsFunction(function) || body == nil {
		return
	} else if function.Is("arrow_function") {
		names := []string{function.Child("parameter").Text()}
		if parameters := function.Child("parameters"); parameters != nil {
			names = nil
			for _, p := range parameters.Operands() {
				if p.Is("required_parameter", "optional_parameter", "assignment_pattern") {
					p = outline.First(p)
				}
				if names = append(names, p.Text()); !p.Is("identifier", "rest_pattern") {
					return
				}
			}
		}
		arguments = "[" + strings.Join(names, ", ") + "]"
	}
	report := fmt.Sprintf("__diffcatch_enter(%q, %s)", symbol, arguments)
	if body.Is("statement_block") {
		t.wraps = append(t.wraps, body.Children[0].Wrap("", report+"; "))
	} else {
		t.wraps = append(t.wraps, body.Wrap("("+report+", ", ")"))
	}
}
