package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	caught = "caught"
	missed = "missed"
)

// statuses has every tool's words for a verdict, in lower case. A mutant that was skipped or did not compile has none.
var statuses = map[string]string{
	"killed": caught, "killed_by_error": caught, "timeout": caught, "timed out": caught, "segfault": caught,
	"survived": missed, "lived": missed, "unreached": missed,
	"nocoverage": missed, "no_coverage": missed, "not covered": missed, "no tests": missed,
}

type verdict struct {
	Path   string
	Line   int
	Status string
	// Edit is nil if the report does not give it exactly.
	Edit   *edit  `json:",omitempty"`
	Oracle string `json:",omitempty"`
}

// edit replaces a range of bytes.
type edit struct {
	Start, End int
	Text       string
}

type verdicts []verdict

func (all *verdicts) add(path string, line int, word string, e *edit) {
	if status, ok := statuses[strings.ToLower(word)]; ok {
		*all = append(*all, verdict{Path: path, Line: line, Status: status, Edit: e})
	}
}

// line finds a line's text and the offset of its first byte. The text is empty if there is no such line.
func (c *checkout) line(path string, number int) (text string, offset int) {
	source, _ := os.ReadFile(filepath.Join(c.Folder, path))
	for line := range strings.Lines(string(source)) {
		if number--; number == 0 {
			return line, offset
		}
		offset += len(line)
	}
	return "", offset
}

// editOnLine is nil unless the original occurs just once on the line.
func (c *checkout) editOnLine(path string, number int, original, replacement string) *edit {
	text, offset := c.line(path, number)
	if original == "" || strings.Count(text, original) != 1 {
		return nil
	}
	start := offset + strings.Index(text, original)
	return &edit{start, start + len(original), replacement}
}

func readDiffcatch(report []byte, _ *checkout) ([]verdict, error) {
	var r struct {
		Mutants []struct {
			Path, Status, Replacement string
			Line, Start, End          int
		}
	}
	err := json.Unmarshal(report, &r)
	var found verdicts
	for _, m := range r.Mutants {
		if m.Status == "error" || m.Status == "pending" {
			return nil, errors.New("a mutant has the status " + m.Status)
		}
		found.add(m.Path, m.Line, m.Status, &edit{m.Start, m.End, m.Replacement})
	}
	return found, err
}

// readElements reads Stryker's format, mutation-testing-elements.
func readElements(report []byte, c *checkout) ([]verdict, error) {
	type position struct{ Line, Column int }
	var r struct {
		Files map[string]struct {
			Mutants []struct {
				Status      string
				Replacement *string
				Location    struct{ Start, End position }
			}
		}
	}
	err := json.Unmarshal(report, &r)
	var found verdicts
	for _, name := range slices.Sorted(maps.Keys(r.Files)) {
		path := c.changedFile(name)
		offset := func(p position) int {
			text, start := c.line(path, p.Line)
			characters := []rune(text)
			return start + len(string(characters[:min(max(p.Column-1, 0), len(characters))]))
		}
		for _, m := range r.Files[name].Mutants {
			var e *edit
			if start, end := offset(m.Location.Start), offset(m.Location.End); m.Replacement != nil && start < end {
				e = &edit{start, end, *m.Replacement}
			}
			found.add(path, m.Location.Start.Line, m.Status, e)
		}
	}
	return found, err
}

// changedFile completes a path that counts from a source folder.
func (c *checkout) changedFile(name string) string {
	for _, f := range c.changed {
		if strings.HasSuffix("/"+f.Path, "/"+name) {
			return f.Path
		}
	}
	return name
}

func readMoonbuggy(report []byte, c *checkout) ([]verdict, error) {
	var found verdicts
	for line := range bytes.Lines(report) {
		var m struct {
			File, Status, Original, Mutated string
			Line                            int
		}
		if err := json.Unmarshal(line, &m); err != nil {
			return nil, err
		}
		found.add(m.File, m.Line, m.Status, c.editOnLine(m.File, m.Line, m.Original, m.Mutated))
	}
	return found, nil
}

// readCatchscore knows the caught mutants only by their number.
func readCatchscore(report []byte, c *checkout) ([]verdict, error) {
	var r struct {
		Caught    int
		Survivors []struct {
			Path, Mutation string
			Line           int
		}
	}
	err := json.Unmarshal(report, &r)
	swap := regexp.MustCompile("^`(.+)` -> `(.+)`$")
	found := slices.Repeat(verdicts{{Status: caught}}, max(r.Caught, 0))
	for _, m := range r.Survivors {
		var e *edit
		if sides := swap.FindStringSubmatch(m.Mutation); sides != nil {
			e = c.editOnLine(m.Path, m.Line, sides[1], sides[2])
		}
		found.add(m.Path, m.Line, "survived", e)
	}
	return found, err
}

// readMutmut reads lines of the form "name: status".
func readMutmut(report []byte, _ *checkout) ([]verdict, error) {
	var found verdicts
	for line := range strings.Lines(string(report)) {
		_, status, _ := strings.Cut(strings.TrimSpace(line), ": ")
		found.add("", 0, status, nil)
	}
	return found, nil
}

// gremlinsSwaps are the operators that each kind of mutant replaces, longer ones first.
var gremlinsSwaps = map[string][][2]string{
	"ARITHMETIC_BASE":       {{"+", "-"}, {"-", "+"}, {"*", "/"}, {"/", "*"}, {"%", "*"}},
	"CONDITIONALS_BOUNDARY": {{"<=", "<"}, {">=", ">"}, {"<", "<="}, {">", ">="}},
	"CONDITIONALS_NEGATION": {{"==", "!="}, {"!=", "=="}, {"<=", ">"}, {">=", "<"}, {"<", ">="}, {">", "<="}},
	"INCREMENT_DECREMENT":   {{"++", "--"}, {"--", "++"}},
	"INVERT_NEGATIVES":      {{"-", "+"}},
}

func readGremlins(report []byte, c *checkout) ([]verdict, error) {
	var r struct {
		Files []struct {
			Name      string `json:"file_name"`
			Mutations []struct {
				Type, Status string
				Line, Column int
			}
		}
	}
	err := json.Unmarshal(report, &r)
	var found verdicts
	for _, f := range r.Files {
		for _, m := range f.Mutations {
			text, offset := c.line(f.Name, m.Line)
			column := min(max(m.Column-1, 0), len(text))
			var e *edit
			for _, swap := range gremlinsSwaps[m.Type] {
				if e == nil && strings.HasPrefix(text[column:], swap[0]) {
					e = &edit{offset + column, offset + column + len(swap[0]), swap[1]}
				}
			}
			found.add(f.Name, m.Line, m.Status, e)
		}
	}
	return found, err
}
