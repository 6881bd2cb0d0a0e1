package catch

import (
	"fmt"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/value"
)

// A line that ends in «symbol» has a mutant, and one that starts with * is edited.
func TestEditedLinesFindTheirFunctions(t *testing.T) {
	for source, want := range map[string]string{
		"@cache\n*def a(\n    n,\n):\n    return n «a\ndef b():\n    return 1 «b":                             "a edited",
		"*LIMIT = re.compile(\n    X)\ndef a():\n    return LIMIT «a\ndef b():\n    return 1 «b":              "a by line 1",
		"*class C(Base):\n    def m(self):\n        return 1 «C.m\ndef b():\n    return 1 «b":                 "C.m by line 1",
		"func (v *V) Less(o V) bool {\n\tif v.n < o.n { «V.Less\n\t}\n*\tlog()\n}\n\nfunc b() {\n\tc() «b\n}": "V.Less edited",
		"var (\n*\tlimit = size\n)\n\nfunc a() int {\n\treturn limit «a\n}":                                   "a by line 2",
		"*import os\n*# why\nexport const a = (n) => {\n  return n «a\n};":                                    "",
	} {
		var lines, got []string
		var mutants []mutant.Mutant
		var edited []change.Line
		for i, line := range strings.Split(source, "\n") {
			line, symbol, marked := strings.Cut(line, " «")
			line, isEdited := strings.CutPrefix(line, "*")
			if lines = append(lines, line); marked {
				mutants = append(mutants, mutant.Mutant{Line: i + 1, Symbol: symbol})
			}
			if isEdited {
				edited = append(edited, change.Line{Number: i + 1, Text: line})
			}
		}
		s := newSheet([]byte(strings.Join(lines, "\r\n")), mutants)
		s.mark(edited)
		for _, f := range s.functions {
			if len(f.edited) > 0 {
				got = append(got, f.symbol+" edited")
			} else if f.cause != nil {
				got = append(got, fmt.Sprint(f.symbol, " by line ", f.cause.Number))
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q gives %q", source, got)
		}
	}
}

func TestFailuresBecomeQuestions(t *testing.T) {
	for failure, want := range map[string]string{
		"assert 3 == 2\n +  where 3 = page_count(20, 10)":           "altered: page_count(20, 10) returned 2, returns 3",
		"kv_test.go:9: Valid(\"a\") = false, want true":             `flipped: Valid("a") returned true, returns false`,
		"AssertionError: expected null to be 4 // Object.is":        "null: t got 4, gets null",
		"expect(received).toBe(expected)\nExpected: 1\nReceived: 2": "altered: t got 1, gets 2",
		"KeyError: 'id'": `crashes: t passed, fails with "KeyError: 'id'"`,
		"Failed: DID NOT RAISE <class 'ValueError'>": "accepts: t got an error, gets none",
	} {
		c := &assess.Catch{}
		(&project{}).describeTest(c, "t", 0, failure)
		if got := fmt.Sprintf("%s: %s %s, %s", c.Kind, c.Subject, c.Before, c.After); got != want {
			t.Errorf("%q gives %q", failure, got)
		}
	}
}

func TestSignaturesThatFit(t *testing.T) {
	a, b, c := value.Param{Name: "a"}, value.Param{Name: "b"}, value.Param{Name: "c"}
	for i, after := range [][]value.Param{{a, b}, {a, c}, {a, b, {Name: "c", Optional: true}}, {b, a}, {a}, {a, b, c}} {
		if got := fits([]value.Param{a, b}, after, false); got != (i < 3) {
			t.Errorf("(%s) fits: %v", listed(after), got)
		}
	}
}
