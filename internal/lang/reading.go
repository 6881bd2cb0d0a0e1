package lang

import "github.com/diffcatch/diffcatch/internal/lazy"

// Reading turns source into a form that is the same for every language. It runs nothing.
type Reading interface {
	// ReadTests reads a file for which IsTest holds.
	ReadTests(path string, source []byte) TestSource
	// ReadCode reads any other.
	ReadCode(path string, source []byte) Code
}

// Quote is a piece of source, on one line.
type Quote struct {
	Line int
	Text string
}

// TestSource is what a file of tests checks.
type TestSource struct {
	// Cases has the tests, and the functions that check something but that no test in the file calls.
	Cases []TestCase
	// Tampering is code that keeps the runner from telling of failures.
	Tampering []Quote
	// BrokenAt is the first line that does not parse, or 0.
	BrokenAt int
}

// TestCase is one test as it is written, with the helpers of its file followed.
type TestCase struct {
	// Name includes the classes or suites around the test, and Title does not.
	Name, Title string
	Head        Quote
	// Runs is a regular expression for the Name of each Test that comes of it.
	Runs string
	// Hidden says why the runner would pass it by, as far as can be told from the file.
	Hidden string
	// Helper is set on a function that only checks for tests elsewhere.
	Helper bool
	// Smoke is set if it may do its job with no check that can be seen.
	Smoke bool
	// Focus is the marker that has the runner leave out all tests without one.
	Focus *Quote
	// Muffle is a handler that lets no failure out.
	Muffle *Quote

	Checks []Check
	Rows   []Row
	Skips  []Skip
	// Steps has its statements and those that it depends on, free of layout, comments, quoting and rows.
	Steps []string
	// Words has the names that it uses and does not make, and Literals its constants.
	Words, Literals []string
	// Discards has the functions whose result it makes no use of. A method has a dot in front.
	Discards []string
}

// Relation is what a check demands of its subject.
type Relation int

// The relations, from the weakest.
const (
	Present Relation = iota + 1
	Truthy
	OfType
	Unequal
	Bounded
	Partial
	Close
	Equal
	// Raises is as strong as the error that it names.
	Raises
	// Opaque is a check whose demand is not known.
	Opaque
)

// Flaw is why a check cannot fail.
type Flaw int

// The flaws. The zero value is none.
const (
	Tautology Flaw = iota + 1
	SelfComputed
	Unreachable
	Swallowed
	Unevaluated
	Mocked
)

// Check is one assertion.
type Check struct {
	Quote
	// Via is the test's own line, if the check is in a helper.
	Via      *Quote
	Relation Relation
	Negated  bool
	// Subject and Expected have variables replaced by their values. Written is the subject without that.
	Subject, Written, Expected string
	// Shape is Subject without its constants.
	Shape string
	// Callee is the function whose result Subject is, or "".
	Callee string
	// Message is what the text of an expected error has to match.
	Message string
	// Tolerances maps the kind of each, such as "abs", to its size.
	Tolerances map[string]float64
	Flaw       Flaw
	// Latent is set on what only looks like a check beside the check that it replaces, such as a line that logs.
	Latent bool
	// Conditional is set if a test can pass without getting to it.
	Conditional bool
	// Calls and Inputs are the functions and constants in Subject, and Outputs the constants that are expected.
	Calls, Inputs, Outputs []string
	// Words is as in a TestCase.
	Words []string
}

// Row is one entry of a table that a test goes through.
type Row struct {
	Quote
	// Key leaves out any label. Last is its last cell, which is usually what is expected.
	Key, Last       string
	Literals, Words []string
}

// Skip is a marker or call that keeps a test from running, or from failing.
type Skip struct {
	Quote
	// Condition is "" if it always holds.
	Condition string
	// Guard is set if the condition is about the platform, a version or a dependency.
	Guard bool
}

// Code is what has to be known of product code to review its tests.
type Code struct {
	// Defines has the names of its functions, types, fields, parameters and top-level variables.
	Defines []string
	// Yields tells for each function whether it returns anything but an error.
	Yields map[string]bool
	// Parameters has those of each function.
	Parameters map[string][]string
	Shortcuts  []Shortcut
	// AlwaysEqual has the methods that call anything equal, and Counters the answers that depend on a count of calls.
	AlwaysEqual, Counters []Quote
}

// Shortcut is a branch that answers constants with constants.
type Shortcut struct {
	Quote
	Function    string
	When, Gives []string
}

// Habits is how a language's tools are set up, as far as single lines of text show it.
type Habits struct {
	// TestStart matches the first line of a test whose other lines are indented or close a bracket.
	TestStart lazy.Pattern
	// Focus matches what may be a focus marker. It is nil if the language has none.
	Focus lazy.Pattern
	// Misfit matches the failure of a test that uses what the code no longer offers.
	Misfit lazy.Pattern
	Signs  []Sign
}

// Sign is a kind of line that bears on what the tests can catch.
type Sign struct {
	Means Meaning
	// Files matches the path from the repository's root. If it is nil, the sign is part of a command, in any script.
	Files lazy.Pattern
	Line  lazy.Pattern
}

// Meaning is what a Sign stands for.
type Meaning int

// The meanings of signs.
const (
	// RunsTests is a test command.
	RunsTests Meaning = iota
	// Narrows leaves out more tests, the more is written there.
	Narrows
	// Widens takes in more tests, the more is written there.
	Widens
	PassesEmpty
	// Minimum and Examples have a number as their last group.
	Minimum
	Examples
	Retries
	UpdatesSnapshots
	Tampers
	DetectsRunner
)
