// Package lazy has regular expressions that are compiled on first use. A run needs few of the hundreds that there are, and
// every start of diffcatch, those of its helpers included, would pay for them all.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// Pattern returns a compiled expression. Its methods are those of regexp.Regexp.
type Pattern func() *regexp.Regexp

// Regexp is for variables of a package. In a test it compiles at once, so that no faulty expression goes unseen.
func Regexp(expression string) Pattern {
	p := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	if testing.Testing() {
		p()
	}
	return p
}

// Matches reports whether there is a pattern, and it is found in text.
func (p Pattern) Matches(text string) bool { return p != nil && p().MatchString(text) }
