package catch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/score"
)

// patience is how long a test may wait without working. An old test may wait for what the new code never does.
const patience = 30 * time.Second

// suite is the tests of one version, ready to run. They are the user's own, so they run unguarded and show which services they need.
type suite struct {
	lang.Worker
	plan    *score.Plan
	scratch *sandbox.Scratch
	box     *sandbox.Box
	// files are those near the change, and listed their tests.
	files  []string
	listed []lang.Test
	// passed has those that a score has run already.
	passed []lang.Observation
}

func (p *project) newSuite(plan *score.Plan, files []string) *suite {
	return &suite{plan: plan, scratch: p.scratch, files: lists.Keep(files, func(file string) bool { return plan.Project.Snapshot.HasAny(".", file) })}
}

func (p *project) openSuite(ctx context.Context, plan *score.Plan, files []string) (*suite, error) {
	s := p.newSuite(plan, files)
	return s, s.start(ctx)
}

// start does nothing if the suite is ready.
func (s *suite) start(ctx context.Context) error {
	if s.Worker != nil {
		return nil
	}
	runner, err := s.plan.Codebase.Runner(ctx, s.plan.Targets())
	if err != nil {
		return err
	}
	if s.box, err = s.scratch.NewBoxOf(s.plan.Project.Snapshot); err != nil {
		return err
	}
	if s.Worker, err = runner.Worker(s.box); err != nil {
		return err
	}
	return s.list(ctx, s.files)
}

// list falls back on the whole suite, which is all that some runners can run.
func (s *suite) list(ctx context.Context, files []string) (err error) {
	if s.listed = nil; len(files) > 0 {
		s.listed, err = s.List(ctx, files)
	}
	if len(s.listed) == 0 && (err == nil || errors.Is(err, lang.ErrStartOver)) {
		s.listed, err = s.List(ctx, nil)
	}
	s.listed = slices.DeleteFunc(s.listed, func(t lang.Test) bool { return t.Unrelated })
	return err
}

func (s *suite) close() {
	if s.Worker != nil {
		s.Close()
	}
	if s.box != nil {
		s.box.Close()
	}
}

// survey starts no test after limit.
func (s *suite) survey(ctx context.Context, tests []lang.Test, limit time.Duration) (seen []lang.Observation, found lang.Surveyed, err error) {
	if len(tests) == 0 {
		return nil, found, nil
	} else if err := s.start(ctx); err != nil {
		return nil, found, err
	}
	var ends time.Time
	found, err = s.Survey(ctx, lang.Survey{Tests: tests, Patience: patience, Observe: func(o lang.Observation) bool {
		// The first test pays for the fixtures.
		seen, ends = append(seen, o), cmp.Or(ends, time.Now().Add(limit))
		return time.Now().Before(ends)
	}})
	return seen, found, err
}
