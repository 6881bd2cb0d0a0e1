package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// onlooker tells which binds, connections and opens for writing could disturb another run.
type onlooker struct {
	own []string
	// choseFreePort is set once a process has let the kernel choose a port, and so may be its own server.
	choseFreePort bool
	// ownPorts has those on which it has been seen to listen.
	ownPorts map[uint16]bool
}

func (w *onlooker) reachesOutside(c call) bool {
	if c.number != unix.SYS_BIND && c.number != unix.SYS_CONNECT && c.number != unix.SYS_OPENAT {
		return false
	}
	memory, err := c.read(c.args[1], 256)
	if err != nil {
		return !errors.Is(err, unix.ESRCH)
	}
	if c.number == unix.SYS_OPENAT {
		// A file that must be new is one with a name of its own.
		return c.args[2]&unix.O_EXCL == 0 && c.args[2]&unix.O_ACCMODE != unix.O_RDONLY && w.isOutside(memory)
	}
	const firstFreePort = 32768
	address, port, isInternet := internetAddress(memory)
	if !isInternet {
		return binary.NativeEndian.Uint16(memory) == unix.AF_UNIX && w.isOutside(memory[2:])
	}
	if c.number == unix.SYS_BIND {
		w.choseFreePort = w.choseFreePort || port == 0
		return port != 0
	}
	toItself := w.choseFreePort && port >= firstFreePort && (address.IsLoopback() || address.IsUnspecified()) && !w.isForeign(port)
	return !toItself && port != nameService && port != 0
}

// internetAddress reads a sockaddr of IPv4 or IPv6.
func internetAddress(memory []byte) (_ net.IP, port uint16, ok bool) {
	switch port = binary.BigEndian.Uint16(memory[2:]); binary.NativeEndian.Uint16(memory) {
	case unix.AF_INET:
		return memory[4:8], port, true
	case unix.AF_INET6:
		return memory[8:24], port, true
	}
	return nil, 0, false
}

// isForeign reports whether another program listens on a port. Docker publishes its ports in the range of the free ones.
func (w *onlooker) isForeign(port uint16) bool {
	if w.ownPorts[port] {
		return false
	}
	servers := socketsOn(port, false)
	if len(servers) == 0 {
		return false
	}
	if w.ownPorts == nil {
		w.ownPorts = map[uint16]bool{}
	}
	// A server that has closed in the meantime was the tests' own, since another's stays.
	w.ownPorts[port] = holdsAll(os.Getpid(), servers) || len(socketsOn(port, false)) == 0
	return !w.ownPorts[port]
}

// harmless are the places that every program uses without disturbing another.
var harmless = []string{"/dev/", "/proc/", "/sys/", "/run/nscd/", "/var/run/nscd/", "/run/systemd/"}

func (w *onlooker) isOutside(memory []byte) bool {
	name, _, _ := bytes.Cut(memory, []byte{0})
	path := string(name)
	return filepath.IsAbs(path) && !slices.ContainsFunc(w.own, func(folder string) bool { return inside(path, folder) }) &&
		!strings.Contains(path, "/go/telemetry/") &&
		(strings.HasPrefix(path, "/dev/shm/") || !isHarmless(path))
}

func isHarmless(path string) bool {
	return slices.ContainsFunc(harmless, func(start string) bool { return strings.HasPrefix(path, start) })
}
