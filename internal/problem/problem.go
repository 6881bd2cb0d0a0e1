// Package problem holds the error that tells a user why a change could not be judged.
package problem

import "fmt"

// Error names a cause and what the user can do about it.
type Error struct {
	Cause string `json:"cause"`
	// Detail is output of another program that shows the cause. It may be empty.
	Detail string `json:"detail"`
	Fix    string `json:"fix"`
	// Kind is empty unless the cause lies in the project.
	Kind Kind `json:"kind,omitempty"`
}

// New returns an Error whose cause is formatted from format and args.
func New(fix, format string, args ...any) *Error {
	return &Error{Cause: fmt.Sprintf(format, args...), Fix: fix}
}

// With adds another program's output.
func (e *Error) With(detail string) *Error {
	e.Detail = detail
	return e
}

func (e *Error) Error() string { return e.Cause }
