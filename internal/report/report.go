// Package report holds the one value that a run produces, and its renderers.
package report

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/score"
)

// SchemaVersion changes when a key changes its meaning. Keys are added without it.
const SchemaVersion = 1

// mostTestNames bounds the names kept for one mutant, since thousands of tests can reach a line.
const mostTestNames = 20

// Report is the result of a run. Its JSON form is described in docs/json.md.
type Report struct {
	SchemaVersion int `json:"schema_version"`
	// Score is nil if no mutant was judged.
	Score     *float64   `json:"score"`
	Caught    int        `json:"caught"`
	Injected  int        `json:"injected"`
	Found     int        `json:"found"`
	Survivors []Survivor `json:"survivors"`
	Mutants   []Mutant   `json:"mutants"`
	Unjudged  []lang.Gap `json:"unjudged"`

	TestChanges
	ModelUse
	Suggestions
	Catching
	Sharding

	Seconds      float64         `json:"seconds"`
	HowTested    HowTested       `json:"how_tested"`
	Baseline     score.Baseline  `json:"baseline_tests"`
	ExcusedTests []score.Excused `json:"excused_tests"`
	// Stopped says why mutants are pending, if any are.
	Stopped string `json:"stopped,omitempty"`
	// Hint suggests another command where there was nothing to judge.
	Hint string `json:"hint,omitempty"`

	// Change is nil in a report from before it was recorded.
	Change *Change `json:"change,omitempty"`

	// Sources has the content of each file that has a mutant or a catch. If the report was opened from a file, it has
	// only the excerpts, with blank lines between them.
	Sources  map[string][]byte `json:"-"`
	excerpts []Excerpt
}

// Survivor is a missed mutant, in the form that catchscore prints.
type Survivor struct {
	ID       string `json:"id"`
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Mutation string `json:"mutation"`
	Reason   string `json:"reason"`
	Witness  string `json:"witness,omitempty"`
	// Priority is higher for a survivor that is to be read earlier.
	Priority float64 `json:"priority"`
}

// Mutant is one mutant with its verdict.
type Mutant struct {
	ID          string       `json:"id"`
	Path        string       `json:"path"`
	Line        int          `json:"line"`
	Start       int          `json:"start"`
	End         int          `json:"end"`
	Original    string       `json:"original"`
	Replacement string       `json:"replacement"`
	Operator    string       `json:"operator"`
	Symbol      string       `json:"symbol"`
	Status      score.Status `json:"status"`
	Evidence    string       `json:"evidence,omitempty"`
	Provisional bool         `json:"provisional,omitempty"`
	KilledBy    string       `json:"killed_by,omitempty"`
	// Rank is a missed mutant's place among the Survivors, from 1.
	Rank int `json:"rank,omitempty"`
	// Tests names the first of the ReachedBy tests that ran the mutated code.
	Tests     []string `json:"tests"`
	ReachedBy int      `json:"reached_by"`
	// SuggestedTest names the new test that kills it, and Witness gives that test's input and both outcomes.
	SuggestedTest string `json:"suggested_test,omitempty"`
	Witness       string `json:"witness,omitempty"`
}

func (m Mutant) edit() mutant.Mutant {
	return mutant.Mutant{Start: m.Start, End: m.End, Original: m.Original, Replacement: m.Replacement}
}

// Describe puts the edit on one short line.
func (m Mutant) Describe() string { return m.edit().Describe() }

// HowTested counts the scored mutants by how they were last run.
type HowTested struct {
	InMemory     int `json:"in_memory"`
	FreshProcess int `json:"fresh_process"`
	NotRun       int `json:"not_run"`
	// Cached counts those of the three whose verdicts are an earlier run's.
	Cached int `json:"cached,omitempty"`
}

// New puts a report together. If the run ended early, stopped says why.
func New(result *score.Result, took time.Duration, stopped string) *Report {
	r := &Report{
		SchemaVersion: SchemaVersion, Found: result.Found, Seconds: math.Round(took.Seconds()*100) / 100,
		Survivors: []Survivor{}, Mutants: []Mutant{}, Unjudged: append([]lang.Gap{}, result.Gaps...),
		TestChanges: noTestChanges(), Suggestions: noSuggestions(), Catching: noCatches(),
		Baseline: result.Baseline, ExcusedTests: append([]score.Excused{}, result.Excused...), Sources: map[string][]byte{},
	}
	for _, v := range result.Verdicts {
		r.Sources[v.Path] = result.Sources[v.Path]
		r.add(v, stopped)
	}
	if r.Injected > 0 {
		r.Score = new(100 * float64(r.Caught) / float64(r.Injected))
	}
	r.tidyGaps()
	r.order()
	return r
}

func (r *Report) add(v score.Verdict, stopped string) {
	names := []string{}
	for _, t := range v.ReachedBy[:min(len(v.ReachedBy), mostTestNames)] {
		names = append(names, t.Name)
	}
	r.Mutants = append(r.Mutants, Mutant{
		ID: v.ID, Path: v.Path, Line: v.Line, Start: v.Start, End: v.End, Original: v.Original, Replacement: v.Replacement,
		Operator: v.Operator, Symbol: v.Symbol, Status: v.Status, Evidence: v.Evidence, Provisional: v.Provisional,
		KilledBy: v.KilledBy, Tests: names, ReachedBy: len(v.ReachedBy),
	})
	switch v.Status {
	case score.Pending:
		r.Stopped, r.Unjudged = stopped, append(r.Unjudged, lang.Gap{Path: v.Path, Line: v.Line, Reason: stopped})
	case score.Error:
		r.Unjudged = append(r.Unjudged, lang.Gap{Path: v.Path, Line: v.Line, Reason: v.Evidence})
	case score.Survived:
		r.Survivors = append(r.Survivors, Survivor{v.ID, v.Path, v.Line, v.Describe(), "survived", "", 0})
	case score.Unreached:
		r.Survivors = append(r.Survivors, Survivor{v.ID, v.Path, v.Line, v.Describe(), "not run by any test", "", 0})
	case score.Killed, score.Timeout:
		r.Caught++
	}
	if v.Status.Caught() || v.Status.Missed() {
		if r.Injected++; v.Cached {
			r.HowTested.Cached++
		}
		*[]*int{score.NotRun: &r.HowTested.NotRun, score.InMemory: &r.HowTested.InMemory, score.FromDisk: &r.HowTested.FreshProcess}[v.Route]++
	}
}

// With returns the mutants that have one of the statuses.
func (r *Report) With(statuses ...score.Status) []Mutant {
	found := []Mutant{}
	for i := range r.Mutants {
		if slices.Contains(statuses, r.Mutants[i].Status) {
			found = append(found, r.Mutants[i])
		}
	}
	return found
}

// Telling orders the mutants of a line for a reader: those with a witness first, and then the smallest edit, which is the
// easiest to make by mistake.
func Telling(a, b Mutant) int {
	if a.isProven() != b.isProven() {
		return map[bool]int{true: -1, false: 1}[a.isProven()]
	}
	return cmp.Compare(a.End-a.Start, b.End-b.Start)
}
