package probe

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/diffcatch/diffcatch/internal/value"
)

// A mutant gives itself away near the values that the tests pass. A rewrite goes wrong further out: on an input that
// its author forgot was valid. These moves are for comparing versions.

// corners lists the few values that most often turn out to be forgotten, for one slot.
func (m *maker) corners(s slot) (found []*value.Value) {
	if len(s.path) == 0 || s.inHistory || s.isReceiver || s.Type == value.Step || s.Is(value.It) {
		return nil
	}
	shape := m.shapeOf(s)
	if declared := m.Shapes[s.declared]; shape.Kind == "" && len(declared.Choices) > 0 && s.Is(plainKinds...) {
		return nil
	}
	null := &value.Value{Kind: value.Null}
	if !m.Typed {
		found = append(found, null)
	}
	switch s.Kind {
	case value.Text, value.Bytes:
		for _, text := range []string{"", s.Text + " ", " " + s.Text, s.Text + "\n", s.Text + " x", s.Text + "é", strings.ToUpper(s.Text)} {
			found = append(found, written(s.Value, text))
		}
	case value.Int, value.Float:
		if found = append(found, number(s.Value, 0, shape), number(s.Value, -1, shape)); !m.Typed {
			found = append(found, &value.Value{Kind: value.Float, Text: "1.5"})
		}
	case value.Bool:
		found = append(found, m.edits(s)...)
	case value.List, value.Map:
		if len(shape.Fields) == 0 {
			if found = append(found, s.Holding()); s.Is(value.List) && !m.Typed {
				found = append(found, s.Holding(null))
			}
		}
	}
	return present(found...)
}

var inQuotes = regexp.MustCompile(`"[^"\n]+"|'[^'\n]+'`)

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
	for _, at := range inQuotes.FindAllStringIndex(s, mostPlaces) {
		texts = append(texts, s[:at[0]+1]+s[at[1]-1:])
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
	if declared := m.Shapes[s.declared]; !m.bold || m.shapeOf(s).Kind == "" && len(declared.Choices) > 0 {
		return nil
	} else if s.Is(value.Text, value.Bytes) {
		return append(m.textsFar(s.Value), m.memberName(s))
	} else if s.Is(value.Int, value.Float) {
		return m.numbersFar(s.Value, m.shapeOf(s))
	}
	return nil
}

// memberName gives a name that the code has a use of its own for, to a slot that holds a name.
func (m *maker) memberName(s slot) *value.Value {
	if len(m.Callables) == 0 || s.Text == "" || shortName(s.Text) != s.Text {
		return nil
	}
	return written(s.Value, shortName(pick(m, m.Callables).Name))
}

func (m *maker) few(list []*value.Value, n int) (chosen []*value.Value) {
	for range min(n, len(list)) {
		chosen = append(chosen, pick(m, list))
	}
	return chosen
}

// sweep makes the corners of the seeds, the most varied seeds first, and calls each public method of each type that they give.
func (c *Comparison) sweep() (calls, scenes []*entry) {
	const mostCalls, mostScenes, mostSlots, ofEachType = 2400, 180, 8, 2
	seeds := slices.DeleteFunc(slices.Clone(c.entries), func(e *entry) bool { return e.probe != e.origin || !e.isUsable() })
	slices.SortStableFunc(seeds, func(a, b *entry) int { return cmp.Compare(a.cost, b.cost) })
	turn, alike := map[*entry]int{}, map[uint64]int{}
	for _, e := range seeds {
		if turn[e], alike[e.behaviour] = alike[e.behaviour], alike[e.behaviour]+1; !slices.ContainsFunc(e.Reach.Executed, func(id string) bool { return c.wanted[id] }) {
			turn[e] += len(seeds)
		}
	}
	slices.SortStableFunc(seeds, func(a, b *entry) int { return cmp.Compare(turn[a], turn[b]) })
	types := map[string]int{}
	for _, seed := range seeds {
		into, most := &calls, mostCalls
		if seed.isScene() {
			into, most = &scenes, mostScenes
		}
		add := func(probe *value.Value, odd bool) {
			if len(*into) < most {
				if e := c.admit(probe, seed.origin, odd); e != nil {
					*into = append(*into, e)
				}
			}
		}
		for _, s := range some(c.maker, c.slots(seed.probe), mostSlots) {
			for _, corner := range c.corners(s) {
				if !seed.isScene() || !corner.Is(value.Text) || corner.Text == "" {
					add(seed.probe.Put(s.path, corner), corner.Kind != s.Kind)
				}
			}
		}
		if types[seed.probe.Type]++; types[seed.probe.Type] <= ofEachType {
			for _, method := range c.methods[seed.probe.Type] {
				for range 3 * rank(!method.Private) {
					add(c.call(method, seed.probe, 1), false)
				}
			}
		}
	}
	return calls, scenes
}
