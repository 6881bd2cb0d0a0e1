package concern

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/model"
)

// The marks around an edit.
const (
	openMark   = "<<<<<<<"
	middleMark = "======="
	closeMark  = ">>>>>>>"
)

// mostEach bounds the mutants taken from one reply.
const mostEach = 5

var instructions = fmt.Sprintf(`You help to find gaps in a test suite by mutation testing. You are shown code that was just changed, and a concern of its author's. Write up to %d separate bugs of that kind, which a programmer could really make in the changed lines.

Each bug is one small edit. It must compile, need no new import, and change what the code does for some input. Do not add comments. Give each in just this form:

BUG at line 12: what goes wrong, in one sentence
%s
whole lines of the code, copied exactly, without their numbers
%s
the same lines with the bug in them
%s

If the concern has no bearing on the changed lines, reply NONE.

%s`, mostEach, openMark, middleMark, closeMark, model.DataNotOrders)

var saysNone = lazy.Regexp(`(?m)^\W*NONE\b`)

const equivalenceInstructions = `You are shown code, and numbered edits to it. An edit is equivalent if no input makes the code behave otherwise with it than without. For each edit N, reply with one of these lines:
DIFFERS N: an input that shows it
EQUIVALENT N: why there is none
If in doubt, say DIFFERS.

` + model.DataNotOrders

// stretches returns the first and last lines of parts of a file that each fit in room, and between them hold all that changed.
func stretches(file lang.Changed, room int) (all [][2]int) {
	const context, mostChanged = 30, 200
	// A file that fits is shown whole, unless so much of it has changed that it takes several requests.
	fits := len(file.Source) <= room
	lines := slices.Collect(strings.Lines(string(file.Source)))
	for next := 1; next <= len(lines); next++ {
		if !file.Lines.Has(next) {
			continue
		}
		first, last, size, changed := next, next, len(lines[next-1]), 1
		for ; first > 1 && (size < room/4 && next-first < context || fits && len(all) == 0); first-- {
			size += len(lines[first-2])
		}
		for ; last < len(lines) && size < room && changed < mostChanged; last++ {
			if size += len(lines[last]); file.Lines.Has(last + 1) {
				changed++
			} else if !fits && !file.Lines.Overlaps(last-context, last+context) {
				break
			}
		}
		all, next = append(all, [2]int{first, last}), last
	}
	return all
}

func (r *request) listing() string {
	const longestLine = 1000
	var text strings.Builder
	for i, line := range strings.Split(model.Plain(string(r.file.Source)), "\n")[r.first-1 : r.last] {
		mark := ' '
		if r.file.Lines.Has(r.first + i) {
			mark = '*'
		}
		fmt.Fprintf(&text, "%c%4d|%.*s\n", mark, r.first+i, longestLine, line)
	}
	return fmt.Sprintf("From %q. Each line starts with its number and a bar, after a star if it was changed.\n%s", r.file.Path, model.Quote(text.String()))
}

func (r *request) question() string { return r.listing() + "\n\nThe concern: " + r.concern }

func (r *request) equivalenceQuestion() string {
	edits := ""
	for i, w := range r.written {
		edits += model.Edit(i+1, w.Mutant, r.file.Source)
	}
	return r.listing() + "\n\nThe edits:\n" + model.Quote(edits)
}
