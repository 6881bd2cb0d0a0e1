package lang

import (
	"context"
	"time"

	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Probing is the part of a Codebase that calls the code with made-up input.
type Probing interface {
	// Prober prepares to call the code around the mutants of targets, which Scan has found.
	// The tests are known or likely to reach it, the best first. A test with no Key stands for its whole File.
	Prober(ctx context.Context, targets Targets, tests []Test) (Prober, error)
}

// Prober runs probes and writes them as tests. Which to run, and what their results mean, is decided elsewhere.
type Prober interface {
	Writer
	// Replayer makes one that shares nothing with any other. A probe means the same to all.
	Replayer(box *sandbox.Box) (Replayer, error)
}

// Replayer runs probes in one scratch copy, one call at a time.
type Replayer interface {
	// Record runs the tests, starting none after limit, and tells what they and the source show.
	Record(ctx context.Context, limit time.Duration) (*value.Catalog, error)
	// Replay returns one result for each probe. Each call starts from clean state, though its probes may share a process.
	Replay(ctx context.Context, r Replay) ([]Replayed, error)
	Close()
}

// Replay asks for a run of some probes.
type Replay struct {
	// Mutant is nil for unmutated code.
	Mutant *mutant.Mutant
	Probes []*value.Value
	// Guided asks for Reach, Path and Compared, on unmutated code.
	Guided bool
	// Limit bounds each probe's time. A scene has five times its recorded time as well.
	Limit time.Duration
	// Deadline, if set, is when to start no more probes.
	Deadline time.Time
}

// Replayed is what came of one probe.
type Replayed struct {
	// Seen is in the order of how well each would serve in a test. It is empty if the probe was not run, or if its
	// arguments could not be made.
	Seen []*value.Value
	// Lost is set if the probe passed its limit or ended its process. Later probes still run.
	Lost bool
	// Reach has the mutants that the probe came by. Those that act when their file is loaded count for every probe.
	Reach Reach
	// Path lists, in any order, the branches or lines of the targets that ran.
	Path []int
	// Compared has the last few comparisons at each place in the functions that hold mutants.
	Compared []Comparison
}

// Comparison is two numbers or texts that the code held against each other, or a value and the List that it was sought in.
type Comparison struct {
	Place int          `json:"place"`
	Left  *value.Value `json:"left"`
	Right *value.Value `json:"right"`
}

// Writer turns probes into the language's own text.
type Writer interface {
	// Code is a literal or a recipe on one line, for a person: `discount(100, True)`.
	Code(v *value.Value) string
	// Subject is the expression whose value a check is about, for a person: `parse("1.2").minor`.
	Subject(probe *value.Value, check value.Check) string
	// Write puts drafts into new test files, formatted, that stand where the project's runner finds them and fit its habits.
	// A draft that it cannot write is in none.
	Write(drafts []Draft) []TestFile
}

// Draft is one test to be written.
type Draft struct {
	// Source is the file whose code it tests.
	Source string
	// Title is plain words to make its name from: "discount returns 100 when price is 100".
	Title string
	// Cases are several only if each has one check, that the Result of the same Call equals a literal. They then make a table.
	Cases []Case
	// Columns names the arguments of a table's calls.
	Columns []string
}

// Case is a probe with what must come of it.
type Case struct {
	Probe  *value.Value
	Checks []value.Check
}

// TestFile is a file that is not yet in the project.
type TestFile struct {
	// Target counts from the repository's root.
	Target  string
	Content []byte
	// Names maps the index of each draft in the file to a text that its tests' names hold. Where a name holds several, the longest counts.
	Names map[int]string
}
