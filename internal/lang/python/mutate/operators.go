package mutate

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// edit replaces the bytes from start to end. It can matter only once subject is evaluated.
type edit struct {
	subject     *node
	start, end  int
	replacement string
	operator    string
}

func replace(subject, part *node, replacement string) edit {
	return edit{subject: subject, start: part.start, end: part.end, replacement: replacement}
}

func cut(subject *node, start, end int) edit { return edit{subject: subject, start: start, end: end} }

// An operator proposes edits to nodes of certain kinds.
type operator struct {
	name  string
	kinds []string
	edits func(*node) []edit
}

var operators = []operator{
	{"comparison", []string{"comparison_operator"}, swapComparisons},
	{"arithmetic", []string{"binary_operator", "augmented_assignment"}, swapArithmetic},
	{"and-or", []string{"boolean_operator"}, swapAndOr},
	{"drop-not", []string{"not_operator"}, dropNot},
	{"number", []string{"integer", "float"}, addOne},
	{"boolean", []string{"true", "false"}, flipBoolean},
	{"return-none", []string{"return_statement"}, returnNone},
	{"negate-condition", []string{"if_statement", "elif_clause", "while_statement", "conditional_expression", "if_clause"}, negateCondition},
	{"delete-statement", []string{"expression_statement", "raise_statement", "break_statement", "continue_statement", "delete_statement"}, deleteStatement},
	{"drop-operand", []string{"boolean_operator"}, dropOperands},
	{"unwrap-call", []string{"call"}, unwrapCall},
	{"drop-keyword", []string{"call"}, dropKeywords},
	{"sibling-call", []string{"call"}, callSibling},
}

// bothWays maps each word of a pair to the other.
func bothWays(pairs ...string) map[string]string {
	swaps := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		swaps[pair[0]], swaps[pair[1]] = pair[1], pair[0]
	}
	return swaps
}

var (
	comparisonSwaps = bothWays("<", "<=", ">", ">=", "==", "!=", "is", "is not", "in", "not in")
	arithmeticSwaps = map[string]string{"+": "-", "-": "+", "*": "/", "/": "*", "//": "/", "%": "*", "**": "*", "<<": ">>", ">>": "<<", "&": "|", "|": "&"}
	andOrSwaps      = bothWays("and", "or")
	booleanSwaps    = bothWays("True", "False")
	builtinSiblings = bothWays("min", "max", "any", "all")
	methodSiblings  = bothWays("min", "max", "minimum", "maximum", "argmin", "argmax", "floor", "ceil", "lower", "upper",
		"startswith", "endswith", "lstrip", "rstrip", "removeprefix", "removesuffix", "ljust", "rjust", "find", "rfind",
		"partition", "rpartition", "first", "last", "earliest", "latest", "union", "intersection", "issubset", "issuperset",
		"bisect_left", "bisect_right", "nsmallest", "nlargest")
)

func swapComparisons(n *node) []edit {
	var edits []edit
	for _, child := range n.children {
		if other, ok := comparisonSwaps[child.kind]; ok {
			edits = append(edits, replace(n, child, other))
		}
	}
	return edits
}

func swapArithmetic(n *node) []edit {
	sign := n.child("operator")
	bare, augmented := strings.CutSuffix(sign.kind, "=")
	other, ok := arithmeticSwaps[bare]
	switch {
	case !ok:
		return nil
	case augmented:
		return []edit{replace(n.statement(), sign, other+"=")}
	}
	return []edit{replace(n, sign, other)}
}

func swapAndOr(n *node) []edit {
	word := n.child("operator")
	return []edit{replace(n, word, andOrSwaps[word.kind])}
}

func dropNot(n *node) []edit { return []edit{cut(n, n.start, n.child("argument").start)} }

func addOne(n *node) []edit {
	digits := strings.ReplaceAll(n.text(), "_", "")
	if whole, ok := new(big.Int).SetString(digits, 0); ok && n.is("integer") {
		return []edit{replace(n, n, whole.Add(whole, big.NewInt(1)).String())}
	}
	value, err := strconv.ParseFloat(digits, 64)
	if err != nil || value+1 == value {
		return nil
	}
	next := strconv.FormatFloat(value+1, 'f', -1, 64)
	if !strings.Contains(next, ".") {
		next += ".0"
	}
	return []edit{replace(n, n, next)}
}

func flipBoolean(n *node) []edit { return []edit{replace(n, n, booleanSwaps[n.text()])} }

func returnNone(n *node) []edit {
	values := n.operands()
	if len(values) == 0 || values[0].unparenthesized().is("none") {
		return nil
	}
	return []edit{replace(n, n, "return None")}
}

func negateCondition(n *node) []edit {
	condition := n.child("condition")
	if condition == nil { // A conditional expression and an `if` clause do not label theirs.
		condition = n.children[slices.IndexFunc(n.children, ofKind("if"))+1]
	}
	negated := "not " + condition.text()
	if !condition.is("identifier", "attribute", "call", "subscript", "parenthesized_expression") {
		negated = "not (" + condition.text() + ")"
	}
	if before := n.source[condition.start-1]; unicode.IsLetter(rune(before)) {
		negated = " " + negated
	}
	return []edit{replace(condition, condition, negated)}
}

func deleteStatement(n *node) []edit {
	if n.is("expression_statement") {
		action := n.children[0]
		if !action.is("call", "await", "augmented_assignment") && (!action.is("assignment") || action.child("right") == nil) {
			return nil
		}
	}
	return []edit{replace(n, n, "pass")}
}

func dropOperands(n *node) []edit {
	left, word, right := n.child("left"), n.child("operator"), n.child("right")
	edits := []edit{cut(n, startAfter(left, word), n.end)}
	// In `a and b and c` the inner node already drops a, and b.
	if !left.is("boolean_operator") || left.child("operator").kind != word.kind {
		edits = append(edits, cut(n, left.start, right.start))
	}
	return edits
}

// startAfter is where a cut of next should start: with the gap before it, unless that is on an earlier line.
func startAfter(previous, next *node) int {
	if previous.lastLine == next.line {
		return previous.end
	}
	return next.start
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
	name, callee, arguments := n.calleeName(), n.child("function"), n.child("arguments")
	if name == "" || n.parent.is("expression_statement", "await", "decorator", "raise_statement", "with_item", "as_pattern") {
		return nil
	}
	if callee.is("attribute") && slices.Contains(adjusters, name) {
		dot := callee.children[1]
		return []edit{cut(n, dot.start, n.end)}
	}
	values := arguments.operands()
	wraps := len(values) == 1 || len(values) > 1 && slices.Contains([]string{"round", "sorted"}, name)
	if !wraps || !arguments.is("argument_list") || slices.Contains(notWrappers, name) || unicode.IsUpper(rune(name[0])) ||
		values[0].is("keyword_argument", "list_splat", "dictionary_splat", "string", "concatenated_string", "lambda") ||
		n.source[values[0].start-1] == '*' {
		return nil
	}
	inner := values[0].text()
	if !values[0].is("identifier", "attribute", "call", "subscript") || strings.Contains(inner, "\n") {
		inner = "(" + inner + ")"
	}
	return []edit{replace(n, n, inner)}
}

func dropKeywords(n *node) []edit {
	var edits []edit
	list := n.child("arguments").children
	for i, argument := range list {
		if !argument.is("keyword_argument") {
			continue
		}
		switch before, after := list[i-1], list[i+1]; {
		case before.is(",") && list[i-2].lastLine == argument.line:
			edits = append(edits, cut(n, list[i-2].end, argument.end))
		case after.is(",") && list[i+2].line == after.line:
			edits = append(edits, cut(n, argument.start, list[i+2].start))
		case after.is(","):
			edits = append(edits, cut(n, argument.start, after.end))
		default:
			edits = append(edits, cut(n, argument.start, argument.end))
		}
	}
	return edits
}

func callSibling(n *node) []edit {
	name, siblings := n.child("function"), builtinSiblings
	if name.is("attribute") {
		name, siblings = name.child("attribute"), methodSiblings
	}
	if sibling, ok := siblings[name.text()]; ok {
		return []edit{replace(n, name, sibling)}
	}
	return nil
}
