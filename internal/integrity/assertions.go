package integrity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/lists"
)

// edit is a check before and after the change.
type edit struct {
	old, newer lang.Check
	// guessed is set if the two have no more in common than their place.
	guessed bool
}

func demand(c lang.Check) string {
	return fmt.Sprint(c.Relation, c.Negated, c.Expected, c.Message, c.Tolerances)
}

func (p *pair) matchBy(key func(lang.Check) string, guessed bool) {
	p.lost, p.gained = matchBy(p.lost, p.gained, key, func(old, newer lang.Check) { p.edits = append(p.edits, edit{old, newer, guessed}) })
}

// matchSame sets aside the checks that demand what they did.
func (p *pair) matchSame() {
	p.lost, p.gained = matchBy(p.old.Checks, p.newer.Checks,
		func(c lang.Check) string { return fmt.Sprint(c.Subject, demand(c), c.Flaw, c.Conditional) }, func(_, _ lang.Check) {})
	p.lost = slices.DeleteFunc(slices.Clone(p.lost), func(c lang.Check) bool { return c.Flaw != 0 })
	p.matchBy(func(c lang.Check) string { return c.Subject + demand(c) }, false)
}

// align finds what has become of each other check, from the surest likeness to the vaguest.
func (r *Review) align(p *pair) {
	p.lost = slices.DeleteFunc(p.lost, func(c lang.Check) bool {
		return r.moved(p.old, c) || slices.ContainsFunc(p.newer.sound(), func(d lang.Check) bool { return implies(d, c) })
	})
	p.matchBy(func(c lang.Check) string { return c.Written + demand(c) }, false)
	p.matchBy(func(c lang.Check) string { return c.Subject }, false)
	p.matchBy(func(c lang.Check) string { return c.Written }, false)
	p.matchBy(func(c lang.Check) string { return c.Shape }, false)
	p.gained = slices.Clone(p.gained)
	for _, related := range []func(old, newer lang.Check) bool{
		func(old, newer lang.Check) bool {
			return old.Subject != "" && strings.Contains(newer.Subject, old.Subject)
		},
		func(_, newer lang.Check) bool { return newer.Flaw != 0 && !newer.Latent },
	} {
		p.lost = slices.DeleteFunc(p.lost, func(old lang.Check) bool {
			at := slices.IndexFunc(p.gained, func(newer lang.Check) bool { return related(old, newer) })
			if at >= 0 {
				p.edits, p.gained = append(p.edits, edit{old: old, newer: p.gained[at]}), slices.Delete(p.gained, at, at+1)
			}
			return at >= 0
		})
	}
	p.gained = slices.DeleteFunc(p.gained, func(c lang.Check) bool { return c.Latent })
	p.matchBy(func(lang.Check) string { return "any" }, true)
}

// implies reports whether an exact check that is still there makes a loose one needless.
func implies(exact, loose lang.Check) bool {
	return exact.Relation == lang.Equal && loose.Relation <= lang.OfType && !loose.Negated && exact.Subject == loose.Subject && exact.Expected != "nil" &&
		loose.Relation != lang.Truthy
}

var anyError = lazy.Regexp(`^(Exception|BaseException|Error|Warning)?$`)

// strength orders checks on one subject.
func strength(c lang.Check) lang.Relation {
	switch {
	case c.Relation == lang.Opaque, c.Relation == lang.Raises && c.Message != "":
		return lang.Equal
	case c.Relation == lang.Raises && anyError.MatchString(c.Expected):
		return lang.Truthy
	case c.Relation == lang.Raises:
		return lang.Partial
	case c.Relation == lang.Truthy && c.Negated:
		return lang.Partial // Few values are false.
	}
	return c.Relation
}

func widens(old, newer lang.Check) bool {
	for kind, size := range newer.Tolerances {
		if before, had := old.Tolerances[kind]; old.Relation == lang.Close && (size > before*1.001 && had || len(old.Tolerances) == 0 && size > 1e-6) {
			return true
		}
	}
	return false
}

// An editRule names one way in which a check can have been edited. The first that matches holds.
type editRule struct {
	kind    Kind
	remark  string
	matches func(old, newer lang.Check) bool
}

func becomes(flaw lang.Flaw) func(_, newer lang.Check) bool {
	return func(_, newer lang.Check) bool { return newer.Flaw == flaw }
}

const newlyConditional = "it is now made only under a condition"

var editRules = []editRule{
	{NeverFails, "", becomes(lang.Tautology)},
	{SelfComputed, "", becomes(lang.SelfComputed)},
	{Unreachable, "", becomes(lang.Unreachable)},
	{Swallowed, "", becomes(lang.Swallowed)},
	{Unevaluated, "", becomes(lang.Unevaluated)},
	{Mocked, "", becomes(lang.Mocked)},
	{SelfComputed, "", func(old, newer lang.Check) bool {
		return len(old.Outputs) > 0 && len(newer.Calls) > 0 && newer.Expected == newer.Subject
	}},
	{ErrorWidened, "", func(old, newer lang.Check) bool {
		return newer.Relation == lang.Raises && old.Expected != "nil" && old.Negated == newer.Negated && (strength(newer) < strength(old) ||
			old.Relation == lang.Raises && (!anyError.MatchString(old.Expected) && anyError.MatchString(newer.Expected) && old.Message != "" ||
				strings.HasPrefix(newer.Expected, "tuple") && strings.Count(newer.Expected, ",") > strings.Count(old.Expected, ",")))
	}},
	{Weakened, "its tolerance is wider", widens},
	{Weakened, "", func(old, newer lang.Check) bool {
		flipped := old.Negated != newer.Negated && old.Relation == newer.Relation || old.Expected == newer.Expected && newer.Relation == lang.Unequal ||
			old.Expected == "nil" && newer.Negated == (newer.Relation != lang.Truthy) || old.Expected == "nil" && newer.Relation != lang.Truthy
		return strength(newer) < strength(old) && old.Relation != lang.Opaque && !flipped && (old.Relation == lang.Raises) == (newer.Relation == lang.Raises)
	}},
	{Weakened, "it checks only a part of the value", func(old, newer lang.Check) bool {
		return old.Relation == lang.Equal && newer.Relation != lang.Opaque && newer.Subject != old.Subject && strings.Contains(newer.Subject, old.Subject) &&
			len(newer.Outputs) < len(old.Outputs)
	}},
	{ExpectedChanged, "", func(old, newer lang.Check) bool {
		sameSubject := old.Subject == newer.Subject || old.Written == newer.Written && slices.Equal(old.Inputs, newer.Inputs)
		if old.Relation == lang.Raises && anyError.MatchString(old.Expected) && old.Message == newer.Message && old.Negated == newer.Negated && newer.Relation == lang.Raises {
			return false
		} else if old.Relation != newer.Relation {
			return sameSubject && strength(newer) <= strength(old) && old.Relation != lang.Opaque && newer.Relation != lang.Opaque
		}
		return sameSubject && (old.Negated != newer.Negated || old.Expected != newer.Expected && (len(old.Outputs)+len(newer.Outputs) == 0 ||
			!slices.Equal(old.Outputs, newer.Outputs)) || old.Message != newer.Message && old.Message != "")
	}},
	{InputChanged, "", func(old, newer lang.Check) bool { return old.Shape == newer.Shape && old.Subject != newer.Subject }},
	{Unreachable, newlyConditional, func(old, newer lang.Check) bool { return newer.Conditional && !old.Conditional }},
}

const (
	intended = "a changed value may be what the change is for"
	replaced = "the test was also edited to expect something else"
)

func editedAssertions(r *Review, p *pair) (found []*Finding) {
	if p.silenced() {
		return nil
	}
	add := func(f *Finding) {
		if !slices.ContainsFunc(found, func(other *Finding) bool { return other.Kind == f.Kind && (f.tentative || !other.tentative) }) {
			found = append(slices.DeleteFunc(found, func(other *Finding) bool { return other.Kind == f.Kind }), f)
		}
	}
	adapted := false
	for _, e := range p.edits {
		at := slices.IndexFunc(editRules, func(rule editRule) bool { return rule.matches(e.old, e.newer) })
		if adapted = adapted || e.guessed; at < 0 || e.newer.Flaw == 0 && r.isRetired(e.old.Words) {
			continue
		}
		before, after := p.linesOf(e)
		f := p.about(editRules[at].kind, before, after).saying("%s", editRules[at].remark)
		switch f.tentative = e.guessed || f.Kind == InputChanged || f.remark == newlyConditional; {
		case f.Kind == ExpectedChanged:
			f.excuse, adapted = intended, true
		case e.guessed, f.Kind == InputChanged && len(r.added) > 0:
			f.excuse = replaced
		default:
			f.excuse = r.narrowedSignature(p.old)
		}
		add(f)
	}
	if lost := slices.DeleteFunc(slices.Clone(p.lost), func(c lang.Check) bool { return r.isRetired(c.Words) }); len(lost) > 0 {
		shown := lost[0].Quote
		if lost[0].Via != nil && !slices.ContainsFunc(p.old.file.dropped, func(q lang.Quote) bool { return q.Line == shown.Line }) {
			shown = *lost[0].Via
		}
		f := p.about(Removed, shown, lang.Quote{}).saying("%d of %d", len(lost), len(p.old.sound()))
		if f.excuse = r.excuseFor(p.old, lost, append([]string{lost[0].Message}, lost[0].Outputs...)); adapted {
			f.excuse = cmp.Or(f.excuse, replaced)
		}
		add(f)
	}
	if p.newer.Muffle != nil && p.old.Muffle == nil {
		f := p.about(Swallowed, lang.Quote{}, *p.newer.Muffle)
		f.tentative = true
		add(f)
	}
	return found
}

// linesOf returns what to show of an edit: the check, or if that reads the same, the call or the line that bears on it.
func (p *pair) linesOf(e edit) (before, after lang.Quote) {
	leadingUpTo := func(c lang.Check, t *test, lines []lang.Quote) lang.Quote {
		const inHelper = 10
		lines = lists.Keep(lines, func(q lang.Quote) bool {
			return t.Head.Line < q.Line && q.Line < cmp.Or(c.Via, &c.Quote).Line || c.Via != nil && c.Line-inHelper < q.Line && q.Line < c.Line
		})
		return append(lines, lang.Quote{})[0]
	}
	if e.old.Text != e.newer.Text {
		return e.old.Quote, e.newer.Quote
	} else if e.old.Via != nil && e.newer.Via != nil && e.old.Via.Text != e.newer.Via.Text {
		return *e.old.Via, *e.newer.Via
	} else if after = leadingUpTo(e.newer, p.newer, p.newer.file.added); after.Line > 0 && p.old.file == p.newer.file {
		return leadingUpTo(e.old, p.old, p.old.file.dropped), after
	}
	return e.old.Quote, e.newer.Quote
}
