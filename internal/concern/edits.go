package concern

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/model"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

var (
	editBlock  = lazy.Regexp(`(?ms)^[ \t]*<{5,}[^\n]*\n(.*?)^[ \t]*={5,}[ \t]*\n(.*?)^[ \t]*>{5,}[^\n]*$`)
	heading    = lazy.Regexp(`(?i)\bBUG\b[^\n]*?\bline (\d+)\W*([^\n]*)`)
	lineNumber = lazy.Regexp(`(?m)^[* ]? *\d+\|`)
	// Temp and cache folders are writable, so no mutant gets to choose what is deleted, or to start a program.
	destructive = lazy.Regexp(`\b(rmtree|removedirs|rmdir|unlink|rimraf|emptyDir|rm|RemoveAll|[kK]ill(pg)?|os\.([rR]emove|system)|subprocess|child_process|exec\.Command)(Sync|Context)?\b`)
)

// read takes the usable edits from a reply, and says what is wrong with the others.
func (r *request) read(reply string) (faults string) {
	reply, end := model.Plain(reply), 0
	for i, at := range editBlock.FindAllStringSubmatchIndex(reply, -1) {
		line, description := r.first, ""
		if headings := heading.FindAllStringSubmatch(reply[end:at[0]], -1); len(headings) > 0 {
			line, _ = strconv.Atoi(headings[len(headings)-1][1])
			description = model.Brief(headings[len(headings)-1][2])
		}
		end = at[1]
		m, err := r.mutantOf(lineNumber.ReplaceAllString(reply[at[2]:at[3]], ""), lineNumber.ReplaceAllString(reply[at[4]:at[5]], ""), line)
		if err != nil {
			faults += fmt.Sprintf("Edit %d cannot be used: %v.\n", i+1, err)
		} else if len(r.written) < mostEach {
			r.written = append(r.written, written{m, description})
		}
	}
	if end == 0 {
		return "That reply has no edit.\n"
	}
	return faults
}

// mutantOf finds the lines old nearest to a line, whatever their indentation, and puts others in their place.
func (r *request) mutantOf(old, edited string, near int) (m mutant.Mutant, _ error) {
	source := strings.TrimPrefix(string(r.file.Source), "\ufeff")
	lines, wanted := slices.Collect(strings.Lines(source)), slices.Collect(strings.Lines(strings.Trim(old, "\n")))
	alike, distance := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }, func(i int) int { return max(i+1-near, near-i-1) }
	at := -1
	for i := 0; strings.TrimSpace(old) != "" && i+len(wanted) <= len(lines); i++ {
		if slices.EqualFunc(lines[i:i+len(wanted)], wanted, alike) && (at < 0 || distance(i) < distance(at)) {
			at = i
		}
	}
	if at < 0 {
		return m, errors.New("its first part is not whole lines of the code")
	}
	m = mutant.Mutant{Path: r.file.Path, Operator: mutant.Concern, Original: strings.Join(lines[at:at+len(wanted)], ""), SkipsEffect: true}
	m.Start = len(r.file.Source) - len(source) + len(strings.Join(lines[:at], ""))
	m.End = m.Start + len(m.Original)
	ending := "\n"
	if strings.Contains(source, "\r\n") {
		ending = "\r\n"
	}
	given, actual := indentation(wanted[0]), indentation(lines[at])
	for line := range strings.Lines(strings.Trim(edited, "\n")) {
		if line = strings.TrimSuffix(line, "\n"); strings.TrimSpace(line) != "" {
			line = actual + strings.TrimPrefix(line, given)
		}
		m.Replacement += line + ending
	}
	if !strings.HasSuffix(m.Original, "\n") {
		m.Replacement = strings.TrimSuffix(m.Replacement, ending)
	}
	dismissed, harmful := mutant.Dismisses([]byte(m.Original)), destructive.MatchString(m.Original+m.Replacement)
	m.Narrow(r.file.Source)
	switch last := m.Line + strings.Count(strings.TrimRight(m.Original, "\r\n"), "\n"); {
	case !r.plan.Codebase.Adopt(r.file.Source, &m):
		return m, errors.New("it changes only comments or layout")
	case !r.file.Lines.Overlaps(m.Line, last):
		return m, errors.New("it is not in a changed line")
	case dismissed:
		m.Ignored = mutant.IgnoreComment
	case harmful:
		m.Ignored = "destructive call"
	}
	return m, nil
}

func indentation(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
