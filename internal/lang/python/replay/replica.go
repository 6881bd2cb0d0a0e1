package replay

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/value"
)

// replica is a scene with a probe's literals in it.
type replica struct {
	*scene
	style
	probe *value.Value
}

func (m *module) replicaOf(s *scene, probe *value.Value) replica {
	class := s.class()
	usesMethods := class != nil && (m.habits.Unittest || strings.Contains(class.Text(), "self.assert") || strings.Contains(class.Child("superclasses").Text(), "TestCase") && !strings.Contains(class.Text(), " assert "))
	return replica{s, style{m, usesMethods}, probe}
}

// class returns the one that the test is in, or nil.
func (s *scene) class() *node {
	return s.function.Parent.Closest(func(n *node) bool { return n.Is("class_definition") })
}

// fill leaves a literal as it was typed, unless the probe has another value for it.
func (r replica) fill(n *node) (string, bool) {
	key, isHole := r.holes[n]
	item := value.Keyed(r.probe.Items, key)
	if !isHole || item == nil || r.isAsRecorded(item) {
		return "", false
	} else if !n.Is("call") {
		if n.Field == "object" || n.Parent.Is("binary_operator") {
			return primary(r.code(item)), true
		}
		return r.code(item), true
	}
	var arguments []string
	for _, argument := range n.Child("arguments").Operands() {
		arguments = append(arguments, rewrite(argument, r.fill))
	}
	for _, keyword := range item.Items {
		arguments = append(arguments, keyword.Key+"="+r.code(keyword))
	}
	return rewrite(n.Child("function"), r.fill) + "(" + strings.Join(arguments, ", ") + ")", true
}

func (r replica) isAsRecorded(item *value.Value) bool {
	seed, recorded := r.seeds.Load(r.probe.Text)
	return recorded && value.Equal(value.Keyed(seed.(*value.Value).Items, item.Key), item)
}

// pointOf returns the place of a root, and the expression for it there.
func (r replica) pointOf(root *value.Value) (p point, expression string, known bool) {
	key, stored, isStored := strings.Cut(root.Key, storedMark)
	switch p, known = r.points[key]; {
	case !known:
		return p, "", false
	case isStored:
		return p, r.refer(stored), true
	case p.operand != nil:
		return p, rewrite(p.operand, r.fill), true
	}
	return p, p.variable, true
}

// test writes the scene up to the place of a case's checks, and then those.
func (r replica) test(name string, c lang.Case) (string, bool) {
	p, root, known := r.pointOf(c.Checks[0].Root)
	if !known {
		return "", false
	}
	var last []string
	if p.operand == nil && p.role == action {
		last = append(last, rewrite(p.node, r.fill))
	}
	if needsVariable(root, c.Checks) && p.operand != nil {
		last, root = append(last, "actual = "+root), "actual"
	}
	body, _ := r.upTo(r.body, p.statement, append(last, r.statements(root, c.Checks)...))
	var header, parameters, given []string
	for _, decorator := range decorators(r.function) {
		if !isParametrize(decorator) {
			header = append(header, decorator.Text())
		}
	}
	for _, n := range r.function.Child("parameters").Operands() {
		name := parameterName(n)
		if !slices.Contains(r.rows, name) {
			parameters = append(parameters, n.Text())
		} else if item := value.Keyed(r.probe.Items, name); item != nil && slices.Contains(word.FindAllString(body, -1), name) {
			given = append(given, indented(r.body[0].Indentation(), []string{name + " = " + r.code(item)})+"\n")
		}
	}
	keyword, result := string(r.function.Source[r.function.Start:r.function.Child("name").Start]), ""
	if returns := r.function.Child("return_type"); returns != nil {
		result = " -> " + returns.Text()
	}
	header = append(header, fmt.Sprintf("%s%s(%s)%s:", keyword, name, strings.Join(parameters, ", "), result))
	return indented(r.function.Indentation(), header) + "\n" + strings.Join(given, "") + body, true
}

// upTo writes the statements that come before stop, and then last in its place. It reports whether it got there.
func (r replica) upTo(statements []*statement, stop *statement, last []string) (text string, stopped bool) {
	indent := statements[0].Indentation()
	var lines []string
	add := func(more ...string) { lines = append(lines, indented(indent, more)) }
	for _, st := range statements {
		step := value.Keyed(r.probe.Items, st.key)
		if len(lines) > 0 && lines[len(lines)-1] != "" && st.followsBlankLine() {
			lines = append(lines, "")
		}
		switch {
		case st == stop:
			add(last...)
			return strings.Join(lines, "\n"), true
		case st.role == block:
			inner, stopped := r.upTo(st.body, stop, last)
			if add(st.header(r.fill)); inner == "" {
				inner = st.body[0].Indentation() + "pass"
			}
			if lines = append(lines, inner); stopped {
				return strings.Join(lines, "\n"), true
			}
		case st.role == end || st.isStep() && step != nil && step.Text == "false" || st.Is("expression_statement") && st.Children[0].Is("string"):
		case st.role == assertion:
			for _, operand := range slices.DeleteFunc(slices.Clone(st.operands), func(n *node) bool { return !hasEffect(n) }) {
				add(primary(rewrite(operand, r.fill)))
			}
		default:
			add(rewrite(st.node, r.fill))
		}
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n"), false
}

func (st *statement) followsBlankLine() bool {
	return st.role != end && bytes.HasSuffix(st.Source[:st.Start], []byte("\n\n"+st.Indentation()))
}

// describe names the scene, with what the probe has changed in it.
func (r replica) describe() string {
	var edits []string
	r.function.Walk(func(n *node) {
		if text, edited := r.fill(n); edited && n.Is("call") {
			for _, keyword := range value.Keyed(r.probe.Items, r.holes[n]).Items {
				edits = append(edits, keyword.Key+"="+r.code(keyword))
			}
		} else if edited && n.Parent.Is("keyword_argument") {
			edits = append(edits, n.Parent.Child("name").Text()+"="+text)
		} else if edited {
			edits = append(edits, text+" for "+strings.Join(strings.Fields(n.Text()), " "))
		}
	})
	for _, name := range r.rows {
		if item := value.Keyed(r.probe.Items, name); item != nil {
			edits = append(edits, name+"="+r.code(item))
		}
	}
	return strings.TrimSuffix(r.function.Child("name").Text()+" with "+strings.Join(edits, " and "), " with ")
}
