package page

import (
	"bytes"
	"html/template"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/report"
)

// An excerpt cannot be parsed, so its colours come from its tokens alone.

// paint is the colour of one byte of code, which may also be marked.
type paint byte

const (
	plain paint = iota
	comment
	literal
	number
	keyword
	marked paint = 8
)

var classes = [...]string{comment: "c", literal: "s", number: "n", keyword: "k"}

// longestLine bounds what is shown of minified code or of data.
const longestLine = 2000

type span struct{ start, end int }

type grammar struct {
	tokens   lazy.Pattern
	keywords []string
}

const ordinaryTokens = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\d[\w.]*|[\pL_$][\pL\pN_$]*`

var (
	pythonTokens = lazy.Regexp(`#.*|(?s:""".*?(?:"""|$)|'''.*?(?:'''|$))|` + ordinaryTokens)
	curlyTokens  = lazy.Regexp("//.*|(?s:/\\*.*?(?:\\*/|$))|`[^`\n]*`|" + ordinaryTokens)
	grammars     = map[string]grammar{
		".py": {pythonTokens, strings.Fields(`False None True and as assert async await break class continue def del elif else except finally for from
			global if import in is lambda nonlocal not or pass raise return try while with yield`)},
		".go": {curlyTokens, strings.Fields(`break case chan const continue default defer else fallthrough false for func go goto if import interface map
			nil package range return select struct switch true type var`)},
	}
	javaScript = grammar{curlyTokens, strings.Fields(`as async await break case catch class const continue default delete do else enum export extends false
		finally for from function if import in instanceof interface let new null of return switch this throw true try typeof undefined var void while yield`)}

	// These match the start of an excerpt that begins within a docstring, or a block comment.
	tripleQuote   = lazy.Regexp(`"""|'''`)
	opensTriple   = lazy.Regexp(`[:=(,]\s*[a-zA-Z]{0,2}$`)
	withinComment = lazy.Regexp(`^(?:[ \t]*\*[^/].*\n|[ \t]*\*\n)*[ \t]*\*/`)
)

// highlight gives each byte its paint. An excerpt that is cut from the middle of a file may start within a token.
func highlight(name string, code []byte, cut bool) []paint {
	g, known := grammars[path.Ext(name)]
	if !known {
		g = javaScript
	}
	paints, from := make([]paint, len(code)), 0
	fill := func(start, end int, p paint) {
		for i := start; i < end; i++ {
			paints[i] = p
		}
	}
	if cut && path.Ext(name) == ".py" {
		if at := tripleQuote.FindIndex(code); at != nil && closesTriple(code[:at[0]], code[at[1]:]) {
			from = at[1]
			fill(0, from, literal)
		}
	} else if cut {
		from = len(withinComment.Find(code))
		fill(0, from, comment)
	}
	for _, at := range g.tokens.FindAllIndex(code[from:], -1) {
		fill(from+at[0], from+at[1], g.paintOf(code[from+at[0]:from+at[1]]))
	}
	return paints
}

func closesTriple(before, after []byte) bool {
	rest, _, _ := bytes.Cut(after, []byte("\n"))
	return len(bytes.Trim(rest, " \r,)")) == 0 && !opensTriple.Match(before)
}

func (g grammar) paintOf(token []byte) paint {
	switch first := token[0]; {
	case first == '#' || first == '/':
		return comment
	case first == '"' || first == '\'' || first == '`':
		return literal
	case first >= '0' && first <= '9':
		return number
	case slices.Contains(g.keywords, string(token)):
		return keyword
	}
	return plain
}

// painted makes one line into HTML.
func painted(line []byte, paints []paint) template.HTML {
	var html strings.Builder
	end := len(bytes.TrimRight(line, "\r\n"))
	start := len(line) - len(bytes.TrimPrefix(line, []byte("\ufeff")))
	for start < min(end, longestLine) {
		p, stop := paints[start], start+1
		for stop < end && (paints[stop] == p && stop < longestLine || !utf8.RuneStart(line[stop])) {
			stop++
		}
		text := template.HTMLEscapeString(report.PrintableCode(string(line[start:stop])))
		if class := classes[p&^marked]; class != "" {
			text = `<span class="` + class + `">` + text + "</span>"
		}
		if p&marked != 0 {
			text = "<mark>" + text + "</mark>"
		}
		html.WriteString(text)
		start = stop
	}
	if start < end {
		html.WriteString("…")
	}
	return template.HTML(html.String())
}

// highlightAll makes a whole file into HTML.
func highlightAll(name, code string) template.HTML {
	content := []byte(strings.TrimRight(code, "\r\n"))
	paints, offset := highlight(name, content, false), 0
	var lines []string
	for line := range bytes.Lines(content) {
		lines, offset = append(lines, string(painted(line, paints[offset:]))), offset+len(line)
	}
	return template.HTML(strings.Join(lines, "\n"))
}
