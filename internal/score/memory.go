package score

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/diffcatch/diffcatch/internal/cache"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// memory is a project's entry in the cache. Its fields are exported for the encoder alone.
type memory struct {
	// Killers has, by a mutant's id, the test that last caught it. That is only where to look first, so it outlasts any edit.
	Killers map[string]killer
	// Last is nil if it is not known what the last run depended on.
	Last *lastRun
}

type killer struct {
	Test lang.Test
	Took time.Duration
}

// lastRun is what a run found, and all that it rested on.
type lastRun struct {
	// World digests the code, the names of all files, the settings, the environment, the day and diffcatch itself.
	World     digest
	TestFiles map[string]testFile
	// Inputs has the other paths that the tests used.
	Inputs []cache.Input

	// Result is that of a Memo, which has none of the rest.
	Result []byte
	Scan   lastScan
	// Findings is by the result of editKey.
	Findings map[digest]finding
	Tests    []knownTest
	// Groups has the surveyed groups, as places in Tests. Each starts with the group itself.
	Groups   [][]int
	Baseline Baseline
	Excused  []Excused
	Contact  lang.Contact
	Loading  time.Duration
}

type digest [sha256.Size]byte

type testFile struct {
	Stamp cache.Stamp
	// Content is kept for the files that are likely to gain a test.
	Content []byte
}

type lastScan struct {
	// Of digests the changed files and lines.
	Of      digest
	Mutants []mutant.Mutant
	Gaps    []lang.Gap
}

type knownTest struct {
	Test     lang.Test
	Result   lang.Result
	Duration time.Duration
	Contact  lang.Contact
	// The rest is as in a test.
	SurveyedAlone                 bool
	ExecutesAlone, ExecutedBefore []string
}

// finding is a verdict with its evidence. Tests are given by their places in lastRun.Tests.
type finding struct {
	Status   Status
	Evidence string
	Route    Route
	// Killer has one test or none.
	Killer                     []int
	ProvedAlone, ProvedInOrder bool
	// Waits counts the runs in a row in which it passed the time limit.
	Waits int

	ExecutedOutside, InfectedOutside, ReadOutside bool
	ExecutedBy, Infects, ReadBy                   []int
}

// waitsToBeSure is how often a time limit has to be passed before it is believed without waiting. A stalled machine can
// pass it once, and the next run has to be able to put that right.
const waitsToBeSure = 2

func (f finding) isSure() bool { return f.Evidence != timeLimit || f.Waits >= waitsToBeSure }

// editKey names a mutant exactly. Its id does not, being made to outlast edits.
func editKey(m mutant.Mutant, source digest) digest {
	return sha256.Sum256(fmt.Appendf(source[:], "%q %d %d %q", m.Path, m.Start, m.End, m.Replacement))
}
