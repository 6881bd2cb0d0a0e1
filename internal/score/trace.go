package score

import (
	"context"
	"fmt"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// traced is a worker that tells of each thing that it has done, and how long that took.
type traced struct {
	lang.Worker
	number int
	log    func(line string)
}

func (t traced) note(started time.Time, format string, args ...any) {
	t.log(fmt.Sprintf("worker %d %6d ms  ", t.number, time.Since(started).Milliseconds()) + fmt.Sprintf(format, args...))
}

func (t traced) List(ctx context.Context, files []string) ([]lang.Test, error) {
	started := time.Now()
	tests, err := t.Worker.List(ctx, files)
	t.note(started, "list %d tests %v", len(tests), files)
	return tests, err
}

func (t traced) Survey(ctx context.Context, s lang.Survey) (lang.Surveyed, error) {
	defer t.note(time.Now(), "survey %s, with %d branches", describeTests(s.Tests), len(s.Branches))
	return t.Worker.Survey(ctx, s)
}

func (t traced) Run(ctx context.Context, trial lang.Trial) (lang.Outcome, error) {
	started, subject := time.Now(), trial.Mutant.ID
	if trial.Control {
		subject = "control"
	}
	outcome, err := t.Worker.Run(ctx, trial)
	ending := [...]string{lang.Green: "green", lang.Red: "red", lang.Overdue: "overdue", lang.Endless: "endless", lang.Unbuildable: "invalid"}[outcome.Ending]
	contact := [...]string{lang.Unseen: ", unwatched", lang.Shared: ", used something shared"}[outcome.Contact]
	t.note(started, "%-10s %-7s %s (%s%s) %s", subject, ending, describeTests(trial.Tests), outcome.Route, contact, outcome.Detail)
	return outcome, err
}

func describeTests(tests []lang.Test) string {
	switch len(tests) {
	case 0:
		return "the whole suite"
	case 1:
		return tests[0].Name
	}
	return fmt.Sprintf("%d tests", len(tests))
}

// Traced returns a worker that logs each of its steps.
func Traced(worker lang.Worker, number int, log func(string)) lang.Worker {
	return traced{worker, number, log}
}
