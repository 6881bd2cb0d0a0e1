package concern

import "testing"

// FuzzEdits wants any reply to give mutants that fit their file, or else a word on what is wrong with it.
func FuzzEdits(f *testing.F) {
	f.Add(edit(5, "send(cents)\n", "if cents:\n    send(é)\n") + edit(9, "9|    return cents\n", ""))
	f.Add(edit(2, "def pay(user, cents):\n", "async def pay(user=lambda: (yield)):\n"))
	f.Fuzz(func(t *testing.T, reply string) {
		r := requestOn(t, source)
		if faults := r.read(reply); faults == "" && len(r.written) == 0 || len(r.written) > mostEach {
			t.Fatalf("%d mutants, and the faults %q", len(r.written), faults)
		}
		for _, w := range r.written {
			if source[w.Start:w.End] != w.Original || w.Original == w.Replacement {
				t.Fatalf("%+v", w)
			}
		}
	})
}
