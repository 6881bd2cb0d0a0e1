package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/texts"
)

const (
	// Longest bounds a brief in bytes, as text and as JSON. Claude Code shows 10,000 characters of a hook's output, and
	// Codex 2,500 tokens.
	Longest = 8000
	// longestItem and mostItems bound one finding, and one list of them.
	longestItem, mostItems = 400, 20
)

// Brief is a report cut down to what an agent can act on. Some clients show a model only its JSON and others only its
// text, so each says it all.
type Brief struct {
	Summary   string `json:"summary"`
	Failure   string `json:"failure,omitempty" jsonschema:"why a gate failed, or a part could not be judged"`
	Questions []Item `json:"questions,omitempty" jsonschema:"behaviour that the change has altered"`
	Weakened  []Item `json:"weakened,omitempty" jsonschema:"tests that the change has weakened"`
	Tests     []Item `json:"tests,omitempty" jsonschema:"new tests, suggested or verified"`
	Missed    []Item `json:"missed,omitempty" jsonschema:"bugs that the tests miss, one entry a line"`
	Unjudged  []Item `json:"unjudged,omitempty" jsonschema:"what was left out, and why"`
	Omitted   int    `json:"omitted,omitempty" jsonschema:"how many entries there was no room for"`
	Next      string `json:"next,omitempty" jsonschema:"what to do about it"`
	// NoCode is set if the change has none.
	NoCode bool `json:"-"`
}

// Item is one finding.
type Item struct {
	ID    string `json:"id,omitempty" jsonschema:"what show and answer take"`
	Place string `json:"place,omitempty"`
	Text  string `json:"text"`
	// Keys tell the finding from others, and stay the same while the code around it is edited.
	Keys []string `json:"-"`
}

func newItem(id, place, text string, keys ...string) Item {
	return Item{report.Printable(id), Clip(report.Printable(place), longestItem), oneLine(text), keys}
}

func oneLine(text string) string {
	return Clip(report.Printable(strings.Join(strings.Fields(text), " ")), longestItem)
}

// Clip cuts text down to about a number of bytes.
func Clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

func jsonSize(value any) int {
	encoded, _ := json.Marshal(value)
	return len(encoded)
}

type list struct {
	title string
	items *[]Item
}

func (b *Brief) lists() []list {
	return []list{
		{"Questions", &b.Questions}, {"Weakened tests", &b.Weakened}, {"New tests", &b.Tests},
		{"Bugs that the tests miss", &b.Missed}, {"Not judged", &b.Unjudged},
	}
}

// Short returns the brief without the entries that there is no room for. The longest list gives way first.
func (b Brief) Short() Brief {
	drop := func(l list, keep int) {
		b.Omitted += len(*l.items) - keep
		*l.items = (*l.items)[:keep]
	}
	for _, l := range b.lists() {
		drop(l, min(len(*l.items), mostItems))
	}
	for {
		longest := slices.MaxFunc(b.lists(), func(a, b list) int { return len(*a.items) - len(*b.items) })
		if max(jsonSize(b), len(b.String())) <= Longest || len(*longest.items) == 0 {
			return b
		}
		drop(longest, len(*longest.items)-1)
	}
}

func (b Brief) String() string {
	paragraphs := []string{b.Summary, b.Failure}
	for _, l := range b.lists() {
		if len(*l.items) == 0 {
			continue
		}
		lines := []string{l.title + ":"}
		for _, item := range *l.items {
			lines = append(lines, "- "+item.String())
		}
		paragraphs = append(paragraphs, strings.Join(lines, "\n"))
	}
	if b.Omitted > 0 {
		paragraphs = append(paragraphs, fmt.Sprintf("There was no room for %d more. Deal with these and run again, or name fewer paths.", b.Omitted))
	}
	return strings.Join(texts.Present(append(paragraphs, b.Next)...), "\n\n")
}

func (i Item) String() string {
	return strings.Join(texts.Present(i.Place, i.ID, i.Text), "  ")
}
