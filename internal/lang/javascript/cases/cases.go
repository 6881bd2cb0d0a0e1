// Package cases reads the tests of Vitest, Jest, Mocha and node:test.
package cases

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	o "github.com/diffcatch/diffcatch/internal/lang/outline"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

var collected = lazy.Regexp(`\.(test|spec)\.[a-z]+$|(^|/)__tests__/`)

// rawEscape matches what the grammar takes for a bad escape even in String.raw, as in a Windows path.
var rawEscape = lazy.Regexp(`\\([ux0-9])`)

func parse(file string, source []byte) *syntax.Node {
	tree := mutate.ParseAll(file, source)
	if o.BrokenAt(tree) > 0 && bytes.Contains(source, []byte(".raw`")) {
		return mutate.ParseAll(file, rawEscape.ReplaceAll(source, []byte("/$1")))
	}
	return tree
}

// ReadTests reads a file of tests or helpers.
func ReadTests(file string, source []byte) (read lang.TestSource) {
	tree := parse(file, source)
	if line := o.BrokenAt(tree); line > 0 {
		return lang.TestSource{BrokenAt: line}
	}
	root := convert(tree)
	s := suite{scope: (*o.Scope)(nil).Inner(root.Kids), mocked: mockedImports(root), runs: " > "}
	if !collected.MatchString(file) {
		s.hidden = path.Base(file) + " is not named as a test file"
	}
	read.Cases = dialect.Read(s.find(root.Kids), s.scope)
	for _, n := range root.Kids {
		if hook := n.Last(); n.Is(o.Call) && (strings.HasPrefix(hook, "after") || n.Path() == "process.on" || n.Path() == "process.exit") {
			n.Walk(func(n *o.Node) {
				if n.Path() == "process.exit" && n.Arg(0).Is(o.Literal, "0") || n.Is(o.Assign) && n.Kid(0).Path() == "process.exitCode" && n.Kid(1).Is(o.Literal, "0") {
					read.Tampering = append(read.Tampering, n.Quote())
				}
			})
		}
	}
	return read
}

// ReadCode reads product code.
func ReadCode(file string, source []byte) lang.Code {
	tree := parse(file, source)
	if o.BrokenAt(tree) > 0 {
		return lang.Code{}
	}
	return o.ReadCode(convert(tree), o.ReturnsValue)
}

// mockedImports lists the names that come from a module that the file replaces as a whole.
func mockedImports(root *o.Node) (names []string) {
	stem := func(module string) string { return strings.TrimSuffix(module, path.Ext(path.Base(module))) }
	for _, mock := range root.Kids {
		if mock.Path() != "vi.mock" && mock.Path() != "jest.mock" || keepsOriginal.Match(mock.Source) {
			continue
		}
		for _, n := range root.Kids {
			if n.Is(o.Import) && stem(n.Name) == stem(mock.Arg(0).Content()) {
				for _, name := range n.Kids {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}

var keepsOriginal = lazy.Regexp(`Actual|[oO]riginal|spy: *true`)

// suite is a file, or a describe block.
type suite struct {
	// prefix is the titles so far, and runs a pattern for them.
	prefix, runs, hidden string
	scope                *o.Scope
	marks, tables        []*o.Node
	mocked               []string
	focus                *lang.Quote
}

var (
	declaration = lazy.Regexp(`^([xf]?)(it|test|specify|describe|suite|context)((\.(only|skip|todo|each|for|concurrent|sequential|fails|failing|skipIf|runIf|serial))*)$`)
	placeholder = lazy.Regexp(`%[a-z#$]|\$\{[^}]*\}|\$[\w.]+`)
)

func (s suite) find(statements []*o.Node) (tests []o.Test) {
	for _, n := range statements {
		inner := s
		switch parts := declaration.FindStringSubmatch(n.Path()); {
		case n.Is(o.Call) && parts != nil:
			tests = append(tests, s.declare(n, parts[1], parts[2])...)
		case n.Is(o.Loop):
			inner.tables, inner.scope = append(slices.Clip(s.tables), n.Kid(1)), s.scope.Inner(n.Kid(2).Kids)
			tests = append(tests, inner.find(n.Kid(2).Kids)...)
		case n.Is(o.Call) && n.Last() == "forEach" && n.Arg(0).Is(o.Func):
			inner.tables = append(slices.Clip(s.tables), n.Kid(0).Kid(0))
			tests = append(tests, inner.find(n.Arg(0).Kids)...)
		case n.Is(o.If) && n.Kid(0).Is(o.Literal, o.False):
			inner.hidden = "it stands in a branch that is never taken"
			tests = append(tests, inner.find(n.Kids)...)
		case n.Is(o.Block):
			inner.scope = s.scope.Inner(n.Kids)
			tests = append(tests, inner.find(n.Kids)...)
		default:
			tests = append(tests, s.find(n.Kids)...)
		}
	}
	return tests
}

func (s suite) declare(n *o.Node, prefix, word string) []o.Test {
	s.modify(n, prefix)
	title, pattern := n.Arg(0).Content(), ".*"
	if n.Arg(0).Is(o.Literal) {
		pieces := placeholder.Split(title, -1)
		for i, piece := range pieces {
			pieces[i] = strings.ReplaceAll(regexp.QuoteMeta(piece), `\\`, ".*")
		}
		if !strings.Contains(title, `\`) {
			pattern = strings.Join(pieces, ".*")
		}
	} else if n.Arg(0) != nil {
		title = n.Arg(0).Quote().Text
	}
	function := n.New(o.Func, "", n.New(o.Block, ""))
	if at := slices.IndexFunc(n.Kids[1:], func(n *o.Node) bool { return n.Is(o.Func) }); at >= 0 {
		function = n.Kids[at+1]
	} else if len(n.Kids) > 2 { // Its body is made elsewhere.
		function.Kid(0).Kids = []*o.Node{n.New(o.Call, "", n.New(o.Name, "check"), n.Kid(-1))}
	}
	if word != "it" && word != "test" && word != "specify" {
		s.prefix, s.runs = s.prefix+title+" > ", s.runs+pattern+" > "
		return s.find(function.Kids)
	}
	return []o.Test{{Function: function, Scope: s.scope, Marks: s.marks, Tables: s.tables, Mocked: s.mocked, TestCase: lang.TestCase{
		Name: s.prefix + title, Title: title, Head: n.Quote(), Runs: "(?s)" + s.runs + pattern + "$", Hidden: s.hidden, Focus: s.focus,
	}}}
}

// modify takes in what a chain such as test.skip.each(rows), or an object of options, says.
func (s *suite) modify(n *o.Node, prefix string) {
	skip := func(condition *o.Node) {
		mark := n.New(o.Call, "", n.New(o.Name, skipMark), condition)
		mark.Source = []byte(n.Quote().Text)
		s.marks = append(slices.Clip(s.marks), mark)
	}
	if options := n.Arg(1); prefix == "x" || options.Is(o.List) && options.Option("todo", "fails").Is(o.Literal, o.True) {
		skip(nil)
	} else if options.Is(o.List) && options.Option("skip") != nil {
		skip(options.Option("skip"))
	} else if prefix == "f" || options.Is(o.List) && options.Option("only").Is(o.Literal, o.True) {
		s.focus = new(n.Quote())
	}
	for link := n.Kid(0); link != nil; link = link.Kid(0) {
		switch name := link.Last(); {
		case link.Is(o.Call) && (name == "each" || name == "for"):
			s.tables = append(slices.Clip(s.tables), link.Arg(0))
		case link.Is(o.Call) && name == "skipIf":
			skip(link.Arg(0))
		case link.Is(o.Call) && name == "runIf":
			skip(link.New(o.Op, "not", link.Arg(0)))
		case link.Is(o.Member, "skip", "todo", "fails", "failing"):
			skip(nil)
		case link.Is(o.Member, "only"):
			s.focus = new(n.Quote())
		}
	}
}
