package outline

import (
	"maps"
	"slices"
	"strconv"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// largestValue bounds the nodes of a value that takes the place of its name.
const largestValue = 300

// frame is the variables of one call of a function.
type frame struct {
	// outermost is the function itself, or the one that it is written in.
	function, outermost *Node
	locals              map[string]int
	values              map[string]binding
	functions           map[string]*Node
}

type binding struct {
	// value has the variables in it replaced, and written has not.
	value, written *Node
	// effects is the walker's count at the time.
	effects int
}

func (w *walker) newFrame(function *Node, around *frame) *frame {
	f := &frame{function: function, outermost: function, locals: localsOf(function), values: map[string]binding{}, functions: map[string]*Node{}}
	if around != nil {
		f.outermost = around.outermost
		maps.Copy(f.values, around.values)
		maps.Copy(f.functions, around.functions)
		maps.Copy(f.locals, around.locals)
	}
	for _, name := range function.Params {
		delete(f.values, name)
	}
	return f
}

func (f *frame) forget(target *Node) {
	for _, name := range target.names(Name) {
		delete(f.values, name)
	}
}

// condition looks through the variable in `diff := cmp.Diff(a, b); diff != ""`.
func (f *frame) condition(n *Node) *Node {
	if left := n.Kid(0); n.Is(Op, "==", "!=") && left.Is(Name) && f.values[left.Name].written.Last() == "Diff" {
		return n.New(Op, n.Name, f.values[left.Name].written, n.Kid(1))
	}
	return n
}

func (w *walker) valueOf(name string, f *frame) *Node {
	if bound, known := f.values[name]; known || f.locals[name] > 0 {
		return bound.value
	}
	value, _ := w.scope.lookUp(name)
	return value
}

// inline puts values in the place of names. If certain is set, that is only done for constants that are bound once.
func (w *walker) inline(n *Node, f *frame, certain bool) *Node {
	switch {
	case n == nil || n.Is(Literal):
		return n
	case n.Is(Name):
		value, size := w.valueOf(n.Name, f), 0
		if value == nil || w.isTable(value) || certain && (!value.Is(Literal) || f.locals[n.Name] != 1 || w.mentions(n.Name, f) > 2) ||
			value.Contains(func(*Node) bool { size++; return size > largestValue }) {
			return n
		}
		return value
	}
	copied := *n
	copied.Kids = make([]*Node, len(n.Kids))
	for i, kid := range n.Kids {
		copied.Kids[i] = w.inline(kid, f, certain)
	}
	return &copied
}

func (w *walker) assign(n *Node, f *frame, c context) {
	targets, value := n.Kids[:len(n.Kids)-1], n.Kid(-1)
	if name := w.Mocks(n); name != "" {
		w.mocked = append(w.mocked, name)
	}
	if len(targets) == 1 && targets[0].Is(Name) && value.Is(Func) {
		w.define(targets[0].Name, value, f, c)
		return
	}
	w.expression(value, f, c, true)
	full := w.inline(value, f, false)
	for i, target := range targets {
		switch {
		case !target.Is(Name):
			w.effects++
			f.forget(target.New(List, "", slices.DeleteFunc(slices.Clone(target.Kids), func(*Node) bool { return !target.Is(List) })...))
		case len(targets) == 1 || i == 0 && !value.Is(List):
			f.values[target.Name] = binding{full, value, w.effects}
		case value.Is(List) && len(value.Kids) == len(targets):
			f.values[target.Name] = binding{full.Kids[i], value.Kids[i], w.effects}
		default:
			f.values[target.Name] = binding{value.New(Member, strconv.Itoa(i), full), nil, w.effects}
		}
	}
	unused := func(target *Node) bool {
		return target.Is(Name, "_") || target.Is(Name) && w.mentions(target.Name, f) == 1
	}
	if len(targets) > 0 && unused(targets[0]) {
		w.discard(value)
	}
}

// define follows a function where it is called by name. One that is passed on is gone through at once.
func (w *walker) define(name string, function *Node, f *frame, c context) {
	f.functions[name] = function
	mentions := 0
	called := f.function.Contains(func(n *Node) bool {
		if n.Is(Name, name) {
			mentions++
		}
		return n.Is(Call) && n.Kid(0).Is(Name, name)
	})
	if function.Name != name { // It is mentioned where it is bound.
		mentions--
	}
	switch {
	case len(function.Marks) > 0 || !called && (mentions > 0 || c.nested):
		w.enter(function, f, c, true)
	case !called:
		w.enter(function, f, c.flawed(lang.Unreachable), true)
	}
}

func (w *walker) enter(function *Node, f *frame, c context, nested bool) {
	c.nested = nested
	w.block(function.Kid(0), w.newFrame(function, f), c)
}

// functionFor returns the function of this file that n calls, and whether it is the test's own.
func (w *walker) functionFor(n *Node, f *frame) (_ *Node, own bool) {
	callee := n.Kid(0)
	if !n.Is(Call) || !callee.Is(Name) && (!callee.Is(Member) || !callee.Kid(0).Is(Name, selves...)) {
		return nil, false
	} else if function := f.functions[callee.Name]; function != nil {
		return function, true
	}
	_, function := w.scope.lookUp(callee.Name)
	return function, false
}

func (w *walker) follow(call, function *Node, own bool, f *frame, c context) {
	if w.calls++; c.depth >= mostDepth || w.calls > mostCalls || function == f.function {
		return
	}
	var around *frame
	if own {
		around = f
	}
	inner, parameters := w.newFrame(function, around), function.Params
	if len(parameters) > 0 && slices.Contains(selves[:2], parameters[0]) {
		parameters = parameters[1:]
	}
	for i, name := range parameters {
		argument := call.Option(name)
		if argument == nil {
			argument = call.Arg(i)
		}
		if argument != nil && !argument.Is(Func) {
			inner.values[name] = binding{w.inline(argument, f, false), nil, -1}
			inner.locals[name]++
		}
	}
	if c.depth++; c.via == nil {
		c.via = new(call.Quote())
	}
	w.followed[function] = true
	w.block(function.Kid(0), inner, c)
}
