package report

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/texts"
	"github.com/diffcatch/diffcatch/internal/witness"
)

// Verification is the result of verify. Its JSON form is described in docs/verify.md.
type Verification struct {
	SchemaVersion int            `json:"schema_version"`
	Accepted      bool           `json:"accepted"`
	Files         []VerifiedFile `json:"files"`
	// The mutants that the other tests miss are in Killed if a good test fails on them, and otherwise in Survivors.
	Killed       []Survivor      `json:"killed"`
	Survivors    []Survivor      `json:"survivors"`
	Unjudged     []lang.Gap      `json:"unjudged"`
	ExcusedTests []score.Excused `json:"excused_tests"`
	Seconds      float64         `json:"seconds"`

	before *Report
}

// VerifiedFile is the judgement of one file.
type VerifiedFile struct {
	File     string `json:"file"`
	Target   string `json:"target"`
	Accepted bool   `json:"accepted"`
	// Reason says why it is not accepted.
	Reason string         `json:"reason"`
	Tests  []VerifiedTest `json:"tests"`
}

// VerifiedTest is the judgement of one test.
type VerifiedTest struct {
	Name   string   `json:"name"`
	Line   int      `json:"line"`
	Status string   `json:"status"`
	Reason string   `json:"reason"`
	Kills  []string `json:"kills"`
}

// The statuses of a test. One that is idle does neither good nor harm.
const (
	testGood     = "good"
	testIdle     = "idle"
	testRejected = "rejected"
)

// NewVerification starts from the score without the new tests.
func NewVerification(before *Report, took time.Duration) *Verification {
	return &Verification{
		SchemaVersion: SchemaVersion, Accepted: true, Killed: []Survivor{}, Survivors: slices.Clone(before.Survivors),
		Unjudged: before.Unjudged, ExcusedTests: slices.Clone(before.ExcusedTests), Seconds: math.Round(took.Seconds()*100) / 100, before: before,
	}
}

// Add takes in the judgement of a file, which may lie elsewhere than at its target.
func (v *Verification) Add(file string, j witness.Judgement) {
	f := VerifiedFile{File: file, Target: j.Target, Reason: j.Fault, Tests: []VerifiedTest{}}
	counts := map[string]int{}
	for _, t := range j.Tests {
		status := testRejected
		if t.Rejected == "" {
			status = testGood
		} else if t.Harmless() {
			status = testIdle
		}
		counts[status]++
		f.Tests = append(f.Tests, VerifiedTest{t.Name, t.Line, status, t.Rejected, append([]string{}, t.Kills...)})
		for _, id := range t.Kills {
			if at := slices.IndexFunc(v.Survivors, func(m Survivor) bool { return m.ID == id }); at >= 0 && j.Fault == "" {
				v.Killed = append(v.Killed, v.Survivors[at])
				v.Survivors = slices.Delete(v.Survivors, at, at+1)
			}
		}
	}
	switch {
	case f.Reason != "":
	case counts[testRejected] > 0:
		f.Reason = "mend or remove " + texts.Count(counts[testRejected], "rejected test")
	case counts[testGood] == 0:
		f.Reason = "no new test in it catches a bug that the others miss"
	}
	// Those are the earlier forms of its tests.
	v.ExcusedTests = slices.DeleteFunc(v.ExcusedTests, func(excused score.Excused) bool {
		return strings.Contains(excused.Name, path.Base(j.Target)) || slices.ContainsFunc(j.Tests, func(t witness.Test) bool { return t.Name == excused.Name })
	})
	f.Accepted = f.Reason == ""
	v.Files, v.Accepted = append(v.Files, f), v.Accepted && f.Accepted
}

// Print writes the verification for a person: each test, what is still missed, and the count last.
func (v *Verification) Print(s Screen) {
	for _, f := range v.Files {
		if f.Accepted {
			s.linef("%s  %s", s.paint(bold, f.File), s.paint(green, "accepted"))
		} else {
			printReason(s, s.paint(bold, f.File)+"  "+s.paint(red, "rejected")+": ", "    ", f.Reason)
		}
		for _, t := range f.Tests {
			v.printTest(s, f, t)
		}
		s.linef("")
	}
	var missed []string
	for _, m := range v.Survivors {
		missed = append(missed, describeSurvivor(s, m))
	}
	printList(s, "Bugs that are still missed", missed)
	(&Report{ExcusedTests: v.ExcusedTests}).printExcused(s)
	v.before.printUnjudged(s)
	s.linef("%s %s", s.paint(bold, fmt.Sprintf("The new tests catch %d of the %s that the others miss.", len(v.Killed), texts.Count(len(v.before.Survivors), "bug"))),
		s.paint(faint, fmt.Sprintf("Took %.1f s.", v.Seconds)))
}

func (v *Verification) printTest(s Screen, f VerifiedFile, t VerifiedTest) {
	const indent = "            "
	name := strings.TrimPrefix(t.Name, f.Target+" > ")
	if _, function, qualified := strings.Cut(name, ".py::"); qualified {
		name = function
	}
	style := map[string]ansi.Style{testGood: green, testIdle: yellow, testRejected: red}[t.Status]
	head := fmt.Sprintf("  %s  %s", s.paint(style, fmt.Sprintf("%-8s", t.Status)), Printable(name))
	if t.Line > 0 {
		head += s.paint(faint, fmt.Sprintf("  line %d", t.Line))
	}
	if s.linef("%s", head); t.Reason != "" {
		printReason(s, indent, indent+"  ", t.Reason)
	}
	for _, m := range v.before.Survivors {
		if slices.Contains(t.Kills, m.ID) {
			s.linef("%scatches %s", indent, describeSurvivor(s, m))
		}
	}
}

func describeSurvivor(s Screen, m Survivor) string {
	return fmt.Sprintf("%s:%d  %s  %s", Printable(m.Path), m.Line, Printable(m.Mutation), s.paint(faint, m.ID))
}

// printReason puts the first line after start, and a few more after indent.
func printReason(s Screen, start, indent, reason string) {
	const mostLines = 8
	lines := strings.Split(reason, "\n")
	for _, line := range lines[:min(len(lines), mostLines)] {
		s.linef("%s%s", start, Printable(strings.TrimRight(line, "\r")))
		start = indent
	}
}
