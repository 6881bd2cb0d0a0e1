package cache

import (
	"time"

	"golang.org/x/sys/unix"
)

// Stamp stands for the state of a file or folder. Any write gives it another, which it has never had before.
// The zero Stamp is that of a path that leads nowhere.
type Stamp struct {
	Mode  uint32
	Inode uint64
	Size  int64
	// Changed is the time of its last change of any kind, which no program can set back, in nanoseconds.
	Changed int64
}

// StampOf follows links.
func StampOf(path string) Stamp {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return Stamp{}
	}
	return Stamp{Mode: uint32(info.Mode), Inode: info.Ino, Size: info.Size, Changed: info.Ctim.Nano()} //nolint:unconvert // It is narrower on macOS.
}

// IsFolder reports whether the path led to one.
func (s Stamp) IsFolder() bool { return s.Mode&unix.S_IFMT == unix.S_IFDIR }

// Unlisted leaves out of a folder's stamp all that its entries can change.
func (s Stamp) Unlisted() Stamp {
	if s.IsFolder() {
		return Stamp{Mode: s.Mode}
	}
	return s
}

// SettledBy reports whether the last change came so long before a moment that any later one must get another time.
func (s Stamp) SettledBy(moment time.Time) bool {
	tick := 10 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 { // Some file systems count in seconds, and FAT in twos.
		tick = 2 * time.Second
	}
	return s.Changed < moment.Add(-tick).UnixNano()
}

// Input is a path that something depends on, as it was then.
type Input struct {
	Path  string
	Stamp Stamp
}

// Holds reports whether the path is still as it was.
func (i Input) Holds() bool {
	now := StampOf(i.Path)
	return now == i.Stamp || now.Unlisted() == i.Stamp
}
