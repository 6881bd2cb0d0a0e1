package write

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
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

func (w *Writer) isReserved(name string) bool { return w.reserved[name] || token.IsKeyword(name) }
