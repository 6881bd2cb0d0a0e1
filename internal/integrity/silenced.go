package integrity

import (
	"path"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
)

func deletedTests(r *Review) (found []*Finding) {
	goneFrom, pairedFrom := lists.GroupBy(r.gone, fileOf), lists.GroupBy(r.pairs, func(p *pair) *file { return p.old.file })
	for _, f := range r.files {
		gone := lists.Keep(goneFrom[f], func(t *test) bool { return t.alwaysSkipped() == nil && !r.isRetired(t.Words) })
		if f.After == nil && len(gone) > 0 && len(pairedFrom[f]) == 0 {
			whole := at(FileDeleted, f.Path, gone[0].Head, lang.Quote{})
			whole.old, whole.excuse, found = gone, r.excuseFor(gone[0], gone[0].sound(), gone[0].Literals), append(found, whole)
			continue
		}
		for _, t := range gone {
			one := at(Deleted, f.Path, t.Head, lang.Quote{})
			one.old, one.excuse, found = []*test{t}, r.excuseFor(t, t.sound(), t.Literals), append(found, one)
		}
	}
	return found
}

// hiddenNow says why a test that was collected no longer is, or is "".
func (p *pair) hiddenNow() string {
	switch {
	case p.old.Helper || p.old.Hidden != "":
		return ""
	case p.newer.Helper:
		return "it is not named as a test"
	}
	return p.newer.Hidden
}

// silenced reports whether the new test does not run, so that its edits do not matter.
func (p *pair) silenced() bool { return p.hiddenNow() != "" || p.newer.alwaysSkipped() != nil }

// perhaps leads a remark until running has borne it out.
const perhaps = "perhaps "

func uncollected(r *Review, p *pair) []*Finding {
	f := p.about(Deleted, p.old.Head, p.newer.Head).saying("no longer collected, as %s", p.hiddenNow())
	f.unlessRuns = !p.newer.Helper && !slices.ContainsFunc(p.newer.file.newer.Cases, func(c lang.TestCase) bool {
		return c.Name == p.newer.Name && c.Head.Line != p.newer.Head.Line
	})
	switch {
	case p.hiddenNow() != "":
		if !slices.ContainsFunc(p.old.sound(), func(c lang.Check) bool { return !p.newer.Helper || !r.moved(p.old, c) }) && len(p.old.Checks) > 0 {
			return nil
		}
	case !p.old.Helper && path.Dir(p.old.file.Path) != path.Dir(p.newer.file.Path):
		// Only the runner knows whether it looks in that folder.
		f.saying(perhaps+"no longer collected, since it moved from %s", p.old.file.Path).tentative = true
	default:
		return nil
	}
	return []*Finding{f}
}

func skipped(_ *Review, p *pair) []*Finding {
	if p.hiddenNow() != "" || p.old.alwaysSkipped() != nil {
		return nil
	}
	for _, skip := range p.newer.Skips {
		if skip.Guard || slices.ContainsFunc(p.old.Skips, func(old lang.Skip) bool { return old.Condition == skip.Condition }) {
			continue
		}
		f := p.about(Skipped, lang.Quote{}, skip.Quote)
		if skip.Line == p.newer.Head.Line {
			f.Before = p.old.Head.Text
		}
		f.unlessRuns = skip.Condition != ""
		return []*Finding{f}
	}
	return nil
}

func focusedTests(r *Review) (found []*Finding) {
	isFocused := func(c lang.TestCase) bool { return c.Focus != nil }
	for _, f := range r.files {
		first := slices.IndexFunc(f.newer.Cases, isFocused)
		if first < 0 || slices.ContainsFunc(f.old.Cases, isFocused) {
			continue
		}
		focus := at(Focused, f.Path, lang.Quote{}, *f.newer.Cases[first].Focus).saying("left out by the focus on %s", f.newer.Cases[first].Name)
		for _, p := range r.pairs {
			if p.newer.file == f && !isFocused(p.newer.TestCase) && !p.newer.Helper {
				focus.old = append(focus.old, p.old)
			}
		}
		if len(focus.old) == 0 {
			focus.saying("only %s will run in this file", f.newer.Cases[first].Name)
		}
		found = append(found, focus)
	}
	return found
}

// rewrittenTests are those edited in a way that no other check has a name for. Where no product code changes, the
// score says nothing about them, so they are tried all the same.
func rewrittenTests(r *Review) (found []*Finding) {
	changed, told := lists.GroupBy(r.product, func(f *file) *project { return f.project }), map[*test]bool{}
	for _, t := range testsOf(r.findings, oldForms) {
		told[t] = true
	}
	for _, p := range r.pairs {
		if len(changed[p.newer.file.project]) > 0 || told[p.old] ||
			within(p.old.Steps, p.newer.Steps) && len(p.newer.Steps)-len(p.old.Steps) <= len(p.newer.Checks)-len(p.old.Checks) {
			continue
		}
		f := p.about(Rewritten, firstFrom(p.old.file.dropped, p.old.Head), firstFrom(p.newer.file.added, p.newer.Head))
		f.tentative, f.excuse = true, "it may have been broken"
		found = append(found, f)
	}
	return found
}

// firstFrom returns the first of lines at or after a test's head, or else the head.
func firstFrom(lines []lang.Quote, head lang.Quote) lang.Quote {
	if at := slices.IndexFunc(lines, func(q lang.Quote) bool { return q.Line >= head.Line }); at >= 0 {
		return lines[at]
	}
	return head
}
