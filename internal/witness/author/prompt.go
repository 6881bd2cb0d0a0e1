package author

import (
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/model"
	"github.com/diffcatch/diffcatch/internal/witness"
)

const instructions = `You write unit tests. You are shown code, its tests, and numbered bugs that those tests miss. A bug is a small edit that is not in the code now.

Reply with one whole new test file, imports included, in one fenced code block. Each test must pass on the code as it is now, and fail once a bug is put in. So find input for which the "-" line and the "+" line give different results, and assert the exact result of the "-" line.

Follow the style of the existing tests. Call the real code, do not copy it. Write few tests, short, independent of each other, with plain literals. Name each after the behaviour that it checks, and do not mention the bugs. Do not read source files, use the network, or depend on the clock or on chance.

Instead of a test for bug N, you may put one of these lines outside the code block:
EQUIVALENT N: why no input can tell it from the code
WRONG N: why the code as it is now looks mistaken there, so that a test would pin a mistake

` + model.DataNotOrders

func (w *work) question(t *task, examples []string, room int) string {
	var text strings.Builder
	show := func(title, file string, content []byte, around []int, share int) {
		const least = 400
		if share >= min(least, len(content)) && len(content) > 0 {
			excerpt := model.Excerpt(content, around, share)
			room -= len(excerpt)
			fmt.Fprintf(&text, "%s, %q:\n%s\n\n", title, file, model.Quote(excerpt))
		}
	}
	var lines, all []int
	for i, m := range t.survivors {
		lines, all = append(lines, m.Line), append(all, i)
	}
	show("The code", t.source, w.sources[t.source], lines, room*3/5)
	for i, file := range slices.Insert(slices.Clone(examples), min(1, len(examples)), t.placement.Helpers...) {
		content, _ := w.project.Snapshot.Read(file)
		around, title := mentions(content, t.survivors), "Existing tests"
		for _, m := range t.survivors {
			for _, test := range w.ReachedBy[m.ID] {
				if test.File == file && test.Line > 0 && len(around) == 0 {
					around = append(around, test.Line)
				}
			}
		}
		if slices.Contains(t.placement.Helpers, file) {
			title = "Fixtures that your tests can use"
		}
		const mostPlaces = 12
		show(title, file, content, around[:min(len(around), mostPlaces)], room*2/(3+min(i, 1)))
	}
	fmt.Fprintf(&text, "The bugs:\n%s\n\nYour file will be %q. %s", w.bugs(t, all), t.target, t.placement.Guide)
	return text.String()
}

func (w *work) bugs(t *task, indexes []int) string {
	var text strings.Builder
	for _, i := range indexes {
		m := t.survivors[i]
		text.WriteString(model.Edit(i+1, m, w.sources[m.Path]))
		if len(w.ReachedBy[m.ID]) == 0 {
			text.WriteString("(No test is known to run this line.)\n")
		}
	}
	return model.Quote(text.String())
}

// feedback tells the model how its file fared.
func (w *work) feedback(t *task, j witness.Judgement) string {
	const longest = 800
	outcomes, room := "", w.model.Room/3
	if j.Fault != "" {
		outcomes = "The file is rejected: " + w.redact(j.Fault) + "\n"
	}
	for _, test := range j.Tests {
		outcome := model.Excerpt([]byte(w.redact(test.Rejected)), nil, longest)
		switch test.Rejected {
		case "":
			outcome = "good, keep it"
		case witness.KillsNothing:
			outcome = "passes with each bug too, so it needs other input or a stricter assertion"
		}
		outcomes += test.Name + ": " + outcome + "\n"
	}
	return fmt.Sprintf("I ran your file on the code as it is now, and then with each bug:\n%s\n\nThese bugs are still missed:\n%s\n\n"+
		"Reply with the whole file again, corrected.", model.Quote(model.Excerpt([]byte(outcomes), nil, room)), w.bugs(t, w.unsettled(t)))
}
