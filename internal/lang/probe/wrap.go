// Package probe is what the languages' probes have in common: putting them into source text, and reading what they report.
package probe

import (
	"cmp"
	"slices"
)

// Wrap puts text before and after the bytes from Start to End.
type Wrap struct {
	Start, End    int
	Before, After string
	// Depth orders the wraps of the same bytes: a statement's is less than that of the expression that fills it.
	Depth int
}

// Insert applies wraps, which must nest.
func Insert(source []byte, wraps []Wrap) []byte {
	slices.SortStableFunc(wraps, func(a, b Wrap) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), cmp.Compare(a.Depth, b.Depth))
	})
	var out []byte
	var open []Wrap
	copied := 0
	advance := func(to int) {
		for len(open) > 0 && open[len(open)-1].End <= to {
			last := open[len(open)-1]
			out = append(append(out, source[copied:last.End]...), last.After...)
			copied, open = last.End, open[:len(open)-1]
		}
		out, copied = append(out, source[copied:to]...), to
	}
	for _, w := range wraps {
		advance(w.Start)
		out, open = append(out, w.Before...), append(open, w)
	}
	advance(len(source))
	return out
}
