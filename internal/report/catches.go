package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/catch"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// Catching is the part of a report on behaviour that the change has altered.
type Catching struct {
	Catches []*assess.Catch `json:"catches"`
	// Comparison is nil unless the command was catch or review.
	Comparison *Comparison `json:"comparison,omitempty"`
	// Failures has the halves of the run that could not judge all of the change.
	Failures []Failure `json:"failures,omitempty"`
}

// Comparison says how far the parent and the child were compared.
type Comparison struct {
	Intent    assess.Intent     `json:"intent"`
	Workflows []string          `json:"workflows"`
	Compared  []catch.Function  `json:"compared"`
	Inputs    int               `json:"inputs"`
	Tried     map[string]int    `json:"tried,omitempty"`
	Limits    []string          `json:"limits"`
	Hardening []catch.Hardening `json:"hardening"`
	Judges    []Model           `json:"judges"`
	// Failed is set if some project could not be compared at all.
	Failed bool `json:"failed"`
	// FailedAs is the kind of the cause, where that is among the Limits.
	FailedAs problem.Kind `json:"failed_as,omitempty"`
	// Seconds is the part of a run's time that went to comparing.
	Seconds float64 `json:"seconds"`
	// BesideScore is set in a review.
	BesideScore bool `json:"beside_score"`
}

func noCatches() Catching { return Catching{Catches: []*assess.Catch{}} }

// OfCatches puts the report of a comparison together.
func OfCatches(result *catch.Result, workflows []string, took time.Duration) *Report {
	r := New(&score.Result{Gaps: result.Gaps}, took, "")
	r.Catches = append(r.Catches, result.Catches...)
	r.Comparison = &Comparison{
		Intent: result.Intent, Workflows: workflows, Compared: append([]catch.Function{}, result.Compared...), Inputs: result.Inputs,
		Limits: append([]string{}, result.Limits...), Hardening: append([]catch.Hardening{}, result.Hardening...), Judges: []Model{},
		Tried: result.Tried, Failed: result.Failed, FailedAs: result.FailedAs, Seconds: r.Seconds,
	}
	return r
}

// Questions returns the catches that are asked, with one of the verdicts. An open one has "".
func (c Catching) Questions(verdicts ...assess.Verdict) []*assess.Catch {
	return slices.DeleteFunc(slices.Clone(c.Catches), func(c *assess.Catch) bool { return c.Status != assess.Asked || !slices.Contains(verdicts, c.Answer) })
}

// PrintCatches writes the questions, counts the rest, and says what was and was not compared.
func (r *Report) PrintCatches(s Screen) {
	open, bugs := r.Questions(""), r.Questions(assess.Bug)
	for _, c := range bugs {
		s.linef("%s  %s\n  %s %s\n", s.paint(bold, placeOf(c)), s.paint(faint, c.ID), s.paint(red, "Still a bug:"), Printable(c.Statement()))
	}
	for _, c := range open {
		PrintQuestion(s, c)
	}
	if !r.Comparison.BesideScore {
		r.printUnjudged(s)
	}
	for _, limit := range r.Comparison.Limits {
		s.linef("%s\n", s.paint(yellow, limit))
	}
	if r.Hint != "" {
		s.linef("%s", Printable(r.Hint))
		return
	}
	s.linef("%s %s", s.paint(bold, r.catchHeadline(len(open), len(bugs))), s.paint(faint, r.catchExtent()))
	r.printDismissed(s)
	for _, h := range r.Comparison.Hardening {
		s.linef("%s", s.paint(faint, fmt.Sprintf("Tests that pass on both sides catch %s that yours miss. To keep them, copy %s to %s.", texts.Count(len(h.Kills), "bug"), h.File, h.Target)))
	}
	if len(open) > 0 {
		s.linef("Answer with `diffcatch answer %[1]s expected` or `bug`. `diffcatch show %[1]s` has the test and the reasons.", open[0].ID)
	}
	r.printModelUse(s)
	for _, judge := range r.Comparison.Judges {
		(&Report{ModelUse: ModelUse{&judge}}).printModelUse(s)
	}
}

// PrintQuestion writes one, under its place.
func PrintQuestion(s Screen, c *assess.Catch) {
	s.linef("%s  %s\n  %s\n", s.paint(bold, placeOf(c)), s.paint(faint, c.ID), Printable(c.Question))
}

func placeOf(c *assess.Catch) string { return fmt.Sprintf("%s:%d", c.Path, c.Line) }

func (r *Report) catchHeadline(open, bugs int) string {
	switch {
	case bugs > 0:
		return fmt.Sprintf("%s, and %s.", texts.Count(open, "question"), texts.Count(bugs, "confirmed bug"))
	case open > 0:
		return texts.Count(open, "question") + "."
	case len(r.Comparison.Compared) == 0:
		return "Nothing was compared."
	case len(r.Unjudged)+len(r.Comparison.Limits) > 0:
		return "No question on the part that was compared."
	}
	return "No question."
}

func (r *Report) catchExtent() string {
	if len(r.Comparison.Compared) == 0 {
		return fmt.Sprintf("(%.1f s)", r.Seconds)
	}
	inputs := humanize.Comma(int64(r.Comparison.Inputs)) + " inputs"
	if r.Comparison.Inputs == 0 {
		inputs = "tests alone"
	}
	return fmt.Sprintf("Compared %s on %s, in %.1f s.", texts.Count(len(r.Comparison.Compared), "changed function"), inputs, r.Seconds)
}

func (r *Report) printDismissed(s Screen) {
	counts, total := map[string]int{}, 0
	for _, c := range r.Catches {
		if c.Status == assess.Dismissed {
			counts[c.DismissedBy], total = counts[c.DismissedBy]+1, total+1
		}
	}
	var parts []string
	for _, rule := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) }) {
		parts = append(parts, fmt.Sprintf("%s %d", rule, counts[rule]))
	}
	if total > 0 {
		s.linef("%s", s.paint(faint, fmt.Sprintf("Not asked: %s (%s). --json has them.", texts.Count(total, "difference"), strings.Join(parts, ", "))))
	}
}

// PrintCatch writes all that is known of one.
func PrintCatch(s Screen, c *assess.Catch) {
	PrintQuestion(s, c)
	block := func(title, text string) {
		if text = strings.TrimRight(text, "\r\n"); text != "" {
			s.linef("%s", s.paint(bold, title))
			for line := range strings.Lines(text) {
				s.linef("%s", strings.TrimRight("  "+Printable(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")), " "))
			}
			s.linef("")
		}
	}
	block("The line to blame, in "+cmp.Or(c.Function, c.Path), fmt.Sprintf("%d | %s", c.Line, strings.TrimSpace(c.Code)))
	block("The test, for "+c.Target+map[bool]string{false: " (it has not been verified)"}[c.Verified], c.Test)
	block("How it fails now", c.Trace)
	var reasons strings.Builder
	for _, r := range c.Reasons {
		fmt.Fprintf(&reasons, "%s (%s): %s\n", r.Assessor, r.Effect, strings.ReplaceAll(r.Evidence, "\n", " "))
	}
	block("The assessors", cmp.Or(reasons.String(), "none speaks for or against it"))
	status := map[bool]string{true: "dismissed by " + c.DismissedBy, false: c.Status}[c.DismissedBy != ""]
	s.linef("%s", s.paint(faint, fmt.Sprintf("Found by %s, with %s; score %.2f; %s.", c.Workflow, texts.Count(c.Inputs, "input"), c.Score, status)))
}
