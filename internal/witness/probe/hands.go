package probe

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/value"
)

// callLimit bounds a probe. One that takes longer would make a poor test.
const callLimit = 250 * time.Millisecond

// each shares out n jobs. A job always goes to the same hand, so that no result depends on which was quicker.
func (s *search) each(ctx context.Context, n int, job func(ctx context.Context, i int, hand Hand) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for h, hand := range s.Hands {
		group.Go(func() error {
			for i := h; i < n && ctx.Err() == nil; i += len(s.Hands) {
				if err := job(ctx, i, hand); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// spread runs probes on the first version, a share in each hand.
func (s *search) spread(ctx context.Context, r lang.Replay) ([]lang.Replayed, error) {
	results := make([]lang.Replayed, len(r.Probes))
	shares := min(len(s.Hands), len(r.Probes))
	return results, s.each(ctx, shares, func(ctx context.Context, first int, hand Hand) error {
		share := r
		share.Probes, share.Limit = nil, callLimit
		for i := first; i < len(r.Probes); i += shares {
			share.Probes = append(share.Probes, r.Probes[i])
		}
		ran, err := hand[0].Replay(ctx, share)
		for i := range ran {
			results[first+i*shares] = ran[i]
		}
		return err
	})
}

// repeat runs probes on the first version in every hand, and returns what was seen of each probe in each.
func (s *search) repeat(ctx context.Context, probes []*value.Value) ([][][]*value.Value, error) {
	seen := make([][][]*value.Value, len(probes))
	for i := range seen {
		seen[i] = make([][]*value.Value, len(s.Hands))
	}
	return seen, s.each(ctx, min(len(probes), 1)*len(s.Hands), func(ctx context.Context, h int, hand Hand) error {
		ran, err := hand[0].Replay(ctx, lang.Replay{Probes: probes, Limit: callLimit})
		for i := range ran {
			seen[i][h] = ran[i].Seen
		}
		return err
	})
}

// errand is some probes to be run on one rival.
type errand struct {
	rival   *rival
	entries []*entry
	results []lang.Replayed
}

// send runs errands, and returns those that it got to by the deadline.
func (s *search) send(ctx context.Context, errands []*errand, deadline time.Time) ([]*errand, error) {
	errands = slices.DeleteFunc(errands, func(e *errand) bool { return len(e.entries) == 0 })
	// Each gets a fair part of the time, so that the last are reached too.
	const least = 300 * time.Millisecond
	part := max(least, time.Until(deadline)*time.Duration(len(s.Hands))/time.Duration(len(errands)+1))
	err := s.each(ctx, len(errands), func(ctx context.Context, i int, hand Hand) (err error) {
		if e := errands[i]; time.Now().Before(deadline) {
			e.results, err = hand[e.rival.Version].Replay(ctx, lang.Replay{
				Mutant: e.rival.Mutant, Probes: probesOf(e.entries), Limit: callLimit, Deadline: time.Now().Add(max(part, 3*time.Second)),
			})
		}
		return err
	})
	return slices.DeleteFunc(errands, func(e *errand) bool { return len(e.results) == 0 }), err
}
