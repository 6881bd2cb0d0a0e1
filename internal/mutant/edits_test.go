package mutant

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

// editOf replaces the first place in source that has the original.
func editOf(source, original, replacement string) Mutant {
	start := strings.Index(source, original)
	line := 1 + strings.Count(source[:start], "\n")
	return Mutant{Path: "a.py", Line: line, Start: start, End: start + len(original), Original: original, Replacement: replacement}
}

func TestAnEditIsAppliedToACopy(t *testing.T) {
	source := []byte("if a < b:")
	if got := editOf(string(source), "<", "<=").Apply(source); string(got) != "if a <= b:" || string(source) != "if a < b:" {
		t.Errorf("%q has become %q", source, got)
	}
}

func TestAnEditIsDescribedOnOneShortLine(t *testing.T) {
	sixty := strings.Repeat("é", 60)
	for want, m := range map[string]Mutant{
		"`a < b` -> `a <= b`":           {Original: "a <\n\t b", Replacement: "a <= b"},
		"drop `a + b`":                  {Original: "a\n+ b"},
		"`1` -> `a + b`":                {Original: "1", Replacement: "a\n+ b"},
		"drop `strict=True`":            {Original: ", strict=True"},
		"drop `" + sixty + "`":          {Original: sixty},
		"`" + sixty[2:] + "…` -> `nil`": {Original: sixty + "x", Replacement: "nil"},
	} {
		if got := m.Describe(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnIDOutlastsEditsElsewhere(t *testing.T) {
	ids := func(source string, mutants ...Mutant) (all []string) {
		Identify(mutants, []byte(source))
		for _, m := range mutants {
			all = append(all, m.ID)
		}
		return all
	}
	const source, moved, edited = "x = a < b\n", "import os\n\n    x = a < b\r\n", "x = a < c\n"
	m := editOf(source, "<", "<=")
	// Saved reports hold ids, so they must not change between releases.
	twins := ids(source, m, m)
	if got := fmt.Sprint(twins, ids(moved, editOf(moved, "<", "<="))); got != "[9a6e35402d d1b4c4869f] [9a6e35402d]" {
		t.Error(got)
	}
	if twins[0] == ids(edited, m)[0] || twins[0] == ids(source, editOf(source, "<", ">"))[0] {
		t.Error("another edit has the same id")
	}
}

func TestBothWays(t *testing.T) {
	if got := BothWays("min", "max", "any", "all"); !maps.Equal(got, map[string]string{"min": "max", "max": "min", "any": "all", "all": "any"}) {
		t.Error(got)
	}
}

func TestPlusOne(t *testing.T) {
	for literal, want := range map[string]string{
		"0": "1", "1_000": "1001", "0xff": "256", "18446744073709551615": "18446744073709551616",
		"0.25": "1.25", "2.": "3.0", "1e3": "1001.0", "1_0.5": "11.5", "1e300": "", "2j": "",
	} {
		if got, ok := PlusOne(literal); ok != (want != "") || ok && got != want {
			t.Errorf("%s: got %s, %v", literal, got, ok)
		}
	}
}

func TestStepsCounter(t *testing.T) {
	for loop, want := range map[string]bool{
		"i < n; i++; sum += i":               true,
		"i < len(xs); i += 2; use(xs[i])":    true,
		"i < xs.length; ++i; use(i <= n)":    true,
		"i >= 0; i = i - 1; if (i == 2) f()": true,
		"ready(); i++; f()":                  false,
		"i < n; i += step; f()":              false,
		"i < n; j++; f()":                    false,
		"i < n; i = j + 1; f()":              false,
		"i < n; i++; if done { break }":      false,
		"i < n; i++; i = skip(i)":            false,
		"i < n; i++; n--":                    false,
		"i < n; i++; read(&i)":               false,
		"i < len(xs); i++; xs = xs[1:]":      false,
		"i < xs.length; i++; xs.pop()":       false,
	} {
		if parts := strings.SplitN(loop, "; ", 3); StepsCounter(parts[0], parts[1], parts[2]) != want {
			t.Errorf("%s: want %v", loop, want)
		}
	}
}

func TestFilterCommonKeepsTheFirstOfEachEdit(t *testing.T) {
	mutants := []Mutant{
		{End: 1, Replacement: "a", Ignored: "logging"}, {End: 1, Replacement: "a"}, {End: 1, Replacement: "a"},
		{End: 2, Replacement: "a"}, {End: 1, Replacement: "b"}, {End: 1, Replacement: "\xff"},
	}
	FilterCommon(mutants)
	for i, want := range []string{"logging", "", Duplicate, "", "", NotUTF8} {
		if mutants[i].Ignored != want {
			t.Errorf("mutant %d is ignored as %q", i, mutants[i].Ignored)
		}
	}
}

func TestDismisses(t *testing.T) {
	for comment, want := range map[string]bool{"# diffcatch: ignore": true, "// Pragma: no mutate, since": true, "# diffcatch: ignored": false, "# pragma: no cover": false} {
		if Dismisses([]byte(comment)) != want {
			t.Errorf("%s: want %v", comment, want)
		}
	}
}

func TestAWrittenEditIsNarrowedToWhatItChanges(t *testing.T) {
	const source = "def f():\n    x = 1\n    return price <= total\n"
	for _, c := range []struct{ original, replacement, want string }{
		{"x = 1\n    return price <= total", "x = 1\n    return price < total", "3 `<=` -> `<`"},
		{"price <= total", "price <= totals", "3 `total` -> `totals`"},
		{"price <= total", "price <= total + 1", "3 `total` -> `total + 1`"},
		{"price <= total", "not price <= total", "3 `price` -> `not price`"},
		{"price <= total", "price", "3 drop `<= total`"},
		{"price <= total", "price < sum", "3 `<= total` -> `< sum`"},
		{"x = 1", "x = 1", "2 `1` -> `1`"},
		{"x = 1", "", "2 drop `x = 1`"},
	} {
		m := editOf(source, c.original, c.replacement)
		m.Operator = Concern
		before := string(m.Apply([]byte(source)))
		if m.Narrow([]byte(source)); fmt.Sprint(m.Line, " ", m.Describe()) != c.want || string(m.Apply([]byte(source))) != before || !m.Written() {
			t.Errorf("%q: got %+v", c.replacement, m)
		}
	}
}

func TestConfined(t *testing.T) {
	const source = "a(BODY) b"
	for mutated, want := range map[string]bool{"a(X) b": true, "a(X) b\n": true, "c(X) b": false, "a(X) c": false} {
		if Confined([]byte(source), []byte(mutated), 2, 6, 3) != want {
			t.Errorf("%q: want %v", mutated, want)
		}
	}
}

func TestASampleTakesTheLowestIDOfEachStretch(t *testing.T) {
	var got string
	for _, m := range Sample([]Mutant{{ID: "b"}, {ID: "a"}, {ID: "c"}, {ID: "d"}}, 2) {
		got += m.ID
	}
	if got != "ac" {
		t.Error(got)
	}
	few := []Mutant{{Ignored: Duplicate}, {ID: "a"}}
	if sample := Sample(few, 5); len(sample) != 1 || few[0].Ignored == "" {
		t.Errorf("%v gives %v", few, sample)
	}
}
