package replay

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// stage is the shim's scenes.Stage.
const stage = "__diffcatch_scene__"

// storedMark stands between an end's key and the name of something that the test has stored, such as a table.
const storedMark = "@"

// withHooks is the scene's body, such that the shim can vary it and see what it computes.
func (s *scene) withHooks() string {
	indent := s.body[0].Indentation()
	var lines []string
	for _, name := range s.rows {
		lines = append(lines, fmt.Sprintf("%s = %s.param(%q, %s, used=%s)", name, stage, name, name, pythonBool(s.uses(name))))
	}
	last := s.body[len(s.body)-1]
	lines = append(lines, s.hooked(s.body), fmt.Sprintf("%s.see_stored(%q)", stage, last.key+storedMark))
	return strings.Join(lines, "\n"+indent)
}

// uses reports whether a name stands anywhere but on the expected side of an assertion.
func (s *scene) uses(name string) bool {
	word := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`)
	var in func(*statement) bool
	in = func(st *statement) bool {
		switch st.role {
		case end:
			return false
		case assertion, expectation:
			return slices.ContainsFunc(st.operands, func(n *node) bool { return word.MatchString(n.Text()) })
		case block:
			return word.MatchString(st.header(nil)) || slices.ContainsFunc(st.body, in)
		}
		return word.MatchString(st.Text())
	}
	return slices.ContainsFunc(s.body, in)
}

// header is a block's text up to its body.
func (st *statement) header(special func(*node) (string, bool)) string {
	return strings.TrimSpace(rewriteInside(st.node, func(n *node) (string, bool) {
		if n == st.Child("body") || special == nil {
			return "", n == st.Child("body")
		}
		return special(n)
	}))
}

func (s *scene) hook(n *node) (string, bool) {
	key, isHole := s.holes[n]
	switch {
	case !isHole:
		return "", false
	case !n.Is("call"):
		return fmt.Sprintf("%s.hole(%q, %s)", stage, key, n.Text()), true
	}
	positional, named := 0, ""
	for _, argument := range n.Child("arguments").Operands() {
		if argument.Is("keyword_argument") {
			named += fmt.Sprintf("%q, ", argument.Child("name").Text())
		} else {
			positional++
		}
	}
	return fmt.Sprintf("%s.callee(%q, %s, positional=%d, named=(%s))%s", stage, key, rewrite(n.Child("function"), s.hook), positional, named,
		rewrite(n.Child("arguments"), s.hook)), true
}

// hooked returns statements with no indentation before the first.
func (s *scene) hooked(statements []*statement) string {
	var lines []string
	add := func(format string, args ...any) {
		lines = append(lines, fmt.Sprintf(strings.ReplaceAll(format, "@", stage), args...))
	}
	for _, st := range statements {
		first := st.key + ".0"
		switch {
		case st.role == assertion || st.role == expectation:
			step := ""
			if st.isStep() {
				step = st.key
			}
			for i, operand := range st.operands {
				key := fmt.Sprintf("%s.%d", st.key, i)
				add("with @.attempt(%q, %q, raises=%s) as __on__: __on__ and @.see(%q, (%s), last_use=%s)", step, key, pythonBool(st.role == expectation),
					key, rewrite(operand, s.hook), pythonBool(operand.Is("call")))
			}
		case st.role == action && st.variables == nil:
			add("@.see(@.at(%q), (%s), last_use=True)", first, rewrite(st.operands[0], s.hook))
		case st.role == block:
			add("@.at(%q)", first)
			add("%s\n%s%s", st.header(s.hook), st.body[0].Indentation(), s.hooked(st.body))
		case st.role != end:
			add("@.at(%q)", first)
			add("%s", rewrite(st.node, s.hook))
		}
		for _, variable := range st.variables {
			key := st.key + "." + variable
			add("with @.attempt('', %q): @.see(%q, %s, last_use=%s)", key, key, variable, pythonBool(st == s.body[len(s.body)-1]))
		}
	}
	add("pass")
	return strings.Join(lines, "\n"+statements[0].Indentation())
}

func pythonBool(b bool) string {
	if b {
		return "True"
	}
	return "False"
}

// hostOfCalls is a test in which the shim runs the probes that are calls.
func (h Habits) hostOfCalls() string {
	base, fixture := "__import__('unittest')", ""
	if h.Django {
		base, fixture = "__import__('django.test').test", "db"
	}
	if h.Unittest {
		return "\nclass DiffcatchHost(" + base + ".TestCase):\n def test_diffcatch_calls(self): " + stage + ".play()\n"
	}
	return "\ndef test_diffcatch_calls(" + fixture + "): " + stage + ".play()\n"
}
