package mutate

import (
	"regexp"
	"slices"
	"strings"
)

// A filter names one kind of mutant that would teach nothing, or that would not be safe to run.
type filter struct {
	name    string
	matches func(edit) bool
}

var filters = []filter{
	{"main guard", inGuard(mainGuard)},
	{"type annotation", inTypes},
	{"logging", inLogging},
	{"sleep or timeout", inTiming},
	{"tuning hint", inSetting(tuningName)},
	{"destructive call", inDestructiveCall},
	{"placeholder", isPlaceholder},
	{"only definition", deletesOnlyDefinition},
	{"duplicate", repeatsAnother},
	{"equivalent", isEquivalent},
}

var (
	mainGuard    = regexp.MustCompile(`^\(?\s*(__name__\s*==\s*["']__main__["']|["']__main__["']\s*==\s*__name__)\s*\)?$`)
	typingGuard  = regexp.MustCompile(`^(\w+\.)?TYPE_CHECKING$`)
	typingCall   = regexp.MustCompile(`^(TypeVar|TypeVarTuple|ParamSpec|NewType)$`)
	loggerName   = regexp.MustCompile(`(?i)(^|[._])(log|logger|logging|structlog)$|get_?logger\(.*\)$`)
	logMethod    = regexp.MustCompile(`^(trace|debug|info|success|warn|warning|error|exception|critical|fatal|log|isEnabledFor|getLogger|get_logger|basicConfig)$`)
	timingName   = regexp.MustCompile(`(?i)(^|[._])(sleep|timeout|settimeout)(_(s|ms|secs?|seconds|time))?$`)
	tuningName   = regexp.MustCompile(`^(stacklevel|buffering|__version__|__all__|__slots__)$`)
	destructive  = regexp.MustCompile(`(^|\.)(rmtree|removedirs|killpg)$|^os\.(remove|unlink|rmdir|kill)$`)
	typingMarker = regexp.MustCompile(`(^|[.@])(overload|TypeAlias)$`)
)

// touched is the node that an edit alters: its subject, or the keyword argument that it drops.
func (e edit) touched() *node {
	if e.operator == "drop-keyword" {
		for _, argument := range e.subject.child("arguments").children {
			if argument.is("keyword_argument") && argument.start >= e.start {
				return argument
			}
		}
	}
	return e.subject
}

// within reports whether the edit lies in a matching node, or deletes or empties a statement that is one.
func (e edit) within(match func(*node) bool) bool {
	n := e.touched()
	for n.is("expression_statement", "await") {
		n = n.children[len(n.children)-1]
	}
	return n.closest(match) != nil
}

func inGuard(guard *regexp.Regexp) func(edit) bool {
	return func(e edit) bool {
		return e.within(func(n *node) bool {
			return n.parent.is("if_statement") && n.field != "alternative" && guard.MatchString(n.parent.child("condition").text())
		})
	}
}

func inTypes(e edit) bool {
	return inGuard(typingGuard)(e) || e.within(func(n *node) bool {
		switch n.kind {
		case "type", "type_alias_statement":
			return true
		case "assignment":
			annotation, value := n.child("type"), n.child("right")
			return annotation != nil && typingMarker.MatchString(annotation.text()) || typingCall.MatchString(value.calleeName())
		case "decorated_definition":
			return slices.ContainsFunc(n.children, func(d *node) bool { return d.is("decorator") && typingMarker.MatchString(d.text()) })
		}
		return n.parent.is("argument_list") && n.parent.parent.calleeName() == "cast" && n == n.parent.children[1]
	})
}

func isLogCall(n *node) bool {
	if !logMethod.MatchString(n.calleeName()) {
		return false
	}
	callee := n.child("function")
	return callee.is("attribute") && loggerName.MatchString(callee.child("object").text()) || strings.HasPrefix(n.calleeName(), "get")
}

func inLogging(e edit) bool {
	return e.within(func(n *node) bool { return isLogCall(n) || n.is("assignment") && isLogCall(n.child("right")) })
}

// inSetting matches the value given to a keyword, parameter or variable with a matching name. Of a variable
// or parameter it matches only a plain value, since the code that computes one is logic like any other.
func inSetting(name *regexp.Regexp) func(edit) bool {
	return func(e edit) bool {
		return e.within(func(n *node) bool {
			switch n.kind {
			case "keyword_argument", "default_parameter", "typed_default_parameter":
				return name.MatchString(n.child("name").text())
			case "assignment":
				computed := n.child("right") == nil || n.child("right").contains(ofKind("identifier"))
				return !computed && name.MatchString(n.child("left").text())
			}
			return false
		})
	}
}

func inTiming(e edit) bool {
	return inSetting(timingName)(e) || e.within(func(n *node) bool { return timingName.MatchString(n.calleeName()) })
}

// inDestructiveCall spares the target of a deletion, since temp and cache folders are writable.
func inDestructiveCall(e edit) bool {
	return e.within(func(n *node) bool {
		return n.parent.is("argument_list") && n == n.parent.children[1] && n.parent.parent.is("call") &&
			destructive.MatchString(n.parent.parent.child("function").text())
	})
}

func isPlaceholder(e edit) bool {
	statement := e.subject.statement()
	return statement.is("raise_statement") && strings.HasPrefix(statement.text(), "raise NotImplementedError") &&
		statement.parent.parent.is("function_definition")
}

// deletesOnlyDefinition matches a module's constant or table. Without it the module fails on first use, which
// any test notices and which says nothing about the tests.
func deletesOnlyDefinition(e edit) bool {
	return e.operator == "delete-statement" && e.subject.parent.is("module") && e.subject.assignedName() != "" &&
		!slices.ContainsFunc(e.subject.parent.children, func(earlier *node) bool {
			return earlier.start < e.start && !earlier.is("function_definition", "class_definition", "decorated_definition") &&
				regexp.MustCompile(`\b`+regexp.QuoteMeta(e.subject.assignedName())+`\s*(:[^=\n]*)?=[^=]`).MatchString(earlier.text())
		})
}

// repeatsAnother matches a negation that does just what another operator's mutant of the condition does.
func repeatsAnother(e edit) bool {
	condition := e.subject.unparenthesized()
	return e.operator == "negate-condition" && (condition.is("not_operator", "true", "false") ||
		condition.is("comparison_operator") && len(condition.children) == 3 && condition.children[1].is("is", "is not", "in", "not in"))
}

func isEquivalent(e edit) bool {
	n := e.subject
	switch e.operator {
	case "arithmetic":
		return n.is("binary_operator") && n.child("right").text() == "0" && n.child("operator").is("+", "-", "<<", ">>")
	case "and-or", "drop-operand":
		return n.child("left").text() == n.child("right").text() && !n.contains(ofKind("call"))
	case "unwrap-call":
		return n.calleeName() == "bool" && n.field == "condition" || n.calleeName() == "str" && n.parent.is("interpolation") && len(n.parent.children) == 3
	case "delete-statement":
		return n.is("continue_statement") && endsLoopBody(n)
	}
	return false
}

// endsLoopBody reports whether nothing is left to run in the loop after a statement.
func endsLoopBody(statement *node) bool {
	block := statement.parent
	if block.children[len(block.children)-1] != statement || !block.is("block") {
		return false
	}
	switch owner := block.parent; owner.kind {
	case "for_statement", "while_statement":
		return true
	case "if_statement":
		return endsLoopBody(owner)
	case "elif_clause", "else_clause", "except_clause":
		return owner.parent.is("if_statement", "try_statement") && endsLoopBody(owner.parent)
	}
	return false
}
