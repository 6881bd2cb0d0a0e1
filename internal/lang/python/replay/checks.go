package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// subject follows a check's path from the expression for its root, for as many steps as given.
func (m *module) subject(expression string, at *value.Value, path []int) string {
	for _, i := range path {
		switch item := at.Items[i]; {
		case at.Is(value.List) && strings.HasSuffix(at.Type, "set"):
			expression = fmt.Sprintf("sorted(%s)[%d]", expression, i)
		case at.Is(value.List):
			expression = fmt.Sprintf("%s[%d]", primary(expression), i)
		case at.Is(value.Map):
			expression = primary(expression) + "[" + m.code(at.Items[i-1]) + "]"
		default:
			view := strings.ReplaceAll(item.Key, `"`, string(m.quoteMark))
			for _, library := range []string{"itertools", "copy"} {
				if strings.Contains(view, "("+library+".") {
					view = strings.Replace(view, "("+library+".", "("+m.library(library)+".", 1)
				}
			}
			if strings.Contains(view, "%.") {
				expression = primary(expression)
			}
			expression = strings.ReplaceAll(view, "%", expression)
		}
		at = at.Items[i]
	}
	return expression
}

// style is how a test asserts.
type style struct {
	*module
	// unittest is set in a class that has its methods.
	unittest bool
}

// either fills in the form for the style.
func (s style) either(withAssert, withMethod string, args ...any) string {
	if s.unittest {
		return fmt.Sprintf("self."+withMethod, args...)
	}
	return fmt.Sprintf("assert "+withAssert, args...)
}

// statements writes checks on one root. A line that belongs inside the one before it starts with a tab.
func (s style) statements(root string, checks []value.Check) (lines []string) {
	for _, c := range checks {
		raisedAt := -1
		for depth := range len(c.Path) + 1 {
			if raisedAt < 0 && c.Root.At(c.Path[:depth]...).IsError() {
				raisedAt = depth
			}
		}
		if raisedAt < 0 {
			lines = append(lines, s.assertion(s.subject(root, c.Root, c.Path), c))
			continue
		}
		raised, rest := c.Root.At(c.Path[:raisedAt]...), c.Path[raisedAt:]
		header, caught := s.raises(raised, c, len(rest) > 0)
		if lines = append(lines, header, "\t"+s.subject(root, c.Root, c.Path[:raisedAt])); len(rest) > 0 {
			lines = append(lines, s.assertion(s.subject(caught, raised, rest), c))
		}
	}
	return lines
}

var special = lazy.Regexp(`[\\.+*?()|\[\]{}^$]`)

func (s style) raises(raised *value.Value, c value.Check, keep bool) (header, caught string) {
	kind, pattern := "Exception", ""
	if raised.Type != "" && !strings.Contains(raised.Type, "<") {
		kind = s.refer(raised.Type)
	}
	if c.Aspect == value.Contains && !keep {
		if pattern = s.quote(c.Part, false); special.MatchString(c.Part) {
			pattern = s.library("re") + ".escape(" + pattern + ")"
		}
	}
	switch {
	case s.unittest && pattern != "":
		header = fmt.Sprintf("with self.assertRaisesRegex(%s, %s)", kind, pattern)
	case s.unittest:
		header, caught = fmt.Sprintf("with self.assertRaises(%s)", kind), "caught.exception"
	case pattern != "":
		header = fmt.Sprintf("with %s(%s, match=%s)", s.library("pytest")+".raises", kind, pattern)
	default:
		header, caught = fmt.Sprintf("with %s(%s)", s.library("pytest")+".raises", kind), "caught.value"
	}
	if keep {
		header += " as caught"
	}
	return header + ":", caught
}

var builtinTypes = map[value.Kind]string{
	value.Bool: "bool", value.Int: "int", value.Float: "float", value.Text: "str", value.Bytes: "bytes", value.List: "list", value.Map: "dict",
}

// longFloat has more digits than anyone would type.
var longFloat = lazy.Regexp(`\d{9}`)

func (s style) assertion(subject string, c value.Check) string {
	want, operand := c.Want(), subject
	if !s.unittest {
		operand = primary(subject)
	}
	switch {
	case c.Aspect == value.HasLength:
		return s.either("len(%s) == %d", "assertEqual(len(%s), %d)", subject, want.Length())
	case c.Aspect == value.HasType && strings.Contains(want.Type, "<"):
		return s.either("type(%s).__name__ == %s", "assertEqual(type(%s).__name__, %s)", subject, s.quote(want.Type[strings.LastIndexAny(want.Type, ".<")+1:], false))
	case c.Aspect == value.HasType:
		kind := want.Type
		if strings.Contains(kind, ":") {
			kind = s.refer(kind)
		} else if kind == "" {
			kind = builtinTypes[want.Kind]
		}
		return s.either("type(%s) is %s", "assertIs(type(%s), %s)", subject, kind)
	case c.Aspect == value.Contains:
		return s.either("%s in %s", "assertIn(%s, %s)", s.quote(c.Part, false), operand)
	case c.Aspect == value.Lacks:
		return s.either("%s not in %s", "assertNotIn(%s, %s)", s.quote(c.Part, false), operand)
	case c.Aspect == value.Exists:
		return s.either("%s is not None", "assertIsNotNone(%s)", operand)
	case want.Is(value.Null):
		return s.either("%s is None", "assertIsNone(%s)", operand)
	case want.Is(value.Bool, value.Name):
		return s.either("%s is %s", "assertIs(%s, %s)", operand, s.code(want))
	case want.Is(value.Float) && longFloat.MatchString(want.Text):
		x, _ := want.Number()
		if s.unittest {
			return fmt.Sprintf("self.assertAlmostEqual(%s, %.9g)", operand, x)
		}
		return fmt.Sprintf("assert %s == %s.approx(%.9g)", operand, s.library("pytest"), x)
	}
	return s.either("%s == %s", "assertEqual(%s, %s)", operand, s.code(want))
}

// indented lays out statements as a body.
func indented(indent string, lines []string) string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		code := strings.TrimLeft(line, "\t")
		lines[i] = wrap(indent+strings.Repeat("    ", len(line)-len(code)), code)
	}
	return strings.Join(lines, "\n")
}
