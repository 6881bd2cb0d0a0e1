package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// mostListed bounds the lists that are not the point of the report.
const mostListed = 10

// Print writes the report for a person: what to act on first, and the score last.
func (r *Report) Print(s Screen) {
	title, missed := "Bugs that your tests would miss", r.Ranked(score.Survived)
	if proven := slices.DeleteFunc(r.Ranked(score.Survived, score.Unreached), func(m Mutant) bool { return !m.isProven() }); len(proven) > 0 {
		r.printSurvivors(s, title, proven)
		title, missed = "Missed too, but no input was found that shows them", slices.DeleteFunc(missed, Mutant.isProven)
	}
	r.printSurvivors(s, title, missed)
	r.printSurvivors(s, "Missed so far, but not confirmed", slices.DeleteFunc(r.With(score.Pending), func(m Mutant) bool { return !m.Provisional }))
	r.printUnreached(s)
	r.printTestChanges(s)
	r.printExcused(s)
	r.printUnjudged(s)
	r.printScore(s)
	r.printSuggestions(s)
	r.printModelUse(s)
}

// Place is PATH:LINE.
func (m Mutant) Place() string { return fmt.Sprintf("%s:%d", m.Path, m.Line) }

func (r *Report) printSurvivors(s Screen, title string, survivors []Mutant) {
	if len(survivors) == 0 {
		return
	}
	s.linef("%s\n", s.paint(bold, title))
	for _, siblings := range gather(survivors, Mutant.Place) {
		slices.SortStableFunc(siblings, Telling)
		first := siblings[0]
		s.linef("%s  %s", s.paint(bold, first.Place()), s.paint(faint, strings.TrimSpace(first.Symbol+"  "+first.ID)))
		r.printEdit(s, first)
		if first.isProven() {
			s.linef("    %s", Printable(first.Proof()))
			for _, m := range siblings[1:] {
				s.linef("    %s %s", s.paint(faint, m.Describe()+":"), Printable(m.Proof()))
			}
		} else if len(siblings) > 1 {
			var edits []string
			for _, m := range siblings[1:] {
				edits = append(edits, m.Describe())
			}
			folded := fmt.Sprintf("and %d more: %s", len(edits), strings.Join(edits, ", "))
			s.linef("    %s", s.paint(faint, ansi.Truncate(Printable(folded), s.Width-4, "…")))
		}
		s.linef("")
	}
}

// printEdit shows a mutant's line with the edited part underlined.
func (r *Report) printEdit(s Screen, m Mutant) {
	if !r.HasSource(m) {
		s.linef("    %s", Printable(m.Describe()))
		return
	}
	source := r.Sources[m.Path]
	lineStart := bytes.LastIndexByte(source[:m.Start], '\n') + 1
	rest, _, _ := strings.Cut(string(source[m.Start:]), "\n")
	rest = strings.TrimRight(rest, "\r")
	split := min(len(rest), m.End-m.Start)
	before := Printable(strings.TrimLeft(string(source[lineStart:m.Start]), " \t\ufeff"))
	room := max(s.Width-4, 40)
	if excess := ansi.StringWidth(before) - room/2; excess > 0 && ansi.StringWidth(before+rest) > room {
		before = ansi.TruncateLeft(before, excess, "…")
	}
	room -= ansi.StringWidth(before)
	edited := ansi.Truncate(Printable(rest[:split]), room, "…")
	after := ansi.Truncate(Printable(rest[split:]), room-ansi.StringWidth(edited), "…")
	s.linef("    %s%s%s", before, s.paint(red, edited), after)

	becomes := "-> " + ansi.Truncate(strings.Join(strings.Fields(m.Replacement), " "), 60, "…")
	if m.Replacement == "" || m.Operator == "delete-statement" {
		becomes = "removed"
	}
	indent := ansi.StringWidth(before+edited) - ansi.StringWidth(strings.TrimLeft(edited, " "))
	marker := strings.Repeat("^", max(1, ansi.StringWidth(strings.TrimSpace(edited))))
	s.linef("    %s%s %s", strings.Repeat(" ", indent), s.paint(red, marker), s.paint(green, becomes))
}

func (r *Report) printUnreached(s Screen) {
	unreached := slices.DeleteFunc(r.Ranked(score.Unreached), Mutant.isProven)
	if len(unreached) == 0 {
		return
	}
	s.linef("%s\n", s.paint(bold, "Changed code that no test runs"))
	for _, group := range gather(unreached, func(m Mutant) string { return m.Path + ":" + m.Symbol }) {
		var lines []int
		for _, m := range group {
			lines = append(lines, m.Line)
		}
		s.linef("%s  %s  %s", s.paint(bold, group[0].Path+":"+ranges(lines)), Printable(cmp.Or(group[0].Symbol, "(top level)")),
			s.paint(faint, texts.Count(len(group), "bug")))
	}
	s.linef("")
}

// ranges writes line numbers as "3-5, 9".
func ranges(lines []int) string {
	lines = slices.Compact(slices.Sorted(slices.Values(lines)))
	var parts []string
	for start := 0; start < len(lines); {
		end := start
		for end+1 < len(lines) && lines[end+1] == lines[end]+1 {
			end++
		}
		if parts = append(parts, fmt.Sprint(lines[start])); end > start {
			parts[len(parts)-1] += fmt.Sprintf("-%d", lines[end])
		}
		start = end + 1
	}
	if len(parts) > mostListed {
		parts = append(parts[:mostListed], "…")
	}
	return strings.Join(parts, ", ")
}

func (r *Report) printExcused(s Screen) {
	var rows []string
	for _, t := range r.ExcusedTests {
		why := "fails"
		if t.Flaky {
			why = "flaky"
		}
		message := strings.Join(strings.Fields(t.Message), " ")
		rows = append(rows, ansi.Truncate(fmt.Sprintf("%s  %s  %s", Printable(t.Name), s.paint(yellow, why), s.paint(faint, message)),
			max(s.Width, len(t.Name)+40), "…"))
	}
	printList(s, "Tests left out, because they fail without any bug", rows)
}

func (r *Report) printUnjudged(s Screen) {
	gaps := slices.Clone(r.Unjudged)
	slices.SortStableFunc(gaps, func(a, b lang.Gap) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason)) })
	var broken, rows []string
	for _, group := range gather(gaps, func(g lang.Gap) string { return g.Path + ":" + g.Reason }) {
		var lines []int
		for _, gap := range group {
			lines = append(lines, gap.Line)
		}
		if place := Printable(group[0].Path) + ":" + ranges(lines); group[0].Broken {
			broken = append(broken, place+"  "+s.paint(yellow, group[0].Reason))
		} else {
			rows = append(rows, place+"  "+s.paint(faint, group[0].Reason))
		}
	}
	printList(s, "Changed code that was not judged", append(broken, rows...))
}

func printList(s Screen, title string, rows []string) {
	if len(rows) == 0 {
		return
	}
	s.linef("%s\n", s.paint(bold, title))
	for _, row := range rows[:min(len(rows), mostListed)] {
		s.linef("%s", row)
	}
	if more := len(rows) - mostListed; more > 0 {
		s.linef("%s", s.paint(faint, fmt.Sprintf("and %d more, which --json lists", more)))
	}
	s.linef("")
}

func (r *Report) printScore(s Screen) {
	for _, line := range texts.Present(s.paint(bold, r.ScoreTitle())+Printable(r.scoreSentence()), s.paint(yellow, r.pendingSentence()), s.paint(faint, r.scoreExtent())) {
		s.linef("%s", line)
	}
	if len(r.Survivors) > 0 && r.Suggestion == nil {
		s.linef("%s", s.paint(faint, "`diffcatch show ID` or `diffcatch show PATH:LINE` prints a bug as a patch, with the tests that reach it."))
	}
}
