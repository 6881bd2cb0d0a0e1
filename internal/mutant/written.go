package mutant

import (
	"bytes"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Concern is the operator of a mutant that a model wrote.
const Concern = "concern"

// Written reports whether the edit may be of any shape, since no operator made it.
func (m Mutant) Written() bool { return m.Operator == Concern }

// Confined reports whether an edit has changed nothing but the bytes from start to end of source, which in mutated
// end at newEnd. White space after them does not count.
func Confined(source, mutated []byte, start, end, newEnd int) bool {
	return bytes.HasPrefix(mutated, source[:start]) && bytes.Equal(bytes.TrimSpace(source[end:]), bytes.TrimSpace(mutated[newEnd:]))
}

var token = lazy.Regexp(`[\pL\pN_]+|[-+*/%<>=!&|^]+|(?s:.)`)

// Narrow leaves out of an edit the words and signs at either end that it keeps as they are. An insertion keeps one, to be shown by.
func (m *Mutant) Narrow(source []byte) {
	old, edited := token.FindAllString(m.Original, -1), token.FindAllString(m.Replacement, -1)
	differs := func() bool { return len(old) > 1 && len(edited) > 0 }
	for ; differs() && old[0] == edited[0]; old, edited = old[1:], edited[1:] {
		m.Start, m.Replacement = m.Start+len(old[0]), m.Replacement[len(old[0]):]
	}
	for ; differs() && old[len(old)-1] == edited[len(edited)-1]; old, edited = old[:len(old)-1], edited[:len(edited)-1] {
		kept := len(old[len(old)-1])
		m.End, m.Replacement = m.End-kept, m.Replacement[:len(m.Replacement)-kept]
	}
	m.Original, m.Line = string(source[m.Start:m.End]), 1+bytes.Count(source[:m.Start], []byte("\n"))
}
