// Package value is the tree in which every language describes inputs, calls and what came of them.
// A value is never changed once it is made, so trees share their parts.
package value

import (
	"encoding/json"
	"slices"
)

// Kind says how to read a value's other fields.
type Kind string

// Data, which a language can both observe and write as a literal.
const (
	// Null has a Text where a language has several, as "undefined".
	Null Kind = "null"
	// Bool has the Text "true" or "false".
	Bool Kind = "bool"
	// Int has decimal digits of any length.
	Int Kind = "int"
	// Float has what strconv.ParseFloat reads, "NaN" and "+Inf" included.
	Float Kind = "float"
	Text  Kind = "text"
	// Bytes has one character from U+0000 to U+00FF for each byte.
	Bytes Kind = "bytes"
	// List is any sequence or set. A set is observed in sorted order.
	List Kind = "list"
	// Map has keys and values in turn.
	Map Kind = "map"
	// Record has Items with a Key each: a struct, or a plain object.
	Record Kind = "record"
	// Name is whatever a language can make again from Text alone: an enum's member, a class, a function.
	Name Kind = "name"
)

// Recipes, which say how to get a value.
const (
	// Call passes Items to the function or class that Text names. An item with a Key is passed by that name.
	// Where it is observed, it is a literal that takes the form of a call, such as a date.
	Call Kind = "call"
	// Method applies Text to Items[0], with the other items as in a Call. A language may use it for properties and operators too.
	Method Kind = "method"
	// Used is Items[0] after each later item, a Method of It, has been applied.
	Used Kind = "used"
	It   Kind = "it"
	// Scene is the existing test that Text names, run with Items in the place of its literals.
	Scene Kind = "scene"
)

// Step is the Type of a Bool among a Scene's items that says whether one of the test's statements runs. What is seen in
// that statement has a key that starts with the step's and a dot.
const Step = "step"

// Observations, which cannot be written as a literal.
const (
	// Object has public views of itself as Items, the most telling first. Their keys are the language's own notation.
	// One that ends in "!" shows what is no part of the interface, and is checked only as a last resort.
	Object Kind = "object"
	// Raised is an error that the code meant to give, thrown or returned. Text is its message, and Items are as in an Object.
	Raised Kind = "raised"
	// Crashed is like Raised, but comes from the runtime or a library, as on a nil pointer or an argument of the wrong type.
	Crashed Kind = "crashed"
	// Opaque is not known, and never counts as a difference.
	Opaque Kind = "opaque"
)

// Value is one node of a tree.
type Value struct {
	Kind Kind `json:"k"`
	// Type is the language's name for the type, and a key of Catalog.Shapes if that knows it. A recipe has that of its result.
	Type string `json:"t,omitempty"`
	Text string `json:"s,omitempty"`
	// Key is the name under which the value stands in its parent.
	Key   string   `json:"n,omitempty"`
	Items []*Value `json:"i,omitempty"`
}

// Is reports whether v is there, and of one of the kinds.
func (v *Value) Is(kinds ...Kind) bool { return v != nil && slices.Contains(kinds, v.Kind) }

// String is the JSON form, which is equal for equal trees.
func (v *Value) String() string {
	text, _ := json.Marshal(v)
	return string(text)
}

// Equal compares whole trees, but for their own keys.
func Equal(a, b *Value) bool {
	return a == b || a != nil && b != nil && a.Kind == b.Kind && a.Type == b.Type && a.Text == b.Text &&
		slices.EqualFunc(a.Items, b.Items, func(a, b *Value) bool { return a.Key == b.Key && Equal(a, b) })
}

// At follows a path of indexes into Items.
func (v *Value) At(path ...int) *Value {
	for _, index := range path {
		v = v.Items[index]
	}
	return v
}

// Put returns the tree with another value at path, under the key of the one that it replaces.
func (v *Value) Put(path []int, other *Value) *Value {
	if len(path) == 0 {
		return other.Named(v.Key)
	}
	items := slices.Clone(v.Items)
	items[path[0]] = items[path[0]].Put(path[1:], other)
	return v.Holding(items...)
}

// Named returns the value under another key.
func (v *Value) Named(key string) *Value {
	return &Value{v.Kind, v.Type, v.Text, key, v.Items}
}

// Holding returns the value with other items.
func (v *Value) Holding(items ...*Value) *Value {
	return &Value{v.Kind, v.Type, v.Text, v.Key, items}
}

// Saying returns the value with another text.
func (v *Value) Saying(text string) *Value {
	return &Value{v.Kind, v.Type, text, v.Key, v.Items}
}

// Contains reports whether v or a value under it matches.
func (v *Value) Contains(match func(*Value) bool) bool {
	return match(v) || slices.ContainsFunc(v.Items, func(item *Value) bool { return item.Contains(match) })
}

// Walk visits v and all under it, parents first. The path is good only during the call.
func (v *Value) Walk(visit func(path []int, at *Value)) { v.walk(make([]int, 0, 8), visit) }

func (v *Value) walk(path []int, visit func([]int, *Value)) {
	visit(path, v)
	for i, item := range v.Items {
		item.walk(append(path, i), visit)
	}
}
