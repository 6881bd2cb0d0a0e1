package author

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/model"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/witness"
)

// Brief asks for one file of tests that are aimed at no mutant.
type Brief struct {
	// Goal says what the tests are for.
	Goal string
	// Around marks the code to be tested, which is in one file.
	Around []mutant.Mutant
	// Patch is shown as the change to come, unless it is "".
	Patch string
}

const freeInstructions = `You write unit tests. Reply with one whole new test file, imports included, in one fenced code block. Each test must pass on the code as it is shown. %s

Follow the style of the existing tests. Call the real code through its public names, do not copy it. Write up to eight tests, short, independent of each other, each with plain literals and one assertion. Name each after the behaviour that it checks. Do not read source files, use the network, or depend on the clock or on chance.

` + model.DataNotOrders

// Compose returns each file that the model wrote and that has a test which passes. A file with a failing test goes back to it once.
func (a *Author) Compose(ctx context.Context, v *witness.Verifier, briefs []Brief) (files []witness.Judgement, problems []string) {
	w := &work{model: a.Model, project: v.Project, sources: v.Sources, language: v.Language, codebase: v.Language.Open(v.Project), judge: v.Judge}
	tests := w.readTests()
	for _, brief := range briefs {
		t, examples := &task{source: brief.Around[0].Path}, w.examples(tests, brief.Around)
		t.placement = w.codebase.Place(t.source, cmp.Or(examples...))
		t.target = w.newPath(t.placement)
		request := model.Request{System: fmt.Sprintf(freeInstructions, brief.Goal), Turns: []string{w.freeQuestion(t, brief, cmp.Or(examples...))}}
		for range 2 {
			var err error
			if t.reply, err = w.model.Ask(ctx, request); err != nil {
				w.complain(err)
				break
			}
			t.feedback = "Reply with one whole test file in a fenced code block."
			if code := t.read(); code != "" {
				candidate := w.fit(t.target, t.source, []byte(code), keepAll, nil)
				candidate.Aims = witness.Unaimed
				judged, ok := w.judged(ctx, []witness.Candidate{candidate})
				if ok && slices.ContainsFunc(judged[0].Tests, witness.Test.Passes) {
					files = append(files, judged[0])
				}
				if !ok || w.failures(judged[0]) == "" {
					break
				}
				t.feedback = "On the code as it is shown:\n" + model.Quote(w.failures(judged[0])) + "\n\nReply with the whole file again, corrected."
			}
			request.Turns = append(request.Turns[:1:1], model.Excerpt([]byte(t.reply.Text), nil, w.model.Room/2), t.feedback)
		}
	}
	return files, w.Problems
}

func (w *work) failures(j witness.Judgement) string {
	text := j.Fault
	for _, t := range j.Tests {
		if !t.Passes() {
			text += t.Name + " " + t.Rejected + "\n"
		}
	}
	return model.Excerpt([]byte(w.redact(text)), nil, w.model.Room/3)
}

func (w *work) freeQuestion(t *task, brief Brief, example string) string {
	var lines []int
	var symbols []string
	for _, m := range brief.Around {
		lines, symbols = append(lines, m.Line), append(symbols, m.Symbol)
	}
	content, _ := w.project.Snapshot.Read(example)
	var text strings.Builder
	show := func(title string, content []byte, around []int, share int) {
		if len(content) > 0 {
			fmt.Fprintf(&text, "%s:\n%s\n\n", title, model.Quote(model.Excerpt(content, around, w.model.Room/share)))
		}
	}
	show(fmt.Sprintf("The code, %q", t.source), w.sources[t.source], lines, 2)
	show(fmt.Sprintf("Existing tests, %q", example), content, mentions(content, brief.Around), 4)
	show("The edit", []byte(brief.Patch), nil, 4)
	return fmt.Sprintf("%sTest %s. Your file will be %q. %s", &text, strings.Join(slices.Compact(symbols), ", "), t.target, t.placement.Guide)
}

// Redact takes out of a test's output what a model is not to be sent.
func Redact(snapshot change.Snapshot, output string) string {
	return (&work{project: lang.Project{Snapshot: snapshot}}).redact(output)
}
