// Package findings lists what a report has to say about single lines, in a form that suits any format or forge.
package findings

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/integrity"
	"github.com/diffcatch/diffcatch/internal/report"
)

// Finding is one thing to look at.
type Finding struct {
	Rule Rule
	// Path counts from the repository's root, and is as git has it. Line and EndLine count from 1.
	Path          string
	Line, EndLine int
	// Gone is set if Line is of the file before the change.
	Gone bool
	// Title is one line, and Message may be several. They have no control character, but need the escaping of wherever they go.
	Title, Message string
	// Fingerprint is 32 hex digits, unique in a report. It holds no line number, so it outlasts edits elsewhere.
	Fingerprint string

	// One of these is what it was made from, unless it is a gap.
	Catch      *assess.Catch
	Mutants    []report.Mutant
	TestChange *integrity.Finding
}

// Place is PATH:LINE.
func (f Finding) Place() string { return fmt.Sprintf("%s:%d", f.Path, f.Line) }

// Lines is PATH:LINE, or PATH:FIRST-LAST.
func (f Finding) Lines() string {
	if f.EndLine > f.Line {
		return fmt.Sprintf("%s-%d", f.Place(), f.EndLine)
	}
	return f.Place()
}

// Brief is the first line of Message, which stands alone.
func (f Finding) Brief() string {
	brief, _, _ := strings.Cut(f.Message, "\n")
	return brief
}

// Of lists the findings in the order of Rules. Questions and missed bugs have the best first, and the rest are in the order of the source.
func Of(r *report.Report) []Finding {
	all := slices.Concat(ofCatches(r), ofTestChanges(r), ofSurvivors(r), ofGaps(r))
	seen := map[string]int{}
	for i := range all {
		f := &all[i]
		key := strings.Join([]string{f.Rule.ID, f.Path, f.Fingerprint}, "\x00")
		sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", key, seen[key]))
		seen[key]++
		f.Fingerprint, f.Line = hex.EncodeToString(sum[:16]), max(f.Line, 1)
		f.EndLine = max(f.EndLine, f.Line)
		f.Title, f.Message = report.Printable(f.Title), report.PrintableLines(f.Message)
	}
	slices.SortStableFunc(all, func(a, b Finding) int { return slices.Index(Rules, a.Rule) - slices.Index(Rules, b.Rule) })
	return all
}

// With returns the findings of some rules.
func With(all []Finding, rules ...Rule) []Finding {
	return slices.DeleteFunc(slices.Clone(all), func(f Finding) bool { return !slices.Contains(rules, f.Rule) })
}

// lines joins the texts that are not empty, one a line.
func lines(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text != "" {
			kept = append(kept, report.Printable(text))
		}
	}
	return strings.Join(kept, "\n")
}

func ofCatches(r *report.Report) (all []Finding) {
	for _, c := range r.Questions("", assess.Bug) {
		f := Finding{Rule: Question, Path: c.Path, Line: c.Line, Fingerprint: c.ID, Catch: c}
		f.Message = lines(c.Question, "If so, run: "+assess.AnswerCommand(c, assess.Expected))
		if c.Answer == assess.Bug {
			f.Rule, f.Message = ConfirmedBug, lines(c.Statement(), "That was answered as a bug, and it still shows.")
		}
		f.Title = f.Rule.Name + within(cmp.Or(c.Function, c.Symbol))
		all = append(all, f)
	}
	return all
}

func within(symbol string) string {
	if symbol == "" {
		return ""
	}
	return " in " + symbol
}

func ofTestChanges(r *report.Report) (all []Finding) {
	for _, c := range r.Integrity {
		f := Finding{Rule: TestChange, Path: c.Path, Line: c.Line, Gone: c.After == "", TestChange: &c}
		if c.Level == integrity.Warning {
			f.Rule = WeakenedTest
		}
		f.Title, f.Fingerprint = f.Rule.Name+": "+string(c.Kind), fmt.Sprint(c.Kind, c.Tests, c.Before, c.After)
		message := []string{cmp.Or(c.Detail, string(c.Kind)), prefixed("Before: ", c.Before), prefixed("After: ", c.After), prefixed("Evidence: ", c.Evidence)}
		for _, m := range c.Lost[:min(len(c.Lost), MostShown)] {
			message = append(message, fmt.Sprintf("No longer caught: %s:%d %s", m.Path, m.Line, m.Mutation))
		}
		f.Message = lines(message...)
		all = append(all, f)
	}
	return all
}

func prefixed(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

// ofGaps makes one finding for each reason in a file.
func ofGaps(r *report.Report) (all []Finding) {
	places := map[[2]string]int{}
	for _, gap := range r.Unjudged {
		key := [2]string{gap.Path, gap.Reason}
		if at, known := places[key]; known {
			all[at].Line, all[at].EndLine = min(all[at].Line, gap.Line), max(all[at].EndLine, gap.Line)
			continue
		}
		places[key] = len(all)
		rule := NotJudged
		if r.IsOfCatch(gap) {
			rule = NotCompared
		}
		reason := cmp.Or(lines(strings.TrimPrefix(gap.Reason, report.NotCompared)), "no reason is known")
		all = append(all, Finding{Rule: rule, Path: gap.Path, Line: gap.Line, EndLine: gap.Line, Title: rule.Name, Message: reason, Fingerprint: reason})
	}
	return all
}
