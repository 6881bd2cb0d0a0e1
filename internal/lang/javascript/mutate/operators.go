package mutate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

var (
	binary     = []string{"binary_expression"}
	operations = []string{"binary_expression", "augmented_assignment_expression", "update_expression"}
	calls      = []string{"call_expression"}
)

var operators = []syntax.Operator{
	{Name: "comparison", Kinds: binary, Edits: swapOperator(comparisonSwaps)},
	{Name: "arithmetic", Kinds: operations, Edits: swapArithmetic},
	{Name: "and-or", Kinds: operations, Edits: swapOperator(mutant.BothWays("&&", "||", "&&=", "||="))},
	{Name: "nullish", Kinds: operations, Edits: swapNullish},
	{Name: "optional-chain", Kinds: []string{"member_expression", "subscript_expression", "call_expression"}, Edits: dropOptional},
	{Name: "drop-not", Kinds: []string{"unary_expression"}, Edits: dropNot},
	{Name: "number", Kinds: []string{"number"}, Edits: addOne},
	{Name: "boolean", Kinds: []string{"true", "false"}, Edits: flipBoolean},
	{Name: "return-undefined", Kinds: []string{"return_statement", "arrow_function"}, Edits: returnUndefined},
	{Name: "negate-condition", Kinds: []string{"if_statement", "while_statement", "do_statement", "for_statement", "ternary_expression"}, Edits: negateCondition},
	{Name: "delete-statement", Kinds: []string{"expression_statement", "throw_statement", "break_statement", "continue_statement", "return_statement"}, Edits: deleteStatement},
	{Name: "drop-operand", Kinds: binary, Edits: dropOperands},
	{Name: "unwrap-call", Kinds: calls, Edits: unwrapCall},
	{Name: "drop-property", Kinds: []string{"object"}, Edits: dropProperties},
	{Name: "sibling-call", Kinds: calls, Edits: callSibling},
}

var (
	comparisonSwaps = mutant.BothWays("<", "<=", ">", ">=", "===", "!==", "==", "!=")
	arithmeticSwaps = map[string]string{
		"+": "-", "-": "+", "*": "/", "/": "*", "%": "*", "**": "*", "<<": ">>", ">>": "<<", ">>>": "<<", "&": "|", "|": "&", "++": "--", "--": "++",
		"+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=", "%=": "*=", "<<=": ">>=", ">>=": "<<=", "&=": "|=", "|=": "&=",
	}
	siblings = mutant.BothWays("min", "max", "floor", "ceil", "some", "every", "startsWith", "endsWith", "toLowerCase", "toUpperCase",
		"trimStart", "trimEnd", "padStart", "padEnd", "indexOf", "lastIndexOf", "find", "findLast", "findIndex", "findLastIndex",
		"push", "unshift", "pop", "shift")
)

func swapOperator(swaps map[string]string) func(*node) []edit {
	return func(n *node) []edit {
		if other, ok := swaps[operatorOf(n)]; ok {
			return []edit{syntax.Replace(n, n.Child("operator"), other)}
		}
		return nil
	}
}

func swapArithmetic(n *node) []edit {
	if joinsText(n) {
		return nil
	}
	return swapOperator(arithmeticSwaps)(n)
}

// joinsText matches a + that is seen to work on strings, where a - could only give NaN.
func joinsText(n *node) bool {
	return n.Is("string", "template_string") ||
		(operatorOf(n) == "+" || operatorOf(n) == "+=") && (joinsText(n.Child("left")) || joinsText(n.Child("right")))
}

// swapNullish makes 0, "" and false count as missing. The two operators cannot stand side by side.
func swapNullish(n *node) []edit {
	if operatorOf(n.Parent) == "??" || operatorOf(n.Child("left")) == "??" {
		return nil
	}
	return swapOperator(map[string]string{"??": "||", "??=": "||="})(n)
}

func dropOptional(n *node) []edit {
	at := slices.IndexFunc(n.Children, syntax.OfKind("optional_chain", "?."))
	if at < 0 {
		return nil
	} else if n.Is("member_expression") {
		return []edit{syntax.Replace(n, n.Children[at], ".")}
	}
	return []edit{syntax.Replace(n, n.Children[at], "")}
}

func dropNot(n *node) []edit {
	// In `!!x` the outer one alone gives the same mutant as the inner.
	if operatorOf(n) != "!" || operatorOf(n.Parent) == "!" {
		return nil
	}
	return []edit{spaced(syntax.Cut(n, n.Start, n.Child("argument").Start))}
}

// spaced keeps what follows an edit from running into a keyword before it.
func spaced(e edit) edit {
	if e.Start > 0 && unicode.IsLetter(rune(e.Subject.Source[e.Start-1])) {
		e.Replacement = " " + e.Replacement
	}
	return e
}

func addOne(n *node) []edit {
	digits, big := strings.CutSuffix(n.Text(), "n")
	next, ok := mutant.PlusOne(digits)
	if !ok || n.Field == "key" || n.Field == "name" {
		return nil
	} else if big {
		next += "n"
	}
	return []edit{syntax.Replace(n, n, next)}
}

func flipBoolean(n *node) []edit {
	return []edit{syntax.Replace(n, n, mutant.BothWays("true", "false")[n.Text()])}
}

func returnUndefined(n *node) []edit {
	value := n.Child("body")
	if n.Is("return_statement") && len(n.Operands()) > 0 {
		value = n.Operands()[0]
	}
	if value == nil || value.Unparenthesized().Is("statement_block", "undefined", "null", "false", "true") || operatorOf(value) == "void" {
		return nil
	} else if n.Is("arrow_function") {
		n = value // The edit matters when the function is called, not when it is made.
	}
	return []edit{spaced(syntax.Replace(n, value, "undefined"))}
}

func negateCondition(n *node) []edit {
	condition := conditionOf(n)
	if condition == nil {
		return nil
	} else if condition.Is("identifier", "member_expression", "call_expression", "subscript_expression", "parenthesized_expression") {
		return []edit{syntax.Replace(condition, condition, "!"+condition.Text())}
	}
	return []edit{syntax.Replace(condition, condition, "!("+condition.Text()+")")}
}

func deleteStatement(n *node) []edit {
	if !n.IsStatement() || n.Is("return_statement") && len(n.Operands()) > 0 || n.Is("expression_statement") && !acts(n.Operands()[0]) {
		return nil
	}
	// With nothing in its place, the statements around it could run together.
	return []edit{syntax.Replace(n, n, ";")}
}

func acts(n *node) bool {
	return n.Is("await_expression", "assignment_expression", "augmented_assignment_expression", "update_expression") ||
		n.Is("call_expression") && !n.Child("function").Is("super") || operatorOf(n) == "delete" || operatorOf(n) == "void"
}

func dropOperands(n *node) []edit {
	if isLogical(n) {
		return syntax.DropOperands(n)
	}
	return nil
}

var (
	// Methods that return an adjusted form of their receiver.
	adjusters = strings.Fields(`trim trimStart trimEnd toLowerCase toUpperCase normalize replace replaceAll padStart padEnd
		slice substring filter sort toSorted reverse toReversed flat`)
	// Methods that return an adjusted form of their argument. Plain functions are all taken for such, but for these.
	wrappers    = strings.Fields(`abs round floor ceil trunc freeze normalize`)
	notWrappers = strings.Fields(`require fetch isNaN isFinite resolve reject next`)
)

func unwrapCall(n *node) []edit {
	name, callee, arguments := calleeName(n), n.Child("function"), n.Child("arguments")
	if name == "" || !arguments.Is("arguments") || n.Parent.Is("expression_statement", "await_expression", "decorator", "throw_statement") {
		return nil
	}
	if callee.Is("member_expression") && slices.Contains(adjusters, name) && callee.Child("object").Text() != "path" {
		return []edit{syntax.Cut(n, callee.Children[1].Start, n.End)}
	}
	values := arguments.Operands()
	wraps := slices.Contains(wrappers, name) || callee.Is("identifier") && unicode.IsLower(rune(name[0])) && !slices.Contains(notWrappers, name) && !isHook(name)
	if !wraps || len(values) != 1 || isFunction(values[0]) || values[0].Is("spread_element", "string", "template_string", "object", "array") {
		return nil
	} else if values[0].Is("identifier", "member_expression", "call_expression", "subscript_expression") {
		return []edit{syntax.Replace(n, n, values[0].Text())}
	}
	return []edit{syntax.Replace(n, n, "("+values[0].Text()+")")}
}

func isHook(name string) bool {
	return len(name) > 3 && strings.HasPrefix(name, "use") && unicode.IsUpper(rune(name[3]))
}

// dropProperties leaves out each of the options that are given to a call.
func dropProperties(n *node) (edits []edit) {
	for i, property := range n.Children {
		if n.Parent.Is("arguments") && property.Is("pair", "shorthand_property_identifier") && !property.Contains(isFunction) {
			edits = append(edits, syntax.DropItem(n, n.Children, i))
		}
	}
	return edits
}

func callSibling(n *node) []edit {
	if name := n.Child("function").Child("property"); siblings[name.Text()] != "" {
		return []edit{syntax.Replace(n, name, siblings[name.Text()])}
	}
	return nil
}
