package sandbox

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// diffcatch starts itself under these names for the work that must outlast it.
const (
	supervisorName = "diffcatch-supervisor"
	janitorName    = "diffcatch-janitor"
)

// RunHelper does a helper's work and exits, if this process was started as one. Call it first in main.
func RunHelper() {
	switch os.Args[0] {
	case supervisorName:
		os.Exit(supervise())
	case janitorName:
		// Input ends when diffcatch and every supervisor are gone. A byte means that the folder already is.
		if dismissed, _ := io.ReadAll(io.LimitReader(os.Stdin, 1)); len(dismissed) == 0 && removeTree(os.Args[1]) != nil {
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// helper runs in its own session, out of reach of Ctrl-C and of a signal to diffcatch's process group.
func helper(name string, args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	return &exec.Cmd{Path: self, Args: append([]string{name}, args...), SysProcAttr: &syscall.SysProcAttr{Setsid: true}}, err
}

// janitor removes the scratch folder if diffcatch dies before it can.
type janitor struct {
	cmd *exec.Cmd
	// leash keeps the janitor waiting for as long as any process holds it open.
	leash *os.File
}

func startJanitor(dir string, lock *os.File) (*janitor, error) {
	cmd, err := helper(janitorName, dir)
	if err != nil {
		return nil, err
	}
	input, leash, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	cmd.Stdin, cmd.ExtraFiles = input, []*os.File{lock}
	return &janitor{cmd, leash}, cmd.Start()
}

func (j *janitor) dismiss() {
	_, _ = j.leash.Write([]byte{0})
	_ = j.leash.Close()
	_ = j.cmd.Wait()
}
