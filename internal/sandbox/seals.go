package sandbox

import (
	"hash/fnv"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"
)

// settling outlasts a tick of any file system's clock, within which a second write would not change a file's times.
const settling = 2 * time.Second

// seals vouch that a file is a copy of another, or that a folder has certain names and links in it. One is broken by any change to
// either side, even if its size and time are put back. A box whose copy will not be kept has none.
type seals struct {
	// taken is sorted.
	taken []uint64
	// settled is the time after which an original's change is too recent for a seal.
	settled int64
	mu      sync.Mutex
	made    []uint64
}

func seal(original, made *entry) (sum uint64) {
	for _, part := range [...]uint64{original.inode, uint64(original.changed), made.inode, uint64(made.changed), uint64(made.modified)} {
		sum = (sum ^ part) * 0x9e3779b97f4a7c15
		sum ^= sum >> 32
	}
	return sum
}

// renew reports whether a file or folder has a seal, and keeps that for the next box.
func (s *seals) renew(original, made *entry) bool {
	_, found := slices.BinarySearch(s.taken, seal(original, made))
	if found {
		s.keep(seal(original, made))
	}
	return found
}

func (s *seals) add(original *entry, path string) {
	if s == nil || original.changed > s.settled {
		return
	}
	if made, err := describe(path); err == nil {
		s.keep(seal(original, made))
	}
}

// addFolder sets the folder's time back, so that a change within this tick of the clock shows too.
func (s *seals) addFolder(listing *entry, path string) {
	if os.Chtimes(path, time.Time{}, time.Unix(0, s.settled)) == nil {
		s.add(listing, path)
	}
}

// listingOf stands for a folder's names and links, in the place of an original.
func (b *Box) listingOf(folder *entry) *entry {
	listing, sum := &entry{}, fnv.New64a()
	var line []byte
	for name, e := range folder.inside {
		if line = append(line[:0], name...); e.mode == fs.ModeSymlink {
			line = append(append(line, 0), b.placed(e).origin...)
		}
		sum.Reset()
		_, _ = sum.Write(line)
		listing.inode += seal(&entry{inode: sum.Sum64()}, &entry{}) // A sum does not depend on the order.
	}
	return listing
}

func (s *seals) keep(seal uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.made = append(s.made, seal)
}
