package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// orders is what a supervisor reads from its standard input. That stays open for as long as the command may run.
type orders struct {
	Argv, Env  []string
	Dir        string
	Unconfined bool
	Writable   []string
	Memory     int64
}

const (
	// A supervisor writes each process id that it kills for greed to noticeFD, and holds the janitor's leash.
	noticeFD, leashFD = 3, 4
	mostProcesses     = 1024
	statusNotStarted  = 127
)

// supervise runs one command, and returns its status only when all that it started is gone.
func supervise() int {
	syscall.CloseOnExec(noticeFD)
	syscall.CloseOnExec(leashFD)
	var o orders
	if err := json.NewDecoder(os.Stdin).Decode(&o); err != nil {
		return statusNotStarted
	}
	leader, err := o.start()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return statusNotStarted
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		Kill(leader)
	}()
	go o.capMemory(os.NewFile(noticeFD, "notices"))

	code := -1
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.ECHILD) {
			return code
		}
		if pid == leader {
			if code = status.ExitStatus(); status.Signaled() {
				code = 128 + int(status.Signal())
			}
			_ = syscall.Kill(-leader, syscall.SIGKILL)
		}
		if code >= 0 {
			for _, orphan := range children(os.Getpid()) {
				Kill(orphan.pid)
			}
		}
	}
}

func (o orders) start() (pid int, err error) {
	// A core dump for each crashing mutant would be slow, and could fill the disk.
	if err := errors.Join(adoptOrphans(), syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})); err != nil {
		return 0, err
	}
	if !o.Unconfined {
		if o.Argv, err = confine(o.Argv, o.Writable); err != nil {
			return 0, fmt.Errorf("cannot set up the sandbox (--no-sandbox goes without): %w", err)
		}
	}
	cmd := exec.Command(o.Argv[0], o.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = o.Dir, o.Env, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return cmd.Process.Pid, nil
}

// capMemory watches resident memory, because a limit on address space breaks runtimes that reserve much of it.
func (o orders) capMemory(notices io.Writer) {
	for range time.Tick(memoryCheckInterval) {
		family := descendants(os.Getpid())
		var total int64
		for _, member := range family {
			total += member.resident
		}
		if len(family) > mostProcesses {
			for _, member := range family {
				_ = syscall.Kill(member.pid, syscall.SIGKILL)
			}
		} else if o.Memory > 0 && total > o.Memory {
			greediest := slices.MaxFunc(family, func(a, b relative) int { return cmp.Compare(a.resident, b.resident) })
			_, _ = fmt.Fprintln(notices, greediest.pid)
			Kill(greediest.pid)
		}
	}
}
