// Package witness judges tests that are meant to pass on one version of the code and fail on another.
// Its subpackages propose them.
package witness

import "strings"

// Candidate is a file of tests to be judged.
type Candidate struct {
	// Target is its path in the repository. If a file is there, this one takes its place.
	Target  string
	Content []byte
	// Aims maps a part of a test's name to the ids of the mutants that it was written for. If it is set, a test is
	// tried on those alone.
	Aims map[string][]string
}

// Judgement is what running a candidate showed.
type Judgement struct {
	Candidate
	// Fault says why the file as a whole is rejected: it does not load, or it breaks the suite.
	Fault string
	Tests []Test
}

// Test is one test of a candidate.
type Test struct {
	// Name is the runner's. The rows of a parametrized function are one test.
	Name string
	// Line is 0 if it is not known.
	Line int
	// Whole is set if the runner does not tell tests apart, so that this one stands for all in its file.
	Whole bool
	// Kills has the ids of the mutants on which it fails.
	Kills []string
	// Rejected says why it is not to be kept, with the failure's message if there is one. It is "" for a good test.
	Rejected string

	// executes has the ids of the mutants that it runs when it is alone, if that is known.
	executes []string
}

// The reasons that callers tell apart. Tests that are rejected for the first two do no harm.
const (
	KillsNothing = "fails on none of the survivors"
	Skipped      = "is skipped"
	// NotCollected is the fault of a file that loads, or is never loaded, and gives the runner no test.
	NotCollected = "the runner finds no test in it"
)

// Harmless reports whether a test can stay in its file, good or not.
func (t Test) Harmless() bool {
	return t.Rejected == "" || t.Rejected == KillsNothing || strings.HasPrefix(t.Rejected, Skipped)
}
