package cases

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	o "github.com/diffcatch/diffcatch/internal/lang/outline"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// skipMark is the callee that stands for any way of declaring a test as skipped.
const skipMark = "it.skip"

var (
	checker = lazy.Regexp(`^(assert|check|expect|verify|compare|ensure|run[A-Z]\w*Test|runTest|test[A-Z]|(get|find)(All)?By)`)
	// Chai has these as properties. Any other matcher has to be called.
	chaiGetters = []string{"true", "false", "null", "undefined", "ok", "exist", "empty", "NaN", "called", "calledOnce", "calledTwice", "frozen"}
)

var dialect = o.Dialect{
	Asserts: asserts,
	Fails: func(n *o.Node) bool {
		return n.Is(o.Call) && slices.Contains([]string{"fail", "expect.fail", "assert.fail", "expect.unreachable", "t.fail", "done.fail"}, n.Path())
	},
	Logs: func(n *o.Node) bool { return n.Is(o.Call) && strings.HasPrefix(n.Path(), "console.") },
	Skips: func(n *o.Node) (*o.Node, bool) {
		condition := n.Arg(0)
		if condition.Content() != "" {
			condition = nil
		}
		return condition, n.Is(o.Call) && slices.Contains([]string{skipMark, "skip", "this.skip", "ctx.skip", "context.skip", "t.skip"}, n.Path())
	},
	Mocks: func(n *o.Node) string {
		if spy := n.Kid(0).Kid(0); n.Is(o.Call) && strings.HasPrefix(n.Last(), "mock") && spy.Last() == "spyOn" {
			return spy.Arg(1).Content()
		}
		return ""
	},
	Delegates: func(n *o.Node) bool {
		return checker.MatchString(n.Last()) && !strings.HasPrefix(n.Path(), "expect.") || n.Last() == "assertions"
	},
	Muffles: func(n *o.Node) bool {
		handler := n.Arg(0)
		return n.Is(o.Handler) || n.Last() == "catch" && handler.Is(o.Func) &&
			!handler.Contains(func(n *o.Node) bool {
				return n.Is(o.Throw) || n.Is(o.Name, "expect", "assert", "done") || n.Is(o.Return) && n.Kid(0).Is(o.Name)
			})
	},
}

func asserts(n *o.Node, used bool) []o.Claim {
	switch root, rest, _ := strings.Cut(n.Path(), "."); {
	case root == "expect":
		return expectation(n, used)
	case root == "expectTypeOf":
		return []o.Claim{{Relation: lang.Opaque, Subject: n}}
	case !n.Is(o.Call) || root != "assert" && (root != "t" || !slices.Contains([]string{"is", "not", "deepEqual", "true", "false", "truthy", "throws"}, rest)):
		return nil
	case n.Last() == "throws" || n.Last() == "rejects":
		c := throwing(n.Arg(0), n.Arg(1))
		if n.Last() == "rejects" && !used {
			c.Flaw = lang.Unevaluated
		}
		return []o.Claim{c}
	default:
		return o.Matches(strings.TrimPrefix(rest, "strict."), false, n.Arg(0), n.Arg(1))
	}
}

func throwing(subject, expected *o.Node) o.Claim {
	c := o.Claim{Relation: lang.Raises, Subject: subject, Body: subject, Expected: expected}
	if expected.Is(o.Literal) || expected.Is(o.List) || expected.Is(o.Func) {
		c.Expected, c.Message = nil, expected
	}
	return c
}

// expectation reads a chain that starts with expect(value).
func expectation(n *o.Node, used bool) (claims []o.Claim) {
	start := n
	for start != nil && (!start.Is(o.Call) || start.Path() != "expect" && start.Path() != "expect.soft") {
		start = start.Kid(0)
	}
	if start == nil {
		return nil
	}
	links := strings.Split(n.Path(), ".")
	subject, expected, negated := start.Arg(0), n.Arg(0), slices.Contains(links, "not")
	word := strings.TrimPrefix(strings.TrimPrefix(n.Last(), "toBe"), "to")
	switch {
	case start == n:
		return []o.Claim{{Relation: lang.Truthy, Subject: subject, Flaw: lang.Unevaluated}}
	case n.Last() == "toBe":
		claims = o.Matches("equal", negated, subject, expected)
	case strings.HasPrefix(strings.ToLower(word), "throw") || slices.Contains(links, "rejects"):
		claims = []o.Claim{throwing(subject, expected)}
		claims[0].Negated = negated
	case strings.HasSuffix(word, "CalledWith") && n.Is(o.Call):
		claims = o.Matches("equal", negated, subject, n.New(o.List, "", slices.Clone(n.Kids[1:])...))
	case word == "HaveBeenCalled":
		claims = []o.Claim{{Relation: lang.Bounded, Operator: word, Negated: negated, Subject: subject}}
	default:
		if claims = o.Matches(word, negated, subject, expected); word == "CloseTo" {
			claims[0].Tolerances = o.Digits(n.Arg(1), 2)
		}
	}
	promised := slices.Contains(links, "resolves") || slices.Contains(links, "rejects")
	if promised && !used || n.Is(o.Member) && !slices.Contains(chaiGetters, n.Name) {
		for i := range claims {
			claims[i].Flaw = lang.Unevaluated
		}
	}
	return claims
}
