package value

import "testing"

func TestACheckHoldsFailsOrCannotTell(t *testing.T) {
	const holds, fails, unknown = "holds", "fails", "unknown"
	one, two, refusal := whole(1), whole(2), failure(Raised, "E", "too low")
	float := func(s string) *Value { return number(Float, s) }
	on := func(v *Value, aspect Aspect, part string, path ...int) Check {
		return Check{Root: v.Named(Result), Aspect: aspect, Part: part, Path: path}
	}
	after := func(key string, v *Value) Check { return Check{Root: v.Named(key)} }
	money := of(Object, one.Named(Itself), text("EUR").Named("currency"))
	for name, c := range map[string]struct {
		Check
		seen []*Value
		want string
	}{
		"rounding":                      {on(float("1000"), Equals, ""), result(float("1000.0005")), holds},
		"rounding below zero":           {on(float("-1000.0005"), Equals, ""), result(whole(-1000)), holds},
		"infinity":                      {on(float("+Inf"), Equals, ""), result(float("Inf")), holds},
		"more than rounding":            {on(float("1000"), Equals, ""), result(float("1000.002")), fails},
		"whole numbers are exact":       {on(whole(10000000), Equals, ""), result(whole(10000001)), fails},
		"a whole float":                 {on(one, Equals, ""), result(float("1.0")), holds},
		"zero by another spelling":      {on(float("0.0"), Equals, ""), result(float("-0")), holds},
		"NaN":                           {on(float("NaN"), Equals, ""), result(float("NaN")), holds},
		"zero is no empty text":         {on(float("0"), Equals, ""), result(text("")), fails},
		"a number is no text":           {on(one, Equals, ""), result(text("1")), fails},
		"a longer list":                 {on(count(1), Equals, ""), result(count(2)), fails},
		"another key":                   {on(of(Map, one, one), Equals, ""), result(of(Map, two, one)), fails},
		"another field":                 {on(of(Record, one.Named("a")), Equals, ""), result(of(Record, one.Named("b"))), fails},
		"an unknown":                    {on(one, Equals, ""), result(opaque), unknown},
		"an unknown item":               {on(of(List, one), Equals, ""), result(of(List, opaque)), unknown},
		"an unknown on the way":         {on(of(List, one), Equals, "", 0), result(opaque), unknown},
		"nothing seen":                  {on(one, Equals, ""), nil, unknown},
		"a null on the way":             {on(of(List, one), Exists, "", 0), result(null), fails},
		"an item that is gone":          {on(count(2), Equals, "", 1), result(count(1)), fails},
		"a map's value, wherever it is": {on(of(Map, text("k"), one), Equals, "", 1), result(of(Map, one, text("k"), text("k"), one)), holds},
		"a list is no map":              {on(of(Map, text("k"), one), Equals, "", 1), result(of(List, text("k"), one)), fails},
		"a view of an error":            {on(failure(Raised, "E", "", one.Named("code")), Equals, "", 0), result(of(Object, one.Named("code"))), fails},
		"a subclass of a number":        {on(one, Equals, ""), result(money), holds},
		"and the other way round":       {on(money, Equals, "", 0), result(one), holds},
		"a view of that subclass":       {on(money, Equals, "", 1), result(money), holds},
		"its type":                      {on(money, HasType, ""), result(money), holds},
		"length":                        {on(count(2), HasLength, ""), result(of(List, null, null)), holds},
		"a map's length":                {on(of(Map, one, one), HasLength, ""), result(of(Map, one, one, two, two)), fails},
		"length of another kind":        {on(count(1), HasLength, ""), result(of(Map, one, one)), fails},
		"type":                          {on(one, HasType, ""), result(two), holds},
		"another type":                  {on(one, HasType, ""), result(&Value{Kind: Int, Type: "byte"}), fails},
		"an error's type":               {on(refusal, HasType, ""), result(failure(Crashed, "E", "")), holds},
		"a part":                        {on(refusal, Contains, "low"), result(failure(Raised, "E", "low!")), holds},
		"a text is no error":            {on(refusal, Contains, "low"), result(text("low")), fails},
		"no part":                       {on(text("a"), Lacks, "b"), result(text("c")), holds},
		"no part, and no text":          {on(text("a"), Lacks, "b"), result(one), fails},
		"exists":                        {on(one, Exists, ""), result(text("")), holds},
		"null does not":                 {on(one, Exists, ""), result(null), fails},
		"a receiver":                    {after(Receiver, one), []*Value{null.Named(Result), one.Named(Receiver)}, holds},
		"not after an error":            {after(Receiver, one), []*Value{refusal.Named(Result), one.Named(Receiver)}, fails},
		"a step that is not got to":     {after("2.x", one), []*Value{refusal.Named("1.x")}, fails},
		"a stream that is left out":     {after("stdout", text("")), result(one), holds},
		"but not after an error":        {after("stdout", text("")), []*Value{refusal.Named("1.x")}, fails},
		"nor where nothing is seen":     {after("stdout", text("")), nil, unknown},
		"any other key":                 {after("1", text("")), result(one), fails},
	} {
		if c.Holds(c.seen) != (c.want == holds) || c.Fails(c.seen) != (c.want == fails) {
			t.Errorf("%s: holds %v and fails %v, want %s", name, c.Holds(c.seen), c.Fails(c.seen), c.want)
		}
	}
}

func TestFindReturnsWhereTheWayEnds(t *testing.T) {
	refusal, check := failure(Raised, "E", "no"), Check{Root: of(List, of(List, whole(1))).Named("2.x"), Path: []int{0, 0}}
	for _, c := range []struct{ seen, want *Value }{
		{refusal.Named(Result), refusal},
		{refusal.Named("1.x"), refusal},
		{of(List, refusal).Named("2.x"), refusal},
		{of(List, null).Named("2.x"), null},
		{of(List).Named("2.x"), nil},
		{null.Named("1.x"), nil},
	} {
		if found, whole := check.Find([]*Value{c.seen}); whole || !Equal(found, c.want) {
			t.Errorf("in %s: got %s, %v", c.seen, found, whole)
		}
	}
}

func TestPrivateViewIsTheFirstOnTheWay(t *testing.T) {
	root := of(Object, whole(1).Named("total"), of(Object, whole(1).Named("_n!")).Named("_cache!"), of(Object, whole(1).Named("_n!")).Named("line")).Named("root!")
	for want, path := range map[string][]int{"": {0}, "_cache!": {1, 0}, "_n!": {2, 0}} {
		if got := (Check{Root: root, Path: path}).PrivateView(); got != want {
			t.Errorf("%v: got %q", path, got)
		}
	}
}
