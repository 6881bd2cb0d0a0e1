package markdown

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// A forge finds mentions, references and links after Markdown has been rendered, so a backslash does not stop it. It leaves
// only code alone. So all of the user's text goes into code, but for plain words.

const (
	longestText  = 500
	longestLine  = 200
	longestBlock = 60
)

var (
	backticks = lazy.Regexp("`+")
	// A token is a word, in which quotes and brackets may hold spaces.
	token     = lazy.Regexp("(?:`[^`]*`|\"(?:[^\"\\\\]|\\\\.)*\"|\\B'(?:[^'\\\\]|\\\\.)*'|\\b\\([^()]*\\)|\\[[^][]*\\]|\\{[^{}]*\\}|[^ ])+")
	plainWord = lazy.Regexp(`^\(?(\pL+([-']\pL+)*|-?\d{1,3}(,\d{3})*(\.\d{1,3})?%?|\d{1,6})[.,;:?)]{0,2}$`)
	commitID  = lazy.Regexp(`(?i)[a-f]{7}`)
	quoted    = lazy.Regexp("^`[^`]+`$")
	listMark  = lazy.Regexp(`^(\d+)([.)])( |$)`)
)

// fence is a run of backticks that text does not have.
func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// Code makes a code span of any text.
func Code(text string) string {
	text = ansi.Truncate(report.Printable(text), longestText, "…")
	if strings.TrimSpace(text) == "" {
		return ""
	}
	ticks := fence(text, 1)
	if strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// Prose makes a sentence that may hold any text into one line that shows as just that. What it has in backticks becomes code.
func Prose(text string) string {
	var words, code []string
	flush := func(punctuation string) {
		if len(code) > 0 {
			words, code = append(words, Code(strings.Join(code, " "))+punctuation), nil
		}
	}
	for _, word := range token.FindAllString(ansi.Truncate(report.Printable(text), longestText, "…"), -1) {
		bare := strings.TrimRight(word, ".,;:")
		switch punctuation := word[len(bare):]; {
		case plainWord.MatchString(word) && !commitID.MatchString(word), word == "->" && len(words) > 0:
			flush("")
			words = append(words, word)
		case quoted.MatchString(bare):
			flush("")
			words = append(words, Code(strings.Trim(bare, "`"))+punctuation)
		case len(punctuation) == 1 && bare != "":
			code = append(code, bare)
			flush(punctuation)
		default:
			code = append(code, word)
		}
	}
	flush("")
	return listMark.ReplaceAllString(strings.Join(words, " "), `$1\$2$3`)
}

// Block makes a fenced block of any text.
func Block(text string) string { return fenced("text", report.PrintableLines(text)) }

// block abridges a long one.
func block(language, text string) string {
	lines := strings.Split(report.PrintableLines(text), "\n")
	if more := len(lines) - longestBlock; more > 1 {
		lines = append(lines[:longestBlock], "… "+texts.Count(more, "more line"))
	}
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, longestLine, "…")
	}
	return fenced(language, strings.Join(lines, "\n"))
}

func fenced(language, text string) string {
	ticks := fence(text, 3)
	return ticks + language + "\n" + text + "\n" + ticks + "\n\n"
}

// folded hides a body, which ends in a blank line, behind a summary that holds none of the user's text.
func folded(summary, body string) string {
	return "<details><summary>" + summary + "</summary>\n\n" + body + "</details>\n\n"
}
