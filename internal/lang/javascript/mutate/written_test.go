package mutate

import (
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

func TestAWrittenMutantIsProbedAtItsFunctionsEntry(t *testing.T) {
	// Each case replaces OLD, and wants a probe in front of what follows ^.
	for _, c := range []struct{ source, replacement string }{
		{"function f() { 'use strict'; ^a(); OLD }", "var b"},
		{"a(); const f = (x) => ^x + OLD;", "1"},
		{"class A { m() { a(); return function* () { ^yield OLD } } }", "1"},
		{"import a from 'a'; ^export function f(x = OLD) { a() }", "1"},
		{"^function f() { OLD }", "} a(); function g() {"},
		{"^const f = () => OLD;", "1, g = a()"},
		{"import a from 'OLD'^", "b"},
	} {
		source, at := strings.Replace(c.source, "^", "", 1), strings.Index(c.source, "^")
		start := strings.Index(source, "OLD")
		m := mutant.Mutant{ID: "m", Line: 1, Start: start, End: start + 3, Original: "OLD", Replacement: c.replacement, Operator: mutant.Concern}
		probed := Probe(lang.Target{Path: "a.js", Source: []byte(source), Mutants: []mutant.Mutant{m}}, &probe.Table{})
		if after, same := strings.CutPrefix(string(probed), source[:at]); !same || !strings.HasPrefix(strings.TrimLeft(after, "(\n;"), ProbeName) {
			t.Errorf("%q gave %q", c.source, probed)
		}
	}
}
