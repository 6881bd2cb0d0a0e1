package integrity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// graft returns the new test files with only some old tests put back. That is for when the old files do not load as a
// whole, because another part of them uses what the change has removed.
func (r *Review) graft(tests []*test) change.Edits {
	type splice struct {
		span
		lines []string
	}
	splices := map[*file][]splice{}
	for i, t := range tests {
		if slices.Contains(tests[:i], t) || t.file.After == nil {
			continue
		}
		oldLines := strings.Split(t.file.before, "\n")
		was := t.spanIn(oldLines)
		place, found := r.placeFor(t, oldLines)
		if found {
			splices[t.file] = append(splices[t.file], splice{place, oldLines[was.first:was.end]})
		}
	}
	edits := change.Edits{}
	for f, all := range splices {
		lines := strings.Split(f.after, "\n")
		slices.SortStableFunc(all, func(a, b splice) int { return cmp.Or(cmp.Compare(b.first, a.first), cmp.Compare(b.end, a.end)) })
		for _, s := range all {
			lines = slices.Replace(lines, min(s.first, len(lines)), min(s.end, len(lines)), s.lines...)
		}
		edits[f.Path] = []byte(strings.Join(lines, "\n") + "\n")
	}
	return edits
}

// placeFor returns the lines of a test's new form. A deleted test goes at the end, or else in front of a neighbour.
func (r *Review) placeFor(t *test, oldLines []string) (_ span, found bool) {
	newLines := strings.Split(t.file.after, "\n")
	if at := slices.IndexFunc(r.pairs, func(p *pair) bool { return p.old == t }); at >= 0 {
		if now := r.pairs[at].newer; now.file == t.file {
			return now.spanIn(newLines), true
		}
		return span{}, false
	}
	if texts.Indent(oldLines[t.Head.Line-1]) == 0 {
		return span{first: len(newLines), end: len(newLines)}, true
	}
	for _, c := range t.file.project.codebase.ReadTests(t.file.Path, []byte(t.file.after)).Cases {
		if !c.Helper && strings.TrimSuffix(c.Name, c.Title) == strings.TrimSuffix(t.Name, t.Title) {
			first := (&test{c, t.file}).spanIn(newLines).first
			return span{first: first, end: first}, true
		}
	}
	return span{}, false
}

func (t *test) spanIn(lines []string) span {
	head := t.Head.Line - 1
	spans, _ := cut(lines, t.file.project.habits.TestStart)
	if at := slices.IndexFunc(spans, func(s span) bool { return s.first <= head && head < s.end }); at >= 0 {
		return spans[at]
	}
	return span{first: head, end: endOf(lines, head)}
}
