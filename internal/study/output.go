package study

import (
	"cmp"
	"slices"

	"github.com/diffcatch/diffcatch/internal/integrity"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/study/results"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// output is what a study reads of a command's JSON.
type output struct {
	Error                   *problem.Error
	Failures                []*problem.Error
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
		FailedAs          problem.Kind `json:"failed_as"`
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
		s.Class, s.Reason = results.OutOfTime, "the budget ran out with "+texts.Count(len((&report.Report{Mutants: out.Mutants}).With(score.Pending)), "mutant")+" left"
	case first(score.Error) >= 0:
		// Where no project has failed, the suite did not pass reliably without the mutant.
		s.Class, s.Reason = out.failure(results.TestsFail), out.Mutants[first(score.Error)].Evidence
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
		c.Class = out.failure(cmp.Or(results.Class(out.Comparison.FailedAs), results.Refused))
	default:
		c.Class, c.Reason = results.NothingToDo, firstGap(out)
	}
	return c
}

// failure is the class of the first failure, if there is one.
func (out output) failure(otherwise results.Class) results.Class {
	if len(out.Failures) == 0 {
		return otherwise
	}
	return classify(out.Failures[0])
}

func firstGap(out output) string { return append(out.Unjudged, lang.Gap{})[0].Reason }

// classify takes an error that names no fix for one that diffcatch did not foresee.
func classify(p *problem.Error) results.Class {
	switch {
	case p.Kind != "":
		return results.Class(p.Kind)
	case p.Fix == "":
		return results.Crashed
	}
	return results.Refused
}
