package outline

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/diffcatch/diffcatch/internal/value"
)

// Text makes a string.
func Text(text string) *value.Value {
	return &value.Value{Kind: value.Text, Type: "string", Text: text}
}

// TextOf returns what a string literal says, or "".
func TextOf(n *Node) string {
	if n.Is("string", "template_string") {
		if v := Literal(n); v != nil {
			return v.Text
		}
	}
	return ""
}

// Literal returns the value of an expression that is only data, or nil.
func Literal(n *Node) *value.Value {
	switch n = Bare(n); {
	case n.Is("null", "undefined"):
		return &value.Value{Kind: value.Null, Text: n.Text()}
	case n.Is("true", "false"):
		return &value.Value{Kind: value.Bool, Type: "boolean", Text: n.Text()}
	case n.Is("number"), n.Is("unary_expression") && First(n).Is("number") && Has(n, "-"):
		return number(strings.NewReplacer("_", "", " ", "").Replace(n.Text()))
	case n.Is("string", "template_string") && !Has(n, "template_substitution") && n.End-n.Start >= 2:
		return Text(unescape(string(n.Source[n.Start+1 : n.End-1])))
	case n.Is("array", "object"):
		v := &value.Value{Kind: map[string]value.Kind{"array": value.List, "object": value.Record}[n.Kind]}
		for _, part := range n.Operands() {
			item := Literal(part)
			if part.Is("pair") && !part.Child("key").Is("computed_property_name") {
				if item = Literal(part.Child("value")); item != nil {
					item = item.Named(NameOf(part))
				}
			}
			if item == nil {
				return nil
			}
			v.Items = append(v.Items, item)
		}
		return v
	}
	return nil
}

func number(text string) *value.Value {
	digits, isBig := strings.CutSuffix(text, "n")
	if whole, ok := new(big.Int).SetString(digits, 0); ok {
		return &value.Value{Kind: value.Int, Type: map[bool]string{true: "bigint", false: "number"}[isBig], Text: whole.String()}
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil
	} else if f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		return &value.Value{Kind: value.Int, Type: "number", Text: strconv.FormatInt(int64(f), 10)}
	}
	return &value.Value{Kind: value.Float, Type: "number", Text: strconv.FormatFloat(f, 'g', -1, 64)}
}

var escapes = map[rune]rune{'n': '\n', 'r': '\r', 't': '\t', 'b': '\b', 'f': '\f', 'v': '\v', '0': 0}

func unescape(text string) string {
	var units []uint16
	for runes := []rune(text); len(runes) > 0; runes = runes[1:] {
		r := runes[0]
		if r == '\\' && len(runes) > 1 {
			runes = runes[1:]
			r = runes[0]
			rest := string(runes[1:min(len(runes), 10)])
			digits, length := "", map[rune]int{'x': 2, 'u': 4}[r]
			if r == 'u' && strings.HasPrefix(rest, "{") {
				digits, _, _ = strings.Cut(rest[1:], "}")
				length = len(digits) + 2
			} else if length <= len(rest) {
				digits = rest[:length]
			}
			if code, err := strconv.ParseUint(digits, 16, 21); err == nil && length < len(runes) {
				r, runes = rune(code), runes[length:]
			} else if plain, ok := escapes[r]; ok {
				r = plain
			} else if r == '\n' {
				continue
			}
		}
		if utf16.IsSurrogate(r) {
			units = append(units, uint16(r))
		} else {
			units = utf16.AppendRune(units, r)
		}
	}
	return string(utf16.Decode(units))
}
