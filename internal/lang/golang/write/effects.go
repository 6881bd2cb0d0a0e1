package write

import (
	"fmt"
	"go/types"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/value"
)

var streams = map[string]string{"stdout": "os.Stdout", "stderr": "os.Stderr"}

// capture starts to gather what goes to a stream.
func (p *page) capture(key string) subject {
	s := subject{key, key, types.Typ[types.String]}
	if !p.forPeople {
		name := p.names.Take(key, "")
		p.say("%s := %s(t, &%s)", name, p.captureName, p.scope.Named(streams[key]))
		s.code = name + "()"
	}
	return s
}

// captureHelper is the function that capture calls.
func captureHelper(s *typed.Scope, name string) string {
	return fmt.Sprintf(`
// %[1]s sends a stream to a file for the rest of the test, and returns a function that reads that.
func %[1]s(t *%[2]s, stream **%[3]s) func() string {
t.Helper()
file, err := %[4]s(t.TempDir(), "output")
if err != nil {
t.Fatal(err)
}
original := *stream
*stream = file
t.Cleanup(func() {
*stream = original
_ = file.Close()
})
return func() string {
text, err := %[5]s(file.Name())
if err != nil {
t.Fatal(err)
}
return string(text)
}
}
`, name, s.Named("testing.T"), s.Named("os.File"), s.Named("os.CreateTemp"), s.Named("os.ReadFile"))
}

// hold gives a variable to the argument that a key such as "/0/2/1" leads to, and returns the probe with that in its place.
func (p *page) hold(probe *value.Value, key string) (*value.Value, subject) {
	var path []int
	for index := range strings.SplitSeq(strings.Fields(key)[0][1:], "/") {
		number, _ := strconv.Atoi(index)
		path = append(path, number)
	}
	v := probe.At(path...)
	s := subject{Type: p.TypeNamed(v.Type)}
	var argument string
	if v.Is(value.Call) && v.Text[0] == '=' {
		s, argument = p.spy(v)
	} else {
		argument = p.declare(p.names.Take(p.nameFor(v), ""), v)
		s.code = argument
	}
	s.label = s.code
	return probe.Put(path, &value.Value{Kind: value.Name, Type: v.Type, Text: verbatim + argument}), s
}

// verbatim starts the Text of a Name that is spelled already.
const verbatim = "$"

// declare gives a value a variable, and returns the expression for it. That is the variable's address if the value is one.
func (p *page) declare(name string, v *value.Value) string {
	switch {
	case v.Is(value.Call) && v.Text[0] == '&':
		t := p.TypeNamed(v.Text[1:])
		if item := v.Items[0]; t != nil && (item.Is(value.Null) || isZero(item) && !types.IsInterface(t)) {
			p.say("var %s %s", name, p.scope.Type(t))
		} else if item.Type == v.Text[1:] {
			p.say("%s := %s", name, p.expression(item, place{}))
		} else {
			p.say("var %s %s = %s", name, p.scope.Type(t), p.expression(item, place{Type: t}))
		}
		return "&" + name
	case v.Is(value.Call, value.Method):
		p.receive(p.call(v), map[int]string{0: name}, true)
	default:
		p.say("%s := %s", name, p.expression(v, place{}))
	}
	return name
}

// spy makes a function that notes its calls, as the shim does: their first plain argument, or else their number.
func (p *page) spy(v *value.Value) (calls subject, function string) {
	t := p.TypeNamed(v.Type)
	if t == nil {
		p.scope.Misfit = true
		return calls, function
	}
	signature := t.Underlying().(*types.Signature)
	calls = subject{code: p.names.Take("calls", ""), Type: types.Typ[types.Int]}
	note, kept := calls.code+"++", -1
	for i := signature.Params().Len() - 1; i >= 0; i-- {
		if parameter := signature.Params().At(i).Type(); typed.Is[*types.Basic](parameter) {
			note, kept, calls.Type = fmt.Sprintf("%[1]s = append(%[1]s, arg)", calls.code), i, types.NewSlice(parameter)
		}
	}
	p.say("var %s %s", calls.code, p.scope.Type(calls.Type))
	return calls, p.assign("callback", p.callback(t, v.Items, kept, note))
}

// callback is a function that returns some values. It may first run a statement, to which one parameter is known as arg.
func (p *page) callback(t types.Type, results []*value.Value, named int, statement string) string {
	signature := t.Underlying().(*types.Signature)
	var in, out []*types.Var
	var texts []string
	for i := range signature.Params().Len() {
		name := map[bool]string{true: "arg", false: "_"}[i == named]
		if named < 0 {
			name = ""
		}
		in = append(in, types.NewParam(0, nil, name, signature.Params().At(i).Type()))
	}
	for i, result := range results {
		out = append(out, types.NewParam(0, nil, "", signature.Results().At(i).Type()))
		texts = append(texts, p.expression(result, place{Type: out[i].Type()}))
	}
	body := ""
	if len(texts) > 0 {
		body = " return " + strings.Join(texts, ", ") + " "
	}
	if statement != "" {
		body = strings.TrimRight("\n"+statement+"\n"+body, "\n") + "\n"
	}
	text := p.scope.Type(types.NewSignatureType(nil, nil, nil, types.NewTuple(in...), types.NewTuple(out...), signature.Variadic())) + " {" + body + "}"
	if typed.NamedIn(t) != nil {
		return p.convert(t, text)
	}
	return text
}
