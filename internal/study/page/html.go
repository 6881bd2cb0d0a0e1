package page

import (
	"embed"
	"fmt"
	"html/template"
	"io"

	"github.com/diffcatch/diffcatch/internal/report"
	reportpage "github.com/diffcatch/diffcatch/internal/report/page"
	"github.com/diffcatch/diffcatch/internal/study/summary"
)

//go:embed study.html study.css
var files embed.FS

// WriteHTML writes one file that needs no other, and has no script.
func WriteHTML(w io.Writer, s *summary.Summary) error {
	page, err := template.New("study.html").Funcs(template.FuncMap{
		"text":    report.Printable,
		"across":  func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) },
		"ticks":   func() []float64 { return []float64{0, 0.25, 0.5, 0.75, 1} },
		"tick":    percent,
		"palette": func() template.CSS { return template.CSS(reportpage.Palette) },
		"height":  func() int { return rowHeight },
	}).ParseFS(files, "*")
	if err != nil {
		return err
	}
	return page.Execute(w, compose(s, len(s.Changes)))
}
