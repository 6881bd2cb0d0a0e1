// Package results is what a study keeps on disk. docs/study.md describes the format.
package results

import (
	"slices"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/study/history"
)

// Format changes when a key changes its meaning. Keys are added without it.
const Format = 1

// Record is all that is known of one change.
type Record struct {
	Format int `json:"format"`
	// Options is the digest of those of its study, and Version that of the diffcatch that ran it.
	Options string `json:"options"`
	Version string `json:"version"`
	history.Change
	// LabelledAt is the trunk's commit when the labels were read.
	LabelledAt string `json:"labelled_at"`
	// Score and Catch are nil if the study leaves that half out.
	Score *Score `json:"score"`
	Catch *Catch `json:"catch"`
}

// Class is how a half ended.
type Class string

// The classes.
const (
	Judged      Class = "judged"
	NoCode      Class = "no_code"
	NothingToDo Class = "nothing_to_judge"
	OutOfTime   Class = "out_of_time"
	TestsFail         = Class(problem.TestsFail)
	NoTests           = Class(problem.NoTests)
	NoBuild           = Class(problem.NoBuild)
	Environment       = Class(problem.Environment)
	NoCheckout  Class = "no_checkout"
	Crashed     Class = "crashed"
	Refused     Class = "refused"
)

// Classes lists them in the order of a report.
var Classes = []Class{Judged, NoCode, NothingToDo, OutOfTime, TestsFail, NoTests, NoBuild, Environment, NoCheckout, Crashed, Refused}

// Failed reports whether there was something to judge, and it could not be done.
func (c Class) Failed() bool { return c != Judged && c != NoCode && c != NothingToDo }

// Ending is how a half ended, and why if it was not judged.
type Ending struct {
	Class   Class   `json:"class"`
	Reason  string  `json:"reason,omitempty"`
	Detail  string  `json:"detail,omitempty"`
	Seconds float64 `json:"seconds"`
}

// Score is the half that judges the tests.
type Score struct {
	Ending
	Found    int `json:"found"`
	Injected int `json:"injected"`
	Caught   int `json:"caught"`
	// Warnings counts those on weakened tests.
	Warnings int             `json:"warnings"`
	Mutants  []report.Mutant `json:"mutants"`
}

// Catch is the half that compares the parent with the child.
type Catch struct {
	Ending
	Workflows []string `json:"workflows"`
	// Tried counts the tests that ran on both sides, by workflow, where catch says so.
	Tried   map[string]int `json:"tried,omitempty"`
	Catches []WeakCatch    `json:"catches"`
}

// WeakCatch has those keys of a catch that still mean something once its checkout is gone.
type WeakCatch struct {
	ID          string          `json:"id"`
	Path        string          `json:"path"`
	Line        int             `json:"line"`
	Question    string          `json:"question"`
	Workflow    string          `json:"workflow"`
	Status      string          `json:"status"`
	DismissedBy string          `json:"dismissed_by,omitempty"`
	Score       float64         `json:"score"`
	Reasons     []assess.Reason `json:"reasons"`
}

// Failures counts the halves that could not be run.
func (r *Record) Failures() (n int) {
	if r.Score != nil && r.Score.Class.Failed() {
		n++
	}
	if r.Catch != nil && r.Catch.Class.Failed() {
		n++
	}
	return n
}

// Scored reports whether each of the change's mutants has a verdict.
func (r *Record) Scored() bool { return r.Score != nil && r.Score.Class == Judged }

// Compared reports whether catch ran some changed function on both sides.
func (r *Record) Compared() bool { return r.Catch != nil && r.Catch.Class == Judged }

// Survival is the share of a scored change's mutants that the tests missed, from 0 to 1.
func (s *Score) Survival() float64 { return float64(s.Injected-s.Caught) / float64(s.Injected) }

// Questions returns the catches that no assessor has dismissed.
func (c *Catch) Questions() []WeakCatch {
	return slices.DeleteFunc(slices.Clone(c.Catches), func(c WeakCatch) bool { return c.Status != assess.Asked })
}
