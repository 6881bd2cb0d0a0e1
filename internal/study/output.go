package study

import (
	"slices"

	"github.com/diffcatch/diffcatch/internal/integrity"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/study/results"
)

// output is what a study reads of a command's JSON.
type output struct {
	Error                   *struct{ Cause, Detail, Fix string }
	Found, Injected, Caught int
	Mutants                 []report.Mutant
	Unjudged                []lang.Gap
	Integrity               []integrity.Finding
	Catches                 []results.WeakCatch
	Comparison              struct {
		Workflows, Limits []string
		Compared          []struct{}
		Tried             map[string]int
		Failed            bool
	}
}

func scoreOf(out output, ending results.Ending) *results.Score {
	s := &results.Score{Ending: ending, Found: out.Found, Injected: out.Injected, Caught: out.Caught, Mutants: append([]report.Mutant{}, out.Mutants...)}
	for _, finding := range out.Integrity {
		if finding.Level == integrity.Warning {
			s.Warnings++
		}
	}
	first := func(status score.Status) int {
		return slices.IndexFunc(out.Mutants, func(m report.Mutant) bool { return m.Status == status })
	}
	// Kills are settled before survivors, so the score of half a run would flatter the tests.
	switch {
	case s.Class != "":
	case first(score.Pending) >= 0:
		s.Class, s.Reason = results.OutOfTime, "the budget ran out with "+report.Count(len((&report.Report{Mutants: out.Mutants}).With(score.Pending)), "mutant")+" left"
	case first(score.Error) >= 0:
		s.Reason = out.Mutants[first(score.Error)].Evidence
		s.Class = classify(s.Reason, "only part of the change was judged")
	case out.Injected == 0:
		s.Class, s.Reason = results.NothingToDo, firstGap(out)
	default:
		s.Class = results.Judged
	}
	return s
}

func catchOf(out output, ending results.Ending) *results.Catch {
	c := &results.Catch{
		Ending: ending, Workflows: append([]string{}, out.Comparison.Workflows...), Tried: out.Comparison.Tried,
		Catches: append([]results.WeakCatch{}, out.Catches...),
	}
	switch limits := out.Comparison.Limits; {
	case c.Class != "":
	case len(out.Comparison.Compared)+len(out.Catches) > 0:
		c.Class = results.Judged
	case out.Comparison.Failed:
		c.Reason = append([]string{firstGap(out)}, limits...)[len(limits)]
		c.Class = classify(c.Reason, "the two sides could not be compared")
	default:
		c.Class, c.Reason = results.NothingToDo, firstGap(out)
	}
	return c
}

func firstGap(out output) string { return append(out.Unjudged, lang.Gap{})[0].Reason }

// signs sort the causes that diffcatch gives for not judging a change.
var signs = []struct {
	class results.Class
	cause lazy.Pattern
}{
	{results.NoTests, lazy.Regexp(`no tests|found no Vitest`)},
	{results.TestsFail, lazy.Regexp(`already fails|no test passes|fails, even without a mutant|did not pass reliably`)},
	{results.NoBuild, lazy.Regexp(`does not (build|parse|compile)|could not be built`)},
	{results.Environment, lazy.Regexp("not installed|has no pytest|did not start|do not (start|load)|in this environment|could not be run|found no|was not found|was skipped|`go \\w+` fails")},
}

// classify takes an error that names no fix for one that diffcatch did not foresee.
func classify(cause, fix string) results.Class {
	for _, sign := range signs {
		if sign.cause.MatchString(cause) {
			return sign.class
		}
	}
	if fix == "" {
		return results.Crashed
	}
	return results.Refused
}
