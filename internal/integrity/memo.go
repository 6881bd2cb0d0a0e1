package integrity

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/score"
)

// outcome is what an experiment has made of a finding.
type outcome struct {
	Level                     Level
	Evidence, OldTest, Remark string
	Lost                      []Lost
	Tentative, Dropped        bool
	// Old names its old tests. For a finding about settings, only the experiment knows those.
	Old []string
}

func (x *experiment) openMemo() *score.Memo {
	terms := sha256.New()
	for _, f := range x.review.files {
		_, _ = fmt.Fprintf(terms, "%q %x\n", f.Path, sha256.Sum256(f.Before))
	}
	for _, f := range x.findings {
		_, _ = fmt.Fprintf(terms, "%q %q %q %q %q %+v\n", f.Path, f.Kind, f.Before, f.After, f.excuse, f.outcome())
		for _, t := range f.newer {
			_, _ = fmt.Fprintf(terms, "%q\n", t.Name)
		}
	}
	cache := x.options.Cache
	cache.Terms += fmt.Sprintf("%x %q", terms.Sum(nil), x.options.Selection.Exclude)
	return score.OpenMemo(cache, x.language, x.Project, "review")
}

func (f *Finding) outcome() outcome {
	o := outcome{Level: f.Level, Evidence: f.Evidence, OldTest: f.OldTest, Remark: f.remark, Lost: f.Lost, Tentative: f.tentative, Dropped: f.dropped}
	for _, t := range f.old {
		o.Old = append(o.Old, t.Name)
	}
	return o
}

// recall reports whether an earlier run has settled the findings. A new test loses nothing. But it may catch what was lost, or
// be left out by a setting.
func (x *experiment) recall(memo *score.Memo) bool {
	var outcomes []outcome
	found, testsAdded := memo.Recall(&outcomes)
	mayTurn := slices.ContainsFunc(outcomes, func(o outcome) bool { return o.Level == Warning }) ||
		slices.ContainsFunc(x.findings, func(f *Finding) bool { return f.settings != nil })
	if !found || len(outcomes) != len(x.findings) || testsAdded && mayTurn {
		return false
	}
	for i, f := range x.findings {
		o := outcomes[i]
		f.Level, f.Evidence, f.OldTest, f.remark, f.Lost, f.tentative, f.dropped = o.Level, o.Evidence, o.OldTest, o.Remark, o.Lost, o.Tentative, o.Dropped
		for _, name := range o.Old[len(f.old):] {
			f.old = append(f.old, &test{TestCase: lang.TestCase{Name: name}})
		}
	}
	return true
}

func (x *experiment) remember(memo *score.Memo) {
	var outcomes []outcome
	for _, f := range x.findings {
		if f.Undecided {
			return
		}
		outcomes = append(outcomes, f.outcome())
	}
	var changed []string
	for _, f := range x.review.files {
		changed = append(changed, f.Path)
	}
	hindrance := "a test was not waited for"
	if !x.hasty() {
		hindrance = memo.Keep(outcomes, changed)
	}
	if hindrance != "" && x.options.Trace != nil {
		x.options.Trace("cache: the review is not kept, since " + hindrance)
	}
}

// hasty reports whether a trial ran out of its short time, which on a less busy machine it might not.
func (x *experiment) hasty() bool {
	return x.old != nil && x.old.overdue || x.now != nil && x.now.overdue
}
