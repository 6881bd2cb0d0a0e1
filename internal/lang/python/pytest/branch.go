package pytest

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// offshoot is how one branch ended: with a failed test, having passed and perhaps with a digest of the state it left,
// or with neither.
type offshoot struct {
	failed *lang.Test
	passed bool
	digest string
}

// branch forks the paused survey once unmutated and once for each mutant, and compares what the forks leave behind.
// Trouble in a fork only means that nothing is settled.
func (s *survey) branch(ctx context.Context, branch lang.Branch, tests request) error {
	w := s.worker
	mutants := branch.Pick()
	if len(mutants) == 0 {
		return nil
	}
	if !branch.OnlyResult {
		mutants = append([]*mutant.Mutant{nil}, mutants...)
	}
	inspected, err := s.process.ask(ctx, request{Do: doInspect})
	if err != nil || !inspected.Forkable {
		return err
	}
	s.outside = append(s.outside, w.readMarks()...)
	stem, err := w.fork(ctx, s.process)
	if err != nil {
		return err
	}
	ends := s.grow(ctx, stem, mutants, branch, tests)
	stem.close()
	if _, err := stem.status(ctx, 0); err != nil {
		return err
	}
	escapedSwap := w.readMarks()
	for i, m := range mutants {
		switch control, end := ends[0], ends[i]; {
		case m == nil || w.infected(escapedSwap, m):
		case end.failed != nil:
			branch.Settle(m, end.failed)
		case branch.OnlyResult && end.passed, end.digest != "" && end.digest == control.digest:
			branch.Settle(m, nil)
		}
	}
	return w.shared.Clear()
}

func (s *survey) grow(ctx context.Context, stem *process, mutants []*mutant.Mutant, branch lang.Branch, tests request) []offshoot {
	w, ends := s.worker, make([]offshoot, len(mutants))
	preparations := []request{{Do: doPrepare, Functions: w.functions}}
	if !branch.OnlyResult {
		preparations = append(preparations, request{Do: doCount})
	}
	for _, c := range preparations {
		if _, err := stem.ask(ctx, c); err != nil {
			return ends
		}
	}
	var forking sync.Mutex
	// futile is set once the unmutated fork turns out to have no digest to compare with.
	var futile atomic.Bool
	var group errgroup.Group
	group.SetLimit(max(1, s.Jobs))
	for i, m := range mutants {
		c := tests
		if c.Do = doBranch; m != nil {
			if c.Mutated = w.mutated(m); c.Mutated == nil {
				continue
			}
		}
		group.Go(func() error {
			if futile.Load() {
				return nil
			}
			forking.Lock()
			p, err := w.fork(ctx, stem)
			forking.Unlock()
			defer p.close()
			if err == nil {
				ends[i] = w.runBranch(ctx, p, c, branch)
			}
			if m == nil && ends[i].digest == "" {
				futile.Store(true)
			}
			return nil
		})
	}
	_ = group.Wait()
	return ends
}

func (w *worker) runBranch(ctx context.Context, p *process, c request, branch lang.Branch) offshoot {
	p.send(c)
	for {
		switch e, err := p.next(ctx, branch.Limit, nil); {
		case err != nil || e.Event == "done":
			return offshoot{passed: err == nil, digest: e.Digest}
		case e.Event == "failed":
			return offshoot{failed: new(w.neutral(e.Test))}
		}
	}
}
