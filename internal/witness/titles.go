package witness

import (
	"regexp"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// JavaScript's runners give no line for a test, so it is found by its title.

// title is a quoted text that may be a test's name, or a pattern for the names of a table's rows.
type title struct {
	line    int
	matches *regexp.Regexp
	exact   bool
}

var (
	quotedArgument = lazy.Regexp(`(?:^\s*|\b(?:it|test)(?:\.\w+)*\(|[)` + "`" + `]\()(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|` + "`([^`]*)`" + `)\s*,`)
	placeholder    = lazy.Regexp(`%[a-zA-Z#$]|\$\{[^}]*\}|\$[\w.#]+`)
	escaped        = lazy.Regexp(`\\(['"` + "`" + `\\])`)
)

// titles lists them in order, each with the line in which its call starts.
func (t text) titles() (titles []title) {
	for n, line := range t {
		found := quotedArgument.FindStringSubmatch(line)
		if found == nil {
			continue
		}
		start, opening := n, strings.TrimSpace(line)[0]
		// A formatter may have put the title on a line of its own, or after a table of several lines.
		if strings.HasPrefix(strings.TrimSpace(line)[1:], found[1]+found[2]+found[3]) && strings.ContainsRune("'\"`", rune(opening)) {
			if start--; start < 0 || !opensTest.MatchString(t[start]) {
				continue
			}
		}
		for closing := t[start]; start > 0 && (texts.Indent(t[start]) > texts.Indent(closing) || t[start] == "" || closes.MatchString(t[start])); {
			start--
		}
		pieces := placeholder.Split(escaped.ReplaceAllString(strings.ToValidUTF8(found[1]+found[2]+found[3], ""), "$1"), -1)
		for i := range pieces {
			pieces[i] = regexp.QuoteMeta(pieces[i])
		}
		titles = append(titles, title{start + 1, regexp.MustCompile(`(?s) > ` + strings.Join(pieces, ".*") + `$`), len(pieces) == 1})
	}
	return titles
}

var (
	opensTest = lazy.Regexp(`(\b(it|test)(\.\w+)*|\))\($`)
	closes    = lazy.Regexp("^\\s*[\\])`]")
)

// lineOf returns the line of a test by its name, or 0. It prefers its own title to a pattern, and then the first that
// does not stand before the test at line previous.
func lineOf(titles []title, name string, previous int) int {
	for _, wanted := range []struct {
		exact bool
		from  int
	}{{true, previous + 1}, {true, 0}, {false, previous}, {false, 0}} {
		for _, t := range titles {
			if t.exact == wanted.exact && t.line >= wanted.from && t.matches.MatchString(name) {
				return t.line
			}
		}
	}
	return 0
}
