package assess

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
	"github.com/diffcatch/diffcatch/internal/witness/probe"
)

// sign is a mark of a real bug.
type sign struct {
	name   string
	weight float64
	// evidence is "" unless the rule applies. If stronger has some too, the weight is half as much again.
	evidence, stronger func(*Catch, *Change) string
}

var signs = []sign{
	{"new crash", 2.5, ofKind("what worked now fails with an error that nobody raised on purpose", value.Crashes), nil},
	{"hang", 2, ofKind("what returned at once now does not", value.Hangs), nil},
	{"new refusal", 1, ofKind("input that was accepted is now refused", value.Refuses), untouched(`\b(raise|throw|panic|Errorf|errors\.New)\b`, "no edited line raises an error")},
	{"key change", 1, keyChange, keysUntouched},
	{"empty container", 0.6, ofKind("it became empty", value.Emptied), untouched(`\b(append|add|push|extend|insert|update|set)\(|\] *=[^=]`, "no edited line fills a container")},
	{"zero", 0.6, damaged(probe.Zeroed, "a number has become zero"), nil},
	{"lost fraction", 0.6, damaged(probe.Rounded, "a number has lost its fraction"), nil},
	{"clipped word", 1, damaged(probe.Clipped, "a word of the input has lost a letter"), nil},
	{"garbled value", 1.5, damaged(probe.Garbled, "it now has a stand-in for a missing value"), nil},
	{"creation failure", 0.5, creationFailure, untouched(`\b(__init__|constructor|class|struct)\b|\b(self|this)\.\w+ *=[^=]`, "the structure is untouched")},
	{"changed boolean", 0.6, ofKind("it flipped", value.Flipped), untouched(`[<>]|[=!]=|&&|\|\||\b(not|and|or|is|True|true|False|false)\b`, "no edited line has a condition")},
	{"null value", 1, ofKind("a value became null", value.Nulled), untouched(`\b(None|nil|null|undefined|return)\b`, "no edited line gives a null")},
	{"refactor", 1.5, intends(keepsWords, "the title says %q, so nothing should differ"), nil},
	{"dead-code removal", 1.5, intends(deadWords, "the title says %q, so nothing should differ"), nil},
	{"monotonic change", 0.4, monotonic, nil},
	{"access control", 1.5, accessControl, roleUntouched},
}

func ofKind(evidence string, kind value.Shift) func(*Catch, *Change) string {
	return func(c *Catch, _ *Change) string { return when(c.Kind == kind, "%s", evidence) }
}

// damaged holds back for an odd input, where a zero or a stump may be all that can come of it.
func damaged(detail, evidence string) func(*Catch, *Change) string {
	return func(c *Catch, _ *Change) string {
		return when(c.Kind == value.Altered && c.Detail == detail && c.Oddity == probe.Usual, "%s", evidence)
	}
}

func (c *Catch) edits() string { return strings.Join(slices.Concat(c.Removed, c.Added), "\n") }

func untouched(pattern, evidence string) func(*Catch, *Change) string {
	touch := lazy.Regexp(pattern)
	return func(c *Catch, _ *Change) string { return when(!touch.MatchString(c.edits()), "%s", evidence) }
}

func intends(words lazy.Pattern, format string) func(*Catch, *Change) string {
	return func(_ *Catch, change *Change) string {
		found := change.claims(words)
		return when(found != "", format, found)
	}
}

func monotonic(c *Catch, change *Change) string {
	return when(change.claims(addsWords) != "" && !slices.Contains([]value.Shift{value.Accepts, value.Extended, value.Reworded}, c.Kind),
		"the title only adds, and old behaviour differs")
}

var lookupFails = lazy.Regexp(`\b(KeyError|IndexError|index out of range)\b`)

func keyChange(c *Catch, _ *Change) string {
	return when(c.Kind == value.Missing || lookupFails.MatchString(c.failure()), "a key or an index is now missing")
}

func keysUntouched(c *Catch, _ *Change) string {
	touched := c.Was == nil || c.Was.Contains(func(v *value.Value) bool {
		return hasWord(c.edits(), v.Key) || v.Is(value.Text) && hasWord(c.edits(), v.Text)
	})
	return when(!touched, "no edited line names the keys")
}

var constructs = lazy.Regexp(`^(New\w*|[A-Z]\w*\.(__init__|constructor))$`)

func creationFailure(c *Catch, _ *Change) string {
	builds := constructs.MatchString(c.Symbol) || c.Probe.Is(value.Call) && c.Probe.Type != "" && strings.HasSuffix(c.Probe.Type, c.Symbol)
	return when(builds && (c.Kind == value.Crashes || c.Kind == value.Refuses), "%s can no longer be made", c.Symbol)
}

var guards = lazy.Regexp(`(?i)permi(ssion|t)|authori[sz]|authenticat|forbid|is_?(admin|staff|owner|superuser|allowed)|has_?(perm|role|access)|\bcan_?(view|edit|read|write|delete|access)`)

func accessControl(c *Catch, _ *Change) string {
	denies := func(v *value.Value) bool {
		return v.Is(value.Int) && (v.Text == "401" || v.Text == "403") && strings.Contains(strings.ToLower(c.Subject), "status") || v.IsError() && guards.MatchString(v.Type)
	}
	return when(denies(c.Was) != denies(c.Now) || c.Kind == value.Flipped && guards.MatchString(c.Symbol+" "+c.Function), "a check of permission has another outcome")
}

func roleUntouched(c *Catch, _ *Change) string {
	named := c.Probe == nil || c.Probe.Contains(func(v *value.Value) bool {
		words := identifier.FindAllString(v.Text, -1)
		return v.Is(value.Text, value.Name) && len(words) > 0 && hasWord(c.edits(), words[len(words)-1])
	})
	return when(!named, "no edited line names that role")
}

// ease is how quickly a question can be answered, from 1 for a flipped boolean to a tenth for a large reordered structure.
func ease(c *Catch) (float64, string) {
	const glance, page = 110, 500
	factor := map[value.Shift]float64{
		value.Accepts: 0.8, value.OtherError: 0.45, value.Reworded: 0.3, value.Reordered: 0.6, value.Extended: 0.3, value.Retyped: 0.25,
	}[c.Kind]
	evidence := "a difference of this kind (" + string(c.Kind) + ") takes thought, or seldom matters"
	if factor == 0 {
		factor, evidence = 1, ""
	}
	// An error is understood without its message.
	mostBefore, mostAfter := glance, 108
	if c.Was.IsError() {
		mostBefore /= 2
	}
	if c.Now.IsError() {
		mostAfter /= 4
	}
	length := len(c.Subject) + min(len(c.Before), mostBefore) + min(len(c.After), mostAfter)
	if c.Kind == value.Reordered && c.Was != nil {
		length += 30 * max(0, c.Was.Length()-4)
	}
	if length > glance {
		factor, evidence = factor*max(1.0/6, 1-float64(length-glance)/page), strings.TrimPrefix(evidence+"; the question is long", "; ")
	}
	return factor, evidence
}
