package mutate

import (
	"context"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	lines "github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

var (
	positions = token.NewFileSet()
	config    = types.Config{Importer: importer.ForCompiler(positions, "gc", nil)}
)

func wholeFile(name string) lang.Changed {
	return lang.Changed{File: lines.File{Path: name, Lines: lines.Lines{All: true}}}
}

func scanAll(p *Package, name string) []mutant.Mutant {
	mutants, _ := p.Scan(context.Background(), name, wholeFile(name))
	return mutants
}

const head = `package p
import ("context"; "log"; "os"; "strings"; "time")
var _, _, _, _, _ = context.TODO, log.Print, os.Remove, strings.Cut, time.Now
type T struct{ A, B int }
var g func(int) (int, error)
func f(a, b int, s string, ok bool, err error) `

// scanFunction takes the results and the body of f.
func scanFunction(t *testing.T, rest string) (mutants []mutant.Mutant, source []byte) {
	name := filepath.Join(t.TempDir(), "p.go")
	source = []byte(head + rest)
	if err := os.WriteFile(name, source, 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := Load(positions, config, "p", []string{name}, os.ReadFile)
	if err != nil || !p.Sound {
		t.Fatalf("%s does not compile: %v", rest, err)
	}
	return scanAll(p, name), source
}

func TestOperators(t *testing.T) {
	for _, c := range []struct{ operator, code, want string }{
		{"comparison", "{ ok = a < b }", "{ ok = a <= b }"},
		{"arithmetic", "{ a *= a + b; s += s + s; b++ }", "{ a /= a + b; s += s + s; b++ } | { a *= a - b; s += s + s; b++ } | { a *= a + b; s += s + s; b-- }"},
		{"arithmetic", "{ p := &a; a = *p * 0 }", ""},
		{"number", "{ var x [2]int; _ = x[1]; _ = 0x0f }", "{ var x [2]int; _ = x[1]; _ = 16 }"},
		{"number", "{ switch a { case 1, 2: } }", "{ switch a { case 1, 3: } }"},
		{"boolean", "{ ok = true }", "{ ok = false }"},
		{"drop-not", "{ ok = !ok }", "{ ok = ok }"},
		{"return-zero", "(T, string, error) { return T{A: a}, s, err }", `(T, string, error) { return T{}, s, err } | (T, string, error) { return T{A: a}, "", err }`},
		{"return-zero", "int { x := a; return x }", "int { x := a; _ = x; return 0 }"},
		{"return-zero", "(int, error) { return g(a) }", "(int, error) { return 0, nil }"},
		{"drop-error", "(int, error) { return 0, err }", "(int, error) { return 0, nil }"},
		{"drop-error-check", "{ if err != nil { a = b } }", "{ if false { a = b } }"},
		{"drop-error-check", "{ if _, e := g(a); e != nil { a = b } }", "{ if _, e := g(a); e != nil && false { a = b } }"},
		{"negate-condition", "{ switch { case a < b, ok: } }", "{ switch { case !(a < b), ok: } } | { switch { case a < b, !ok: } }"},
		{"delete-statement", "{ x := b; a = x }", "{ x := b; if false { a = x } }"},
		{"delete-statement", "int { panic(s) }", ""},
		{"drop-defer", "{ defer g(a) }", "{  }"},
		{"drop-operand", "{ ok = ok && a < b }", "{ ok = a < b } | { ok = ok }"},
		{"unwrap-call", "{ s = strings.Repeat(s, len(s)) }", "{ s = s }"},
		{"drop-field", "{ _ = T{A: a, B: 0} }", "{ _ = T{B: 0} }"},
		{"sibling-call", "{ a = min(a, strings.Index(s, s)) }", "{ a = max(a, strings.Index(s, s)) } | { a = min(a, strings.LastIndex(s, s)) }"},
	} {
		mutants, source := scanFunction(t, c.code)
		var got []string
		for _, m := range mutants {
			if m.Operator == c.operator && m.Ignored == "" {
				got = append(got, string(m.Apply(source)[len(source)-len(c.code):]))
			}
		}
		if joined := strings.Join(got, " | "); joined != c.want {
			t.Errorf("%s of %q:\n got %s\nwant %s", c.operator, c.code, joined, c.want)
		}
	}
}

func TestFilters(t *testing.T) {
	for _, c := range []struct{ code, original, want string }{
		{"{ log.Print(a + b) }", "+", "logging"},
		{"{ log.Fatal(s) }", "log.Fatal(s)", ""},
		{"{ time.Sleep(5 * time.Second) }", "5", "sleep or timeout"},
		{"{ const readTimeout = 7 }", "7", "sleep or timeout"},
		{"{ _ = make([]int, a, 8) }", "8", "tuning hint"},
		{"{ _ = make([]int, 8) }", "8", ""},
		{"{ os.Mkdir(s, 0o755) }", "0o755", "tuning hint"},
		{"{ os.RemoveAll(strings.TrimSpace(s)) }", "strings.TrimSpace(s)", "destructive call"},
		{"{ for ok { if a < b { continue } } }", "continue", "equivalent"},
		{"{ for ok { if a < b { continue }; a = b } }", "continue", ""},
		{"{ a = 9 // diffcatch: ignore\n}", "9", mutant.IgnoreComment},
	} {
		mutants, _ := scanFunction(t, c.code)
		at := slices.IndexFunc(mutants, func(m mutant.Mutant) bool { return m.Original == c.original })
		if at < 0 || mutants[at].Ignored != c.want {
			t.Errorf("%s in %q: want %q among %+v", c.original, c.code, c.want, mutants)
		}
	}
}

func TestWhichLoopsSpin(t *testing.T) {
	for code, want := range map[string]bool{
		"{ for i := 0; i < len(s); i++ { a = b } }":              true,
		"{ for i := 0; i < a; i++ { a = b } }":                   false,
		"{ for i := 0; i < a; i++ { if ok { break } } }":         false,
		"{ for i := 0; i < a; i++ { i += b } }":                  false,
		"{ for i := int8(0); i < 9; i++ { a = b } }":             false,
		"{ for i := 0; i < a; i++ { func(*int) {}(&i) } }":       false,
		"{ i := 0; for i < a { if ok { i++ } else { b = a } } }": false,
	} {
		mutants, _ := scanFunction(t, code)
		if m := mutants[slices.IndexFunc(mutants, func(m mutant.Mutant) bool { return m.Original == "++" })]; m.Spins != want {
			t.Errorf("%s: want %v", code, want)
		}
	}
}

func loadStandard(t *testing.T, path string) (p *Package, names []string) {
	listed, err := build.Import(path, "", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range listed.GoFiles {
		names = append(names, filepath.Join(listed.Dir, name))
	}
	if p, err = Load(positions, config, path, names, os.ReadFile); err != nil {
		t.Fatal(err)
	}
	return p, names
}

func TestAFunctionIsCheckedAsItsPackageWouldBe(t *testing.T) {
	p, _ := loadStandard(t, "encoding/csv")
	refused := 0
	for _, f := range p.files {
		ast.PreorderStack(f.File, nil, func(n ast.Node, above []ast.Node) bool {
			s := site{f, append(slices.Clone(above), n)}
			for _, op := range operators {
				if len(above) == 0 || s.outermostFunction() == nil {
					break
				}
				for _, c := range slices.Concat(op.propose(s)...) {
					if quick := f.checkerFor(s.outermostFunction())(c); quick != f.checkPackageWith(c) {
						t.Errorf("%s: %q is taken for %d", positions.Position(c.from), c.with, quick)
					} else if quick == invalid {
						refused++
					}
				}
			}
			return true
		})
	}
	if refused == 0 {
		t.Error("no change was refused")
	}
}

// Go's own packages have more kinds of code than a table would: labels, gotos, generics, type switches and the rest.
func TestSwitchedSourceCompiles(t *testing.T) {
	for _, path := range []string{"text/template/parse", "regexp/syntax", "slices", "encoding/csv"} {
		p, names := loadStandard(t, path)
		shim, _ := parser.ParseFile(positions, "shim", "package "+p.types.Name()+"; var diffcatchActive uint32; var diffcatchHit func(uint64) int", 0)
		files, found, switched := []*ast.File{shim}, 0, 0
		for _, name := range names {
			source, _ := os.ReadFile(name)
			if mutants := scanAll(p, name); len(mutants) > 0 {
				const most = 400
				sample := mutant.Sample(mutants, most)
				instrumented := p.Instrument(lang.Target{Source: source, Mutants: sample}, &probe.Table{{}})
				source, found, switched = instrumented.Switched, found+len(sample), switched+len(instrumented.Switches)
			}
			file, err := parser.ParseFile(positions, name, source, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, file)
		}
		if _, err := config.Check(path, positions, files, nil); err != nil || switched < found*9/10 {
			t.Errorf("%s: %d of %d mutants have a switch: %v", path, switched, found, err)
		}
	}
}
