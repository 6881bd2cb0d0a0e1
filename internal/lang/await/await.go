// Package await waits on the processes that run tests, within limits that a busy machine cannot use up.
package await

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"time"

	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// The ways in which a wait ends without an event.
var (
	ErrExited  = errors.New("the test process exited")
	ErrOverdue = errors.New("the test process did not answer in time")
)

// Connection waits for one of a command's processes to connect. It closes the listener.
func Connection(ctx context.Context, listener net.Listener, command *sandbox.Process) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-ctx.Done():
		case <-command.Done():
		}
		_ = listener.Close()
	}()
	conn, err := listener.Accept()
	if err != nil {
		return nil, errors.Join(ctx.Err(), ErrExited)
	}
	return conn, nil
}

// Decode reads JSON values until the stream ends. Drain the channel after closing the stream.
func Decode[T any](stream io.Reader) <-chan T {
	events := make(chan T, 256)
	go func() {
		defer close(events)
		for decoder := json.NewDecoder(stream); ; {
			var e T
			if decoder.Decode(&e) != nil {
				return
			}
			events <- e
		}
	}()
	return events
}

// Drain lets the writer of a channel end.
func Drain[T any](events <-chan T) {
	for open := true; open; {
		_, open = <-events
	}
}

// Next waits for an event, for no longer than limit unless that is 0. Time in which the process was kept from
// a core does not count. It calls onSlow, if given, at growing intervals.
func Next[T any](ctx context.Context, events <-chan T, pid int, limit time.Duration, onSlow func()) (none T, _ error) {
	started, pause := time.Now(), 40*time.Millisecond
	timer := time.NewTimer(pause)
	defer timer.Stop()
	for starvedBefore := time.Duration(-1); ; {
		select {
		case e, open := <-events:
			if !open {
				return none, ErrExited
			}
			return e, nil
		case <-ctx.Done():
			return none, ctx.Err()
		case <-timer.C:
		}
		if limit == 0 {
			continue
		}
		_, starved := sandbox.Usage(pid)
		if starvedBefore < 0 {
			starvedBefore = starved
		}
		left := limit - time.Since(started) + max(0, starved-starvedBefore)
		if left <= 0 {
			return none, ErrOverdue
		}
		if onSlow != nil {
			onSlow()
		}
		pause = min(2*pause, time.Second)
		timer.Reset(max(min(pause, left), time.Millisecond))
	}
}

// NextUnlessStalled waits for an event for as long as the process keeps working, within reason.
func NextUnlessStalled[T any](ctx context.Context, events <-chan T, pid int, patience time.Duration) (e T, err error) {
	const mostRounds, leastShareOfWork = 40, 20
	for round, before := 0, time.Duration(-1); round < mostRounds; round++ {
		if e, err = Next(ctx, events, pid, patience/2, nil); !errors.Is(err, ErrOverdue) {
			break
		}
		working, _ := sandbox.Usage(pid)
		if before >= 0 && working-before < patience/2/leastShareOfWork {
			break
		}
		before = working
	}
	return e, err
}
