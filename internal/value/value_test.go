package value

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	null   = &Value{Kind: Null}
	opaque = &Value{Kind: Opaque}
)

func whole(n int) *Value { return number(Int, strconv.Itoa(n)) }

func truth(b bool) *Value { return &Value{Kind: Bool, Text: strconv.FormatBool(b)} }

func failure(kind Kind, name, message string, views ...*Value) *Value {
	return &Value{Kind: kind, Type: name, Text: message, Items: views}
}

// count is a list of the numbers below n.
func count(n int) *Value {
	list := of(List)
	for i := range n {
		list.Items = append(list.Items, whole(i))
	}
	return list
}

func TestAnEditMakesANewTreeAndSharesTheRest(t *testing.T) {
	tree := of(Record, of(List, whole(1), whole(2)).Named("items"), text("x").Named("name"))
	before := tree.String()
	edited := tree.Put([]int{0, 1}, text("two")).Put([]int{1}, tree.At(1).Saying("y").Named("lost"))
	want := `{"k":"record","i":[{"k":"list","n":"items","i":[{"k":"int","s":"1"},{"k":"text","s":"two"}]},{"k":"text","s":"y","n":"name"}]}`
	if edited.String() != want || tree.String() != before || edited.At(0, 0) != tree.At(0, 0) {
		t.Errorf("%s has become %s", tree, edited)
	}
}

func TestWalkVisitsParentsFirst(t *testing.T) {
	var visits []string
	of(List, of(Map, text("k"), whole(1)), null).Walk(func(path []int, at *Value) { visits = append(visits, fmt.Sprint(path, at.Kind)) })
	if got := strings.Join(visits, " "); got != "[]list [0]map [0 0]text [0 1]int [1]null" {
		t.Error(got)
	}
}

func TestEqualMindsAllButTheRootsKey(t *testing.T) {
	distinct := []*Value{
		nil, whole(1), whole(2), text("1"), {Kind: Int, Type: "byte", Text: "1"},
		of(List), of(List, whole(1)), of(List, whole(2)), of(List, whole(1).Named("a")),
	}
	for i, a := range distinct {
		for j, b := range distinct {
			if b != nil {
				b = b.Named("other")
			}
			if Equal(a, b) != (i == j) {
				t.Errorf("%s against %s", a, b)
			}
		}
	}
}

func TestNumbers(t *testing.T) {
	const huge = "123456789012345678901234567890"
	if got := fmt.Sprint(number(Int, huge).Whole(), number(Int, "?").Whole()); got != huge+" 0" {
		t.Error(got)
	}
	for v, want := range map[*Value]string{number(Float, "-Inf"): "-Inf true", whole(7): "7 true", text("7"): "0 false", number(Int, "?"): "0 false"} {
		if got := fmt.Sprint(v.Number()); got != want {
			t.Errorf("%s: got %s", v, got)
		}
	}
}

func TestAMapsLengthCountsItsPairs(t *testing.T) {
	if list, pairs := count(6).Length(), of(Map, count(6).Items...).Length(); list != 6 || pairs != 3 {
		t.Error(list, pairs)
	}
}

func TestSizeFollowsHowLongAValueIsToWrite(t *testing.T) {
	growing := []*Value{
		whole(1), text("seven!!"), {Kind: Call, Text: "a.very.long.path.to.the.module:date"}, whole(1234567), text("twelve chars").Named("name"), count(5),
	}
	for i, v := range growing {
		if v.Size() != i+1 {
			t.Errorf("%s has the size %d", v, v.Size())
		}
	}
}

func TestSpellingDropsWhereATypeIsDeclared(t *testing.T) {
	if got := Spelling("Map<Key@a.ts:1, Item[]@cart.ts:120>"); got != "Map<Key, Item[]>" {
		t.Error(got)
	}
}

func TestShiftBetweenValues(t *testing.T) {
	one, two, crash := whole(1), whole(2), failure(Crashed, "E", "nil")
	refusal := func(name, message string, isEOF ...bool) *Value {
		v := failure(Raised, name, message)
		for _, is := range isEOF {
			v.Items = append(v.Items, truth(is).Named("is EOF"))
		}
		return v
	}
	for _, c := range []struct {
		was, now *Value
		want     Shift
	}{
		{crash, one, Mended},
		{one, crash, Crashes},
		{one, refusal("E", "no"), Refuses},
		{refusal("E", "no"), one, Accepts},
		{refusal("E", "no"), refusal("E", "never"), Reworded},
		{refusal("E", "no", true), refusal("E", "never", true), Reworded},
		{refusal("E", "no", false), refusal("E", "no", true), Reworded},
		{refusal("E", "no", true), refusal("E", "never"), Reworded},
		{refusal("E", "no", true), refusal("E", "no", false), OtherError},
		{refusal("E", "no"), refusal("F", "no"), OtherError},
		{refusal("E", "no"), crash, OtherError},
		{one, nil, Missing},
		{one, null, Nulled},
		{null, null.Saying("undefined"), ""},
		{one, two, ""},
		{truth(true), one, ""},
		{truth(true), truth(false), Flipped},
		{truth(true), truth(true), ""},
		{text("a"), text(""), Emptied},
		{text("a"), text("b"), ""},
		{of(List, one), of(List), Emptied},
		{of(List), of(List), ""},
		{of(List, one, two), of(List, two, one), Reordered},
		{of(List, one, two), of(List, one, two), ""},
		{of(List, one, two), of(List, two, one, one), ""},
		{of(List, one, one, two), of(List, two, two, one), ""},
		{of(Map, one, one, two, two), of(Map, one, two), Missing},
		{of(Map, one, one), of(Map, two, two, one, one), Extended},
		{of(Map, one, one), of(Map, two, two, one, two), ""},
		{of(Map, one, one), of(Map, one, one), ""},
		{of(Map, one, two), of(Map, two, one), Missing},
		{of(Map, one, one, two, two), of(Map, two, two, one, one), ""},
		{of(Object, one), of(Object), ""},
		{of(Record, one.Named("a")), of(Record, one.Named("b")), Missing},
		{of(Record, one.Named("a"), one.Named("b")), of(Record, two.Named("a"), one.Named("b"), one.Named("c")), ""},
		{of(Record, one.Named("a")), of(Record, two.Named("b"), one.Named("a")), Extended},
	} {
		before := c.now.String()
		if got := ShiftBetween(c.was, c.now); got != c.want || c.now.String() != before || got != "" && !slices.Contains(Shifts, got) {
			t.Errorf("from %s to %s: got %q, want %q", c.was, c.now, got, c.want)
		}
	}
}

func TestAShiftIsNamedWhereItFirstShows(t *testing.T) {
	order := func(note *Value) *Value { return of(Record, of(Record, note.Named("note")).Named("order")) }
	for _, c := range []struct {
		was, now *Value
		path     []int
		aspect   Aspect
		want     string
	}{
		{order(text("a")), null, []int{0, 0}, Equals, "null []"},
		{order(text("a")), of(Record, null.Named("order")), []int{0, 0}, Equals, "null [0]"},
		{order(text("a")), order(text("")), []int{0, 0}, Equals, "empty [0 0]"},
		{order(text("a")), order(text("b")), []int{0, 0}, Equals, "altered [0 0]"},
		{order(whole(1)), order(number(Float, "1")), []int{0, 0}, HasType, "retyped [0 0]"},
		{of(List, text("a")), of(List, null), []int{0}, Equals, "null [0]"},
		{text("a"), text(""), nil, Equals, "empty []"},
		{of(List, count(2)), of(List, count(0)), []int{0}, Equals, "empty [0]"},
		// One blank among the parts of a split is only another content.
		{of(List, text("a")), of(List, text("")), []int{0}, Equals, "altered [0]"},
	} {
		shift, at := Check{Root: c.was.Named(Result), Path: c.path, Aspect: c.aspect}.Shift(result(c.now))
		if got := fmt.Sprintf("%s %v", shift, at.Path); got != c.want {
			t.Errorf("from %s to %s: got %s, want %s", c.was, c.now, got, c.want)
		}
	}
}
