package pytest

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"time"

	"github.com/diffcatch/diffcatch/internal/sandbox"
)

var (
	errExited  = errors.New("pytest exited")
	errOverdue = errors.New("pytest did not answer in time")
)

// process is one pytest process with the shim in it.
type process struct {
	pid    int
	conn   net.Conn
	events chan event
	// parent is nil for a process that was started rather than forked.
	parent *process
	// family is the command from which the process stems.
	family *sandbox.Process
}

// accept waits for a process to connect. The listener is closed if the family ends first.
func accept(ctx context.Context, listener *net.UnixListener, p *process) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-ctx.Done():
		case <-p.family.Done():
		}
		_ = listener.Close()
	}()
	conn, err := listener.Accept()
	if err != nil {
		return errors.Join(ctx.Err(), errExited)
	}
	p.conn, p.events = conn, make(chan event, 256)
	go func() {
		defer close(p.events)
		for decoder := json.NewDecoder(conn); ; {
			var e event
			if decoder.Decode(&e) != nil {
				return
			}
			p.events <- e
		}
	}()
	return nil
}

// send leaves a failure to be noticed by next, which can tell why.
func (p *process) send(c command) {
	for _, list := range []*[]string{&c.Files, &c.Tests, &c.Excused, &c.Omitted} {
		if *list == nil {
			*list = []string{}
		}
	}
	_ = json.NewEncoder(p.conn).Encode(c)
}

// next waits for an event, for no longer than limit unless that is 0. Time in which the process was kept from
// a core does not count. It calls onSlow, if given, at growing intervals.
func (p *process) next(ctx context.Context, limit time.Duration, onSlow func()) (event, error) {
	started, pause := time.Now(), 40*time.Millisecond
	timer := time.NewTimer(pause)
	defer timer.Stop()
	for starvedBefore := time.Duration(-1); ; {
		select {
		case e, open := <-p.events:
			if !open {
				return e, errExited
			}
			return e, nil
		case <-ctx.Done():
			return event{}, ctx.Err()
		case <-timer.C:
		}
		if limit == 0 {
			continue
		}
		_, starved := sandbox.Usage(p.pid)
		if starvedBefore < 0 {
			starvedBefore = starved
		}
		left := limit - time.Since(started) + starved - starvedBefore
		if left <= 0 {
			return event{}, errOverdue
		}
		if onSlow != nil {
			onSlow()
		}
		pause = min(2*pause, time.Second)
		timer.Reset(max(min(pause, left), time.Millisecond))
	}
}

// nextUnlessStalled waits for an event for as long as the process keeps working, within reason.
func (p *process) nextUnlessStalled(ctx context.Context, patience time.Duration) (e event, err error) {
	const mostRounds, leastShareOfWork = 40, 20
	for round, before := 0, time.Duration(-1); round < mostRounds; round++ {
		if e, err = p.next(ctx, patience/2, nil); !errors.Is(err, errOverdue) {
			break
		}
		working, _ := sandbox.Usage(p.pid)
		if before >= 0 && working-before < patience/2/leastShareOfWork {
			break
		}
		before = working
	}
	return e, err
}

// ask sends a command that has no events but its answer.
func (p *process) ask(ctx context.Context, c command) (event, error) {
	p.send(c)
	return p.await(ctx, "done", 0)
}

// await passes over events until the one with the given name.
func (p *process) await(ctx context.Context, name string, limit time.Duration) (event, error) {
	for {
		if e, err := p.next(ctx, limit, nil); err != nil || e.Event == name {
			return e, err
		}
	}
}

// finish lets pytest end its session. It returns the last event before the process's line closed.
func (p *process) finish(ctx context.Context, limit time.Duration) (last event, err error) {
	p.send(command{Do: doProceed})
	for {
		e, err := p.next(ctx, limit, nil)
		if errors.Is(err, errExited) {
			return last, nil
		} else if err != nil {
			return last, err
		}
		last = e
	}
}

// status waits for the process to end, and returns its exit status.
func (p *process) status(ctx context.Context, limit time.Duration) (int, error) {
	if limit > 0 {
		defer time.AfterFunc(limit, p.kill).Stop()
	}
	defer context.AfterFunc(ctx, p.kill)()
	if p.parent == nil {
		return p.family.Wait(), ctx.Err()
	}
	// The parent has to be heard out, or its answer would be taken for that of the next command.
	ended, err := p.parent.ask(context.WithoutCancel(ctx), command{Do: doWait, PID: p.pid})
	return ended.Status, errors.Join(err, ctx.Err())
}

func (p *process) kill() {
	if p.parent == nil {
		p.family.Stop()
	} else {
		sandbox.Kill(p.pid)
	}
}

// close ends the process with all that it started. A nil process is already closed.
func (p *process) close() {
	if p == nil {
		return
	}
	p.kill()
	if p.conn != nil {
		_ = p.conn.Close()
		// Draining lets the reader end.
		for open := true; open; {
			_, open = <-p.events
		}
	}
}
