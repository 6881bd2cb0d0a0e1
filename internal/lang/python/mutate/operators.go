package mutate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

var operators = []syntax.Operator{
	{Name: "comparison", Kinds: []string{"comparison_operator"}, Edits: swapComparisons},
	{Name: "arithmetic", Kinds: []string{"binary_operator", "augmented_assignment"}, Edits: swapArithmetic},
	{Name: "and-or", Kinds: []string{"boolean_operator"}, Edits: swapAndOr},
	{Name: "drop-not", Kinds: []string{"not_operator"}, Edits: dropNot},
	{Name: "number", Kinds: []string{"integer", "float"}, Edits: addOne},
	{Name: "boolean", Kinds: []string{"true", "false"}, Edits: flipBoolean},
	{Name: "return-none", Kinds: []string{"return_statement"}, Edits: returnNone},
	{Name: "negate-condition", Kinds: []string{"if_statement", "elif_clause", "while_statement", "conditional_expression", "if_clause"}, Edits: negateCondition},
	{Name: "delete-statement", Kinds: []string{"expression_statement", "raise_statement", "break_statement", "continue_statement", "delete_statement"}, Edits: deleteStatement},
	{Name: "drop-operand", Kinds: []string{"boolean_operator"}, Edits: syntax.DropOperands},
	{Name: "unwrap-call", Kinds: []string{"call"}, Edits: unwrapCall},
	{Name: "drop-keyword", Kinds: []string{"call"}, Edits: dropKeywords},
	{Name: "sibling-call", Kinds: []string{"call"}, Edits: callSibling},
}

var (
	comparisonSwaps = mutant.BothWays("<", "<=", ">", ">=", "==", "!=", "is", "is not", "in", "not in")
	arithmeticSwaps = map[string]string{"+": "-", "-": "+", "*": "/", "/": "*", "//": "/", "%": "*", "**": "*", "<<": ">>", ">>": "<<", "&": "|", "|": "&"}
	andOrSwaps      = mutant.BothWays("and", "or")
	booleanSwaps    = mutant.BothWays("True", "False")
	builtinSiblings = mutant.BothWays("min", "max", "any", "all")
	methodSiblings  = mutant.BothWays("min", "max", "minimum", "maximum", "argmin", "argmax", "floor", "ceil", "lower", "upper",
		"startswith", "endswith", "lstrip", "rstrip", "removeprefix", "removesuffix", "ljust", "rjust", "find", "rfind",
		"partition", "rpartition", "first", "last", "earliest", "latest", "union", "intersection", "issubset", "issuperset",
		"bisect_left", "bisect_right", "nsmallest", "nlargest")
)

func swapComparisons(n *node) []edit {
	var edits []edit
	for _, child := range n.Children {
		if other, ok := comparisonSwaps[child.Kind]; ok {
			edits = append(edits, syntax.Replace(n, child, other))
		}
	}
	return edits
}

func swapArithmetic(n *node) []edit {
	sign := n.Child("operator")
	bare, augmented := strings.CutSuffix(sign.Kind, "=")
	other, ok := arithmeticSwaps[bare]
	switch {
	case !ok:
		return nil
	case augmented:
		return []edit{syntax.Replace(n.Statement(), sign, other+"=")}
	}
	return []edit{syntax.Replace(n, sign, other)}
}

func swapAndOr(n *node) []edit {
	word := n.Child("operator")
	return []edit{syntax.Replace(n, word, andOrSwaps[word.Kind])}
}

func dropNot(n *node) []edit { return []edit{syntax.Cut(n, n.Start, n.Child("argument").Start)} }

func addOne(n *node) []edit {
	if next, ok := mutant.PlusOne(n.Text()); ok {
		return []edit{syntax.Replace(n, n, next)}
	}
	return nil
}

func flipBoolean(n *node) []edit { return []edit{syntax.Replace(n, n, booleanSwaps[n.Text()])} }

func returnNone(n *node) []edit {
	values := n.Operands()
	if len(values) == 0 || values[0].Unparenthesized().Is("none") {
		return nil
	}
	return []edit{syntax.Replace(n, n, "return None")}
}

func negateCondition(n *node) []edit {
	condition := n.Child("condition")
	if condition == nil { // A conditional expression and an `if` clause do not label theirs.
		condition = n.Children[slices.IndexFunc(n.Children, syntax.OfKind("if"))+1]
	}
	negated := "not " + condition.Text()
	if !condition.Is("identifier", "attribute", "call", "subscript", "parenthesized_expression") {
		negated = "not (" + condition.Text() + ")"
	}
	if before := n.Source[condition.Start-1]; unicode.IsLetter(rune(before)) {
		negated = " " + negated
	}
	return []edit{syntax.Replace(condition, condition, negated)}
}

func deleteStatement(n *node) []edit {
	if n.Is("expression_statement") {
		action := n.Children[0]
		if !action.Is("call", "await", "augmented_assignment") && (!action.Is("assignment") || action.Child("right") == nil) {
			return nil
		}
	}
	return []edit{syntax.Replace(n, n, "pass")}
}

var (
	// Calls whose result is so unlike their argument that leaving them out is a crash and not a subtle bug.
	notWrappers = strings.Fields(`len range type id isinstance callable super iter next enumerate open print repr hash sum
		min max any all ord chr dir vars get pop join format count index find split startswith endswith match search
		fullmatch findall compile append add read write exists isfile isdir`)
	// Methods that return an adjusted form of their receiver.
	adjusters = strings.Fields(`strip lstrip rstrip lower upper title capitalize casefold copy replace removeprefix
		removesuffix resolve absolute expanduser astimezone astype quantize normalize distinct order_by filter exclude
		dropna fillna clip round`)
)

func unwrapCall(n *node) []edit {
	name, callee, arguments := CalleeName(n), n.Child("function"), n.Child("arguments")
	if name == "" || n.Parent.Is("expression_statement", "await", "decorator", "raise_statement", "with_item", "as_pattern") {
		return nil
	}
	if callee.Is("attribute") && slices.Contains(adjusters, name) {
		dot := callee.Children[1]
		return []edit{syntax.Cut(n, dot.Start, n.End)}
	}
	values := arguments.Operands()
	wraps := len(values) == 1 || len(values) > 1 && slices.Contains([]string{"round", "sorted"}, name)
	if !wraps || !arguments.Is("argument_list") || slices.Contains(notWrappers, name) || unicode.IsUpper(rune(name[0])) ||
		values[0].Is("keyword_argument", "list_splat", "dictionary_splat", "string", "concatenated_string", "lambda") ||
		n.Source[values[0].Start-1] == '*' {
		return nil
	}
	inner := values[0].Text()
	if !values[0].Is("identifier", "attribute", "call", "subscript") || strings.Contains(inner, "\n") {
		inner = "(" + inner + ")"
	}
	return []edit{syntax.Replace(n, n, inner)}
}

func dropKeywords(n *node) []edit {
	var edits []edit
	list := n.Child("arguments").Children
	for i, argument := range list {
		if argument.Is("keyword_argument") {
			edits = append(edits, syntax.DropItem(n, list, i))
		}
	}
	return edits
}

func callSibling(n *node) []edit {
	name, siblings := n.Child("function"), builtinSiblings
	if name.Is("attribute") {
		name, siblings = name.Child("attribute"), methodSiblings
	}
	if sibling, ok := siblings[name.Text()]; ok {
		return []edit{syntax.Replace(n, name, sibling)}
	}
	return nil
}
