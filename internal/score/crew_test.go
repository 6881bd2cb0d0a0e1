package score

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

func TestWhenASecondHandSetsToWork(t *testing.T) {
	for _, c := range []struct {
		name, starts string
		eager, warm  bool
		cost         time.Duration
		want         string
	}{
		{name: "at once, as a rule", eager: true, starts: "takes 120ms", want: "[0s 0s]"},
		{name: "in a reluctant crew, once the first has worked for as long as a start takes", cost: 100 * time.Millisecond, want: "[100ms 100ms]"},
		{name: "however quick that is", cost: 1, want: "[50ms 1ns]"},
		{name: "never if the first has ended by then", cost: time.Minute, want: "[never 1m0s]"},
		{name: "nor while that time is unknown", starts: "takes 50ms", want: "[never 0s]"},
		{name: "a slow first copy tells it", starts: "takes 120ms", want: "[250ms 120ms]"},
		{name: "unless it is known", starts: "takes 120ms", cost: 300 * time.Millisecond, want: "[300ms 300ms]"},
		{name: "a hand that has a worker does not wait", warm: true, want: "[0s 0s]"},
	} {
		onRig(t, c.name, func(g *rig) {
			g.hire(2)
			if c.warm {
				must(g.crew.hands[1].get())
			}
			g.crew.reluctant, g.w.starts = !c.eager, c.starts
			g.crew.startCost.Store(int64(c.cost))
			second, started := "never", time.Now()
			g.expectEnd(g.crew.all(g.ctx, func(_ context.Context, _ *hand, first bool) error {
				if first {
					time.Sleep(time.Second)
				} else {
					second = time.Since(started).String()
				}
				return nil
			}), "pending")
			g.expect("its start, and the cost of one", []any{second, time.Duration(g.crew.startCost.Load())}, c.want)
		})
	}
	onRig(t, "nobody does if the first copy fails", func(g *rig) {
		g.hire(2)
		g.crew.reluctant, g.w.starts = true, "error"
		g.expectEnd(g.crew.all(g.ctx, func(context.Context, *hand, bool) error {
			g.t.Error("a hand was given work")
			return nil
		}), "pending, broke down")
	})
}

func TestAHandsWorker(t *testing.T) {
	onRig(t, "is made once, and closed if it was made", func(g *rig) {
		g.hire(3)
		for _, i := range []int{0, 0, 2} {
			must(g.crew.hands[i].get())
		}
		for _, h := range g.crew.hands {
			h.box = nil // It stands for no copy.
		}
		must(g.crew.hands[0].get())
		g.crew.dismiss()
		g.expect("started and closed", []int{g.w.started, g.w.closed}, "[2 2]")
	})
	onRig(t, "is not made for no work", func(g *rig) {
		g.expectEnd(g.crew.hands[0].do(g.ctx, nil), "pending")
		g.expect("started", g.w.started, "0")
	})
	onRig(t, "may fail to start under a trace too", func(g *rig) {
		g.w.starts, g.crew.hands[0].trace = "error", func(string) {}
		_, err := g.crew.hands[0].get()
		g.expectEnd(err, "pending, broke down")
	})
}

func TestWhichRunsWaitForEachOther(t *testing.T) {
	for _, c := range []struct {
		name          string
		first, second lang.Contact
		want          string
	}{
		{"not a private one", lang.Shared, lang.Private, "0s"},
		{"nor two with processes", lang.Unseen, lang.Unseen, "0s"},
		{"one with a server waits for a process", lang.Unseen, lang.Shared, "1s"},
		{"and a process for it", lang.Shared, lang.Unseen, "1s"},
	} {
		onRig(t, c.name, func(g *rig) {
			var holder sync.WaitGroup
			endTurn, started := g.crew.takeTurn(c.first), time.Now()
			holder.Go(func() { time.Sleep(time.Second); endTurn() })
			g.crew.takeTurn(c.second)()
			g.expect("waited", time.Since(started), c.want)
			holder.Wait()
		})
	}
}
