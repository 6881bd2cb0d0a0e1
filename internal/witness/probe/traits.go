package probe

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/value"
)

// Oddity is how unlike anything that a caller passes a value is.
type Oddity int

// The degrees of oddity.
const (
	Usual Oddity = iota
	// Rare is a value of the usual kind but beyond what the tests pass, such as the only negative number.
	Rare
	// Loose is null or another kind of number where the tests pass neither, or a guess where they pass nothing.
	Loose
	// Alien is of a kind that neither a declared type nor a test has in that place.
	Alien
)

// Traits is what a probe's form says about it.
type Traits struct {
	Oddity Oddity
	// Odd is the value that is so odd, if one is.
	Odd *value.Value
	// Private is the first thing called that is no part of the project's interface, or "".
	Private string
}

func (c *Comparison) traitsOf(e *entry) (t Traits) {
	for _, s := range c.slots(e.probe) {
		if s.isPrivate() {
			t.Private = cmp.Or(t.Private, shortName(s.Text))
		}
		if oddity := c.oddity(e.probe, s); oddity > t.Oddity {
			t.Oddity, t.Odd = oddity, s.Value
		}
	}
	return t
}

// costOf is how hard a probe is to read as a question, in about its characters. Its oddity counts as it is now, and
// not by the moves that led to it.
func (c *Comparison) costOf(e *entry) int {
	const ofScene, ofPrivate = 150, 400
	t := c.traitsOf(e)
	cost := []int{Usual: 0, Rare: 24, Loose: 160, Alien: 600}[t.Oddity] + ofPrivate*rank(t.Private != "")
	if e.isScene() {
		return cost + ofScene + charactersInSize*c.newEntry(e.probe, e.origin, false).cost
	}
	e.probe.Walk(func(_ []int, v *value.Value) {
		if cost += 2 + len(v.Key); v.Is(recipes...) {
			cost += 8
		} else if v.Is(value.Text, value.Int) && (v.Text == "" || v.Text == "0") {
			cost += 5 // It would be taken for the point of the question.
		} else {
			cost += len(v.Text) + 5*(strings.Count(v.Text, `""`)+strings.Count(v.Text, "''"))
		}
	})
	return cost
}

const charactersInSize = 4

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

// habits lists what the seeds have in a slot's place: kinds, and "negative".
func (c *Comparison) habits(probe *value.Value, s slot) []string {
	if c.usual == nil {
		c.usual = map[string][]string{}
		for _, seed := range c.Seeds {
			for _, s := range c.slots(seed)[1:] {
				place := placeOf(seed, s)
				for _, habit := range []string{string(s.Kind), signOf(s.Value)} {
					if !slices.Contains(c.usual[place], habit) {
						c.usual[place] = append(c.usual[place], habit)
					}
				}
			}
		}
	}
	return c.usual[placeOf(probe, s)]
}

func signOf(v *value.Value) string {
	if n, _ := v.Number(); n < 0 {
		return "negative"
	}
	return string(v.Kind)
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
	case has(s.Kind) || c.Typed:
		if signOf(s.Value) != string(s.Kind) && !slices.Contains(habits, signOf(s.Value)) {
			return Rare
		}
		return Usual
	case s.Is(value.Null), s.Is(value.Int, value.Float) && (has(value.Int) || has(value.Float)), len(habits) == 0 && !described:
		return Loose
	}
	return Alien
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
