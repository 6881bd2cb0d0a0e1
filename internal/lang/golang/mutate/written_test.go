package mutate

import (
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

func TestAWrittenMutantIsProbedAtItsFunctionsEntry(t *testing.T) {
	const source = "package a\n\nvar limit = 1\n\ntype T struct{}\n\nfunc (T) f(n int) int {\n\treturn n + 2\n}\n"
	p, err := Load(token.NewFileSet(), types.Config{}, "a", []string{"/a/a.go"}, func(string) ([]byte, error) { return []byte(source), nil })
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		old, replacement, symbol string
		atStart                  bool
	}{
		{"n + 2", "limit", "T.f", false},
		{"1", "3", "limit", true},
		{"n int", "n, m int", "T.f", true},
		{"n + 2", "n\n}\n\nfunc init() {", "T.f", true},
	} {
		start := strings.Index(source, c.old)
		m := mutant.Mutant{ID: "m", Start: start, End: start + len(c.old), Original: c.old, Replacement: c.replacement, Operator: mutant.Concern}
		got := p.Instrument(lang.Target{Path: "a.go", Source: []byte(source), Mutants: []mutant.Mutant{m}}, &probe.Table{{}})
		if !Adopt([]byte(source), &m) || m.Symbol != c.symbol || len(got.Switches) > 0 || !p.Unchecked(m.ID) ||
			len(got.AtStart) > 0 != c.atStart || strings.Contains(string(got.Probed), "int {diffcatchHit(") == c.atStart {
			t.Errorf("%q in %s gave %v and %s", c.replacement, m.Symbol, got.AtStart, got.Probed)
		}
	}
}
