package mutate

import (
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

var everyLine = change.Lines{All: true}

func inFunction(body string) string {
	return "def f():\n    " + strings.ReplaceAll(body, "\n", "\n    ") + "\n"
}

func TestOperators(t *testing.T) {
	for _, c := range []struct{ operator, code, want string }{
		{"comparison", "a < b >= c", "a <= b >= c; a < b > c"},
		{"comparison", "a == b, a is  not b, a in b", "a != b, a is  not b, a in b; a == b, a is b, a in b; a == b, a is  not b, a not in b"},
		{"arithmetic", "a + b * c", "a - b * c; a + b / c"},
		{"arithmetic", "a //= b % c", "a /= b % c; a //= b * c"},
		{"arithmetic", "g(*a, **b), a @ b, -a", ""},
		{"and-or", "a and b or c", "a or b or c; a and b and c"},
		{"drop-not", "x = not a", "x = a"},
		{"number", "0xff, 1_000, 2.5, 1e3, 2j, 1e99", "256, 1_000, 2.5, 1e3, 2j, 1e99; 0xff, 1001, 2.5, 1e3, 2j, 1e99; " +
			"0xff, 1_000, 3.5, 1e3, 2j, 1e99; 0xff, 1_000, 2.5, 1001.0, 2j, 1e99"},
		{"boolean", "g(True)", "g(False)"},
		{"return-none", "return a, b", "return None"},
		{"return-none", "return (None)", ""},
		{"return-none", "return (yield)", ""},
		{"negate-condition", "if a.b: pass", "if not a.b: pass"},
		{"negate-condition", "while(a): pass", "while not (a): pass"},
		{"negate-condition", "[x if p or q else y for x in z if x < y]", "[x if not (p or q) else y for x in z if x < y]; [x if p or q else y for x in z if not (x < y)]"},
		{"delete-statement", "g(); x = y; x += y; del x", "pass; x = y; x += y; del x; g(); pass; x += y; del x; g(); x = y; pass; del x; g(); x = y; x += y; pass"},
		{"delete-statement", "raise E from e", "pass"},
		{"delete-statement", "for x in y: break", "for x in y: pass"},
		{"delete-statement", `"""Text."""; x: int; y = yield`, ""},
		{"drop-operand", "a and b and c", "b and c; a and c; a and b"},
		{"unwrap-call", "x = clean(a + b) * name.strip()", "x = (a + b) * name.strip(); x = clean(a + b) * name"},
		{"unwrap-call", "x = len(a), Path(a), g(a, b), g(*h(a, b)), g('text')", ""},
		{"unwrap-call", "x = [*sorted(a, key=b)]", "x = [*a]"},
		{"drop-keyword", "g(a=b, c=d)", "g(c=d); g(a=b)"},
		{"drop-keyword", "g(a=b)", "g()"},
		{"sibling-call", "min(a.startswith(b), floor(c))", "max(a.startswith(b), floor(c)); min(a.endswith(b), floor(c))"},
	} {
		source := []byte(inFunction(c.code))
		mutants, _ := Scan("f.py", source, everyLine)
		var got []string
		for _, m := range mutants {
			if m.Operator == c.operator && m.Ignored == "" {
				got = append(got, strings.TrimSpace(strings.TrimPrefix(string(m.Apply(source)), "def f():")))
			}
		}
		if joined := strings.Join(got, "; "); joined != c.want {
			t.Errorf("%s of %q:\n got %s\nwant %s", c.operator, c.code, joined, c.want)
		}
	}
}

// Each case names an edit that has to be generated, so that none passes for lack of a mutant.
func TestFilters(t *testing.T) {
	for _, c := range []struct{ source, original, filter string }{
		{"if __name__ == '__main__':\n    main(1)", "1", "main guard"},
		{"if __name__ == '__main__':\n    pass\nelse:\n    main(1)", "1", ""},
		{"x: Literal[1] = y", "1", "type annotation"},
		{"x: Literal[2] = 1", "1", ""},
		{"def f(a: int | None): ...", "|", "type annotation"},
		{"if t.TYPE_CHECKING:\n    X = A | B", "|", "type annotation"},
		{"T = TypeVar('T', covariant=True)", "True", "type annotation"},
		{"x = cast(A | B, y)", "|", "type annotation"},
		{inFunction("self.log.debug('%d', n * 100)"), "100", "logging"},
		{inFunction("logger.info('done')"), "logger.info('done')", "logging"},
		{"log = logging.getLogger(__name__)", "log = logging.getLogger(__name__)", "logging"},
		{inFunction("x = math.log(n * 100)"), "100", ""},
		{inFunction("catalog.error(100)"), "100", ""},
		{inFunction("await asyncio.sleep(5)"), "await asyncio.sleep(5)", "sleep or timeout"},
		{inFunction("get(url, timeout=30)"), ", timeout=30", "sleep or timeout"},
		{inFunction("get(url, 2, timeout=30)"), "2", ""},
		{"READ_TIMEOUT = 30", "30", "sleep or timeout"},
		{inFunction("timeout = deadline - now"), "-", ""},
		{inFunction("warn(text, stacklevel=2)"), "2", "tuning hint"},
		{inFunction("shutil.rmtree(root / name)"), "/", "destructive call"},
		{inFunction("shutil.rmtree(root)"), "shutil.rmtree(root)", ""},
		{inFunction("raise NotImplementedError"), "raise NotImplementedError", "placeholder"},
		{"LIMIT = f(a, b)", "LIMIT = f(a, b)", "only definition"},
		{"LIMIT = a\nLIMIT = b", "LIMIT = b", ""},
		{inFunction("if a is None: pass"), "a is None", "duplicate"},
		{inFunction("x = a + 0"), "+", "equivalent"},
		{inFunction("for x in y:\n    if x:\n        continue"), "continue", "equivalent"},
		{inFunction("for x in y:\n    if x:\n        continue\n    g()"), "continue", ""},
		{inFunction("x = 1  # Diffcatch: ignore, it is cosmetic"), "1", "ignore comment"},
		{inFunction("x = 1  # noqa # pragma: no mutate"), "1", "ignore comment"},
		{inFunction("x = 1, '# diffcatch: ignore'"), "1", ""},
		{inFunction("x = clean(a['\xe9'])"), "clean(a['\xe9'])", "not UTF-8"},
	} {
		mutants, _ := Scan("f.py", []byte(c.source), everyLine)
		at := slices.IndexFunc(mutants, func(m mutant.Mutant) bool { return m.Original == c.original })
		if at < 0 {
			t.Errorf("%q has no mutant of %q", c.source, c.original)
		} else if mutants[at].Ignored != c.filter {
			t.Errorf("in %q, %q is filtered as %q, want %q", c.source, c.original, mutants[at].Ignored, c.filter)
		}
	}
}

func TestOnlyChangedLinesAndTheirSymbols(t *testing.T) {
	source := "class A:\n    SIZE = 1\n    @cached(2)\n    def f(self):\n        return g(\n            3,\n            4)\n"
	mutants, _ := Scan("f.py", []byte(source), change.Lines{Numbers: []int{2, 3, 7}})
	var got []string
	for _, m := range mutants {
		got = append(got, m.Symbol+" "+m.Original)
	}
	if want := []string{"A.SIZE SIZE = 1", "A.SIZE 1", "A.f 2", "A.f 4"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGaps(t *testing.T) {
	source := "import os\nNAMES = {\n    'a': 'b',\n}\ndef broken(:\n    pass\ndef fine(n):\n    return n + 1\n"
	mutants, gaps := Scan("f.py", []byte(source), change.Lines{Numbers: []int{1, 3, 5, 8}})
	if len(gaps) != 2 || gaps[0].Line != 3 || gaps[0].Broken || gaps[1].Line != 5 || !gaps[1].Broken {
		t.Errorf("gaps: %+v", gaps)
	}
	if len(mutants) != 3 {
		t.Errorf("an error in one statement should not cost the others their mutants: %+v", mutants)
	}
}

func TestIDsOutlastEditsElsewhere(t *testing.T) {
	const function = "def f(a):\n    a += 1\n    a += 1\n"
	ids := func(source string) (all []string) {
		mutants, _ := Scan("f.py", []byte(source), everyLine)
		for _, m := range mutants {
			if m.Symbol == "f" {
				all = append(all, m.ID)
			}
		}
		return all
	}
	before, after := ids(function), ids("X = 1\n\n"+function)
	if !slices.Equal(before, after) || len(slices.Compact(slices.Sorted(slices.Values(before)))) != 6 {
		t.Errorf("before %v, after %v", before, after)
	}
}
