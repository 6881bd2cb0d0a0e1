package sandbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/diffcatch/diffcatch/internal/change"
)

// The two folders of a box's tree.
const repoFolder, tempFolder = "repo", "tmp"

// Box is one worker's copy of the repository, with its own temp folder.
type Box struct {
	// Name is a short word that no other live box on this machine has.
	Name string
	// Repo is the copy's root and Temp the temp folder. Restore resets both, and leaves Private alone.
	Repo, Temp, Private string
	// Pristine is the box as it was made.
	Pristine *Checkpoint
	// Variant, if above 0, gives commands a hash seed of its own, and a time zone with another date.
	Variant int

	scratch  *Scratch
	snapshot change.Snapshot
	dir      string
	// tree holds Repo and Temp. The names in a Checkpoint count from it.
	tree    string
	watcher *watcher
	// current is the checkpoint that the tree matches, but for what the watcher tells. If unsure is set, a failure has left it in any state.
	current *Checkpoint
	unsure  bool
	// large is set for a copy with many entries, and bytes is about what it takes up.
	large   bool
	bytes   int64
	seals   *seals
	overlay overlay
	contact *os.File
	// exempt holds the folders that Restore does not look into.
	exempt map[string]bool
	// staffing guards idle.
	staffing sync.Mutex
	idle     []*supervisor
}

// NewBox makes a copy of the snapshot that the folder was opened for.
func (s *Scratch) NewBox() (*Box, error) { return s.NewBoxOf(s.snapshot) }

// NewBoxOf makes a copy of a snapshot that Edited has returned.
func (s *Scratch) NewBoxOf(snapshot change.Snapshot) (*Box, error) {
	if err := s.ready(); err != nil {
		return nil, err
	}
	dir := filepath.Join(s.dir, strconv.Itoa(int(s.boxes.Add(1))))
	tree := filepath.Join(dir, "tree")
	sum := sha256.Sum256([]byte(dir))
	b := &Box{
		Name: fmt.Sprintf("dc%x", sum[:3]), Private: filepath.Join(dir, "own"),
		// The copy keeps the repository's name, which some projects import it by.
		Repo: filepath.Join(tree, repoFolder, filepath.Base(s.snapshot.Root)), Temp: filepath.Join(tree, tempFolder),
		exempt: map[string]bool{}, watcher: newWatcher(), scratch: s, snapshot: snapshot, dir: dir, tree: tree,
	}
	err := errors.Join(os.MkdirAll(b.Private, 0o700), os.Mkdir(tree, 0o700))
	if err == nil {
		err = b.fill(s.layouts.of(snapshot))
	}
	if err == nil {
		b.contact, err = os.Create(b.contactFile())
	}
	if err != nil {
		b.watcher.close()
		return nil, fmt.Errorf("copying the repository to %s: %w", dir, err)
	}
	return b, nil
}

func (b *Box) fill(l *layout) error {
	holder, root := newFolder(0o755), newFolder(0o700)
	holder.inside[filepath.Base(b.Repo)] = l.root
	root.inside[repoFolder], root.inside[tempFolder] = holder, newFolder(0o700)
	b.Pristine = &Checkpoint{root}
	b.current, b.large, b.bytes = b.Pristine, l.entries >= largeCopy, l.bytes
	for _, folder := range l.packages {
		b.Exempt(folder)
	}
	if b.large {
		b.scratch.bulky.Add(1)
	}
	if b.large && b.scratch.shelf != nil {
		b.seals = &seals{taken: b.scratch.shelf.take(b), settled: l.begun.Add(-settling).UnixNano()}
	}
	err := b.mend([]string{repoFolder, tempFolder}, b.Pristine, true)
	b.watcher.add(b.tree)
	b.watcher.drain(func(string, string) {})
	return err
}

// Close releases the box. Its files go with the scratch folder, but for a large copy, which is kept for the next box.
// Its processes must have been stopped.
func (b *Box) Close() {
	if b.seals != nil && b.Restore(b.Pristine, nil) == nil && b.scratch.shelf.put(b) == nil {
		b.scratch.bulky.Add(-1)
	}
	b.seals = nil
	b.watcher.close()
	_ = b.contact.Close()
	for _, s := range b.idle {
		s.dismiss()
	}
}
