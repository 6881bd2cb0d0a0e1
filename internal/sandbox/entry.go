package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// entry is enough to tell whether a file, folder or link has changed, and to make it again.
type entry struct {
	mode     fs.FileMode
	size     int64
	modified time.Time
	// origin is a link's target, or where a file's content is to be had.
	origin string
}

func describe(path string) (entry, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return entry{}, err
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(path)
		return entry{mode: fs.ModeSymlink, origin: target}, err
	case info.Mode().IsRegular():
		return entry{mode: info.Mode().Perm(), size: info.Size(), modified: info.ModTime(), origin: path}, nil
	}
	return entry{mode: info.Mode().Type() | info.Mode().Perm()}, nil
}

func (e entry) matches(other entry) bool {
	return e.mode == other.mode && e.size == other.size && e.modified.Equal(other.modified) &&
		(e.mode != fs.ModeSymlink || e.origin == other.origin)
}

// create makes the entry at path. A file that is already there is rewritten in place, since a waiting process may
// hold it open. Sockets and pipes are not made again.
func (e entry) create(path string) error {
	switch {
	case e.mode.IsDir():
		return errors.Join(os.Mkdir(path, 0o700), os.Chmod(path, e.mode.Perm()|0o700))
	case e.mode == fs.ModeSymlink:
		return os.Symlink(e.origin, path)
	case !e.mode.IsRegular():
		return nil
	}
	from, err := os.Open(e.origin)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil // What we cannot read, tests cannot either; and an editor's file may be gone again.
	} else if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Chmod(e.mode), to.Close(), os.Chtimes(path, e.modified, e.modified))
}
