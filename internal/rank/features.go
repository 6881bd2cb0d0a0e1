// Package rank says which survivors to read first: by a model of those that projects went on to close, and by a project's own habits.
package rank

import (
	"cmp"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Survivor is a mutant that the tests miss, with what the run has shown of it.
type Survivor struct {
	mutant.Mutant
	// Code is the line on which it starts.
	Code string
	// Reached is set if its code ran. Tests counts those that ran it, which is none if it ran only as a module loaded.
	Reached bool
	Tests   int
	// NeverInfected is set if it ran, and never gave another value than the real code.
	NeverInfected bool
}

// The features that other packages name.
const (
	Unreached     = "reach:none"
	NeverInfected = "infection:never"
)

// Features names what is true of a survivor. No name belongs to one language, so that each learns from the others.
func (s Survivor) Features() []string {
	features := []string{"edit:" + s.edit(), s.reach()}
	if s.NeverInfected {
		features = append(features, NeverInfected)
	}
	for _, c := range contexts {
		if c.sign.MatchString(s.Code) {
			features = append(features, "context:"+c.name)
		}
	}
	if s.isPrivate() {
		features = append(features, "context:private")
	}
	return features
}

// alike gives one name to operators that make the same sort of bug.
var alike = map[string]string{
	"negate-condition": "negation", "drop-not": "negation", "comparison": "negation",
	"and-or": "operand", "drop-operand": "operand",
	"return-none": "result", "return-zero": "result", "return-undefined": "result",
	"drop-keyword": "argument", "drop-field": "argument", "drop-property": "argument",
	"drop-error": "error", "drop-error-check": "error",
	"unwrap-call": "call", "sibling-call": "call",
	"nullish": "absence", "optional-chain": "absence",
	"delete-statement": "statement", "drop-defer": "statement",
}

var (
	raises = lazy.Regexp(`^(raise|throw|panic)\b`)
	jumps  = lazy.Regexp(`^(break|continue|return)\b`)
)

func (s Survivor) edit() string {
	switch edit := cmp.Or(alike[s.Operator], s.Operator); {
	case s.Operator == "comparison" && strings.ContainsAny(s.Original, "<>"):
		return "boundary"
	case edit == "statement" && raises.MatchString(s.Original):
		return "error"
	case edit == "statement" && jumps.MatchString(s.Original):
		return "jump"
	default:
		return edit
	}
}

func (s Survivor) reach() string {
	switch {
	case !s.Reached:
		return Unreached
	case s.Tests == 0:
		return "reach:loading"
	case s.Tests <= 2:
		return "reach:1-2"
	case s.Tests <= 20:
		return "reach:3-20"
	}
	return "reach:21+"
}

var contexts = []struct {
	name string
	sign lazy.Pattern
}{
	{"condition", lazy.Regexp(`^[\s}]*(if|elif|else if|case|switch)\b`)},
	{"loop", lazy.Regexp(`^\s*(for|while)\b`)},
	{"return", lazy.Regexp(`^\s*(return|yield)\b`)},
	{"failure", lazy.Regexp(`\b(raise|throw|panic|err|except|catch)\b|Error|Exception`)},
	{"text", lazy.Regexp("[\"'`][^\"'`]*\\w \\w|\\b(print|F?[Pp]rint(f|ln)|warn)\\(")},
}

func (s Survivor) isPrivate() bool {
	name := s.Symbol[strings.LastIndex(s.Symbol, ".")+1:]
	if first, _ := utf8.DecodeRuneInString(name); path.Ext(s.Path) == ".go" {
		return unicode.IsLower(first)
	}
	return strings.HasPrefix(name, "#") || strings.HasPrefix(name, "_") && !strings.HasSuffix(name, "__")
}
