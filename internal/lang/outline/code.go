package outline

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

var (
	equality = lazy.Regexp(`^(__eq__|[eE]quals?|isEqual|asymmetricMatch)$`)
	// A counter of calls has a name that says so. Other counters are the work of iterators and caches.
	callCounter = lazy.Regexp(`(?i)call|invo[ck]|times`)
)

// ReadCode reads a file of product code. The function yields tells whether a function returns a value.
func ReadCode(root *Node, yields func(function *Node) bool) lang.Code {
	code := lang.Code{Yields: map[string]bool{}, Parameters: map[string][]string{}}
	var visit func(n *Node, inFunction bool)
	visit = func(n *Node, inFunction bool) {
		name, function := n.Name, n
		if n.Is(Assign) || n.Is(Pair) {
			name, function = n.Kid(0).Last(), n.Kid(-1)
			if n.Is(Pair) {
				name = n.Name
			}
			if !inFunction || n.Kid(0).Is(Member) {
				code.Defines = append(code.Defines, name)
			}
		} else if n.Is(Func) || n.Is(Class) {
			code.Defines = append(append(code.Defines, name), n.Params...)
		}
		if function.Is(Func) && name != "" {
			code.Yields[name] = code.Yields[name] || yields(function)
			code.Parameters[name] = append(code.Parameters[name], function.Params...)
			inspect(&code, name, function)
		}
		for _, kid := range n.Kids {
			visit(kid, inFunction || n.Is(Func))
		}
	}
	visit(root, false)
	code.Defines = set(code.Defines)
	return code
}

// ReturnsValue reports whether a function's own statements return anything.
func ReturnsValue(function *Node) bool {
	var returns func(*Node) bool
	returns = func(n *Node) bool {
		return n.Is(Return) && len(n.Kids) > 0 && !n.Kid(0).Is(Literal, Nil) || !n.Is(Func) && slices.ContainsFunc(n.Kids, returns)
	}
	return returns(function.Kid(0))
}

func inspect(code *lang.Code, name string, function *Node) {
	body := slices.DeleteFunc(slices.Clone(function.Kid(0).Kids), func(n *Node) bool { return n.Is(Literal) })
	if equality.MatchString(name) && len(body) > 0 && body[0].Is(Return) && body[0].Kid(0).Is(Literal, True) {
		code.AlwaysEqual = append(code.AlwaysEqual, function.Quote())
	}
	var counters []string
	function.Walk(func(n *Node) {
		if n.Is(Op, "+=", "++") && callCounter.MatchString(n.Kid(0).Path()) {
			counters = append(counters, n.Kid(0).String())
		}
	})
	function.Walk(func(n *Node) {
		answer := n.Kid(1).Kid(0)
		if !n.Is(If) || !answer.Is(Return) || !answer.Kid(0).constant() {
			return
		}
		condition := n.Kid(0)
		if slices.ContainsFunc(counters, func(counter string) bool { return strings.Contains(condition.String(), counter) }) {
			code.Counters = append(code.Counters, n.Quote())
		}
		var when []string
		condition.Walk(func(n *Node) {
			if n.Is(Op, "==") {
				when = append(when, n.names(Literal)...)
			}
		})
		if len(when) > 0 {
			code.Shortcuts = append(code.Shortcuts, lang.Shortcut{Quote: n.Quote(), Function: name, When: when, Gives: answer.Kid(0).names(Literal)})
		}
	})
}
