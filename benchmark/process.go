package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/diffcatch/diffcatch/internal/sandbox"
)

const memoryInterval = 200 * time.Millisecond

// job is a script, and where and how long it may run.
type job struct {
	script, folder, log string
	env                 []string
	limit               time.Duration
}

// time runs the job, and leaves none of its processes behind. A script that fails is not an error.
func (j job) time(ctx context.Context) (run, error) {
	output, err := os.Create(j.log)
	if err != nil {
		return run{}, err
	}
	defer output.Close()
	limited, cancel := context.WithTimeout(ctx, j.limit)
	defer cancel()
	cmd := exec.CommandContext(limited, "bash", "-c", j.script)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = j.folder, j.env, output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error {
		sandbox.Kill(cmd.Process.Pid)
		return nil
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return run{}, err
	}
	peak := make(chan int64)
	go func() { peak <- peakMemory(limited, cmd.Process.Pid) }()
	failure := cmd.Wait()
	r := run{Seconds: time.Since(start).Seconds(), Outcome: completed}
	switch {
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		r.Outcome = stopped
	case failure != nil:
		r.Outcome = failed
	}
	cancel()
	r.PeakBytes = <-peak
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	return r, ctx.Err()
}

func peakMemory(ctx context.Context, pid int) (peak int64) {
	ticks := time.Tick(memoryInterval)
	for {
		select {
		case <-ctx.Done():
			return peak
		case <-ticks:
			peak = max(peak, memory(strconv.Itoa(pid)))
		}
	}
}

// memory sums a process and its descendants, without the pages that files back. It is 0 where there is no /proc.
func memory(pid string) int64 {
	var size, resident, shared int64
	pages, _ := os.ReadFile("/proc/" + pid + "/statm")
	_, _ = fmt.Sscan(string(pages), &size, &resident, &shared)
	total := (resident - shared) * int64(os.Getpagesize())
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += memory(child)
		}
	}
	return total
}
