package write

import (
	"fmt"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/value"
)

// place is where an expression stands.
type place struct {
	// Type is nil if the expression has to bring its own.
	types.Type
	// elides is set on an element of a composite literal.
	elides bool
}

// fixes reports whether the place gives a constant its type.
func (at place) fixes() bool { return at.Type != nil && !types.IsInterface(at.Type) }

func (p *page) typeOf(v *value.Value, at place) types.Type {
	if at.fixes() && !v.Is(value.Call, value.Method, value.It) || v.Type == "" && at.Type != nil {
		return at.Type
	}
	return p.TypeNamed(v.Type)
}

// expression spells a value, after any statements that it takes.
func (p *page) expression(v *value.Value, at place) string {
	t := p.typeOf(v, at)
	switch v.Kind {
	case value.It:
		return p.variables[v.Text]
	case value.Name:
		return p.name(v.Text)
	case value.Call, value.Method:
		if strings.HasPrefix(v.Text, "=") && typed.Is[*types.Signature](at.Type) {
			return p.callback(at.Underlying(), v.Items, -1, "")
		}
		return p.single(v)
	case value.Null:
		if t == nil || p.forPeople || at.Type != nil && zeroOf(at.Type) == "nil" {
			return "nil"
		} else if zero := zeroOf(t); zero == "{}" {
			return p.scope.Type(t) + zero
		}
		return p.convert(t, zeroOf(t))
	case value.List, value.Map, value.Record:
		return p.composite(v, t, at)
	}
	text, own := p.constant(v, t)
	isBytes := typed.Is[*types.Slice](t)
	if !isBytes && (at.fixes() || t == nil || p.forPeople || own != nil && types.Identical(own, t)) {
		return text
	}
	return p.convert(t, text)
}

func (p *page) convert(t types.Type, text string) string {
	name := p.scope.Type(t)
	if name[0] == '*' || strings.HasPrefix(name, "func(") || strings.Contains(name, "chan ") {
		name = "(" + name + ")"
	}
	return strings.Replace(name, "[]uint8", "[]byte", 1) + "(" + text + ")"
}

func zeroOf(t types.Type) string {
	switch u := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return "{}"
	case *types.Basic:
		return map[types.BasicInfo]string{types.IsBoolean: "false", types.IsString: `""`, 0: "0"}[u.Info()&(types.IsBoolean|types.IsString)]
	}
	return "nil"
}

func (p *page) name(text string) string {
	if spelled, ok := strings.CutPrefix(text, verbatim); ok || text == "t" {
		return spelled
	} else if f := p.Functions[text]; f.Func != nil {
		return f.Spelled(p.scope)
	}
	return p.scope.Named(text)
}

// constant also returns the type that its text has by itself.
func (p *page) constant(v *value.Value, t types.Type) (text string, own types.Type) {
	if t != nil && p.NameOf(t) == "time.Duration" && v.Text != "0" {
		return p.duration(time.Duration(v.Whole().Int64())), t
	} else if t != nil {
		for _, member := range p.Constants(t) {
			// A constant with a mutant would have another value there.
			known := p.Constant(t, member.Val())
			if d := p.Of(member); known != nil && known.Text == v.Text && (d == nil || d.Distance > 1) && p.scope.Fits(func() { text = p.scope.Object(member) }) {
				return text, t
			}
		}
	}
	switch number, _ := v.Number(); {
	case v.Is(value.Bool):
		return v.Text, types.Typ[types.Bool]
	case v.Is(value.Text, value.Bytes):
		return p.text(v, t), types.Typ[types.String]
	case v.Is(value.Int) && t != nil && slices.Contains([]string{"rune", "byte"}, t.String()) && number >= ' ' && number <= '~':
		return strconv.QuoteRune(rune(number)), types.Typ[types.Rune]
	case v.Is(value.Int):
		return v.Text, types.Typ[types.Int]
	case math.IsNaN(number):
		return p.special(t, p.scope.Named("math.NaN")+"()"), t
	case math.IsInf(number, 0):
		return p.special(t, fmt.Sprintf("%s(%v)", p.scope.Named("math.Inf"), math.Copysign(1, number))), t
	case !strings.ContainsAny(v.Text, ".e"):
		return v.Text + ".0", types.Typ[types.Float64]
	}
	return v.Text, types.Typ[types.Float64]
}

// special gives a type to what is no constant.
func (p *page) special(t types.Type, text string) string {
	if t == nil || t.String() == "float64" {
		return text
	}
	return p.convert(t, text)
}

func (p *page) duration(d time.Duration) string {
	for _, unit := range []string{"Hour", "Minute", "Second", "Millisecond", "Microsecond", "Nanosecond"} {
		size := time.Duration(p.Constant(types.Typ[types.Int64], p.ObjectNamed("time."+unit).(*types.Const).Val()).Whole().Int64())
		if d == size {
			return p.scope.Named("time." + unit)
		} else if d%size == 0 {
			return fmt.Sprintf("%d * %s", d/size, p.scope.Named("time."+unit))
		}
	}
	return ""
}

func (p *page) text(v *value.Value, t types.Type) string {
	const longRun = 24
	text := v.Text
	if v.Is(value.Bytes) {
		var raw []byte
		for _, character := range text {
			raw = append(raw, byte(character))
		}
		text = string(raw)
	}
	if start := strings.TrimRight(text, "a"); len(text)-len(start) >= longRun && t != nil && (t.String() == "string" || typed.Is[*types.Slice](t)) {
		return strings.TrimPrefix(fmt.Sprintf(`%s + %s("a", %d)`, quote(start), p.scope.Named("strings.Repeat"), len(text)-len(start)), `"" + `)
	}
	return quote(text)
}

func quote(text string) string {
	if strings.ContainsAny(text, `"\`) && strconv.CanBackquote(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

func (p *page) composite(v *value.Value, t types.Type, at place) string {
	var elements []string
	if t == nil {
		for _, item := range v.Items {
			elements = append(elements, p.expression(item, place{}))
		}
		p.scope.Misfit = true
		return "(" + strings.Join(elements, ", ") + ")" // Several results, for a person.
	}
	switch u := typed.Pointee(t).Underlying().(type) {
	case *types.Map:
		for pair := range slices.Chunk(v.Items, 2) {
			elements = append(elements, p.expression(pair[0], place{u.Key(), true})+": "+p.expression(pair[1], place{u.Elem(), true}))
		}
	case interface{ Elem() types.Type }:
		for _, item := range v.Items {
			elements = append(elements, p.expression(item, place{u.Elem(), true}))
		}
	case *types.Struct:
		for field := range u.Fields() {
			if item := value.Keyed(v.Items, field.Name()); item != nil && !item.Is(value.Null) && (types.IsInterface(field.Type()) || !isZero(item)) {
				elements = append(elements, p.scope.Member(field)+": "+p.expression(item, place{Type: field.Type()}))
			}
		}
	}
	name := ""
	if !at.elides || !at.fixes() {
		if name = p.scope.Type(t); name[0] == '*' {
			name = "&" + name[1:]
		}
	}
	return name + p.enclose("{", elements, "}")
}

func isZero(v *value.Value) bool {
	if v.Is(value.Record) {
		return !strings.HasPrefix(v.Type, "*") && !slices.ContainsFunc(v.Items, func(item *value.Value) bool { return !item.Is(value.Null) })
	}
	return v.Is(value.Text) && v.Text == "" || v.Is(value.Int, value.Float) && v.Text == "0" || v.Is(value.Bool) && v.Text == "false"
}

// enclose gives each element a line of its own if one would be too long for all.
func (p *page) enclose(open string, elements []string, end string) string {
	const longest = 80
	line := strings.Join(elements, ", ")
	if p.forPeople || len(elements) < 2 && open == "(" || len(line) <= longest && !strings.Contains(line, "\n") {
		return open + line + end
	}
	return open + "\n" + strings.Join(elements, ",\n") + ",\n" + end
}
