package value

import (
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
