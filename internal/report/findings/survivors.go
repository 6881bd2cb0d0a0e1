package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// MostShown bounds the mutants that one finding spells out.
const MostShown = 5

// ofSurvivors makes one finding for each line with missed bugs, and one for each function that no test runs.
func ofSurvivors(r *report.Report) (all []Finding) {
	// The ids of a line's mutants hold its text and no position. The least of all stays the same as tests are added.
	identity := map[string]string{}
	for _, m := range r.Mutants {
		identity[m.Place()] = min(m.ID, cmp.Or(identity[m.Place()], m.ID))
	}
	places := map[[3]string]int{}
	for _, m := range r.Ranked(score.Survived, score.Unreached) {
		f := Finding{Rule: MissedBug, Path: m.Path, Line: m.Line, Fingerprint: identity[m.Place()]}
		if m.Status == score.Unreached && m.SuggestedTest == "" {
			f.Rule, f.Fingerprint = Untested, m.Symbol
		}
		key := [3]string{f.Rule.ID, f.Path, f.Fingerprint}
		if _, known := places[key]; !known {
			places[key], all = len(all), append(all, f)
		}
		group := &all[places[key]]
		group.Mutants, group.Line, group.EndLine = append(group.Mutants, m), min(group.Line, m.Line), max(group.EndLine, m.Line)
	}
	targets, remarks := map[string]string{}, r.Remarks()
	for _, file := range r.Suggested {
		for _, id := range file.Kills {
			targets[id] = file.Target
		}
	}
	for i := range all {
		describe(&all[i], r, targets, remarks)
	}
	return all
}

func describe(f *Finding, r *report.Report, targets map[string]string, remarks map[string][]string) {
	bugs, symbol := texts.Count(len(f.Mutants), "bug"), f.Mutants[0].Symbol
	if f.Rule == Untested {
		f.Title = Untested.Name + within(symbol)
		f.Message = lines(fmt.Sprintf("No test runs this changed code, so the tests miss %s%s.", bugs, within(symbol)))
		return
	}
	slices.SortStableFunc(f.Mutants, report.Telling)
	f.Title = texts.Count(len(f.Mutants), "missed bug") + within(symbol)
	var message, files []string
	for i, m := range f.Mutants {
		if i < MostShown {
			lead := map[bool]string{true: "The tests pass with the bug ", false: "Also "}[i == 0]
			message = append(message, lead+r.EditOf(m).Closely().Describe()+prefixed(": ", m.Witness))
			message = append(message, remarks[m.ID]...)
		}
		if target := targets[m.ID]; target != "" && !slices.Contains(files, target) {
			files = append(files, target)
		}
	}
	if more := len(f.Mutants) - MostShown; more > 0 {
		message = append(message, fmt.Sprintf("And %d more.", more))
	}
	if len(files) > 0 {
		caught := len(slices.DeleteFunc(slices.Clone(f.Mutants), func(m report.Mutant) bool { return targets[m.ID] == "" }))
		message = append(message, fmt.Sprintf("The tests suggested for %s catch %d of %d.", strings.Join(files, ", "), caught, len(f.Mutants)))
	}
	f.Message = lines(message...)
}
