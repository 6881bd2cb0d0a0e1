package assess

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/value"
	"github.com/diffcatch/diffcatch/internal/witness/probe"
)

func text(s string) *value.Value { return &value.Value{Kind: value.Text, Text: s} }

func crash(kind, message string) Facts {
	return Facts{Now: &value.Value{Kind: value.Crashed, Type: kind, Text: message}, Source: "cart.total(1)"}
}

func TestEachRuleHasItsCase(t *testing.T) {
	pair := &value.Value{Kind: value.Map, Items: []*value.Value{text("a"), text("b"), text("c"), text("d")}}
	null := &value.Value{Kind: value.Null}
	cases := map[string]struct {
		Catch
		title, added string
	}{
		"flakiness":                {Catch: Catch{Facts: Facts{Unsteady: "varies"}}},
		"broken runner":            {Catch: Catch{Trace: "does not run to its end: a test stalled"}},
		"server down":              {Catch: Catch{Facts: crash("ConnectionRefusedError", "[Errno 111]")}},
		"broken mock":              {Catch: Catch{Trace: "<module 'shop'> does not have the attribute 'send'"}},
		"doubtful mock":            {Catch: Catch{Facts: crash("TypeError", "'<' not supported between 'MagicMock' and 'int'")}},
		"broken data provider":     {Catch: Catch{Trace: "fixture 'cart' not found"}},
		"not implemented":          {Catch: Catch{Facts: crash("NotImplementedError", "")}},
		"expects particular calls": {Catch: Catch{Subject: "send.call_count"}},
		"pair order":               {Catch: Catch{Kind: value.Reordered, Probe: pair}},
		"undefined name":           {Catch: Catch{Facts: crash("AttributeError", "'Cart' object has no attribute 'total'")}},
		"type mismatch":            {Catch: Catch{Facts: crash("TypeError", "Cart.total() takes 1 positional argument but 2 were given")}},
		"reflection":               {Catch: Catch{Facts: Facts{Source: "vars(cart)"}}},
		"visibility":               {Catch: Catch{Facts: Facts{Source: "cart._items", HasPublicWay: true}}},
		"pinned":                   {Catch: Catch{Facts: Facts{Pinned: "test_total"}}},
		"accidental crash":         {Catch: Catch{Kind: value.Mended}},
		"unlike any caller":        {Catch: Catch{Facts: Facts{Traits: probe.Traits{Oddity: probe.Alien, Odd: text("1")}}}},
		"announced":                {Catch: Catch{Facts: Facts{Removed: []string{"n >= 100"}, Added: []string{"n >= 75"}}}, title: "Free from 75"},
		"loose input":              {Catch: Catch{Facts: Facts{Traits: probe.Traits{Oddity: probe.Loose, Odd: null}}}},
		"rare input":               {Catch: Catch{Facts: Facts{Traits: probe.Traits{Oddity: probe.Rare, Odd: null}}}},
		"pinned nearby":            {Catch: Catch{Facts: Facts{PinnedNearby: "test_total"}}},
		"pinned otherwise":         {Catch: Catch{Facts: Facts{PinnedOtherwise: "test_total"}}},
		"only a warning":           {Catch: Catch{Facts: crash("DeprecationWarning", "use sum")}},
		"malformed input":          {Catch: Catch{Facts: Facts{Traits: probe.Traits{Unclosed: true}}}},
		"spelled out":              {Catch: Catch{Facts: Facts{Now: text("no items in 7")}}, added: `return f"no items in {n}"`},
		"meant to differ":          {title: "Fix rounding"},
		"new crash":                {Catch: Catch{Kind: value.Crashes}},
		"hang":                     {Catch: Catch{Kind: value.Hangs}},
		"new refusal":              {Catch: Catch{Kind: value.Refuses}},
		"key change":               {Catch: Catch{Kind: value.Missing}},
		"empty container":          {Catch: Catch{Kind: value.Emptied}},
		"zero":                     {Catch: Catch{Kind: value.Altered, Detail: probe.Zeroed}},
		"lost fraction":            {Catch: Catch{Kind: value.Altered, Detail: probe.Rounded}},
		"clipped word":             {Catch: Catch{Kind: value.Altered, Detail: probe.Clipped}},
		"garbled value":            {Catch: Catch{Kind: value.Altered, Detail: probe.Garbled}},
		"few inputs":               {Catch: Catch{Probe: pair, Inputs: 1}},
		"creation failure":         {Catch: Catch{Kind: value.Refuses, Symbol: "NewCart"}},
		"changed boolean":          {Catch: Catch{Kind: value.Flipped}},
		"null value":               {Catch: Catch{Kind: value.Nulled}},
		"refactor":                 {title: "Simplify the cart"},
		"dead-code removal":        {title: "Remove an unused branch"},
		"monotonic change":         {title: "Add coupons"},
		"access control":           {Catch: Catch{Kind: value.Flipped, Symbol: "has_permission"}},
	}
	// These are the rules that docs/catch.md says dismiss a catch.
	dismissing := []string{
		"pinned", "announced", "accidental crash", "unlike any caller", "flakiness", "broken runner", "server down", "broken mock", "doubtful mock",
		"broken data provider", "not implemented", "pair order", "undefined name", "type mismatch", "reflection", "visibility", "expects particular calls",
	}
	names := []string{"few inputs"}
	for _, d := range doubts {
		names = append(names, d.name)
	}
	for _, s := range signs {
		names = append(names, s.name)
	}
	for _, name := range names {
		c, dismisses := cases[name], slices.Contains(dismissing, name)
		Weigh(&c.Catch, &Change{Intent: Intent{Title: c.title}, Added: c.added})
		if !slices.ContainsFunc(c.Reasons, func(r Reason) bool { return r.Assessor == name && r.Evidence != "" }) || dismisses != (c.DismissedBy == name) {
			t.Errorf("%s: dismissed by %q, with %v", name, c.DismissedBy, c.Reasons)
		}
	}
}

func TestAFaultInTheCodeIsNotTheTests(t *testing.T) {
	for _, facts := range []Facts{
		crash("NameError", "name 'subtotal' is not defined"),
		crash("TypeError", "round_up() takes 1 positional argument but 2 were given"),
		crash("AttributeError", "'NoneType' object has no attribute 'total'"),
	} {
		c := &Catch{Kind: value.Crashes, Facts: facts}
		if Weigh(c, &Change{}); c.Status != Asked {
			t.Errorf("%s is dismissed by %s", facts.Now.Text, c.DismissedBy)
		}
	}
}

func TestAFlipOutweighsALargeReorderingTenfold(t *testing.T) {
	flip := &Catch{Kind: value.Flipped}
	shuffle := &Catch{Kind: value.Reordered, Facts: Facts{Was: &value.Value{Kind: value.List, Items: make([]*value.Value, 30)}}}
	quick, _ := ease(flip)
	if slow, _ := ease(shuffle); quick < 9.9*slow {
		t.Errorf("their ease is %g and %g", quick, slow)
	}
}

func TestChooseAsksTheBestVerified(t *testing.T) {
	at := func(function string, score float64, verified bool) *Catch {
		return &Catch{Function: function, Score: score, Status: Asked, Verified: verified}
	}
	all := []*Catch{at("low", 0.3, true), at("a", 2, true), at("a", 1.9, true), at("unverified", 1.5, false), at("b", 1, true), at("c", 0.9, true)}
	Choose(all, 2)
	var got []string
	for _, c := range all {
		got = append(got, c.Function+":"+c.DismissedBy)
	}
	if want := "a: b: unverified:outranked c:outranked low:low score a:same cause"; strings.Join(got, " ") != want {
		t.Errorf("got %q", got)
	}
}

func TestIntentOfAPullRequest(t *testing.T) {
	event := filepath.Join(t.TempDir(), "event.json")
	_ = os.WriteFile(event, []byte(`{"pull_request": {"title": "Tidy up", "body": "No change."}}`), 0o600)
	messages := []string{"\nwip\n\nmore\n", "again\n\nstill more", "last"}
	if got := IntentOf(messages, func(name string) string { return map[string]string{"GITHUB_EVENT_PATH": event}[name] }); got.Title != "Tidy up" || !strings.Contains(got.Summary, "wip") {
		t.Errorf("got %+v", got)
	}
	if got := IntentOf(messages, func(string) string { return "" }); got != (Intent{Title: "wip; again; last", Summary: "more\nstill more"}) {
		t.Errorf("got %+v", got)
	}
}

func TestAnswersKeepTheFileAsItWasSaved(t *testing.T) {
	root := t.TempDir()
	file := filepath.Join(root, AnswersFile)
	_ = os.WriteFile(file, []byte("\ufeffversion = 1\r\n\r\n[[answer]]\r\nid = 'c1'\r\nis = 'bug'\r\n# Ask Sam.\r\n"), 0o600)
	c := &Catch{ID: "c1", Subject: "f(\"\n[[answer]]'\")", Before: "returned 1", After: "returns 2", Probe: &value.Value{Kind: value.Call, Text: "f"}}
	answers, err := LoadAnswers(root)
	if err != nil || answers.For(c) != Bug || answers.Record(c, Expected) != nil {
		t.Fatal(answers, err)
	}
	if answers, err = LoadAnswers(root); err != nil || len(answers.All) != 1 || !value.Equal(answers.All[0].Probe(), c.Probe) {
		t.Fatal(answers, err)
	}
	if saved, _ := os.ReadFile(file); !strings.Contains(string(saved), "# Ask Sam.\r\n") {
		t.Errorf("saved %q", saved)
	}
	if c.ID = "c2"; answers.For(c) != Expected {
		t.Error("the same behaviour is asked again under another id")
	}
	if c.After = "returns 3"; answers.For(c) != "" {
		t.Error("another behaviour counts as answered")
	}
	for _, bad := range []string{"version = 2", "[[answer]]\nis = 'fine'", "<<<<<<< HEAD"} {
		_ = os.WriteFile(file, []byte(bad), 0o600)
		if _, err := LoadAnswers(root); err == nil || !strings.Contains(err.Error(), AnswersFile) {
			t.Errorf("%q gives %v", bad, err)
		}
	}
}

func TestOneErrorIsAskedAboutOnce(t *testing.T) {
	failing := func(function, detail string) *Catch {
		return &Catch{Path: "a.py", Function: function, Kind: value.Crashes, Detail: detail, Score: 3.5, Status: Asked, Verified: true}
	}
	other := &Catch{Path: "a.py", Function: "a", Before: "returned 1", Kind: value.Altered, Score: 0.6, Status: Asked, Verified: true}
	all := []*Catch{failing("a", "KeyError"), failing("b", "KeyError"), failing("c", "TypeError bad operand"), other}
	Choose(all, 5)
	var got []string
	for _, c := range all {
		got = append(got, c.Function+":"+c.DismissedBy)
	}
	if want := "a: c: a: b:same cause"; strings.Join(got, " ") != want {
		t.Errorf("got %q", got)
	}
}

func TestNoFixIsMeantToCrash(t *testing.T) {
	c := &Catch{Kind: value.Crashes, Facts: Facts{PinnedNearby: "test_total"}}
	if Weigh(c, &Change{Intent: Intent{Title: "Fix the total"}}); c.Score != 3.5 {
		t.Errorf("its reasons are %v", c.Reasons)
	}
}

func TestAUsualInputIsAskedBeforeAZeroFromAnOddOne(t *testing.T) {
	negative := probe.Traits{Oddity: probe.Rare, Odd: &value.Value{Kind: value.Int, Text: "-1"}}
	odd, usual := &Catch{Kind: value.Altered, Detail: probe.Zeroed, Facts: Facts{Traits: negative}}, &Catch{Kind: value.Altered}
	Weigh(odd, &Change{})
	if Weigh(usual, &Change{}); odd.Score >= usual.Score {
		t.Errorf("they score %g and %g", odd.Score, usual.Score)
	}
}
