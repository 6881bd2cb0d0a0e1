package sandbox

import "syscall"

// relative is a descendant process and its resident memory in bytes.
type relative struct {
	pid      int
	resident int64
}

// descendants lists parents before their children. It stops soon after mostProcesses, since a fork loop outruns it.
func descendants(pid int) []relative {
	family := children(pid)
	for i := 0; i < len(family) && len(family) <= mostProcesses; i++ {
		family = append(family, children(family[i].pid)...)
	}
	return family
}

// Kill ends a process that a sandboxed command started, with its process group and its descendants.
func Kill(pid int) {
	// Stopped, it cannot start another child while we look for them.
	_ = syscall.Kill(pid, syscall.SIGSTOP)
	for _, member := range append(descendants(pid), relative{pid: pid}) {
		_ = syscall.Kill(-member.pid, syscall.SIGKILL)
		_ = syscall.Kill(member.pid, syscall.SIGKILL)
	}
}
