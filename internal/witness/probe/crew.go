package probe

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Version is one state of a project, with the prober for it.
type Version struct {
	Snapshot change.Snapshot
	Prober   lang.Prober
}

// Crew is the hands of a search, with their copies.
type Crew struct {
	Hands []Hand
	boxes []*sandbox.Box
}

// Hire makes n hands. Each has another hash seed and time zone, so that what depends on those is seen to vary.
// The crew has to be dismissed, also after an error.
func Hire(scratch *sandbox.Scratch, versions []Version, n int) (*Crew, error) {
	c := &Crew{Hands: make([]Hand, n)}
	for i := range n {
		for _, v := range versions {
			box, err := scratch.NewBoxOf(v.Snapshot)
			if err != nil {
				return c, err
			}
			box.Variant, c.boxes = i, append(c.boxes, box)
			replayer, err := v.Prober.Replayer(box)
			if err != nil {
				return c, err
			}
			c.Hands[i] = append(c.Hands[i], replayer)
		}
	}
	return c, nil
}

// Record returns the catalog of one version. The other hands meanwhile record for no time, which starts their runners
// and builds their databases.
func (c *Crew) Record(ctx context.Context, version int, limit time.Duration) (*value.Catalog, error) {
	var others sync.WaitGroup
	defer others.Wait()
	for _, hand := range c.Hands[1:] {
		others.Go(func() { _, _ = hand[version].Record(ctx, 0) })
	}
	return c.Hands[0][version].Record(ctx, limit)
}

// Dismiss ends the crew's processes.
func (c *Crew) Dismiss() {
	var closing errgroup.Group
	for _, hand := range c.Hands {
		for _, replayer := range hand {
			closing.Go(func() error { replayer.Close(); return nil })
		}
	}
	_ = closing.Wait()
	for _, box := range c.boxes {
		box.Close()
	}
}
