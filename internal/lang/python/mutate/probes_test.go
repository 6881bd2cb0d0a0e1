package mutate

import (
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// instrument puts probes in source for just those mutants that replace original.
func instrument(source, original string) (*File, *mutant.Mutant) {
	mutants, _ := Scan("f.py", []byte(source), everyLine)
	mutants = slices.DeleteFunc(mutants, func(m mutant.Mutant) bool { return m.Original != original })
	return Probe(lang.Target{Source: []byte(source), Mutants: mutants}, &probe.Table{{}}), &mutants[0]
}

func TestProbes(t *testing.T) {
	for _, c := range []struct{ source, original, want string }{
		{"x = a + b", "+", "x = (P(1, 1) or (a + b))"},
		{"if a: g()", "g()", "if a: P(1, 1); g()"},
		{"a < b", "<", `(P(1, 1) or ((P_left(2, a)) < (P_right(2, b, "<", "<=", 0, 0))))`},
		{"a == 5", "5", `(P_left(2, a)) == (P(1, 1) or ((P_right(2, 5, "==", "==", 0, 1))))`},
		{`x = "a" f"{n + m=}"`, "+", `x = (P(1, 1) or ("a" f"{n + m=}"))`},
		{"match x:\n  case 5: pass", "5", "match (P(1, 1) or (x)):\n  case 5: pass"},
		{"x = [*max(a, b)]", "max", "x = [*(P(1, 1) or (max(a, b)))]"},
	} {
		file, _ := instrument(c.source, c.original)
		short := strings.NewReplacer("__diffcatch__", "P", "__diffcatch_left__", "P_left", "__diffcatch_right__", "P_right")
		if got := short.Replace(string(file.Probed)); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestMutatedFunctionKeepsItsLinesAndClass(t *testing.T) {
	const call = "super().__init__(\n                x)"
	source := "import x\n\ntry:\n    class A(B):\n        @wraps\n        def __init__(self):\n            " + call + "\n        def g(self): ...\nfinally: pass\n"
	file, m := instrument(source, call)
	function, _ := file.Mutated(m)
	want := "if 1:\n    class A:\n        @wraps\n        def __init__(self):\n            pass\n            if 0: super()\n"
	if string(function.Module) != want || function.Blank != 2 || function.Line != 5 || function.Name != "__init__" {
		t.Errorf("got %q at line %d", function.Module, function.Line)
	}
	if lines := strings.Split(string(file.Aligned(m)), "\n"); !strings.Contains(lines[8], "def g") {
		t.Errorf("g has moved: %q", lines)
	}
}

func TestDefaultsAreInNoFunction(t *testing.T) {
	if file, m := instrument("def f(a=1): pass", "1"); file.InFunction(m) {
		t.Error("a default is evaluated at import, so swapping the function's code would not change it")
	}
}
