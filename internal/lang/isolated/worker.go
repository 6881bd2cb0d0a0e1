// Package isolated makes a lang.Worker of a test runner whose suite falls into groups that share no memory, such as
// Go's test binaries and the test files of Vitest and Jest. A driver only has to run one group.
package isolated

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Driver runs groups in one scratch copy.
type Driver interface {
	lang.Checker
	// List returns every group if files is nil. Otherwise it returns the tests in files, or else their groups.
	List(ctx context.Context, files []string) ([]lang.Test, error)
	// Run returns await.ErrOverdue, as Next gives it, after it has stopped the tests.
	Run(ctx context.Context, r *Run) (Summary, error)
	Close()
}

// Runner implements lang.Runner.
type Runner struct {
	NewDriver func(*sandbox.Box) (Driver, error)
	// overheads maps a group's key to the time that it took outside its tests.
	overheads sync.Map
}

// Worker implements lang.Runner.
func (r *Runner) Worker(box *sandbox.Box) (lang.Worker, error) {
	driver, err := r.NewDriver(box)
	if err != nil {
		return nil, err
	}
	return &worker{driver, r}, nil
}

type worker struct {
	Driver
	runner *Runner
}

// divide makes a run for each group among tests, or for every group if tests is nil.
func (w *worker) divide(ctx context.Context, tests []lang.Test, like Run) (runs []*Run, err error) {
	if tests == nil {
		if tests, err = w.List(ctx, nil); err != nil {
			return nil, err
		}
	}
	byGroup := map[string]*Run{}
	for _, t := range tests {
		r := byGroup[t.Group]
		if r == nil {
			r = new(like)
			r.Group, r.Tests = lang.Test{Key: t.Group, Group: t.Group, Name: t.Group, File: t.File}, []lang.Test{}
			if known, ok := w.runner.overheads.Load(t.Group); ok {
				r.overhead = known.(time.Duration)
			}
			byGroup[t.Group], runs = r, append(runs, r)
		}
		if t.IsGroup() {
			r.Group, r.Tests = t, nil
		} else if r.Tests != nil {
			r.Tests = append(r.Tests, t)
		}
	}
	return runs, nil
}

// Survey implements lang.Worker.
func (w *worker) Survey(ctx context.Context, s lang.Survey) (found lang.Surveyed, err error) {
	runs, err := w.divide(ctx, s.Tests, Run{Fresh: s.Fresh || s.Plain, Probes: !s.Plain, patience: s.Patience})
	found.Bypassed = map[string]string{}
	for _, r := range runs {
		summary, err := w.Driver.Run(ctx, r)
		found.Outside.Add(summary.Outside)
		maps.Copy(found.Bypassed, summary.Bypassed)
		for _, seen := range w.observations(r, summary, err == nil) {
			if !s.Observe(seen) {
				return found, err
			}
		}
		switch {
		case errors.Is(err, await.ErrOverdue):
			found.Abnormal = "a test stalled"
		case err != nil:
			return found, err
		case r.Tests != nil && summary.Failure != "":
			// A part of a group has no observation of the group's own to tell it.
			found.Abnormal = summary.Failure
		}
	}
	return found, err
}

// observations starts with the group's own, if all of it ran.
func (w *worker) observations(r *Run, summary Summary, finished bool) []lang.Observation {
	group := lang.Observation{Test: r.Group, Result: lang.Skipped, Duration: time.Since(r.began), Reach: summary.Reach, Message: summary.Failure}
	overhead := group.Duration
	for _, seen := range r.ended {
		if overhead -= seen.Duration; seen.Result == lang.Passed {
			group.Result = lang.Passed
		}
	}
	if summary.Failure != "" {
		group.Result = lang.Failed
	} else if summary.Opaque {
		group.Result = lang.Passed
	}
	all := slices.Clone(r.ended)
	if finished {
		w.runner.overheads.Store(r.Group.Key, max(0, overhead))
	}
	if finished && r.Tests == nil {
		all = slices.Insert(all, 0, group)
	} else {
		for i := range all {
			all[i].Reach.Add(summary.Reach)
		}
	}
	for i := range all {
		all[i].Contact = summary.Contact
	}
	return all
}

// Run implements lang.Worker.
func (w *worker) Run(ctx context.Context, t lang.Trial) (outcome lang.Outcome, err error) {
	runs, err := w.divide(ctx, t.Tests, Run{Mutant: t.Mutant, Control: t.Control, Fresh: t.Fresh, Excused: t.Excused, Omitted: t.Omitted, limit: t.Limit})
	for _, r := range runs {
		if slices.Contains(t.Omitted, r.Group.Key) {
			continue
		}
		summary, err := w.Driver.Run(ctx, r)
		if err != nil && !errors.Is(err, await.ErrOverdue) {
			return outcome, err
		}
		outcome.Contact, outcome.Reused = max(outcome.Contact, summary.Contact), outcome.Reused || summary.Reused
		// The first group is the one that every run of these tests gets to.
		outcome.Route, outcome.InMemory = cmp.Or(outcome.Route, summary.Route), summary.InMemory
		if r.conclude(&outcome, summary, err != nil); outcome.Ending != lang.Green {
			break
		}
	}
	return outcome, err
}

func (r *Run) conclude(outcome *lang.Outcome, summary Summary, overdue bool) {
	blamed := r.Group
	if len(r.running) > 0 {
		blamed = r.running[0]
	}
	switch failure := r.Failure(); {
	case summary.Unbuildable:
		outcome.Ending, outcome.Detail = lang.Unbuildable, summary.Failure
	case summary.OutOfMemory:
		outcome.Ending, outcome.Test, outcome.Detail = lang.Endless, &blamed, "memory cap"
	case failure != nil:
		outcome.Ending, outcome.Test, outcome.Detail = lang.Red, &failure.Test, lang.Headline(failure.Message)
	case overdue:
		outcome.Ending, outcome.Test = lang.Overdue, &blamed
	case summary.Failure != "" && !slices.Contains(r.Excused, r.Group.Key):
		outcome.Ending, outcome.Test, outcome.Detail = lang.Red, &blamed, lang.Headline(summary.Failure)
	}
}
