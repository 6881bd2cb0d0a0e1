package author

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/model"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// task is one conversation, on some survivors of one source file.
type task struct {
	source, target string
	survivors      []mutant.Mutant
	placement      lang.Placement
	// question puts the task in about so many bytes of code.
	question func(room int) string
	// shrunk counts the times that it was too long.
	shrunk int

	asked []model.Request
	reply model.Reply
	// feedback answers the last reply, and code is the last file in any.
	feedback, code string
	// opinions is by index among the survivors.
	opinions map[int]Opinion
	failure  error
	over     bool
}

// tasks shares the survivors out. A model with little room is also one that loses track of a long list.
func (w *work) tasks() (tasks []*task) {
	const roomForEach, mostEach = 2000, 16
	most, tests := min(mostEach, max(1, w.model.Room/roomForEach)), w.readTests()
	survivors := slices.SortedStableFunc(slices.Values(w.Survivors), func(a, b mutant.Mutant) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Start, b.Start))
	})
	for len(survivors) > 0 {
		source, inFile := survivors[0].Path, 0
		for inFile < len(survivors) && survivors[inFile].Path == source {
			inFile++
		}
		parts := (inFile + most - 1) / most
		for part := range slices.Chunk(survivors[:inFile], (inFile+parts-1)/parts) {
			t, examples := &task{source: source, survivors: part, opinions: map[int]Opinion{}}, w.examples(tests, part)
			t.placement = w.codebase.Place(source, cmp.Or(examples...))
			t.target = w.newPath(t.placement)
			t.question = func(room int) string { return w.question(t, examples, room) }
			tasks = append(tasks, t)
		}
		survivors = survivors[inFile:]
	}
	return tasks
}

// ask gets the model's next reply. Of the earlier ones it is shown only the last.
func (t *task) ask(ctx context.Context, client *model.Client) {
	const mostShrinks = 3
	for {
		room := client.Room >> t.shrunk
		request := model.Request{System: instructions, Turns: []string{t.question(room)}}
		if t.feedback != "" {
			request.Turns = append(request.Turns, model.Excerpt([]byte(t.reply.Text), nil, room), t.feedback)
		}
		reply, err := client.Ask(ctx, request)
		if errors.Is(err, model.ErrTooLong) && t.shrunk < mostShrinks {
			t.shrunk++
			continue
		}
		// A model that repeats itself has no more to offer.
		t.over = err != nil || len(t.asked) > 0 && reply == t.reply
		t.reply, t.failure, t.asked = reply, err, append(t.asked, request)
		return
	}
}

var declaresTest = lazy.Regexp(`(?m)^\s*((async )?def test|func Test|(it|test)(\.\w+)*[(` + "`" + `])`)

// read notes the opinions in the last reply, and returns its file if there is a new one.
func (t *task) read() (code string) {
	parts := model.Split(t.reply.Text)
	for word, kind := range map[string]string{"EQUIVALENT": Equivalent, "WRONG": LooksWrong} {
		for i, reason := range model.Claims(parts.Prose, word, len(t.survivors)) {
			if t.opinions[i].Kind != LooksWrong {
				t.opinions[i] = Opinion{t.survivors[i], kind, reason}
			}
		}
	}
	if len(parts.Blocks) == 0 && !t.reply.Truncated {
		parts.Blocks = []string{cmp.Or(parts.Unclosed, parts.Prose) + "\n"}
	}
	for _, block := range parts.Blocks {
		if declaresTest.MatchString(block) && len(block) > len(code) {
			code = block
		}
	}
	switch {
	case code == "" && t.reply.Truncated:
		t.feedback = "Your reply was cut off. Reply with a shorter file, and nothing else."
	case code == "":
		t.feedback = "That reply has no test. Reply with one whole test file in a fenced code block, for the bugs on which you gave no EQUIVALENT or WRONG line."
	case code == t.code:
		t.over, code = true, ""
	default:
		t.code = code
	}
	return code
}
