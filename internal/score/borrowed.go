package score

import (
	"context"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Borrowed is a worker that is warm from other work, with the means to make more like it.
type Borrowed struct {
	// Plan has all the mutants that the runner was made for.
	Plan    *Plan
	Scratch *sandbox.Scratch
	Runner  lang.Runner
	Worker  lang.Worker
}

// usualStart stands for the time that the borrowed worker took to start.
const usualStart = 1500 * time.Millisecond

// Judge scores some of the plan's mutants as Run would, and returns their verdicts. It leaves the worker open.
func (b Borrowed) Judge(ctx context.Context, ids []string, options Options) (verdicts []Verdict, _ error) {
	crew := newCrew(b.Scratch, b.Runner, max(1, min(options.Jobs, len(ids))), options.Trace)
	crew.hands[0], crew.reluctant = &hand{worker: b.Worker}, true
	crew.startCost.Store(int64(usualStart))
	defer func() {
		crew.hands = crew.hands[1:]
		crew.dismiss()
	}()
	r, err := judgeToTheEnd(ctx, func() *run {
		r := newRun(b.Plan, options)
		for _, s := range r.suspects {
			if !slices.Contains(ids, s.ID) {
				s.Status = Ignored
			}
		}
		r.crew, r.gaps, r.suspects = crew, nil, slices.DeleteFunc(r.suspects, func(s *suspect) bool { return s.Status == Ignored })
		return r
	})
	for _, s := range r.suspects {
		verdicts = append(verdicts, *s.Verdict)
	}
	return verdicts, err
}
