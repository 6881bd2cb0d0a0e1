package history

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/problem"
)

// Sheet has the labels that a user gives, by branch or by the start of a commit's hash.
type Sheet map[string]Labels

// readText takes UTF-8, or UTF-16 with its mark, and any line ends.
func readText(name string) (string, error) {
	content, err := os.ReadFile(name)
	if err != nil {
		return "", problem.New("Check its spelling. Paths count from the current folder.", "%v", err)
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)), err
}

// ReadList returns the first word of each line of a file, so that the output of `git log --oneline` will do.
func ReadList(name string) (names []string, _ error) {
	text, err := readText(name)
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(words[0], "#") {
			names = append(names, words[0])
		}
	}
	if err == nil && len(names) == 0 {
		err = problem.New("Give one commit or range on each line.", "%s lists no commit", name)
	}
	return names, err
}

var (
	nameHeading  = lazy.Regexp(`^((commit )?(sha|hash)|commit( id)?|revision|branch)$`)
	labelHeading = lazy.Regexp(`^(labels?|outcome|status|author|written by)$`)
	hashStart    = lazy.Regexp(`^(?i)(?:\S+/commits?/)?([0-9a-f]{7,64})$`)
	// A spreadsheet takes a short hash such as 12e3456 for a number, and loses it.
	mangledHash = lazy.Regexp(`^\d([.,]\d+)?[eE]\+\d+$`)
	labelWords  = map[string]Labels{
		Good: {Outcome: Good}, "landed": {Outcome: Good}, "merged": {Outcome: Good}, "accepted": {Outcome: Good},
		Bad: {Outcome: Bad}, "reverted": {Outcome: Bad}, "abandoned": {Outcome: Bad}, "rejected": {Outcome: Bad}, Unmerged: {Outcome: Unmerged},
		Agent: {Author: Agent}, "ai": {Author: Agent}, Human: {Author: Human}, Bot: {Author: Bot},
	}
)

const sheetFix = "Give it a row of headings such as commit,outcome,author. An outcome is good or bad, and an author is agent or human."

// columns says where a sheet has what.
type columns struct{ names, labels []int }

// row is one of a CSV, with the line on which it starts.
type row struct {
	line  int
	cells []string
}

// ReadSheet reads a CSV. What stands above its headings is passed over, and so are columns of other kinds.
func ReadSheet(name string) (Sheet, error) {
	text, err := readText(name)
	if err != nil {
		return nil, err
	}
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(strings.NewReader(text))
		// With these settings there is no error but the end.
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
		var rows []row
		for cells, err := reader.Read(); err == nil; cells, err = reader.Read() {
			line, _ := reader.FieldPos(0)
			rows = append(rows, row{line, cells})
		}
		if at := slices.IndexFunc(rows, isHeadings); at >= 0 {
			return headings(rows[at], rows[at+1:]).read(rows[at+1:], name)
		}
	}
	return nil, problem.New(sheetFix, "%s has no column of commits with a column of labels beside it", name)
}

func isHeadings(r row) bool {
	found := headings(r, nil)
	return len(found.names) > 0 && len(found.labels) > 0
}

func headings(r row, below []row) (found columns) {
	var people []int
	for i, cell := range r.cells {
		heading := strings.Join(strings.Fields(strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToLower(cell))), " ")
		hasLabel := func(r row) bool { return labelWords[strings.ToLower(strings.Join(r.filled([]int{i}), ""))] != Labels{} }
		switch {
		case nameHeading.MatchString(heading):
			found.names = append(found.names, i)
		case heading == "author" && !slices.ContainsFunc(below, hasLabel):
			people = append(people, i) // An export of the log has their names there.
		case labelHeading.MatchString(heading):
			found.labels = append(found.labels, i)
		}
	}
	if len(found.labels) == 0 {
		found.labels = people
	}
	return found
}

func (c columns) read(rows []row, file string) (Sheet, error) {
	sheet := Sheet{}
	for _, r := range rows {
		names, words, place := r.filled(c.names), r.filled(c.labels), fmt.Sprintf("%s:%d", file, r.line)
		if len(words) == 0 || isHeadings(r) {
			continue
		} else if len(names) == 0 {
			return nil, problem.New("Name one, or remove the row.", "%s has a label but no commit", place)
		}
		// A row that has both a commit and its branch is about the commit.
		name := names[max(0, slices.IndexFunc(names, hashStart.MatchString))]
		if mangledHash.MatchString(name) {
			return nil, problem.New("Format the column as text, and enter the commit again.", "%s has %s, a commit that a spreadsheet took for a number", place, name)
		} else if hash := hashStart.FindStringSubmatch(name); hash != nil {
			name = strings.ToLower(hash[1])
		}
		for _, word := range words {
			given, known := labelWords[strings.ToLower(word)]
			if !known {
				return nil, problem.New("Use good, bad or unmerged, and agent, human or bot. Give a column of anything else another heading.",
					"%s has %q, which is no label", place, word)
			} else if before := sheet[name]; given.over(before) != before.over(given) {
				return nil, problem.New("Keep one of them.", "%s gives %s the label %q, against one that it has already", place, name, word)
			}
			sheet[name] = given.over(sheet[name])
		}
	}
	return sheet, nil
}

// filled returns the cells in those of the columns that are not empty.
func (r row) filled(columns []int) (cells []string) {
	for _, i := range columns {
		if i < len(r.cells) && strings.TrimSpace(r.cells[i]) != "" {
			cells = append(cells, strings.TrimSpace(r.cells[i]))
		}
	}
	return cells
}

func (l Labels) over(under Labels) Labels {
	if l.Outcome != "" {
		under.Outcome, under.Evidence = l.Outcome, l.Evidence
	}
	under.Author = cmp.Or(l.Author, under.Author)
	return under
}

// Apply lays the sheet's labels over those of a change, and returns the names under which it has the change.
func (s Sheet) Apply(c *Change) (used []string) {
	const shortestHash = 7
	_, withoutRemote, _ := strings.Cut(c.Branch, "origin/")
	names := []string{withoutRemote, c.Branch}
	for length := shortestHash; length <= len(c.Commit) && len(s) > 0; length++ {
		names = append(names, c.Commit[:length])
	}
	for _, name := range names {
		if given, listed := s[name]; listed {
			if given.Outcome == Bad {
				given.Evidence = "labelled so"
			}
			c.Labels, used = given.over(c.Labels), append(used, name)
		}
	}
	return used
}
