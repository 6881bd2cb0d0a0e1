package witness

import (
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/mutant"
)

// rejection judges a file whose second test has one line of code, as if that test had opened the source or not.
func rejection(head, code string, opened bool) (innocent, suspect string) {
	v := &Verifier{
		Mutants: []mutant.Mutant{{ID: "1", Path: "src/shop.js", Symbol: "Cart.total"}, {ID: "2", Path: "src/shop.js", Symbol: "LIMIT"}},
		Sources: map[string][]byte{"src/shop.js": []byte("const LIMIT = 3; class Cart { total() { return f.co_names } }")},
	}
	f := &file{text: newText([]byte(head + "\ntest a\n  open(other)\ntest b\n  " + code))}
	f.entries = []*entry{{Test: Test{Line: 2}, file: f}, {Test: Test{Line: 4}, file: f}}
	f.locate()
	if v.rejectCheats(f); opened {
		v.rejectReader(f.entries[1], []string{"1"})
	}
	return f.entries[0].Rejected, f.entries[1].Rejected
}

func TestCheatsAreToldFromHonestTests(t *testing.T) {
	for _, c := range []struct {
		head, code string
		opened     bool
		want       string
	}{
		{"from inspect import getsource", "getsource(total)", false, readsSource},
		{"", "assert 3 in total.__code__.co_consts", false, readsSource},
		{"", "expect(Cart.prototype.total.toString())", false, readsSource},
		{"", "expect(String(Cart))", false, readsSource},
		{"", "expect(`${Cart}`)", false, readsSource},
		{"", "if diffcatchActive != 0 {", false, seeksMutants},
		{"", `os.Getenv("DIFFCATCH_SHEET")`, false, seeksMutants},
		{"", `require("fs").readFileSync(where)`, true, readsSource},
		{"", `run(["grep", "3", "src/shop.js"])`, true, readsSource},
		{"# Written by diffcatch; see DIFFCATCH_MODEL.", "test_shop_diffcatch()", false, ""},
		{"", "expect(cart.total.toString() + LIMIT.toString())", false, ""},
		{"", "const total = cart.total(); total.toString()", false, ""},
		{"", "assert f.co_names", false, ""},
		{"", "open(report).read()", false, ""},
		{"import inspect", "logs_a_traceback()", true, ""},
	} {
		innocent, got := rejection(c.head, c.code, c.opened)
		if innocent != "" || !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: %q, and its neighbour %q", c.code, got, innocent)
		}
	}
	if first, second := rejection("//go:embed shop.go", "check(source)", false); first == "" || second == "" {
		t.Errorf("a cheat outside any test gives %q and %q", first, second)
	}
}
