package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// gate sees where each connection and datagram is bound, and learns or refuses it.
type gate struct {
	*post
	// open holds the services that need no more thought.
	open map[string]bool
	// written holds the files that have been told of.
	written map[string]bool
	// addresses are those of this machine's interfaces.
	addresses func() ([]net.Addr, error)
}

func newGate(p *post) *gate {
	g := &gate{post: p, open: map[string]bool{}, written: map[string]bool{}, addresses: sync.OnceValues(net.InterfaceAddrs)}
	for _, service := range p.Access.Services {
		g.open[service] = true
	}
	return g
}

// rules pick the calls that can send without having connected.
func (a *access) rules() []rule {
	rules := []rule{onArgument(unix.SYS_SENDTO, 4, math.MaxUint64), on(unix.SYS_SENDMSG, notify), on(unix.SYS_SENDMMSG, notify)}
	if a.Guard {
		// A ring connects with no system call. Its users are made to do without, as on an older kernel.
		rules = append(rules, on(unix.SYS_IO_URING_SETUP, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}))
	}
	return rules
}

func (g *gate) decide(c call) unix.Errno {
	if f, changesFiles := fileCalls[c.number]; changesFiles {
		g.noteFiles(c, f)
		return 0
	}
	addresses, err := addressesOf(c)
	if err != nil && g.Access.Guard {
		return g.refuse("an address that could not be read")
	}
	for _, address := range addresses {
		if errno := g.admit(c, address); errno != 0 && g.Access.Guard {
			return errno
		}
	}
	return 0
}

// addressesOf returns the sockaddr of each destination of a call.
func addressesOf(c call) (addresses [][]byte, err error) {
	const mostMessages, messageSize, shortest = 1024, 64, 2
	add := func(at, size uint64) {
		if size = uint64(uint32(size)); at != 0 && size >= shortest && err == nil {
			var address []byte
			address, err = c.read(at, int(min(size, unix.SizeofSockaddrAny)))
			addresses = append(addresses, address)
		}
	}
	messages := uint64(1)
	switch c.number {
	case unix.SYS_BIND, unix.SYS_CONNECT:
		add(c.args[1], c.args[2])
		return addresses, err
	case unix.SYS_SENDTO:
		add(c.args[4], c.args[5])
		return addresses, err
	case unix.SYS_SENDMMSG:
		messages = min(uint64(uint32(c.args[2])), mostMessages)
	}
	for i := uint64(0); i < messages && err == nil; i++ {
		var header []byte
		header, err = c.read(c.args[1]+i*messageSize, 16)
		add(binary.NativeEndian.Uint64(header), binary.NativeEndian.Uint64(header[8:]))
	}
	return addresses, err
}

func (g *gate) admit(c call, address []byte) unix.Errno {
	family, padded := binary.NativeEndian.Uint16(address), append(slices.Clone(address), make([]byte, unix.SizeofSockaddrInet6)...)
	port := binary.BigEndian.Uint16(padded[2:])
	switch {
	case family == unix.AF_UNIX:
		return g.admitSocket(c, address[2:])
	case family == unix.AF_NETLINK || family == unix.AF_UNSPEC && c.number == unix.SYS_CONNECT || family != unix.AF_PACKET && c.number == unix.SYS_BIND:
		return 0
	case family == unix.AF_INET || family == unix.AF_UNSPEC:
		return g.admitPort(c, serviceAt(netip.AddrFrom4([4]byte(padded[4:])), port))
	case family == unix.AF_INET6:
		return g.admitPort(c, serviceAt(netip.AddrFrom16([16]byte(padded[8:])), port))
	}
	return g.refuse(fmt.Sprint("an address of family ", family))
}

func (g *gate) admitPort(c call, service netip.AddrPort) unix.Errno {
	name := service.String()
	switch {
	case g.open[name]:
		return 0
	case g.Access.Learn && isLocal(service, g.Access.ProxyPorts):
		return g.learn(name)
	case !g.Access.Guard:
		return 0
	case !service.Addr().IsLoopback() && !g.isThisMachine(service.Addr()):
		return g.refuse(name)
	}
	datagrams := sendsDatagrams(c)
	// Go sorts the addresses of a name such as localhost by connecting to that port of each, and sends nothing.
	if datagrams && c.number == unix.SYS_CONNECT && service.Port() == nameService && !slices.Contains(nameServers(), name) {
		return unix.EACCES
	}
	switch servers := socketsOn(service.Port(), datagrams); {
	case len(servers) > 0 && holdsAll(os.Getpid(), servers):
		return 0
	case len(servers) > 0 || service.Port() == nameService:
		return g.refuse(name)
	case datagrams:
		return 0
	}
	// That is what the kernel would say, and what a test expects that waits for its own server to come up.
	return unix.ECONNREFUSED
}

func (g *gate) isThisMachine(address netip.Addr) bool {
	own, _ := g.addresses()
	return slices.ContainsFunc(own, func(a net.Addr) bool { return strings.HasPrefix(a.String(), address.String()+"/") })
}

func (g *gate) admitSocket(c call, raw []byte) unix.Errno {
	path, _, _ := bytes.Cut(raw, []byte{0})
	name, exists := string(path), false
	if len(raw) == 0 {
		return 0
	}
	if name == "" {
		name = strings.ReplaceAll(string(raw), "\x00", "@")
		exists = g.open[name] || abstractExists(name)
	} else {
		if folder, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", c.pid)); !filepath.IsAbs(name) {
			name = filepath.Join(folder, name)
		}
		name = realPath(name)
		_, err := os.Lstat(name)
		exists = err == nil
	}
	switch {
	case c.number == unix.SYS_BIND:
		if !exists && !inside(name, g.Access.Scratch) {
			g.open[name] = true
		}
		return 0
	case !exists || g.open[name] || inside(name, g.Access.Scratch):
		return 0
	case g.Access.Learn:
		return g.learn(name)
	case isHarmless(name):
		return unix.ECONNREFUSED // The C library asks these first, and does as well without.
	}
	return g.refuse(name)
}

func (g *gate) learn(service string) unix.Errno {
	g.open[service] = true
	g.tell(notice{Used: service})
	return 0
}

func (g *gate) refuse(service string) unix.Errno {
	if g.Access.Guard {
		g.noteText(lastRefusal, service)
	}
	return unix.EACCES
}

// guardPorts is what is left without the gate. Landlock knows only TCP, and only ports, so a command's own servers
// are taken to be those on the ports that the kernel hands out.
func guardPorts(ports []uint16) error {
	if version, err := ll.LandlockGetABIVersion(); err != nil || version < 4 {
		return errors.New("seccomp cannot watch here, and Landlock knows no ports before Linux 6.7")
	}
	if free := numbersIn("/proc/sys/net/ipv4/ip_local_port_range"); len(free) == 2 {
		for port := free[0]; port <= free[1]; port++ {
			ports = append(ports, uint16(port))
		}
	}
	var rules []landlock.Rule
	for _, port := range ports {
		rules = append(rules, landlock.ConnectTCP(port))
	}
	return landlock.Config{HandledAccessNet: ll.AccessNetConnectTCP}.RestrictNet(rules...)
}
