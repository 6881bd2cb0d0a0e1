package score

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// crew is the workers of a run. Each is made when it is first given work.
type crew struct {
	hands []*hand
	// turn keeps apart the runs that reach outside their own copies.
	turn sync.RWMutex
}

// hand is one member of a crew.
type hand struct {
	scratch *sandbox.Scratch
	runner  lang.Runner
	box     *sandbox.Box
	worker  lang.Worker
	// trace is nil unless each of the worker's steps is to be logged.
	trace  func(line string)
	number int
}

func newCrew(scratch *sandbox.Scratch, runner lang.Runner, size int, trace func(string)) *crew {
	c := &crew{}
	for i := range size {
		c.hands = append(c.hands, &hand{scratch: scratch, runner: runner, trace: trace, number: i + 1})
	}
	return c
}

func (h *hand) get() (_ lang.Worker, err error) {
	if h.box == nil {
		if h.box, err = h.scratch.NewBox(); err != nil {
			return nil, err
		}
	}
	if h.worker == nil {
		h.worker, err = h.runner.Worker(h.box)
	}
	if h.trace != nil {
		return traced{h.worker, h.number, h.trace}, err
	}
	return h.worker, err
}

// all runs work on every hand at once. The first hand has seen the most, and so is the one to run surveys.
func (c *crew) all(ctx context.Context, work func(ctx context.Context, h *hand, first bool) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for i, h := range c.hands {
		group.Go(func() error { return work(ctx, h, i == 0) })
	}
	return group.Wait()
}

// takeTurn waits until a run of the given contact may start, and returns the function that ends its turn.
func (c *crew) takeTurn(contact lang.Contact) (done func()) {
	switch contact {
	case lang.Shared:
		c.turn.Lock()
		return c.turn.Unlock
	case lang.Unseen:
		c.turn.RLock()
		return c.turn.RUnlock
	default:
		return func() {}
	}
}

func (c *crew) dismiss() {
	var closing sync.WaitGroup
	for _, h := range c.hands {
		closing.Go(func() {
			if h.worker != nil {
				h.worker.Close()
			}
			if h.box != nil {
				h.box.Close()
			}
		})
	}
	closing.Wait()
}
