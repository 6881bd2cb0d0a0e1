package integrity

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// span is the lines of one test, its decorators included.
type span struct {
	first, end int
	head, text string
	// place counts the lines before it that belong to no test, which tells its class or suite.
	place int
}

var importLine = lazy.Regexp(`^(import\b|from \S+ import\b|"[\w./-]+"$)`)

// withoutUnchangedTests blanks the tests that are the same in both versions of a file, since parsing is most of the cost
// of a review. It does so only if nothing that they could depend on has changed.
func withoutUnchangedTests(before, after string, habits lang.Habits) (string, string) {
	if before == "" || after == "" || habits.Focus.Matches(after) {
		return before, after
	}
	oldLines, newLines := strings.Split(before, "\n"), strings.Split(after, "\n")
	oldSpans, oldRest := cut(oldLines, habits.TestStart)
	newSpans, newRest := cut(newLines, habits.TestStart)
	if !slices.Equal(oldRest, newRest) {
		return before, after
	}
	type key struct {
		place int
		text  string
	}
	balance, edited := map[key]int{}, map[string]bool{}
	for side, spans := range [][]span{oldSpans, newSpans} {
		for _, s := range spans {
			balance[key{s.place, s.text}] += 2*side - 1
		}
	}
	// A test may be hidden by a new one of its name.
	for _, s := range slices.Concat(oldSpans, newSpans) {
		edited[s.head] = edited[s.head] || balance[key{s.place, s.text}] != 0
	}
	blank := func(lines []string, spans []span) string {
		for _, s := range spans {
			if !edited[s.head] {
				indentation := lines[s.first][:texts.Indent(lines[s.first])]
				if clear(lines[s.first:s.end]); indentation != "" { // A Python class has to have a body.
					lines[s.first] = indentation + "0"
				}
			}
		}
		return strings.Join(lines, "\n")
	}
	return blank(oldLines, oldSpans), blank(newLines, newSpans)
}

var headName = lazy.Regexp(`def \w+`)

// cut goes by indentation. It returns the tests, and the other lines that matter.
func cut(lines []string, start lazy.Pattern) (spans []span, rest []string) {
	decorated := -1
	for i := 0; i < len(lines); {
		trimmed := strings.TrimSpace(lines[i])
		isTest := (strings.Contains(trimmed, "est") || strings.HasPrefix(trimmed, "it(")) && start.Matches(lines[i])
		if isTest || strings.HasPrefix(trimmed, "@") {
			if decorated < 0 {
				decorated = i
			}
			if i = endOf(lines, i); !isTest {
				continue
			}
			// A string of several lines can fool indentation.
			text := strings.Join(lines[decorated:i], "\n")
			if strings.Count(text, "`")%2+strings.Count(text, `"""`)%2+strings.Count(text, "'''")%2 == 0 {
				head := trimmed
				if name := headName.FindString(head); name != "" {
					head = name
				}
				spans, decorated = append(spans, span{decorated, i, head, text, len(rest)}), -1
			}
			trimmed = ""
		} else {
			i++
		}
		if decorated >= 0 {
			rest, decorated = append(rest, strings.TrimSpace(strings.Join(lines[decorated:i], "\n"))), -1
		} else if trimmed != "" && !importLine.MatchString(trimmed) {
			rest = append(rest, lines[i-1])
		}
	}
	return spans, rest
}

// endOf returns the line after the last that is indented under the one at start, or closes its brackets.
func endOf(lines []string, start int) int {
	end := start + 1
	for i := end; i < len(lines); i++ {
		depth := texts.Indent(lines[i])
		if depth == len(lines[i]) {
			continue
		} else if depth < texts.Indent(lines[start]) || depth == texts.Indent(lines[start]) && !strings.ContainsRune(")]}", rune(lines[i][depth])) {
			break
		}
		end = i + 1
	}
	return end
}
