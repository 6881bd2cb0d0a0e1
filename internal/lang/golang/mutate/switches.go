package mutate

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/probe"
)

// A choice is a mutant with the number that switches it on.
type choice struct {
	*edit
	number int
}

// wrap keeps the original first and in its lines, so that its function literals keep their names.
func (f *file) wrap(r region, choices []choice) probe.Wrap {
	var off []string
	for _, c := range choices {
		off = append(off, fmt.Sprint("diffcatchActive != ", c.number))
	}
	w, allOff := probe.Wrap{Start: f.offset(r.from), End: f.offset(r.to), Depth: 2 * int(r.kind)}, strings.Join(off, " && ")
	assign := ""
	if r.kind == valueRegion {
		assign = r.names + " = " + r.elided
	}
	w.Before, w.After = "if "+allOff+" { "+assign, " }"
	if r.kind == conditionRegion {
		w.Before, w.After = "("+allOff+" && (", ")"
	}
	var copies strings.Builder
	for i, c := range choices {
		code := f.lineDirective(r.from) + f.copyOf(r, c)
		switch {
		case r.kind == conditionRegion:
			fmt.Fprintf(&copies, " || diffcatchActive == %d && (%s)", c.number, code)
		case i < len(choices)-1:
			fmt.Fprintf(&copies, " else if diffcatchActive == %d { %s%s }", c.number, assign, code)
		default: // With no condition left open, a function still ends in a return.
			fmt.Fprintf(&copies, " else { %s%s }", assign, code)
		}
	}
	if w.After += copies.String(); r.kind == conditionRegion {
		w.After += ")"
	} else if r.kind == valueRegion {
		w.Before, w.After = "func() ("+r.results+") { "+w.Before, w.After+"; return }()"
	}
	w.After += f.lineDirective(r.to)
	return w
}

// copyOf is a region with a mutant in it, and with labels of its own.
func (f *file) copyOf(r region, c choice) string {
	changes := []change{c.change}
	for _, name := range c.jumpsAround().labels {
		declared, replaced := f.info.ObjectOf(name).Pos(), c.from <= name.Pos() && name.Pos() < c.to
		if r.kind == statementRegion && !replaced && r.from <= declared && declared < r.to {
			changes = append(changes, change{name.End(), name.End(), fmt.Sprint("Diffcatch", c.number)})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.from, b.from) })
	var code strings.Builder
	from := r.from
	for _, next := range changes {
		code.WriteString(f.splice(from, next.to, next))
		from = next.to
	}
	return code.String() + string(f.source[f.offset(from):f.offset(r.to)])
}

// lineDirective makes the source after it count as being at pos.
func (f *file) lineDirective(pos token.Pos) string {
	position := f.positions.Position(pos)
	return fmt.Sprintf("/*line :%d:%d*/", position.Line, max(1, position.Column))
}
