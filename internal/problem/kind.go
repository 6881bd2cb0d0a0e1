package problem

import "errors"

// Kind sorts the causes that lie in the project, for programs that have to tell them apart.
type Kind string

// The kinds.
const (
	NoTests     Kind = "no_tests"
	TestsFail   Kind = "tests_fail"
	NoBuild     Kind = "does_not_build"
	Environment Kind = "environment"
)

// New returns an Error of this kind.
func (k Kind) New(fix, format string, args ...any) *Error {
	e := New(fix, format, args...)
	e.Kind = k
	return e
}

// KindOf is empty if err has no kind.
func KindOf(err error) Kind {
	if p, ok := errors.AsType[*Error](err); ok {
		return p.Kind
	}
	return ""
}
