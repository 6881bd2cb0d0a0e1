package summary

import (
	"cmp"
	"maps"
	"slices"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/study/stats"
)

// FewestCatches is how many catches a measure of agreement needs.
const FewestCatches = 10

// Agreement is that between the assessors of weak catches.
type Agreement struct {
	Pairs []Pair `json:"pairs"`
	// Fleiss is over the RatedByAll catches, and Krippendorff over the RatedByTwo. Neither counts the single models,
	// which make up the bucket median.
	RatedByAll   int      `json:"rated_by_all"`
	RatedByTwo   int      `json:"rated_by_two"`
	Fleiss       *float64 `json:"fleiss_kappa"`
	Krippendorff *float64 `json:"krippendorff_alpha"`
}

// Pair is the agreement of two assessors, on the catches that both have rated.
type Pair struct {
	A        string   `json:"a"`
	B        string   `json:"b"`
	Catches  int      `json:"catches"`
	Spearman *float64 `json:"spearman"`
	Kendall  *float64 `json:"kendall"`
	Cohen    *float64 `json:"cohen_kappa"`
}

// category is 1 for a bug, -1 for none and 0 for no view.
func category(rating float64) float64 { return float64(cmp.Compare(rating, 0)) }

func agreementOn(compared []Change) Agreement {
	var all []map[string]float64
	seen := map[string]bool{}
	for _, c := range compared {
		for _, catch := range c.record.Catch.Catches {
			given := assess.Ratings(catch.Reasons)
			all = append(all, given)
			for name := range given {
				seen[name] = true
			}
		}
	}
	main := where([]string{assess.Rules, assess.TokenProbability, assess.BucketMedian}, func(name string) bool { return seen[name] })
	models := where(slices.Sorted(maps.Keys(seen)), func(name string) bool { return !slices.Contains(main, name) })
	a := Agreement{Pairs: append([]Pair{}, slices.Concat(pairsOf(main, all), pairsOf(models, all))...)}
	var items [][]float64
	for _, given := range all {
		var categories []float64
		for _, name := range main {
			if rating, rated := given[name]; rated {
				categories = append(categories, category(rating))
			}
		}
		if len(categories) > 1 {
			items = append(items, categories)
		}
	}
	complete := where(items, func(categories []float64) bool { return len(categories) == len(main) })
	if a.RatedByAll = len(complete); a.RatedByAll >= FewestCatches {
		a.Fleiss = figure(stats.FleissKappa(complete))
	}
	if a.RatedByTwo = len(items); a.RatedByTwo >= FewestCatches {
		a.Krippendorff = figure(stats.KrippendorffAlpha(items))
	}
	return a
}

func pairsOf(names []string, all []map[string]float64) (pairs []Pair) {
	for i, a := range names {
		for _, b := range names[i+1:] {
			var x, y, xCategories, yCategories []float64
			for _, given := range all {
				byA, hasA := given[a]
				if byB, hasB := given[b]; hasA && hasB {
					x, xCategories = append(x, byA), append(xCategories, category(byA))
					y, yCategories = append(y, byB), append(yCategories, category(byB))
				}
			}
			p := Pair{A: a, B: b, Catches: len(x)}
			if p.Catches >= FewestCatches {
				p.Spearman, p.Kendall, p.Cohen = figure(stats.Spearman(x, y)), figure(stats.Kendall(x, y)), figure(stats.CohenKappa(xCategories, yCategories))
			}
			pairs = append(pairs, p)
		}
	}
	return pairs
}
