package sandbox

import (
	"bytes"
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// watcher tells whether a tree was written to, so that a run that wrote nothing costs no walk. It reads inotify
// directly because it needs every event up to this moment, which libraries that forward them cannot promise.
type watcher struct {
	fd int
	// blind is set once the system refuses a watch. The tree then always counts as changed.
	blind bool
}

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	return &watcher{fd: fd, blind: err != nil}
}

// add watches for changes in a folder, and returns the number of that watch.
func (w *watcher) add(folder string) int {
	return w.addFor(folder, unix.IN_MODIFY|unix.IN_ATTRIB|unix.IN_CLOSE_WRITE|unix.IN_CREATE|unix.IN_DELETE|unix.IN_MOVE|unix.IN_EXCL_UNLINK)
}

// addReads watches for a file's being opened.
func (w *watcher) addReads(file string) int { return w.addFor(file, unix.IN_OPEN|unix.IN_ONESHOT) }

func (w *watcher) addFor(path string, events uint32) int {
	watch, err := unix.InotifyAddWatch(w.fd, path, events)
	w.blind = w.blind || err != nil
	return watch
}

// drain visits the events since the last call, and reports whether those are all.
func (w *watcher) drain(visit func(watch int, name string)) bool {
	var buffer [16 << 10]byte
	for {
		n, err := unix.Read(w.fd, buffer[:])
		if err != nil {
			return !w.blind
		}
		for events := buffer[:n]; len(events) > 0; {
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
			visit(int(binary.NativeEndian.Uint32(events)), string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")))
			events = events[end:]
		}
	}
}

// close does not wait, because the kernel takes milliseconds to retire the watches.
func (w *watcher) close() { go unix.Close(w.fd) } //nolint:errcheck // Nothing can be done about a failure.
