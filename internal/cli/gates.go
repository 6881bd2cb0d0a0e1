package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/integrity"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/score"
)

// decide gives a finished report its exit status. Where a half has failed, no gate is decided.
func decide(r *report.Report, settings config.Settings) error {
	if len(r.Failures) > 0 {
		return r.Failures[0].Problem()
	}
	var outcomes []error
	if settings.MinScore != nil {
		outcomes = append(outcomes, scoreGate(r, settings))
	}
	if settings.FailOnWeakened {
		outcomes = append(outcomes, weakenedGate(r))
	}
	if settings.FailOnCatch {
		outcomes = append(outcomes, catchGate(r))
	}
	first := cmp.Or(outcomes...)
	if _, failed := errors.AsType[gateError](first); !failed {
		return first
	}
	var all []string
	for _, outcome := range outcomes {
		if failed, ok := errors.AsType[gateError](outcome); ok {
			all = append(all, string(failed))
		}
	}
	return gateError(strings.Join(all, "; "))
}

func unparsed(gaps []lang.Gap) error {
	if at := slices.IndexFunc(gaps, func(gap lang.Gap) bool { return gap.Broken }); at >= 0 {
		return problem.NoBuild.New("Correct the syntax there, or exclude the file in "+config.FileName+".", "%s:%d %s", gaps[at].Path, gaps[at].Line, gaps[at].Reason)
	}
	return nil
}

// scoreGate passes only a change that was judged in full, on a suite that passes.
func scoreGate(r *report.Report, settings config.Settings) error {
	open := len(r.With(score.Pending, score.Error))
	failing := slices.IndexFunc(r.ExcusedTests, func(t score.Excused) bool { return !t.Flaky })
	switch {
	case open > 0:
		return problem.New("The report says why. A larger --budget or a smaller --max-mutants lets a long run finish.",
			"--min-score cannot be decided, because %d mutants have no verdict", open)
	case unparsed(r.Unjudged) != nil:
		return unparsed(r.Unjudged)
	case r.Injected > 0 && !r.Baseline.Whole:
		return problem.New("Raise --budget.", "--min-score cannot be decided, because the whole suite has not run")
	case failing >= 0 && !settings.IgnoreFailing:
		return gateError(r.ExcusedTests[failing].Name + " fails, and so does --min-score; --ignore-failing goes on without failing tests")
	case r.Score != nil && *r.Score < *settings.MinScore:
		return gateError(fmt.Sprintf("the score of %s is below --min-score %g", report.Percent(*r.Score), *settings.MinScore))
	}
	return nil
}

// weakenedGate passes only a change whose findings were all settled.
func weakenedGate(r *report.Report) error {
	if warnings := r.Warnings(); len(warnings) > 0 {
		first, more := warnings[0], ""
		if len(warnings) > 1 {
			more = fmt.Sprintf(", and %d more", len(warnings)-1)
		}
		return gateError(fmt.Sprintf("--fail-on-weakened fails: %s in %s%s", first.Kind, first.Path, more))
	}
	if at := slices.IndexFunc(r.Integrity, func(f integrity.Finding) bool { return f.Undecided }); at >= 0 {
		return problem.New("Make the tests run, or raise --budget.", "--fail-on-weakened cannot be decided, because a change to %s was %s",
			r.Integrity[at].Path, r.Integrity[at].Evidence)
	}
	return nil
}

func catchGate(r *report.Report) error {
	open, bugs := r.Questions(""), r.Questions(assess.Bug)
	switch {
	case len(bugs) > 0:
		return gateError("--fail-on-catch fails: the bug " + bugs[0].ID + " still shows")
	case len(open) > 0:
		return gateError("--fail-on-catch fails: the question " + open[0].ID + " is open")
	case r.Comparison.Failed:
		return problem.New("The report says why.", "--fail-on-catch cannot be decided, because the two sides could not be compared")
	}
	return nil
}
