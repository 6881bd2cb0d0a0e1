package sandbox

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/diffcatch/diffcatch/internal/cache"
)

// terms are the first message to a supervisor, and hold for all of its commands.
type terms struct {
	Unconfined bool
	Writable   []string
	Memory     int64
	// Watch has it noted in ContactFile that a command has reached beyond the folders in Own.
	Watch       bool
	ContactFile string
	Own         []string
	Access      *access
	// Provenance, if set, has the inputs of each command told of at its end.
	Provenance *provenance
}

// An order starts a command, and comes with the file for its output. Or it stops the one that is running.
type order struct {
	Argv, Env    []string
	Dir, Inherit string
	Stop         bool

	output *os.File
	// stopped is closed by a later order, or by the end of diffcatch.
	stopped chan struct{}
}

// A notice tells of a command's start, a service or file that it used, a process that was killed for its greed, or the end of them all.
type notice struct {
	Used, Wrote     string
	Started, Greedy int
	Ended           bool
	Status          int
	Fault           string
	Inputs          []cache.Input
	UnknownInputs   bool
}

const (
	// A supervisor talks to diffcatch through lineFD, and holds the janitor's leash.
	lineFD, leashFD  = 3, 4
	statusNotStarted = 127
)

// post is the supervisor's own side.
type post struct {
	terms
	line *net.UnixConn
	// prefix goes before each command, where it is a program that confines.
	prefix  []string
	telling sync.Mutex
	// inherited holds open each file that a command has been given.
	inherited map[string]*os.File
	contact   *os.File
	// reader is nil unless inputs are wanted.
	reader *reader
}

// supervise runs commands until diffcatch is gone. It tells of each one's end only when all that it started is gone too.
func supervise() int {
	syscall.CloseOnExec(leashFD)
	line, err := openLine(lineFD)
	p := &post{line: line, inherited: map[string]*os.File{}}
	if err == nil {
		_, err = p.receive(&p.terms)
	}
	if err != nil {
		return statusNotStarted
	}
	// The watch on contact is inherited from the thread that sets it.
	runtime.LockOSThread()
	fault := p.prepare()
	orders := make(chan *order, 1)
	go p.takeOrders(orders)
	for o := range orders {
		status, err := statusNotStarted, fault
		if err == nil {
			status, err = p.run(o)
		}
		_ = o.output.Close()
		end := notice{Ended: true, Status: status}
		if err != nil {
			end.Fault = err.Error()
		}
		p.reader.report(&end)
		p.tell(end)
	}
	return 0
}

func (p *post) prepare() (err error) {
	// A core dump for each crashing mutant would be slow, and could fill the disk.
	if err := errors.Join(adoptOrphans(), syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})); err != nil {
		return err
	}
	if !p.Unconfined {
		if p.prefix, err = confine(p.terms); err != nil {
			return fmt.Errorf("cannot set up the sandbox (--no-sandbox goes without): %w", err)
		}
	}
	if p.Provenance != nil {
		p.reader = &reader{provenance: p.Provenance, seen: map[string]bool{}}
	} else if !p.Watch && p.Access == nil {
		return nil
	}
	if p.contact, err = os.OpenFile(p.ContactFile, os.O_WRONLY, 0); err != nil {
		return err
	}
	return p.watch()
}

func (p *post) takeOrders(orders chan<- *order) {
	defer close(orders)
	for stop := func() {}; ; {
		o := &order{stopped: make(chan struct{})}
		var err error
		o.output, err = p.receive(o)
		if stop(); err != nil {
			return
		}
		if !o.Stop {
			stop = sync.OnceFunc(func() { close(o.stopped) })
			orders <- o
		}
	}
}

func (p *post) receive(message any) (file *os.File, err error) {
	length, control := make([]byte, 4), make([]byte, syscall.CmsgSpace(4))
	n, controlLength, _, _, err := p.line.ReadMsgUnix(length, control)
	if err != nil || n < len(length) {
		return nil, cmp.Or(err, io.EOF)
	}
	if messages, _ := syscall.ParseSocketControlMessage(control[:controlLength]); len(messages) == 1 {
		if rights, _ := syscall.ParseUnixRights(&messages[0]); len(rights) == 1 {
			file = os.NewFile(uintptr(rights[0]), "output")
		}
	}
	body := make([]byte, binary.NativeEndian.Uint32(length))
	if _, err := io.ReadFull(p.line, body); err != nil {
		return nil, err
	}
	return file, json.Unmarshal(body, message)
}

func (p *post) tell(n notice) {
	p.telling.Lock()
	defer p.telling.Unlock()
	_ = json.NewEncoder(p.line).Encode(n)
}

func (p *post) run(o *order) (status int, err error) {
	leader, err := p.start(o)
	if err != nil {
		return statusNotStarted, err
	}
	p.tell(notice{Started: leader})
	over := make(chan struct{})
	var guard sync.WaitGroup
	guard.Go(func() { p.guard(leader, o, over) })
	defer guard.Wait()
	defer close(over)
	for status = -1; ; {
		var ending syscall.WaitStatus
		options := 0
		if status >= 0 {
			options = syscall.WNOHANG
		}
		pid, err := syscall.Wait4(-1, &ending, options, nil)
		switch {
		case errors.Is(err, syscall.ECHILD):
			return status, nil
		case pid == leader:
			if status = ending.ExitStatus(); ending.Signaled() {
				status = 128 + int(ending.Signal())
			}
			_ = syscall.Kill(-leader, syscall.SIGKILL)
		case pid == 0:
			for _, orphan := range children(os.Getpid()) {
				Kill(orphan.pid)
			}
			time.Sleep(time.Millisecond)
		}
	}
}

func (p *post) start(o *order) (pid int, err error) {
	argv := append(slices.Clone(p.prefix), o.Argv...)
	for _, entry := range o.Env {
		if path, isPath := strings.CutPrefix(entry, "PATH="); isPath {
			_ = os.Setenv("PATH", path) // That is where the program is looked for.
			p.reader.noteProgramFolders(path)
		}
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = o.Dir, o.Env, o.output, o.output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if o.Inherit != "" {
		if p.inherited[o.Inherit] == nil {
			if p.inherited[o.Inherit], err = os.OpenFile(o.Inherit, os.O_RDWR, 0); err != nil {
				return 0, err
			}
		}
		cmd.ExtraFiles = append(make([]*os.File, InheritedFD-3), p.inherited[o.Inherit])
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	pid = cmd.Process.Pid
	reserveThreads(pid)
	return pid, cmd.Process.Release()
}
