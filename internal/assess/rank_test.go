package assess

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/value"
	"github.com/diffcatch/diffcatch/internal/witness/probe"
)

func whole(digits string) *value.Value { return &value.Value{Kind: value.Int, Text: digits} }

func holding(kind value.Kind, items ...*value.Value) *value.Value {
	return &value.Value{Kind: kind, Items: items}
}

func count(n int) *value.Value {
	return holding(value.List, slices.Repeat([]*value.Value{whole("1")}, n)...)
}

func edited(before, after string) Facts {
	return Facts{Removed: []string{before}, Added: []string{after}}
}

func effects(c *Catch) string {
	var all []string
	for _, r := range c.Reasons {
		all = append(all, r.Assessor+" "+r.Effect)
	}
	return strings.Join(all, ", ")
}

// The weights are those of docs/catch.md. Each case names every assessor that speaks, so that it also shows which hold back.
func TestWhatTheAssessorsSay(t *testing.T) {
	refusal := func(name string) *value.Value { return &value.Value{Kind: value.Raised, Type: name} }
	user := holding(value.Record, text("Sam").Named("name"))
	pairs := holding(value.Call, holding(value.Record, whole("1"), whole("2")))
	maker := &value.Value{Kind: value.Call, Type: "shop:Cart"}
	asGuest := holding(value.Call, &value.Value{Kind: value.Name, Text: "auth:Role.GUEST"})
	odd := func(degree probe.Oddity) Facts { return Facts{Traits: probe.Traits{Oddity: degree, Odd: whole("1")}} }
	unclosed := Facts{Traits: probe.Traits{Unclosed: true}}
	for _, c := range []struct {
		want, title, added string
		Catch
	}{
		{want: "", Catch: Catch{Kind: value.Altered}},
		{want: "hang +2.0", title: "Fix it", Catch: Catch{Kind: value.Hangs, Facts: Facts{PinnedOtherwise: "t", Traits: unclosed.Traits}}},
		{want: "hang +2.0", title: "Fix it", Catch: Catch{Kind: value.Hangs}},
		{want: "new refusal +1.5", Catch: Catch{Kind: value.Refuses}},
		{want: "new refusal +1.0", Catch: Catch{Kind: value.Refuses, Facts: edited("", "raise Empty")}},
		{want: "key change +1.5", Catch: Catch{Kind: value.Missing, Facts: Facts{Was: user}}},
		{want: "key change +1.0", Catch: Catch{Kind: value.Missing, Facts: Facts{Was: user, Removed: []string{"name=n"}}}},
		{want: "key change +1.0", Catch: Catch{Kind: value.Missing, Facts: Facts{Was: user, Added: []string{"del d['Sam']"}}}},
		{want: "new crash +2.5, key change +1.0", Catch: Catch{Kind: value.Crashes, Facts: crash("KeyError", "1")}},
		{want: "empty container +0.9", Catch: Catch{Kind: value.Emptied}},
		{want: "null value +1.0", Catch: Catch{Kind: value.Nulled, Facts: edited("return x", "")}},
		{want: "changed boolean +0.6", Catch: Catch{Kind: value.Flipped, Facts: edited("a < b", "a > b")}},
		{want: "zero +0.6", Catch: Catch{Kind: value.Altered, Detail: probe.Zeroed}},
		{want: "lost fraction +0.6", Catch: Catch{Kind: value.Altered, Detail: probe.Rounded}},
		{want: "clipped word +1.0", Catch: Catch{Kind: value.Altered, Detail: probe.Clipped}},
		{want: "garbled value +1.5", Catch: Catch{Kind: value.Altered, Detail: probe.Garbled}},
		{want: "new crash +2.5, creation failure +0.8", Catch: Catch{Kind: value.Crashes, Symbol: "Cart", Probe: maker}},
		{want: "new crash +2.5, creation failure +0.5", Catch: Catch{Kind: value.Crashes, Symbol: "Cart.__init__", Facts: edited("self.n = 0", "")}},
		{want: "new crash +2.5", Catch: Catch{Kind: value.Crashes, Symbol: "load", Probe: maker}},
		{want: "", Catch: Catch{Kind: value.Altered, Symbol: "NewCart"}},

		{want: "access control +1.5", Catch: Catch{Subject: "get().Status", Facts: Facts{Was: whole("403"), Now: whole("200")}}},
		{want: "access control +2.2", Catch: Catch{Subject: "get().status", Probe: asGuest, Facts: Facts{Was: whole("200"), Now: whole("401")}}},
		{want: "access control +1.5", Catch: Catch{Probe: asGuest, Facts: Facts{Was: refusal("PermissionError"), Added: []string{"role == GUEST"}}}},
		{want: "access control +2.2", Catch: Catch{Probe: holding(value.Call, text("")), Facts: Facts{Now: refusal("Forbidden")}}},
		{want: "", Catch: Catch{Subject: "get().status", Facts: Facts{Was: whole("401"), Now: whole("403")}}},
		{want: "", Catch: Catch{Subject: "total()", Symbol: "has_permission", Facts: Facts{Was: whole("403"), Now: refusal("ValueError")}}},

		{want: "refactor +1.5", title: "Tidy up, and fix typos"},
		{want: "dead-code removal +1.5", title: "Drop dead code"},
		{want: "meant to differ ×0.45", title: "Simplify and fix the total"},
		{want: "monotonic change +0.4", title: "feat: coupons"},
		{want: "hard to answer ×0.30", title: "Add coupons", Catch: Catch{Kind: value.Extended}},
		{want: "pinned nearby ×0.35", title: "Fix it", Catch: Catch{Facts: Facts{PinnedNearby: "t", PinnedOtherwise: "u"}}},
		{want: "pinned otherwise ×0.70", title: "Fix it", Catch: Catch{Facts: Facts{PinnedOtherwise: "u"}}},

		{want: "loose input ×0.45", Catch: Catch{Facts: odd(probe.Loose)}},
		{want: "rare input ×0.80", Catch: Catch{Facts: odd(probe.Rare)}},
		{want: "malformed input ×0.45", Catch: Catch{Facts: unclosed}},
		{want: "hard to answer ×0.80", Catch: Catch{Kind: value.Accepts, Facts: unclosed}},
		{want: "only a warning ×0.10", Catch: Catch{Trace: "UserWarning: old"}},
		{want: "few inputs ×0.60", Catch: Catch{Probe: maker, Inputs: 1}},
		{want: "few inputs ×0.80", Catch: Catch{Probe: maker, Inputs: 10}},

		{want: "hard to answer ×0.45", Catch: Catch{Kind: value.OtherError}},
		{want: "hard to answer ×0.30", Catch: Catch{Kind: value.Reworded}},
		{want: "hard to answer ×0.25", Catch: Catch{Kind: value.Retyped}},
		{want: "", Catch: Catch{Subject: strings.Repeat("x", 110)}},
		{want: "hard to answer ×0.50", Catch: Catch{Subject: strings.Repeat("x", 360)}},
		{want: "hard to answer ×0.78", Catch: Catch{Before: strings.Repeat("x", 300), After: strings.Repeat("x", 300)}},
		{want: "", Catch: Catch{Before: strings.Repeat("x", 300), After: strings.Repeat("x", 300), Facts: Facts{Was: refusal("E"), Now: refusal("E")}}},

		{want: "pair order dismisses", Catch: Catch{Probe: pairs, Facts: Facts{Was: text("a=1 b=2"), Now: text("b=2 a=1")}}},
		{want: "", Catch: Catch{Probe: pairs, Facts: Facts{Was: text("a=1 b=2"), Now: text("a=1 b=3")}}},
		{want: "", Catch: Catch{Probe: pairs, Facts: Facts{Was: text("a=1 b=2"), Now: text("a=1, b=2")}}},
		{want: "", Catch: Catch{Probe: pairs, Facts: Facts{Was: text("a!"), Now: text("a?")}}},
		{want: "hard to answer ×0.60, pair order dismisses", Catch: Catch{Kind: value.Reordered, Probe: &value.Value{Kind: value.List, Type: "FrozenSet"}}},
		{want: "hard to answer ×0.60", Catch: Catch{Kind: value.Reordered, Probe: count(2), Facts: Facts{Was: count(7)}}},
		{want: "hard to answer ×0.59", Catch: Catch{Kind: value.Reordered, Facts: Facts{Was: count(8)}}},
		{want: "", Catch: Catch{Kind: value.Altered, Facts: Facts{Was: count(30)}}},
		{want: "hard to answer ×0.17", Catch: Catch{Subject: strings.Repeat("x", 9000)}},
		{want: "hard to answer ×0.60", Catch: Catch{Kind: value.Reordered, Probe: holding(value.List, holding(value.Record, whole("1")))}},

		{want: "type mismatch dismisses", Catch: Catch{Facts: Facts{Signature: "total has another parameter"}}},
		{want: "visibility dismisses", Catch: Catch{Probe: maker, Facts: Facts{Traits: probe.Traits{Private: "_sum"}, HasPublicWay: true}}},
		{want: "", Catch: Catch{Facts: Facts{Source: "cart._items"}}},
		{want: "", Catch: Catch{Probe: maker, Facts: Facts{Source: "vars(cart._items)", HasPublicWay: true}}},

		{want: "announced dismisses", title: "Call it 'basic'", Catch: Catch{Facts: edited(`plan(3, "free")`, `plan(3, "basic")`)}},
		{want: "", title: "Charge 105", Catch: Catch{Facts: edited("fee = 2.5", "fee = 1.5")}},
		{want: "", title: "Free from 750", Catch: Catch{Facts: edited("n >= 100", "n >= 75")}},
		{want: "", title: "Free from 75", Catch: Catch{Facts: edited("n >= 100", "n > 75")}},
		{want: "", title: "Free from 75", Catch: Catch{Facts: edited("f(100, 2)", "f(75, 3)")}},

		{want: "spelled out ×0.40", added: `f"{n} is not valid"`, Catch: Catch{Facts: Facts{Was: text("bad"), Now: text("7 is not valid")}}},
		{want: "spelled out ×0.40", added: `"(none"`, Catch: Catch{Facts: Facts{Now: text("(none")}}},
		{want: "spelled out ×0.40", added: `f"no such (key {k}"`, Catch: Catch{Facts: Facts{Now: text("no such (key")}}},
		{want: "", added: `return 1`, Catch: Catch{Facts: Facts{Now: text("\xff")}}},
		{want: "spelled out ×0.40", added: `return "n/a"`, Catch: Catch{Facts: Facts{Now: text("n/a")}}},
		{want: "", added: `return not valid`, Catch: Catch{Facts: Facts{Now: text("not valid")}}},
		{want: "", added: `"is not valid"`, Catch: Catch{Facts: Facts{Was: text("6 is not valid"), Now: text("7 is not valid")}}},
		{want: "", added: `"is not valid"`, Catch: Catch{Facts: Facts{Now: text("7 is not valid"), Removed: []string{`"is not valid"`}}}},
		{want: "", added: `return ""`, Catch: Catch{Facts: Facts{Now: text("")}}},
	} {
		if c.Inputs == 0 {
			c.Inputs = 100
		}
		if Weigh(&c.Catch, &Change{Intent: Intent{Title: c.title}, Added: c.added}); effects(&c.Catch) != c.want {
			t.Errorf("got %q, want %q, for %+v", effects(&c.Catch), c.want, c.Catch)
		}
	}
}

func TestSignsAddUpBeforeDoubtsScaleThem(t *testing.T) {
	c := &Catch{Kind: value.Nulled, Status: Dismissed, DismissedBy: "earlier", Facts: Facts{Traits: probe.Traits{Oddity: probe.Rare, Odd: whole("1")}}}
	Weigh(c, &Change{})
	want := "2 asked [{null value +1.5 a value became null, and no edited line gives a null} {rare input ×0.80 no test passes an integer there}]"
	if got := fmt.Sprintf("%g %s%s %v", c.Score, c.Status, c.DismissedBy, c.Reasons); got != want {
		t.Error(got)
	}
}

func TestWhatAQuestionIsWorthAfterAnother(t *testing.T) {
	// Each is "path function line symbol kind detail before after", with - for none.
	parse := func(spec string, score float64) *Catch {
		f := strings.Split(strings.ReplaceAll(spec, "-", ""), " ")
		return &Catch{
			Path: f[0], Function: f[1], Line: int(f[2][0]), Symbol: f[3], Kind: value.Shift(f[4]), Detail: strings.ReplaceAll(f[5], "_", " "), Before: f[6], After: f[7],
			Score: score, Status: Asked,
		}
	}
	for _, c := range []struct{ name, first, second, want string }{
		{"unrelated", "a f 1 f altered - 1 2", "b f 1 g altered - 1 2", "1.00"},
		{"one refusal in a file", "a f 1 f refuses E 1 x", "a g 2 g refuses E 2 y", "0.10"},
		{"one refusal in two files", "a f 1 f refuses E 1 x", "b g 2 g refuses E 2 x", "0.10"},
		{"two refusals in two files", "a f 1 f refuses E 1 x", "b g 2 g refuses E 2 y", "1.00"},
		{"refusals with no gist", "a f 1 f refuses - 1 x", "a g 2 g refuses - 2 y", "1.00"},
		{"two zeros", "a f 1 f altered zero 1 0", "a g 2 g altered zero 2 0", "1.00"},
		{"one outcome of one call", "a f 1 s altered - 1 2", "b g 2 s altered - 1 2", "0.10"},
		{"but any two flips look alike", "a f 1 s flipped - 1 2", "b g 2 s flipped - 1 2", "1.00"},
		{"two results of one line", "a f 1 f altered - 1 2", "a f 1 g null - 3 4", "0.10"},
		{"one type of crash in a function", "a f 1 f crashes E_x 1 x", "a f 2 f crashes E_y 2 y", "0.10"},
		{"and in a file", "a f 1 f crashes E_x 1 x", "a g 2 g crashes E_y 2 y", "0.30"},
		{"and in two", "a f 1 f crashes E_x 1 x", "b g 2 g crashes E_y 2 y", "1.00"},
		{"two types of crash", "a f 1 f crashes E_x 1 x", "a g 2 g crashes F_x 2 y", "1.00"},
		{"a crash and a refusal of one type", "a f 1 f refuses E 1 x", "a g 2 g crashes E 2 y", "1.00"},
		{"two calls that go wrong in two ways", "a f 1 f altered - 1 2", "a f 1 g refuses E 1 x", "1.00"},
		{"one call that goes wrong in two ways", "a f 1 f altered - 1 2", "a f 1 f refuses E 1 x", "0.30"},
		{"a result and an error on one line", "a f 1 f refuses E 1 x", "a f 1 f altered - 3 4", "1.00"},
		{"two refusals on one line", "a f 1 f refuses E 1 x", "a f 1 f refuses F 2 y", "0.45"},
		{"one kind in a function", "a f 1 f altered - 1 2", "a f 2 f altered - 1 4", "0.45"},
		{"two kinds in a function", "a f 1 f altered - 1 2", "a f 2 f null - 3 4", "0.75"},
	} {
		first, second := parse(c.first, 2), parse(c.second, 1)
		if worth := Order([]*Catch{second, first}); fmt.Sprintf("%.2f", worth[second]) != c.want || worth[first] != 2 {
			t.Errorf("%s: got %.2f, want %s", c.name, worth[second], c.want)
		}
	}
}

func TestConfirmedBugsComeFirstAndTakeNoPlace(t *testing.T) {
	at := func(function string, score float64, inputs int) *Catch {
		return &Catch{Function: function, Score: score, Inputs: inputs, Status: Asked, Verified: true}
	}
	bug, stale, ruledOut, doubted := at("bug", 0.1, 1), at("stale", 2, 1), at("many", 9, 1), at("doubted", 1, 1)
	bug.Answer, stale.Answer, stale.Verified = Bug, Bug, false
	ruledOut.Dismiss("pinned", "test_total")
	doubted.scale("rare input", 0.8, "")
	doubted.scale("spelled out", 0.4, "")
	doubted.scale("few inputs", 0.6, "")
	all := []*Catch{ruledOut, doubted, at("few", 2.0/3, 1), at("many", 2.0/3, 50), at("just", Bar, 1), bug, stale}
	Choose(all, 3)
	var got []string
	for _, c := range all {
		got = append(got, fmt.Sprint(c.Function, ":", c.Score, c.DismissedBy))
	}
	if want := "bug:0.1 many:0.67 few:0.67 just:0.5 stale:2outranked doubted:0.19spelled out many:9pinned"; strings.Join(got, " ") != want {
		t.Errorf("got %q", got)
	}
}

func TestWhatAPinnedDifferenceSaysOfOneBesideIt(t *testing.T) {
	call, pinned := &value.Value{Kind: value.Call}, Facts{Pinned: "test_total"}
	const evidence = "the same code differs on purpose: test_total"
	for name, c := range map[string]struct {
		one, other        Catch
		nearby, otherwise string
	}{
		"another result":           {Catch{}, Catch{Kind: value.Altered, Probe: call, Facts: pinned}, evidence, ""},
		"a refusal, for a result":  {Catch{}, Catch{Kind: value.Refuses, Probe: call, Facts: pinned}, "", evidence},
		"a crash, for a result":    {Catch{}, Catch{Kind: value.Crashes, Probe: call, Facts: pinned}, "", evidence},
		"a refusal, for another":   {Catch{Kind: value.Refuses}, Catch{Kind: value.Refuses, Probe: call, Facts: pinned}, evidence, ""},
		"a refusal in a test":      {Catch{}, Catch{Kind: value.Refuses, Facts: pinned}, evidence, ""},
		"an old test that crashes": {Catch{}, Catch{Kind: value.Crashes, Facts: pinned}, "", ""},
		"a new wording":            {Catch{}, Catch{Kind: value.Reworded, Facts: pinned}, "", ""},
		"a new type":               {Catch{}, Catch{Kind: value.Retyped, Facts: pinned}, "", ""},
		"one that is not pinned":   {Catch{}, Catch{Kind: value.Altered}, "", ""},
		"both are":                 {Catch{Facts: pinned}, Catch{Kind: value.Altered, Facts: pinned}, "", ""},
	} {
		if c.one.Beside(&c.other); c.one.PinnedNearby != c.nearby || c.one.PinnedOtherwise != c.otherwise {
			t.Errorf("%s: got %q and %q", name, c.one.PinnedNearby, c.one.PinnedOtherwise)
		}
	}
}

func TestACatchKeepsItsIDAcrossARebaseAndAnotherSearch(t *testing.T) {
	first := Catch{Path: "a.py", Function: "f", Line: 3, Code: "return n + 1", Kind: value.Altered, Subject: "f(1)", Before: "returned 1", After: "returns 2"}
	moved, other := first, first
	moved.Line, moved.Code, moved.Subject, other.Kind = 9, "\treturn  n + 1", "f(2)", value.Nulled
	for _, c := range []*Catch{&first, &moved, &other} {
		c.Identify()
	}
	// Answers files hold ids, so they must not change between releases.
	if first.ID != "c49e9fa2" || moved.ID != first.ID || other.ID == first.ID {
		t.Error(first.ID, moved.ID, other.ID)
	}
	if first.Phrase(); first.Question != "f(1) returned 1 and now returns 2. Is that expected?" {
		t.Error(first.Question)
	}
}

func TestAnAnswerOutranksTheAssessors(t *testing.T) {
	for _, c := range []struct {
		verdict        Verdict
		unsteady, want string
	}{{"", "", "dismissed pinned"}, {Expected, "", "dismissed answered"}, {Bug, "", "asked "}, {Bug, "varies", "dismissed pinned"}} {
		catch := pageCount()
		catch.Unsteady = c.unsteady
		catch.Dismiss("pinned", "test_total")
		answers := &Answers{}
		if c.verdict != "" {
			answers.All = []Answer{{ID: catch.ID, Verdict: c.verdict}}
		}
		if answers.Apply(catch); catch.Status+" "+catch.DismissedBy != c.want || catch.Answer != c.verdict {
			t.Errorf("%+v: got %s %s", c, catch.Status, catch.DismissedBy)
		}
	}
}

func TestRatingsAreReadBackFromTheReasons(t *testing.T) {
	weighed := []Reason{{"new refusal", "+1.0", ""}, {"hang", "+2.0", ""}, {"rare input", "×0.50", ""}}
	judged := []Reason{{TokenProbability, "×2.00", ""}, {BucketMedian, "×0.50", ""}, {"a", "low", ""}, {"b", "high", ""}}
	weak := &Catch{Status: Asked, Reasons: []Reason{{"spelled out", "×0.25", ""}}}
	Choose([]*Catch{weak}, 1)
	for want, reasons := range map[string][]Reason{
		"map[a:-1 b:1 bucket median:-1 rules:1 token probability:1]": slices.Concat(weighed, judged),
		"map[rules:-10]": append(weighed, Reason{"pinned", dismisses, "test_total"}),
		"map[rules:0]":   {{Outranked, dismisses, ""}},
		"map[rules:-2]":  weak.Reasons,
	} {
		if got := fmt.Sprint(Ratings(reasons)); got != want {
			t.Errorf("%v: got %s", reasons, got)
		}
	}
}
