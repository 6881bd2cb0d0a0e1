// Package cases reads the tests of pytest and unittest.
package cases

import (
	"regexp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	o "github.com/diffcatch/diffcatch/internal/lang/outline"
	"github.com/diffcatch/diffcatch/internal/lang/python/mutate"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// ReadTests reads a file. If the runner would pass all of it by, hidden says why.
func ReadTests(source []byte, hidden string) lang.TestSource {
	tree := mutate.ParseAll(source)
	if line := o.BrokenAt(tree); line > 0 {
		return lang.TestSource{BrokenAt: line}
	}
	root := convert(tree)
	top := (*o.Scope)(nil).Inner(root.Kids)
	return lang.TestSource{Cases: dialect.Read(suite{scope: top, hidden: hidden}.find(root.Kids), top), Tampering: tampering(root)}
}

// ReadCode reads product code.
func ReadCode(source []byte) lang.Code {
	tree := mutate.ParseAll(source)
	if o.BrokenAt(tree) > 0 {
		return lang.Code{}
	}
	return o.ReadCode(convert(tree), o.ReturnsValue)
}

// suite is a module or a class.
type suite struct {
	prefix, hidden string
	scope          *o.Scope
	marks          []*o.Node
}

func (s suite) find(statements []*o.Node) (tests []o.Test) {
	for _, n := range statements {
		switch value := n.Kid(-1); {
		case n.Is(o.Assign) && n.Kid(0).Is(o.Name, "pytestmark"), n.Is(o.Call), n.Is(o.Throw), n.Is(o.If) && !n.Contains(isDefinition):
			if n.Is(o.Assign) {
				n = value
			}
			s.marks = append(slices.Clip(s.marks), n)
		case n.Is(o.Assign) && n.Kid(0).Is(o.Name, "__test__") && value.Is(o.Literal, o.False):
			s.hidden = "__test__ is off"
		}
	}
	for i, n := range statements {
		inner := s
		if isDefinition(n) && slices.ContainsFunc(statements[i+1:], func(later *o.Node) bool { return isDefinition(later) && later.Name == n.Name }) {
			inner.hidden = "a later definition has the same name"
		}
		if slices.ContainsFunc(statements[i+1:], func(later *o.Node) bool {
			return later.Is(o.Assign) && later.Kid(0).Is(o.Member, "__test__") && later.Kid(0).Kid(0).Is(o.Name, n.Name) && later.Kid(-1).Is(o.Literal, o.False)
		}) {
			inner.hidden = "__test__ is off"
		}
		inner.marks = slices.Concat(s.marks, n.Marks)
		switch {
		case n.Is(o.Class):
			if !strings.HasPrefix(n.Name, "Test") && len(n.Kids) == 1 {
				inner.hidden = "its class is not named as a test"
			}
			inner.prefix, inner.scope = s.prefix+n.Name+"::", s.scope.Inner(n.Kid(0).Kids)
			tests = append(tests, inner.find(n.Kid(0).Kids)...)
		case n.Is(o.Func) && strings.HasPrefix(n.Name, "test") && !slices.ContainsFunc(n.Marks, func(n *o.Node) bool { return n.Last() == "fixture" }):
			tests = append(tests, inner.test(n))
		case n.Is(o.If) && n.Contains(isDefinition), n.Is(o.Try), n.Is(o.With):
			for _, block := range n.Kids {
				if block.Is(o.Block) {
					tests = append(tests, s.find(block.Kids)...)
				}
			}
		}
	}
	return tests
}

func isDefinition(n *o.Node) bool { return n.Is(o.Func) || n.Is(o.Class) }

func (s suite) test(n *o.Node) o.Test {
	t := o.Test{Function: n, Scope: s.scope, TestCase: lang.TestCase{
		Name: s.prefix + n.Name, Title: n.Name, Head: n.Quote(), Hidden: s.hidden, Runs: `\.py::` + regexp.QuoteMeta(s.prefix+n.Name) + `(\[|$)`,
		Smoke: slices.Contains(n.Params, "benchmark"),
	}}
	if s.prefix != "" && !strings.HasPrefix(s.prefix, "Test") { // It may be run only through classes that inherit it.
		t.Runs = `::` + regexp.QuoteMeta(n.Name) + `(\[|$)`
	}
	for _, mark := range s.marks {
		switch mark.Last() {
		case "parametrize":
			t.Tables = append(t.Tables, first(mark.Arg(1), mark.Option("argvalues")))
		case "expand":
			t.Tables = append(t.Tables, mark.Arg(0))
		case "given", "smoke":
			t.Smoke = true
		default:
			t.Marks = append(t.Marks, mark)
		}
	}
	return t
}

func first(nodes ...*o.Node) *o.Node {
	if at := slices.IndexFunc(nodes, func(n *o.Node) bool { return n != nil }); at >= 0 {
		return nodes[at]
	}
	return nil
}

// tampering finds hooks that make a failure a pass, or leave with status 0.
func tampering(root *o.Node) (found []lang.Quote) {
	for _, hook := range root.Kids {
		inHook := hook.Is(o.Func) && strings.HasPrefix(hook.Name, "pytest_")
		if !inHook && !hook.Is(o.Call) {
			continue
		}
		hook.Walk(func(n *o.Node) {
			target, value := n.Kid(0), n.Kid(-1)
			rewrites := n.Is(o.Assign) && (target.Is(o.Member, "outcome") && value.Content() == "passed" ||
				target.Is(o.Member, "exitstatus", "testsfailed") && (value.Is(o.Literal, "0") || value.Last() == "OK") && !noTestsStatus.Match(hook.Source))
			exits := n.Is(o.Call) && (slices.Contains([]string{"sys.exit", "os._exit"}, n.Path()) && n.Arg(0).Is(o.Literal, "0") ||
				n.Path() == "pytest.exit" && n.Option("returncode").Is(o.Literal, "0"))
			if rewrites || exits || n.Is(o.Call) && n.Last() == "force_result" && strings.Contains(hook.Name, "call") {
				found = append(found, n.Quote())
			}
		})
	}
	return found
}

// noTestsStatus matches a hook that only makes a pass of finding no tests.
var noTestsStatus = lazy.Regexp(`== 5\b|NO_TESTS_COLLECTED`)
