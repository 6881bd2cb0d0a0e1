package sandbox

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// entry is enough to tell whether a file, folder or link has changed, and to make it again. Boxes and checkpoints share
// entries, so none is altered once it is in use.
type entry struct {
	mode fs.FileMode
	// inCopy is set for a link whose origin counts from the root of the copy that it is made in.
	inCopy bool
	// shared is set for a file that has another name too.
	shared bool
	size   int64
	// modified and changed are in nanoseconds. No program can set the second.
	modified, changed int64
	inode             uint64
	// origin is a link's target, or where a file's content is to be had.
	origin string
	// inside has a folder's entries by name.
	inside map[string]*entry
}

func newFolder(permissions fs.FileMode) *entry {
	return &entry{mode: fs.ModeDir | permissions, inside: map[string]*entry{}}
}

func newLink(target string) *entry { return &entry{mode: fs.ModeSymlink, origin: target} }

// describe leaves a folder empty.
func describe(path string) (*entry, error) {
	var info unix.Stat_t
	if err := unix.Lstat(path, &info); err != nil {
		return nil, &fs.PathError{Op: "lstat", Path: path, Err: err}
	}
	e := &entry{mode: fs.FileMode(info.Mode).Perm(), modified: info.Mtim.Nano(), changed: info.Ctim.Nano(), inode: info.Ino}
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFLNK:
		target, err := os.Readlink(path)
		return newLink(target), err
	case unix.S_IFDIR:
		e.mode, e.inside = e.mode|fs.ModeDir, map[string]*entry{}
	case unix.S_IFREG:
		e.size, e.origin, e.shared = info.Size, path, info.Nlink > 1
	default:
		e.mode |= fs.ModeIrregular
	}
	return e, nil
}

func (e *entry) isFolder() bool { return e != nil && e.mode.IsDir() }

func (e *entry) isFile() bool { return e != nil && e.mode.IsRegular() }

// child returns nil if there is none.
func (e *entry) child(name string) *entry {
	if e == nil {
		return nil
	}
	return e.inside[name]
}

// at returns the entry that a path leads to from this one, or nil.
func (e *entry) at(path string) *entry {
	for name := range strings.SplitSeq(path, "/") {
		e = e.child(name)
	}
	return e
}

// with returns a folder that has another entry at a path, or none if that is nil. The folders in owned may be altered.
func (e *entry) with(path string, other *entry, owned map[*entry]bool) *entry {
	if !e.isFolder() {
		return e
	}
	if !owned[e] {
		e = &entry{mode: e.mode, inside: maps.Clone(e.inside)}
		owned[e] = true
	}
	name, rest, deeper := strings.Cut(path, "/")
	if deeper {
		other = e.inside[name].with(rest, other, owned)
	}
	if e.inside[name] = other; other == nil {
		delete(e.inside, name)
	}
	return e
}

// matches does not look into folders.
func (e *entry) matches(other *entry) bool {
	return e != nil && other != nil && e.mode == other.mode && (!e.isFile() || e.size == other.size && e.modified == other.modified) &&
		(e.mode != fs.ModeSymlink || e.origin == other.origin)
}

// create makes the entry at path, a folder without what is in it. A file that is already there is rewritten in place, since a
// waiting process may hold it open. Sockets and pipes are not made again.
func (e *entry) create(path string) error {
	switch {
	case e.mode.IsDir():
		return errors.Join(os.Mkdir(path, 0o700), os.Chmod(path, e.mode.Perm()|0o700))
	case e.mode == fs.ModeSymlink:
		return os.Symlink(e.origin, path)
	case !e.mode.IsRegular():
		return nil
	}
	from, err := openUnpolled(e.origin, os.O_RDONLY)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil // What we cannot read, tests cannot either; and an editor's file may be gone again.
	} else if err != nil {
		return err
	}
	defer from.Close()
	to, err := openUnpolled(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Chmod(e.mode), to.Close(), e.setTime(path))
}

func (e *entry) setTime(path string) error {
	modified := time.Unix(0, e.modified)
	return os.Chtimes(path, modified, modified)
}

// sameContent reports whether other is a small file of its own that could serve as a copy of this one.
func (e *entry) sameContent(other *entry) bool {
	const small = 1 << 20
	if !e.isFile() || !other.isFile() || other.shared || e.size != other.size || e.size > small {
		return false
	}
	ours, err := os.ReadFile(e.origin)
	theirs, otherErr := os.ReadFile(other.origin)
	return err == nil && otherErr == nil && bytes.Equal(ours, theirs)
}

// openUnpolled spares the five system calls in which os.OpenFile learns that a file cannot be polled.
func openUnpolled(path string, flags int) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, flags|syscall.O_CLOEXEC, 0o600)
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		} else if !errors.Is(err, syscall.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

// list returns the names in a folder, in no order. If most is above 0 it stops at that many.
func list(folder string, most int) (names []string, _ error) {
	opened, err := openUnpolled(folder, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	if names, err = opened.Readdirnames(most); errors.Is(err, io.EOF) {
		return nil, nil
	}
	return names, err
}
