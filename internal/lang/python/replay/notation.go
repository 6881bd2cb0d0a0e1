package replay

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/diffcatch/diffcatch/internal/value"
)

// The texts of Python's values, which the shim reads and writes too:
//
//	Name, Call, and an Object's Type   "module:qualified.name", with a "<" in it if it cannot be imported; ":lambda x: x"
//	Method                             "name", ".property", ".property=", or an operator's "__name__"
//	either, for a coroutine            the same after "await "
//	a view                             an expression with % for the value
//	Scene                              a file and a test's key, apart by sceneSeparator
const (
	awaited        = "await "
	sceneSeparator = "|"
)

// SceneText names the scene of a test.
func SceneText(file, key string) string { return file + sceneSeparator + key }

// SceneKey is the key of a scene's test.
func SceneKey(text string) string {
	_, key, _ := strings.Cut(text, sceneSeparator)
	return key
}

var operators = map[string]string{
	"__add__": "%s + %s", "__sub__": "%s - %s", "__mul__": "%s * %s", "__truediv__": "%s / %s", "__floordiv__": "%s // %s", "__mod__": "%s %% %s",
	"__pow__": "%s ** %s", "__and__": "%s & %s", "__or__": "%s | %s", "__xor__": "%s ^ %s", "__lshift__": "%s << %s", "__rshift__": "%s >> %s",
	"__eq__": "%s == %s", "__ne__": "%s != %s", "__lt__": "%s < %s", "__le__": "%s <= %s", "__gt__": "%s > %s", "__ge__": "%s >= %s",
	"__contains__": "%[2]s in %[1]s", "__getitem__": "%s[%s]", "__setitem__": "%s[%s] = %s", "__delitem__": "del %s[%s]",
	"__neg__": "-%s", "__invert__": "~%s", "__len__": "len(%s)", "__str__": "str(%s)", "__repr__": "repr(%s)", "__iter__": "iter(%s)",
	"__bool__": "bool(%s)", "__hash__": "hash(%s)", "__abs__": "abs(%s)", "__next__": "next(%s)",
}

// isStatement reports whether a Method is written as one, and so has no result.
func isStatement(v *value.Value) bool {
	return v.Is(value.Method) && (strings.HasSuffix(v.Text, "=") || v.Text == "__setitem__" || v.Text == "__delitem__")
}

// code writes a literal or a recipe on one line.
func (m *module) code(v *value.Value) string {
	var items []string
	for _, item := range v.Items {
		text := m.code(item)
		if item.Key != "" && v.Is(value.Record) {
			text = m.quote(item.Key, false) + ": " + text
		} else if item.Key != "" {
			text = item.Key + "=" + text
		}
		items = append(items, text)
	}
	switch v.Kind {
	case value.Null:
		return "None"
	case value.Bool:
		return pythonBool(v.Text == "true")
	case value.Float:
		return m.float(v)
	case value.Text, value.Bytes:
		return m.quote(v.Text, v.Is(value.Bytes))
	case value.List:
		return sequence(v.Type, items)
	case value.Map:
		for i := range v.Length() {
			items[i] = items[2*i] + ": " + items[2*i+1]
		}
		return "{" + strings.Join(items[:v.Length()], ", ") + "}"
	case value.Record:
		return "{" + strings.Join(items, ", ") + "}"
	case value.Name:
		return m.refer(v.Text)
	case value.Call, value.Method:
		name, isAwaited := strings.CutPrefix(v.Text, awaited)
		text := m.call(v, name, items)
		if isAwaited {
			return m.library("asyncio") + ".run(" + text + ")"
		}
		return text
	case value.Used:
		return items[0] + " after " + strings.Join(items[1:], " and ")
	}
	return v.Text
}

func (m *module) call(v *value.Value, name string, items []string) string {
	if v.Is(value.Call) {
		return m.refer(name) + "(" + strings.Join(items, ", ") + ")"
	}
	format, isOperator := operators[name]
	switch receiver := primary(items[0]); {
	case isOperator && strings.Count(strings.ReplaceAll(format, "%%", ""), "%") == len(items):
		operands := make([]any, len(items))
		for i, item := range items {
			if operands[i] = primary(item); i > 0 && strings.Contains(format, "s[") {
				operands[i] = item
			}
		}
		return fmt.Sprintf(format, operands...)
	case isStatement(v) && len(items) == 2:
		return receiver + strings.TrimSuffix(name, "=") + " = " + items[1]
	case strings.HasPrefix(name, "."):
		return receiver + name
	case name == "__call__":
		return receiver + "(" + strings.Join(items[1:], ", ") + ")"
	default:
		return receiver + "." + name + "(" + strings.Join(items[1:], ", ") + ")"
	}
}

// primary puts an expression in brackets unless it binds as tightly as a call.
func primary(code string) string {
	if outside := outline(code); strings.ContainsAny(outside, " -~\n") {
		return "(" + code + ")"
	}
	return code
}

func sequence(kind string, items []string) string {
	joined := strings.Join(items, ", ")
	switch {
	case kind == "tuple" && len(items) == 1:
		return "(" + joined + ",)"
	case kind == "tuple":
		return "(" + joined + ")"
	case (kind == "set" || kind == "frozenset") && len(items) == 0:
		return kind + "()"
	case kind == "set":
		return "{" + joined + "}"
	case kind == "frozenset":
		return "frozenset({" + joined + "})"
	}
	return "[" + joined + "]"
}

func (m *module) float(v *value.Value) string {
	text := strings.ToLower(strings.TrimPrefix(v.Text, "+"))
	if strings.Contains(text, "n") {
		return "float(" + m.quote(text, false) + ")"
	} else if !strings.ContainsAny(text, ".e") {
		return text + ".0"
	}
	return text
}

func (m *module) quote(text string, isBytes bool) string {
	mark, other := m.quoteMark, map[rune]rune{'"': '\'', '\'': '"'}[m.quoteMark]
	if strings.Count(text, string(mark)) > strings.Count(text, string(other)) {
		mark = other
	}
	var out strings.Builder
	if isBytes {
		out.WriteByte('b')
	}
	out.WriteRune(mark)
	for _, r := range text {
		switch {
		case r == mark || r == '\\':
			out.WriteString(`\` + string(r))
		case isBytes && r > unicode.MaxASCII:
			fmt.Fprintf(&out, `\x%02x`, r)
		case unicode.IsPrint(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String() + string(mark)
}
