package write

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/diffcatch/diffcatch/internal/lang/javascript/catalog"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// coder writes values as expressions. The same code is run as a probe and written into a test, but for these functions.
type coder struct {
	quote rune
	// name is how to refer to an export.
	name func(outline.Symbol) string
	// settle waits for a call's result, if that may be a promise.
	settle func(callee string, call doc) doc
	// argument may adapt the i-th item of a call.
	argument func(call *value.Value, i int, code doc) doc
}

// Origin returns the call that a chain of methods starts with.
func Origin(v *value.Value) *value.Value {
	for v.Is(value.Method, value.Used) {
		v = v.Items[0]
	}
	return v
}

// Callee names what a Call or a Method calls.
func Callee(v *value.Value) string {
	if v.Is(value.Method) {
		return v.Items[0].Type + "." + v.Text
	}
	return v.Text
}

func (c coder) code(v *value.Value) doc {
	if _, isExport := outline.ParseSymbol(v.Text); v.Is(value.Method) || v.Is(value.Call) && isExport {
		return c.settle(Callee(v), c.call(v))
	}
	switch v.Kind {
	case value.Null:
		return text(cmp.Or(v.Text, "null"))
	case value.Int, value.Float:
		return text(number(v))
	case value.Text:
		return text(c.quoted(v.Text))
	case value.Bytes:
		return c.bytes(v)
	case value.List:
		if v.Type == "Set" || strings.HasSuffix(v.Type, "Array") && v.Type != "Array" {
			return collection(v.Type, c.each(v.Items))
		}
		return list("[", "]", c.each(v.Items)...)
	case value.Map, value.Record:
		return c.entries(v)
	case value.Call:
		return c.call(v)
	case value.Name:
		if symbol, ok := outline.ParseSymbol(v.Text); ok {
			return text(c.name(symbol) + symbol.Members)
		}
		return text(c.requoted(v.Text))
	}
	return text(v.Text)
}

func collection(class string, items []doc) doc {
	if len(items) == 0 {
		return call("new " + class)
	}
	return call("new "+class, list("[", "]", items...))
}

func (c coder) each(values []*value.Value) (docs []doc) {
	for _, v := range values {
		docs = append(docs, c.code(v))
	}
	return docs
}

// call writes a Call or a Method, and does not wait for it.
func (c coder) call(v *value.Value) doc {
	items := c.each(v.Items)
	for i := range items {
		items[i] = c.argument(v, i, items[i])
	}
	if symbol, ok := outline.ParseSymbol(v.Text); ok && v.Is(value.Call) {
		return call(map[bool]string{true: "new "}[symbol.New]+c.name(symbol)+symbol.Members, items...)
	}
	switch {
	case v.Is(value.Method) && v.Text == catalog.Invoke:
		return join(operand(items[0]), list("(", ")", items[1:]...))
	case v.Is(value.Method):
		return join(operand(items[0]), call("."+v.Text, items[1:]...))
	case v.Text == "new Date":
		return call(v.Text, text(c.date(v.Items)))
	case v.Text == "new RegExp" && len(v.Items) == 2:
		if literal := "/" + v.Items[0].Text + "/" + v.Items[1].Text; isRegExp(literal) {
			return text(literal)
		}
	}
	return call(v.Text, items...)
}

var regExpLiteral = lazy.Regexp(`^/(([^/\\\n*]|\\.)(?:[^/\\\n]|\\.)*)/[gimsuy]*$`)

// isRegExp errs on the side of no, since a literal that is not valid keeps its whole file from loading.
func isRegExp(literal string) bool {
	parts := regExpLiteral.FindStringSubmatch(literal)
	if parts == nil {
		return false
	}
	_, err := regexp.Compile(parts[1])
	return err == nil
}

var startsOperand = lazy.Regexp(`^(await |[-{\d]|\(.*=>)`)

// operand puts brackets around an expression that cannot have a dot after it.
func operand(d doc) doc {
	if startsOperand.MatchString(d[:1].String()) {
		return join(text("("), d, text(")"))
	}
	return d
}

func (c coder) date(items []*value.Value) string {
	parts := [7]int{1970, 1, 1}
	for i, item := range items[:min(len(items), len(parts))] {
		parts[i], _ = strconv.Atoi(item.Text)
	}
	date := time.Date(parts[0], time.Month(parts[1]), parts[2], parts[3], parts[4], parts[5], parts[6]*int(time.Millisecond), time.UTC)
	if len(items) == 0 || date.Year() < 0 || date.Year() > 9999 {
		return "NaN"
	}
	return c.quoted(strings.Replace(date.Format("2006-01-02T15:04:05.000Z"), ".000", "", 1))
}

func number(v *value.Value) string {
	f, _ := strconv.ParseFloat(v.Text, 64)
	switch {
	case v.Type == "bigint":
		return v.Text + "n"
	case math.IsInf(f, 0):
		return map[bool]string{true: "-"}[f < 0] + "Infinity"
	}
	return strings.Replace(v.Text, "e+", "e", 1)
}

func (c coder) bytes(v *value.Value) doc {
	var numbers []doc
	for _, r := range v.Text {
		numbers = append(numbers, text(strconv.Itoa(int(r))))
	}
	switch {
	case v.Type != "Buffer":
		return collection("Uint8Array", numbers)
	case strings.ContainsFunc(v.Text, func(r rune) bool { return r < ' ' || r > '~' }):
		return call("Buffer.from", list("[", "]", numbers...))
	}
	return call("Buffer.from", text(c.quoted(v.Text)))
}

func (c coder) entries(v *value.Value) doc {
	var entries []doc
	for i, item := range v.Items {
		switch {
		case v.Is(value.Record):
			entries = append(entries, join(text(c.key(item.Key)+": "), c.code(item)))
		case i%2 == 1 && v.Type == "Map":
			entries = append(entries, list("[", "]", c.code(v.Items[i-1]), c.code(item)))
		case i%2 == 1:
			entries = append(entries, join(text(c.key(v.Items[i-1].Text)+": "), c.code(item)))
		}
	}
	if v.Is(value.Map) && v.Type == "Map" {
		return collection("Map", entries)
	}
	return list("{", "}", entries...)
}

func (c coder) key(name string) string {
	if name == "__proto__" {
		return "[" + c.quoted(name) + "]"
	} else if outline.IsName(name) {
		return name
	}
	return c.quoted(name)
}

// quoted takes the other quote where that saves escapes.
func (c coder) quoted(s string) string {
	quote, other := c.quote, '"'+'\''-c.quote
	if strings.Count(s, string(quote)) > strings.Count(s, string(other)) {
		quote = other
	}
	out := []rune{quote}
	for _, r := range s {
		switch at := strings.IndexRune("\n\r\t\\"+string(quote), r); {
		case at >= 0:
			out = append(out, '\\', []rune(`nrt\` + string(quote))[at])
		case unicode.IsPrint(r):
			out = append(out, r)
		default:
			for _, unit := range utf16.Encode([]rune{r}) {
				out = append(out, []rune(fmt.Sprintf(`\u%04x`, unit))...)
			}
		}
	}
	return string(append(out, quote))
}

// requoted gives a function's code the project's quotes, where that is safe.
func (c coder) requoted(code string) string {
	if strings.ContainsAny(code, "'\\`") {
		return code
	}
	return strings.ReplaceAll(code, `"`, string(c.quote))
}
