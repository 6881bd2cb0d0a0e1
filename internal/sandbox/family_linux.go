package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const memoryCheckInterval = 50 * time.Millisecond

// adoptOrphans makes daemons stay this process's descendants when their parents exit.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func children(pid int) []relative {
	var found []relative
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		for _, child := range numbersIn(list) {
			r := relative{pid: int(child)}
			// Pages that are backed by files can be dropped, and do not count.
			if pages := numbersIn(fmt.Sprintf("/proc/%d/statm", child)); len(pages) > 2 {
				r.resident = (pages[1] - pages[2]) * int64(os.Getpagesize())
			}
			found = append(found, r)
		}
	}
	return found
}

func allProcesses() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// reserveThreads keeps a command from using up the user's limit on processes. A Go program dies if it cannot have a thread.
func reserveThreads(pid int) {
	const reserve = 128
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NPROC, &limit) == nil && limit.Cur != unix.RLIM_INFINITY && limit.Cur > mostProcesses {
		limit.Cur -= reserve
		_ = unix.Prlimit(pid, unix.RLIMIT_NPROC, &limit, nil)
	}
}

// Usage is how long a process's threads have so far run, and the longest that one has been kept waiting for a core.
func Usage(pid int) (working, starved time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		if times := numbersIn(thread); len(times) > 1 {
			working, starved = working+time.Duration(times[0]), max(starved, time.Duration(times[1]))
		}
	}
	return working, starved
}

func numbersIn(file string) []int64 {
	content, _ := os.ReadFile(file)
	var numbers []int64
	for field := range strings.FieldsSeq(string(content)) {
		number, _ := strconv.ParseInt(field, 10, 64)
		numbers = append(numbers, number)
	}
	return numbers
}

// TotalMemory is the machine's memory in bytes, or the container's share if that is less.
func TotalMemory() int64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info)
	total := int64(info.Totalram) * int64(info.Unit)
	if limit := numbersIn("/sys/fs/cgroup/memory.max"); len(limit) == 1 && limit[0] > 0 {
		return min(total, limit[0])
	}
	return total
}

// machineLoad is the least that all processes together have used since it last grew. It is far cheaper to read than a family.
type machineLoad struct {
	kibibytes, threads int64
	since              time.Time
}

// grew also says so once a second, since one process can grow as fast as another shrinks.
func (l *machineLoad) grew() bool {
	const slackKibibytes, slackThreads = 32 << 10, 64
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info)
	now := machineLoad{threads: int64(info.Procs), since: time.Now()}
	content, _ := os.ReadFile("/proc/meminfo")
	_, rest, _ := strings.Cut(string(content), "AnonPages:")
	if _, err := fmt.Sscan(rest, &now.kibibytes); err != nil || now.kibibytes > l.kibibytes+slackKibibytes ||
		now.threads > l.threads+slackThreads || now.since.Sub(l.since) > time.Second {
		*l = now
		return true
	}
	l.kibibytes, l.threads = min(l.kibibytes, now.kibibytes), min(l.threads, now.threads)
	return false
}
