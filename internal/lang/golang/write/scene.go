package write

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/scene"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/value"
)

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
