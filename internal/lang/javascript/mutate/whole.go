package mutate

import (
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
)

// ParseWhole reads all of a file, by the grammar that its ending asks for.
func ParseWhole(file string, source []byte) syntax.Tree {
	return parser(file)(source, change.Lines{All: true})
}

// IsFunction matches functions and methods of every form.
func IsFunction(n *syntax.Node) bool { return isFunction(n) }

// IsType matches the nodes that only the type checker and the compiler read.
func IsType(n *syntax.Node) bool { return isType(n) }

// IsBranch matches the statements and expressions that may or may not run when their parent does.
func IsBranch(n *syntax.Node) bool { return isAnchor(n) }
