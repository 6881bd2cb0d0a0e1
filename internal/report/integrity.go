package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/diffcatch/diffcatch/internal/integrity"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// mostLostShown bounds the mutants that are shown as the evidence for one warning.
const mostLostShown = 3

// TestChanges is the part of a report on the change to the tests.
type TestChanges struct {
	Integrity []integrity.Finding `json:"integrity"`
	// UnfoldNotes shows notes as fully as warnings.
	UnfoldNotes bool `json:"-"`
}

func noTestChanges() TestChanges { return TestChanges{Integrity: []integrity.Finding{}} }

// Warnings returns the findings that have evidence of lost protection.
func (t TestChanges) Warnings() []integrity.Finding {
	return slices.DeleteFunc(slices.Clone(t.Integrity), func(f integrity.Finding) bool { return f.Level != integrity.Warning })
}

func (r *Report) printTestChanges(s Screen) {
	if len(r.Integrity) == 0 {
		return
	}
	s.linef("%s\n", s.paint(bold, "Test changes worth a second look"))
	var kinds []integrity.Kind
	folded := map[integrity.Kind]int{}
	for _, f := range r.Integrity {
		if f.Level == integrity.Warning || r.UnfoldNotes {
			printFinding(s, f)
		} else if folded[f.Kind]++; folded[f.Kind] == 1 {
			kinds = append(kinds, f.Kind)
		}
	}
	if len(kinds) == 0 {
		return
	}
	var counts []string
	for _, kind := range kinds {
		counts = append(counts, fmt.Sprintf("%s (%d)", kind, folded[kind]))
	}
	s.linef("%s\n", s.paint(faint, fmt.Sprintf("%s, which --notes shows: %s.", texts.Count(len(r.Integrity)-len(r.Warnings()), "note"), strings.Join(counts, ", "))))
}

func printFinding(s Screen, f integrity.Finding) {
	level := s.paint(faint, string(f.Level))
	if f.Level == integrity.Warning {
		level = s.paint(yellow, string(f.Level))
	}
	s.linef("%s  %s  %s: %s", s.paint(bold, fmt.Sprintf("%s:%d", f.Path, f.Line)), level, f.Kind, Printable(f.Detail))
	indented := func(style ansi.Style, text string) {
		s.linef("    %s", s.paint(style, ansi.Truncate(Printable(text), max(s.Width-4, 40), "…")))
	}
	if f.Before != "" {
		indented(red, "- "+f.Before)
	}
	if f.After != "" {
		indented(green, "+ "+f.After)
	}
	if f.Evidence != "" {
		for line := range strings.SplitSeq(ansi.Wrap(Printable(strings.ToUpper(f.Evidence[:1])+f.Evidence[1:]), max(s.Width-4, 40), ""), "\n") {
			indented(nil, line)
		}
	}
	for _, m := range f.Lost[:min(len(f.Lost), mostLostShown)] {
		indented(faint, fmt.Sprintf("  %s:%d  %s", m.Path, m.Line, m.Mutation))
	}
	s.linef("")
}
