package score

import (
	"cmp"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// TestsNear lists the tests that are likeliest to lead to some mutants, the best first: those that ran them or others in
// the same functions, taken from each mutant in turn, and then whole files that look related.
func (p *Plan) TestsNear(mutants []mutant.Mutant, verdicts []Verdict) (near []lang.Test) {
	const mostForMutant = 40
	var lists [][]lang.Test
	inFunction := map[[2]string][]Verdict{}
	for _, v := range verdicts {
		inFunction[[2]string{v.Path, v.Symbol}] = append(inFunction[[2]string{v.Path, v.Symbol}], v)
	}
	for _, m := range mutants {
		kin := slices.Clone(inFunction[[2]string{m.Path, m.Symbol}])
		slices.SortStableFunc(kin, func(a, b Verdict) int { return cmp.Compare(remoteness(a, m), remoteness(b, m)) })
		var list []lang.Test
		for _, v := range kin {
			if len(list) < mostForMutant {
				list = append(list, p.mostTellingFirst(v)...)
			}
		}
		lists = append(lists, list)
	}
	taken := map[string]bool{}
	for turn := range mostForMutant {
		for _, list := range lists {
			if turn < len(list) && !taken[list[turn].Key] {
				near, taken[list[turn].Key] = append(near, list[turn]), true
			}
		}
	}
	for _, file := range p.hints().paths() {
		near = append(near, lang.Test{File: file})
	}
	return near
}

func remoteness(v Verdict, m mutant.Mutant) int {
	if v.ID == m.ID {
		return -1
	}
	return max(v.Start-m.Start, m.Start-v.Start)
}

// mostTellingFirst puts the change's own tests and those of the mutant's file first, and further rows of a test last.
func (p *Plan) mostTellingFirst(v Verdict) []lang.Test {
	type place struct {
		file string
		line int
	}
	own := hints{files: p.changedTests}
	elsewhere := func(t lang.Test) bool { return !slices.Contains(own.paths(), t.File) }
	tests, holding := own.nearestFirst(slices.DeleteFunc(slices.Clone(v.ReachedBy), elsewhere))
	tests = append(tests, slices.DeleteFunc(slices.Clone(v.ReachedBy), func(t lang.Test) bool { return !elsewhere(t) })...)
	rank, rows := map[string]int{}, map[place]int{}
	for i, t := range tests {
		if rank[t.Key] = 4 * rows[place{t.File, t.Line}]; t.Line != 0 {
			rows[place{t.File, t.Line}]++
		}
		if i >= holding {
			rank[t.Key] += 2
		}
		if elsewhere(t) && !p.Codebase.TestFileFor(t.File, v.Path) {
			rank[t.Key]++
		}
	}
	slices.SortStableFunc(tests, func(a, b lang.Test) int { return cmp.Compare(rank[a.Key], rank[b.Key]) })
	return tests
}
