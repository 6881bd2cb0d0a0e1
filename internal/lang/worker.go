package lang

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Worker runs tests in one scratch copy, one call at a time. Each run starts from clean state.
type Worker interface {
	Checker
	// List returns the suite's tests in the suite's order: those in files, or all if files is nil.
	// A group may stand for the tests in it.
	List(ctx context.Context, files []string) ([]Test, error)
	// Survey runs tests on unmutated code and reports which mutants each could notice.
	Survey(ctx context.Context, s Survey) (Surveyed, error)
	// Run runs tests until one fails.
	Run(ctx context.Context, t Trial) (Outcome, error)
	// Close ends the worker's processes and releases what it holds outside its copy, such as a database.
	Close()
}

// ErrStartOver says that a runner has had to take another way of running tests, which it also lists otherwise.
var ErrStartOver = errors.New("the tests have to be listed anew")

// Checker asks a language's compiler.
type Checker interface {
	// Compiles reports whether a mutant is valid code, as far as that can be known without building the tests.
	Compiles(ctx context.Context, m *mutant.Mutant) (bool, error)
	// SyntaxError returns nil if a file's content is valid code.
	SyntaxError(ctx context.Context, path string, source []byte) (*Fault, error)
}

// Fault is a compiler's complaint.
type Fault struct {
	Line    int
	Message string
}

// Test is one test, a group of tests, or a file of tests that failed to load.
type Test struct {
	// Key is the same in every process, which Name need not be.
	Key  string
	Name string
	// File counts from the repository's root, and Line from 1. Line is 0 if it is not known.
	File string
	Line int
	// Group is the key of the test's group, if the suite falls into groups that share no memory with each other.
	Group string
	// Unrelated is set on a group that can neither load a target nor start a program that does.
	Unrelated bool
}

// IsGroup reports whether the test stands for all of its group.
func (t Test) IsGroup() bool { return t.Key == t.Group }

// Contact says how far a run reached outside its own processes and copy.
type Contact = sandbox.Contact

// The degrees of contact.
const (
	Private = sandbox.Private
	Unseen  = sandbox.Unseen
	Shared  = sandbox.Shared
)

// Result is how one test ended.
type Result int

// The results of a test.
const (
	Passed Result = iota
	Skipped
	Failed
)

// Reach lists, by id, the mutants that a stretch of unmutated code came by.
type Reach struct {
	// Executed mutants had their code run.
	Executed []string
	// Infected mutants may have made a difference there.
	Infected []string
	// Read mutants are in a file that was opened as text.
	Read []string
}

// Add joins another reach to r.
func (r *Reach) Add(other Reach) {
	join := func(ids, more []string) []string {
		if len(more) == 0 {
			return ids
		}
		return slices.Compact(slices.Sorted(slices.Values(slices.Concat(ids, more))))
	}
	r.Executed, r.Infected, r.Read = join(r.Executed, other.Executed), join(r.Infected, other.Infected), join(r.Read, other.Read)
}

// Observation is one test as a survey saw it. A group that ran in full comes before its tests, with the time of them
// all, and with the reach and the failure of what ran outside them.
type Observation struct {
	Test     Test
	Result   Result
	Duration time.Duration
	Contact  Contact
	Reach    Reach
	// Message says why the test failed or was skipped.
	Message string
}

// Survey asks for one run of unmutated code.
type Survey struct {
	// Tests run in the order given. Nil means the whole suite, in its own order.
	Tests []Test
	// Fresh forbids every shortcut: a new process runs the test command.
	Fresh bool
	// Plain leaves out the probes, so that nothing is learned about reach.
	Plain bool
	// Branches are taken from a run of the whole suite. A worker that cannot branch ignores them.
	Branches []Branch
	// Patience ends the survey abnormally if a test waits that long without working. It is no limit if 0.
	Patience time.Duration
	// Jobs is how many branches may run at once.
	Jobs int
	// Observe is called after each test. The survey ends early if it returns false.
	Observe func(Observation) bool
}

// Branch tries mutants on a stretch of consecutive tests, from the exact state in which the suite reaches it.
type Branch struct {
	Tests []Test
	// Pick is called when the suite gets there, and returns the mutants that are still worth trying.
	Pick func() []*mutant.Mutant
	// OnlyResult is set if the state that the tests leave is of no interest.
	OnlyResult bool
	// Limit bounds each test's time.
	Limit time.Duration
	// Settle gets the test that failed, or nil if all passed and left the same state as they do unmutated.
	// It is not called where neither could be shown.
	Settle func(m *mutant.Mutant, failed *Test)
}

// Surveyed is what a survey saw besides its tests.
type Surveyed struct {
	// Outside is the reach of code that ran while no test did, at import for instance.
	Outside Reach
	// Contact is what any run of the tests has. Loading is the further contact of one that has to load the project first.
	Contact, Loading Contact
	// Abnormal holds the runner's last output if it crashed, or failed with no test to blame.
	Abnormal string
	// Bypassed maps a target that the tests never loaded to the copy of it that they loaded instead.
	Bypassed map[string]string
}

// Trial asks for one run that stops at the first failure.
type Trial struct {
	Mutant *mutant.Mutant
	// Control runs the tests just as they would run for Mutant, but on unmutated code.
	Control bool
	// Tests and Fresh are as in a Survey.
	Tests []Test
	Fresh bool
	// Wary has the run end, with Shared contact, just before it would use something shared. It is not asked of a suite in groups.
	Wary bool
	// Excused holds the keys of tests whose failure does not count.
	Excused []string
	// Omitted holds the keys of tests that must not run at all.
	Omitted []string
	// Limit bounds the time of each test, and of the stretches before and after them, for which it gets "".
	Limit func(key string) time.Duration
}

// Ending is how a trial ended.
type Ending int

// The endings of a trial.
const (
	// Green means that no test failed.
	Green Ending = iota
	// Red means that a test failed, the code did not load, or the process died.
	Red
	// Overdue means that the time limit passed.
	Overdue
	// Endless means that a loop was seen never to get nearer its exit, or that the memory cap was hit.
	Endless
	// Unbuildable means that the mutant turned out not to compile.
	Unbuildable
)

// Outcome is the result of a trial.
type Outcome struct {
	Ending Ending
	// Test was running when the trial ended other than Green. It is nil if none was.
	Test *Test
	// Detail adds a few words on the ending, if there is more to say.
	Detail  string
	Contact Contact
	// Route names the way in which the tests were run. Two runs of the same tests by one route differ only in the mutant.
	Route string
	// InMemory is set if the mutant was put into code that was already loaded.
	InMemory bool
	// Repeatable is set on a control that drew on no clock, thread or source of randomness.
	Repeatable bool
	// Reused is set if earlier runs may have left something in the process, so that an earlier control proves nothing.
	Reused bool
}

// Headline is the first line of a failure's message.
func Headline(message string) string {
	const longest = 200
	line, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return strings.ToValidUTF8(line[:min(len(line), longest)], "")
}
