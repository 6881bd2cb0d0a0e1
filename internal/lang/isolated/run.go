package isolated

import (
	"context"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Run is one run of one group: what a driver is to do, and what it has told of it so far.
type Run struct {
	Group lang.Test
	// Tests is nil for all of the group.
	Tests []lang.Test
	// Mutant is nil in a survey. Otherwise the driver stops at the first failure that is not excused.
	Mutant *mutant.Mutant
	// Control, Fresh, Excused and Omitted are as in a lang.Trial.
	Control, Fresh   bool
	Excused, Omitted []string
	// Probes is set if reach is wanted.
	Probes bool

	// limit is nil in a survey, which has patience instead.
	limit    func(key string) time.Duration
	patience time.Duration
	// overhead is what the group has been seen to take outside its tests.
	overhead time.Duration
	began    time.Time
	running  []lang.Test
	ended    []lang.Observation
}

// Summary is what a driver knows of a run besides its tests.
type Summary struct {
	// Failure says what went wrong outside any test: in loading, in a hook, or after the last.
	Failure string
	// Reach is that of the code that ran outside any test.
	Reach   lang.Reach
	Contact lang.Contact
	// Route, InMemory and Reused are as in a lang.Outcome.
	Route            string
	InMemory, Reused bool
	OutOfMemory      bool
	// Unbuildable is set if the mutant did not compile.
	Unbuildable bool
	// Opaque is set if the driver cannot see single tests.
	Opaque bool
	// Outside and Bypassed are as in lang.Surveyed.
	Outside  lang.Reach
	Bypassed map[string]string
}

// Mutated reports whether the mutant is to be in the code.
func (r *Run) Mutated() bool { return r.Mutant != nil && !r.Control }

// Begin starts the clock, once all is built. A driver that starts over calls it again.
func (r *Run) Begin() { r.began, r.running, r.ended = time.Now(), nil, nil }

// Started notes the start of a test.
func (r *Run) Started(t lang.Test) { r.running = append(r.running, t) }

// Paused notes that a test is no longer running.
func (r *Run) Paused(t lang.Test) {
	r.running = slices.DeleteFunc(r.running, func(other lang.Test) bool { return other.Key == t.Key })
}

// Ended notes how a test ended.
func (r *Run) Ended(seen lang.Observation) {
	r.Paused(seen.Test)
	// No duration marks a test that has not run.
	seen.Duration = max(seen.Duration, time.Microsecond)
	r.ended = append(r.ended, seen)
}

// Running lists the tests that have started and not ended.
func (r *Run) Running() []lang.Test { return slices.Clone(r.running) }

// Failure returns the first failed test that is not excused, or nil.
func (r *Run) Failure() *lang.Observation {
	for i, seen := range r.ended {
		if seen.Result == lang.Failed && !slices.Contains(r.Excused, seen.Test.Key) {
			return &r.ended[i]
		}
	}
	return nil
}

// Next waits for a process's next event, for as long as the tests that are running may take.
func Next[T any](ctx context.Context, r *Run, events <-chan T, pid int) (T, error) {
	if r.limit == nil {
		return await.NextUnlessStalled(ctx, events, pid, r.patience)
	}
	select {
	case e, open := <-events:
		if open {
			return e, nil
		}
	default:
	}
	return await.Next(ctx, events, pid, r.Limit(), nil)
}

// Limit is how long a trial may go without a sign of life.
func (r *Run) Limit() (limit time.Duration) {
	if len(r.running) == 0 {
		const slack = 5
		return r.limit("") + slack*r.overhead
	}
	for _, t := range r.running {
		limit = max(limit, r.limit(t.Key))
	}
	return limit
}
