package score

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/problem"
)

// runBaseline surveys the whole suite in order, while other hands follow up the leads that it finds.
func (r *run) runBaseline(ctx context.Context) error {
	r.stage("Running the whole suite")
	r.crew.startCost.CompareAndSwap(0, int64(glance)) // There may have been no near tests to time.
	var order []lang.Test
	started := time.Now()
	list := func(ctx context.Context, worker lang.Worker) (err error) {
		if order == nil && !r.NoSelect {
			order, err = worker.List(ctx, nil)
		}
		return err
	}
	// Where the near tests have shown that there are no groups, the other hands need not wait for the list.
	if r.grouped || r.observed == 0 {
		if err := r.crew.hands[0].do(ctx, list); err != nil {
			return err
		} else if inGroups(order) {
			r.loading = max(r.loading, time.Since(started))
			return r.runGroupBaseline(ctx, order)
		}
	}
	var warmUp work
	if r.loadContact != lang.Private { // Loading later could get in the baseline's way.
		warmUp = func(ctx context.Context, worker lang.Worker) error {
			_, err := worker.List(ctx, nil)
			return err
		}
	}
	r.headStart.open = !r.NoSelect
	return r.huntDuring(ctx, warmUp, func(ctx context.Context, worker lang.Worker) error {
		if err := list(ctx, worker); err != nil {
			return err
		}
		found, ended, err := r.surveySuite(ctx, worker, order, started)
		if r.endHeadStart() && err == nil {
			found, ended, err = r.surveySuite(ctx, worker, order, time.Now())
		}
		if err != nil || !ended {
			return err
		}
		return r.acceptBaseline(ctx, worker, found)
	})
}

func (r *run) acceptBaseline(ctx context.Context, worker lang.Worker, found lang.Surveyed) (err error) {
	if err := r.examineFailures(ctx, worker, found); err != nil {
		return err
	}
	r.locked(func() {
		err = r.checkUsable()
		r.whole = err == nil
	})
	return err
}

// surveySuite reports whether it went to the end, which it need not once every mutant is caught.
func (r *run) surveySuite(ctx context.Context, worker lang.Worker, order []lang.Test, started time.Time) (found lang.Surveyed, ended bool, err error) {
	survey := lang.Survey{Fresh: r.NoSelect, Jobs: r.Jobs}
	troubled := r.WholeSuite
	r.locked(func() {
		troubled = troubled || r.sawFailure()
		survey.Branches = append(r.planReplays(order), r.planBranches(order, r.alive())...)
		// What the near tests showed out of order is no evidence of what they do in it.
		r.suite, r.surveyStart = nil, r.observed+1
		for _, s := range r.suspects {
			s.executedBy, s.infects, s.readBy = nil, nil, nil
		}
	})
	ended = true
	survey.Observe = func(seen lang.Observation) bool {
		r.locked(func() {
			if len(r.suite) == 0 {
				r.loading = max(r.loading, time.Since(started))
			}
			r.suite = append(r.suite, r.record(seen))
			r.progress.Advance(len(r.suite), len(order))
			troubled = troubled || seen.Result == lang.Failed
			ended = troubled || len(r.suite) >= len(order) || r.anyAlive()
		})
		return ended
	}
	found, err = worker.Survey(ctx, survey)
	r.locked(func() { r.recordOutside(found) })
	return found, ended, err
}

// checkUsable refuses a suite whose passing would mean nothing.
func (r *run) checkUsable() error {
	if len(r.bypassed) > 0 {
		file := slices.Min(slices.Collect(maps.Keys(r.bypassed)))
		return problem.Environment.New("Install the project so that it is used in place, as `pip install -e .` or a workspace does.",
			"the tests do not load %s, but its copy %s", file, r.bypassed[file])
	}
	// A shard also runs some unrelated groups, which do not stand for the suite.
	isOfChange := func(t *test) bool { return !t.group.Unrelated && (!t.IsGroup() || t.result == lang.Failed) }
	switch {
	case slices.ContainsFunc(r.suite, func(t *test) bool { return t.result == lang.Passed && t.excused == nil }):
		return nil
	case r.partial && !slices.ContainsFunc(r.suite, isOfChange):
		return nil // There are tests, and none of them can get to the change.
	case !slices.ContainsFunc(r.suite, func(t *test) bool { return !t.IsGroup() || t.excused != nil }):
		return problem.NoTests.New("Write a test for the change. If there are tests, point --repo at their project, or name their command with --test-command.",
			"no tests were found in %s", r.plan.Project.Dir())
	case slices.ContainsFunc(r.suite, func(t *test) bool { return t.excused != nil }):
		return r.failure("no test passes", slices.DeleteFunc(slices.Clone(r.suite), func(t *test) bool { return t.excused == nil }),
			"Make the tests pass, then run diffcatch again.")
	}
	skipped := r.suite[slices.IndexFunc(r.suite, func(t *test) bool { return !t.IsGroup() })]
	return problem.Environment.New("Install or set what the tests need in order to run.", "every test was skipped, so none could catch a bug").
		With(skipped.Name + ": " + skipped.message)
}
