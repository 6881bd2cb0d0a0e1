package assess

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
	"github.com/diffcatch/diffcatch/internal/witness/probe"
)

// doubt is a sign that a catch is no bug.
type doubt struct {
	name string
	// factor scales the score. At 0 the catch is dismissed.
	factor float64
	// evidence is "" unless the rule applies.
	evidence func(*Catch, *Change) string
}

var doubts = []doubt{
	{"flakiness", 0, func(c *Catch, _ *Change) string { return c.Unsteady }},
	{"broken runner", 0, failsWith(`does not run to its end|a test stalled|INTERNALERROR|out of memory|MemoryError|[nN]o space left|[tT]oo many open files|signal: killed`)},
	{"server down", 0, failsWith(`(?i)connection ?(refused|reset)\w*|ECONNREFUSED|ENOTFOUND|no such host|name resolution|network is unreachable|could not connect`)},
	{"broken mock", 0, failsWith(`does not have the attribute|Mock object has no attribute|is not defined on the .* mock|export is defined on the|` +
		`[cC]annot spy|to spy on|mock: I don't know what to return|missing method \w+`)},
	{"doubtful mock", 0, failsWith(`\b(Magic|Async|NonCallable)?Mock\b|\[Function (mockConstructor|spy|Mock)\]`)},
	{"broken data provider", 0, failsWith(`fixture '\w+' not found|in "parametrize" the number of names|function uses no argument|\.each\W+ called with`)},
	{"not implemented", 0, failsWith(`(?i)NotImplementedError|\bnot (yet )?implemented|\bunimplemented`)},
	{"expects particular calls", 0, expectsCalls},
	{"pair order", 0, pairOrder},
	{"undefined name", 0, undefinedName},
	{"type mismatch", 0, typeMismatch},
	{"reflection", 0, reflection},
	{"visibility", 0, visibility},

	{"pinned", 0, func(c *Catch, _ *Change) string { return c.Pinned }},
	{"accidental crash", 0, func(c *Catch, _ *Change) string {
		return when(c.Kind == value.Mended, "the parent only crashed there, which no caller relies on")
	}},
	{"unlike any caller", 0, oddity(probe.Alien, "no test passes %s there, and no declared type allows it")},
	{"announced", 0, announced},
	{"loose input", 0.45, oddity(probe.Loose, "no test passes %s there")},
	{"rare input", 0.8, oddity(probe.Rare, "no test passes %s there")},
	{"malformed input", 0.45, func(c *Catch, _ *Change) string {
		return when(c.Unclosed && c.Kind != value.Accepts && !c.isBreakdown(), "the input has a bracket or a quote that is not closed")
	}},
	{"pinned nearby", 0.35, func(c *Catch, _ *Change) string { return when(!c.isBreakdown(), "%s", c.PinnedNearby) }},
	{"pinned otherwise", 0.7, func(c *Catch, _ *Change) string {
		return when(!c.isBreakdown() && c.PinnedNearby == "", "%s", c.PinnedOtherwise)
	}},
	{"only a warning", 0.1, failsWith(`\b\w+Warning: `)},
	{"spelled out", 0.4, spelledOut},
	{"meant to differ", 0.45, meantToDiffer},
}

func when(holds bool, format string, args ...any) string {
	if !holds {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func failsWith(pattern string) func(*Catch, *Change) string {
	sign := lazy.Regexp(pattern)
	return func(c *Catch, _ *Change) string {
		found := sign.FindString(c.failure())
		return when(found != "", "the failure says %q", found)
	}
}

var countsCalls = lazy.Regexp(`\b(call_count|call_args\w*|assert_(called|not_called|any_call|has_calls|awaited)\w*|mock\.calls|toHaveBeen\w*Called\w*|` +
	`Expected '\w+' to (not )?(have been|be) called|expected call not found|to (not )?be called|Assert(NumberOf)?Call(s|ed)|missing call\(s\))`)

func expectsCalls(c *Catch, _ *Change) string {
	found := countsCalls.FindString(c.Subject + " " + c.failure())
	return when(found != "", "it is about how a mock was called (%s)", found)
}

func pairOrder(c *Catch, _ *Change) string {
	unordered := func(v *value.Value) bool {
		return v.Is(value.Map, value.Record) && v.Length() > 1 || v.Is(value.List) && strings.HasSuffix(strings.ToLower(v.Type), "set")
	}
	words := func(v *value.Value) []string {
		return slices.Sorted(slices.Values(wordOrNumber.FindAllString(v.Text, -1)))
	}
	shuffled := c.Kind == value.Reordered || c.Was.Is(value.Text) && c.Now.Is(value.Text) && len(c.Was.Text) == len(c.Now.Text) &&
		len(words(c.Was)) > 1 && slices.Equal(words(c.Was), words(c.Now))
	return when(shuffled && c.Probe != nil && c.Probe.Contains(unordered), "only the order differs, and it comes from a mapping or a set")
}

var (
	wordOrNumber = lazy.Regexp(`[\pL_][\pL\pN_]*|\d+(\.\d+)?`)
	missingName  = lazy.Regexp(`has no attribute '(\w+)'|(?:import |Error: )name '(\w+)'|No module named '(?:\w+\.)*(\w+)'|undefined: (?:\w+\.)?(\w+)|\.(\w+) undefined \(|` +
		`unknown field (\w+)|(\w+)\W* is not (?:a function|a constructor|defined)|export named '(\w+)'|(?:find module|load url|resolve import) \W*(?:[\w.-]*/)*(\w+)`)
	misfit = lazy.Regexp(`(\w+)(?:\.__\w+__)?\(\) (?:takes|missing \d+ required|got an unexpected keyword|got multiple values|got some positional)|` +
		`arguments in call to (?:\w+\.)*(\w+)|in argument to (?:\w+\.)*(\w+)|assignment mismatch: .* but (?:\w+\.)*(\w+) returns`)
)

// usedName returns the name in a failure if the test itself uses it. If only the code does, the fault is the code's.
func usedName(c *Catch, sign lazy.Pattern) string {
	found := sign.FindStringSubmatch(c.failure())
	if found == nil || strings.Contains(c.failure(), "'NoneType' object") || !hasWord(c.Source, cmp.Or(found[1:]...)) {
		return ""
	}
	return cmp.Or(found[1:]...)
}

func undefinedName(c *Catch, _ *Change) string {
	name := usedName(c, missingName)
	return when(name != "", "the test uses %s, which is gone", name)
}

func typeMismatch(c *Catch, _ *Change) string {
	name := usedName(c, misfit)
	return cmp.Or(c.Signature, when(name != "", "%s takes other arguments now", name))
}

var reflects = lazy.Regexp(`\b(inspect\.\w+|vars\(|__dict__|__slots__|__annotations__|reflect\.(TypeOf|ValueOf)|unsafe\.|Reflect\.\w+|getOwnProperty\w+)`)

func reflection(c *Catch, _ *Change) string {
	found := reflects.FindString(c.Source)
	return when(found != "" && c.Probe == nil, "the test looks at the code's structure with %s", found)
}

var privateUse = lazy.Regexp(`(?m)(?:\.|import )(_[a-zA-Z]\w*[a-zA-Z0-9])\b`)

func visibility(c *Catch, _ *Change) string {
	name := c.Private
	if found := privateUse.FindStringSubmatch(c.Source); found != nil && !c.Probe.Is(value.Call, value.Method) {
		name = found[1]
	}
	return when(name != "" && c.HasPublicWay, "it shows only through %s, which is private", name)
}

func oddity(degree probe.Oddity, format string) func(*Catch, *Change) string {
	return func(c *Catch, _ *Change) string {
		if c.Oddity != degree {
			return ""
		}
		noun := map[value.Kind]string{
			value.Null: "null", value.Int: "an integer", value.Text: "text", value.Bytes: "bytes", value.Bool: "a boolean", value.Map: "a mapping",
		}[c.Odd.Kind]
		return fmt.Sprintf(format, cmp.Or(c.Quirk, noun, "a "+string(c.Odd.Kind)))
	}
}

var constant = lazy.Regexp(`\b\d+(\.\d+)?\b|"[^"]+"|'[^']+'`)

// announced matches an edit of nothing but constants, whose new values the author names.
func announced(c *Catch, change *Change) string {
	before, after := strings.Join(c.Removed, "\n"), strings.Join(c.Added, "\n")
	if before == after || constant.ReplaceAllString(before, "") != constant.ReplaceAllString(after, "") {
		return ""
	}
	old, fresh := constant.FindAllString(before, -1), ""
	for i, text := range constant.FindAllString(after, -1) {
		if i < len(old) && text == old[i] {
			continue
		} else if fresh = strings.Trim(text, `"'`); !regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(fresh) + `($|\W)`).MatchString(change.text()) {
			return ""
		}
	}
	return when(fresh != "", "the change's description names the new value, %s", fresh)
}

// spelledOut matches new wording that the author has typed.
func spelledOut(c *Catch, change *Change) string {
	const span = 3
	if !c.Now.Is(value.Text, value.Raised) {
		return ""
	}
	words := strings.Fields(c.Now.Text)
	for at := 0; at+min(span, len(words)) <= len(words) && len(words) > 0; at++ {
		phrase := strings.Join(words[at:at+min(span, len(words))], " ")
		if len(words) < span {
			phrase = `["'` + "`]" + regexp.QuoteMeta(phrase) + `["'` + "`]"
		} else {
			phrase = regexp.QuoteMeta(phrase)
		}
		typed := regexp.MustCompile(strings.ToValidUTF8(phrase, "."))
		if found := typed.FindString(change.Added); found != "" && !typed.MatchString(strings.Join(c.Removed, "\n")) && (c.Was == nil || !typed.MatchString(c.Was.Text)) {
			return fmt.Sprintf("the change itself writes %s", found)
		}
	}
	return ""
}

// meantToDiffer holds back where the change's tests already show what is meant.
func meantToDiffer(c *Catch, change *Change) string {
	return when(change.alters() && !c.isBreakdown() && c.PinnedNearby+c.PinnedOtherwise == "", "the title announces a change of behaviour (%q)", altersWords.FindString(change.Title))
}
