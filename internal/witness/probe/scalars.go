package probe

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// number gives like another number, or returns nil if its kind or shape cannot hold that.
func number(like *value.Value, n float64, shape value.Shape) *value.Value {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return nil
	} else if like.Is(value.Float) {
		return like.Saying(strconv.FormatFloat(n, 'g', 12, 64))
	}
	rounded, _ := big.NewFloat(math.Round(n)).Int(nil)
	return whole(like, rounded, shape)
}

func whole(like *value.Value, n *big.Int, shape value.Shape) *value.Value {
	bits := shape.Bits
	if !shape.Unsigned {
		bits--
	}
	if shape.Unsigned && n.Sign() < 0 || shape.Bits > 0 && n.BitLen() > bits {
		return nil
	}
	return like.Saying(n.String())
}

// around returns a number and its two neighbours, each in the kind of like.
func around(like, n *value.Value, shape value.Shape) []*value.Value {
	x, _ := n.Number()
	if like.Is(value.Float) || n.Is(value.Float) {
		return present(number(like, x, shape), number(like, x+1, shape), number(like, x-1, shape))
	}
	exact, one := n.Whole(), big.NewInt(1)
	return present(whole(like, exact, shape), whole(like, new(big.Int).Add(exact, one), shape), whole(like, new(big.Int).Sub(exact, one), shape))
}

func present(values ...*value.Value) []*value.Value {
	return slices.DeleteFunc(values, func(v *value.Value) bool { return v == nil })
}

func (m *maker) numbersNear(v *value.Value, shape value.Shape) []*value.Value {
	const mostLiterals = 8
	x, _ := v.Number()
	near := around(v, v, shape)
	for _, n := range []float64{0, 1, -1, 2, 3, -x, x * 2, x / 2, x * 10, x * 100, x * 1000, x / 10, 0.5, x + 0.25, 100} {
		near = append(near, present(number(v, n, shape))...)
	}
	for _, literal := range some(m, m.numbers, mostLiterals) {
		near = append(near, around(v, literal, shape)...)
	}
	return near
}

// written gives like another text, which for bytes has to be within a byte a character.
func written(like *value.Value, text string) *value.Value {
	if like.Is(value.Bytes) {
		text = strings.Map(func(r rune) rune { return r & 0xff }, text)
	}
	return like.Saying(text)
}

var token = lazy.Regexp(`\pL+|\pN+|(?s:.)`)

func (m *maker) textsNear(v *value.Value) (near []*value.Value) {
	const mostLiterals, mostPlaces, longest = 8, 6, 2000
	s := v.Text
	texts := []string{
		"", " ", "a", "0", s + " ", " " + s, s + "\n", s + "a", s + "é", s + s, s + " " + s, strings.ToUpper(s), strings.ToLower(s),
		s + "\n" + s, strings.Repeat(s+" ", 12),
	}
	tokens := token.FindAllString(s, -1)
	splice := func(at, drop int, with string) {
		texts = append(texts, strings.Join(tokens[:at], "")+with+strings.Join(tokens[at+drop:], ""))
	}
	literals := slices.Concat(some(m, m.texts, mostLiterals), some(m, m.known["kind "+string(v.Kind)], 2))
	for _, literal := range literals {
		texts = append(texts, literal.Text, s+literal.Text, literal.Text+s)
		if len(tokens) > 1 {
			splice(m.random.IntN(len(tokens)), m.random.IntN(2), literal.Text)
		}
	}
	for _, at := range m.random.Perm(len(tokens))[:min(len(tokens), mostPlaces)] {
		splice(at, 1, "")
		splice(at, 0, tokens[at])
		splice(at, len(tokens)-at, "")
		splice(0, at, "")
		splice(at, 0, pick(m, []string{" ", "-", ".", "/", "_", ",", ":", "0", "\"", "\\", "\t"}))
		if _, err := strconv.ParseUint(tokens[at], 10, 63); err == nil {
			for _, n := range some(m, m.numbersNear(&value.Value{Kind: value.Int, Text: tokens[at]}, value.Shape{Unsigned: true}), 10) {
				splice(at, 1, n.Text)
			}
		}
	}
	for _, text := range texts {
		if len(text) <= max(longest, len(s)) {
			near = append(near, written(v, text))
		}
	}
	return near
}

// nearTypes lists values of other kinds that a caller might pass in the place of v.
func nearTypes(v *value.Value) []*value.Value {
	as := func(kind value.Kind) *value.Value { return &value.Value{Kind: kind, Text: v.Text} }
	near := []*value.Value{{Kind: value.Null}}
	switch _, err := strconv.Atoi(v.Text); {
	case v.Is(value.Int):
		return append(near, as(value.Float), as(value.Text), &value.Value{Kind: value.Bool, Text: "true"})
	case v.Is(value.Float):
		return present(append(near, number(as(value.Int), 1, value.Shape{}), as(value.Text))...)
	case v.Is(value.Text) && err == nil:
		return append(near, whole(as(value.Int), v.Whole(), value.Shape{}))
	case v.Is(value.Text):
		return append(near, &value.Value{Kind: value.List, Items: []*value.Value{v.Named("")}}, &value.Value{Kind: value.Int, Text: "1"})
	case v.Is(value.List) && len(v.Items) > 0:
		return append(near, v.Items[0])
	}
	return near
}
