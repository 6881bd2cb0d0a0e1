package cases

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	o "github.com/diffcatch/diffcatch/internal/lang/outline"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

var (
	checker     = lazy.Regexp(`^_*(assert|check|expect|verify|compare|ensure|helper|run_test|do_test|test)|_(test|check|helper)$|match_lines$`)
	catchesAll  = lazy.Regexp(`^\(\)$|\b(AssertionError|Exception|BaseException|Failed)\b`)
	mockMistake = lazy.Regexp(`^(called_(once|with|once_with)|not_called|has_calls)$`)
)

var dialect = o.Dialect{
	Asserts: asserts, Skips: skips, Mocks: mocks,
	Fails: func(n *o.Node) bool { return n.Is(o.Call) && (n.Path() == "pytest.fail" || n.Path() == "self.fail") },
	Logs: func(n *o.Node) bool {
		return n.Is(o.Call) && slices.Contains([]string{"print", "warn", "warning", "info", "debug", "error"}, n.Last())
	},
	Delegates: func(n *o.Node) bool { return checker.MatchString(n.Last()) },
	Muffles: func(n *o.Node) bool {
		return n.Is(o.Handler) && catchesAll.MatchString(n.Name) || n.Is(o.Call) && n.Last() == "suppress" && catchesAll.MatchString(n.String())
	},
}

func asserts(n *o.Node, used bool) []o.Claim {
	name := n.Last()
	word, isAssertion := strings.CutPrefix(name, "assert")
	switch {
	case !used && (n.Is(o.Member) && isAssertion || mockMistake.MatchString(name)):
		return []o.Claim{{Relation: lang.Opaque, Subject: receiver(n), Flaw: lang.Unevaluated}}
	case !n.Is(o.Call):
		return nil
	case slices.Contains([]string{"raises", "warns", "deprecated_call"}, name) || strings.HasPrefix(word, "Raises") || strings.HasPrefix(word, "Warns"):
		return raises(n, used)
	case !isAssertion:
		return nil
	case strings.Contains(word, "_called") || strings.Contains(word, "_await") || strings.HasSuffix(word, "_call") || word == "_has_calls":
		if strings.HasSuffix(word, "_with") {
			return o.Matches("equal", false, receiver(n), n.New(o.List, "", slices.Clone(n.Kids[1:])...))
		}
		return []o.Claim{{Relation: lang.Bounded, Operator: word, Subject: receiver(n)}}
	case n.Arg(0) == nil || word == "Logs" || word == "NoLogs":
		return []o.Claim{{Relation: lang.Opaque, Operator: word}}
	}
	subject, expected := n.Arg(0), n.Arg(1)
	if word == "In" || word == "NotIn" {
		subject, expected = expected, subject
	}
	claims := o.Matches(strings.TrimPrefix(word, "_"), false, subject, expected)
	switch c := &claims[0]; c.Relation {
	case lang.Close:
		if c.Tolerances = o.Tolerances(n); len(c.Tolerances) == 0 && word == "AlmostEqual" {
			c.Tolerances = o.Digits(first(n.Option("places"), n.Arg(2)), 7)
		}
	case lang.Opaque:
		c.Subject, c.Expected = n, nil
	}
	return claims
}

func receiver(n *o.Node) *o.Node {
	if n.Is(o.Call) {
		n = n.Kid(0)
	}
	return n.Kid(0)
}

// raises leaves the subject out where that is the body of a with statement.
func raises(n *o.Node, used bool) []o.Claim {
	c, rest := o.Claim{Relation: lang.Raises, Expected: n.Arg(0), Message: n.Option("match")}, 1
	if strings.Contains(n.Last(), "Regex") || strings.Contains(n.Last(), "Message") {
		c.Message, rest = n.Arg(1), 2
	}
	if function := n.Arg(rest); function.Is(o.Func) {
		c.Body = function
	} else if function != nil {
		c.Subject = n.New(o.Call, "", slices.Clone(n.Kids[rest+1:])...)
	} else if !used {
		c.Flaw = lang.Unevaluated
	}
	return []o.Claim{c}
}

func skips(n *o.Node) (condition *o.Node, _ bool) {
	path := n.Path()
	marker := strings.Contains(path, "mark.")
	switch name := n.Last(); {
	case name == "importorskip":
		return n.New(o.Name, "import"), true
	case name == "skipif", name == "skipIf", name == "xfail" && marker:
		if condition = first(n.Arg(0), n.Option("condition")); condition.Content() != "" {
			condition = n.New(o.Name, condition.Content())
		}
		return condition, true
	case name == "skipUnless":
		return n.New(o.Op, "not", n.Arg(0)), true
	case name == "skip", name == "xfail":
		return nil, marker || path == name || strings.HasPrefix(path, "pytest.") || strings.HasPrefix(path, "unittest.")
	default:
		return nil, name == "skipTest" || name == "SkipTest" || name == "expectedFailure"
	}
}

func mocks(n *o.Node) string {
	if n.Is(o.Assign) && strings.HasSuffix(n.Kid(-1).Last(), "Mock") && n.Kid(0).Is(o.Member) {
		return n.Kid(0).Name
	} else if !n.Is(o.Call) || n.Option("wraps") != nil {
		return ""
	}
	switch target := n.Arg(0).Content(); {
	case target != "" && (n.Last() == "patch" || n.Last() == "setattr"):
		return target[strings.LastIndexByte(target, '.')+1:]
	case strings.HasSuffix(n.Path(), "patch.object") || n.Path() == "monkeypatch.setattr":
		return n.Arg(1).Content()
	}
	return ""
}
