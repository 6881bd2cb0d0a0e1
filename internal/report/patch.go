package report

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// Find returns the mutant whose id starts with query, or all those at a PATH:LINE.
func (r *Report) Find(query string) ([]Mutant, error) {
	byPlace := strings.Contains(query, ":")
	found := slices.DeleteFunc(slices.Clone(r.Mutants), func(m Mutant) bool {
		if byPlace {
			return !strings.HasSuffix("/"+m.Place(), "/"+strings.TrimPrefix(query, "./"))
		}
		return !strings.HasPrefix(m.ID, strings.ToLower(query))
	})
	switch {
	case len(found) == 0:
		return nil, problem.New("Take an id or a PATH:LINE from the last report.", "the last run has no mutant %q", query)
	case len(found) > 1 && !byPlace:
		return nil, problem.New("Give more of the id.", "%d mutants have an id that starts with %q", len(found), query)
	}
	return found, nil
}

// PrintMutants writes what is known of each mutant, and then the mutant as a patch that `git apply` takes.
func (r *Report) PrintMutants(s Screen, mutants []Mutant) {
	for i, m := range mutants {
		if i > 0 {
			s.linef("")
		}
		r.printMutant(s, m)
	}
}

func (r *Report) printMutant(s Screen, m Mutant) {
	s.linef("%s  %s  %s", s.paint(bold, m.ID), Printable(m.Place()), Printable(m.Describe()))
	s.linef("%s", Printable(strings.TrimSuffix(fmt.Sprintf("%s: %s", m.Status, m.Evidence), ": ")))
	if m.KilledBy != "" {
		s.linef("Caught by %s", Printable(m.KilledBy))
	}
	if m.isProven() {
		s.linef("%s", Printable(strings.TrimPrefix(m.Witness+"; caught by the new "+m.SuggestedTest, "; ")))
	}
	if m.ReachedBy > 0 {
		s.linef("Reached by %s:", texts.Count(m.ReachedBy, "test"))
	}
	for _, name := range m.Tests {
		s.linef("  %s", Printable(name))
	}
	if more := m.ReachedBy - len(m.Tests); more > 0 {
		s.linef("  and %d more", more)
	}
	s.linef("")
	for line := range strings.Lines(r.Patch(m)) {
		line = strings.TrimSuffix(line, "\n")
		// In a pipe the patch must keep every byte, or it would not apply.
		if s.Terminal {
			line = s.paint(map[byte]ansi.Style{'-': red, '+': green, '@': faint}[line[0]], strings.TrimSuffix(line, "\r"))
		}
		s.verbatim(line)
	}
}

// Patch returns a mutant as a unified diff against the file as it was in the run, or "" if the report has no source.
func (r *Report) Patch(m Mutant) string {
	if !r.HasSource(m) {
		return ""
	}
	source := r.Sources[m.Path]
	before, after := slices.Collect(bytes.Lines(source)), slices.Collect(bytes.Lines(m.edit().Apply(source)))
	first := bytes.Count(source[:m.Start], []byte("\n"))
	oldEnd := min(len(before), first+bytes.Count(source[m.Start:m.End], []byte("\n"))+1)
	newEnd := max(first, oldEnd+len(after)-len(before))
	from, trailing := max(0, first-contextLines), min(contextLines, len(before)-oldEnd)

	var patch strings.Builder
	fmt.Fprintf(&patch, "--- %s\n+++ %s\n", patchName("a/"+m.Path), patchName("b/"+m.Path))
	fmt.Fprintf(&patch, "@@ -%d,%d +%d,%d @@\n", from+1, oldEnd+trailing-from, from+1, newEnd+trailing-from)
	write := func(sign string, lines [][]byte) {
		for _, line := range lines {
			if patch.WriteString(sign + string(line)); !bytes.HasSuffix(line, []byte("\n")) {
				patch.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	write(" ", before[from:first])
	write("-", before[first:oldEnd])
	write("+", after[first:newEnd])
	write(" ", before[oldEnd:oldEnd+trailing])
	return patch.String()
}

func patchName(name string) string {
	if strings.ContainsAny(name, "\t\n\"\\") {
		return strconv.Quote(name)
	}
	return name
}
