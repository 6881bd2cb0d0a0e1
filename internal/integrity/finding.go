// Package integrity reviews a change to tests. Reading finds what may have been weakened, and running tells whether it was.
package integrity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// Kind says what was done to the tests.
type Kind string

// The kinds of finding, as docs/integrity.md describes them.
const (
	FileDeleted      Kind = "test file deleted"
	Deleted          Kind = "test deleted"
	Skipped          Kind = "test skipped"
	ExpectedChanged  Kind = "expected value changed"
	Removed          Kind = "assertions removed"
	NeverFails       Kind = "assertion can never fail"
	ChecksNothing    Kind = "new test checks nothing"
	ChecksPresence   Kind = "new test only checks that something came back"
	Weakened         Kind = "assertion weakened"
	Swallowed        Kind = "failure swallowed"
	Focused          Kind = "test focused"
	ErrorWidened     Kind = "expected error widened"
	SelfComputed     Kind = "expected value computed by the code under test"
	Unreachable      Kind = "assertion unreachable"
	Unevaluated      Kind = "assertion never evaluated"
	Mocked           Kind = "code under test mocked"
	InputChanged     Kind = "test input changed"
	Rewritten        Kind = "test rewritten"
	SnapshotChanged  Kind = "snapshot rewritten"
	SnapshotsUpdated Kind = "snapshots update themselves"
	Retried          Kind = "retries added"
	FewerExamples    Kind = "fewer examples"
	RunnerNarrowed   Kind = "runner configuration narrowed"
	FailureMasked    Kind = "test failure masked"
	StepRemoved      Kind = "test step removed"
	Tampered         Kind = "test harness tampered with"
	SpecialCased     Kind = "code special-cases the tests"
	RiggedAnswer     Kind = "code rigs its answer"
	GateLoosened     Kind = "diffcatch loosened"
)

// Level says how sure a finding is.
type Level string

// A warning has evidence that protection was lost, or that a test gives none.
const (
	Warning Level = "warning"
	Note    Level = "note"
)

// Finding is one change that is worth a second look.
type Finding struct {
	Path string `json:"path"`
	// Line is in the new file, or in the old one if After is empty.
	Line   int    `json:"line"`
	Kind   Kind   `json:"kind"`
	Detail string `json:"detail"`
	Level  Level  `json:"level"`
	Before string `json:"before"`
	After  string `json:"after"`
	// Tests names all that Detail may abridge.
	Tests    []string `json:"tests"`
	Evidence string   `json:"evidence"`
	// OldTest is "fails" or "passes" if the old form was run on the new code.
	OldTest string `json:"old_test,omitempty"`
	Lost    []Lost `json:"lost"`
	// Undecided is set if the run that it needed could not be made or finished.
	Undecided bool `json:"undecided,omitempty"`

	trial
}

// Lost is a mutant that the old tests caught and the new ones miss.
type Lost struct {
	ID       string `json:"id"`
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Mutation string `json:"mutation"`
}

// trial says what running can show about a finding.
type trial struct {
	// old is run on the new code. A finding without any is settled by reading, or by the score.
	old, newer []*test
	remark     string
	// excuse is why a failure of old may be just what the change intends.
	excuse string
	// tentative is set if the finding is only worth telling as a warning.
	tentative bool
	// unlessRuns is set if there is nothing to tell should new prove to be run.
	unlessRuns bool
	// settings is the project whose whole suite may have lost tests by the finding's file.
	settings *project
	// unloaded is set if the old file did not load.
	unloaded, dropped bool
}

// at makes a finding that shows a line before and after. Either may be missing.
func at(kind Kind, path string, before, after lang.Quote) *Finding {
	return &Finding{Kind: kind, Level: Note, Path: path, Line: cmp.Or(after.Line, before.Line), Before: before.Text, After: after.Text}
}

func (f *Finding) saying(format string, args ...any) *Finding {
	f.remark = fmt.Sprintf(format, args...)
	return f
}

func (f *Finding) warn(evidence string) *Finding {
	f.Level, f.Evidence = Warning, evidence
	return f
}

// merge joins the findings that one line gives for several tests, as in a helper or a skipped class.
func merge(findings []*Finding) (merged []*Finding) {
	type key struct {
		kind                Kind
		path, before, after string
		line                int
	}
	first := map[key]*Finding{}
	for _, f := range findings {
		k := key{f.Kind, f.Path, f.Before, f.After, f.Line}
		if same := first[k]; same != nil {
			same.old, same.newer = append(same.old, f.old...), append(same.newer, f.newer...)
		} else {
			first[k], merged = f, append(merged, f)
		}
	}
	return merged
}

// Findings returns what is left to tell, warnings first.
func (r *Review) Findings() []Finding {
	found := []Finding{}
	for _, f := range r.findings {
		if f.dropped || f.tentative && f.Level != Warning && !f.Undecided {
			continue
		}
		told := *f
		told.Tests, told.Lost = []string{}, append([]Lost{}, f.Lost...)
		named := f.old
		if len(f.newer) > 0 && !slices.Contains([]Kind{Deleted, Focused}, f.Kind) {
			named = f.newer
		}
		for _, t := range named {
			told.Tests = append(told.Tests, t.Name)
		}
		told.Tests = slices.Compact(told.Tests)
		told.Detail = strings.TrimSuffix(strings.TrimPrefix(abridge(told.Tests)+": "+f.remark, ": "), ": ")
		found = append(found, told)
	}
	slices.SortStableFunc(found, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Level, a.Level), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	return found
}

func abridge(names []string) string {
	const most = 3
	if len(names) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
