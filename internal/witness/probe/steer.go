package probe

import (
	"math"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/value"
)

// steering lists the moves that may flip the comparisons which a probe ran into, or bring them to a tie. The likeliest
// come first: those of a value that was compared as it stands.
func (m *maker) steering(probe *value.Value, compared []lang.Comparison) []move {
	const mostComparisons, mostGuesses, mostDigits = 16, 40, 100
	var direct, guesses []move
	slots := m.slots(probe)[1:]
	add := func(to *[]move, s slot, values ...*value.Value) {
		for _, v := range present(values...) {
			*to = append(*to, move{path: s.path, with: v})
		}
	}
	for _, c := range some(m, compared, mostComparisons) {
		for _, pair := range sides(m, c) {
			have, want := pair[0], pair[1]
			x, isNumber := have.Number()
			y, bothNumbers := want.Number()
			for _, s := range slots {
				n, holdsNumber := s.Number()
				switch shape := m.shapeOf(s); {
				case isNumber && bothNumbers && holdsNumber && n == x:
					add(&direct, s, around(s.Value, want, shape)...)
				case isNumber && bothNumbers && holdsNumber:
					add(&guesses, s, number(s.Value, n+y-x, shape), number(s.Value, n-y+x, shape), number(s.Value, n*y/x, shape))
					// What was compared may be the number's exponent, or its count of digits.
					if math.Abs(y-x) <= mostDigits {
						add(&guesses, s, number(s.Value, n*math.Pow(10, y-x), shape), number(s.Value, n*math.Pow(10, y-x+2), shape))
					}
				case isNumber && bothNumbers && len(shape.Fields) == 0:
					to := &guesses
					if length := lengthOf(s.Value); float64(length) == x || s.Is(value.Used) {
						to = &direct
					}
					add(to, s, resized(s.Value, y-x), resized(s.Value, y-x+1), resized(s.Value, y-x-1))
				case !s.Is(value.Text, value.Bytes) || !have.Is(value.Text, value.Bytes) || !want.Is(value.Text, value.Bytes):
				case s.Text == have.Text || have.Text != "" && strings.Contains(s.Text, have.Text):
					add(&direct, s, written(s.Value, strings.Replace(s.Text, have.Text, want.Text, 1)))
				default:
					add(&guesses, s, written(s.Value, want.Text), written(s.Value, s.Text+want.Text))
				}
			}
		}
	}
	m.random.Shuffle(len(guesses), func(i, j int) { guesses[i], guesses[j] = guesses[j], guesses[i] })
	return append(direct, guesses[:min(len(guesses), mostGuesses)]...)
}

// sides lists a comparison both ways round. A search in a list counts as a comparison with some of its items.
func sides(m *maker, c lang.Comparison) (pairs [][2]*value.Value) {
	if c.Left == nil || c.Right == nil {
		return nil
	}
	others := []*value.Value{c.Right}
	if c.Right.Is(value.List) {
		others = some(m, c.Right.Items, 6)
	}
	for _, other := range others {
		pairs = append(pairs, [2]*value.Value{c.Left, other}, [2]*value.Value{other, c.Left})
	}
	return pairs
}

func lengthOf(v *value.Value) int {
	if v.Is(value.Text, value.Bytes) {
		return len([]rune(v.Text))
	}
	return v.Length()
}

// resized makes a text, a list or a history longer or shorter, by repeating or cutting its end. It returns nil for others.
func resized(v *value.Value, by float64) *value.Value {
	most := map[value.Kind]float64{value.Text: 1100, value.Bytes: 1100, value.List: 40, value.Used: longestHistory}[v.Kind]
	length := float64(lengthOf(v)) + math.Round(by)
	if !(length >= 0 && length <= most) || most == 0 || v.Is(value.Used) && length < 2 || v.Is(value.List) && len(v.Items) == 0 {
		return nil
	}
	if v.Is(value.Text, value.Bytes) {
		return v.Saying(string([]rune(v.Text + strings.Repeat("a", int(length)))[:int(length)]))
	}
	return v.Holding(slices.Concat(v.Items, slices.Repeat(v.Items[len(v.Items)-1:], int(length)))[:int(length)]...)
}

// nearness puts a comparison into a class by which side was greater, and by how much. Nearer ones get finer classes.
func nearness(c lang.Comparison) int {
	x, isNumber := c.Left.Number()
	y, bothNumbers := c.Right.Number()
	if !isNumber || !bothNumbers || math.IsNaN(x-y) {
		if value.Equal(c.Left, c.Right) {
			return 0
		}
		return 1
	}
	const farthest = 12
	return int(math.Copysign(min(math.Ceil(math.Log2(1+math.Abs(x-y))), farthest), x-y))
}
