package sandbox

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// sendsDatagrams reports whether the socket of a call is one of UDP.
func sendsDatagrams(c call) bool {
	protocol := make([]byte, 32)
	_, _ = unix.Getxattr(fmt.Sprintf("/proc/%d/fd/%d", c.pid, uint32(c.args[0])), "system.sockprotoname", protocol)
	return bytes.HasPrefix(protocol, []byte("UDP"))
}

// socketsOn lists the sockets that serve a port of this machine, by the names that descriptors link to.
func socketsOn(port uint16, datagrams bool) (sockets []string) {
	const local, state, inode, listening = 1, 3, 9, "0A"
	table := map[bool]string{true: "/proc/net/udp", false: "/proc/net/tcp"}[datagrams]
	for _, name := range []string{table, table + "6"} {
		file, err := os.Open(name)
		if err != nil {
			continue
		}
		lines := bufio.NewScanner(file)
		for lines.Scan(); lines.Scan(); {
			fields := strings.Fields(lines.Text())
			// Those that listen come first, and the rest is slow to list.
			if len(fields) <= inode || !datagrams && fields[state] != listening {
				break
			} else if strings.HasSuffix(fields[local], fmt.Sprintf(":%04X", port)) {
				sockets = append(sockets, "socket:["+fields[inode]+"]")
			}
		}
		_ = file.Close()
	}
	return sockets
}

// holdsAll reports whether each socket is open in a descendant of pid.
func holdsAll(pid int, sockets []string) bool {
	for _, member := range descendants(pid) {
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", member.pid))
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(descriptor)
			if sockets = slices.DeleteFunc(sockets, func(socket string) bool { return socket == target }); len(sockets) == 0 {
				return true
			}
		}
	}
	return false
}

func abstractExists(name string) bool {
	table, err := os.ReadFile("/proc/net/unix")
	return err != nil || bytes.Contains(table, []byte(" "+name+"\n"))
}
