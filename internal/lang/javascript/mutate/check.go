package mutate

import (
	"slices"
	"sync"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// SyntaxCheck returns a function that reports whether a mutant leaves a file's syntax sound. Any does if it was not before.
func SyntaxCheck(file string, source []byte) func(*mutant.Mutant) bool {
	unsound := sync.OnceValue(func() bool { return SyntaxError(file, source) != nil })
	statements := sync.OnceValue(func() []*node { return parser(file)(source, change.Lines{}).Root.Children })
	// An operator declares nothing, so its top-level statement can speak for the file, which may be a thousand times as long.
	holdsAlone := func(m *mutant.Mutant) bool {
		at, _ := slices.BinarySearchFunc(statements(), m.End, func(n *node, end int) int { return n.End - end })
		if at == len(statements()) || !slices.ContainsFunc(operators, func(o syntax.Operator) bool { return o.Name == m.Operator }) {
			return false
		}
		n := statements()[at]
		// At its start, an edit may join it to the statement before.
		return n.Start < m.Start && SyntaxError(file, slices.Concat(source[n.Start:m.Start], []byte(m.Replacement), source[m.End:n.End])) == nil
	}
	return func(m *mutant.Mutant) bool {
		return holdsAlone(m) || SyntaxError(file, m.Apply(source)) == nil || unsound()
	}
}
