package summary

import (
	"slices"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/study/history"
	"github.com/diffcatch/diffcatch/internal/study/results"
	"github.com/diffcatch/diffcatch/internal/study/stats"
)

// Contrast sets a rate among bad changes against that among good ones.
type Contrast struct {
	// Measure says what is counted. Workflow and Assessor are set where that is catches and not changes.
	Measure     string      `json:"measure"`
	Workflow    string      `json:"workflow,omitempty"`
	Assessor    string      `json:"assessor,omitempty"`
	Good        stats.Share `json:"good"`
	Bad         stats.Share `json:"bad"`
	GoodChanges int         `json:"good_changes"`
	BadChanges  int         `json:"bad_changes"`
	Test        *Test       `json:"test"`
}

// Test says whether a contrast is more than chance. H is above 0 if bad changes have the higher rate.
type Test struct {
	Fisher float64 `json:"fisher_p"`
	H      float64 `json:"cohen_h"`
	Effect string  `json:"effect"`
	// AsLarge and Significant are the two results of stats.Permute.
	AsLarge     float64 `json:"permutation_p"`
	Significant float64 `json:"significant_by_chance"`
}

func (s *Summary) contrast(scored, compared []Change) {
	s.GoodAgainstBad = []Contrast{}
	ofChanges := func(measure string, changes []Change, has func(Change) bool) {
		s.addContrast(Contrast{Measure: measure}, changes, func(c Change) stats.Share { return once(has(c)) })
	}
	ofChanges("changes with a survivor", scored, func(c Change) bool { return *c.Survival > 0 })
	ofChanges("changes with survival over 25%", scored, overQuarter)
	ofChanges("changes with a weakened test", scored, func(c Change) bool { return c.record.Score.Warnings > 0 })
	ofChanges("changes with a weak catch", compared, func(c Change) bool { return c.WeakCatches > 0 })
	ofChanges("changes with a question", compared, func(c Change) bool { return len(c.Questions) > 0 })
	for _, workflow := range workflowsOf(compared) {
		for _, assessor := range []string{assess.Rules, assess.TokenProbability, assess.BucketMedian} {
			ofCatches := func(measure string, wanted float64) {
				s.addContrast(Contrast{Measure: measure, Workflow: workflow, Assessor: assessor}, compared, func(c Change) stats.Share {
					return shareRated(c.catchesOf(workflow), assessor, wanted)
				})
			}
			ofCatches("catches rated a bug", 1)
			ofCatches("catches rated no bug", -1)
		}
	}
}

func shareRated(catches []results.WeakCatch, assessor string, wanted float64) (share stats.Share) {
	for _, c := range catches {
		if rating, rated := assess.Ratings(c.Reasons)[assessor]; rated {
			share = share.Plus(once(category(rating) == wanted))
		}
	}
	return share
}

func (s *Summary) addContrast(contrast Contrast, changes []Change, measure func(Change) stats.Share) {
	// Labels are shuffled within each repository, so that a difference between projects is not taken for one between labels.
	strata := make([][]stats.Unit, len(s.Repositories))
	for _, c := range changes {
		share := measure(c)
		switch {
		case share.Whole > 0 && c.Outcome == history.Good:
			contrast.GoodChanges++
		case share.Whole > 0 && c.Outcome == history.Bad:
			contrast.BadChanges++
		default:
			continue
		}
		at := slices.IndexFunc(s.Repositories, func(r Repository) bool { return r.Name == c.Repository })
		strata[at] = append(strata[at], stats.Unit{Share: share, InA: c.Outcome == history.Bad})
	}
	if contrast.GoodChanges+contrast.BadChanges == 0 {
		return
	}
	if contrast.Bad, contrast.Good = stats.Pool(strata); min(contrast.GoodChanges, contrast.BadChanges) >= Fewest {
		t := &Test{Fisher: stats.Fisher(contrast.Bad, contrast.Good), H: stats.CohenH(contrast.Bad, contrast.Good)}
		t.Effect, _ = stats.Effect(t.H)
		t.AsLarge, t.Significant = stats.Permute(strata, s.Seed)
		contrast.Test = t
	}
	s.GoodAgainstBad = append(s.GoodAgainstBad, contrast)
}
