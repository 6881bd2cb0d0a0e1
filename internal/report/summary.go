package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// Percent rounds down, so that no score shows as 100, or as meeting a gate, unless it does.
func Percent(score float64) string { return fmt.Sprintf("%g%%", math.Floor(score*10+1e-9)/10) }

// Headline sums up a report in a few words, which hold none of the user's text.
func (r *Report) Headline() string {
	var parts []string
	add := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, texts.Count(n, noun))
		}
	}
	if r.Shard != nil {
		parts = append(parts, fmt.Sprintf("only shard %d of %d", r.Shard.Index, r.Shard.Count))
	}
	if len(r.Failures) > 0 {
		parts = append(parts, "could not finish")
	}
	add(len(r.Questions(assess.Bug)), "confirmed bug")
	add(len(r.Questions("")), "question")
	if r.Comparison != nil && len(r.Questions("", assess.Bug)) == 0 {
		parts = append(parts, map[bool]string{true: "no question", false: "nothing compared"}[len(r.Comparison.Compared) > 0])
	}
	if title := r.ScoreTitle(); title != "" {
		parts = append(parts, strings.ToLower(title))
	} else if r.HasScore() {
		parts = append(parts, "no score")
	}
	add(len(r.Survivors), "missed bug")
	add(len(r.Warnings()), "weakened test")
	// New code has nothing to be compared with, which is no news where it was scored.
	if !r.HasScore() && len(r.Unjudged) > 0 {
		parts = append(parts, "not all compared")
	} else if slices.ContainsFunc(r.Unjudged, func(gap lang.Gap) bool { return !r.IsOfCatch(gap) }) {
		parts = append(parts, "not all judged")
	}
	return strings.Join(parts, ", ")
}

// IsOfCatch reports whether a gap is one in the comparison, and not in the score.
func (r *Report) IsOfCatch(gap lang.Gap) bool {
	return !r.HasScore() || strings.HasPrefix(gap.Reason, NotCompared)
}

// ScoreTitle is "Score 80%", or "" if there is none.
func (r *Report) ScoreTitle() string {
	if r.Score == nil {
		return ""
	}
	if pending := len(r.With(score.Pending)); pending > 0 {
		// Kills come first, so the score of what has been judged would flatter.
		all := float64(r.Injected + pending)
		return "Partial score " + Percent(100*float64(r.Caught)/all) + " to " + Percent(100*float64(r.Caught+pending)/all)
	}
	return "Score " + Percent(*r.Score)
}

// scoreSentence follows ScoreTitle.
func (r *Report) scoreSentence() string {
	pending := len(r.With(score.Pending))
	switch {
	case r.Score != nil && pending > 0:
		return fmt.Sprintf(": the tests caught %d of %s judged so far.", r.Caught, texts.Count(r.Injected, "bug"))
	case r.Score != nil:
		return fmt.Sprintf(": the tests caught %d of %s.", r.Caught, texts.Count(r.Injected, "bug"))
	case r.Hint != "":
		return r.Hint
	case pending > 0:
		return ""
	case len(r.With(score.Error)) > 0 || r.HasFailed(ScoreHalf):
		return "No score: no bug could be judged."
	case r.Shard != nil && r.Shard.Found > r.Found:
		return "No score: the other shards have the mutants."
	}
	return "No score: the change has no line that a bug could be put into."
}

func (r *Report) pendingSentence() string {
	if pending := len(r.With(score.Pending)); pending > 0 {
		return fmt.Sprintf("No verdict on %s: %s.", texts.Count(pending, "bug"), r.Stopped)
	}
	return ""
}

// scoreExtent says how much the score rests on.
func (r *Report) scoreExtent() string {
	var notes []string
	ignored := len(r.With(score.Ignored))
	if len(r.Mutants)-ignored < r.Found {
		notes = append(notes, fmt.Sprintf("They are a sample of %d.", r.Found))
	}
	if ignored > 0 {
		notes = append(notes, fmt.Sprintf("Filters left out %d.", ignored))
	}
	extent := ""
	if tests := r.Baseline.Passed + r.Baseline.Skipped + len(r.ExcusedTests); r.Baseline.Whole && tests == 0 {
		extent = "the whole suite"
	} else if r.Baseline.Whole {
		extent = "the whole suite of " + texts.Count(tests, "test")
	} else if tests > 0 {
		extent = texts.Count(tests, "test") + ", not the whole suite"
	}
	if r.HowTested.Cached > 0 {
		notes = append(notes, fmt.Sprintf("Took %s from the cache, in %.1f s.", texts.Count(r.HowTested.Cached, "verdict"), r.Seconds))
		if extent != "" {
			notes = append(notes, "The score rests on "+extent+".")
		}
	} else if extent != "" {
		notes = append(notes, fmt.Sprintf("Ran %s, in %.1f s.", extent, r.Seconds))
	}
	return strings.Join(notes, " ")
}

// Summary has a short paragraph for each thing that the run did: catching, scoring and suggesting.
func (r *Report) Summary() []string {
	var all []string
	if r.Hint != "" && r.Score == nil {
		return []string{r.Hint}
	}
	scored, compared := r.halves()
	if r.Comparison != nil {
		all = append(all, compared.catchHeadline(len(r.Questions("")), len(r.Questions(assess.Bug)))+" "+compared.catchExtent())
	}
	if r.HasScore() {
		all = append(all, strings.Join(texts.Present(r.ScoreTitle()+r.scoreSentence(), scored.scoreExtent()), " "))
	}
	if r.Suggestion != nil && len(r.Survivors) > 0 {
		all = append(all, r.suggestionTitle()+".")
	}
	return texts.Present(all...)
}

// Faults says why a half of the run could not be completed, and what to do about it.
func (r *Report) Faults() (all []string) {
	for _, f := range r.Failures {
		half := map[bool]string{true: "comparison", false: "score"}[f.Half == CatchHalf]
		all = append(all, strings.TrimSpace(fmt.Sprintf("The %s could not be completed: %s. %s", half, f.Cause, f.Fix)))
	}
	return all
}

// Caveats says what a run could not do, where that concerns no one line.
func (r *Report) Caveats() []string {
	all := []string{r.pendingSentence()}
	if r.Shard != nil {
		all = append(all, fmt.Sprintf("This is only shard %d of %d. `diffcatch merge` joins them.", r.Shard.Index, r.Shard.Count))
	}
	models := []*Model{r.Model}
	if r.Comparison != nil {
		all = append(all, r.Comparison.Limits...)
		for _, judge := range r.Comparison.Judges {
			models = append(models, &judge)
		}
	}
	for _, f := range r.Integrity {
		if f.Undecided {
			all = append(all, fmt.Sprintf("It is not known whether the change at %s:%d has weakened the tests (%s).", f.Path, f.Line, f.Evidence))
		}
	}
	if r.Suggestion != nil {
		for _, trouble := range r.Suggestion.Troubles {
			all = append(all, "Not all was tried: "+trouble+".")
		}
	}
	for _, m := range slices.DeleteFunc(models, func(m *Model) bool { return m == nil }) {
		for _, problem := range m.Problems {
			all = append(all, "The model did not do all of its part: "+problem)
		}
	}
	for _, t := range r.ExcusedTests {
		all = append(all, fmt.Sprintf("%s was left out, because it %s without any bug.", t.Name, map[bool]string{true: "is flaky", false: "fails"}[t.Flaky]))
	}
	return texts.Present(all...)
}
