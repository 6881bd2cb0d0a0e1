package outline

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// aboutSameness matches the names of tests that have reason to compare a thing with itself.
var aboutSameness = lazy.Regexp(`(?i)eq|ident|hash|determin|same|reflex|cach|memo|single|stable|idempot|pure|repeat|twice|consisten|` +
	`compar|cmp|nan|intern|seed|reproduc|again|order|itself|self`)

// add makes a check of each claim.
func (w *walker) add(n *Node, f *frame, c context, claims ...Claim) {
	for _, claim := range claims {
		if claim.Body.Is(Func) {
			w.enter(claim.Body, f, c, true)
			claim.Subject = claim.Body.Kid(0).Kid(-1)
			if claim.Subject.Is(Return) {
				claim.Subject = claim.Subject.Kid(0)
			}
		}
		subject, expected := w.inline(claim.Subject, f, false), w.inline(claim.Expected, f, false)
		check := lang.Check{
			Quote: n.Quote(), Via: c.via, Relation: claim.Relation, Negated: claim.Negated, Conditional: c.conditional,
			Subject: subject.String(), Written: claim.Subject.String(), Expected: claim.Operator + expected.String(), Shape: subject.spell(func(n *Node) bool { return n.Is(Literal) }),
			Message: w.inline(claim.Message, f, false).String(), Tolerances: claim.Tolerances, Flaw: c.flaw,
			Calls: subject.calls(), Inputs: subject.names(Literal), Outputs: expected.names(Literal),
			Words: wordsOf(n.New(List, "", subject, expected), f.locals),
		}
		if subject.Is(Op, "await") {
			check.Callee = subject.Kid(0).Last()
		} else if subject.Is(Call) {
			check.Callee = subject.Last()
		}
		if check.Relation == lang.Present && check.Callee == "recover" {
			check.Relation = lang.Raises
		}
		if check.Flaw == 0 {
			check.Flaw = w.flawOf(claim, subject, expected, f)
		}
		w.Checks = append(w.Checks, check)
	}
}

var mockMaker = lazy.Regexp(`^((Magic|Async)?Mock|fn|mock(Return|Resolved)Value(Once)?)$`)

func (w *walker) flawOf(claim Claim, subject, expected *Node, f *frame) lang.Flaw {
	for subject.Is(Op, "await") {
		subject = subject.Kid(0)
	}
	compared := claim.Relation == lang.Equal || claim.Relation == lang.Close
	switch {
	case claim.Flaw != 0:
		return claim.Flaw
	case claim.alwaysHolds():
		return lang.Tautology
	case subject.Is(Call) && claim.Relation < lang.Raises &&
		(slices.Contains(w.mocked, subject.Last()) || claim.Subject.Is(Call) && slices.Contains(w.mocked, claim.Subject.Last()) ||
			subject.Kid(0).Is(Call) && mockMaker.MatchString(subject.Kid(0).Last())):
		return lang.Mocked
	case !compared || expected == nil || subject.String() != expected.String() || aboutSameness.MatchString(w.Name):
		return 0
	case claim.Subject.String() == claim.Expected.String() && len(claim.Subject.calls()) == 0:
		return lang.Tautology
	}
	// A value from before something happened is no copy, and two new objects are compared for their equality's sake.
	source := func(n *Node) string {
		if bound, known := f.values[n.Name]; n.Is(Name) && known && bound.effects == w.effects && bound.written != nil {
			n = bound.written
		}
		return n.String()
	}
	if !subject.Is(Call) || subject.Name == "new" || strings.HasPrefix(subject.Last(), "New") || source(claim.Subject) != source(claim.Expected) {
		return 0
	}
	return lang.SelfComputed
}
