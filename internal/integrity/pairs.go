package integrity

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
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

// mostComparisons bounds the old tests times the new ones that are held against each other at once.
const mostComparisons = 1_000_000

// pairSimilar takes a test for renamed, or moved and edited, if a new one has most of its words and constants. Where there are
// too many, it looks within each file first, and then among files of one name.
func (r *Review) pairSimilar() {
	places := []func(*test) string{
		func(t *test) string { return t.file.Path }, func(t *test) string { return path.Base(t.file.Path) }, func(*test) string { return "" },
	}
	if len(r.gone)*len(r.added) <= mostComparisons {
		places = places[len(places)-1:]
	}
	for _, place := range places {
		var all []candidate
		gone, added, paired := lists.GroupBy(r.gone, place), lists.GroupBy(r.added, place), map[*test]bool{}
		for _, at := range slices.Sorted(maps.Keys(gone)) {
			if len(gone[at])*len(added[at]) <= mostComparisons {
				all = append(all, similar(gone[at], added[at])...)
			}
		}
		slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.likeness, a.likeness) })
		for _, c := range all {
			if !paired[c.old] && !paired[c.newer] {
				paired[c.old], paired[c.newer] = true, true
				r.join(c.old, c.newer)
			}
		}
		isPaired := func(t *test) bool { return paired[t] }
		r.gone, r.added = slices.DeleteFunc(r.gone, isPaired), slices.DeleteFunc(r.added, isPaired)
	}
}

type candidate struct {
	old, newer *test
	likeness   float64
}

func similar(gone, added []*test) (candidates []candidate) {
	const least = 0.55
	tokens := map[*test]map[string]bool{}
	for _, t := range slices.Concat(gone, added) {
		tokens[t] = setOf(t.Words, t.Literals, strings.FieldsFunc(strings.ToLower(t.Title), func(c rune) bool { return c == '_' || c == ' ' }))
	}
	for _, old := range gone {
		for _, newer := range added {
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
	return candidates
}

func setOf(lists ...[]string) map[string]bool {
	set := map[string]bool{}
	for _, item := range slices.Concat(lists...) {
		set[item] = true
	}
	return set
}
