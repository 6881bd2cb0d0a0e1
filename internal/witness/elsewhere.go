package witness

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/score"
)

// The tests run in one other copy, and in up to mostVariants while that is within the allowance.
const (
	mostVariants      = 5
	variantsAllowance = 1500 * time.Millisecond
)

// whileVarying takes some steps, and meanwhile runs the tests in other copies.
func (r *round) whileVarying(ctx context.Context, steps ...func(context.Context) error) error {
	work, ctx := errgroup.WithContext(ctx)
	work.SetLimit(max(1, r.Jobs))
	work.Go(func() error {
		for _, step := range steps {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	work.Go(func() error {
		for variant, started := 1, time.Now(); variant <= mostVariants; variant++ {
			if err := r.runElsewhere(ctx, variant); err != nil || time.Since(started)*time.Duration(variant+1) > variantsAllowance*time.Duration(variant) {
				return err
			}
		}
		return nil
	})
	return work.Wait()
}

func (r *round) runElsewhere(ctx context.Context, variant int) error {
	entries := r.standing()
	if len(entries) == 0 {
		return nil
	}
	return r.bench.Elsewhere(ctx, variant, func(ctx context.Context, h score.Hand) error {
		// The worker starts before its turn, which may keep all others waiting.
		if _, err := h.List(ctx, targetsOf(r.files)); err != nil {
			return err
		}
		return r.runVaried(ctx, h, entries)
	})
}

// runVaried runs entries in one process. Whether files get on with each other is not the question here, so if
// anything goes wrong each goes again by itself.
func (r *round) runVaried(ctx context.Context, h score.Hand, entries []*entry) error {
	seen, found, err := h.Survey(ctx, lang.Survey{Tests: rowsOf(entries), Patience: patience})
	troubled := found.Abnormal != "" || slices.ContainsFunc(seen, func(o lang.Observation) bool { return o.Result == lang.Failed })
	if troubled && entries[0].file != entries[len(entries)-1].file {
		for _, f := range r.files {
			if own := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.file != f }); len(own) > 0 && err == nil {
				err = r.runVaried(ctx, h, own)
			}
		}
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range entries {
		if r.note(e, seen, failsElsewhere) > 0 {
			continue
		}
		// The process may have ended in the first test that it did not report on.
		if e.reject(failsElsewhere, lastWords(found.Abnormal)); found.Abnormal != "" {
			break
		}
	}
	return err
}
