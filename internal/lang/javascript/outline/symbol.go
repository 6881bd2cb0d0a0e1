package outline

import (
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Symbol is an export, or a member of one. Its text names it in a probe: "new /src/cart.ts#Cart", "luxon#DateTime.utc".
type Symbol struct {
	New bool
	// Module is a package's specifier, or a slash and then a file of the repository.
	Module, Export string
	// Members has a dot in front of each name.
	Members string
}

var symbolText = lazy.Regexp(`^(new )?(.+)#([\w$]+)((?:\.[\w$]+)*)$`)

// ParseSymbol reports false for the text of a global or a function's code.
func ParseSymbol(text string) (Symbol, bool) {
	if parts := symbolText.FindStringSubmatch(text); parts != nil {
		return Symbol{parts[1] != "", parts[2], parts[3], parts[4]}, true
	}
	return Symbol{}, false
}

func (s Symbol) String() string {
	return map[bool]string{true: "new "}[s.New] + s.Module + "#" + s.Export + s.Members
}

// File returns the symbol's file, or "" if it is a package's.
func (s Symbol) File() string {
	if file, ok := strings.CutPrefix(s.Module, "/"); ok {
		return file
	}
	return ""
}

// Dot returns a member of the symbol.
func (s Symbol) Dot(names ...string) Symbol {
	for _, name := range names {
		s.Members += "." + name
	}
	return s
}

// Constructor returns the symbol as it is called with new.
func (s Symbol) Constructor() Symbol {
	s.New = true
	return s
}
