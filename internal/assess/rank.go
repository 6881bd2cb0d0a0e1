package assess

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/value"
)

// Bar is the score that a question needs. A plain difference that nothing speaks for or against has 1.
const Bar = 0.5

const dismisses = "dismisses"

// Weigh scores a catch by the rules, anew.
func Weigh(c *Catch, change *Change) {
	c.Score, c.Reasons, c.Status, c.DismissedBy = 1, []Reason{}, Asked, ""
	for _, s := range signs {
		evidence, weight := s.evidence(c, change), s.weight
		if evidence == "" {
			continue
		} else if s.stronger != nil && s.stronger(c, change) != "" {
			evidence, weight = evidence+", and "+s.stronger(c, change), 1.5*weight
		}
		c.Score, c.Reasons = c.Score+weight, append(c.Reasons, Reason{s.name, fmt.Sprintf("%+.1f", weight), evidence})
	}
	if factor, evidence := ease(c); evidence != "" {
		c.scale("hard to answer", factor, evidence)
	}
	if factor := breadth(c); factor < 1 {
		c.scale("few inputs", factor, fmt.Sprintf("only %d of the inputs show it", c.Inputs))
	}
	for _, d := range doubts {
		if evidence := d.evidence(c, change); evidence != "" && d.factor == 0 {
			c.Dismiss(d.name, evidence)
		} else if evidence != "" {
			c.scale(d.name, d.factor, evidence)
		}
	}
}

// breadth is 1 for a difference that a hundred inputs show, and 0.6 for one that a single input does.
func breadth(c *Catch) float64 {
	if c.Probe == nil {
		return 1
	}
	return 0.6 + 0.2*math.Log10(float64(max(1, c.Inputs)))
}

func (c *Catch) scale(assessor string, factor float64, evidence string) {
	c.Score, c.Reasons = c.Score*factor, append(c.Reasons, Reason{assessor, fmt.Sprintf("×%.2f", factor), evidence})
}

// Dismiss keeps the catch from being asked. The first rule to do so is the one that is named.
func (c *Catch) Dismiss(rule, evidence string) {
	c.Status, c.DismissedBy, c.Reasons = Dismissed, cmp.Or(c.DismissedBy, rule), append(c.Reasons, Reason{rule, dismisses, evidence})
}

// Order puts the best first, and returns the worth of each as a further question, which is less after one like it.
func Order(catches []*Catch) map[*Catch]float64 {
	worth, urgency := map[*Catch]float64{}, map[Verdict]int{Bug: 1}
	for _, c := range catches {
		worth[c] = c.Score
	}
	for i := range catches {
		slices.SortStableFunc(catches[i:], func(a, b *Catch) int {
			return cmp.Or(cmp.Compare(a.Status, b.Status), urgency[b.Answer]-urgency[a.Answer], cmp.Compare(worth[b], worth[a]), b.Inputs-a.Inputs)
		})
		for _, later := range catches[i+1:] {
			if catches[i].Status == Asked {
				worth[later] *= novelty(later, catches[i])
			}
		}
	}
	return worth
}

// novelty is the part of a question's worth that is left once an earlier one has been asked.
func novelty(c, earlier *Catch) float64 {
	const sameFunction, sameKind, muchAlike, sameCause = 0.75, 0.6, 0.3, 0.1
	errorType := func(c *Catch) string { return strings.Fields(c.Detail + " -")[0] }
	inFunction := c.Path == earlier.Path && c.Function == earlier.Function
	switch {
	case c.Kind == earlier.Kind && c.isAboutError() && c.Detail == earlier.Detail && c.Detail != "" && (c.Path == earlier.Path || c.After == earlier.After),
		c.Kind == earlier.Kind && c.Kind != value.Flipped && c.Symbol == earlier.Symbol && c.Before+c.After == earlier.Before+earlier.After && c.After != "",
		// Each message of a refusal has a reason of its own.
		inFunction && c.Line == earlier.Line && !c.isAboutError() && !earlier.isAboutError():
		return sameCause
	case c.Kind == value.Crashes && earlier.Kind == c.Kind && errorType(c) == errorType(earlier) && c.Path == earlier.Path:
		if inFunction {
			return sameCause
		}
		return muchAlike
	case inFunction && c.Line == earlier.Line && c.Symbol == earlier.Symbol && c.Before == earlier.Before:
		return muchAlike
	case inFunction && c.Kind == earlier.Kind:
		return sameFunction * sameKind
	case inFunction && c.isAboutError() == earlier.isAboutError():
		return sameFunction
	}
	return 1
}

func (c *Catch) isAboutError() bool {
	return slices.Contains([]value.Shift{value.Crashes, value.Refuses, value.Accepts, value.Mended, value.OtherError, value.Reworded}, c.Kind)
}

// Choose leaves at most so many questions open, besides confirmed bugs, and orders the catches.
func Choose(catches []*Catch, most int) {
	worth, asked := Order(catches), 0
	for _, c := range catches {
		switch {
		case c.Status != Asked || c.Answer == Bug && c.Verified:
		case c.Score < Bar:
			c.Dismiss(c.heaviestDoubt(), fmt.Sprintf("%s %g", belowBar, Bar))
		case worth[c] < Bar:
			c.Dismiss(SameCause, "a better question is asked about the same function or error")
		case asked == most:
			c.Dismiss(Outranked, "better questions have taken all places")
		case !c.Verified:
			c.Dismiss(Outranked, "better questions have taken the time that it needs to be verified")
		default:
			asked++
		}
		c.Score = math.Round(c.Score*100) / 100
	}
	slices.SortStableFunc(catches, func(a, b *Catch) int { return cmp.Compare(a.Status, b.Status) })
}

// Outranked dismisses a catch that would have been asked if there were room.
const Outranked = "outranked"

func (c *Catch) heaviestDoubt() string {
	name, least := "low score", 1.0
	for _, r := range c.Reasons {
		var factor float64
		if _, err := fmt.Sscanf(r.Effect, "×%f", &factor); err == nil && factor < least {
			name, least = r.Assessor, factor
		}
	}
	return name
}
