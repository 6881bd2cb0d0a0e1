package scene

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Need is what a test needs of a step in order to go on, once its assertions are taken out. The shim knows these words.
type Need string

// The needs.
const (
	// Fixed is a declaration or a compound statement. It runs as it is, and is not looked at.
	Fixed Need = ""
	// Nothing is an assertion that has no effect, and can go.
	Nothing Need = "nothing"
	// Return and Throw are assertions on something that has to be done.
	Return Need = "return"
	Throw  Need = "throw"
	// Action is an expression whose value is of no interest.
	Action Need = "action"
)

// Step is one statement of a test.
type Step struct {
	Statement *node
	Need      Need
	// Subject is the expression that it evaluates, if any. That is then called if Calls is set, and awaited if Awaits is.
	Subject       *node
	Calls, Awaits bool
	name          string
}

// Key is that of what is seen of the step.
func (s *Step) Key() string { return s.name + ".0" }

// Kept is the part of the statement that is run, or nil.
func (s *Step) Kept() *node {
	if s.Need == Fixed {
		return s.Statement
	}
	return s.Subject
}

// IsAsync reports whether the step waits for anything.
func (s *Step) IsAsync() bool { return s.Awaits || s.Subject != nil && awaits(s.Subject) }

func awaits(n *node) bool {
	return n.Is("await_expression") || !mutate.IsFunction(n) && slices.ContainsFunc(n.Children, awaits)
}

var onlyAsks = lazy.Regexp(`^((get|query|is|has|to)([A-Z].*)?|keys|values|entries|stringify|includes|String|Number|Boolean|map|filter|join)$`)

func acts(n *node) bool {
	return n.Contains(func(n *node) bool {
		callee := n.Child("function").Text()
		return n.Is("new_expression", "await_expression", "assignment_expression", "update_expression") ||
			n.Is("call_expression") && !onlyAsks.MatchString(callee[strings.LastIndexByte(callee, '.')+1:])
	})
}

func readStep(statement *node, name string) *Step {
	step, expression := &Step{Statement: statement, name: name}, statement
	if statement.Is("expression_statement", "return_statement") {
		expression = outline.First(statement)
	} else if statement.IsStatement() {
		return step
	}
	if head := outline.Head(expression); head == "expect" || head == "assert" || head == "expectTypeOf" {
		step.readAssertion(expression, head)
	} else if expression != nil && !expression.Is("assignment_expression") {
		step.Need, step.Subject, step.Awaits = Action, expression, statement.Is("return_statement") || statement == expression
	}
	// A test may end on a promise, which it waits for without saying so.
	step.Awaits = step.Awaits && (step.Need != Action || !awaits(expression))
	return step
}

func (s *Step) readAssertion(n *node, head string) {
	var words []string
	var innermost *node
	for n = outline.Bare(n); !n.Is("identifier"); n = outline.Bare(outline.First(n)) {
		if n.Is("call_expression") {
			innermost = n
		} else if n.Is("member_expression") {
			words = append(words, n.Child("property").Text())
		}
	}
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	if s.Need = Nothing; head == "expectTypeOf" || has("assertions", "hasAssertions", "poll") {
		return
	}
	s.Subject, s.Awaits = outline.First(innermost.Child("arguments")), has("resolves", "rejects")
	throws := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(word), "throw") })
	s.Calls = throws && !s.Awaits || s.Awaits && mutate.IsFunction(s.Subject)
	if body := s.Subject.Child("body"); s.Calls && s.Subject.Is("arrow_function") {
		if only := outline.Parts(body); !body.Is("statement_block") {
			s.Subject, s.Calls = body, false
		} else if len(only) == 1 && only[0].Is("expression_statement") {
			s.Subject, s.Calls = outline.First(only[0]), false
		}
	}
	switch {
	case s.Subject == nil:
	case has("rejects") || throws && !has("not", "doesNotThrow"):
		s.Need = Throw
	case throws:
		s.Need = Action
	case s.Awaits || acts(s.Subject):
		s.Need = Return
	}
}

// Expression is the step's subject as it is evaluated.
func (s *Step) Expression(r outline.Rewriter) string {
	text := r.Text(s.Subject)
	if s.Calls && mutate.IsFunction(s.Subject) {
		text = "(" + text + ")()"
	} else if s.Calls {
		text += "()"
	}
	if s.Awaits && !s.Subject.Is("await_expression") {
		return "await " + text
	}
	return text
}
