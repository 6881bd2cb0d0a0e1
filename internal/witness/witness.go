// Package witness judges tests that are meant to pass on one version of the code and fail on another.
// Its subpackages propose them.
package witness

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
	Name string
	Line int
	// Kills has the ids of the mutants on which it fails.
	Kills []string
	// Rejected says why it is not to be kept, with the failure's message if there is one. It is "" for a good test.
	Rejected string
}
