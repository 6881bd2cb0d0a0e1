package write

import (
	"fmt"
	"go/types"
	"math"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/value"
)

const testify = "github.com/stretchr/testify/"

// library spells a function of the first of testify's packages that the tests use and that has it, or returns "".
func (p *page) library(function string, packages ...string) string {
	for _, name := range packages {
		if p.testsImport(testify+name) && p.ObjectNamed(testify+name+"."+function) != nil && !p.forPeople {
			return p.scope.Named(testify + name + "." + function)
		}
	}
	return ""
}

// viaLibrary reports whether it has made an assertion.
func (p *page) viaLibrary(function string, arguments ...string) bool {
	spelled := p.library(function, "assert", "require")
	if spelled != "" {
		p.say("%s(t, %s)", spelled, strings.Join(arguments, ", "))
	}
	return spelled != ""
}

// guard ends the test at an error, which the statement declares if there is one.
func (p *page) guard(statement, err string) string {
	call, isPlain := strings.CutPrefix(statement, err+" := ")
	if noError := ""; statement == "" || isPlain {
		if noError = p.library("NoError", "require"); noError != "" {
			return fmt.Sprintf("%s(t, %s)", noError, map[bool]string{true: call, false: err}[isPlain])
		}
	}
	return fmt.Sprintf("if %s != nil {\nt.Fatal(%s)\n}", strings.TrimPrefix(statement+"; "+err, "; "), err)
}

// comparison is one `if` of a test. In its texts, $got and $want stand for the two values.
type comparison struct {
	want, fails string
	// message follows the subject's label.
	message string
}

func (p *page) compare(s subject, c comparison) {
	var names, values, shown []string
	got := s.code
	if strings.Contains(c.message, "$got") && !isName(got) {
		got = "got"
		names, values = append(names, got), append(values, s.code)
	}
	want := c.want
	if want != "" && !strings.HasPrefix(want, "tt.") {
		want = map[bool]string{false: "want", true: "expected"}[got == "want"]
		names, values = append(names, want), append(values, c.want)
	}
	message := strings.ReplaceAll(s.label, "%", "%%")
	for word := range strings.SplitSeq(c.message, " ") {
		if verb, name, ok := strings.Cut(word, "$"); ok {
			word, shown = verb+strings.TrimLeft(name, "gotwan"), append(shown, map[bool]string{true: got, false: want}[name[0] == 'g'])
		}
		message += " " + word
	}
	start, report := "", fmt.Sprintf("t.Errorf(%s, %s)", quote(message), strings.Join(shown, ", "))
	if len(names) > 0 {
		start = strings.Join(names, ", ") + " := " + strings.Join(values, ", ") + "; "
	}
	if len(shown) == 0 && !strings.Contains(message, "%") {
		report = fmt.Sprintf("t.Error(%s)", quote(message))
	} else if len(shown) == 0 {
		report = fmt.Sprintf("t.Errorf(%s)", quote(message))
	}
	fails := strings.NewReplacer("$got", got, "$want", want).Replace(c.fails)
	// A composite literal would be taken for the start of the block.
	if strings.Contains(start, "{") {
		p.say("%s", p.apartFromIf(names, values))
		start = ""
	} else if strings.Contains(fails, "{") {
		fails = strings.Replace(fails, got, "("+got+")", 1)
	}
	p.say("if %s%s {\n%s\n}", start, fails, report)
	if p.open {
		p.say("}")
		p.open = false
	}
}

// apartFromIf declares variables in front of an `if`, in a block of their own if their names are in use.
func (p *page) apartFromIf(names, values []string) (text string) {
	for i, name := range names {
		p.open = p.open || p.inUse[name]
		p.inUse[name] = true
		text += "\n" + name + " := " + values[i]
	}
	if p.open {
		return "{" + text
	}
	return text[1:]
}

func isName(code string) bool { return !strings.ContainsAny(code, ".([*<&- ") }

// assert writes a check on a subject, of which want was seen.
func (p *page) assert(s subject, check value.Check) {
	want := check.Want()
	switch {
	case want.IsError():
		p.assertError(s, check)
	case check.Aspect == value.Equals:
		p.assertEqual(s, want)
	case check.Aspect == value.HasLength && !want.Is(value.Record):
		if s = p.concrete(s, want); !p.viaLibrary("Len", s.code, strconv.Itoa(want.Length())) {
			p.compare(s.within("len($)", nil), comparison{strconv.Itoa(want.Length()), "$got != $want", "= %d$got, want %d$want"})
		}
	case check.Aspect == value.Contains || check.Aspect == value.Lacks:
		p.assertPart(p.concrete(s, want), check)
	case check.Aspect == value.HasType && types.IsInterface(s.Type):
		name := p.scope.Type(p.TypeNamed(want.Type))
		p.say("if _, ok := (%s).(%s); !ok {\nt.Errorf(%s, %[1]s)\n}", s.code, name, quote(strings.ReplaceAll(s.label, "%", "%%")+" is a %T, want a "+name))
	case zeroOf(s.Type) != "nil":
		p.say("_ = %s // It must not panic.", s.code)
	case !p.viaLibrary("NotNil", s.code):
		p.compare(s, comparison{"", "$got == nil", "is nil"})
	}
}

func (p *page) concrete(s subject, seen *value.Value) subject {
	if !types.IsInterface(s.Type) {
		return s
	}
	t := p.TypeNamed(seen.Type)
	return s.within("$.("+p.scope.Type(t)+")", t)
}

func (p *page) assertPart(s subject, check value.Check) {
	if s.Type == nil || s.String() != "string" {
		s.code = "string(" + s.code + ")"
	}
	contains := func() string { return p.scope.Named("strings.Contains") + "($got, $want)" }
	if check.Aspect == value.Contains && !p.viaLibrary("Contains", s.code, quote(check.Part)) {
		p.compare(s, comparison{quote(check.Part), "!" + contains(), "= %q$got, want it to contain %q$want"})
	} else if check.Aspect == value.Lacks && !p.viaLibrary("NotContains", s.code, quote(check.Part)) {
		p.compare(s, comparison{quote(check.Part), contains(), "= %q$got, want it not to contain %q$want"})
	}
}

func (p *page) assertError(s subject, check value.Check) {
	sentinel := ""
	for _, view := range check.Want().Items {
		if name, ok := strings.CutPrefix(view.Key, "errors.Is($, "); ok && view.Text == "true" && check.Aspect != value.Contains && sentinel == "" {
			if !p.scope.Fits(func() { sentinel = p.scope.Named(strings.TrimSuffix(name, ")")) }) {
				sentinel = ""
			}
		}
	}
	switch {
	case check.Aspect == value.Contains:
		if !p.viaLibrary("ErrorContains", s.code, quote(check.Part)) {
			fails := "$got == nil || !" + p.scope.Named("strings.Contains") + "($got.Error(), $want)"
			p.compare(s, comparison{quote(check.Part), fails, "error = %v$got, want it to contain %q$want"})
		}
	case sentinel != "":
		if !p.viaLibrary("ErrorIs", s.code, sentinel) {
			p.compare(s, comparison{"", "!" + p.scope.Named("errors.Is") + "($got, " + sentinel + ")", "error = %v$got, want " + sentinel})
		}
	case !p.viaLibrary("Error", s.code):
		p.compare(s, comparison{"", "$got == nil", "error = nil, want one"})
	}
}

func (p *page) assertEqual(s subject, want *value.Value) {
	isPlain := s.Type != nil && s.String() == "bool"
	switch number, _ := want.Number(); {
	case want.Is(value.Null) && s.Type == typed.Error:
		if !p.viaLibrary("NoError", s.code) {
			p.compare(s, comparison{"", "$got != nil", "error = %v$got, want none"})
		}
	case want.Is(value.Null):
		if !p.viaLibrary("Nil", s.code) {
			p.compare(s, comparison{"", "$got != nil", "= " + verbFor(s.Type) + "$got, want nil"})
		}
	case isPlain && want.Text == "true":
		if !p.viaLibrary("True", s.code) {
			p.compare(s, comparison{"", "!$got", "= false, want true"})
		}
	case isPlain:
		if !p.viaLibrary("False", s.code) {
			p.compare(s, comparison{"", "$got", "= true, want false"})
		}
	case math.IsNaN(number):
		p.compare(s, comparison{"", "!" + p.scope.Named("math.IsNaN") + "(float64($got))", "= %v$got, want NaN"})
	case want.Is(value.Bytes) && typed.Is[*types.Slice](s.Type):
		p.assertEqualTo(s.within("string($)", types.Typ[types.String]), p.text(want, nil), false)
	default:
		p.assertEqualTo(s, p.expression(want, place{}), isRounded(want))
	}
}

// isRounded matches a number whose last digits may be other ones on another processor.
func isRounded(v *value.Value) bool {
	const mostDigits = 12
	return v.Is(value.Float) && len(v.Text) > mostDigits && v.Type == "float64"
}

func (p *page) assertEqualTo(s subject, want string, roughly bool) {
	verb := verbFor(s.Type)
	c := comparison{want, "$got != $want", "= " + verb + "$got, want " + verb + "$want"}
	if roughly = roughly && !types.IsInterface(s.Type); roughly && p.viaLibrary("InEpsilon", want, s.code, "1e-9") || !roughly && p.viaLibrary("Equal", want, s.code) {
		return
	} else if roughly {
		c.fails = fmt.Sprintf("%[1]s($got-$want) > 1e-9*%[1]s($want)", p.scope.Named("math.Abs"))
	} else if !isFlat(s.Type) {
		c.fails = "!" + p.scope.Named("reflect.DeepEqual") + "($got, $want)"
	}
	p.compare(s, c)
}

// isFlat reports whether == compares all of a type's values by their content.
func isFlat(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for field := range u.Fields() {
			if !isFlat(field.Type()) {
				return false
			}
		}
		return true
	case *types.Array:
		return isFlat(u.Elem())
	}
	return typed.Is[*types.Basic](t)
}

func verbFor(t types.Type) string {
	switch u := typed.Pointee(t).Underlying().(type) {
	case *types.Basic:
		if u.Info()&types.IsString != 0 && !typed.Is[*types.Pointer](t) {
			return "%q"
		}
	case *types.Slice:
		if verbFor(u.Elem()) == "%q" {
			return "%q"
		}
		return "%+v"
	case *types.Struct, *types.Map:
		return "%+v"
	case *types.Signature:
		return "%p"
	case *types.Interface:
		return "%#v"
	}
	return "%v"
}
