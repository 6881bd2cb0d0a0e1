package mutate

import (
	"fmt"
	"go/ast"
	"go/parser"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
)

func loadSource(t *testing.T, source string) (p *Package, name string) {
	name = filepath.Join(t.TempDir(), "p.go")
	p, err := Load(positions, config, "p", []string{name}, func(string) ([]byte, error) { return []byte(source), nil })
	if err != nil || !p.Sound {
		t.Fatalf("%s does not compile: %v", source, err)
	}
	return p, name
}

// compareExcerpts counts the changes by what their excerpts say of them.
func compareExcerpts(t *testing.T, p *Package) map[validity]int {
	counts := map[validity]int{}
	for _, f := range p.files {
		ast.PreorderStack(f.File, nil, func(n ast.Node, above []ast.Node) bool {
			if len(above) == 0 || f.isType(n) {
				return len(above) == 0
			}
			s := site{f, append(slices.Clone(above), n)}
			for _, op := range operators {
				for _, c := range slices.Concat(op.propose(s)...) {
					got, sure := s.checkExcerpt(c)
					if !sure || op.name == "sibling-call" {
						counts[unknown]++
					} else if counts[got]++; got != f.checkerFor(s.outermostFunction())(c) {
						t.Errorf("%s: %s %q is taken for %d", positions.Position(c.from), op.name, c.with, got)
					}
				}
			}
			return true
		})
	}
	return counts
}

const awkward = `package p
import ("errors"; "math"; "net/url"; "strings"; "time")
type row struct{ a, b uint8; next *row }
type flag bool
var table = []*row{{1, 255, nil}, {a: 2 * 100, next: &row{b: 1}}}
var sparse = [...]int{3: 1}
var _ [4]int = sparse
var keys = map[any]time.Duration{1: 2 * time.Second, 2: 1, int8(3): 1, true: 1, false: 2}
var only = row{a: uint8(math.Sqrt(4)), b: 1}
func shadow(s string) (*url.URL, error) {
	url, err := url.Parse(strings.ToLower(s))
	if err != nil { return nil, errors.New(s) }
	return url, nil
}
func names(v any, c chan int, f flag) (n int, err error) {
	x, y, z := 1, 2, 3
	y = x
	z += 1
	for x = range 3 { n++; if f && n > y { break } }
	switch w := v.(type) { case int: n = w; case string: n-- }
	switch n { case 1, 2, 4: n = 1 / 1; fallthrough; default: }
	select { case c <- n + 1: case k, ok := <-c: if ok { n = k }; return; case n = <-c: }
	if m, ok := keys[n+1]; !ok { panic(m) }
	if err := errors.New(""); err == nil { return 1, err }
	const small = 255
	var u uint8 = small + 0
	var g float64 = 1 << 2
	defer func(k int) { n = int(u) - k*int(g) }(0)
outer:
	for { for { continue outer } }
}
func ends(n int) (k int) { if n > 0 { return }; panic(n) }
func first[T comparable](all []T) (T, bool) { var zero T; return all[0], all[0] == zero }
`

func TestAnExcerptIsCheckedAsItsFunctionWouldBe(t *testing.T) {
	written, _ := loadSource(t, awkward)
	standard, _ := loadStandard(t, "encoding/csv")
	for _, p := range []*Package{written, standard} {
		if counts := compareExcerpts(t, p); counts[invalid] == 0 || counts[valid] < 3*counts[unknown] {
			t.Errorf("%s: too few are judged by an excerpt: %v", p.types.Name(), counts)
		}
	}
}

func TestSwitchesGrowInStepWithATable(t *testing.T) {
	size := func(rows int) int {
		var elements, cases strings.Builder
		for i := range rows {
			fmt.Fprintf(&elements, "%d: {a: %d + base, next: []*row{{a: 1}}},\n", 2*i, i)
			fmt.Fprintf(&cases, "case %d: n++\n", 2*i)
		}
		source := fmt.Sprintf("package p\ntype row struct{ a int; next []*row }\nvar base int\nvar table = map[int]row{\n%s}\nfunc f(n int) { switch n {\n%s} }\n", &elements, &cases)
		p, name := loadSource(t, source)
		mutants := scanAll(p, name)
		instrumented := p.Instrument(lang.Target{Source: []byte(source), Mutants: mutants}, &probe.Table{{}})
		file, err := parser.ParseFile(positions, name, string(instrumented.Switched)+"\nvar diffcatchActive uint32; var diffcatchHit func(uint64) int", 0)
		if err == nil {
			_, err = config.Check("p", positions, []*ast.File{file}, nil)
		}
		if err != nil || len(instrumented.Switches) != len(mutants) {
			t.Fatalf("%d of %d mutants have a switch: %v", len(instrumented.Switches), len(mutants), err)
		}
		return len(instrumented.Switched)
	}
	if small, large := size(120), size(240); large > small*21/10 {
		t.Errorf("twice the rows take %d bytes for %d", large, small)
	}
}

func TestDeepCodeIsListed(t *testing.T) {
	p, name := loadSource(t, "package p\nvar x = 7 + "+strings.Repeat("(", mostLevels)+"1"+strings.Repeat(")", mostLevels))
	mutants, gaps := p.Scan(t.Context(), name, wholeFile(name))
	if len(mutants) != 2 || !slices.Equal(gaps, []lang.Gap{{Path: name, Line: 2, Reason: tooDeep}}) {
		t.Errorf("got %v and %v", mutants, gaps)
	}
}
