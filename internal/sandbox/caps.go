package sandbox

import (
	"cmp"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const mostProcesses = 1024

// guard watches resident memory, because a limit on address space breaks runtimes that reserve much of it.
func (p *post) guard(leader int, o *order, over <-chan struct{}) {
	var load machineLoad
	for tick := time.Tick(memoryCheckInterval); ; {
		select {
		case <-over:
			return
		case <-o.stopped:
			Kill(leader)
			return
		case <-tick:
		}
		if !load.grew() {
			continue
		}
		family := descendants(os.Getpid())
		var total int64
		for _, member := range family {
			total += member.resident
		}
		if len(family) > mostProcesses {
			killAll(family)
			_, _ = o.output.WriteString("\ndiffcatch ended the tests, which had more than 1,024 processes at once\n")
		} else if p.Memory > 0 && total > p.Memory {
			greediest := slices.MaxFunc(family, func(a, b relative) int { return cmp.Compare(a.resident, b.resident) })
			p.tell(notice{Greedy: greediest.pid})
			Kill(greediest.pid)
		}
	}
}

// killSession ends what is left of a command whose supervisor has died, as one does when it cannot have another thread.
func killSession(leader int) {
	// Zombies stay in the list, so the rounds are counted.
	const mostRounds = 5
	for range mostRounds {
		var family []relative
		for _, pid := range allProcesses() {
			if session, err := unix.Getsid(pid); err == nil && session == leader {
				family = append(family, relative{pid: pid})
			}
		}
		if killAll(family); len(family) == 0 {
			return
		}
	}
}

// killAll ends process groups too: no fork slips past a signal to its group, as it does past a list.
func killAll(family []relative) {
	own := syscall.Getpgrp()
	for _, member := range family {
		if group, err := syscall.Getpgid(member.pid); err == nil && group > 1 && group != own {
			_ = syscall.Kill(-group, syscall.SIGKILL)
		}
		_ = syscall.Kill(member.pid, syscall.SIGKILL)
	}
}
