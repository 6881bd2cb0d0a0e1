package sandbox

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const memoryCheckInterval = 250 * time.Millisecond

// adoptOrphans does nothing: macOS hands every orphan to launchd.
func adoptOrphans() error { return nil }

func children(pid int) []relative {
	ps := exec.Command("/bin/ps", "-axo", "pid=,ppid=,rss=")
	table, _ := ps.Output()
	var found []relative
	for line := range strings.Lines(string(table)) {
		var r relative
		var parent int
		if _, err := fmt.Sscan(line, &r.pid, &parent, &r.resident); err == nil && parent == pid && r.pid != ps.Process.Pid {
			r.resident <<= 10
			found = append(found, r)
		}
	}
	return found
}

func allProcesses() (pids []int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, process := range all {
		pids = append(pids, int(process.Proc.P_pid))
	}
	return pids
}

// reserveThreads does nothing: on macOS threads do not count against the limit on processes.
func reserveThreads(int) {}

// Usage is how long a process has run and been kept waiting for a core. It is not measured on macOS.
func Usage(int) (working, starved time.Duration) { return 0, 0 }

// TotalMemory is the machine's memory in bytes.
func TotalMemory() int64 {
	total, _ := unix.SysctlUint64("hw.memsize")
	return int64(total)
}

// machineLoad has no cheap way to tell on macOS that nothing has grown.
type machineLoad struct{}

func (*machineLoad) grew() bool { return true }
