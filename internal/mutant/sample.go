package mutant

import (
	"cmp"
	"slices"
)

// Sample picks at most limit scored mutants from a list in source order, and keeps that order. It cuts
// the list into equal stretches and takes the lowest id of each, which spreads the sample over the
// change without favouring the operator that comes first on a line.
func Sample(mutants []Mutant, limit int) []Mutant {
	scored := slices.DeleteFunc(slices.Clone(mutants), func(m Mutant) bool { return m.Ignored != "" })
	if len(scored) <= limit {
		return scored
	}
	sample := make([]Mutant, limit)
	for i := range sample {
		stretch := scored[i*len(scored)/limit : (i+1)*len(scored)/limit]
		sample[i] = slices.MinFunc(stretch, func(a, b Mutant) int { return cmp.Compare(a.ID, b.ID) })
	}
	return sample
}
