package mutate

import (
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

var filters = []syntax.Filter{
	{Name: "main guard", Matches: inGuard},
	{Name: "logging", Matches: inLogging},
	{Name: "sleep or timeout", Matches: inTiming},
	{Name: "destructive call", Matches: inDestructiveCall},
	{Name: "only definition", Matches: deletesExport},
	{Name: "duplicate", Matches: repeatsAnother},
	{Name: "equivalent", Matches: isEquivalent},
}

var (
	guard       = lazy.Regexp(`^\((require\.main ===? module|module ===? require\.main|import\.meta\.(main|vitest|hot))\)$`)
	logCall     = lazy.Regexp(`(?i)^(console\.(trace|debug|info|warn|error|time|timeEnd)|debug|(.*[._#])?(log|logger)\??\.(trace|debug|info|warn|error|log|verbose))$`)
	timingName  = lazy.Regexp(`(?i)(timeout|sleep)(_?ms)?$`)
	destructive = lazy.Regexp(`(^|\.)(rm|rmSync|rmdir|rmdirSync|unlink|unlinkSync|rimraf|rimrafSync|emptyDir)$|^process\.kill$`)
	export      = lazy.Regexp(`^(module\.exports|exports)\b`)
)

// within reports whether an edit lies in a matching node of its own function, or deletes a statement that is one.
func within(e edit, match func(*node) bool) bool {
	n := e.Subject
	for n.Is("expression_statement", "await_expression") {
		n = n.Operands()[0]
	}
	if at := slices.IndexFunc(n.Operands(), func(property *node) bool { return property.Start >= e.Start }); e.Operator == "drop-property" {
		n = n.Operands()[at]
	}
	found := n.Closest(func(n *node) bool { return match(n) || isFunction(n) })
	return found != nil && match(found)
}

func inGuard(e edit) bool {
	return e.Subject.Closest(func(n *node) bool {
		return n.Parent.Is("if_statement") && n.Field != "alternative" && guard.MatchString(n.Parent.Child("condition").Text())
	}) != nil
}

func inLogging(e edit) bool {
	return within(e, func(n *node) bool { return n.Is("call_expression") && logCall.MatchString(n.Child("function").Text()) })
}

// argumentOf returns what is called with n, and n's place among the arguments.
func argumentOf(n *node) (callee string, place int) {
	if !n.Parent.Is("arguments") {
		return "", -1
	}
	return n.Parent.Parent.Child("function").Text(), slices.Index(n.Parent.Operands(), n)
}

func inTiming(e edit) bool {
	return within(e, func(n *node) bool {
		// The code that computes a timeout is logic like any other.
		if n.Is("pair", "variable_declarator", "assignment_pattern", "object_assignment_pattern") {
			parts := n.Operands()
			return timingName.MatchString(parts[0].Text()) && !parts[len(parts)-1].Contains(syntax.OfKind("identifier"))
		}
		callee, place := argumentOf(n)
		return place == 1 && (callee == "setTimeout" || callee == "setInterval") || calleeName(n) == "sleep"
	})
}

// inDestructiveCall spares the target of a deletion, since temp and cache folders are writable.
func inDestructiveCall(e edit) bool {
	return within(e, func(n *node) bool {
		callee, place := argumentOf(n)
		return place == 0 && destructive.MatchString(callee)
	})
}

// deletesExport matches what CommonJS has in place of a declaration. Without it the module fails on first use.
func deletesExport(e edit) bool {
	return e.Operator == "delete-statement" && e.Subject.Parent.Is("program") && export.MatchString(e.Subject.Text())
}

// repeatsAnother matches a negation that does just what another operator's mutant of the condition does.
func repeatsAnother(e edit) bool {
	condition := e.Subject.Unparenthesized()
	return e.Operator == "negate-condition" &&
		(condition.Is("true", "false") || slices.Contains([]string{"!", "===", "!==", "==", "!="}, operatorOf(condition)))
}

func isEquivalent(e edit) bool {
	n := e.Subject
	switch right := n.Child("right").Text(); e.Operator {
	case "arithmetic":
		return right == "1" && (operatorOf(n) == "*" || operatorOf(n) == "/")
	case "nullish": // What `||` would also replace is replaced by itself, or cannot be of that type.
		return slices.Contains([]string{"0", `""`, "''", "false", "[]", "{}"}, right)
	case "delete-statement":
		return n.Is("continue_statement") && len(n.Operands()) == 0 && ends(n, "for_statement", "for_in_statement", "while_statement", "do_statement") ||
			n.Is("return_statement") && ends(n, "function_declaration", "function_expression", "arrow_function", "method_definition") ||
			n.Is("break_statement") && len(n.Operands()) == 0 && ends(n, "switch_body")
	}
	return false
}

// ends reports whether nothing is left to run after a statement in the nearest node of some kinds.
func ends(n *node, kinds ...string) bool {
	for ; n.Parent.Is("statement_block", "if_statement", "else_clause", "switch_case", "switch_default", "switch_body"); n = n.Parent {
		if siblings := n.Parent.Operands(); !n.Parent.Is("if_statement") && siblings[len(siblings)-1] != n {
			return false
		} else if n.Parent.Is("switch_body") {
			break
		}
	}
	return n.Parent.Is(kinds...)
}
