package probe

import (
	"math/big"
	"slices"
	"strings"
	"unicode"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// A mutant gives itself away near the values that the tests pass. A rewrite goes wrong further out: on an input that
// its author forgot was valid. These moves are for comparing versions.

// isFree is false for a slot that no move may fill, and for one whose type lists its values.
func (m *maker) isFree(s slot) bool {
	return len(s.path) > 0 && !s.inHistory && !s.isReceiver && s.Type != value.Step && !s.Is(value.It) && !m.isListed(s)
}

// hollows lists the values that stand for nothing, for one slot. They are the ones most often forgotten.
func (m *maker) hollows(s slot) (found []*value.Value) {
	if !m.isFree(s) {
		return nil
	}
	null, shape := &value.Value{Kind: value.Null}, m.shapeOf(s)
	if !m.Typed {
		found = append(found, null)
	}
	switch {
	case s.Is(value.Text, value.Bytes):
		found = append(found, s.Saying(""))
	case s.Is(value.Int, value.Float):
		found = append(found, number(s.Value, 0, shape))
	case s.Is(value.List, value.Map) && len(shape.Fields) == 0:
		if found = append(found, s.Holding()); s.Is(value.List) && !m.Typed {
			found = append(found, s.Holding(null))
		}
	}
	return present(found...)
}

// corners lists a few more that are often forgotten.
func (m *maker) corners(s slot) (found []*value.Value) {
	if !m.isFree(s) {
		return nil
	}
	switch s.Kind {
	case value.Text, value.Bytes:
		for _, text := range []string{s.Text + " ", " " + s.Text, s.Text + "\n", s.Text + " x", s.Text + "é", strings.ToUpper(s.Text)} {
			found = append(found, written(s.Value, text))
		}
		found = slices.Concat(found, kinOf(s), m.siblings(s.Value), blanked(s.Value))
	case value.Int, value.Float:
		x, _ := s.Number()
		if found = append(found, number(s.Value, -1, m.shapeOf(s)), number(s.Value, x+1, m.shapeOf(s))); !m.Typed {
			found = append(found, &value.Value{Kind: value.Float, Text: "1.5"})
		}
	case value.Bool:
		found = m.edits(s)
	case value.List, value.Map:
		found = m.mixtures(s)
	}
	return present(found...)
}

// siblings puts in the place of a word those that stand next to it in the code, as in a table or a pattern's alternatives.
func (m *maker) siblings(v *value.Value) (found []*value.Value) {
	const reach, most = 4, 12
	tokens := token.FindAllString(v.Text, mostTokens)
	for at, word := range tokens {
		place, isKnown := m.placeOfText[word]
		for i := max(0, place-reach); isKnown && nameLike.MatchString(word) && i < min(len(m.texts), place+reach+1) && len(found) < most; i++ {
			if start := len(strings.Join(tokens[:at], "")); i != place && nameLike.MatchString(m.texts[i].Text) {
				found = append(found, written(v, v.Text[:start]+m.texts[i].Text+v.Text[start+len(word):]))
			}
		}
	}
	return found
}

const mostTokens = 40

// blanked empties what a text has in quotes, and puts empty quotes in the place of its first word.
func blanked(v *value.Value) (found []*value.Value) {
	const mostPlaces = 3
	for _, at := range inQuotes.FindAllStringIndex(v.Text, mostPlaces) {
		found = append(found, v.Saying(v.Text[:at[0]+1]+v.Text[at[1]-1:]))
	}
	if at := letters.FindStringIndex(v.Text); at != nil && strings.ContainsAny(v.Text, `[{=`) {
		found = append(found, v.Saying(v.Text[:at[0]]+`""`+v.Text[at[1]:]))
	}
	return found
}

// mixtures adds to a container an entry from another that the tests pass in its place, those of another kind first.
func (m *maker) mixtures(s slot) (found []*value.Value) {
	const most = 4
	if len(s.Items) == 0 || len(m.shapeOf(s).Fields) > 0 {
		return nil
	}
	width, last := len(s.Items)/s.Length(), s.Items[len(s.Items)-1]
	var alike []*value.Value
	for _, other := range m.known["name "+s.name] {
		if other.Kind != s.Kind || len(other.Items) == 0 || m.Typed && other.Type != s.Type || value.Equal(other, s.Value) {
			continue
		}
		mixed, item := with(s.Value, len(s.Items), other.Items[:width]...), other.Items[width-1]
		if item.Kind != last.Kind || item.Type != last.Type {
			found = append(found, mixed)
		} else {
			alike = append(alike, mixed)
		}
	}
	return append(m.few(found, most), m.few(alike, most/2)...)
}

var inQuotes = lazy.Regexp(`"[^"\n]+"|'[^'\n]+'`)

// textsFar mixes a text with the others that are known, and with the words of the code.
func (m *maker) textsFar(v *value.Value) (far []*value.Value) {
	const mostOthers, mostPlaces, longest = 4, 4, 1000
	s, tokens := v.Text, token.FindAllString(v.Text, -1)
	var texts []string
	splice := func(at, drop int, with string) {
		texts = append(texts, strings.Join(tokens[:at], "")+with+strings.Join(tokens[at+drop:], ""))
	}
	for _, other := range m.few(m.known["kind "+string(v.Kind)], mostOthers) {
		if texts = append(texts, s+pick(m, []string{" ", " ", ",", "\n"})+other.Text); len(tokens) > 0 && other.Text != "" {
			theirs, at := token.FindAllString(other.Text, -1), m.random.IntN(len(tokens))
			splice(at, len(tokens)-at, strings.Join(theirs[m.random.IntN(len(theirs)):], ""))
		}
		if lines := slices.Collect(strings.Lines(s)); len(lines) > 1 && other.Text != "" {
			line := strings.TrimSuffix(pick(m, slices.Collect(strings.Lines(other.Text))), "\n") + "\n"
			texts = append(texts, strings.Join(slices.Insert(lines, m.random.IntN(len(lines)), line), ""))
		}
	}
	places := slices.DeleteFunc(m.random.Perm(len(tokens)), func(at int) bool {
		return !strings.ContainsFunc(tokens[at], func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	})
	for _, at := range places[:min(len(places), mostPlaces)] {
		if splice(at, 1, `""`); unicode.IsDigit(rune(tokens[at][0])) {
			splice(at, 0, "0")
		}
		for _, word := range m.few(m.texts, 2) {
			splice(at, 1, word.Text)
			splice(at+1, 0, pick(m, []string{"", "-", "."})+word.Text)
		}
	}
	for _, text := range texts {
		if len(text) <= max(longest, len(s)) {
			far = append(far, written(v, text))
		}
	}
	return far
}

// numbersFar goes to other magnitudes, and between those of the code's tables.
func (m *maker) numbersFar(v *value.Value, shape value.Shape) (far []*value.Value) {
	x, _ := v.Number()
	far = append(far, number(v, x*1e6, shape), number(v, x/1000, shape), number(v, 1<<31, shape), number(v, 1<<53, shape))
	for _, literal := range m.few(m.numbers, 4) {
		if factor := pick(m, []int64{2, 10, 1000}); v.Is(value.Int) && literal.Is(value.Int) {
			far = append(far, whole(v, new(big.Int).Mul(literal.Whole(), big.NewInt(factor)), shape))
		} else if n, _ := literal.Number(); n != 0 {
			far = append(far, number(v, n*0.9995, shape))
		}
	}
	return present(far...)
}

// far lists the bold values for a slot.
func (m *maker) far(s slot) []*value.Value {
	switch {
	case !m.bold || !m.isFree(s):
		return nil
	case s.Is(value.Text, value.Bytes):
		far := slices.Concat(m.corners(s), m.textsFar(s.Value))
		if len(m.words) > 0 && nameLike.MatchString(s.Text) {
			far = append(far, written(s.Value, pick(m, m.words)))
		}
		return far
	case s.Is(value.Int, value.Float):
		return m.numbersFar(s.Value, m.shapeOf(s))
	}
	return m.corners(s)
}

// hollowing lists the moves that put nothing in one place of a probe.
func (m *maker) hollowing(probe *value.Value) (moves []move) {
	const mostSlots = 10
	for _, s := range some(m, m.slots(probe), mostSlots) {
		for _, hollow := range m.hollows(s) {
			moves = append(moves, move{s.path, hollow, hollow.Kind != s.Kind})
		}
	}
	return moves
}

func (m *maker) few(list []*value.Value, n int) (chosen []*value.Value) {
	for range min(n, len(list)) {
		chosen = append(chosen, pick(m, list))
	}
	return chosen
}
