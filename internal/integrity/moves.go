package integrity

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
)

func (t *test) alwaysSkipped() *lang.Skip {
	if at := slices.IndexFunc(t.Skips, func(s lang.Skip) bool { return s.Condition == "" }); at >= 0 {
		return &t.Skips[at]
	}
	return nil
}

// sound returns the checks that can fail.
func (t *test) sound() []lang.Check {
	return slices.DeleteFunc(slices.Clone(t.Checks), func(c lang.Check) bool { return c.Flaw != 0 })
}

// livesOn reports whether all that a deleted test checked is now checked elsewhere, as after a split or a merge.
func (r *Review) livesOn(t *test) bool {
	if len(t.Rows) > 0 {
		return !slices.ContainsFunc(t.Rows, func(row lang.Row) bool { return !r.rowMoved(t, row) }) &&
			!slices.ContainsFunc(r.added, func(other *test) bool { return len(rowsOnlyIn(t, other)) == 0 })
	}
	sound := t.sound()
	return len(sound) > 0 && !slices.ContainsFunc(sound, func(c lang.Check) bool { return !r.moved(t, c) })
}

// takesOver reports whether a gain stands in a test that is run, if the one that loses something was.
func (g gain) takesOver(from *test) bool {
	return (g.Hidden == "" || from.Hidden != "") && (!g.Helper || from.Helper || g.file != from.file)
}

// moved reports whether a check is now made by another test, a row or a helper.
func (r *Review) moved(from *test, c lang.Check) bool {
	constants := telling(c.Inputs, c.Outputs)
	return r.gains.likeCheck(c, func(g gain) bool {
		if !g.takesOver(from) {
			return false
		} else if g.row != nil {
			return len(constants) > 0 && within(c.Calls, g.Words) && slices.ContainsFunc(g.sound(), func(d lang.Check) bool {
				return strength(d) >= strength(c) && within(constants, g.row.Literals, d.Inputs, d.Outputs) && !within(constants, d.Inputs, d.Outputs)
			})
		}
		switch d := *g.check; {
		case d.Relation == lang.Opaque && c.Relation != lang.Opaque:
			return within(constants, d.Inputs, d.Outputs) && (strings.Contains(d.Subject, c.Subject) || len(constants) > 0)
		case strength(d) < strength(c) || d.Negated != c.Negated || widens(c, d):
			return false
		case d.Subject == c.Subject:
			return d.Expected == c.Expected && (d.Message == c.Message || c.Message == "")
		case d.Relation == lang.Equal && d.Subject != "" && strings.Contains(c.Subject, d.Subject) && len(d.Outputs) > len(c.Outputs):
			return within(c.Outputs, d.Outputs) // The whole value is now checked, where a part was.
		default:
			return len(constants) > 0 && slices.Equal(constants, telling(d.Inputs, d.Outputs)) && within(c.Words, g.Words)
		}
	})
}

// telling leaves out the constants that say little about which check is meant.
func telling(lists ...[]string) []string {
	return slices.DeleteFunc(slices.Concat(lists...), func(constant string) bool { return constant == "nil" || constant == "true" || constant == "false" })
}

// within reports whether the lists have each item, and as often.
func within(items []string, lists ...[]string) bool {
	rest := slices.Concat(lists...)
	for _, item := range items {
		at := slices.Index(rest, item)
		if at < 0 {
			return false
		}
		rest = slices.Delete(rest, at, at+1)
	}
	return true
}
