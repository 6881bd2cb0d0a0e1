package report

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/suggest"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// Suggestions is the part of a report on new tests for the survivors.
type Suggestions struct {
	// Suggestion is nil if none was asked for.
	Suggestion *Suggestion     `json:"suggestion"`
	Suggested  []SuggestedFile `json:"suggested"`
	Rejected   []RejectedFile  `json:"rejected"`
}

// Suggestion sums up the new tests, with catchscore's keys.
type Suggestion struct {
	// Path is the first suggested file, if there is one.
	Path        *string `json:"path"`
	NowCaught   int     `json:"now_caught"`
	StillMissed int     `json:"still_missed"`
	// Rejected says why there is no file, if some were written.
	Rejected *string `json:"rejected"`
	Applied  bool    `json:"applied"`
	// Troubles says why a part of the work was not done.
	Troubles []string `json:"troubles"`
	// Hint says what could help with the survivors that are left.
	Hint string `json:"hint,omitempty"`
}

// SuggestedFile holds only verified tests. File is where it is now, and Target its place in the project.
type SuggestedFile struct {
	File   string          `json:"file"`
	Target string          `json:"target"`
	Kills  []string        `json:"kills"`
	Tests  []SuggestedTest `json:"tests"`

	content []byte
}

// Content is the file's text. It is empty in a report that --json printed.
func (f SuggestedFile) Content() string { return string(f.content) }

// NewTests has the suggested files, and then the tests that a comparison found on its way.
func (r *Report) NewTests() []SuggestedFile {
	files := slices.Clone(r.Suggested)
	if r.Comparison != nil {
		for _, h := range r.Comparison.Hardening {
			files = append(files, SuggestedFile{File: h.File, Target: h.Target, Kills: h.Kills, content: h.Content})
		}
	}
	return files
}

// SuggestedTest is one test with the ids of the mutants that it kills.
type SuggestedTest struct {
	Name  string   `json:"name"`
	Kills []string `json:"kills"`
}

// RejectedFile had a test that is not to be kept.
type RejectedFile struct {
	File    string   `json:"file"`
	Target  string   `json:"target"`
	Reasons []string `json:"reasons"`

	content []byte
}

func noSuggestions() Suggestions {
	return Suggestions{Suggested: []SuggestedFile{}, Rejected: []RejectedFile{}}
}

// AddSuggestions gives the survivors their witnesses and tests, and puts those that have none last.
func (r *Report) AddSuggestions(result *suggest.Result) {
	sum := &Suggestion{NowCaught: len(suggest.Kills(result.Kept...)), Troubles: []string{}}
	r.Suggestion, sum.StillMissed = sum, len(r.Survivors)-sum.NowCaught
	closers := map[string]string{}
	for _, j := range result.Kept {
		file := SuggestedFile{File: path.Join(change.StateFolder, keptAs(suggestedFolder, j.Target)), Target: j.Target, Kills: suggest.Kills(j), content: j.Content}
		for _, t := range j.Tests {
			file.Tests = append(file.Tests, SuggestedTest{t.Name, append([]string{}, t.Kills...)})
			for _, id := range t.Kills {
				closers[id] = t.Name
			}
		}
		r.Suggested = append(r.Suggested, file)
	}
	for _, j := range result.Rejected {
		r.reject(j)
	}
	if len(r.Suggested) > 0 {
		sum.Path = &r.Suggested[0].File
	} else if len(r.Rejected) > 0 {
		sum.Rejected = &r.Rejected[0].Reasons[0]
	}
	for _, err := range result.Troubles {
		text := err.Error()
		if p, ok := errors.AsType[*problem.Error](err); ok && p.Detail != "" {
			text += ": " + lang.Headline(p.Detail)
		}
		sum.Troubles = append(sum.Troubles, text)
	}
	for i := range r.Mutants {
		m := &r.Mutants[i]
		m.Witness, m.SuggestedTest = result.Witnesses[m.ID], closers[m.ID]
	}
	for i := range r.Survivors {
		r.Survivors[i].Witness = result.Witnesses[r.Survivors[i].ID]
	}
	r.order()
}

// NoteApplied records that the files have been moved into the project.
func (s *Suggestions) NoteApplied() {
	s.Suggestion.Applied = len(s.Suggested) > 0
	for i := range s.Suggested {
		s.Suggested[i].File = s.Suggested[i].Target
	}
}

func (m Mutant) isProven() bool { return m.SuggestedTest != "" }

// Proof says how a survivor was shown to matter, if it was.
func (m Mutant) Proof() string {
	if m.Witness == "" && m.isProven() {
		return "caught by the new " + m.SuggestedTest
	}
	return m.Witness
}

func (r *Report) suggestionTitle() string {
	tests := 0
	for _, file := range r.Suggested {
		tests += len(file.Tests)
	}
	if tests == 0 {
		return "No test was found for the bugs that are missed"
	}
	return fmt.Sprintf("%s for %d of the %s", texts.Count(tests, "new test"), r.Suggestion.NowCaught, texts.Count(len(r.Survivors), "missed bug"))
}

func (r *Report) printSuggestions(s Screen) {
	sum := r.Suggestion
	if sum == nil || len(r.Survivors) == 0 {
		return
	}
	s.linef("")
	if len(r.Suggested) == 0 {
		s.linef("%s", s.paint(bold, r.suggestionTitle()+"."))
	} else {
		s.linef("%s, each verified to pass now and to fail on its bug:", s.paint(bold, r.suggestionTitle()))
		for _, file := range r.Suggested {
			s.linef("  %s", Printable(file.File))
		}
		next := "Read them before you commit them."
		if !sum.Applied {
			next = "Read them; `diffcatch --apply` then moves them into the project."
		}
		s.linef("They pin what the code does today, right or wrong. %s", next)
	}
	for _, trouble := range sum.Troubles {
		s.linef("%s", s.paint(yellow, "Not all was tried: "+trouble+"."))
	}
	var notes []string
	if len(r.Rejected) > 0 {
		notes = append(notes, fmt.Sprintf("Rejected drafts are in %s/%s, with the reasons.", change.StateFolder, rejectedFolder))
	}
	if notes = append(notes, sum.Hint); strings.Join(notes, "") != "" {
		s.linef("%s", s.paint(faint, strings.TrimSpace(strings.Join(notes, " "))))
	}
}
