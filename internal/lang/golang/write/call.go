package write

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/value"
)

// call is a Call or a Method, spelled.
type call struct {
	text string
	// callee is what comes before the arguments.
	callee string
	*types.Signature
}

var noSignature = types.NewSignatureType(nil, nil, nil, nil, nil, false)

func (p *page) call(v *value.Value) (c call) {
	arguments := v.Items
	if v.Is(value.Method) {
		c, arguments = p.method(v), arguments[1:]
	} else if f := p.Function(v.Text); f.Func != nil {
		c = call{callee: f.Spelled(p.scope), Signature: f.Signature}
	} else {
		c.Signature = f.Signature
	}
	if c.Signature == nil || len(arguments) > c.Params().Len() && !c.Variadic() {
		p.scope.Misfit = true
		return call{v.Text, v.Text, noSignature}
	}
	if v.Is(value.Call) && v.Text[0] == '&' {
		c.text = p.address(v, c.Params().At(0).Type())
		return c
	} else if v.Is(value.Call) && v.Text[0] == '=' {
		c.text = p.callback(c.Results().At(0).Type(), arguments, -1, "")
		return c
	}
	var texts []string
	for i, argument := range arguments {
		texts = append(texts, p.expression(argument, place{Type: parameterType(c.Signature, i)}))
	}
	if strings.HasSuffix(v.Text, "=") {
		c.text = c.callee + " = " + strings.Join(texts, "")
	} else {
		c.text = c.callee + "(" + strings.Join(p.pastVet(c, texts), ", ") + ")"
	}
	return c
}

func parameterType(s *types.Signature, i int) types.Type {
	last := s.Params().Len() - 1
	if slice, ok := s.Params().At(last).Type().(*types.Slice); ok && s.Variadic() && i >= last {
		return slice.Elem()
	}
	return s.Params().At(i).Type()
}

// pastVet hides the arguments of a function like Printf, since `go test` refuses a format that does not fit them.
func (p *page) pastVet(c call, arguments []string) []string {
	format := c.Params().Len() - 2
	if p.forPeople || !c.Variadic() || format < 0 || c.Params().At(format).Type().String() != "string" ||
		p.NameOf(c.Params().At(format+1).Type()) != "[]any" {
		return arguments
	}
	rest := p.scope.Type(c.Params().At(format+1).Type()) + p.enclose("{", arguments[format+1:], "}")
	return append(slices.Clip(arguments[:format]), p.assign("format", arguments[format]), p.assign("args", rest)+"...")
}

func (p *page) method(v *value.Value) (c call) {
	t := p.TypeNamed(v.Items[0].Type)
	if t == nil {
		return c
	}
	member, signature := p.Method(t, v.Text)
	receiver := p.expression(v.Items[0], place{})
	hasIt := member == nil || types.NewMethodSet(t).Lookup(member.Pkg(), member.Name()) != nil
	isLiteral := !v.Items[0].Is(value.Call, value.Method, value.Name)
	switch {
	case token.IsIdentifier(strings.TrimPrefix(receiver, "&")):
		receiver = strings.TrimPrefix(receiver, "&")
	case !p.forPeople && (!hasIt || isLiteral || len(receiver) > longestInline):
		receiver = p.assign(p.nameFor(v.Items[0]), receiver)
	case receiver[0] == '&':
		receiver = "(" + receiver + ")"
	}
	if member != nil {
		receiver += "." + p.scope.Member(member)
	}
	return call{callee: receiver, Signature: signature}
}

const longestInline = 40

func (p *page) address(v *value.Value, t types.Type) string {
	if item := v.Items[0]; item.Is(value.Null) || isZero(item) && !types.IsInterface(t) {
		return "new(" + p.scope.Type(t) + ")"
	} else if item.Is(value.List, value.Map) && !types.IsInterface(t) || p.forPeople {
		return "&" + p.expression(item, place{Type: t})
	}
	return p.declare(p.names.Take(p.nameFor(v), ""), v)
}

// single is a call's first result.
func (p *page) single(v *value.Value) string {
	c := p.call(v)
	if c.Results().Len() <= 1 || p.forPeople {
		return c.text
	}
	name := p.names.Take(p.nameFor(v), "")
	p.receive(c, map[int]string{0: name}, true)
	return name
}

// receive makes a call, and gives some of its results names. If it is to succeed, an error ends the test.
func (p *page) receive(c call, names map[int]string, succeeds bool) {
	left := slices.Repeat([]string{"_"}, c.Results().Len())
	for i, name := range names {
		left[i] = name
	}
	guards := succeeds && typed.Fails(c.Signature) && !p.forPeople
	if guards {
		left[len(left)-1] = "err"
	}
	statement := strings.Join(left, ", ") + " := " + c.text
	if len(names) == 1 && left[len(left)-1] == "err" && !guards && p.inUse["err"] {
		statement = strings.Replace(statement, ":=", "=", 1)
	}
	p.inUse["err"] = p.inUse["err"] || len(names) > 0 && left[len(left)-1] == "err"
	switch {
	case len(names) == 0 && guards:
		p.say("%s", p.guard(statement, "err"))
	case len(names) == 0:
		p.say("%s", c.text)
	case guards:
		p.say("%s\n%s", statement, p.guard("", "err"))
	default:
		p.say("%s", statement)
	}
}

func (p *page) assign(name, expression string) string {
	name = p.names.Take(name, "")
	p.say("%s := %s", name, expression)
	return name
}

// nameFor proposes a variable's name from a value's type.
func (p *page) nameFor(v *value.Value) string {
	t := p.TypeNamed(v.Type)
	named := typed.NamedIn(t)
	if named == nil {
		return map[bool]string{true: "items", false: "value"}[strings.Contains(v.Type, "[")]
	}
	words := replaying.Words(named.Obj().Name())
	name := cmp.Or(strings.Join(words[:min(len(words), 1)], "")+replaying.Camel(strings.Join(words[min(len(words), 1):], " ")), "value")
	if name = cmp.Or(customary[typed.FullName(named.Obj())], name); p.names[name] && p.isReserved(name) {
		var initials string
		for _, word := range words {
			initials += word[:1]
		}
		return cmp.Or(initials, name)
	}
	return name
}

var customary = map[string]string{
	"bytes.Buffer": "buf", "net/http.Request": "req", "net/http/httptest.ResponseRecorder": "rec", "context.Context": "ctx", "time.Time": "when",
}

// lay writes the statements that come before a case's call, and returns that.
func (p *page) lay(c lang.Case) *value.Value {
	layout := replaying.Lay(c, p.names, p.nameFor)
	for _, step := range layout.Steps {
		if step.Variable == "" {
			p.receive(p.call(step.Value), nil, true)
		} else {
			p.variables[step.Variable] = p.declare(step.Variable, step.Value)
		}
	}
	return layout.Call
}

func (p *page) say(format string, args ...any) {
	p.lines = append(p.lines, fmt.Sprintf(format, args...))
}
