package mutate

import (
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
)

// FuzzScan wants the mutants of any text to fit it, and their probes to be placed.
func FuzzScan(f *testing.F) {
	f.Add("export const f = async (a = 1) => { for (let i = 0; i < a.length; i++) if (!a?.[i]) continue; return g({ a, b: 2 }) ?? <b>{a && 3}</b> }")
	f.Add("class A<T> { b?: 1; @d(2) c() { switch (this.b) { case 1: await h(x).trim(); break } do throw `${1 + 2}`; while (true) } }")
	f.Fuzz(func(t *testing.T, source string) {
		mutants, _ := scan("f.tsx", source)
		probed := Probe(lang.Target{Path: "f.tsx", Source: []byte(source), Mutants: mutants}, &probe.Table{})
		for _, m := range mutants {
			if source[m.Start:m.End] != m.Original || len(probed) <= len(source) {
				t.Fatalf("%+v", m)
			}
		}
	})
}
