package sandbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/change"
)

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
	// current is the checkpoint that the tree matches, unless the watcher says otherwise.
	current *Checkpoint
	// tempWatch is the watcher's number for Temp, and keepsTemp is set if current has anything in there.
	tempWatch int
	keepsTemp bool
	overlay   overlay
	contact   *os.File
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
	dir := filepath.Join(s.dir, strconv.Itoa(int(s.boxes.Add(1))))
	tree := filepath.Join(dir, "tree")
	sum := sha256.Sum256([]byte(dir))
	b := &Box{
		Name: fmt.Sprintf("dc%x", sum[:3]), Private: filepath.Join(dir, "own"),
		// The copy keeps the repository's name, which some projects import it by.
		Repo: filepath.Join(tree, "repo", filepath.Base(s.snapshot.Root)), Temp: filepath.Join(tree, "tmp"),
		Pristine: &Checkpoint{map[string]entry{}}, exempt: map[string]bool{}, scratch: s, snapshot: snapshot, dir: dir, tree: tree,
	}
	err := errors.Join(os.MkdirAll(b.Private, 0o700), os.Mkdir(tree, 0o700))
	if err == nil {
		err = b.fill()
	}
	if err == nil {
		b.contact, err = os.Create(b.contactFile())
	}
	if err != nil {
		return nil, fmt.Errorf("copying the repository to %s: %w", dir, err)
	}
	b.current, b.watcher = b.Pristine, newWatcher()
	b.watch()
	return b, nil
}

// Close releases all but the box's files, which go with the scratch folder. Its processes must have been stopped.
func (b *Box) Close() {
	b.watcher.close()
	_ = b.contact.Close()
	for _, s := range b.idle {
		s.dismiss()
	}
}

// Bounds on the ignored files that are copied, so that tests can write to them. Larger ones are linked.
const (
	extraEntries, allExtraEntries = 500, 5000
	extraBytes, allExtraBytes     = 32 << 20, 128 << 20
)

func (b *Box) fill() error {
	snapshot := b.snapshot
	plan := b.Pristine.entries
	add := func(name string, e entry) {
		name = filepath.Join(b.Repo[len(b.tree)+1:], name)
		plan[name] = e
		for name = filepath.Dir(name); name != "." && plan[name].mode == 0; name = filepath.Dir(name) {
			plan[name] = entry{mode: fs.ModeDir | 0o755}
		}
	}
	plan[filepath.Base(b.Temp)] = entry{mode: fs.ModeDir | 0o700}
	add(".git", entry{mode: fs.ModeSymlink, origin: snapshot.GitDir})
	for _, name := range snapshot.Files {
		if e, ok := b.describeOriginal(name); ok {
			add(name, e)
		}
	}
	entriesLeft, bytesLeft := allExtraEntries, int64(allExtraBytes)
	for _, name := range snapshot.Extras {
		if slices.Contains(toolCaches, filepath.Base(name)) {
			continue
		}
		if e, _ := describe(filepath.Join(snapshot.Root, name)); e.mode.IsDir() && filepath.Base(name) == packagesFolder {
			b.linkPackages(name, add)
			b.Exempt(name)
			continue
		}
		mostEntries, mostBytes := min(entriesLeft, extraEntries), min(bytesLeft, extraBytes)
		if slices.Contains(buildFolders, filepath.Base(name)) && snapshot.HasAny(filepath.Dir(name), "package.json") {
			mostEntries, mostBytes = entriesLeft, bytesLeft
		}
		entries, size, small := b.describeExtra(name, mostEntries, mostBytes)
		if !small && filepath.Base(name) != derivedFolder {
			add(name, entry{mode: fs.ModeSymlink, origin: filepath.Join(snapshot.Root, name)})
			continue
		}
		entriesLeft, bytesLeft = entriesLeft-len(entries), bytesLeft-size
		for name, e := range entries {
			add(name, e)
		}
	}
	return b.create(b.Pristine.names())
}

// buildFolders are where a test script may build a package, and so may use up all of those bounds.
var buildFolders = []string{"dist", "build", "lib", "out"}

// toolCaches would make a run depend on the user's last one, or are of no use to tests.
var toolCaches = []string{".pytest_cache", ".mypy_cache", ".ruff_cache", ".testmondata"}

func (b *Box) describeOriginal(name string) (entry, bool) {
	root := b.snapshot.Root
	path := filepath.Join(root, name)
	e, err := describe(b.snapshot.Where(name))
	if e.mode == fs.ModeSymlink {
		target := e.origin
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		if !inside(target, root) {
			e.origin = target
		} else if filepath.IsAbs(e.origin) {
			e.origin = b.Repo + filepath.Clean(target)[len(root):]
		}
	}
	return e, err == nil && e.mode.Type()&^(fs.ModeDir|fs.ModeSymlink) == 0
}

// describeExtra lists an ignored file or folder, unless it is past the bounds or is an installed environment.
func (b *Box) describeExtra(name string, mostEntries int, mostBytes int64) (entries map[string]entry, size int64, small bool) {
	root := b.snapshot.Root
	for _, sign := range []string{"pyvenv.cfg", "conda-meta"} {
		if _, err := os.Stat(filepath.Join(root, name, sign)); err == nil {
			return nil, 0, false
		}
	}
	entries = map[string]entry{}
	err := filepath.WalkDir(filepath.Join(root, name), func(path string, _ fs.DirEntry, err error) error {
		if e, ok := b.describeOriginal(path[len(root)+1:]); ok {
			entries[path[len(root)+1:]] = e
			size += e.size
		}
		if len(entries) > mostEntries || size > mostBytes || filepath.Base(path) == packagesFolder {
			return fs.ErrInvalid
		}
		return err
	})
	return entries, size, err == nil
}

// create makes the named entries of the pristine tree, folders first.
func (b *Box) create(names []string) error {
	var files errgroup.Group
	files.SetLimit(4)
	for _, name := range names {
		e, path := b.Pristine.entries[name], filepath.Join(b.tree, name)
		if !e.mode.IsDir() {
			files.Go(func() error { return e.create(path) })
		} else if err := e.create(path); err != nil {
			return errors.Join(err, files.Wait())
		}
	}
	return files.Wait()
}
