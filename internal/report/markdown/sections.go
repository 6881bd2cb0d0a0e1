package markdown

import (
	"fmt"
	"path"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/report/findings"
	"github.com/diffcatch/diffcatch/internal/texts"
)

type writer struct {
	*report.Report
	Options
	remarks map[string][]string
}

// sections has the most pressing first.
func (w writer) sections() []*section {
	all := findings.Of(w.Report)
	of := func(rule findings.Rule, opening, closing, noun string, write func(findings.Finding) string) *section {
		s := &section{opening: opening, closing: closing, noun: noun}
		for _, f := range findings.With(all, rule) {
			s.items = append(s.items, write(f))
		}
		return s
	}
	notCompared := of(findings.NotCompared, "### Changed code that was not compared\n\n", "\n", "uncompared place", w.unjudged)
	if w.HasScore() {
		notCompared.opening, notCompared.closing = "<details><summary>Changed code that was not compared</summary>\n\n", "\n</details>\n\n"
	}
	sections := []*section{
		listed("### Could not finish\n\n", "failure", w.Faults()),
		of(findings.ConfirmedBug, "### Confirmed bugs that still show\n\n", "", "confirmed bug", w.catch),
		of(findings.Question, "### Is this expected?\n\n", "", "question", w.catch),
		of(findings.WeakenedTest, "### Weakened tests\n\n", "", "weakened test", w.testChange),
		of(findings.MissedBug, "### Bugs that the tests would miss\n\n", "", "under-tested line", w.missed),
		of(findings.Untested, "### Changed code that no test runs\n\n", "\n", "untested function", w.untested),
		of(findings.NotJudged, "### Changed code that was not judged\n\n", "\n", "unjudged place", w.unjudged),
		listed("### Limits of this run\n\n", "caveat", w.Caveats()),
		w.suggestions(),
		notCompared,
		of(findings.TestChange, "<details><summary>Notes on the change to the tests</summary>\n\n", "</details>\n\n", "note", w.testChange),
	}
	for _, s := range sections {
		for i, item := range s.items {
			s.items[i] = report.Inert(item)
		}
	}
	return sections
}

func (w writer) place(f findings.Finding) string {
	place := f.Lines()
	if w.Link == nil || f.Gone {
		return Code(place)
	}
	return "[" + Code(place) + "](<" + w.Link(f.Path, f.Line) + ">)"
}

func (w writer) heading(f findings.Finding, symbol string) string {
	if Code(symbol) == "" {
		return w.place(f)
	}
	return w.place(f) + " in " + Code(symbol)
}

func (w writer) catch(f findings.Finding) string {
	c := f.Catch
	text := fmt.Sprintf("%s\n\n> %s %s and now %s.", w.heading(f, c.Function), Code(c.Subject), outcome(c.Before), outcome(c.After))
	if f.Rule == findings.Question {
		text += " **Is that expected?**"
	}
	text += "\n\n"
	if f.Rule == findings.Question {
		text += "If it is, run this and commit " + Code(assess.AnswersFile) + ". If not, mend the code, or answer `bug` in place of `expected`.\n\n"
		text += fenced("sh", report.Printable(assess.AnswerCommand(c, assess.Expected)))
	}
	if c.Test == "" {
		return text
	}
	body := block(languageOf(c.Target), c.Test)
	if c.Trace != "" {
		body += "It now fails with:\n\n" + block("text", c.Trace)
	}
	// A long test must not cost a question its place.
	if len(body) > w.Limit/20 {
		return text + "Its test is too long to show here.\n\n"
	}
	return text + folded(map[bool]string{true: "The test, which passes before the change and fails after it", false: "The test, which has not been verified"}[c.Verified], body)
}

// outcome keeps every space of the value in "returned 'a  b'".
func outcome(text string) string {
	words, value := report.SplitOutcome(text)
	return strings.TrimSpace(Prose(words) + " " + Code(value))
}

func (w writer) testChange(f findings.Finding) string {
	c := f.TestChange
	text := fmt.Sprintf("%s, %s: %s\n\n", w.place(f), Prose(string(c.Kind)), Prose(c.Detail))
	if c.Before+c.After != "" {
		text += diff(c.Before, c.After)
	}
	if c.Evidence != "" {
		text += "Evidence: " + Prose(c.Evidence) + "\n\n"
	}
	for _, m := range c.Lost[:min(len(c.Lost), findings.MostShown)] {
		text += fmt.Sprintf("- No longer caught: %s %s\n", Code(fmt.Sprintf("%s:%d", m.Path, m.Line)), Prose(m.Mutation))
	}
	return strings.TrimRight(text, "\n") + "\n\n"
}

// missed shows the most telling bug of a line as a diff, and lists the rest.
func (w writer) missed(f findings.Finding) string {
	const glance = 80
	edit := w.EditOf(f.Mutants[0])
	lead := report.PrintableLines(strings.TrimLeft(edit.Lead, " \t"))
	if excess := ansi.StringWidth(lead) - glance; excess > 0 {
		lead = ansi.TruncateLeft(lead, excess, "…")
	}
	indent := edit.Lead[:len(edit.Lead)-len(strings.TrimLeft(edit.Lead, " \t"))]
	side := func(code string) string { return strings.ReplaceAll(lead+code+edit.Tail, "\n"+indent, "\n") }
	text := w.heading(f, f.Mutants[0].Symbol) + "\n\n" + diff(side(edit.Original), side(edit.Replacement))
	for i, m := range f.Mutants[:min(len(f.Mutants), findings.MostShown)] {
		switch {
		case i == 0 && m.Proof() != "":
			text += "- " + Prose(m.Proof()) + "\n"
		case i > 0 && m.Proof() != "":
			text += "- Also " + described(w.EditOf(m).Closely()) + ": " + Prose(m.Proof()) + "\n"
		case i > 0:
			text += "- Also " + described(w.EditOf(m).Closely()) + "\n"
		}
		for _, remark := range w.remarks[m.ID] {
			text += "- " + Prose(remark) + "\n"
		}
	}
	if more := len(f.Mutants) - findings.MostShown; more > 0 {
		text += fmt.Sprintf("- And %d more\n", more)
	}
	return strings.TrimRight(text, "\n") + "\n\n"
}

func described(e report.Edit) string {
	brief := func(code string) string {
		return Code(ansi.Truncate(report.Printable(strings.Join(strings.Fields(code), " ")), 60, "…"))
	}
	if e.Replacement == "" {
		return "without " + brief(e.Original)
	}
	return brief(e.Before()) + " → " + brief(e.After())
}

func diff(before, after string) string {
	const most = 8
	var lines []string
	for i, side := range []string{before, after} {
		for n, line := range strings.Split(report.PrintableLines(side), "\n") {
			if n == most {
				line = "…"
			}
			if n <= most && side != "" {
				lines = append(lines, "-+"[i:i+1]+" "+line)
			}
		}
	}
	return block("diff", strings.Join(lines, "\n"))
}

func (w writer) untested(f findings.Finding) string {
	return fmt.Sprintf("- %s: %s\n", w.heading(f, f.Mutants[0].Symbol), texts.Count(len(f.Mutants), "bug"))
}

func (w writer) unjudged(f findings.Finding) string {
	return fmt.Sprintf("- %s: %s\n", w.place(f), Prose(f.Message))
}

func listed(heading, noun string, sentences []string) *section {
	s := &section{opening: heading, closing: "\n", noun: noun}
	for _, sentence := range sentences {
		s.items = append(s.items, "- "+Prose(sentence)+"\n")
	}
	return s
}

func (w writer) suggestions() *section {
	s := &section{noun: "suggested file", opening: "### Suggested tests\n\n" +
		"Each was verified to pass now and to fail on its bug. They pin what the code does today, right or wrong, so read them first.\n\n"}
	for _, file := range w.NewTests() {
		item := fmt.Sprintf("%s catches %s.\n\n", Code(file.Target), texts.Count(len(file.Kills), "missed bug"))
		// A file is there to be copied, so it is never abridged.
		if file.Content() != "" {
			item += folded("The file", fenced(languageOf(file.Target), report.PrintableLines(file.Content())))
		}
		s.items = append(s.items, item)
	}
	return s
}

// languageOf names a file's language for a fence, which takes the usual extensions.
func languageOf(file string) string {
	if extension := strings.TrimPrefix(path.Ext(file), "."); plainWord.MatchString(extension) && len(extension) <= 3 {
		return extension
	}
	return "text"
}
