package page

import (
	"fmt"
	"slices"

	"github.com/diffcatch/diffcatch/internal/study/summary"
	"github.com/diffcatch/diffcatch/internal/texts"
)

func survival(s *summary.Summary) section {
	part := section{Title: "Survival"}
	part.say("A change's survival is the share of its mutants that the tests missed. Its size counts the lines added and removed in code, not in tests.")
	if all := s.Survival[0]; all.Spread != nil {
		part.Blocks = append(part.Blocks, block{Histogram: histogramOf(all.Values)})
	}
	strips := &plot{Caption: "Survival by size and label. Each dot is a change; the diamond is the median, on its interval."}
	part.Blocks = append(part.Blocks, block{Plot: strips})
	t := part.table("Group", "Changes", "Median", "Middle half", "Over 25%", "Mutants missed")
	for i, g := range s.Survival {
		name := words(g.Name)
		if g.By == summary.ByRepository {
			name = quoted(g.Name)
		}
		median, middle := tooFew, tooFew
		row := plotRow{Label: g.Name, Remark: texts.Count(g.Changes, "change"), Dots: dotsOf(g.Values), Apart: i > 0 && g.By != s.Survival[i-1].By}
		if g.Spread != nil {
			median, middle = within(&g.Spread.Median, &g.Spread.Interval, percent), percent(g.Spread.Lower)+" to "+percent(g.Spread.Upper)
			row.Marks = []mark{{Value: g.Spread.Median, Interval: &g.Spread.Interval, Title: "median " + median}}
		} else {
			row.Remark += ", too few for a median"
		}
		strips.Rows = append(strips.Rows, row)
		t.row(name, count(g.Changes), number(median), number(middle), count(g.OverQuarter), number(outOf(g.Missed)))
	}
	authors(&part, s.AgentLessHuman)
	return part
}

func authors(part *section, differences []summary.Difference) {
	if all := differences[0]; all.Difference == nil {
		part.say("Agents cannot be set against people: that needs %d scored changes from each, and there are %d and %d.", summary.Fewest, all.Agent, all.Human)
		return
	}
	part.say("Agents are set against people size by size, since their changes may differ in that. Above 0, more of the agents' mutants survive.")
	t := part.table("Size", "By agents", "By people", "Difference of medians, in points")
	for _, d := range slices.DeleteFunc(slices.Clone(differences), func(d summary.Difference) bool { return d.Agent+d.Human == 0 }) {
		t.row(words(d.Size), count(d.Agent), count(d.Human), number(within(d.Difference, d.Interval, points)))
	}
}

// histogram counts changes by their survival. Those with none stand alone, since they are often most.
type histogram struct{ Bins []bin }

type bin struct {
	Label   string
	Changes int
	// Height is from 0 to 1.
	Height float64
}

func histogramOf(values []float64) *histogram {
	const steps = 10
	h := &histogram{Bins: []bin{{Label: "none"}}}
	edges := []float64{0}
	for i := 1; i <= steps; i++ {
		h.Bins, edges = append(h.Bins, bin{Label: fmt.Sprintf("to %d%%", 100*i/steps)}), append(edges, float64(i)/steps)
	}
	highest := 0
	for _, value := range values {
		at, _ := slices.BinarySearch(edges, value)
		h.Bins[at].Changes++
		highest = max(highest, h.Bins[at].Changes)
	}
	for i := range h.Bins {
		h.Bins[i].Height = float64(h.Bins[i].Changes) / float64(highest)
	}
	return h
}
