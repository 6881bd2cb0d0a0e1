package sandbox

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/diffcatch/diffcatch/internal/change"
)

// Command is a program to run in a box.
type Command struct {
	Argv []string
	Dir  string
	// Env is added to diffcatch's own environment. An entry without "=" removes that variable.
	Env []string
}

// Process is a running command with all its descendants.
type Process struct {
	supervisor *exec.Cmd
	lifeline   io.Closer
	output     tail
	greedy     sync.Map
	done       chan struct{}
}

// Start runs a command with empty input, confined to the box.
func (b *Box) Start(c Command) (*Process, error) {
	supervisor, err := helper(supervisorName)
	if err != nil {
		return nil, err
	}
	notices, noticeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer noticeEnd.Close()
	p := &Process{supervisor: supervisor, done: make(chan struct{})}
	supervisor.Stdout, supervisor.Stderr = &p.output, &p.output
	supervisor.ExtraFiles = []*os.File{noticeEnd, b.scratch.janitor.leash}
	supervisor.WaitDelay = memoryCheckInterval
	input, err := supervisor.StdinPipe()
	if err == nil {
		err = supervisor.Start()
	}
	if err != nil {
		_ = notices.Close()
		return nil, err
	}
	p.lifeline = input
	go func() {
		defer notices.Close()
		for pid := 0; ; p.greedy.Store(pid, true) {
			if _, err := fmt.Fscanln(notices, &pid); err != nil {
				return
			}
		}
	}()
	go func() {
		_ = supervisor.Wait()
		close(p.done)
	}()
	// If this fails the supervisor has died, which Done and Output tell better.
	_ = json.NewEncoder(input).Encode(orders{
		Argv: c.Argv, Dir: c.Dir, Env: b.environment(c),
		Unconfined: b.scratch.policy.Unconfined, Memory: b.scratch.policy.Memory,
		Writable: append(slices.Clone(b.scratch.writable), b.dir),
	})
	return p, nil
}

func (b *Box) environment(c Command) []string {
	env := change.Environ()
	for _, entry := range append([]string{"TMPDIR=" + b.Temp, "PWD=" + c.Dir}, c.Env...) {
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
	return p.supervisor.ProcessState.ExitCode()
}

// Stop ends the command and all that it started.
func (p *Process) Stop() {
	_ = p.lifeline.Close()
	<-p.done
}

// KillOrphans ends the daemons that have left the command's family of processes.
func (p *Process) KillOrphans(member int) {
	for _, child := range children(p.supervisor.Process.Pid) {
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
