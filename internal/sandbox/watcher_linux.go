package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sync"

	"golang.org/x/sys/unix"
)

// watcher tells where a tree was written to, so that putting it back costs no walk. It reads inotify
// directly because it needs every event up to this moment, which libraries that forward them cannot promise.
type watcher struct {
	mu sync.Mutex
	// fd is -1 once the system has refused a watch. The tree then always counts as changed, and the tests can have the watches.
	fd    int
	paths map[int]string
}

func newWatcher() *watcher {
	fd, _ := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	return &watcher{fd: fd, paths: map[int]string{}}
}

// add watches for changes in a folder.
func (w *watcher) add(folder string) {
	w.addFor(folder, unix.IN_MODIFY|unix.IN_ATTRIB|unix.IN_CLOSE_WRITE|unix.IN_CREATE|unix.IN_DELETE|unix.IN_MOVE|unix.IN_EXCL_UNLINK)
}

// addReads watches for a file's being opened.
func (w *watcher) addReads(file string) { w.addFor(file, unix.IN_OPEN|unix.IN_ONESHOT) }

func (w *watcher) addFor(path string, events uint32) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if watch, err := unix.InotifyAddWatch(w.fd, path, events); err == nil {
		w.paths[watch] = path
	} else {
		w.close()
	}
}

// drain visits the events since the last call, each by the watched path and a name in it, and reports whether those are all.
func (w *watcher) drain(visit func(path, name string)) bool {
	var buffer [16 << 10]byte
	for complete := true; ; {
		n, err := unix.Read(w.fd, buffer[:])
		if err != nil {
			return complete && errors.Is(err, unix.EAGAIN)
		}
		for events := buffer[:n]; len(events) > 0; {
			watch, kind := int(int32(binary.NativeEndian.Uint32(events))), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
			switch {
			case kind&unix.IN_Q_OVERFLOW != 0:
				complete = false
			case kind&unix.IN_IGNORED != 0:
				delete(w.paths, watch)
			default:
				visit(w.paths[watch], string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")))
			}
			events = events[end:]
		}
	}
}

// close does not wait, because the kernel takes milliseconds to retire the watches.
func (w *watcher) close() {
	if w.fd >= 0 {
		go unix.Close(w.fd) //nolint:errcheck // Nothing can be done about a failure.
	}
	w.fd = -1
}
