package value

import (
	"encoding/json"
	"slices"
	"testing"
)

// FuzzTrees reads what two runs saw. Each tree has to outlast its JSON, and no run differs from itself.
func FuzzTrees(f *testing.F) {
	f.Add(`[{"k":"map","n":"result","i":[{"k":"text","s":"a"},{"k":"float","s":"NaN"}]}]`, `[{"k":"raised","n":"result","t":"E","s":"no"}]`)
	f.Add(`[{"k":"object","n":"0","i":[{"k":"int","n":"%","s":"1"},{"k":"list","n":"a!","i":[{"k":"null"}]}]}]`, `[{"k":"int","n":"0","s":"2"}]`)
	f.Add(`[{"k":"text","n":"stdout","s":"a b\nc"}]`, `[{"k":"record","n":"result","i":[{"k":"opaque","n":"a"}]}]`)
	// A shim writes no null, and no key without its value.
	malformed := func(v *Value) bool {
		return v == nil || v.Contains(func(v *Value) bool { return slices.Contains(v.Items, nil) || v.Is(Map) && len(v.Items)%2 != 0 })
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		var seen, other []*Value
		if json.Unmarshal([]byte(first), &seen) != nil || json.Unmarshal([]byte(second), &other) != nil || slices.ContainsFunc(slices.Concat(seen, other), malformed) {
			return
		}
		for _, v := range seen {
			var again *Value
			if json.Unmarshal([]byte(v.String()), &again) != nil || !Equal(v, again) || len(Differences([]*Value{v}, []*Value{again})) > 0 {
				t.Fatalf("%s came back as %s", v, again)
			}
		}
		for _, d := range Differences(seen, other) {
			if d.PrivateView(); d.Holds(other) {
				t.Fatalf("%+v both holds and fails", d)
			}
		}
	})
}
