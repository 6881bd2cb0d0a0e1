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
	return r.huntDuring(ctx, nil, func(ctx context.Context, worker lang.Worker) error {
		found, ended, err := r.surveySuite(ctx, worker)
		if err != nil || !ended {
			return err
		}
		if err := r.examineFailures(ctx, worker, found); err != nil {
			return err
		}
		r.locked(func() {
			if err = r.checkUsable(found); err == nil {
				r.whole = true
			}
		})
		return err
	})
}

// surveySuite reports whether it went to the end, which it need not once every mutant is caught.
func (r *run) surveySuite(ctx context.Context, worker lang.Worker) (found lang.Surveyed, ended bool, err error) {
	survey := lang.Survey{Fresh: r.NoSelect, Jobs: r.Jobs}
	var order []lang.Test
	started := time.Now()
	if !r.NoSelect {
		if order, err = worker.List(ctx, nil); err != nil {
			return found, false, err
		}
	}
	troubled := r.WholeSuite
	r.locked(func() {
		troubled = troubled || slices.ContainsFunc(slices.Collect(maps.Values(r.tests)), func(t *test) bool { return t.result == lang.Failed })
		survey.Branches = append(r.planReplays(order), r.planBranches(order, r.alive())...)
		// What the near tests showed out of order is no evidence of what they do in it.
		r.surveyStart = r.observed + 1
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
			ended = troubled || len(r.suite) >= len(order) || slices.ContainsFunc(r.suspects, func(s *suspect) bool { return s.Status == Pending })
		})
		return ended
	}
	found, err = worker.Survey(ctx, survey)
	r.locked(func() { r.recordOutside(found) })
	return found, ended, err
}

// checkUsable refuses a suite whose passing would mean nothing.
func (r *run) checkUsable(found lang.Surveyed) error {
	if len(found.Bypassed) > 0 {
		file := slices.Min(slices.Collect(maps.Keys(found.Bypassed)))
		return problem.New("Install the project so that it is used in place, for instance with `pip install -e .`.",
			"the tests do not load %s, but its installed copy %s", file, found.Bypassed[file])
	}
	switch {
	case slices.ContainsFunc(r.suite, func(t *test) bool { return t.result == lang.Passed && t.excused == nil }):
		return nil
	case len(r.suite) == 0:
		return problem.New("Write a test for the change. If there are tests, point --repo at their project, or name their command with --pytest.",
			"no tests were found in %s", r.plan.Project.Dir())
	case slices.ContainsFunc(r.suite, func(t *test) bool { return t.excused != nil }):
		return r.failure("no test passes", slices.DeleteFunc(slices.Clone(r.suite), func(t *test) bool { return t.excused == nil }),
			"Make the tests pass, then run diffcatch again.")
	}
	return problem.New("Install or set what the tests need in order to run.", "every test was skipped, so none could catch a bug").
		With(r.suite[0].Name + ": " + r.suite[0].message)
}
