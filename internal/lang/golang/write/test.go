package write

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/scene"
	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/value"
)

// page is one test's body, or one line for a person.
type page struct {
	*Writer
	scope *typed.Scope
	// forPeople is set if the text need not compile.
	forPeople bool
	lines     []string
	// names has those that no new variable may have, and inUse those of got, want and err that are declared.
	names, inUse replaying.Names
	// variables has the expression for each It.
	variables map[string]string
	// open is set while a check has a block of its own.
	open bool
}

func (w *Writer) newPage(scope *typed.Scope) *page {
	p := &page{Writer: w, scope: scope, names: replaying.Names{}, inUse: replaying.Names{}, variables: map[string]string{}}
	for name := range w.reserved {
		p.names[name] = true
	}
	return p
}

func (p *page) body(cases []lang.Case) string {
	switch {
	case len(cases) == 1 && cases[0].Probe.Is(value.Scene):
		p.scene(cases[0])
	case len(cases) == 1:
		p.probe(cases[0])
	case !p.table(cases):
		for i, c := range cases {
			p.say("t.Run(%q, func(t *testing.T) {\n%s\n})", fmt.Sprint("case ", i+1), p.newPage(p.scope).body([]lang.Case{c}))
		}
	}
	return strings.Join(slices.DeleteFunc(p.lines, func(line string) bool { return line == "" }), "\n")
}

func labelOf(c call) string {
	const longest = 60
	if len(c.text) <= longest && !strings.Contains(c.text, "\n") {
		return c.text
	} else if len(c.callee) > longest {
		return c.callee[strings.LastIndexByte(c.callee, '.')+1:] + "()"
	}
	return c.callee + "()"
}

// isEffect matches the key of what a call has done besides giving results.
func isEffect(key string) bool {
	return streams[key] != "" || strings.ContainsAny(key[:1], "/0123456789")
}

// onEffect returns a check on what a call has done as one with that for its root, also if it stands under a failure.
func onEffect(check value.Check) (_ value.Check, ok bool) {
	if check.Root.Is(value.Raised) && len(check.Path) > 0 {
		check.Root, check.Path = check.Root.Items[check.Path[0]], check.Path[1:]
	}
	return check, isEffect(check.Root.Key)
}

// prepare writes all that comes before a call. If a check is on an effect of that, it also returns the check's subject.
func (p *page) prepare(probe *value.Value, check value.Check) (made call, effect subject) {
	check, _ = onEffect(check)
	key := check.Root.Key
	if streams[key] != "" {
		effect = p.capture(key)
	} else if key[0] == '/' {
		probe, effect = p.hold(probe, key)
	}
	laid := p.lay(lang.Case{Probe: probe, Checks: []value.Check{check}})
	if item, err := strconv.Atoi(key); err == nil {
		variable := p.variables[laid.Items[item].Text]
		effect = subject{variable, variable, p.TypeNamed(laid.Items[item].Type)}
	}
	return p.call(laid), effect
}

func (p *page) probe(c lang.Case) {
	made, effect := p.prepare(c.Probe, c.Checks[0])
	checkEffects := func() {
		for _, check := range c.Checks {
			if check, ok := onEffect(check); ok {
				p.assert(p.follow(effect, check.Root, check.Path), check)
			}
		}
	}
	switch root := c.Checks[0].Root; {
	case root.Type == "panic":
		p.say("defer func() {")
		if c.Checks[0].Aspect == value.Contains && effect.code == "" {
			p.assertPart(subject{p.scope.Named("fmt.Sprint") + "(recover())", "the panic", types.Typ[types.String]}, c.Checks[0])
		} else {
			p.compare(subject{code: "recover()", label: labelOf(made)}, comparison{"", "$got == nil", "did not panic"})
		}
		checkEffects()
		p.say("}()\n%s", discard(made))
	case effect.code != "" && root.Is(value.Raised):
		p.checkResults(made, []value.Check{{Root: root}})
		checkEffects()
	case effect.code != "" || root.Is(value.Null) && typed.Fails(made.Signature) && made.Results().Len() == 1:
		p.receive(made, nil, true)
		checkEffects()
	case made.Results().Len() == 0:
		p.say("%s // It must not panic.", made.text)
	default:
		p.checkResults(made, apart(made, c.Checks))
	}
}

func discard(c call) string {
	if typed.Fails(c.Signature) {
		return strings.Repeat("_, ", c.Results().Len()-1) + "_ = " + c.text
	}
	return c.text
}

func (p *page) checkResults(made call, checks []value.Check) {
	if len(checks) == 0 {
		p.scope.Misfit = true
		return
	}
	names, root, last := map[int]string{}, checks[0].Root, made.Results().Len()-1
	for _, check := range checks {
		if index, at, path := resultOf(made, check); names[index] == "" {
			names[index] = p.resultName(made, index, at, len(path) > 0)
		}
	}
	if root.Is(value.Raised) && names[last] == "" {
		names[last], checks = "err", slices.Insert(checks, 0, value.Check{Root: root})
	}
	p.receive(made, names, !root.Is(value.Raised))
	for _, check := range checks {
		index, at, path := resultOf(made, check)
		s := subject{names[index], labelOf(made), made.Results().At(index).Type()}
		if at != root && s.code != "got" || len(path) > 0 && (made.Results().Len() > 1 || at.Is(value.Raised)) {
			s.label = s.code
		}
		p.assert(p.follow(s, at, path), check)
	}
}

func (p *page) resultName(c call, index int, seen *value.Value, isLookedInto bool) string {
	result, values := c.Results().At(index), c.Results().Len()
	if typed.Fails(c.Signature) {
		values--
	}
	switch {
	case index == values && typed.Fails(c.Signature):
		return "err"
	case values > 1 && len(result.Name()) > 1:
		return p.names.Take(result.Name(), "")
	case index > 0 && result.Type().String() == "bool":
		return p.names.Take("ok", "")
	case isLookedInto && typed.NamedIn(result.Type()) != nil:
		return p.names.Take(p.nameFor(&value.Value{Kind: seen.Kind, Type: p.NameOf(result.Type())}), "")
	case isLookedInto || p.inUse["got"]:
		return p.names.Take("result", "")
	}
	p.inUse["got"] = true
	return "got"
}

// table reports false, and writes nothing, if the cases do not suit one.
func (p *page) table(cases []lang.Case) bool {
	f := p.Function(cases[0].Probe.Text)
	if f.Func == nil || f.Signature.Variadic() || f.Signature.Results().Len() == 0 || f.Signature.Results().At(0).Type() == typed.Error {
		return false
	}
	type column struct {
		name string
		types.Type
	}
	var inputs, outputs []column
	taken := replaying.Names{"want": true}
	for parameter := range f.Signature.Params().Variables() {
		inputs = append(inputs, column{taken.Take(cmp.Or(strings.Trim(parameter.Name(), "_"), "arg"), ""), parameter.Type()})
	}
	results := slices.Collect(f.Signature.Results().Variables())
	if typed.Fails(f.Signature) {
		results = results[:len(results)-1]
	}
	suffixes := replaying.Names{}
	for i, result := range results {
		suffix := replaying.Camel(result.Name())
		if len(results) == 1 {
			suffix = ""
		} else if suffix == "" && i > 0 && result.Type().String() == "bool" {
			suffix = "OK"
		}
		outputs = append(outputs, column{suffixes.Take(suffix, ""), result.Type()})
	}
	var fields, rows, arguments []string
	suits := p.scope.Fits(func() {
		for _, c := range cases {
			var cells []string
			wanted := []*value.Value{c.Checks[0].Root}
			if len(outputs) > 1 {
				wanted = wanted[0].Items
			}
			for i, input := range inputs {
				cells = append(cells, input.name+": "+p.expression(c.Probe.Items[i], place{Type: input.Type}))
			}
			for i, output := range outputs {
				cells = append(cells, "want"+output.name+": "+p.expression(wanted[i], place{Type: output.Type}))
				p.scope.Misfit = p.scope.Misfit || isRounded(wanted[i]) || wanted[i].Text == "NaN"
			}
			rows = append(rows, p.enclose("{", cells, "},"))
		}
		p.scope.Misfit = p.scope.Misfit || len(p.lines) > 0
	})
	if p.lines = nil; !suits {
		return false
	}
	names, verbs := map[int]string{}, []string{}
	for _, input := range inputs {
		fields, arguments, verbs = append(fields, input.name+" "+p.scope.Type(input.Type)), append(arguments, "tt."+input.name), append(verbs, verbFor(input.Type))
	}
	for i, output := range outputs {
		fields, names[i] = append(fields, "want"+output.name+" "+p.scope.Type(output.Type)), "got"+output.name
	}
	p.say("tests := []struct {\n%s\n}{\n%s\n}\nfor _, tt := range tests {", strings.Join(fields, "\n"), strings.Join(rows, "\n"))
	callee := f.Spelled(p.scope)
	p.receive(call{callee + "(" + strings.Join(arguments, ", ") + ")", callee, f.Signature}, names, true)
	for i, output := range outputs {
		// The arguments tell which row has failed.
		before := len(p.lines)
		p.assertEqualTo(subject{names[i], "\x00", output.Type}, "tt.want"+output.name, false)
		p.lines[before] = withInputs(p.lines[before], callee+"("+strings.Join(verbs, ", ")+")", arguments)
	}
	p.say("}")
	return true
}

// withInputs puts a call and its arguments into an assertion that was written for a label of "\x00".
func withInputs(assertion, format string, arguments []string) string {
	start, rest, isPlain := strings.Cut(assertion, `\x00`)
	if !isPlain {
		return fmt.Sprintf("%s, %q, %s)", strings.TrimSuffix(assertion, ")"), format, strings.Join(arguments, ", "))
	}
	return start + format + strings.Replace(rest, `", `, `", `+strings.Join(arguments, ", ")+", ", 1)
}

func (p *page) excerpt(probe *value.Value, key string) (e scene.Excerpt, ok bool) {
	s := p.SceneOf(probe)
	if s == nil {
		return e, false
	}
	literal := func(v *value.Value, bare bool) string {
		if bare {
			return p.expression(v, place{Type: p.TypeNamed(v.Type)})
		}
		return p.expression(v, place{})
	}
	// The test's own names are kept where they can be.
	return s.Write(scene.Page{Scope: p.scope, Names: replaying.Names{"t": true, "want": true}, Literal: literal, Guard: p.guard}, probe, key)
}

func (p *page) scene(c lang.Case) {
	e, ok := p.excerpt(c.Probe, c.Checks[0].Root.Key)
	if !ok {
		p.scope.Misfit = true
		return
	}
	p.lines = append(p.lines, e.Statements...)
	p.inUse["got"] = slices.ContainsFunc(p.lines, func(line string) bool { return strings.Contains(line, "got") })
	s := subject{e.Subject, e.Subject, e.Type}
	if len(e.Origin) <= longestInline+longestInline/2 && !strings.Contains(e.Origin, "\n") && (len(c.Checks[0].Path) == 0 || e.Computes) {
		s.label = e.Origin
	} else if e.Computes {
		s.label = "the result"
	}
	if e.Computes && (len(c.Checks) > 1 || len(e.Subject) > longestInline) {
		s.code = map[bool]string{false: "got", true: "result"}[p.inUse["got"] || len(c.Checks[0].Path) > 0]
		p.say("%s := %s", s.code, e.Subject)
		p.inUse[s.code] = true
	}
	for _, check := range c.Checks {
		p.assert(p.follow(s, check.Root, check.Path), check)
	}
}

func (w *Writer) isReserved(name string) bool { return w.reserved[name] || token.IsKeyword(name) }
