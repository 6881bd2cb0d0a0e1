package sandbox

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
)

// InheritedFD is the descriptor under which a command finds Command.Inherit.
const InheritedFD = 77

// escapePatience is the wait for output to end. Only a process that escaped, as one can on macOS, outlasts it.
const escapePatience = 2 * time.Second

// Command is a program to run in a box.
type Command struct {
	Argv []string
	Dir  string
	// Env is added to diffcatch's own environment. An entry without "=" removes that variable.
	Env []string
	// Caches lists a toolchain's folders that the command may write to, wherever they lie.
	Caches []string
	// Inherit names a file that is open as InheritedFD, for descendants that get no environment.
	Inherit string
	// Watch has the command's contact with the world outside its box noted. See Box.TakeContact.
	Watch bool
	// Output, if set, is given all that the command prints. On macOS that may go on after it is done.
	Output io.Writer
}

// Process is a running command with all its descendants.
type Process struct {
	// PID is the id of the command's first process, or 0 if that could not be started.
	PID int

	supervisor *supervisor
	output     tail
	greedy     sync.Map
	status     int
	done       chan struct{}
	// ending is held while the supervisor is told to stop, or handed on, so that no stop reaches a later command.
	ending sync.Mutex
	ended  bool
}

// Start runs a command with empty input, confined to the box.
func (b *Box) Start(c Command) (*Process, error) {
	inherited, withheld := b.scratch.inherited()
	c = withheld.keepFrom(c)
	s, err := b.hire(c)
	if err != nil {
		return nil, err
	}
	output, outputEnd, err := blockingPipe()
	if err != nil {
		s.dismiss()
		return nil, err
	}
	p := &Process{supervisor: s, done: make(chan struct{})}
	// If this fails the supervisor has died, which Done and TakeOutput tell better.
	_ = s.send(order{Argv: c.Argv, Dir: c.Dir, Env: b.environment(inherited, c), Inherit: c.Inherit}, outputEnd)
	_ = outputEnd.Close()
	first := s.listen()
	p.PID = first.Started
	go p.follow(b, first, output, c.Output)
	return p, nil
}

// blockingPipe is left out of Go's poller, which would wake for every line that a test prints.
func blockingPipe() (read, write *os.File, _ error) {
	var ends [2]int
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := syscall.Pipe(ends[:]); err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "output"), os.NewFile(uintptr(ends[1]), "output"), nil
}

// drain lets output gather between reads, until the command is over.
func drain(output *os.File, into io.Writer, over <-chan struct{}) {
	const gathering = 10 * time.Millisecond
	defer output.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := output.Read(buffer)
		if err != nil {
			return
		}
		if _, _ = into.Write(buffer[:n]); n < len(buffer)/2 {
			select {
			case <-over:
			case <-time.After(gathering):
			}
		}
	}
}

func (p *Process) follow(b *Box, n notice, output *os.File, reader io.Writer) {
	over, drained := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(drained)
		drain(output, io.MultiWriter(&p.output, cmp.Or(reader, io.Discard)), over)
	}()
	for ; !n.Ended; n = p.supervisor.listen() {
		if n.Greedy != 0 {
			p.greedy.Store(n.Greedy, true)
		}
	}
	if p.supervisor.dead {
		killSession(p.supervisor.cmd.Process.Pid)
	}
	close(over)
	select {
	case <-drained:
	case <-time.After(escapePatience):
	}
	_, _ = p.output.Write([]byte(n.Fault))
	p.ending.Lock()
	p.status, p.ended = n.Status, true
	p.ending.Unlock()
	b.release(p.supervisor)
	close(p.done)
}

// inherited is the environment that commands start from.
func (s *Scratch) inherited() (env []string, withheld secrets) {
	if s.policy.withholds() {
		return withoutCredentials(change.Environ())
	}
	return change.Environ(), nil
}

func (b *Box) environment(env []string, c Command) []string {
	env = setVariables(env, append([]string{"TMPDIR=" + b.Temp, "PWD=" + c.Dir}, c.Env...)...)
	if b.Variant > 0 {
		env = vary(env, b.Variant, time.Now())
	}
	return env
}

func setVariables(env []string, entries ...string) []string {
	for _, entry := range entries {
		name, _, sets := strings.Cut(entry, "=")
		env = slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") })
		if sets {
			env = append(env, entry)
		}
	}
	return env
}

// Done is closed when the command has exited and nothing that it started is left.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait returns the command's exit status, which is 128 plus the number of a signal that ended it.
func (p *Process) Wait() int {
	<-p.done
	return p.status
}

// Stop ends the command and all that it started.
func (p *Process) Stop() {
	p.ending.Lock()
	if !p.ended {
		_ = p.supervisor.send(order{Stop: true}, nil)
	}
	p.ending.Unlock()
	<-p.done
}

// KillOrphans ends the daemons that have left the command's family of processes.
func (p *Process) KillOrphans(member int) {
	for _, child := range children(p.supervisor.cmd.Process.Pid) {
		related := child.pid == member || slices.ContainsFunc(descendants(child.pid), func(r relative) bool { return r.pid == member })
		if !related {
			Kill(child.pid)
		}
	}
}

// RanOutOfMemory reports whether the memory cap is what killed a process.
func (p *Process) RanOutOfMemory(pid int) bool {
	_, killed := p.greedy.Load(pid)
	return killed
}

// HitMemoryCap reports whether the memory cap has killed any of the command's processes since the last call.
func (p *Process) HitMemoryCap() (hit bool) {
	for pid := range p.greedy.Range {
		hit = true
		p.greedy.Delete(pid)
	}
	return hit
}

// TakeOutput returns the end of what the command has printed since the last call.
func (p *Process) TakeOutput() string { return p.output.take() }

// tail keeps the last part of what is written to it, so that a flood costs no memory.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

const tailBytes = 4 << 10

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data[max(0, len(data)-tailBytes):]...)
	t.kept = t.kept[max(0, len(t.kept)-tailBytes):]
	return len(data), nil
}

func (t *tail) take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(string(t.kept))
	t.kept = nil
	return text
}
