package mutate

import (
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

func scan(path, source string) ([]mutant.Mutant, []lang.Gap) {
	return Scan(lang.Changed{File: change.File{Path: path, Lines: change.Lines{All: true}}, Source: []byte(source)})
}

func TestOperators(t *testing.T) {
	for _, c := range []struct{ operator, code, want string }{
		{"comparison", "f<T>(a < b, c === d)", "f<T>(a <= b, c === d) | f<T>(a < b, c !== d)"},
		{"arithmetic", "a += b++ + c, 'n' + a + b", "a -= b++ + c, 'n' + a + b | a += b-- + c, 'n' + a + b | a += b++ - c, 'n' + a + b"},
		{"and-or", "a &&= b || c", "a ||= b || c | a &&= b && c"},
		{"nullish", "a ?? b, c ?? d ?? e", "a || b, c ?? d ?? e"},
		{"optional-chain", "a?.b?.[c]?.(d)", "a.b?.[c]?.(d) | a?.b[c]?.(d) | a?.b?.[c](d)"},
		{"drop-not", "typeof!a, !!b", "typeof a, !!b | typeof!a, !b"},
		{"number", "let x: 1 = { 2: 3n } as [4]; enum E { A = 5 }", "let x: 1 = { 2: 4n } as [4]; enum E { A = 5 }"},
		{"boolean", "f<true>(true)", "f<true>(false)"},
		{"return-undefined", "() => { return(a) }, () => b, () => null", "() => { return undefined }, () => b, () => null | () => { return(a) }, () => undefined, () => null"},
		{"negate-condition", "for (; a < b;) c ? d : e", "for (; !(a < b);) c ? d : e | for (; a < b;) !c ? d : e"},
		{"delete-statement", "class A extends B { constructor() { super(); f() } }", "class A extends B { constructor() { super(); ; } }"},
		{"delete-statement", "'use strict'; if (a) throw b; else c", "'use strict'; if (a) ; else c"},
		{"drop-operand", "a ?? b", "b | a"},
		{"unwrap-call", "x = clean(a + b).trim(), useState(c), require(d)", "x = (a + b).trim(), useState(c), require(d) | x = clean(a + b), useState(c), require(d)"},
		{"drop-property", "f({ a, b: c, d() {} })", "f({ b: c, d() {} }) | f({ a, d() {} })"},
		{"sibling-call", "Math.min(a, b)", "Math.max(a, b)"},
		{"comparison", "f<typeof import('x')>(a < b)", "f<typeof import('x')>(a <= b)"},
	} {
		mutants, _ := scan("f.ts", c.code)
		var got []string
		for _, m := range mutants {
			if m.Operator == c.operator && m.Ignored == "" {
				got = append(got, string(m.Apply([]byte(c.code))))
			}
		}
		if joined := strings.Join(got, " | "); joined != c.want {
			t.Errorf("%s of %q:\n got %s\nwant %s", c.operator, c.code, joined, c.want)
		}
	}
}

func TestFilters(t *testing.T) {
	for _, c := range []struct{ code, original, want string }{
		{"if (require.main === module) run(1)", "1", "main guard"},
		{"this.logger.warn(a + b)", "+", "logging"},
		{"console.log(a + b)", "+", ""},
		{"setTimeout(() => f(1), 50)", "50", "sleep or timeout"},
		{"setTimeout(() => f(1), 50)", "1", ""},
		{"f({ timeout: 5 })", "timeout: 5", "sleep or timeout"},
		{"fs.rmSync(clean(a))", "clean(a)", "destructive call"},
		{"exports.a = b", "exports.a = b", "only definition"},
		{"for (a of b) if (c) continue", "continue", "equivalent"},
		{"switch (a) { case b: break; case c: d }", "break;", ""},
		{"f(9) // diffcatch: ignore", "9", mutant.IgnoreComment},
	} {
		mutants, _ := scan("f.js", c.code)
		at := slices.IndexFunc(mutants, func(m mutant.Mutant) bool { return m.Original == c.original })
		if at < 0 || mutants[at].Ignored != c.want {
			t.Errorf("%s in %q: want %q among %+v", c.original, c.code, c.want, mutants)
		}
	}
}

func TestSymbols(t *testing.T) {
	mutants, _ := scan("f.tsx", "const A = 1; class B { c() { const d = 2 } e = () => <p>{3}</p> } exports.f = { g: () => { h(4) } }")
	var got []string
	for _, m := range mutants {
		if m.Operator == "number" {
			got = append(got, m.Symbol)
		}
	}
	if want := []string{"A", "B.c", "B.e", "f.g"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestProbesKeepTheMeaning(t *testing.T) {
	for _, c := range []struct{ source, original, want string }{
		{"a\nb?.c(1).d", "1", "a\nP(0); b?.c(1).d"},
		{"if (a) b(1)\nelse c", "1", "if (a) { P(0); b(1) }\nelse c"},
		{"a && delete b[1]", "1", "a && (P(0), delete b[1])"},
		{"const f = (a = 1) => {}", "1", "const f = (a = (P(0), 1)) => {}"},
		{"x: for (;a+b;) continue x", "+", "P(0); x: for (;a+b;) continue x"},
		{"a < b.length", "<", "P(0); ((a < b.length) !== (a <= b.length) && P(1), a < b.length)"},
		{"a < f()", "<", "P(0); a < f()"},
	} {
		mutants, _ := scan("f.js", c.source)
		mutants = slices.DeleteFunc(mutants, func(m mutant.Mutant) bool { return m.Original != c.original })
		probed := Probe(lang.Target{Path: "f.js", Source: []byte(c.source), Mutants: mutants}, &probe.Table{})
		if got := strings.ReplaceAll(string(probed), ProbeName, "P"); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestEndlessLoops(t *testing.T) {
	for loop, want := range map[string]bool{
		"for (; i <= max; i += step) f(i)":                 true,
		"for (; i <= max; i += step) step = -step":         false,
		"for (; i <= max; i += step) if (f(i)) break":      false,
		"for (; i < this.rows.length - 1; i += 2) f(i)":    true,
		"for (; i < this.rows.length; i += 2) i = next(i)": false,
		"for (; i < this.rows.count; i += 2) this.drop()":  false,
	} {
		mutants, _ := scan("f.js", loop)
		if at := slices.IndexFunc(mutants, func(m mutant.Mutant) bool { return m.Replacement == "-=" }); mutants[at].Spins != want {
			t.Errorf("%s: want it endless with -=: %t", loop, want)
		}
	}
}

func TestSyntaxCheckAgreesWithTheWholeFile(t *testing.T) {
	source := "import a from 'a'\nconst b = a ?? (c || 1)\nexport { b }\nexport function f(n) { if (n < 2) return -n; g(n ** 2) }\nh(b)\n"
	mutants, _ := scan("f.js", source)
	at := strings.Index(source, "n < 2")
	mutants = append(mutants, mutant.Mutant{Operator: "comparison", Start: at, End: at + 1, Replacement: "}"})
	mutants = append(mutants, mutant.Mutant{Operator: "written", Start: len(source) - 2, End: len(source) - 1, Replacement: "); let b"})
	check, broken := SyntaxCheck("f.js", []byte(source)), 0
	for _, m := range mutants {
		want := SyntaxError("f.js", m.Apply([]byte(source))) == nil
		if check(&m) != want {
			t.Errorf("%s: want sound: %t", m.Apply([]byte(source)), want)
		} else if !want {
			broken++
		}
	}
	if broken < 2 || broken == len(mutants) {
		t.Errorf("%d of %d are broken", broken, len(mutants))
	}
}
