package report

import (
	"cmp"
	"errors"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/problem"
)

// Half is one of the two jobs of a review.
type Half string

// The halves.
const (
	ScoreHalf Half = "score"
	CatchHalf Half = "catch"
)

// NotCompared starts the reason of each gap in a review that the comparison has left, and the score has not.
const NotCompared = "not compared: "

// Failure says why a half could not judge all of a change.
type Failure struct {
	Half   Half         `json:"half"`
	Cause  string       `json:"cause"`
	Detail string       `json:"detail"`
	Fix    string       `json:"fix"`
	Kind   problem.Kind `json:"kind,omitempty"`
}

// Problem is the failure as an error.
func (f Failure) Problem() error {
	return &problem.Error{Cause: f.Cause, Detail: f.Detail, Fix: f.Fix, Kind: f.Kind}
}

// Fail records a half's error, unless that is nil.
func (r *Report) Fail(half Half, err error) {
	if p, ok := errors.AsType[*problem.Error](err); ok {
		r.Failures = append(r.Failures, Failure{half, p.Cause, p.Detail, p.Fix, p.Kind})
	} else if err != nil {
		r.Failures = append(r.Failures, Failure{Half: half, Cause: err.Error()})
	}
}

// HasFailed reports whether a half has a failure.
func (r *Report) HasFailed(half Half) bool {
	return slices.ContainsFunc(r.Failures, func(f Failure) bool { return f.Half == half })
}

// HasScore reports whether the run set out to score the change, whether or not it found a mutant.
func (r *Report) HasScore() bool { return r.Comparison == nil || r.Comparison.BesideScore }

// AddCatches makes a review of a score's report, by adding that of a comparison.
func (r *Report) AddCatches(compared *Report) {
	r.Catches, r.Comparison, r.Failures = compared.Catches, compared.Comparison, append(r.Failures, compared.Failures...)
	if r.Comparison.BesideScore = true; len(r.Catches)+len(r.Comparison.Compared)+len(compared.Unjudged)+len(r.Failures) > 0 {
		r.Hint = "" // A change that only removes lines has no mutant.
	}
	for _, gap := range compared.Unjudged {
		gap.Reason = NotCompared + gap.Reason
		r.Unjudged = append(r.Unjudged, gap)
	}
	r.tidyGaps()
}

// tidyGaps sorts the gaps, and says nothing twice.
func (r *Report) tidyGaps() {
	ofScore := map[lang.Gap]bool{}
	for _, gap := range r.Unjudged {
		ofScore[lang.Gap{Path: gap.Path, Reason: NotCompared + gap.Reason}] = true
	}
	r.Unjudged = slices.DeleteFunc(r.Unjudged, func(gap lang.Gap) bool { return ofScore[lang.Gap{Path: gap.Path, Reason: gap.Reason}] })
	slices.SortFunc(r.Unjudged, func(a, b lang.Gap) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Reason, b.Reason))
	})
	r.Unjudged = slices.Compact(r.Unjudged)
}
