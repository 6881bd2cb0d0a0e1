package mutate

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Scan returns the mutants that start on lines, and the changed statements that got none.
func Scan(path string, source []byte, lines change.Lines) ([]mutant.Mutant, []lang.Gap) {
	root, comments := parse(source, lines)
	dismissed := map[int]bool{}
	for _, comment := range comments {
		if mutant.Dismisses(source[comment.start:comment.end]) {
			dismissed[comment.line] = true
		}
	}
	var mutants []mutant.Mutant
	mutated := map[*node]bool{}
	for _, e := range edits(root) {
		line := e.line()
		if !lines.Has(line) {
			continue
		}
		m := mutant.Mutant{
			Path: path, Line: line, Start: e.start, End: e.end, Original: string(source[e.start:e.end]),
			Replacement: e.replacement, Operator: e.operator, Symbol: e.subject.symbol(), SkipsEffect: e.skipsEffect(),
		}
		if dismissed[line] {
			m.Ignored = mutant.IgnoreComment
		} else if at := slices.IndexFunc(filters, func(f filter) bool { return f.matches(e) }); at >= 0 {
			m.Ignored = filters[at].name
		}
		mutants = append(mutants, m)
		mutated[e.subject.statement()] = true
	}
	mutant.FilterCommon(mutants)
	mutant.Identify(mutants, source)

	var gaps []lang.Gap
	root.walk(func(n *node) {
		if n.broken && lines.Overlaps(n.line, n.lastLine) && n.parent.closest(isBroken) == nil {
			gaps = append(gaps, lang.Gap{Path: path, Line: n.line, Reason: "does not parse", Broken: true})
		} else if doesWork(n) && !mutated[n] && !dismissed[n.line] && !unreadable(n) {
			gaps = append(gaps, lang.Gap{Path: path, Line: firstChanged(n, lines), Reason: "no operator applies"})
		}
	})
	return mutants, gaps
}

// edits proposes every edit under root, in source order.
func edits(root *node) []edit {
	var all []edit
	root.walk(func(n *node) {
		for _, op := range operators {
			if !n.is(op.kinds...) || !n.named || n.isStatement() && len(n.children) == 0 || unreadable(n) {
				continue
			}
			for _, e := range op.edits(n) {
				if e.operator = op.name; !e.dropsYield() && !e.subject.endsInAlias() {
					all = append(all, e)
				}
			}
		}
	})
	slices.SortStableFunc(all, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	return all
}

func (e edit) line() int {
	return e.subject.line + bytes.Count(e.subject.source[e.subject.start:e.start], []byte("\n"))
}

// dropsYield matches an edit that may turn a generator into a function, which shows even if it never runs.
func (e edit) dropsYield() bool {
	return e.subject.contains(func(n *node) bool { return n.is("yield") && e.start <= n.start && n.end <= e.end }) &&
		!bytes.Contains([]byte(e.replacement), []byte("yield"))
}

// skipsEffect matches the deletion of a statement that acts beyond its function's variables, and the negation of a
// condition that guards one.
func (e edit) skipsEffect() bool {
	acts := func(n *node) bool {
		if !n.is("expression_statement") || len(n.children) == 0 {
			return false
		}
		function := n.closest(ofKind("function_definition"))
		local := n.children[0].is("assignment", "augmented_assignment") && n.children[0].child("left").is("identifier", "pattern_list") &&
			function != nil && !bytes.Contains(n.source[function.start:n.start], []byte("global "))
		return !local
	}
	statement := e.subject.statement()
	if e.operator == "delete-statement" {
		return acts(statement)
	}
	return statement.is("if_statement") && statement.child("alternative") == nil && e.subject == statement.child("condition") &&
		slices.ContainsFunc(statement.child("consequence").children, acts)
}

// endsInAlias matches the grammar's reading of `with a or b as c` as `a or (b as c)`.
func (n *node) endsInAlias() bool {
	for !n.is("as_pattern") && len(n.children) > 0 {
		n = n.children[len(n.children)-1]
	}
	return n.is("as_pattern")
}

func isBroken(n *node) bool { return n.broken }

// unreadable reports whether n's own statement, its nested blocks aside, has a syntax error.
func unreadable(n *node) bool {
	var damaged func(*node) bool
	damaged = func(n *node) bool {
		return n.broken || !n.is("block") && slices.ContainsFunc(n.children, damaged)
	}
	statement := n.statement()
	return statement == nil || n.closest(isBroken) != nil || damaged(statement)
}

// doesWork matches the changed statements that a reader would expect to be judged.
func doesWork(n *node) bool {
	if !n.isStatement() || len(n.children) == 0 {
		return false
	}
	action := n.children[0]
	return n.is("assert_statement") || n.is("expression_statement") &&
		(action.is("call", "await", "yield", "augmented_assignment") || action.is("assignment") && action.child("right") != nil)
}

func firstChanged(n *node, lines change.Lines) int {
	line := n.line
	for line < n.lastLine && !lines.Has(line) {
		line++
	}
	return line
}
