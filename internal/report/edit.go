package report

import (
	"bytes"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Edit is a mutant within its lines: it turns Lead+Original+Tail into Lead+Replacement+Tail.
type Edit struct{ Lead, Original, Replacement, Tail string }

// EditOf leaves Lead and Tail empty if the report has no source.
func (r *Report) EditOf(m Mutant) Edit {
	if !r.HasSource(m) {
		return Edit{Original: m.Original, Replacement: m.Replacement}
	}
	source := r.Sources[m.Path]
	lead := source[bytes.LastIndexByte(source[:m.Start], '\n')+1 : m.Start]
	tail, _, _ := bytes.Cut(source[m.End:], newline)
	return Edit{strings.TrimPrefix(string(lead), "\ufeff"), string(source[m.Start:m.End]), m.Replacement, strings.TrimSuffix(string(tail), "\r")}
}

var (
	wordBefore = lazy.Regexp(`\S{0,20}\w\W{0,8}$`)
	wordAfter  = lazy.Regexp(`^(\W{0,8}\w{1,20}|[^\w\s]{0,4})`)
)

// Closely keeps only the words next to a small edit, which tell it from its like on the same line. Any other needs none.
func (e Edit) Closely() Edit {
	const small, glance = 8, 64
	if len(e.Original) > small || e.Replacement == "" {
		return Edit{Original: e.Original, Replacement: e.Replacement}
	}
	lead := strings.ToValidUTF8(e.Lead[max(0, len(e.Lead)-glance):], "")
	e.Lead, e.Tail = wordBefore.FindString(lead), wordAfter.FindString(e.Tail)
	return e
}

// Before is the code without the bug.
func (e Edit) Before() string { return e.Lead + e.Original + e.Tail }

// After is the code with it.
func (e Edit) After() string { return e.Lead + e.Replacement + e.Tail }

// Describe puts the edit on one short line.
func (e Edit) Describe() string {
	if e.Replacement == "" {
		return Mutant{Original: e.Original}.Describe()
	}
	return Mutant{Original: e.Before(), Replacement: e.After()}.Describe()
}
