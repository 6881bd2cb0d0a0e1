package integrity

import (
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/texts"
)

func (f *Finding) dependsOnScore() bool { return f.Kind == ChecksNothing || f.Kind == ChecksPresence }

// tally counts the bugs that a finding's test catches, and those that it runs and no test catches.
func (f *Finding) tally(result *score.Result) (caught, missed int) {
	runs := f.newer[0].matcher()
	for _, v := range result.Verdicts {
		if v.KilledBy != "" && runs(lang.Test{Name: v.KilledBy, File: f.Path}) {
			caught++
		} else if v.Status == score.Survived && slices.ContainsFunc(v.ReachedBy, runs) && f.newer[0].callsDirectly(v.Symbol) {
			missed++
		}
	}
	return caught, missed
}

func (f *Finding) weigh(caught, missed int) {
	switch {
	case missed > 0 && (f.Kind == ChecksPresence || caught == 0 && f.Level == Note):
		f.warn("it runs " + texts.Count(missed, "bug") + " that no test catches")
	case f.Kind == ChecksNothing && caught > 0 && f.Evidence != noCheckCanFail:
		f.Level, f.dropped = Note, missed == 0
		f.Evidence = "it catches " + texts.Count(caught, "bug") + " by not failing, and runs " + texts.Count(missed, "bug") + " that no test catches"
	}
}
