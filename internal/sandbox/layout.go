package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
)

// Bounds on the ignored files that are copied, so that tests can write to them. Larger ones are linked.
const (
	extraEntries, allExtraEntries = 500, 5000
	extraBytes, allExtraBytes     = 32 << 20, 128 << 20
)

// buildFolders are where a test script may build a package, and so may use up all of those bounds.
var buildFolders = []string{"dist", "build", "lib", "out"}

// toolCaches would make a run depend on the user's last one, or are of no use to tests.
var toolCaches = []string{".pytest_cache", ".mypy_cache", ".ruff_cache", ".testmondata"}

// layout is what a new copy of a snapshot holds.
type layout struct {
	change.Snapshot
	root *entry
	// packages lists the node_modules folders.
	packages []string
	// entries and bytes are roughly what a copy takes up.
	entries int
	bytes   int64
	begun   time.Time
}

// layouts lets the boxes that are made of one snapshot share a layout.
type layouts struct {
	mu     sync.Mutex
	latest *layout
	key    string
}

func (ls *layouts) of(snapshot change.Snapshot) *layout {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if key := fmt.Sprint(len(snapshot.Files), snapshot.StandIns); key != ls.key {
		ls.latest, ls.key = newLayout(snapshot), key
	}
	return ls.latest
}

func newLayout(snapshot change.Snapshot) *layout {
	l := &layout{Snapshot: snapshot, root: newFolder(0o755), begun: time.Now()}
	l.add(".git", newLink(l.GitDir))
	for i, e := range l.describeFiles() {
		l.add(l.Files[i], e)
	}
	left := allowance{allExtraEntries, allExtraBytes}
	for _, name := range l.Extras {
		l.addExtra(name, &left)
	}
	return l
}

// add passes over a nil entry, and over a name whose folder has become a file or a link.
func (l *layout) add(name string, e *entry) {
	if e == nil {
		return
	}
	folder := l.root
	for above, rest, deeper := strings.Cut(name, "/"); deeper; above, rest, deeper = strings.Cut(name, "/") {
		if folder.inside[above] == nil {
			l.put(folder, above, newFolder(0o755))
		}
		if folder, name = folder.inside[above], rest; !folder.isFolder() {
			return
		}
	}
	if !e.isFolder() || !folder.inside[name].isFolder() {
		l.put(folder, name, e)
	}
}

func (l *layout) put(folder *entry, name string, e *entry) {
	const block = 4 << 10
	folder.inside[name] = e
	l.entries, l.bytes = l.entries+1, l.bytes+(e.size/block+1)*block
}

func (l *layout) describeFiles() []*entry {
	entries, workers := make([]*entry, len(l.Files)), runtime.GOMAXPROCS(0)
	var describing sync.WaitGroup
	for worker := range workers {
		describing.Go(func() {
			for i := len(entries) * worker / workers; i < len(entries)*(worker+1)/workers; i++ {
				entries[i] = l.describe(l.Files[i])
			}
		})
	}
	describing.Wait()
	return entries
}

// describe returns nil for what is gone, or cannot be copied. A link keeps its meaning in the copy.
func (l *layout) describe(name string) *entry {
	e, err := describe(l.Where(name))
	if err != nil || e.mode&fs.ModeIrregular != 0 {
		return nil
	}
	if e.mode == fs.ModeSymlink {
		target := e.origin
		if !filepath.IsAbs(target) {
			target = filepath.Join(l.Root, filepath.Dir(name), target)
		}
		if !inside(target, l.Root) {
			e.origin = target
		} else if filepath.IsAbs(e.origin) {
			e.origin, e.inCopy = filepath.Clean(target)[len(l.Root):], true
		}
	}
	return e
}

// allowance is how much more may be copied.
type allowance struct {
	entries int
	bytes   int64
}

func (l *layout) addExtra(name string, left *allowance) {
	base := filepath.Base(name)
	if slices.Contains(toolCaches, base) {
		return
	}
	if base == packagesFolder && l.describe(name).isFolder() {
		l.packages = append(l.packages, name)
		l.linkPackages(name)
		return
	}
	most := allowance{min(left.entries, extraEntries), min(left.bytes, extraBytes)}
	if slices.Contains(buildFolders, base) && l.HasAny(filepath.Dir(name), "package.json") {
		most = *left
	}
	found := extra{layout: l, left: most}
	found.left.entries--
	if small := found.gather(name); !small && base != derivedFolder {
		l.link(name)
		return
	}
	for i, e := range found.entries {
		l.add(found.names[i], e)
		left.entries, left.bytes = left.entries-1, left.bytes-e.size
	}
}

// link never hides a file of the snapshot, since a mutant that is laid on that would be written to the working tree.
func (l *layout) link(name string) {
	original := filepath.Join(l.Root, name)
	if held := l.root.at(name); held == nil && l.Where(name) != "" {
		l.add(name, newLink(original))
	} else if held.isFolder() {
		inner, _ := list(original, 0)
		for _, child := range inner {
			l.link(name + "/" + child)
		}
	}
}

// extra is an ignored file or folder, as far as it has been looked at.
type extra struct {
	layout  *layout
	left    allowance
	names   []string
	entries []*entry
}

// gather stops, and reports false, as soon as it is past the allowance or finds an installed environment.
func (x *extra) gather(name string) (small bool) {
	if x.left.entries < 0 || filepath.Base(name) == packagesFolder {
		return false
	}
	e := x.layout.describe(name)
	if e == nil {
		return true
	}
	if x.left.bytes -= e.size; x.left.bytes < 0 || len(x.names) == 0 && isEnvironment(filepath.Join(x.layout.Root, name), e) {
		return false
	}
	if x.names, x.entries = append(x.names, name), append(x.entries, e); !e.isFolder() {
		return true
	}
	inner, err := list(filepath.Join(x.layout.Root, name), x.left.entries+1)
	x.left.entries -= len(inner)
	return err == nil && !slices.ContainsFunc(inner, func(child string) bool { return !x.gather(name + "/" + child) })
}

func isEnvironment(path string, e *entry) bool {
	return !e.isFile() && slices.ContainsFunc([]string{"pyvenv.cfg", "conda-meta"}, func(sign string) bool {
		_, err := os.Stat(filepath.Join(path, sign))
		return err == nil
	})
}
