package mutate

import (
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
)

// ParseAll reads the whole of a file.
func ParseAll(file string, source []byte) *syntax.Node {
	return parser(file)(source, change.Lines{All: true}).Root
}
