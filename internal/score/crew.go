package score

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// crew is the workers of a run. Each is made when it is first given work.
type crew struct {
	hands []*hand
	// turn keeps apart the runs that reach outside their own copies.
	turn *semaphore.Weighted
	// reluctant is set if there is likely to be so little to do that the first hand ends before another has started.
	reluctant bool
	// startCost is how long a hand takes to get ready. It is 0 until that is known.
	startCost atomic.Int64
}

// manyFiles is where a second copy of the repository starts to cost as much as many a run.
const manyFiles = 10_000

// wholeTurn is the weight of a run that no other may be beside.
const wholeTurn = 1 << 30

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
	c := &crew{turn: semaphore.NewWeighted(wholeTurn)}
	for i := range size {
		c.hands = append(c.hands, &hand{scratch: scratch, runner: runner, trace: trace, number: i + 1})
	}
	return c
}

func (h *hand) get() (_ lang.Worker, err error) {
	if h.box == nil && h.worker == nil {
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
	firstEnded := make(chan struct{})
	for i, h := range c.hands {
		group.Go(func() error {
			if i == 0 {
				defer close(firstEnded)
				if err := c.timeFirstCopy(h); err != nil {
					return err
				}
			} else if c.reluctant && h.worker == nil && !c.isWorthStarting(firstEnded) {
				return nil
			}
			return work(ctx, h, i == 0)
		})
	}
	return group.Wait()
}

// timeFirstCopy takes the making of a slow copy for the cost of another hand.
func (c *crew) timeFirstCopy(first *hand) error {
	if !c.reluctant || first.worker != nil {
		return nil
	}
	started := time.Now()
	_, err := first.get()
	if took := time.Since(started); took > glance {
		c.startCost.CompareAndSwap(0, int64(took))
	}
	return err
}

// isWorthStarting waits until the first hand has worked for as long as another would take to start, or has ended.
func (c *crew) isWorthStarting(firstEnded <-chan struct{}) bool {
	for waited := time.Duration(0); ; {
		select {
		case <-firstEnded:
			return false
		case <-time.After(glance):
		}
		if cost := time.Duration(c.startCost.Load()); cost > 0 {
			if waited += glance; waited >= cost {
				return true
			}
		}
	}
}

// takeTurn waits until a run of the given contact may start, and returns the function that ends its turn.
func (c *crew) takeTurn(contact lang.Contact) (done func()) {
	if contact == lang.Private {
		return func() {}
	}
	weight := [...]int64{lang.Unseen: 1, lang.Shared: wholeTurn}[contact]
	_ = c.turn.Acquire(context.Background(), weight)
	return func() { c.turn.Release(weight) }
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
