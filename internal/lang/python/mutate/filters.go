package mutate

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

var filters = []syntax.Filter{
	{Name: "main guard", Matches: inGuard(mainGuard)},
	{Name: "type annotation", Matches: inTypes},
	{Name: "logging", Matches: inLogging},
	{Name: "sleep or timeout", Matches: inTiming},
	{Name: "tuning hint", Matches: inSetting(tuningName)},
	{Name: "destructive call", Matches: inDestructiveCall},
	{Name: "placeholder", Matches: isPlaceholder},
	{Name: "only definition", Matches: deletesOnlyDefinition},
	{Name: "duplicate", Matches: repeatsAnother},
	{Name: "equivalent", Matches: isEquivalent},
}

var (
	mainGuard    = lazy.Regexp(`^\(?\s*(__name__\s*==\s*["']__main__["']|["']__main__["']\s*==\s*__name__)\s*\)?$`)
	typingGuard  = lazy.Regexp(`^(\w+\.)?TYPE_CHECKING$`)
	typingCall   = lazy.Regexp(`^(TypeVar|TypeVarTuple|ParamSpec|NewType)$`)
	loggerName   = lazy.Regexp(`(?i)(^|[._])(log|logger|logging|structlog)$|get_?logger\(.*\)$`)
	logMethod    = lazy.Regexp(`^(trace|debug|info|success|warn|warning|error|exception|critical|fatal|log|isEnabledFor|getLogger|get_logger|basicConfig)$`)
	timingName   = lazy.Regexp(`(?i)(^|[._])(sleep|timeout|settimeout)(_(s|ms|secs?|seconds|time))?$`)
	tuningName   = lazy.Regexp(`^(stacklevel|buffering|__version__|__all__|__slots__)$`)
	destructive  = lazy.Regexp(`(^|\.)(rmtree|removedirs|killpg)$|^os\.(remove|unlink|rmdir|kill)$`)
	typingMarker = lazy.Regexp(`(^|[.@])(overload|TypeAlias)$`)
	anyName      = lazy.Regexp(`[\pL\pN_]+`)
	assigning    = lazy.Regexp(`^\s*(:[^=\n]*)?=[^=]`)
)

// touched is the node that an edit alters: its subject, or the keyword argument that it drops.
func touched(e edit) *node {
	if e.Operator == "drop-keyword" {
		for _, argument := range e.Subject.Child("arguments").ChildrenFrom(e.Start) {
			if argument.Is("keyword_argument") {
				return argument
			}
		}
	}
	return e.Subject
}

// within reports whether the edit lies in a matching node, or deletes or empties a statement that is one.
func within(e edit, match func(*node) bool) bool {
	n := touched(e)
	for n.Is("expression_statement", "await") {
		n = n.Children[len(n.Children)-1]
	}
	return n.Closest(match) != nil
}

func inGuard(guard lazy.Pattern) func(edit) bool {
	return func(e edit) bool {
		return within(e, func(n *node) bool {
			return n.Parent.Is("if_statement") && n.Field != "alternative" && guard.MatchString(n.Parent.Child("condition").Text())
		})
	}
}

func inTypes(e edit) bool {
	return inGuard(typingGuard)(e) || within(e, func(n *node) bool {
		switch n.Kind {
		case "type", "type_alias_statement":
			return true
		case "assignment":
			annotation, value := n.Child("type"), n.Child("right")
			return annotation != nil && typingMarker.MatchString(annotation.Text()) || typingCall.MatchString(CalleeName(value))
		case "decorated_definition":
			return slices.ContainsFunc(n.Children, func(d *node) bool { return d.Is("decorator") && typingMarker.MatchString(d.Text()) })
		}
		return n.Parent.Is("argument_list") && CalleeName(n.Parent.Parent) == "cast" && n == n.Parent.Children[1]
	})
}

func isLogCall(n *node) bool {
	if !logMethod.MatchString(CalleeName(n)) {
		return false
	}
	callee := n.Child("function")
	return callee.Is("attribute") && loggerName.MatchString(callee.Child("object").Text()) || strings.HasPrefix(CalleeName(n), "get")
}

func inLogging(e edit) bool {
	return within(e, func(n *node) bool { return isLogCall(n) || n.Is("assignment") && isLogCall(n.Child("right")) })
}

// inSetting matches the value given to a keyword, parameter or variable with a matching name. Of a variable
// or parameter it matches only a plain value, since the code that computes one is logic like any other.
func inSetting(name lazy.Pattern) func(edit) bool {
	return func(e edit) bool {
		return within(e, func(n *node) bool {
			switch n.Kind {
			case "keyword_argument", "default_parameter", "typed_default_parameter":
				return name.MatchString(n.Child("name").Text())
			case "assignment":
				value := n.Child("right")
				return value != nil && name.MatchString(n.Child("left").Text()) && !value.Contains(syntax.OfKind("identifier"))
			}
			return false
		})
	}
}

func inTiming(e edit) bool {
	return inSetting(timingName)(e) || within(e, func(n *node) bool { return timingName.MatchString(CalleeName(n)) })
}

// inDestructiveCall spares the target of a deletion, since temp and cache folders are writable.
func inDestructiveCall(e edit) bool {
	return within(e, func(n *node) bool {
		return n.Parent.Is("argument_list") && n == n.Parent.Children[1] && n.Parent.Parent.Is("call") &&
			destructive.MatchString(n.Parent.Parent.Child("function").Text())
	})
}

func isPlaceholder(e edit) bool {
	statement := e.Subject.Statement()
	return statement.Is("raise_statement") && strings.HasPrefix(statement.Text(), "raise NotImplementedError") &&
		statement.Parent.Parent.Is("function_definition")
}

// deletesOnlyDefinition matches a module's constant or table. Without it the module fails on first use, which
// any test notices and which says nothing about the tests.
func deletesOnlyDefinition(e edit) bool {
	if e.Operator != "delete-statement" || !e.Subject.Parent.Is("module") || assignedName(e.Subject) == "" {
		return false
	}
	first, assigned := syntax.Remember(e.Subject.Parent, firstAssignments)[assignedName(e.Subject)]
	return !assigned || first >= e.Start
}

// firstAssignments maps names to the start of the first statement that may assign to them. It goes by the text, since
// unchanged statements are not parsed.
func firstAssignments(module *node) map[string]int {
	first := map[string]int{}
	for _, statement := range slices.Backward(module.Children) {
		if statement.Is("function_definition", "class_definition", "decorated_definition") {
			continue
		}
		text := statement.Text()
		for _, at := range anyName.FindAllStringIndex(text, -1) {
			if assigning.MatchString(text[at[1]:]) {
				first[text[at[0]:at[1]]] = statement.Start
			}
		}
	}
	return first
}

// repeatsAnother matches a negation that does just what another operator's mutant of the condition does.
func repeatsAnother(e edit) bool {
	condition := e.Subject.Unparenthesized()
	return e.Operator == "negate-condition" && (condition.Is("not_operator", "true", "false") ||
		condition.Is("comparison_operator") && len(condition.Children) == 3 && condition.Children[1].Is("is", "is not", "in", "not in"))
}

func isEquivalent(e edit) bool {
	n := e.Subject
	switch e.Operator {
	case "arithmetic":
		return n.Is("binary_operator") && n.Child("right").Text() == "0" && n.Child("operator").Is("+", "-", "<<", ">>")
	case "and-or", "drop-operand":
		return n.Child("left").Text() == n.Child("right").Text() && !n.Contains(syntax.OfKind("call"))
	case "unwrap-call":
		return CalleeName(n) == "bool" && n.Field == "condition" || CalleeName(n) == "str" && n.Parent.Is("interpolation") && len(n.Parent.Children) == 3
	case "delete-statement":
		return n.Is("continue_statement") && endsLoopBody(n)
	}
	return false
}

// endsLoopBody reports whether nothing is left to run in the loop after a statement.
func endsLoopBody(statement *node) bool {
	block := statement.Parent
	if block.Children[len(block.Children)-1] != statement || !block.Is("block") {
		return false
	}
	switch owner := block.Parent; owner.Kind {
	case "for_statement", "while_statement":
		return true
	case "if_statement":
		return endsLoopBody(owner)
	case "elif_clause", "else_clause", "except_clause":
		return owner.Parent.Is("if_statement", "try_statement") && endsLoopBody(owner.Parent)
	}
	return false
}
