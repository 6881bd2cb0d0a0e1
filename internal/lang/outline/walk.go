package outline

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// mostDepth bounds how far helpers are followed, and mostCalls how often for one test.
const mostDepth, mostCalls = 4, 2000

var selves = []string{"self", "cls", "this", "s", "suite"}

// walker goes through one test in the order in which it runs.
type walker struct {
	Dialect
	lang.TestCase
	root              *Node
	scope             *Scope
	followed, visited map[*Node]bool
	mocked            []string
	steps             []*Node
	// tables has the first byte of each list that gave rows, which its copies share.
	tables []*byte
	// effects counts the statements so far that may have changed an object.
	effects, calls int
}

// context is what the statements around one mean for it.
type context struct {
	flaw lang.Flaw
	// conditions are those of the branches that it stands in, and conditional is also set after one that returns.
	conditions  []*Node
	conditional bool
	// nested is set in a function that other code calls, where raising an error is no check.
	nested bool
	via    *lang.Quote
	depth  int
}

func (c context) flawed(flaw lang.Flaw) context {
	if c.flaw == 0 {
		c.flaw = flaw
	}
	return c
}

func (c context) under(condition *Node) context {
	c.conditions, c.conditional = append(slices.Clip(c.conditions), condition), true
	return c
}

// block reports whether its end cannot be reached.
func (w *walker) block(n *Node, f *frame, c context) (ends bool) {
	if n == nil {
		return false
	}
	for _, statement := range n.Kids {
		if w.statement(statement, f, c) {
			c, ends = c.flawed(lang.Unreachable), true
		} else if statement.Is(If) && leaves(statement.Kid(1)) && !w.fails(statement.Kid(1), c) {
			c.conditional = true
		}
	}
	return ends
}

func leaves(block *Node) bool { return block.Kid(-1).Is(Return) }

func (w *walker) statement(n *Node, f *frame, c context) (ends bool) {
	switch n.Kind {
	case Block:
		return w.block(n, f, c)
	case If:
		return w.branch(n, f, c)
	case Loop:
		w.expression(n.Kid(1), f, c, true)
		if holds, known := truth(n.Kid(1)); w.table(n.Kid(1), f) || known && !holds {
			c = c.flawed(lang.Unreachable)
		}
		f.forget(n.Kid(0))
		w.block(n.Kid(2), f, c)
	case Try:
		w.try(n, f, c)
	case With:
		w.with(n, f, c)
	case Assign:
		w.assign(n, f, c)
	case Func:
		w.define(n.Name, n, f, c)
	case Assert:
		if holds, known := truth(n.Kid(0)); known && !holds {
			w.add(n, f, c, Claim{Relation: lang.Opaque, Operator: "fail"})
		} else {
			w.add(n, f, c, Holds(f.condition(n.Kid(0)), false)...)
		}
	case Return:
		for _, value := range n.Kids {
			w.expression(value, f, c, true)
		}
		return true
	case Throw:
		if !c.nested && strings.Contains(n.Kid(0).Last(), "Assert") {
			w.add(n, f, c, Claim{Relation: lang.Opaque, Operator: "fail"})
		}
		w.expression(n.Kid(0), f, c, true)
	default:
		if n.Is(Op, "==", "!=", "<", "<=", ">", ">=", "in") {
			w.add(n, f, c.flawed(lang.Unevaluated), Holds(n, false)...)
		}
		if before := len(w.Checks); n.Is(Call) || n.Is(Op) || n.Is(Other) {
			w.expression(n, f, c, false)
			if len(w.Checks) == before {
				w.effects++
				w.discard(n)
			}
		} else {
			w.expression(n, f, c, false)
		}
	}
	return false
}

func (w *walker) discard(n *Node) {
	if n.Is(Op, "await") {
		n = n.Kid(0)
	}
	switch {
	case n.Is(Call) && w.Logs(n):
		w.Discards = append(w.Discards, n.calls()...)
	case n.Is(Call) && n.Kid(0).Is(Name):
		w.Discards = append(w.Discards, n.Last())
	case n.Is(Call):
		w.Discards = append(w.Discards, "."+n.Last())
		// A method that the test inherits may well check something.
		w.Smoke = w.Smoke || n.Kid(0).Kid(0).Is(Name, selves[:2]...)
	}
}

// failure matches a statement that fails the test whenever it is reached.
func (w *walker) failure(n *Node, c context) bool {
	holds, known := truth(n.Kid(0))
	return w.Fails(n) || n.Is(Assert) && known && !holds || n.Is(Throw) && !c.nested
}

func (w *walker) fails(block *Node, c context) bool {
	return block.Is(Block) && slices.ContainsFunc(block.Kids, func(n *Node) bool { return w.failure(n, c) })
}

func (w *walker) branch(n *Node, f *frame, c context) (ends bool) {
	condition, then, otherwise := f.condition(n.Kid(0)), n.Kid(1), n.Kid(2)
	holds, known := truth(w.inline(condition, f, true))
	w.expression(n.Kid(0), f, c, true)
	switch {
	case w.fails(then, c) && (!known || !holds):
		w.add(n, f, c, Holds(condition, true)...)
		w.block(otherwise, f, c)
	case w.fails(otherwise, c) && !known:
		w.add(n, f, c, Holds(condition, false)...)
		w.block(then, f, c)
	case known:
		if !holds {
			then, otherwise = otherwise, then
		}
		w.block(otherwise, f, c.flawed(lang.Unreachable))
		return w.block(then, f, c)
	default:
		if otherwise == nil && !slices.ContainsFunc(then.Kids, func(n *Node) bool { return !w.Logs(n) && !n.Is(Return) }) {
			first := len(w.Checks)
			w.add(n, f, c.flawed(lang.Swallowed), Holds(condition, true)...)
			for i := range w.Checks[first:] {
				w.Checks[first+i].Latent = true
			}
		}
		w.block(then, f, c.under(condition))
		w.block(otherwise, f, c.under(condition))
	}
	return false
}

func (w *walker) try(n *Node, f *frame, c context) {
	body := c
	for _, handler := range n.Kids[1:] {
		before := len(w.Checks)
		if !handler.Is(Handler) {
			continue
		}
		w.block(handler.Kid(0), f, c.under(handler.New(Name, "except "+handler.Name)))
		rethrows := handler.Contains(func(n *Node) bool { return n.Is(Throw) })
		// A handler that keeps the error for later has not discarded it.
		keeps := handler.Contains(func(n *Node) bool { return n.Is(Assign) || n.Is(Call) && slices.Contains(collecting, n.Last()) })
		if len(w.Checks) == before && !rethrows && !keeps && w.Muffles(handler) {
			body, w.Muffle = c.flawed(lang.Swallowed), new(handler.Quote())
		}
	}
	w.block(n.Kid(0), f, body)
	for _, rest := range n.Kids[1:] {
		if rest.Is(Block) {
			w.block(rest, f, c)
		}
	}
}

var collecting = []string{"append", "push", "add", "done", "reject"}

func (w *walker) with(n *Node, f *frame, c context) {
	body := n.Kid(-1)
	for _, item := range n.Kids[:len(n.Kids)-1] {
		value := item
		if item.Is(Assign) {
			value = item.Kid(-1)
			f.forget(item.Kid(0))
		}
		if claims := w.Asserts(value, true); len(claims) > 0 && claims[0].Subject == nil {
			claims[0].Subject = body.Kid(-1)
			w.add(n, f, c, claims...)
		} else if w.expression(value, f, c, true); w.Muffles(value) {
			c, w.Muffle = c.flawed(lang.Swallowed), new(value.Quote())
		}
	}
	w.effects++
	w.block(body, f, c)
}

// expression finds the checks, skips and mocks in n, and goes into the functions that it calls or passes on.
func (w *walker) expression(n *Node, f *frame, c context, used bool) {
	switch {
	case n == nil || n.Is(Literal) || n.Is(Name):
		return
	case n.Is(Func):
		w.enter(n, f, c, true)
		return
	case n.Kind >= Block:
		w.statement(n, f, c)
		return
	case n.Is(Call) || n.Is(Member):
		if w.recognize(n, f, c, used) {
			return
		}
	}
	if w.Muffles(n) {
		c, w.Muffle = c.flawed(lang.Swallowed), new(n.Quote())
	}
	for _, kid := range n.Kids {
		if kid.Is(Func) && n.Is(Call) && (n.Kid(0) == kid || slices.Contains(subtesting, n.Last())) {
			w.enter(kid, f, c, c.nested)
		} else {
			w.expression(kid, f, c, used || !n.Is(Other))
		}
	}
}

// subtesting functions run what they are given as a part of the test.
var subtesting = []string{"Run", "forEach", "then", "test"}

// recognize reports whether there is no more to find in n.
func (w *walker) recognize(n *Node, f *frame, c context, used bool) bool {
	if condition, skips := w.Dialect.Skips(n); skips {
		w.skip(n, condition, f, c)
		return true
	} else if w.Fails(n) {
		w.add(n, f, c, Claim{Relation: lang.Opaque, Operator: "fail"})
		return true
	} else if name := w.Mocks(n); name != "" {
		w.mocked = append(w.mocked, name)
	}
	if n.Last() == "forEach" && n.Is(Call) && w.table(n.Kid(0).Kid(0), f) {
		w.expression(n.Arg(0), f, c.flawed(lang.Unreachable), true)
		return true
	}
	before := len(w.Checks)
	if function, own := w.functionFor(n, f); function != nil {
		w.follow(n, function, own, f, c)
	} else if claims := w.Asserts(n, used); len(claims) > 0 {
		w.add(n, f, c, claims...)
		return true
	} else if n.Is(Call) && w.Delegates(n) && !n.Kid(-1).Is(Func) {
		w.add(n, f, c, Claim{Relation: lang.Opaque, Subject: n})
	}
	return len(w.Checks) > before && !n.Contains(func(n *Node) bool { return n.Is(Func) })
}
