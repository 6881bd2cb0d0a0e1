// Package summary works out the figures of one study or several. Its JSON form is described in docs/study.md.
package summary

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/study/history"
	"github.com/diffcatch/diffcatch/internal/study/results"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// Fewest is how many changes a figure needs. With fewer, not even their whole range is a 95% interval of the median.
const Fewest = 6

// Summary is the result of a study. Shares run from 0 to 1, and a figure is nil where there are too few changes for it.
type Summary struct {
	SchemaVersion int          `json:"schema_version"`
	Seed          uint64       `json:"seed"`
	Repositories  []Repository `json:"repositories"`
	// Classes counts how the changes ended, for each half that was run.
	Classes map[string]map[results.Class]int `json:"classes"`
	Notes   []string                         `json:"notes"`

	Survival       []Group      `json:"survival"`
	AgentLessHuman []Difference `json:"agent_less_human"`
	Workflows      []Yield      `json:"workflows"`
	Dismissal      Dismissal    `json:"dismissal"`
	GoodAgainstBad []Contrast   `json:"good_against_bad"`
	Agreement      Agreement    `json:"agreement"`
	Changes        []Change     `json:"changes"`
}

// The halves, as Classes names them.
const (
	ScoreHalf = "score"
	CatchHalf = "catch"
)

// Repository is one of those that were studied. Waiting counts its changes that are yet to be run.
type Repository struct {
	Name    string          `json:"name"`
	Options results.Options `json:"options"`
	Studied int             `json:"studied"`
	Waiting int             `json:"waiting"`
}

// Change is a record in short.
type Change struct {
	Repository string `json:"repository"`
	history.Change
	Score       *results.Ending `json:"score"`
	Catch       *results.Ending `json:"catch"`
	Injected    int             `json:"injected"`
	Caught      int             `json:"caught"`
	Survival    *float64        `json:"survival"`
	WeakCatches int             `json:"weak_catches"`
	Questions   []string        `json:"questions"`

	record *results.Record
}

// Of sums studies up. The labels of sheet outrank those that they have.
func Of(studies []*results.Study, sheet history.Sheet, seed uint64) *Summary {
	s := &Summary{SchemaVersion: report.SchemaVersion, Seed: seed, Classes: map[string]map[results.Class]int{}, Notes: []string{}, Changes: []Change{}}
	// The order in which folders are named must not change what a seed draws.
	studies = slices.SortedFunc(slices.Values(studies), func(a, b *results.Study) int {
		return cmp.Or(strings.Compare(a.Repository, b.Repository), strings.Compare(a.Root, b.Root))
	})
	unused := history.Sheet{}
	maps.Copy(unused, sheet)
	for _, study := range studies {
		maps.Copy(unused, study.Labels)
	}
	for _, study := range studies {
		name := study.Repository
		if slices.ContainsFunc(s.Repositories, func(other Repository) bool { return other.Name == name }) {
			name = fmt.Sprintf("%s %.7s", name, study.Root)
		}
		s.Repositories = append(s.Repositories, Repository{name, study.Options, len(study.Records), len(study.Waiting())})
		for _, r := range study.Records {
			c := Change{Repository: name, Change: r.Change, record: r}
			for _, used := range slices.Concat(study.Labels.Apply(&c.Change), sheet.Apply(&c.Change)) {
				delete(unused, used)
			}
			s.add(c)
		}
	}
	slices.SortFunc(s.Changes, func(a, b Change) int {
		return cmp.Or(history.ByRisk(a.Change, b.Change), strings.Compare(a.Repository, b.Repository))
	})
	s.note(studies, slices.Sorted(maps.Keys(unused)))
	scored := where(s.Changes, func(c Change) bool { return c.record.Scored() })
	compared := where(s.Changes, func(c Change) bool { return c.record.Compared() })
	s.measureSurvival(scored)
	s.measureCatches(compared)
	s.contrast(scored, compared)
	s.Agreement = agreementOn(compared)
	return s
}

func (s *Summary) add(c Change) {
	count := func(half string, ending *results.Ending) *results.Ending {
		if s.Classes[half] == nil {
			s.Classes[half] = map[results.Class]int{}
		}
		s.Classes[half][ending.Class]++
		return ending
	}
	r := c.record
	if r.Score != nil {
		c.Score, c.Injected, c.Caught = count(ScoreHalf, &r.Score.Ending), r.Score.Injected, r.Score.Caught
	}
	if r.Scored() {
		c.Survival = new(r.Score.Survival())
	}
	if c.Questions = []string{}; r.Catch != nil {
		c.Catch, c.WeakCatches = count(CatchHalf, &r.Catch.Ending), len(r.Catch.Catches)
		for _, asked := range r.Catch.Questions() {
			c.Questions = append(c.Questions, asked.Question)
		}
	}
	s.Changes = append(s.Changes, c)
}

// note says what a reader has to know before trusting the figures.
func (s *Summary) note(studies []*results.Study, unusedLabels []string) {
	say := func(format string, args ...any) { s.Notes = append(s.Notes, fmt.Sprintf(format, args...)) }
	waiting, mixed, versions := 0, false, map[string]bool{}
	for _, study := range studies {
		waiting, mixed = waiting+len(study.Waiting()), mixed || !maps.Equal(study.Options, studies[0].Options)
		for _, name := range study.Damaged {
			say("The file `%s` is damaged, and was left out. Run the study again to replace it.", name)
		}
		for _, r := range study.Records {
			versions[r.Version] = true
		}
	}
	if waiting > 0 {
		say("Not run yet: %s, left to another shard or a later run. The riskiest go first, so a study that was cut short leans towards risky changes.",
			texts.Count(waiting, "change"))
	}
	if mixed {
		say("The repositories were studied with different options, which the last table gives.")
	}
	if len(versions) > 1 {
		say("The results come from %d versions of diffcatch.", len(versions))
	}
	if len(unusedLabels) > 0 {
		say("The labels have %s that no studied change has, such as `%s`.", texts.Count(len(unusedLabels), "name"), unusedLabels[0])
	}
}

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// figure is nil for a measure that its data leave undefined.
func figure(value float64) *float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return &value
}
