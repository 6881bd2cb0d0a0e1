package formats

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/report/findings"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/texts"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Time   float64       `xml:"time,attr"`
	Suites []*junitSuite `xml:"testsuite"`

	// taken counts the uses of each name, since consumers keep only one case of a name.
	taken map[[2]string]int
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	Skipped *string     `xml:"skipped"`
	Error   *junitFault `xml:"error"`
	Failure *junitFault `xml:"failure"`
	Output  string      `xml:"system-out,omitempty"`
}

type junitFault struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (all *junitSuites) add(suite string, c junitCase) {
	at := slices.IndexFunc(all.Suites, func(s *junitSuite) bool { return s.Name == suite })
	if at < 0 {
		at, all.Suites = len(all.Suites), append(all.Suites, &junitSuite{Name: suite})
	}
	c.Class, c.Name = report.Printable(c.Class), report.Printable(c.Name)
	key := [2]string{c.Class, c.Name}
	if all.taken[key]++; all.taken[key] > 1 {
		c.Name += fmt.Sprintf(" (%d)", all.taken[key])
	}
	s := all.Suites[at]
	s.Cases = append(s.Cases, c)
	for _, counts := range []*junitCounts{&all.junitCounts, &s.junitCounts} {
		if counts.Tests++; c.Failure != nil {
			counts.Failures++
		} else if c.Error != nil {
			counts.Errors++
		}
	}
	if c.Skipped != nil {
		s.Skipped++
	}
}

func writeJUnit(w io.Writer, r *report.Report) error {
	all := &junitSuites{Name: "diffcatch", Time: r.Seconds, taken: map[[2]string]int{}}
	summary := junitCase{Class: "diffcatch", Name: "Summary", Output: strings.Join(printable(append(r.Summary(), r.Caveats()...)), "\n")}
	if faults := printable(r.Faults()); len(faults) > 0 {
		summary.Error = &junitFault{"not-judged", faults[0], strings.Join(faults, "\n")}
	}
	all.add("Summary", summary)
	for _, f := range findings.Of(r) {
		all.add(f.Rule.Name, junitCaseOf(f))
	}
	addCaught(all, r)
	for _, file := range r.NewTests() {
		all.add("Suggested tests", junitCase{Class: file.Target, Name: "Catches " + texts.Count(len(file.Kills), "missed bug"), Output: report.PrintableLines(file.Content())})
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+report.InertMarkup(string(text))+"\n")
	return err
}

func junitCaseOf(f findings.Finding) junitCase {
	c := junitCase{Class: f.Path, Name: fmt.Sprintf("%s, line %d", f.Title, f.Line)}
	text := report.Printable(f.Lines()) + "\n" + f.Message
	switch {
	case f.Rule == findings.NotJudged || f.Rule == findings.NotCompared:
		c.Skipped = &text
	case f.Rule.Level == findings.Note:
		c.Output = text
	default:
		c.Failure = &junitFault{f.Rule.ID, f.Brief(), text}
	}
	if f.Catch != nil {
		c.Output = report.PrintableLines(f.Catch.Test + "\n" + f.Catch.Trace)
	}
	return c
}

// addCaught gives each function a passing case for the bugs in it that were caught.
func addCaught(all *junitSuites, r *report.Report) {
	var functions [][2]string
	caught := map[[2]string][]string{}
	for _, m := range r.With(score.Killed, score.Timeout) {
		key := [2]string{m.Path, cmp.Or(m.Symbol, "the top level")}
		if caught[key] == nil {
			functions = append(functions, key)
		}
		caught[key] = append(caught[key], fmt.Sprintf("line %d: %s", m.Line, m.Describe()))
	}
	for _, key := range functions {
		all.add("Caught bugs", junitCase{Class: key[0], Name: "Caught bugs in " + key[1], Output: strings.Join(printable(caught[key]), "\n")})
	}
}
