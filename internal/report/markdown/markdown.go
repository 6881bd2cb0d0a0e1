// Package markdown renders a report for a pull request's comment or a job's summary.
package markdown

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// GitHub's limits.
const (
	CommentLimit = 65536
	SummaryLimit = 1 << 20
)

// Options tune Render.
type Options struct {
	// Limit is the most characters, or 0 for SummaryLimit. It also holds for a forge that counts bytes or UTF-16 units.
	Limit int
	// Link, if set, gives the address of a line after the change. It has to be percent-encoded.
	Link func(path string, line int) string
	// Rest is a sentence in Markdown that says where to find what was left out.
	Rest string
}

// section is a list of items, each of which is kept or left out whole.
type section struct {
	opening, closing string
	// noun is what an item is called where some are left out.
	noun  string
	items []string
	kept  []string
}

// Render writes a report within the limit. The summary is always there, so a limit below some hundred characters can be missed.
func Render(r *report.Report, options Options) string {
	var summary []string
	for _, part := range r.Summary() {
		summary = append(summary, Prose(part))
	}
	head := "## diffcatch: " + r.Headline() + "\n\n" + report.Inert(strings.Join(summary, " ")) + "\n\n"
	options.Limit = cmp.Or(options.Limit, SummaryLimit)
	sections := writer{r, options, r.Remarks()}.sections()
	longestNotice := leftOut(sections, options.Rest)
	if fill(sections, options.Limit-len(head)); leftOut(sections, options.Rest) != "" {
		fill(sections, options.Limit-len(head)-len(longestNotice))
	}
	var text strings.Builder
	text.WriteString(head + leftOut(sections, options.Rest))
	for _, s := range sections {
		if len(s.kept) > 0 {
			text.WriteString(s.opening + strings.Join(s.kept, "") + s.closing)
		}
	}
	return strings.TrimRight(text.String(), "\n") + "\n"
}

// fill keeps the items that fit. Each section gets a few before any gets all, so that one long list hides no other.
func fill(sections []*section, room int) {
	const few = 5
	for _, s := range sections {
		s.kept = nil
	}
	take := func(s *section, items []string) {
		for _, item := range items {
			size := len(item)
			if len(s.kept) == 0 {
				size += len(s.opening) + len(s.closing)
			}
			if size <= room {
				s.kept, room = append(s.kept, item), room-size
			}
		}
	}
	for _, s := range sections {
		take(s, s.items[:min(few, len(s.items))])
	}
	for _, s := range sections {
		take(s, s.items[min(few, len(s.items)):])
	}
}

func leftOut(sections []*section, rest string) string {
	var parts []string
	for _, s := range sections {
		if missing := len(s.items) - len(s.kept); missing > 0 {
			parts = append(parts, texts.Count(missing, s.noun))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return fmt.Sprintf("> **Left out to fit:** %s. %s\n\n", strings.Join(parts, ", "), cmp.Or(rest, "`--report html=FILE` writes them all."))
}
