package witness

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/texts"
)

// text is a file's lines, without what an editor may add: a byte order mark, and blanks at their ends.
// It knows a block of code by its indentation, which serves for every language.
type text []string

// span is the lines from first to last, counted from 1. The zero span has none.
type span struct{ first, last int }

func (s span) has(line int) bool { return s.first <= line && line <= s.last }

func newText(content []byte) (t text) {
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
		t = append(t, strings.TrimRight(line, " \t\r\n"))
	}
	return t
}

func (t text) of(s span) text { return t[max(0, s.first-1):s.last] }

// blockAt is a line with all that belongs to it: what is indented under it, closes it, or is decorated by it.
func (t text) blockAt(first int) span {
	if first < 1 || first > len(t) {
		return span{}
	}
	indent, last := texts.Indent(t[first-1]), first
	decorated := strings.HasPrefix(t[first-1][indent:], "@")
	for n := first + 1; n <= len(t); n++ {
		switch line := t[n-1]; {
		case line == "" || isComment(line):
			continue
		case texts.Indent(line) > indent || texts.Indent(line) == indent && strings.ContainsAny(line[indent:indent+1], ")]}`"):
		case texts.Indent(line) == indent && decorated:
			decorated = line[indent] == '@'
		default:
			return span{first, last}
		}
		last = n
	}
	return span{first, last}
}

// holds reports whether a block stands in the text as it is, and goes no further there.
func (t text) holds(block text) bool {
	for n := range t {
		if len(block) > 0 && t[n] == block[0] && slices.Equal(t.of(t.blockAt(n+1)), block) {
			return true
		}
	}
	return false
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return slices.ContainsFunc([]string{"# ", "//", "/*", "* "}, func(start string) bool { return strings.HasPrefix(line, start) })
}
