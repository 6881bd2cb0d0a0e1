package outline

import (
	"maps"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Dialect is how a language's test libraries spell things. Each function may be given any node.
type Dialect struct {
	// Asserts returns what an expression claims. It is used if its value is awaited, returned or kept.
	Asserts func(n *Node, used bool) []Claim
	// Fails matches a call that fails the test, and Logs one that only prints.
	Fails, Logs func(n *Node) bool
	// Skips matches what skips a test, with any condition that is part of it.
	Skips func(n *Node) (condition *Node, skips bool)
	// Mocks returns the name of the function that n replaces, or "".
	Mocks func(n *Node) string
	// Delegates matches a call of a function in another file that checks.
	Delegates func(n *Node) bool
	// Muffles matches what discards failures: a handler, an item of a With, or a call.
	Muffles func(n *Node) bool
}

// Scope is what the statements around a test define.
type Scope struct {
	values    map[string]*Node
	functions map[string]*Node
	outer     *Scope
}

// Inner adds what some statements define.
func (s *Scope) Inner(statements []*Node) *Scope {
	inner := &Scope{values: map[string]*Node{}, functions: map[string]*Node{}, outer: s}
	for _, n := range statements {
		switch target, value := n.Kid(0), n.Kid(-1); {
		case n.Is(Func):
			inner.functions[n.Name] = n
		case !n.Is(Assign) || len(n.Kids) != 2 || !target.Is(Name):
		case value.Is(Func):
			inner.functions[target.Name] = value
		default:
			inner.values[target.Name] = value
		}
	}
	return inner
}

func (s *Scope) lookUp(name string) (value, function *Node) {
	for ; s != nil && value == nil && function == nil; s = s.outer {
		value, function = s.values[name], s.functions[name]
	}
	return value, function
}

// Test is a test as a language finds it.
type Test struct {
	// TestCase has what the language knows: names, and whether it is hidden or focused.
	lang.TestCase
	Function *Node
	Scope    *Scope
	// Marks are its decorators and those of what it stands in. They may skip it or mock something.
	Marks []*Node
	// Tables are lists that it is run for each element of.
	Tables []*Node
	// Mocked names functions that are replaced for all of the file.
	Mocked []string
}

var (
	smokeName = lazy.Regexp(`(?i)smoke|(no|not|n't|nt|never|without)[ _]?(rais|throw|panic|crash|fail|err|hang|block|leak|warn|break|except|dead|recurs)|` +
		`accept|allow|tolerat|(\b|_)race|concurren|compile|import|regress|issue|(\b|_)types?(\b|_)|typing`)
	smokeRemark = lazy.Regexp(`(?i)(#|//|""").*(\bsmoke|(not?|n't|without)( \w+)? (rais|throw|panic|crash|fail|error|hang|exception))|@ts-expect-error`)
)

// Read walks each test. Of the functions in top, those that check and that no test has called become helpers.
func (d Dialect) Read(tests []Test, top *Scope) (cases []lang.TestCase) {
	followed := map[*Node]bool{}
	read := func(t Test) lang.TestCase {
		w := &walker{Dialect: d, TestCase: t.TestCase, scope: t.Scope, followed: followed, mocked: slices.Clone(t.Mocked), visited: map[*Node]bool{}}
		followed[t.Function] = true
		return w.read(t)
	}
	for _, t := range tests {
		cases = append(cases, read(t))
	}
	for _, name := range slices.Sorted(maps.Keys(top.functions)) {
		if function := top.functions[name]; !followed[function] {
			helper := lang.TestCase{Name: name, Title: name, Head: function.Quote(), Helper: true}
			if helper = read(Test{TestCase: helper, Function: function, Scope: top}); len(helper.Checks) > 0 {
				cases = append(cases, helper)
			}
		}
	}
	return cases
}

func (w *walker) read(t Test) lang.TestCase {
	f := w.newFrame(t.Function, nil)
	w.root = t.Function
	for _, mark := range t.Marks {
		w.expression(mark, f, context{}, true)
		w.steps = append(w.steps, mark)
	}
	for _, table := range t.Tables {
		w.table(table, f)
	}
	w.depend(t.Function)
	for _, parameter := range t.Function.Params { // It may be a fixture.
		if _, fixture := w.scope.lookUp(parameter); fixture != nil {
			w.depend(fixture)
		}
	}
	w.block(t.Function.Kid(0), f, context{})
	for _, step := range w.steps {
		if !w.isTable(step) {
			w.Steps = append(w.Steps, step.spell(func(n *Node) bool { return n.Is(Block) || w.isTable(n) }))
		}
	}
	w.Smoke = w.Smoke || smokeName.MatchString(w.Title) || w.checksLittle() && smokeRemark.Match(t.Function.Source)
	w.Words, w.Literals, w.Discards = set(w.Words), set(w.Literals), set(w.Discards)
	return w.TestCase
}

func (w *walker) checksLittle() bool {
	return !slices.ContainsFunc(w.Checks, func(c lang.Check) bool { return c.Relation > lang.Present && c.Flaw == 0 })
}

// depend takes in the steps, names and constants of a function or value, and of all that it uses in the file.
func (w *walker) depend(n *Node) {
	if n == nil || w.visited[n] {
		return
	}
	w.visited[n] = true
	if !n.Is(Func) {
		w.steps = append(w.steps, n)
	}
	n.Walk(func(n *Node) {
		for _, step := range n.Kids {
			if n.Is(Block) && !step.Is(Literal) {
				w.steps = append(w.steps, step)
			}
		}
	})
	words := wordsOf(n, localsOf(n))
	w.Words, w.Literals = append(w.Words, words...), append(w.Literals, n.names(Literal)...)
	for _, word := range words {
		value, function := w.scope.lookUp(word)
		w.depend(value)
		w.depend(function)
	}
}

// localsOf counts how often each name is bound under n.
func localsOf(n *Node) map[string]int {
	locals := map[string]int{}
	n.Walk(func(n *Node) {
		var targets []*Node
		switch {
		case n.Is(Assign):
			targets = n.Kids[:len(n.Kids)-1]
		case n.Is(Loop):
			targets = n.Kids[:1]
		}
		for _, target := range targets {
			if target.Is(Name) || target.Is(List) {
				for _, name := range target.names(Name) {
					locals[name]++
				}
			}
		}
		for _, name := range n.Params {
			locals[name]++
		}
	})
	return locals
}

func wordsOf(n *Node, locals map[string]int) (words []string) {
	n.Walk(func(n *Node) {
		if n.Is(Member) || n.Is(Pair) || n.Is(Name) && locals[n.Name] == 0 {
			words = append(words, n.Name)
		}
	})
	return set(words)
}

var (
	label = lazy.Regexp(`(?i)^((test|case)_?)?(name|id|desc|description|title|label|msg|comment|reason)$`)
	// A table may stand inside a call that only goes through it.
	traversal = []string{"items", "entries", "values", "keys", "enumerate", "sorted", "list", "All"}
)

// table takes the elements of a list as rows, and reports whether the list is known to be empty.
func (w *walker) table(n *Node, f *frame) (empty bool) {
	for n.Is(Call) && slices.Contains(traversal, n.Last()) {
		if n.Arg(0) != nil {
			n = n.Arg(0)
		} else {
			n = n.Kid(0).Kid(0)
		}
	}
	written := n
	for range mostDepth {
		if n.Is(Name) || n.Is(Member) && n.Kid(0).Is(Name, selves...) {
			n = w.valueOf(n.Name, f)
		}
	}
	if !n.Is(List) {
		return written.Is(Literal, "0") || written.Last() == "range" && len(written.Kids) == 2 && written.Arg(0).Is(Literal, "0")
	}
	for _, row := range n.Kids {
		if row.Contains(func(n *Node) bool { _, skips := w.Dialect.Skips(n); return skips && n.Is(Member) }) || row.Option("skip", "Skip").Is(Literal, True) {
			continue
		}
		plain := row.New(row.Kind, row.Name, slices.DeleteFunc(slices.Clone(row.Kids), func(n *Node) bool { return n.Is(Pair) && label.MatchString(n.Name) })...)
		if len(plain.Kids) == 0 {
			plain = row
		}
		w.Rows = append(w.Rows, lang.Row{Quote: row.Quote(), Key: plain.String(), Last: plain.Kid(-1).String(), Literals: plain.names(Literal), Words: wordsOf(plain, nil)})
		w.Literals = append(w.Literals, plain.names(Literal)...)
	}
	w.tables = append(w.tables, &n.Source[0])
	w.depend(n)
	// A list with a name may have been filled since.
	return len(n.Kids) == 0 && (written == n || w.mentions(written.Name, f) <= 2 && f.values[written.Name].written != nil)
}

func (w *walker) isTable(n *Node) bool {
	return n.Is(List) && len(n.Source) > 0 && slices.Contains(w.tables, &n.Source[0])
}

// mentions counts a name in the test, or in the helper that the frame is a call of.
func (w *walker) mentions(name string, f *frame) int {
	count := func(function *Node) (n int) {
		function.Walk(func(node *Node) {
			if node.Is(Name, name) {
				n++
			}
		})
		return n
	}
	return max(count(w.root), count(f.outermost))
}
