package integrity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// pair is a test before and after the change.
type pair struct {
	old, new *test
	// edits has the old checks that have another form now.
	edits []edit
	// lost and gained have the checks that are only on one side.
	lost, gained []lang.Check
}

// gain is a check or a row that the change adds to a test.
type gain struct {
	*test
	check *lang.Check
	row   *lang.Row
}

// about makes a finding that running the old test can settle.
func (p *pair) about(kind Kind, before, after lang.Quote) *Finding {
	f := at(kind, p.new.file.Path, before, after)
	if after.Line == 0 && p.old.file != p.new.file {
		f.Line = p.new.Head.Line
	}
	f.old, f.new = []*test{p.old}, []*test{p.new}
	return f
}

func eachPair(find func(*Review, *pair) []*Finding) func(*Review) []*Finding {
	return func(r *Review) (found []*Finding) {
		for _, p := range r.pairs {
			found = append(found, find(r, p)...)
		}
		return found
	}
}

// pairTests finds each old test's new form, in whichever file.
func (r *Review) pairTests() {
	for _, f := range r.files {
		for _, c := range f.old.Cases {
			r.gone = append(r.gone, &test{c, f})
		}
		for _, c := range f.new.Cases {
			r.added = append(r.added, &test{c, f})
		}
	}
	body := func(t *test) string {
		parts := slices.Clone(t.Steps)
		for _, row := range t.Rows {
			parts = append(parts, row.Key)
		}
		return strings.Join(parts, "\n")
	}
	for _, key := range []func(*test) string{
		func(t *test) string { return t.file.Path + "\n" + t.Name + "\n" + body(t) },
		func(t *test) string { return t.Title + "\n" + body(t) },
		func(t *test) string { return t.file.Path + "\n" + t.Name },
		body,
	} {
		r.gone, r.added = matchBy(r.gone, r.added, key, r.join)
	}
	r.gainAll()
	r.gone = slices.DeleteFunc(r.gone, func(t *test) bool { return t.Helper || r.livesOn(t) })
	r.pairSimilar()
	r.gainAll()
	for _, p := range r.pairs {
		r.align(p)
	}
}

func (r *Review) join(old, new *test) {
	p := &pair{old: old, new: new}
	p.matchSame()
	r.pairs = append(r.pairs, p)
}

// matchBy joins those of two lists that have the same key, in order, and returns the rest. An empty key matches nothing.
func matchBy[T any](olds, news []T, key func(T) string, join func(old, new T)) (restOld, restNew []T) {
	if len(olds) == 0 || len(news) == 0 {
		return olds, news
	}
	waiting, taken := map[string][]int{}, map[int]bool{}
	for i, item := range news {
		k := key(item)
		waiting[k] = append(waiting[k], i)
	}
	for _, old := range olds {
		if k := key(old); k != "" && len(waiting[k]) > 0 {
			join(old, news[waiting[k][0]])
			taken[waiting[k][0]], waiting[k] = true, waiting[k][1:]
		} else {
			restOld = append(restOld, old)
		}
	}
	for i, item := range news {
		if !taken[i] {
			restNew = append(restNew, item)
		}
	}
	return restOld, restNew
}

// pairSimilar takes a test for renamed, or moved and edited, if a new one has most of its words and constants.
func (r *Review) pairSimilar() {
	const least = 0.55
	type candidate struct {
		old, new *test
		likeness float64
	}
	var candidates []candidate
	tokens := map[*test]map[string]bool{}
	for _, t := range slices.Concat(r.gone, r.added) {
		if len(r.gone) == 0 {
			return
		}
		tokens[t] = setOf(t.Words, t.Literals, strings.FieldsFunc(strings.ToLower(t.Title), func(c rune) bool { return c == '_' || c == ' ' }))
	}
	for _, old := range r.gone {
		for _, new := range r.added {
			shared := 0
			for token := range tokens[old] {
				if tokens[new][token] {
					shared++
				}
			}
			likeness := float64(shared) / float64(len(tokens[old])+len(tokens[new])-shared)
			if old.Title == new.Title {
				likeness += least / 2
			}
			if likeness >= least && old.file.project.language == new.file.project.language {
				candidates = append(candidates, candidate{old, new, likeness})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, c := range candidates {
		if i, j := slices.Index(r.gone, c.old), slices.Index(r.added, c.new); i >= 0 && j >= 0 {
			r.gone, r.added = slices.Delete(r.gone, i, i+1), slices.Delete(r.added, j, j+1)
			r.join(c.old, c.new)
		}
	}
}

func setOf(lists ...[]string) map[string]bool {
	set := map[string]bool{}
	for _, item := range slices.Concat(lists...) {
		set[item] = true
	}
	return set
}

func (r *Review) gainAll() {
	r.gains = nil
	add := func(t *test, gained []lang.Check, rows []lang.Row) {
		if t.alwaysSkipped() != nil {
			return
		}
		for _, c := range gained {
			if c.Flaw == 0 {
				r.gains = append(r.gains, gain{test: t, check: &c})
			}
		}
		for _, row := range rows {
			r.gains = append(r.gains, gain{test: t, row: &row})
		}
	}
	for _, t := range r.added {
		add(t, t.Checks, t.Rows)
	}
	for _, p := range r.pairs {
		add(p.new, p.gained, rowsOnlyIn(p.new, p.old))
	}
}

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
	return slices.ContainsFunc(r.gains, func(g gain) bool {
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
