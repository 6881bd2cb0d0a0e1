package sandbox

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/diffcatch/diffcatch/internal/change"
)

// Making a file costs ten times as much as looking at one. So a large copy is shelved when its box is closed, and the next box
// takes it and mends it. Both are one rename, which only one run can win, and which no kill can leave half done.

const (
	// largeCopy is the number of entries from which that pays.
	largeCopy = 2000
	// The shelf holds at most shelfBytes, and at most this share of the room that is left on its disk.
	shelfBytes, shelfShare = 4 << 30, 10
	shelfLife              = 7 * 24 * time.Hour
	sealsFile              = "seals"
)

// shelf is the folder of kept copies. Each has a name made of its repository's key, a word of its own, and its size.
type shelf struct{ dir, key string }

// shelfFor returns nil if copies of the snapshot are not to be kept.
func shelfFor(snapshot change.Snapshot, policy Policy) *shelf {
	cache, err := os.UserCacheDir()
	if err != nil || policy.Afresh || !snapshot.Lasts() || inside(realPath(cache), snapshot.Root) {
		return nil
	}
	key := sha256.Sum256([]byte(snapshot.Root))
	return &shelf{filepath.Join(cache, "diffcatch-copies"), fmt.Sprintf("%x", key[:8])}
}

type keptCopy struct {
	name  string
	bytes int64
	since time.Time
}

// copies lists the newest first.
func (s *shelf) copies() (all []keptCopy) {
	names, _ := list(s.dir, 0)
	for _, name := range names {
		c := keptCopy{name: name}
		var key, word string
		_, malformed := fmt.Sscanf(strings.ReplaceAll(name, "-", " "), "%s %s %d", &key, &word, &c.bytes)
		if info, err := os.Lstat(filepath.Join(s.dir, name)); err == nil && malformed == nil && info.IsDir() {
			c.since = info.ModTime()
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b keptCopy) int { return b.since.Compare(a.since) })
	return all
}

// take moves a copy of the repository into a box, if there is one, and returns its seals.
func (s *shelf) take(b *Box) []uint64 {
	taken := filepath.Join(b.dir, "taken")
	for _, c := range s.copies() {
		if !strings.HasPrefix(c.name, s.key) || os.Rename(filepath.Join(s.dir, c.name), taken) != nil {
			continue
		}
		_ = os.Rename(filepath.Join(taken, repoFolder), filepath.Join(b.tree, repoFolder))
		content, _ := os.ReadFile(filepath.Join(taken, sealsFile))
		seals := make([]uint64, len(content)/8)
		_, _ = binary.Decode(content, binary.LittleEndian, seals)
		return seals
	}
	return nil
}

// put moves a box's copy to the shelf. That fails if they are on two file systems.
func (s *shelf) put(b *Box) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	} else if b.bytes > s.room() {
		return errors.New("the copy is too large to keep")
	}
	parcel, err := os.MkdirTemp(b.dir, "parcel")
	if err != nil {
		return err
	}
	slices.Sort(b.seals.made)
	content, _ := binary.Append(nil, binary.LittleEndian, b.seals.made)
	if err := errors.Join(os.WriteFile(filepath.Join(parcel, sealsFile), content, 0o600),
		os.Rename(filepath.Join(b.tree, repoFolder), filepath.Join(parcel, repoFolder))); err != nil {
		return err
	}
	return os.Rename(parcel, filepath.Join(s.dir, fmt.Sprintf("%s-%s-%d", s.key, rand.Text(), b.bytes)))
}

func (s *shelf) room() int64 {
	var disk unix.Statfs_t
	_ = unix.Statfs(s.dir, &disk)
	return int64(min(disk.Bavail*uint64(disk.Bsize)/shelfShare, shelfBytes))
}

// thin moves the copies that are too old, or for which there is no room, into a folder that is about to be removed.
func (s *shelf) thin(bin string) (moved bool) {
	room := s.room()
	for _, c := range s.copies() {
		if room -= c.bytes; room < 0 || time.Since(c.since) > shelfLife {
			moved = os.Rename(filepath.Join(s.dir, c.name), filepath.Join(bin, c.name)) == nil || moved
		}
	}
	return moved
}
