package report

import (
	"strings"
	"unicode"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Printable replaces each character that a terminal would act on or that XML forbids, line breaks included.
func Printable(text string) string { return strings.ReplaceAll(PrintableCode(text), "\t", " ") }

// PrintableCode is Printable, but keeps tabs.
func PrintableCode(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) || r >= '\u061c' && unicode.Is(unicode.Bidi_Control, r) || r == 0xFFFE || r == 0xFFFF {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// PrintableLines is Printable for code and traces, which keep their lines and their indentation.
func PrintableLines(text string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimRight(text, "\r\n")) {
		lines = append(lines, PrintableCode(strings.TrimRight(line, "\r\n")))
	}
	return strings.Join(lines, "\n")
}

// Inert puts a backslash into each workflow command, for a format that has no way to escape one.
func Inert(text string) string { return defuse(text, `\:`, `\[`) }

// InertMarkup hides each workflow command in HTML or XML behind an entity, which reads the same.
func InertMarkup(text string) string { return defuse(text, "&#58;", "&#91;") }

// defuse rewrites what a CI runner obeys in its log: a line that starts with ::, or that has ##[ or ##vso[ anywhere.
func defuse(text, colon, bracket string) string {
	var safe strings.Builder
	for line := range strings.Lines(text) {
		if rest := strings.TrimLeftFunc(line, isInvisible); strings.HasPrefix(rest, "::") {
			line = line[:len(line)-len(rest)] + ":" + colon + rest[2:]
		}
		safe.WriteString(line)
	}
	return strings.NewReplacer("##[", "##"+bracket, "##vso[", "##vso"+bracket).Replace(safe.String())
}

func isInvisible(r rune) bool {
	return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
}

var outcomeWords = lazy.Regexp(`^(return(s|ed)|was|is|g[eo]ts?|fail(s|ed) with|contain(s|ed)|lack(s|ed)) `)
var outcomeInWords = lazy.Regexp(`^\w+ (an error|none|missing|a value of type .*)$`)

// SplitOutcome divides one side of a question, such as "returned 'a'", into its words and its value, which may be empty.
func SplitOutcome(text string) (words, value string) {
	if verb := outcomeWords.FindString(text); verb != "" && !outcomeInWords.MatchString(text) {
		return strings.TrimSpace(verb), text[len(verb):]
	}
	return text, ""
}
