package sandbox

import (
	"encoding/binary"
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/diffcatch/diffcatch/internal/cache"
)

// lookup says how a system call that reads a file, or asks about one, names it.
type lookup struct {
	fileCall
	opens bool
	// ofDescriptor is the argument whose AT_EMPTY_PATH makes it a question about an open file, or 0.
	ofDescriptor uint32
}

var (
	fromDescriptor = fileCall{paths: []int{1}, at: true}

	lookups = withOlderLookups(map[uint32]lookup{
		unix.SYS_OPENAT:     {fileCall: fromDescriptor, opens: true},
		unix.SYS_OPENAT2:    {fileCall: fromDescriptor, opens: true},
		unix.SYS_NEWFSTATAT: {fileCall: fromDescriptor, ofDescriptor: 3},
		unix.SYS_STATX:      {fileCall: fromDescriptor, ofDescriptor: 2},
		unix.SYS_FACCESSAT:  {fileCall: fromDescriptor},
		unix.SYS_FACCESSAT2: {fileCall: fromDescriptor},
	})
)

func lookupRules() (rules []rule) {
	for number, l := range lookups {
		if l.ofDescriptor == 0 {
			rules = append(rules, on(number, notify))
		} else {
			rules = append(rules, unlessArgument(number, l.ofDescriptor, unix.AT_EMPTY_PATH))
		}
	}
	return rules
}

// tracker shows a reader the calls that it has to know of.
type tracker struct {
	*reader
	servers onlooker
	callers map[uint32]bool
	// bound has the fixed ports that the tests have taken.
	bound map[uint16]bool
}

func (t *tracker) look(c call) {
	l, isLookup := lookups[c.number]
	if !isLookup {
		if t.servers.reachesOutside(c) && !t.missesSocket(c) && !t.keepsToItself(c) {
			t.giveUp()
		}
		return
	}
	path := l.namedIn(c, l.paths[0])
	if path != "" {
		t.note(path, l.opens)
	} else if _, err := c.read(c.args[l.paths[0]], 1); errors.Is(err, unix.EPERM) {
		t.giveUp()
	}
	// A caller that we know may have become another program, which then begins by looking for its libraries.
	if !t.callers[c.pid] || path == "/etc/ld.so.cache" {
		t.callers[c.pid] = true
		if program, err := os.Readlink("/proc/" + strconv.Itoa(int(c.pid)) + "/exe"); err == nil {
			t.note(program, true)
		}
	}
}

// keepsToItself reports whether a call takes a fixed port that is free, or connects to one that the tests have taken.
func (t *tracker) keepsToItself(c call) bool {
	memory, err := c.read(c.args[1], unix.SizeofSockaddrInet6)
	if err != nil {
		return false
	}
	address, port, isInternet := internetAddress(memory)
	if !isInternet || t.servers.isForeign(port) {
		return false
	}
	if c.number == unix.SYS_BIND {
		t.bound[port] = true
		return true
	}
	return t.bound[port] && (address.IsLoopback() || address.IsUnspecified())
}

// missesSocket notes a try at a unix socket that is not there, as libraries make in looking for a daemon.
func (t *tracker) missesSocket(c call) bool {
	const familySize = 2
	family, err := c.read(c.args[1], familySize)
	if err != nil || c.number != unix.SYS_CONNECT || binary.NativeEndian.Uint16(family) != unix.AF_UNIX {
		return false
	}
	missing := cache.Input{Path: c.text(c.args[1] + familySize)}
	if !missing.Holds() {
		return false
	}
	t.keep(missing)
	return true
}

// onlyReads reports whether a call is shown for no other reason than to learn of inputs.
func onlyReads(c call) bool {
	if f, mayWrite := fileCalls[c.number]; mayWrite {
		return f.flags != 0 && c.args[f.flags]&forWriting == 0
	}
	_, isLookup := lookups[c.number]
	return isLookup
}
