package page

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/study/results"
	"github.com/diffcatch/diffcatch/internal/study/summary"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// compose lists at most so many changes.
func compose(s *summary.Summary, mostChanges int) document {
	d := document{Title: "A study of " + texts.Count(len(s.Changes), "change"), Headlines: headlines(s), Notes: s.Notes}
	if len(s.Changes) > 0 {
		d.Sections = append(d.Sections, endings(s))
	}
	scored, compared := s.Classes[summary.ScoreHalf][results.Judged], s.Classes[summary.CatchHalf][results.Judged]
	if scored > 0 {
		d.Sections = append(d.Sections, survival(s))
	}
	if compared > 0 {
		d.Sections = append(d.Sections, yields(s), dismissals(s))
	}
	if scored+compared > 0 {
		d.Sections = append(d.Sections, contrasts(s))
	}
	if compared > 0 {
		d.Sections = append(d.Sections, agreement(s.Agreement))
	}
	if len(s.Changes) > 0 {
		d.Sections = append(d.Sections, changes(s, mostChanges))
	}
	d.Sections = append(d.Sections, method(s))
	return d
}

func headlines(s *summary.Summary) (lines []string) {
	if all := s.Survival[0]; s.Classes[summary.ScoreHalf] != nil {
		line := fmt.Sprintf("%d of %s could be scored.", all.Changes, texts.Count(len(s.Changes), "change"))
		if all.Spread != nil {
			line += fmt.Sprintf(" Their tests let a median of %s of mutants through, and %d let more than a quarter through.",
				within(&all.Spread.Median, &all.Spread.Interval, percent), all.OverQuarter)
		} else if all.Changes > 0 {
			line += fmt.Sprintf(" Their tests missed %s mutants. A median needs %d changes.", outOf(all.Missed), summary.Fewest)
		}
		lines = append(lines, line)
	}
	if all := s.Workflows[0]; s.Classes[summary.CatchHalf] != nil {
		line := fmt.Sprintf("%d of %s could be compared with the parent.", all.PerChange.Changes, texts.Count(len(s.Changes), "change"))
		if all.PerChange.Changes > 0 {
			line += fmt.Sprintf(" %d had a weak catch, and %d a question.", all.WithWeakCatch.Part, all.WithQuestion.Part)
		}
		lines = append(lines, line)
	}
	return lines
}

var classNames = map[results.Class]string{
	results.Judged: "judged", results.NoCode: "no code changed", results.NothingToDo: "nothing to judge", results.OutOfTime: "out of time",
	results.TestsFail: "tests already fail", results.NoTests: "no tests", results.NoBuild: "does not build",
	results.Environment: "tests do not start", results.NoCheckout: "cannot be checked out",
	results.Crashed: "diffcatch crashed", results.Refused: "refused",
}

func nameOf(class results.Class) string {
	return cmp.Or(classNames[class], classNames[results.Refused])
}

func endings(s *summary.Summary) section {
	part := section{Title: "What could be run"}
	halves := slices.DeleteFunc([]string{summary.ScoreHalf, summary.CatchHalf}, func(half string) bool { return s.Classes[half] == nil })
	t := part.table("Result")
	for _, half := range halves {
		t.Headings = append(t.Headings, "Changes, for "+half)
	}
	for _, class := range results.Classes {
		row, total := []cell{words(nameOf(class))}, 0
		for _, half := range halves {
			row, total = append(row, count(s.Classes[half][class])), total+s.Classes[half][class]
		}
		if total > 0 {
			t.row(row...)
		}
	}
	byReason := map[string][]string{}
	for _, c := range s.Changes {
		for _, ending := range []*results.Ending{c.Score, c.Catch} {
			if ending != nil && ending.Class.Failed() {
				byReason[ending.Reason] = slices.Compact(append(byReason[ending.Reason], short(c.Commit)))
			}
		}
	}
	if len(byReason) == 0 {
		return part
	}
	const mostReasons = 10
	reasons := slices.SortedFunc(maps.Keys(byReason), func(a, b string) int { return cmp.Or(len(byReason[b])-len(byReason[a]), strings.Compare(a, b)) })
	t = part.table("Commonest reasons for not running", "Changes", "Such as")
	for _, reason := range reasons[:min(len(reasons), mostReasons)] {
		t.row(quoted(reason), count(len(byReason[reason])), quoted(byReason[reason][0]))
	}
	part.say("A study that is resumed passes over these. Once a cause is mended, --retry runs them again.")
	return part
}

func short(commit string) string { return commit[:10] }

func changes(s *summary.Summary, most int) section {
	part := section{Title: "The changes, riskiest first"}
	t := part.table("Commit", "Date", "Risk", "Lines", "Labels")
	if s.Classes[summary.ScoreHalf] != nil {
		t.Headings = append(t.Headings, "Mutants")
	}
	if s.Classes[summary.CatchHalf] != nil {
		t.Headings = append(t.Headings, "Catches")
	}
	t.Headings = append(t.Headings, "Subject")
	questions := &table{Headings: []string{"Commit", "Question"}}
	for _, c := range s.Changes[:min(len(s.Changes), most)] {
		name := strings.TrimSpace(short(c.Commit) + " " + c.Branch)
		if len(s.Repositories) > 1 {
			name = c.Repository + " " + name
		}
		row := []cell{quoted(name), words(c.Time.Format(time.DateOnly)), number(fmt.Sprintf("%.0f", c.Risk.Score)), count(c.Lines),
			{Text: c.Author + ", " + c.Outcome, Quoted: c.Evidence}}
		if s.Classes[summary.ScoreHalf] != nil {
			row = append(row, words(ScoreResult(c.Score, c.Injected, c.Caught)))
		}
		if s.Classes[summary.CatchHalf] != nil {
			row = append(row, words(CatchResult(c.Catch, c.WeakCatches, len(c.Questions))))
		}
		t.row(append(row, quoted(c.Subject))...)
		for _, question := range c.Questions {
			questions.row(quoted(name), quoted(question))
		}
	}
	if len(s.Changes) > most {
		part.say("The HTML report and the JSON also have the other %d.", len(s.Changes)-most)
	}
	if len(questions.Rows) > 0 {
		part.Blocks = append(part.Blocks, block{Table: questions})
	}
	return part
}

// ScoreResult says in a few words what came of scoring a change.
func ScoreResult(ending *results.Ending, injected, caught int) string {
	return result(ending, fmt.Sprintf("%d of %d missed", injected-caught, injected))
}

// CatchResult says the same of comparing it with its parent.
func CatchResult(ending *results.Ending, weak, asked int) string {
	return result(ending, fmt.Sprintf("%d weak, %d asked", weak, asked))
}

func result(ending *results.Ending, judged string) string {
	switch {
	case ending == nil:
		return ""
	case ending.Class == results.Judged:
		return judged
	}
	return nameOf(ending.Class)
}

func method(s *summary.Summary) section {
	part := section{Title: "How it was measured"}
	part.say("Brackets hold 95%% bootstrap intervals, from resampling whole changes with seed %d. A figure needs %d changes; with fewer there is only a count.",
		s.Seed, summary.Fewest)
	t := part.table("Repository", "Changes run", "Not run yet", "Options")
	for _, r := range s.Repositories {
		var options []string
		for _, name := range slices.Sorted(maps.Keys(r.Options)) {
			options = append(options, name+"="+r.Options[name])
		}
		t.row(quoted(r.Name), count(r.Studied), count(r.Waiting), quoted(strings.Join(options, " ")))
	}
	return part
}
