package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/diffcatch/diffcatch/internal/cache"
	"github.com/diffcatch/diffcatch/internal/change"
)

// mostInputs bounds the paths that are kept. Looking at more would take longer than many a run.
const mostInputs = 200_000

// Inputs gathers what the user's code depends on: each path that it opens or asks about, whether that exists or not.
// A path in a copy counts as the one in the working tree.
type Inputs struct {
	mu    sync.Mutex
	found map[cache.Input]bool
	// unknown is set once the code may have depended on something else, such as a server.
	unknown bool
}

// All returns the inputs of the commands that have ended, and whether those are all.
func (in *Inputs) All() (all []cache.Input, complete bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Collect(maps.Keys(in.found)), !in.unknown
}

func (in *Inputs) add(found []cache.Input, unknown bool) {
	if in == nil {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.unknown = in.unknown || unknown || len(in.found) > mostInputs; in.unknown {
		in.found = nil
		return
	}
	if in.found == nil {
		in.found = map[cache.Input]bool{}
	}
	for _, input := range found {
		in.found[input] = true
	}
}

// Depend names files and folders that the tests depend on, but that only diffcatch or a program outside the sandbox reads.
// A folder stands for the list of its entries.
func (b *Box) Depend(paths ...string) {
	if inputs := b.scratch.policy.Inputs; inputs != nil {
		found := make([]cache.Input, len(paths))
		for i, path := range paths {
			found[i] = cache.Input{Path: path, Stamp: cache.StampOf(path)}
		}
		inputs.add(found, false)
	}
}

// provenance tells a supervisor which file outside the scratch folder a path stands for.
type provenance struct {
	Copy, Original, GitDir string
	// Passed has the folders whose content cannot change a result, and Scratch the one that holds every copy.
	Passed  []string
	Scratch string
}

func (b *Box) provenance(c Command) *provenance {
	if b.scratch.policy.Inputs == nil {
		return nil
	}
	p := &provenance{Copy: b.Repo, Original: b.snapshot.Root, GitDir: b.snapshot.GitDir, Scratch: b.scratch.dir}
	p.Passed = append([]string{b.scratch.dir, "/dev", "/proc", "/sys", "/run", "/var/run"}, c.Caches...)
	if own := cache.Folder(); own != "" {
		p.Passed = append(p.Passed, own)
	}
	if compiled := os.Getenv("NODE_COMPILE_CACHE"); compiled != "" {
		p.Passed = append(p.Passed, filepath.Clean(compiled))
	}
	if settings, err := os.UserConfigDir(); err == nil {
		p.Passed = append(p.Passed, filepath.Join(settings, "go", "telemetry"))
	}
	return p
}

// IsDerived reports whether a path is in a folder that a tool keeps for itself, and that cannot change a result.
func IsDerived(path string) bool {
	above := ""
	for name := range strings.SplitSeq(path, "/") {
		if name == derivedFolder || name == change.StateFolder || slices.Contains(toolCaches, name) || above == packagesFolder && slices.Contains(packageCaches, name) {
			return true
		}
		above = name
	}
	return false
}

// origin returns "" for a path that is no input. Dots are left in it, since what they mean depends on links.
func (p *provenance) origin(path string) string {
	under := func(folder string) (string, bool) {
		rest, found := strings.CutPrefix(path, folder)
		return rest, found && (rest == "" || rest[0] == '/')
	}
	if rest, ok := under(p.Copy + "/.git"); ok {
		return p.GitDir + rest
	}
	if rest, ok := under(p.Copy); ok {
		path = p.Original + rest
	} else if _, own := under(p.Original); !own && slices.ContainsFunc(p.Passed, func(folder string) bool { _, ok := under(folder); return ok }) {
		return ""
	}
	if IsDerived(path) {
		return ""
	}
	return path
}

// isAbove reports whether a folder lies above the copies or the working tree. Bundlers list all of those, and their entries
// come and go.
func (p *provenance) isAbove(path string) bool {
	folder := strings.TrimSuffix(path, "/") + "/"
	return strings.HasPrefix(p.Scratch, folder) || strings.HasPrefix(p.Original, folder)
}

// reader is a supervisor's record of the inputs that it has yet to tell of.
type reader struct {
	*provenance
	mu sync.Mutex
	// seen maps each path, as it was named, to whether it has been opened.
	seen    map[string]bool
	fresh   []cache.Input
	unknown bool
}

// note stamps a path when it is first used. A folder's entries count only if it is opened.
func (r *reader) note(path string, opened bool) {
	if !r.isNews(path, opened) {
		return
	}
	if path = r.origin(path); path == "" {
		return
	}
	// The lock cannot be held here, since the supervisor's own calls are watched too.
	stamp := cache.StampOf(path)
	if !opened || r.isAbove(path) {
		stamp = stamp.Unlisted()
	}
	r.keep(cache.Input{Path: path, Stamp: stamp})
}

func (r *reader) keep(input cache.Input) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fresh = append(r.fresh, input)
}

func (r *reader) isNews(path string, opened bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if wasOpened, seen := r.seen[path]; seen && (wasOpened || !opened) || r.unknown {
		return false
	}
	r.seen[path], r.unknown = opened, len(r.seen) > 2*mostInputs
	return true
}

// noteProgramFolders stands in for a watch on the starting of programs, which would stop the supervisor itself.
func (r *reader) noteProgramFolders(searchPath string) {
	if r == nil {
		return
	}
	for _, folder := range filepath.SplitList(searchPath) {
		if filepath.IsAbs(folder) {
			r.note(folder, true)
		}
	}
}

func (r *reader) giveUp() {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.unknown = true
	}
}

// report moves what has been noted into the notice of a command's end.
func (r *reader) report(end *notice) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		end.Inputs, end.UnknownInputs, r.fresh = r.fresh, r.unknown, nil
	}
}
