package integrity

import (
	"cmp"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/score"
)

// Unweighed is a finding whose level depends on the score, with what one shard's verdicts show of its test.
type Unweighed struct {
	Finding Finding `json:"finding"`
	// Tentative is set if it is only worth telling as a warning.
	Tentative bool `json:"tentative"`
	Caught    int  `json:"caught"`
	Missed    int  `json:"missed"`
}

// SetAside is Weigh for a shard. It takes the findings that need all verdicts out of the review, for Join.
func (r *Review) SetAside(result *score.Result) []Unweighed {
	aside := []Unweighed{}
	for _, f := range lists.Keep(r.findings, (*Finding).dependsOnScore) {
		shown := *f
		shown.tentative = false
		for _, told := range (&Review{findings: []*Finding{&shown}}).Findings() {
			caught, missed := f.tally(result)
			aside = append(aside, Unweighed{told, f.tentative, caught, missed})
		}
	}
	r.findings = slices.DeleteFunc(r.findings, (*Finding).dependsOnScore)
	return aside
}

// Join weighs what each shard has set aside by the verdicts of them all, and adds it to the findings that are settled.
func Join(settled []Finding, shards [][]Unweighed) []Finding {
	all := append([]Finding{}, settled...)
	for _, one := range shards[0] {
		f, caught, missed := one.Finding, 0, 0
		for _, same := range slices.Concat(shards...) {
			if other := same.Finding; other.Path == f.Path && other.Line == f.Line && other.Detail == f.Detail {
				caught, missed = caught+same.Caught, missed+same.Missed
			}
		}
		if f.weigh(caught, missed); !f.dropped && (!one.Tentative || f.Level == Warning) {
			all = append(all, f)
		}
	}
	slices.SortStableFunc(all, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Level, a.Level), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	return all
}

// ExpectedCost guesses the time of Prove. It starts the old tests and the new, and most findings need few of their tries.
func (r *Review) ExpectedCost() (cost int) {
	const starts, triesForEachMade = 2, 8
	for _, p := range r.projects {
		if findings := lists.Keep(r.findings, func(f *Finding) bool { return f.settings == p || len(f.old) > 0 && f.old[0].file.project == p }); len(findings) > 0 {
			tries := min(len(findings)*triesEach, mostTries) / triesForEachMade
			each := score.CostsOf(p.language.Extensions()[0])
			cost += starts*each.Start + tries*each.Mutant
		}
	}
	return cost
}
