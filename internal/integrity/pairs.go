package integrity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// pair is a test before and after the change.
type pair struct {
	old, newer *test
	// edits has the old checks that have another form now.
	edits []edit
	// lost and gained have the checks that are only on one side.
	lost, gained []lang.Check
}

// about makes a finding that running the old test can settle.
func (p *pair) about(kind Kind, before, after lang.Quote) *Finding {
	f := at(kind, p.newer.file.Path, before, after)
	if after.Line == 0 && p.old.file != p.newer.file {
		f.Line = p.newer.Head.Line
	}
	f.old, f.newer = []*test{p.old}, []*test{p.newer}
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
		for _, c := range f.newer.Cases {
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

func (r *Review) join(old, newer *test) {
	p := &pair{old: old, newer: newer}
	p.matchSame()
	r.pairs = append(r.pairs, p)
}

// matchBy joins those of two lists that have the same key, in order, and returns the rest. An empty key matches nothing.
func matchBy[T any](olds, news []T, key func(T) string, join func(old, newer T)) (restOld, restNew []T) {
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
		old, newer *test
		likeness   float64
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
		for _, newer := range r.added {
			shared := 0
			for token := range tokens[old] {
				if tokens[newer][token] {
					shared++
				}
			}
			likeness := float64(shared) / float64(len(tokens[old])+len(tokens[newer])-shared)
			if old.Title == newer.Title {
				likeness += least / 2
			}
			if likeness >= least && old.file.project.language == newer.file.project.language {
				candidates = append(candidates, candidate{old, newer, likeness})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, c := range candidates {
		if i, j := slices.Index(r.gone, c.old), slices.Index(r.added, c.newer); i >= 0 && j >= 0 {
			r.gone, r.added = slices.Delete(r.gone, i, i+1), slices.Delete(r.added, j, j+1)
			r.join(c.old, c.newer)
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
