package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"net"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// call and reply are the kernel's seccomp_notif and seccomp_notif_resp.
type call struct {
	id           uint64
	pid, flags   uint32
	number, arch uint32
	pointer      uint64
	args         [6]uint64
}

type reply struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// watchContact has the kernel show us each bind, connect and open for writing that the descendants of this thread make,
// whatever their language. It only looks: every call goes ahead.
func watchContact(own []string, touched func()) error {
	arch, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return errors.ErrUnsupported
	}
	const load, ifEqual, ifAny, answer = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JSET, unix.BPF_RET
	const number, architecture, thirdArgument = 0, 4, 32
	filter := []unix.SockFilter{
		{Code: load, K: architecture},
		{Code: ifEqual, K: arch, Jf: 7},
		{Code: load, K: number},
		{Code: ifEqual, K: unix.SYS_BIND, Jt: 4},
		{Code: ifEqual, K: unix.SYS_CONNECT, Jt: 3},
		{Code: ifEqual, K: unix.SYS_OPENAT, Jf: 3},
		{Code: load, K: thirdArgument},
		{Code: ifAny, K: unix.O_WRONLY | unix.O_RDWR, Jf: 1},
		{Code: answer, K: unix.SECCOMP_RET_USER_NOTIF},
		{Code: answer, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	flags := unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, uintptr(flags), uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	go func() {
		for w := (onlooker{own: own}); ; {
			var c call
			if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&c))); errno != 0 {
				continue
			}
			if w.reachesOutside(c) {
				touched()
			}
			r := reply{id: c.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
			_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&r)))
		}
	}()
	return nil
}

type onlooker struct {
	own []string
	// choseFreePort is set once a process has let the kernel choose a port, and so may be its own server.
	choseFreePort bool
}

func (w *onlooker) reachesOutside(c call) bool {
	memory := make([]byte, 256)
	n, err := unix.ProcessVMReadv(int(c.pid), []unix.Iovec{{Base: &memory[0], Len: uint64(len(memory))}},
		[]unix.RemoteIovec{{Base: uintptr(c.args[1]), Len: len(memory)}}, 0)
	if err != nil || n == 0 {
		return !errors.Is(err, unix.ESRCH)
	}
	if c.number == unix.SYS_OPENAT {
		// A file that must be new is one with a name of its own.
		return c.args[2]&unix.O_EXCL == 0 && w.isOutside(memory)
	}
	const nameService, firstFreePort = 53, 32768
	port, address := binary.BigEndian.Uint16(memory[2:]), net.IP(memory[4:8])
	switch binary.NativeEndian.Uint16(memory) {
	case unix.AF_UNIX:
		return w.isOutside(memory[2:])
	case unix.AF_INET6:
		address = memory[8:24]
	case unix.AF_INET:
	default:
		return false
	}
	if c.number == unix.SYS_BIND {
		w.choseFreePort = w.choseFreePort || port == 0
		return port != 0
	}
	toItself := w.choseFreePort && port >= firstFreePort && (address.IsLoopback() || address.IsUnspecified())
	return !toItself && port != nameService && port != 0
}

// harmless are the places that every program uses without disturbing another.
var harmless = []string{"/dev/", "/proc/", "/sys/", "/run/nscd/", "/var/run/nscd/", "/run/systemd/"}

func (w *onlooker) isOutside(memory []byte) bool {
	name, _, _ := bytes.Cut(memory, []byte{0})
	path := string(name)
	return filepath.IsAbs(path) && !slices.ContainsFunc(w.own, func(folder string) bool { return inside(path, folder) }) &&
		!strings.Contains(path, "/go/telemetry/") &&
		(strings.HasPrefix(path, "/dev/shm/") || !slices.ContainsFunc(harmless, func(start string) bool { return strings.HasPrefix(path, start) }))
}
