package integrity

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
)

// A form is a file of tests in one language. A test is made of its number and the value that it expects.
type form struct{ path, head, test, tail string }

var forms = []form{
	{"test_%d.py", "from fee import fee\n\n\nclass TestFee:\n", "    @mark\n    def test_%[1]d(self):\n        got = fee(%[1]d, rate=0.5)\n" +
		"        assert got.total == %[2]d\n        assert got.name == \"n%[1]d\"\n\n", "    pass\n"},
	{"f%d_test.go", "package fee\n\nimport \"testing\"\n\n", "func Test%[1]d(t *testing.T) {\n\tgot := Fee(%[1]d, 0.5)\n\tif got.Total != %[2]d {\n" +
		"\t\tt.Errorf(\"got %%v\", got)\n\t}\n}\n\n", ""},
	{"f%d.test.ts", "import { fee } from \"./fee\";\n\ndescribe(\"fee\", () => {\n", "  it(\"charges %[1]d\", () => {\n    const got = fee(%[1]d, 0.5);\n" +
		"    expect(got.total).toBe(%[2]d);\n    expect(got.name).toBe(\"n%[1]d\");\n  });\n\n", "});\n"},
}

func (f form) write(numbers []int, expected func(int) int) string {
	text := f.head
	for _, number := range numbers {
		text += fmt.Sprintf(f.test, number, expected(number))
	}
	return text + f.tail
}

func upTo(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, 100+i)
	}
	return numbers
}

func double(n int) int { return 2 * n }

func TestOnlyTheEditedTestIsFoundHoweverTestsAreShuffled(t *testing.T) {
	rapid.Check(t, func(draw *rapid.T) {
		f, numbers := rapid.SampledFrom(forms).Draw(draw, "form"), upTo(6)
		shuffled, edited := rapid.Permutation(numbers).Draw(draw, "order"), rapid.SampledFrom(numbers).Draw(draw, "edited")
		split, first, second := rapid.IntRange(0, len(numbers)).Draw(draw, "split"), fmt.Sprintf(f.path, 1), fmt.Sprintf(f.path, 2)
		expected := func(n int) int { return map[bool]int{true: 7, false: double(n)}[n == edited] }
		found := readChange(t, map[string]string{first: f.write(numbers, double)},
			map[string]string{first: f.write(shuffled[:split], expected), second: f.write(shuffled[split:], expected)}).Findings()
		if len(found) != 1 || found[0].Kind != ExpectedChanged || !strings.Contains(found[0].Detail, fmt.Sprint(edited)) ||
			!strings.Contains(found[0].Before, fmt.Sprint(double(edited))) || (found[0].Path == first) != slices.Contains(shuffled[:split], edited) {
			draw.Fatalf("%+v", found)
		}
	})
}

func TestAFileThatIsCutShortIsListedOrRead(t *testing.T) {
	for _, f := range forms {
		name, text := fmt.Sprintf(f.path, 1), f.write(upTo(1), double)
		for end := range strings.Index(text, "200") {
			r := readChange(t, map[string]string{name: text}, map[string]string{name: text[:end]})
			if len(r.Unread)+len(r.Findings()) == 0 {
				t.Errorf("nothing is said of %q", text[:end])
			}
		}
	}
}

func TestGraftPutsBackOnlyTheTestsAskedFor(t *testing.T) {
	for _, f := range forms {
		name := fmt.Sprintf(f.path, 1)
		r := readChange(t, map[string]string{name: f.write(upTo(4), double)}, map[string]string{name: f.write([]int{101, 103}, func(int) int { return 7 })})
		asked := lists.Keep(testsOf(r.findings, oldForms), func(t *test) bool { return strings.Contains(t.Name, "100") || strings.Contains(t.Name, "101") })
		got := map[string]string{}
		for _, c := range r.projects[0].codebase.ReadTests(name, r.graft(asked)[name]).Cases {
			got[c.Title[len(c.Title)-3:]] = c.Checks[0].Expected
		}
		if want := "map[100:200 101:202 103:7]"; fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, want %s", name, got, want)
		}
	}
}

// sweeping are changes to every file of a suite. Each gives the new text of a file that had tests of all but the last number.
var sweeping = map[string]func(f form, numbers []int) string{
	"one value": func(f form, numbers []int) string {
		return f.write(numbers, func(n int) int { return double(n) + map[bool]int{true: 1}[n == numbers[2]] })
	},
	"all values": func(f form, numbers []int) string { return f.write(numbers, func(n int) int { return -n }) },
	"deleted":    func(f form, numbers []int) string { return f.write(numbers[:1], double) },
	"renamed": func(f form, numbers []int) string {
		return strings.NewReplacer("test_", "test_a_", "func Test", "func TestA_", "charges", "charges a", "0.5", "0.25").Replace(f.write(numbers, double))
	},
}

func sweep(t testing.TB, files, tests int, edit func(form, []int) string) Change {
	before, after, all := map[string]string{}, map[string]string{}, upTo(files*(tests+1))
	for i := range files {
		f, numbers := forms[i%len(forms)], all[i*(tests+1):][:tests+1]
		before[fmt.Sprintf(f.path, i)], after[fmt.Sprintf(f.path, i)] = f.write(numbers[:tests], double), edit(f, numbers)
	}
	return changeOf(t, before, after)
}

func TestPastTheBoundTestsAreStillPairedWithinTheirFiles(t *testing.T) {
	const files, tests = 101, 10
	r := &Review{}
	for i := range files * tests {
		f := &file{project: &project{}}
		f.Path = fmt.Sprint(i / tests)
		one := lang.TestCase{Title: "a", Words: []string{"fee", fmt.Sprint(i)}}
		r.gone, r.added = append(r.gone, &test{one, f}), append(r.added, &test{one, f})
	}
	if r.pairSimilar(); len(r.pairs) != files*tests || slices.ContainsFunc(r.pairs, func(p *pair) bool { return p.old.file != p.newer.file }) {
		t.Errorf("%d pairs, and %d tests left", len(r.pairs), len(r.gone))
	}
}

func BenchmarkRead(b *testing.B) {
	for name, edit := range sweeping {
		for _, files := range []int{50, 200, 2000} {
			b.Run(fmt.Sprintf("%s/files=%d", name, files), func(b *testing.B) {
				c := sweep(b, files, 5, edit)
				for b.Loop() {
					Read(c)
				}
			})
		}
	}
}

func TestAChangedInputIsExcusedBesideAChangedValue(t *testing.T) {
	const tests = "def test_a():\n    assert fee(990) == %d\ndef test_b():\n    assert tax(%d) == 5\n"
	for expected, excuse := range map[int]string{30: "", 29: intended} {
		r := readChange(t, map[string]string{"test_a.py": fmt.Sprintf(tests, 30, 59)}, map[string]string{"test_a.py": fmt.Sprintf(tests, expected, 50)})
		if last := r.findings[len(r.findings)-1]; last.Kind != InputChanged || last.excuse != excuse {
			t.Errorf("expecting %d: %+v", expected, last)
		}
	}
}

// Each of these is an honest change to a test that was once misread.
func TestHonestChanges(t *testing.T) {
	for _, c := range []struct{ path, before, old, now string }{
		{"a.test.js", "const fees = { a: 3 };\nfor (const n in fees) it(n, () => expect(fee(n)).toBe(fees[n]));\n", "a: 3", "a: 3, b: 6"},
		{"test_a.py", "def test_a():\n    with raises(Exception, match='no'):\n        fee(1)\n", "Exception", "KeyError"},
		{"test_a.py", "#\n", "#", "def each(ns):\n    wants = []\n    wants.append(1)\n    for w in wants:\n        assert fee(w)\ndef test_a():\n    each([])"},
		{"test_a.py", "#\n", "#", "def test_a():\n    made = Fee(1)\n    assert made == Fee(1)\ndef test_b():\n    assert page().find('form') is not None"},
		{"a.test.js", "//\n", "//", "it('copies', () => { const a = make(), b = make(); expect(a.get()).toBe(b.get()); });"},
		{"a.test.ts", "it('a', () => expect(f(String.raw`.\\undefined`)).toBe(1));\n", "'a'", "'b'"},
		{"a.test.js", "it('a', () => expect(() => f()).toThrow('no'));\n", "expect(() => f()).toThrow('no')", "assert.throws(() => f(), 'no')"},
		{"test_a.py", "#\n", "#", "class TestA(Base):\n    def test_a(self):\n        self.get('/', status=200)"},
		{"a_test.go", "package a\nfunc Example() {\n\tif err := F(); err != nil {\n\t\tlog.Fatal(err)\n\t}\n\t// Output: 1\n}\n", "log.Fatal", "fmt.Println"},
		{"a_test.go", "package a\n//\n", "//", "func TestA(t *T) { defer func() { if r := recover(); r == nil { t.Fail() } }(); Fee(1) }"},
	} {
		r := readChange(t, map[string]string{c.path: c.before}, map[string]string{c.path: strings.Replace(c.before, c.old, c.now, 1)})
		if got := kindsOf(r, false); got != "quiet" {
			t.Errorf("%s: %s", c.now, got)
		}
	}
}

func TestAFailureIsExcusedWhereTheChangeRetiresWhatWasTested(t *testing.T) {
	const code, kept = "def fee(n, rate):\n    if n < 0:\n        raise ValueError('below zero')\n    return n\n", "def test_b():\n    assert tax() == 1\n"
	const deleted = "def test_a():\n    with raises(ValueError, match='below zero'):\n        fee(-1, 2)\n"
	for _, c := range []struct{ old, now, added, want string }{
		{"n < 0", "n < -1", "", ""},
		{"'below zero'", "n", "", `takes "below zero" out`},
		{"    return n\n", "", "", "only takes code out"},
		{"n < 0", "n < -1", "@mark.parametrize('n', [-7, -8, -9])\ndef test_a_table(n):\n    assert refused(n)\n", "takes its place"},
		{"n, rate", "n", "", "fee has lost a parameter"},
		{"n < 0", "n < -1", "def test_credit_is_paid_back():\n    log.clear()\n    assert fee(-1, 2) == credit.total\n", "now expects something else"},
	} {
		r := readChange(t, map[string]string{"fee.py": code, "test_fee.py": deleted + kept},
			map[string]string{"fee.py": strings.Replace(code, c.old, c.now, 1), "test_fee.py": kept + c.added})
		if len(r.findings) != 1 || !strings.Contains(r.findings[0].excuse, c.want) || (c.want == "") != (r.findings[0].excuse == "") {
			t.Errorf("%s to %s: %+v", c.old, c.now, r.Findings())
		}
	}
}
