package rank

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Habits is what a project has said about its own code. Nil is a project that has said nothing.
type Habits struct {
	// dismissed counts the lines with an ignore comment, by their kind.
	dismissed map[string]int
	bugs      []assess.Answer
}

// LoadHabits reads a repository's answers, and the ignore comments in its files that have one of the extensions.
func LoadHabits(ctx context.Context, repository change.Repository, extensions []string) (*Habits, error) {
	answers, err := assess.LoadAnswers(repository.Root)
	if err != nil {
		return nil, err
	}
	lines, err := repository.LinesWith(ctx, extensions, "diffcatch", "no mutate")
	if err != nil {
		return nil, err
	}
	return NewHabits(lines, answers.All), nil
}

// NewHabits takes lines of the project's code, of which those with an ignore comment count, and its answers.
func NewHabits(lines []string, answers []assess.Answer) *Habits {
	h := &Habits{dismissed: map[string]int{}}
	for _, line := range lines {
		if kind := kindOf(line); kind != "" && mutant.Dismisses([]byte(line)) {
			h.dismissed[kind]++
		}
	}
	h.bugs = slices.DeleteFunc(slices.Clone(answers), func(a assess.Answer) bool { return a.Verdict != assess.Bug })
	return h
}

// Adjust is added to a survivor's score. The steps are a judgement: a confirmed bug is to outweigh any feature, and a
// kind of line is to sink further the more often it has been dismissed.
func (h *Habits) Adjust(s Survivor) (by float64) {
	const sameFunction, sameFile, eachDismissal, mostDismissals = 4, 0.5, -1, 4
	if h == nil {
		return 0
	}
	name := s.Symbol[strings.LastIndex(s.Symbol, ".")+1:]
	for _, bug := range h.bugs {
		if path.Clean(bug.Path) != s.Path {
			continue
		} else if by = max(by, sameFile); slices.Contains(names.FindAllString(bug.Subject, -1), name) {
			by = sameFunction
		}
	}
	// One comment says something of its own line, and it takes two to make a habit.
	if times := h.dismissed[kindOf(s.Code)]; times > 1 {
		by += eachDismissal * float64(min(times, mostDismissals))
	}
	return by
}

var (
	names = lazy.Regexp(`[\pL_$#][\pL\pN_$]*`)
	// opening is the first name on a line, with those that dots join to it, after any keywords.
	opening = lazy.Regexp(`^[\s}\x{feff}]*(?:(?:if|elif|else|not|while|for|return|raise|throw|new|await|defer|go|const|let|var|export)\b[\s(!]*)*([\pL_$][\pL\pN_$.]*)?`)
)

// kindOf is what a line calls, sets or tests first, as in "metrics.count". It is empty if the line starts with no name.
func kindOf(line string) string { return opening.FindStringSubmatch(line)[1] }
