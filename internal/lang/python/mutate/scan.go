package mutate

import (
	"bytes"
	"slices"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"

	"github.com/diffcatch/diffcatch/internal/lang/syntax"
)

var rules = syntax.Rules{
	Operators: operators, Filters: filters, DoesWork: doesWork, Block: "block", Entry: entry,
	// Dropping a yield may turn a generator into a function, which shows even if it never runs.
	Forbids:  func(e edit) bool { return e.Drops("yield") || endsInAlias(e.Subject) },
	Describe: func(e edit, m *mutant.Mutant) { m.Symbol, m.SkipsEffect = symbol(e.Subject), skipsEffect(e) },
}

// Scan returns the mutants that start on lines, and the changed statements that got none.
func Scan(path string, source []byte, lines change.Lines) ([]mutant.Mutant, []lang.Gap) {
	return rules.Scan(path, parse(source, lines), lines)
}

// skipsEffect matches the deletion of a statement that acts beyond its function's variables, and the negation of a
// condition that guards one.
func skipsEffect(e edit) bool {
	acts := func(n *node) bool {
		if !n.Is("expression_statement") || len(n.Children) == 0 {
			return false
		}
		function := n.Closest(syntax.OfKind("function_definition"))
		local := n.Children[0].Is("assignment", "augmented_assignment") && n.Children[0].Child("left").Is("identifier", "pattern_list") &&
			function != nil && !bytes.Contains(n.Source[function.Start:n.Start], []byte("global "))
		return !local
	}
	statement := e.Subject.Statement()
	if e.Operator == "delete-statement" {
		return acts(statement)
	}
	return statement.Is("if_statement") && statement.Child("alternative") == nil && e.Subject == statement.Child("condition") &&
		slices.ContainsFunc(statement.Child("consequence").Children, acts)
}

// endsInAlias matches the grammar's reading of `with a or b as c` as `a or (b as c)`.
func endsInAlias(n *node) bool {
	for !n.Is("as_pattern") && len(n.Children) > 0 {
		n = n.Children[len(n.Children)-1]
	}
	return n.Is("as_pattern")
}

func doesWork(n *node) bool {
	action := n.Children[0]
	return n.Is("assert_statement") || n.Is("expression_statement") &&
		(action.Is("call", "await", "yield", "augmented_assignment") || action.Is("assignment") && action.Child("right") != nil)
}
