package pytest

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// process is one pytest process with the shim in it.
type process struct {
	pid    int
	conn   net.Conn
	events <-chan event
	// parent is nil for a process that was started rather than forked.
	parent *process
	// family is the command from which the process stems.
	family *sandbox.Process
}

func accept(ctx context.Context, listener net.Listener, p *process) (err error) {
	if p.conn, err = await.Connection(ctx, listener, p.family); err == nil {
		p.events = await.Decode[event](p.conn)
	}
	return err
}

// send leaves a failure to be noticed by next, which can tell why.
func (p *process) send(c request) {
	for _, list := range []*[]string{&c.Files, &c.Tests, &c.Excused, &c.Omitted, &c.Words} {
		if *list == nil {
			*list = []string{}
		}
	}
	_ = json.NewEncoder(p.conn).Encode(c)
}

func (p *process) next(ctx context.Context, limit time.Duration, onSlow func()) (event, error) {
	return await.Next(ctx, p.events, p.pid, limit, onSlow)
}

// ask sends a command that has no events but its answer.
func (p *process) ask(ctx context.Context, c request) (event, error) {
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
	p.send(request{Do: doProceed})
	for {
		e, err := p.next(ctx, limit, nil)
		if errors.Is(err, await.ErrExited) {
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
	ended, err := p.parent.ask(context.WithoutCancel(ctx), request{Do: doWait, PID: p.pid})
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
		await.Drain(p.events)
	}
}
