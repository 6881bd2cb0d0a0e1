package cases

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	o "github.com/diffcatch/diffcatch/internal/lang/outline"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

var (
	tester  = lazy.Regexp(`^(t|tb|tt|t\d|b|f|c|test|\w+\.[tT])$`)
	library = lazy.Regexp(`^(assert|require|must|is|check|\w+\.(Assert|Require))$`)
)

func callsTester(n *o.Node, methods ...string) bool {
	return n.Is(o.Call) && n.Kid(0).Is(o.Member, methods...) && tester.MatchString(n.Kid(0).Kid(0).Path())
}

func isTester(n *o.Node) bool { return n.Is(o.Name, "t", "tb") || n.Is(o.Call) && n.Last() == "T" }

var dialect = o.Dialect{
	Asserts: asserts,
	Fails: func(n *o.Node) bool {
		return callsTester(n, "Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow") && (len(n.Kids) > 1 || n.Last() != "Error") ||
			n.Is(o.Call) && slices.Contains([]string{"assert.Fail", "require.Fail", "require.FailNow", "log.Fatal", "log.Fatalf"}, n.Path())
	},
	Logs: func(n *o.Node) bool {
		return callsTester(n, "Log", "Logf") || n.Is(o.Call) && strings.HasPrefix(n.Last(), "Print")
	},
	Skips: func(n *o.Node) (*o.Node, bool) { return nil, callsTester(n, "Skip", "Skipf", "SkipNow") },
	Mocks: func(n *o.Node) string {
		if n.Is(o.Assign, replaces) && n.Kid(-1).Is(o.Func) && o.ReturnsValue(n.Kid(-1)) && n.Kid(-1).Kid(0).Kid(0).Kid(0).Is(o.Literal) {
			return n.Kid(0).Last()
		}
		return ""
	},
	Delegates: func(n *o.Node) bool {
		return slices.ContainsFunc(n.Kids[1:], isTester) && !strings.HasPrefix(strings.ToLower(n.Last()), "new") || strings.HasPrefix(n.Path(), "Expect.")
	},
	// It is a deferred function that only recovers.
	Muffles: func(n *o.Node) bool {
		function := n.Kid(0)
		return n.Is(o.Call) && function.Is(o.Func) && function.Contains(func(n *o.Node) bool { return n.Is(o.Name, "recover") }) &&
			!function.Contains(func(n *o.Node) bool {
				return n.Is(o.Assign, replaces) && !n.Kid(0).Is(o.Name, "_") || n.Is(o.Name, "panic") ||
					n.Is(o.Call) && (callsTester(n, "Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow") || slices.ContainsFunc(n.Kids, isTester))
			})
	},
}

// asserts reads testify, which takes what is expected first, and libraries like it.
func asserts(n *o.Node, _ bool) []o.Claim {
	if !n.Is(o.Call) || !n.Kid(0).Is(o.Member) || n.Last() == "New" {
		return nil
	}
	owner, word, arguments := n.Kid(0).Kid(0).Path(), n.Last(), n.New(o.List, "", slices.Clone(n.Kids[1:])...)
	if !strings.HasSuffix(word, "Of") {
		word = strings.TrimSuffix(word, "f")
	}
	if isTester(arguments.Kid(0)) {
		arguments.Kids = arguments.Kids[1:]
	}
	subject, expected := arguments.Kid(0), arguments.Kid(1)
	var claims []o.Claim
	switch word {
	case "Error":
		claims = []o.Claim{{Relation: lang.Raises, Subject: subject}}
	case "EqualError", "ErrorContains":
		claims = []o.Claim{{Relation: lang.Raises, Subject: subject, Message: expected}}
	case "ErrorIs", "ErrorAs":
		claims = []o.Claim{{Relation: lang.Raises, Subject: subject, Expected: expected}}
	case "Panics":
		claims = []o.Claim{{Relation: lang.Raises, Body: subject}}
	case "Equal", "EqualValues", "Exactly", "NotEqual", "InDelta", "InEpsilon", "IsType", "Regexp", "JSONEq":
		claims = o.Matches(word, false, expected, subject)
		if size, numeric := arguments.Kid(2).Value(); numeric {
			claims[0].Tolerances = map[string]float64{word: size}
		}
	default:
		claims = o.Matches(word, false, subject, expected)
	}
	inSuite := (owner == "s" || owner == "suite") && claims[0].Relation != lang.Opaque && subject != nil
	if !library.MatchString(owner) && !inSuite || subject == nil {
		return nil
	}
	return claims
}
