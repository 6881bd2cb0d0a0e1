// Package sandbox makes scratch copies of a repository and runs the user's code in them, confined and capped.
// It is the only starter of that code.
package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
)

// Policy says what the user's code may do.
type Policy struct {
	// Unconfined lifts the limit on where it may write. The other limits stay.
	Unconfined bool
	// Afresh has every copy made anew, and none kept for a later run.
	Afresh bool
	// AllowWrite lists absolute paths that it may write to, besides its copy and the temp and cache folders.
	AllowWrite []string
	// Memory caps the resident bytes of one process tree.
	Memory int64
	// Network, if set, learns which local services the code uses, for the guarded form of the policy.
	Network *Network
	// Inputs, if set, learns which files the code depends on.
	Inputs *Inputs

	guarded bool
}

// Scratch is one run's folder of copies. It is removed even if diffcatch is killed.
type Scratch struct {
	dir      string
	snapshot change.Snapshot
	policy   Policy
	writable []string
	lock     *os.File
	janitor  *janitor
	boxes    atomic.Int32
	opened   time.Time
	ready    func() error
	layouts  layouts
	shelf    *shelf
	room     *room
	// bulky counts the large copies in the folder.
	bulky atomic.Int32
}

// Open prepares for copies of snapshot. The folder is claimed when it is first needed.
func Open(snapshot change.Snapshot, policy Policy) (*Scratch, error) {
	s := &Scratch{snapshot: snapshot, policy: policy, opened: time.Now(), shelf: shelfFor(snapshot, policy)}
	if !policy.Unconfined {
		if err := confinementAvailable(); err != nil {
			return nil, err
		}
	}
	s.ready = sync.OnceValue(s.prepare)
	return s, nil
}

func (s *Scratch) prepare() error {
	if err := s.claim(scratchParent(s.snapshot.Root)); err != nil {
		return fmt.Errorf("making a scratch folder: %w", err)
	}
	janitor, err := startJanitor(s.dir, s.lock)
	if err != nil {
		return errors.Join(err, os.Remove(s.dir), s.lock.Close())
	}
	s.janitor, s.writable, s.room = janitor, writablePaths(s.snapshot.Repository, s.policy), watchRoom(s.dir)
	return nil
}

// Edited returns the snapshot as it would be after edits. It can be used until the folder is closed.
func (s *Scratch) Edited(edits change.Edits) (change.Snapshot, error) {
	if len(edits) == 0 {
		return s.snapshot, nil
	} else if err := s.ready(); err != nil {
		return s.snapshot, err
	}
	folder, err := os.MkdirTemp(s.dir, "edits")
	if err != nil {
		return s.snapshot, err
	}
	return s.snapshot.With(edits, folder)
}

// Close removes the folder, or leaves that to the janitor if it would take long. Every process in it must have been stopped.
func (s *Scratch) Close() error {
	if s.janitor == nil {
		return nil
	}
	s.room.close()
	if s.shelf != nil && s.shelf.thin(s.dir) || s.bulky.Load() > 0 {
		go s.janitor.cmd.Wait() //nolint:errcheck // The next run to claim the folder removes what is left.
		return errors.Join(s.janitor.leash.Close(), s.lock.Close())
	}
	err := removeTree(s.dir)
	s.janitor.dismiss()
	return errors.Join(err, s.lock.Close())
}

// scratchParent is the temp folder, unless that lies in the repository or leaves no room for a socket's path.
func scratchParent(repository string) string {
	const longest = 64
	dir, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil || !filepath.IsAbs(dir) || len(dir) > longest || inside(dir, repository) {
		dir, _ = filepath.EvalSymlinks("/tmp")
	}
	return dir
}

// claim takes the first numbered folder that no live run has locked. A run that a power cut ended thus has its
// files, and the databases named after them, replaced by the next.
func (s *Scratch) claim(parent string) error {
	for slot := 0; ; slot++ {
		dir := filepath.Join(parent, fmt.Sprintf("diffcatch-%d-%d", os.Getuid(), slot))
		if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		lock, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
		if err != nil {
			continue
		}
		if !lockOwn(lock) {
			_ = lock.Close()
			continue
		}
		s.dir, s.lock = dir, lock
		stale, err := lock.Readdirnames(-1)
		for _, name := range stale {
			err = errors.Join(err, removeTree(filepath.Join(dir, name)))
		}
		return err
	}
}

func lockOwn(folder *os.File) bool {
	if syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return false
	}
	opened, err := folder.Stat()
	if err != nil {
		return false
	}
	// Its last holder may have removed it between our opening and locking it.
	named, err := os.Lstat(folder.Name())
	return err == nil && os.SameFile(opened, named) && int(opened.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}

// removeTree also removes folders that a test made read-only.
func removeTree(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}

// inside reports whether the absolute path is folder or lies under it.
func inside(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
