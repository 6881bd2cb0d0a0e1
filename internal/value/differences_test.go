package value

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func text(s string) *Value              { return &Value{Kind: Text, Text: s} }
func number(kind Kind, s string) *Value { return &Value{Kind: kind, Text: s} }
func of(kind Kind, items ...*Value) *Value {
	return &Value{Kind: kind, Items: items}
}
func result(v *Value) []*Value { return []*Value{v.Named(Result)} }

func TestTheCheapestDifference(t *testing.T) {
	one, two, unknown := number(Int, "1"), number(Int, "2"), &Value{Kind: Opaque}
	page := strings.Repeat("<p>same</p>\n", 30)
	raised := func(kind Kind, name, message string) *Value { return &Value{Kind: kind, Type: name, Text: message} }
	for name, c := range map[string]struct {
		a, b   *Value
		aspect Aspect
		// want is the text of the value in question, or the part that is looked for. It is "-" if there is no difference.
		want string
	}{
		"numbers":              {one, two, Equals, "1"},
		"a whole small list":   {of(List, one, one), of(List, one, two), Equals, ""},
		"beside an unknown":    {of(List, unknown, one), of(List, two, two), Equals, "1"},
		"only an unknown":      {of(List, unknown), of(List, two), 0, "-"},
		"rounding":             {number(Float, "0.30000000000000004"), number(Float, "0.3"), 0, "-"},
		"1 and 1.0":            {one, number(Float, "1.0"), HasType, "1"},
		"a map's order":        {of(Map, one, one, two, two), of(Map, two, two, one, one), 0, "-"},
		"a line of a page":     {text(page + "<b>3 left</b>\n"), text(page + "<b>4 left</b>\n"), Contains, "<b>3 left</b>"},
		"an added line":        {text(page), text(page + "<hr>\n"), Lacks, "<hr>"},
		"an object's view":     {of(Object, one.Named("a"), two.Named("b")), of(Object, one.Named("b"), one.Named("a")), Equals, "2"},
		"public before hidden": {of(Object, one.Named("a!"), two.Named("b")), of(Object, two.Named("a!"), one.Named("b")), Equals, "2"},
		"a view not looked at": {of(Object, one.Named("a")), of(Object), 0, "-"},
		"an error that goes":   {raised(Raised, "E", "no"), one, HasType, "no"},
		"another message":      {raised(Raised, "E", "too low"), raised(Raised, "E", "too high"), Contains, "too low"},
		"a crash that goes":    {raised(Crashed, "E", "nil"), one, 0, "-"},
		"a new crash":          {one, raised(Crashed, "E", "nil"), Equals, "1"},
	} {
		found, got, aspect := Differences(result(c.a), result(c.b)), "-", Aspect(0)
		if len(found) > 0 {
			if got, aspect = found[0].Part, found[0].Aspect; got == "" {
				got = found[0].Want().Text
			}
		}
		if got != c.want || aspect != c.aspect {
			t.Errorf("%s: got aspect %d of %q", name, aspect, got)
		}
	}
}

// listed reads like "equals result[0], contains result[] low".
func listed(found []Difference) string {
	var all []string
	for _, d := range found {
		aspect := []string{Equals: "equals", HasLength: "length", HasType: "type", Contains: "contains", Lacks: "lacks", Exists: "exists"}[d.Aspect]
		all = append(all, strings.TrimSpace(fmt.Sprintf("%s %s%v %s", aspect, strings.TrimPrefix(d.Root.Key, Result), d.Path, d.Part)))
	}
	return strings.Join(all, ", ")
}

func TestAllDifferencesFromTheCheapest(t *testing.T) {
	one, two, large := whole(1), whole(2), count(30)
	deep := func(items ...*Value) *Value { return of(List, of(List, of(List, of(List, items...)))) }
	date := func(items ...*Value) *Value { return &Value{Kind: Call, Text: "date", Items: items} }
	sentence := func(word string) string {
		return "The quick brown fox jumps over the " + word + " dog and runs on through the dark and endless forest.\n"
	}
	page := strings.Repeat("<p>same</p>\n", 30)
	views := of(Object, opaque.Named("a"), null.Named("b"), large.Named("c"), one.Named("d!"), one.Named("e"), one.Named("f"), one.Named("g"))
	for name, c := range map[string]struct {
		a, b *Value
		want string
	}{
		"a small list":             {of(List, one, one), of(List, one, two), "equals [], equals [1]"},
		"a large one":              {large, large.Put([]int{3}, one), "equals [3]"},
		"early items first":        {large, large.Put([]int{9}, text("x")).Put([]int{0}, one), "equals [0], equals [9], type [9]"},
		"a shorter one":            {large, count(29), "equals [29], length []"},
		"a longer one":             {large, count(31), "length []"},
		"another kind":             {large, text("x"), "type []"},
		"a map's value":            {of(Map, one, large, two, one), of(Map, two, two, one, large), "equals [3]"},
		"a key too large to write": {of(Map, large, one), of(Map, large, two), ""},
		"a field that is gone":     {of(Record, large.Named("a"), one.Named("b")), of(Record, large.Named("a")), "equals [1], length []"},
		"deep down":                {deep(large, one, one), deep(large, two, two), "equals [0 0 0 1], equals [0 0 0 2]"},
		"a call is one literal":    {date(one, two), date(one, one), "equals []"},
		"even against a number":    {date(one), one, "equals []"},
		"or if it is large":        {date(large), date(count(31)), ""},
		"null has no type":         {null, one, "equals []"},
		"an unknown":               {one, opaque, ""},
		"a subclass of a number":   {of(Object, one.Named(Itself)), two, "equals [0], type []"},
		"another error":            {failure(Raised, "E", "no"), failure(Raised, "F", "no"), "type []"},
		"an error's view":          {failure(Raised, "E", "no", one.Named("code")), failure(Raised, "E", "no", two.Named("code")), "equals [0]"},
		"a longer message":         {failure(Raised, "E", "no"), failure(Raised, "E", "no way"), ""},
		"a short text":             {text("on"), text("off"), "equals [], contains [] on, lacks [] off"},
		"a word of a long line": {
			text(page + sentence("lazy")), text(page + sentence("busy")), "contains []  over the lazy dog and, lacks []  over the busy dog and",
		},
		"two words of one": {
			text(page + "one" + sentence("lazy")), text(page + "two" + sentence("busy")),
			"contains []  the lazy dog and runs, contains [] oneThe quick brown fox jumps, lacks []  the busy dog and runs, lacks [] twoThe quick brown fox jumps",
		},
		"a line that has only moved": {text(page + "a\n\nb\n"), text(page + "b\na\n"), ""},
		"a whole line before a scrap": {
			text(page + sentence("lazy") + "  Total to pay, with tax: 3 EUR\n"), text(page + sentence("busy") + "  Total to pay, with tax: 4 EUR\n"),
			"contains [] Total to pay, with tax: 3 EUR, contains [] with tax: 3 EUR, contains []  over the lazy dog and, " +
				"lacks [] with tax: 4 EUR, lacks []  over the busy dog and, lacks [] Total to pay, with tax: 4 EUR",
		},

		"null, where there is now an error": {null, failure(Raised, "E", ""), "equals []"},
		"a large list that is now null":     {large, null, "length []"},
		"a long text that is":               {text(strings.Repeat("same\n", 50)), null, "contains [] same, contains [] same"},
		"an object that is":                 {views, null, "equals [4], equals [5], equals [3], exists []"},
		"a large call that is":              {date(one, large), null, "exists []"},
	} {
		if got := listed(Differences(result(c.a), result(c.b))); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestDifferencesAmongTheThingsSeen(t *testing.T) {
	one, two, refusal := whole(1), whole(2), failure(Raised, "E", "no")
	seen := func(values ...*Value) (all []*Value) {
		for i, v := range values {
			all = append(all, v.Named([]string{Result, Receiver, "1"}[i]))
		}
		return all
	}
	for name, c := range map[string]struct {
		a, b []*Value
		want string
	}{
		"the result first":             {seen(one, one, one), seen(two, two, two), "equals [], equals 0[], equals 1[]"},
		"what is gone comes last":      {seen(one, one, one), append(seen(one), two.Named("1")), "equals 1[], equals 0[]"},
		"nothing after an error":       {seen(refusal, one), seen(refusal, two), ""},
		"nor after a crash":            {seen(one, failure(Crashed, "E", ""), one), seen(one, one, two), ""},
		"a run that has shown nothing": {seen(one), nil, ""},
	} {
		if got := listed(Differences(c.a, c.b)); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestHugeValuesGiveFewAndShortChecks(t *testing.T) {
	if found := Differences(result(count(1000)), result(count(1000).Holding(count(1001).Items[1:]...))); len(found) < 10 || len(found) > 70 {
		t.Errorf("%d checks on a list", len(found))
	}
	var lines strings.Builder
	for i := range 100 {
		fmt.Fprintf(&lines, "line %d %s\n", i, strings.Repeat("x", 200*(i%2)))
	}
	found := Differences(result(text(lines.String())), result(text("")))
	for _, d := range found {
		if len(found) > 5 || len(d.Part) > 120 {
			t.Fatalf("%d checks on a text: %s", len(found), listed(found))
		}
	}
}

func trees(depth int) *rapid.Generator[*Value] {
	return rapid.Custom(func(t *rapid.T) *Value {
		v := &Value{Kind: rapid.SampledFrom([]Kind{Null, Int, Text, Opaque, Raised, Crashed, List, Object}).Draw(t, "kind")}
		if v.Is(Int, Text, Raised) {
			v.Text = rapid.SampledFrom([]string{"1", "2", "12"}).Draw(t, "text")
		}
		for i := 0; v.Is(List, Object) && depth > 0 && i < rapid.IntRange(0, 3).Draw(t, "length"); i++ {
			item := trees(depth-1).Draw(t, "item")
			if v.Is(Object) {
				item = item.Named(string(rune('a' + i)))
			}
			v.Items = append(v.Items, item)
		}
		return v
	})
}

func TestEveryDifferenceTellsItsRunsApart(t *testing.T) {
	for seed := range 500 {
		a, b := result(trees(3).Example(seed)), result(trees(3).Example(seed+1000))
		if found := Differences(a, a); len(found) > 0 {
			t.Fatalf("%v differs from itself", a)
		}
		for _, d := range Differences(a, b) {
			if !d.Holds(a) || d.Holds(b) || d.Want().Is(Crashed) {
				t.Fatalf("%+v does not tell %v from %v", d, a, b)
			}
		}
	}
}
