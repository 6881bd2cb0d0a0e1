// Package mutant describes small bugs as byte-range edits, whatever the language.
package mutant

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/texts"
)

// Mutant replaces the bytes [Start, End) of one file.
type Mutant struct {
	ID string
	// Path is slash-separated and relative to the repository's root.
	Path string
	// Line holds Start and counts from 1.
	Line        int
	Start, End  int
	Original    string
	Replacement string
	Operator    string
	// Symbol is the enclosing function, class or constant, such as "Cart.total".
	Symbol string
	// SkipsEffect is set if the edit may leave out work that other code could also have done, such as making a folder.
	SkipsEffect bool
	// Spins is set if the edit keeps a loop from ever ending, so that a test that is slow with it need not be waited for.
	Spins bool
	// Ignored names the filter that left the mutant out of the score, if one did.
	Ignored string
}

// Apply returns a copy of source with the edit made.
func (m Mutant) Apply(source []byte) []byte {
	return slices.Concat(source[:m.Start], []byte(m.Replacement), source[m.End:])
}

// Describe puts the edit on one short line.
func (m Mutant) Describe() string {
	if m.Replacement == "" {
		return fmt.Sprintf("drop `%s`", strings.Trim(abridge(m.Original), ", "))
	}
	return fmt.Sprintf("`%s` -> `%s`", abridge(m.Original), abridge(m.Replacement))
}

func abridge(code string) string {
	const limit = 60
	return texts.Abridge(strings.Join(strings.Fields(code), " "), limit)
}

// Identify gives an id to each mutant of one file, which must be in source order. The id holds no
// position, so it outlasts edits elsewhere in the file.
func Identify(mutants []Mutant, source []byte) {
	lines := bytes.Split(source, []byte("\n"))
	occurrences := map[string]int{}
	for i := range mutants {
		m := &mutants[i]
		line := string(bytes.TrimSpace(lines[m.Line-1]))
		key := strings.Join([]string{m.Path, m.Symbol, line, m.Operator, m.Original, m.Replacement}, "\x00")
		sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", key, occurrences[key]))
		occurrences[key]++
		m.ID = hex.EncodeToString(sum[:5])
	}
}
