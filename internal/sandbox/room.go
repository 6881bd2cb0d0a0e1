package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/diffcatch/diffcatch/internal/problem"
)

const (
	// leastRoom is enough that a disk which fills and empties again is seen on the way.
	leastRoom = 16 << 20
	// fastestWriting is in bytes a second, and sets how soon a disk can be full.
	fastestWriting = 4 << 30
)

// room watches the disk that holds the copies. On a full one any test may fail, and would seem to have caught its mutant.
type room struct {
	folder  string
	wasFull atomic.Bool
	close   context.CancelFunc
}

func watchRoom(scratch string) *room {
	ctx, cancel := context.WithCancel(context.Background())
	r := &room{folder: filepath.Dir(scratch), close: cancel}
	go func() {
		for spare := r.look(); spare >= 0; spare = r.look() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Millisecond + time.Duration(min(spare/fastestWriting, 1)*float64(time.Second))):
			}
		}
	}()
	return r
}

// look returns the free bytes beyond leastRoom.
func (r *room) look() (spare float64) {
	var disk syscall.Statfs_t
	if syscall.Statfs(r.folder, &disk) != nil || disk.Blocks == 0 {
		return fastestWriting // Some file systems keep no count.
	}
	blocks := disk.Bavail
	if os.Geteuid() == 0 {
		blocks = disk.Bfree
	}
	if spare = float64(blocks)*float64(disk.Bsize) - leastRoom; spare < 0 || disk.Files > 0 && disk.Ffree == 0 {
		r.wasFull.Store(true)
	}
	return spare
}

// CheckRoom returns an error from the moment that the disk has first been full. No result of a test stands after that.
func (s *Scratch) CheckRoom() error {
	if s.room == nil { // Nothing has been put there yet.
		return nil
	}
	if s.room.look(); !s.room.wasFull.Load() {
		return nil
	}
	return problem.New("Free some space, or set TMPDIR to a folder on a larger disk. A test or a mutant that writes without end can fill a small one.",
		"the disk is full: %s has had less than %d MiB free, or no room for another file", s.room.folder, leastRoom>>20)
}
