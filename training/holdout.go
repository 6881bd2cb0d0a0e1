package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/diffcatch/diffcatch/internal/rank"
	"github.com/diffcatch/diffcatch/internal/study/stats"
)

// fewest is how many closed and how many open examples a project needs in order to be measured.
const fewest = 3

// heldOut is a project with the weights that were learned from all the others.
type heldOut struct {
	project
	learned rank.Weights
}

func holdOut(projects []project) (all []heldOut, _ error) {
	for i, p := range projects {
		learned, err := fit(slices.Concat(projects[:i], projects[i+1:]))
		if err != nil {
			return nil, err
		}
		all = append(all, heldOut{p, learned})
	}
	return all, nil
}

// part returns the examples that tests ran, or the others. A report lists the two apart.
func (p project) part(reached bool) []example {
	return slices.DeleteFunc(slices.Clone(p.examples), func(e example) bool { return e.isReached() != reached })
}

// contest has a measure of each order, for each project that has enough examples.
type contest struct{ source, rules, learned []float64 }

func compare(projects []heldOut, reached bool, measure func([]example) float64) (c contest) {
	for _, p := range projects {
		examples := p.part(reached)
		if closed := int(countClosed(examples)); min(closed, len(examples)-closed) < fewest || math.IsNaN(measure(examples)) {
			continue
		}
		c.source = append(c.source, measure(examples))
		c.rules = append(c.rules, measure(ordered(examples, rank.Rules)))
		c.learned = append(c.learned, measure(ordered(examples, p.learned)))
	}
	return c
}

func less(a, b []float64) []float64 { return floats.SubTo(make([]float64, len(a)), a, b) }

// wins reports whether the learned order is ahead of both others on the survivors that tests run: in AUC by an interval
// that is above zero, and in the first few at least on the mean.
func wins(projects []heldOut) bool {
	whole, top := compare(projects, true, auc), compare(projects, true, firstFew)
	surely := func(other []float64) bool { return stats.MeanInterval(less(whole.learned, other), 0).Low > 0 }
	mostly := func(other []float64) bool { return stat.Mean(less(top.learned, other), nil) >= 0 }
	return len(top.learned) > 1 && surely(whole.source) && surely(whole.rules) && mostly(top.source) && mostly(top.rules)
}

// figures is in Markdown.
func figures(projects []heldOut) string {
	var text strings.Builder
	row := func(cells ...string) { text.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	head := func(cells ...string) {
		row(cells...)
		text.WriteString(strings.Repeat("|---", len(cells)) + "|\n")
	}
	head("Survivors", "Measure", "Projects", "Source order", "Rule order", "Learned", "Learned less source", "Learned less rules", "Rules less source")
	for _, reached := range []bool{true, false} {
		name := map[bool]string{true: "Run by tests", false: "Not run"}[reached]
		row(append([]string{name, "First three"}, compare(projects, reached, firstFew).cells()...)...)
		row(append([]string{name, "AUC"}, compare(projects, reached, auc).cells()...)...)
	}
	text.WriteString("\n")
	head("Project", "Closed, of those run", "Closed, of those not run", "AUC on those run: source, rules, learned")
	for _, p := range projects {
		closed := func(reached bool) string {
			return fmt.Sprintf("%.0f of %d", countClosed(p.part(reached)), len(p.part(reached)))
		}
		measured := "too few"
		if c := compare([]heldOut{p}, true, auc); len(c.source) > 0 {
			measured = fmt.Sprintf("%.2f, %.2f, %.2f", c.source[0], c.rules[0], c.learned[0])
		}
		row(p.name, closed(true), closed(false), measured)
	}
	return text.String() + map[bool]string{true: "\nThe learned order wins.\n", false: "\nThe learned order does not win.\n"}[wins(projects)]
}

func (c contest) cells() []string {
	cell := func(format string, values []float64) string {
		interval := stats.MeanInterval(values, 0)
		return fmt.Sprintf(format+" ("+format+" to "+format+")", stat.Mean(values, nil), interval.Low, interval.High)
	}
	return []string{
		fmt.Sprint(len(c.source)), cell("%.2f", c.source), cell("%.2f", c.rules), cell("%.2f", c.learned),
		cell("%+.2f", less(c.learned, c.source)), cell("%+.2f", less(c.learned, c.rules)), cell("%+.2f", less(c.rules, c.source)),
	}
}
