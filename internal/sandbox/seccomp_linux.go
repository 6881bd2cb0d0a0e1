package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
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

// read returns the caller's memory at an address, and zeros for what lies past its mapping.
func (c call) read(address uint64, size int) ([]byte, error) {
	memory := make([]byte, size)
	n, err := unix.ProcessVMReadv(int(c.pid), []unix.Iovec{{Base: &memory[0], Len: uint64(size)}}, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	if err == nil && n == 0 {
		err = unix.EFAULT
	}
	return memory, err
}

// text returns the string at an address of the caller's. Most are short, and reading costs by the page.
func (c call) text(address uint64) string {
	const usual = 256
	for _, size := range []int{usual, unix.PathMax} {
		memory, _ := c.read(address, size)
		if text, _, ended := bytes.Cut(memory, []byte{0}); ended {
			return string(text)
		}
	}
	return ""
}

// A rule is a piece of a filter that answers for one system call.
type rule []unix.SockFilter

const (
	load, ifEqual, ifAny, answer = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JSET, unix.BPF_RET
	// Places in seccomp_data.
	numberAt, architectureAt, argumentsAt = 0, 4, 16
)

var (
	allow  = unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_ALLOW}
	notify = unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_USER_NOTIF}
)

func on(number uint32, steps ...unix.SockFilter) rule {
	return append(rule{{Code: ifEqual, K: number, Jf: uint8(len(steps))}}, steps...)
}

// onArgument notifies of a call if the argument at index has any of the bits.
func onArgument(number, index uint32, bits uint64) rule {
	return on(number,
		unix.SockFilter{Code: load, K: argumentsAt + 8*index}, unix.SockFilter{Code: ifAny, K: uint32(bits), Jt: 2},
		unix.SockFilter{Code: load, K: argumentsAt + 8*index + 4}, unix.SockFilter{Code: ifAny, K: uint32(bits >> 32), Jf: 1},
		notify, allow)
}

// unlessArgument notifies of a call if the argument at index has none of the bits.
func unlessArgument(number, index, bits uint32) rule {
	return on(number, unix.SockFilter{Code: load, K: argumentsAt + 8*index}, unix.SockFilter{Code: ifAny, K: bits, Jt: 1}, notify, allow)
}

// intercept has the kernel show us the calls that the rules pick, from this thread and its descendants, whatever their
// language. A call goes ahead unless decide returns an error number. The kernel allows a thread only one such watch.
func intercept(rules []rule, flags uintptr, decide func(call) unix.Errno) error {
	arch, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return errors.ErrUnsupported
	}
	filter := rule{{Code: load, K: architectureAt}, {Code: ifEqual, K: arch, Jt: 1}, allow, {Code: load, K: numberAt}}
	filter = append(append(filter, slices.Concat(rules...)...), allow)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	// From Linux 6.6 the caller hands us its core, and so does not wait for another.
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	go func() {
		for {
			var c call
			if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&c))); errno != 0 {
				continue
			}
			r := reply{id: c.id, errno: -int32(decide(c))}
			if r.errno == 0 {
				r.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
			}
			_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&r)))
		}
	}()
	return nil
}

// watch sets up what the terms ask for, as far as the kernel allows. It fails only if a guard cannot be had.
func (p *post) watch() error {
	rules := []rule{on(unix.SYS_BIND, notify), on(unix.SYS_CONNECT, notify)}
	var g *gate
	if p.Access != nil {
		g, rules = newGate(p), append(rules, p.Access.rules()...)
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) // Landlock has done so, unless it is off.
	}
	w := onlooker{own: p.Own}
	t := tracker{reader: p.reader, callers: map[uint32]bool{}, bound: map[uint16]bool{}}
	decide := func(c call) (errno unix.Errno) {
		if t.reader != nil {
			t.look(c)
		}
		if onlyReads(c) {
			return 0
		}
		if g != nil {
			errno = g.decide(c)
		}
		if errno == 0 && p.Watch && w.reachesOutside(c) {
			p.note(touchedOutside, 1)
		}
		return errno
	}
	all := rules
	if g != nil {
		all = slices.Concat(rules, fileRules())
	} else if p.Watch {
		all = append(slices.Clone(rules), onArgument(unix.SYS_OPENAT, 2, unix.O_WRONLY|unix.O_RDWR))
	}
	if p.reader != nil {
		t.servers.own, all = []string{p.reader.Scratch}, slices.Concat(lookupRules(), all)
	}
	if intercept(all, unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, decide) == nil {
		return nil
	}
	// Without that flag, of Linux 5.19, a signal can fail a call that waits for us. Code expects that of sockets, but not of files.
	p.reader.giveUp()
	if p.note(cannotWatch, 1); g == nil || intercept(rules, 0, decide) == nil || !p.Access.Guard {
		return nil
	}
	if err := guardPorts(p.Access.ports()); err != nil && !p.Unconfined {
		return fmt.Errorf("cannot keep generated tests off the network (--no-sandbox goes without): %w", err)
	}
	return nil
}
