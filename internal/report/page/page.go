// Package page renders a report as one HTML file, which needs no network and reads without JavaScript.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/report/findings"
	"github.com/diffcatch/diffcatch/internal/texts"
)

var (
	//go:embed *.html styles
	assets embed.FS
	//go:embed page.js
	script string
	// Palette is a style sheet with the colours of all of diffcatch's pages.
	//go:embed styles/palette.css
	Palette string
)

// view is what the templates see.
type view struct {
	*report.Report
	Asked, Weakened, Unjudged, Notes []findings.Finding
	Dismissed                        []*assess.Catch
	Files                            []*file
	Tally                            tally
}

// Write renders a report.
func Write(w io.Writer, r *report.Report) error {
	all := findings.Of(r)
	v := view{
		Report: r, Asked: findings.With(all, findings.ConfirmedBug, findings.Question), Weakened: findings.With(all, findings.WeakenedTest),
		Unjudged: findings.With(all, findings.NotJudged, findings.NotCompared), Notes: findings.With(all, findings.TestChange),
		Dismissed: slices.DeleteFunc(slices.Clone(r.Catches), func(c *assess.Catch) bool { return c.Status == assess.Asked }),
	}
	listing := list(r, v.Asked)
	v.Files, v.Tally = listing.files, listing.tally
	remarks, suggested := r.Remarks(), map[string]int{}
	for i, file := range r.Suggested {
		for _, id := range file.Kills {
			suggested[id] = i
		}
	}
	style, err := styles()
	if err != nil {
		return err
	}
	page, err := template.New("").Funcs(template.FuncMap{
		"text": report.Printable, "lines": report.PrintableLines, "count": texts.Count, "percent": report.Percent,
		"prose": prose, "brief": brief, "outcome": outcome, "source": highlightAll, "answer": assess.AnswerCommand,
		"anchor": listing.anchor, "place": func(f findings.Finding) place { return place{f.Lines(), listing.anchorOf(f)} },
		"closely": func(m report.Mutant) report.Edit { return r.EditOf(m).Closely() },
		"remarks": func(id string) []string { return remarks[id] }, "suggestedFile": func(id string) int { return suggested[id] },
		"sentence": func(text string) string { return strings.ToUpper(text[:1]) + text[1:] },
		"short":    func(id string) string { return report.Printable(id[:min(len(id), 7)]) },
		"style":    func() template.CSS { return template.CSS(style) }, "script": func() template.JS { return template.JS(script) },
		"policy": func() string { return policy(style) },
	}).ParseFS(assets, "*.html")
	if err != nil {
		return err
	}
	var text strings.Builder
	if err := page.ExecuteTemplate(&text, "page.html", v); err != nil {
		return err
	}
	_, err = io.WriteString(w, report.InertMarkup(text.String()))
	return err
}

func styles() (all string, _ error) {
	for _, name := range []string{"palette", "base", "cards", "code", "media"} {
		sheet, err := assets.ReadFile("styles/" + name + ".css")
		if err != nil {
			return "", err
		}
		all += string(sheet)
	}
	return all, nil
}

// policy lets the browser run our own style and script and load nothing, so that a slip in escaping could do no harm.
func policy(style string) string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return base64.StdEncoding.EncodeToString(sum[:])
	}
	return fmt.Sprintf("default-src 'none'; style-src 'sha256-%s'; script-src 'sha256-%s'; img-src data:; base-uri 'none'; form-action 'none'", hash(style), hash(script))
}

// place is a PATH:LINE, with the id of that line if the page shows it.
type place struct{ Name, Anchor string }

// prose shows as code what one of our sentences has in backticks.
func prose(text string) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(report.Printable(text)), "`")
	if len(parts)%2 == 0 {
		return template.HTML(strings.Join(parts, "`"))
	}
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return template.HTML(strings.Join(parts, ""))
}

// brief puts code on one line, and cuts it where it would no longer be taken in at a glance.
func brief(code string) string {
	if strings.Contains(code, "\n") {
		code = strings.Join(strings.Fields(code), " ")
	}
	return ansi.Truncate(report.Printable(strings.TrimSpace(code)), 120, "…")
}

func outcome(text string) (parts struct{ Words, Value string }) {
	parts.Words, parts.Value = report.SplitOutcome(report.Printable(text))
	return parts
}
