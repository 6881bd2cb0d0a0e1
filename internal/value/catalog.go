package value

import "github.com/diffcatch/diffcatch/internal/lazy"

var placeOfType = lazy.Regexp(`@[^@]*?:\d+`)

// Spelling is a type as it is written. Its name may also say where, as in "Item[]@cart.ts:120", which any edit above it changes.
func Spelling(name string) string { return placeOfType.ReplaceAllString(name, "") }

// Catalog is what a language knows about the ways into some code.
type Catalog struct {
	// Seeds are probes that are known or likely to reach the code: recorded calls, scenes, and examples from its documentation.
	// A probe is a Call, a Method or a Scene.
	Seeds []*Value `json:"seeds"`
	// Callables has the functions around the code and those that call them, the methods of their receivers, the
	// makers of their arguments, and whatever the seeds call.
	Callables []Callable `json:"callables"`
	// Shapes describes the types that callables and values name. A value of any other type is varied by its kind.
	Shapes map[string]Shape `json:"shapes"`
	// Literals come from the code and the tables that it uses, the nearest first.
	Literals []*Value `json:"literals"`
	// Typed is set if a test with a value of another type than the declared one would not compile.
	Typed bool `json:"typed"`
	// QuickScenes is set if most scenes take about as long as a few calls.
	QuickScenes bool `json:"quickScenes"`
	// Exclusive is set if the tests use something outside their copy, so that only one probe may run at a time.
	Exclusive bool `json:"exclusive"`
}

// Callable is a function, a constructor or a method.
type Callable struct {
	// Name is the Text of a Call, or of a Method if there is a Receiver.
	Name string `json:"name"`
	// Receiver and Result are types. Each callable whose Result is a type serves to make values of it.
	Receiver string  `json:"receiver,omitempty"`
	Result   string  `json:"result,omitempty"`
	Params   []Param `json:"params,omitempty"`
	// Near is set if it holds the code, or may lead to it.
	Near bool `json:"near,omitempty"`
	// Private is set if it is no part of the project's interface.
	Private bool `json:"private,omitempty"`
}

// Param is a parameter, or a record's field.
type Param struct {
	Name string `json:"name"`
	// Type is "" if none is declared.
	Type     string `json:"type,omitempty"`
	Optional bool   `json:"optional,omitempty"`
	// Default is an optional parameter's value, if that is known.
	Default *Value `json:"default,omitempty"`
	// ByName is set if an argument may be passed under the parameter's name, and OnlyByName if it has to be.
	ByName     bool `json:"byName,omitempty"`
	OnlyByName bool `json:"onlyByName,omitempty"`
	// Private is set on a field that is no part of its type's interface.
	Private bool `json:"private,omitempty"`
	// Rest is set if it takes any number of arguments, each of Type.
	Rest bool `json:"rest,omitempty"`
}

// Shape describes the values of a type. They are its Choices, the values of its Variants, and those of its Kind if it has one.
type Shape struct {
	Kind Kind `json:"kind,omitempty"`
	// Type is the Type of the values of that kind.
	Type string `json:"type,omitempty"`
	// Item is the type of a List's items or a Map's values, and Key that of a Map's keys.
	Item string `json:"item,omitempty"`
	Key  string `json:"key,omitempty"`
	// Fields are those of a Record, or the items of a List with a fixed length.
	Fields []Param `json:"fields,omitempty"`
	// Bits bounds an Int, unless it is 0.
	Bits     int  `json:"bits,omitempty"`
	Unsigned bool `json:"unsigned,omitempty"`
	// Choices are ready values: an enum's members, null, a stock callback.
	Choices []*Value `json:"choices,omitempty"`
	// Strays counts the last of them, which compile but are no members of the enum.
	Strays   int      `json:"strays,omitempty"`
	Variants []string `json:"variants,omitempty"`
}
