package probe

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// The Details of an altered value that looks damaged. Each is a sort of its own, so that it is not taken for one with the
// alterations that a change is meant to make.
const (
	// Zeroed is a number that has become zero, by itself or in a text.
	Zeroed = "zero"
	// Rounded is a number that has lost its fraction.
	Rounded = "rounded"
	// Clipped is a word of the input that has lost a letter at one end.
	Clipped = "clipped"
	// Garbled is a text that now has a language's stand-in for a missing or unprintable value.
	Garbled = "garbled"
)

var (
	numeral = lazy.Regexp(`\d+(\.\d+)*`)
	letters = lazy.Regexp(`\pL+`)
	debris  = lazy.Regexp(`\b(undefined|NaN|None|nan)\b|\[object \w+\]|<nil>|%!\w?\(|\bobject at 0x|\x{FFFD}|(^|[\s(=])b['"]`)
)

func damageOf(was, now, probe *value.Value) string {
	switch was, now = was.Plain(), now.Plain(); {
	case hasZero(now) && !hasZero(was) && numeral.MatchString(was.Text):
		return Zeroed
	case isRounded(was, now):
		return Rounded
	case now.Is(value.Float) && now.Text != was.Text && strings.EqualFold(now.Text, "nan"):
		return Garbled
	case !was.Is(value.Text) || !now.Is(value.Text):
		return ""
	}
	given := was.Text
	probe.Walk(func(_ []int, v *value.Value) {
		if v.Is(value.Text, value.Float, value.Bytes) {
			given += " " + v.Text
		}
	})
	if found := debris.FindString(now.Text); found != "" && !strings.Contains(given, found) && !probe.Contains(func(v *value.Value) bool { return v.Is(value.Null) }) {
		return Garbled
	} else if isClipped(was.Text, now.Text, given[len(was.Text):]) {
		return Clipped
	}
	return ""
}

func hasZero(v *value.Value) bool {
	if n, isNumber := v.Number(); isNumber {
		return n == 0
	}
	return v.Is(value.Text) && slices.ContainsFunc(numeral.FindAllString(v.Text, -1), func(n string) bool { return strings.Trim(n, "0.") == "" })
}

func isRounded(was, now *value.Value) bool {
	x, isNumber := was.Number()
	y, bothNumbers := now.Number()
	if was.Is(value.Text) && now.Is(value.Text) {
		var err, other error
		x, err = strconv.ParseFloat(was.Text, 64)
		y, other = strconv.ParseFloat(now.Text, 64)
		isNumber, bothNumbers = err == nil, other == nil
	}
	return isNumber && bothNumbers && x != y && (y == math.Trunc(x) || y == math.Floor(x))
}

func isClipped(was, now, input string) bool {
	const shortest, mostLost = 3, 2
	if len(was)-len(now) > mostLost {
		return false
	}
	before, after, given := letters.FindAllString(was, -1), letters.FindAllString(now, -1), letters.FindAllString(input, -1)
	return slices.ContainsFunc(before, func(word string) bool {
		if len(word) < shortest || slices.Contains(after, word) || !slices.Contains(given, word) {
			return false
		}
		return slices.ContainsFunc([]string{word[1:], word[:len(word)-1]}, func(stump string) bool {
			return slices.Contains(after, stump) && !slices.Contains(before, stump) && !slices.Contains(given, stump)
		})
	})
}
