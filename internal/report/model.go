package report

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/diffcatch/diffcatch/internal/concern"
	"github.com/diffcatch/diffcatch/internal/model"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// ModelUse is the part of a report on what a language model was asked.
type ModelUse struct {
	// Model is nil if none was named, or if nothing called for one.
	Model *Model `json:"model"`
}

// Model is what a model cost, and what it said that nothing has checked.
type Model struct {
	Name string `json:"name"`
	model.Usage
	Opinions []Opinion     `json:"opinions"`
	Concerns []concern.Bug `json:"concerns"`
	Problems []string      `json:"problems"`
}

// Opinion is why a model would write no test for a survivor.
type Opinion struct {
	ID     string `json:"id"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
}

// Remarks has what a model said of single mutants, by their ids.
func (u ModelUse) Remarks() map[string][]string {
	remarks := map[string][]string{}
	if u.Model == nil {
		return remarks
	}
	for _, bug := range u.Model.Concerns {
		remarks[bug.ID] = append(remarks[bug.ID], "A model wrote it for the concern: "+bug.Concern+". It says: "+bug.Description)
	}
	for _, o := range u.Model.Opinions {
		remarks[o.ID] = append(remarks[o.ID], "A model's opinion, which nothing has checked: "+o.Kind+": "+o.Reason)
	}
	return remarks
}

func (r *Report) printModelUse(s Screen) {
	m := r.Model
	if m == nil {
		return
	}
	var missed []string
	for _, survivor := range r.Survivors {
		if at := slices.IndexFunc(m.Concerns, func(b concern.Bug) bool { return b.ID == survivor.ID }); at >= 0 {
			missed = append(missed, remark(s, survivor.Path, survivor.Line, survivor.ID, m.Concerns[at].Concern, m.Concerns[at].Description))
		}
	}
	printRemarks(s, "Missed bugs that the model wrote for your concerns", missed)
	var opinions []string
	for _, o := range m.Opinions {
		opinions = append(opinions, remark(s, o.Path, o.Line, o.ID, o.Kind, o.Reason))
	}
	printRemarks(s, "The model's opinions, which nothing has checked", opinions)

	cost := fmt.Sprintf("%s, %s tokens in and %s out", texts.Count(m.Calls, "call"), humanize.Comma(int64(m.Input)), humanize.Comma(int64(m.Output)))
	if m.Estimated {
		cost += " (estimated)"
	}
	if m.Cached > 0 {
		cost += fmt.Sprintf("; %d from the cache", m.Cached)
	}
	if len(m.Concerns) > 0 {
		cost += fmt.Sprintf("; %s for your concerns", texts.Count(len(m.Concerns), "bug"))
	}
	s.linef("\n%s", s.paint(faint, "Model "+m.Name+": "+cost+"."))
	for _, problem := range m.Problems {
		s.linef("%s", s.paint(yellow, "The model did not do all of its part: "+problem))
	}
}

func remark(s Screen, path string, line int, id, label, text string) string {
	return fmt.Sprintf("%s  %s  %s", s.paint(bold, fmt.Sprintf("%s:%d", path, line)), s.paint(faint, id), Printable(label+": "+text))
}

func printRemarks(s Screen, title string, remarks []string) {
	if len(remarks) > 0 {
		s.linef("\n%s\n", s.paint(bold, title))
	}
	for _, line := range remarks {
		s.linef("%s", line)
	}
}
