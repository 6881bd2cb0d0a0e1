package probe

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Oddity is how unlike anything that a caller passes a value is.
type Oddity int

// The degrees of oddity.
const (
	Usual Oddity = iota
	// Rare is a value of the usual kind but beyond what the tests pass, such as the only negative number or backslash.
	Rare
	// Loose is null, another kind of number or a control character where the tests pass none, or a guess where they pass nothing.
	Loose
	// Alien is of a kind that neither a declared type nor a test has in that place.
	Alien
)

// Traits is what a probe's form says about it.
type Traits struct {
	Oddity Oddity
	// Odd is the value that is so odd, if one is.
	Odd *value.Value
	// Quirk is what sets it apart from others of its kind, as in "a negative number", or "".
	Quirk string
	// Unclosed is set if it has a text, other than the tests' own, with a bracket or a quote that lacks its partner.
	Unclosed bool
	// Private is the first thing called that is no part of the project's interface, or "".
	Private string
}

func (c *Comparison) traitsOf(e *entry) (t Traits) {
	for _, s := range c.slots(e.probe) {
		if s.isPrivate() {
			t.Private = cmp.Or(t.Private, shortName(s.Text))
		} else if s.isPrivateField {
			t.Private = cmp.Or(t.Private, s.name)
		}
		t.Unclosed = t.Unclosed || s.Is(value.Text, value.Bytes) && !c.seedTexts[s.Text] && isUnclosed(s.Text)
		if oddity := c.oddity(e.probe, s); oddity > t.Oddity {
			t.Oddity, t.Odd, t.Quirk = oddity, s.Value, quirkOf(s.Value)
		}
	}
	return t
}

// placeOf names a slot by the parameter that it lies in, and the kinds of container between.
func placeOf(probe *value.Value, s slot) string {
	if s.name != "" && (len(s.path) > 1 || !probe.Is(value.Scene)) {
		return s.name
	}
	place := ""
	for depth := len(s.path) - 1; depth >= 0; depth-- {
		switch holder, i := probe.At(s.path[:depth]...), s.path[depth]; holder.Kind {
		case value.Map:
			place += " map" + strconv.Itoa(i%2)
		case value.List:
			place += " item"
		default:
			// The rows of one test have the same places.
			callee, _, _ := strings.Cut(holder.Text, "#")
			return callee + " " + cmp.Or(holder.Items[i].Key, strconv.Itoa(i)) + place
		}
	}
	return place
}

// habits lists what the seeds have in a slot's place: kinds and quirks.
func (c *Comparison) habits(probe *value.Value, s slot) []string {
	if c.usual == nil {
		c.usual = map[string][]string{}
		for _, seed := range c.Seeds {
			for _, s := range c.slots(seed)[1:] {
				place := placeOf(seed, s)
				for _, habit := range []string{string(s.Kind), quirkOf(s.Value)} {
					if !slices.Contains(c.usual[place], habit) {
						c.usual[place] = append(c.usual[place], habit)
					}
				}
			}
		}
	}
	return c.usual[placeOf(probe, s)]
}

const controlCharacter = "a control character"

func quirkOf(v *value.Value) string {
	switch n, _ := v.Number(); {
	case n < 0:
		return "a negative number"
	case !v.Is(value.Text):
		return ""
	case strings.ContainsFunc(v.Text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }):
		return controlCharacter
	case strings.ContainsAny(v.Text, "\\\t\r\v\f"):
		return "a backslash or unusual white space"
	}
	return ""
}

var closedQuote = lazy.Regexp(`"[^"]*"|\b'\b|'[^']*'`)

func isUnclosed(text string) bool {
	bare := closedQuote.ReplaceAllString(text, "")
	lopsided := func(pair string) bool { return strings.Count(bare, pair[:1]) != strings.Count(bare, pair[1:]) }
	return strings.ContainsAny(bare, `"'`) || slices.ContainsFunc([]string{"()", "[]", "{}"}, lopsided)
}

var recipes = []value.Kind{value.Call, value.Method, value.Used, value.Name, value.It}

func (c *Comparison) oddity(probe *value.Value, s slot) Oddity {
	if len(s.path) == 0 || s.Is(recipes...) || s.Type == value.Step {
		return Usual
	}
	habits := c.habits(probe, s)
	has := func(kind value.Kind) bool {
		return slices.Contains(habits, string(kind)) || c.admits(s.declared, kind, 0)
	}
	_, described := c.Shapes[s.declared]
	switch {
	case c.isStray(s):
		return Loose
	case has(s.Kind) || c.Typed:
		if quirk := quirkOf(s.Value); quirk == "" || slices.Contains(habits, quirk) {
			return Usual
		} else if quirk == controlCharacter {
			return Loose
		}
		return Rare
	case s.Is(value.Null), s.Is(value.Int, value.Float) && (has(value.Int) || has(value.Float)), len(habits) == 0 && !described:
		return Loose
	}
	return Alien
}

// isStray reports whether a slot's type lists its values, and has no name for this one.
func (c *Comparison) isStray(s slot) bool {
	shape := c.Shapes[s.declared]
	named := shape.Choices[:len(shape.Choices)-shape.Strays]
	return s.Is(value.Int) && shape.Kind == "" && len(shape.Variants) == 0 && len(named) > 0 &&
		!slices.ContainsFunc(named, func(v *value.Value) bool { return v.Text == s.Text })
}

// admits reports whether a declared type has values of a kind.
func (c *Comparison) admits(declared string, kind value.Kind, depth int) bool {
	shape := c.Shapes[declared]
	return shape.Kind == kind || shape.Kind == value.Float && kind == value.Int ||
		slices.ContainsFunc(shape.Choices, func(v *value.Value) bool { return v.Is(kind) }) ||
		depth < deepest && slices.ContainsFunc(shape.Variants, func(variant string) bool { return c.admits(variant, kind, depth+1) })
}

// Callee is what a call or a method calls, for a person: "parse", or "Version.bump".
func Callee(probe *value.Value) string {
	if probe.Is(value.Method) {
		return strings.Trim(shortName(probe.Items[0].Type)+"."+shortName(probe.Text), ".")
	}
	return shortName(probe.Text)
}
