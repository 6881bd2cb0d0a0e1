package score

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/cache"
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Cache says what a plan may take from earlier runs.
type Cache struct {
	// Store is nil for a run that neither uses nor leaves anything.
	Store *cache.Store
	// Terms has the settings that can change a verdict.
	Terms string
	// OnlyKillers is set if the tests have to run in any case.
	OnlyKillers bool
	// OnlyScores is set if no other work needs the plan's Codebase to have scanned.
	OnlyScores bool
}

// recollection is a memory, held against the project as it is now.
type recollection struct {
	Cache
	name string
	// memory.Last is nil unless it still holds, apart from the added tests.
	memory
	// stored is the Last that was loaded. It stays in the cache unless this run has a better one.
	stored *lastRun
	// changed names the first thing that has changed since then, and so has put an end to Last.
	changed string
	// added has the lines of the tests that are new since then.
	added []change.File

	// now has the state that this run rests on, as of since.
	now   lastRun
	since time.Time
	// unsettled names a file that was changed too late for its stamp to be trusted.
	unsettled string
	sources   map[string]digest
	// scanLater is set while the mutants come from memory, and the Codebase has not seen them.
	scanLater func(context.Context) error
}

func (p *Plan) recall(c Cache, topic string) *recollection {
	const format = 1
	r := &recollection{Cache: c, name: fmt.Sprintf("%d %s %q %q", format, topic, p.Project.Dir(), p.extensions), since: time.Now(), sources: map[string]digest{}}
	if !c.Store.Load(r.name, &r.memory) {
		r.memory = memory{}
	}
	if r.stored = r.Last; c.OnlyKillers {
		r.Last = nil
		return r
	}
	for name, content := range p.Sources {
		r.sources[name] = sha256.Sum256(content)
	}
	r.stampProject(p)
	if r.Last == nil {
		return r
	}
	if r.Last, r.changed = new(*r.stored), r.firstChange(p); r.changed != "" {
		r.Last, r.added = nil, nil
	}
	return r
}

// passingVariables differ from one call to the next in a shell, and the tests get a PWD of their own.
var passingVariables = []string{"_", "OLDPWD", "PWD", "SHLVL"}

func (r *recollection) stampProject(p *Plan) {
	world, snapshot := sha256.New(), p.Project.Snapshot
	r.now.TestFiles = map[string]testFile{}
	program, _ := os.Executable()
	// Tests that read the clock most often go by the date.
	_, _ = fmt.Fprintf(world, "%v %s %q %q %q\n", cache.StampOf(program), r.since.Format(time.DateOnly), r.Terms, p.Project.Command, p.Project.Pytest)
	for _, entry := range slices.Sorted(slices.Values(os.Environ())) {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains(passingVariables, name) {
			_, _ = fmt.Fprintf(world, "%q\n", entry)
		}
	}
	for _, name := range snapshot.Extras {
		if !sandbox.IsDerived(name) {
			_, _ = fmt.Fprintf(world, "ignored %q\n", name)
		}
	}
	markers := p.Language.Markers()
	for _, name := range snapshot.Files {
		stamp := cache.StampOf(snapshot.Where(name))
		if !p.isCode(name) && !slices.Contains(markers, path.Base(name)) {
			// Whether it is there shows in a listing. Its content counts only if the tests use it.
			stamp = cache.Stamp{Mode: stamp.Mode}
		} else if !stamp.SettledBy(r.since) {
			r.unsettled = name
		}
		if p.isCode(name) && change.Within(name, p.Project.Root) && p.Codebase.IsTest(name) {
			r.now.TestFiles[name] = testFile{Stamp: stamp}
		} else {
			_, _ = fmt.Fprintf(world, "%s\x00%d %d %d %d\n", name, stamp.Mode, stamp.Inode, stamp.Size, stamp.Changed)
		}
	}
	r.now.World = digest(world.Sum(nil))
}

func (p *Plan) isCode(name string) bool { return slices.Contains(p.extensions, path.Ext(name)) }

// firstChange returns "" if nothing has changed that the last run rested on, except that tests may have been added.
func (r *recollection) firstChange(p *Plan) string {
	if r.Last.World != r.now.World {
		return "the code, the list of files, a setting, the environment, the date or diffcatch"
	}
	for name := range r.Last.TestFiles {
		if _, stays := r.now.TestFiles[name]; !stays {
			return name
		}
	}
	for name, now := range r.now.TestFiles {
		before, known := r.Last.TestFiles[name]
		if known && before.Stamp == now.Stamp {
			continue
		}
		content, err := p.Project.Snapshot.Read(name)
		if err != nil || known && before.Content == nil {
			return name
		}
		lines, only := addedTests(p.Codebase, name, before.Content, content)
		if !only || len(r.added) == mostOwnFiles {
			return name
		} else if len(lines) > 0 {
			r.added = append(r.added, change.File{Path: name, Lines: change.Lines{Numbers: lines}})
		}
	}
	slices.SortFunc(r.added, func(a, b change.File) int { return strings.Compare(a.Path, b.Path) })
	for _, input := range r.Last.Inputs {
		if !input.Holds() {
			return input.Path
		}
	}
	return ""
}

// scan finds the mutants, or takes them from memory. For Go that saves asking the toolchain.
func (p *Plan) scan(ctx context.Context, files []lang.Changed) ([]mutant.Mutant, []lang.Gap, error) {
	r := p.recollection
	if r == nil {
		return p.Codebase.Scan(ctx, files)
	}
	changed := sha256.New()
	for _, file := range files {
		_, _ = fmt.Fprintf(changed, "%x %#v\n", r.sources[file.Path], file.File)
	}
	of := digest(changed.Sum(nil))
	if r.Last != nil && r.OnlyScores && r.Last.Scan.Of == of {
		r.now.Scan, r.scanLater = r.Last.Scan, func(ctx context.Context) error {
			_, _, err := p.Codebase.Scan(ctx, files)
			return err
		}
		return slices.Clone(r.Last.Scan.Mutants), r.Last.Scan.Gaps, nil
	}
	mutants, gaps, err := p.Codebase.Scan(ctx, files)
	r.now.Scan = lastScan{Of: of, Mutants: slices.Clone(mutants), Gaps: gaps}
	return mutants, gaps, err
}

func (r *recollection) findingFor(m mutant.Mutant) (finding, bool) {
	if r == nil || r.Last == nil {
		return finding{}, false
	}
	f, found := r.Last.Findings[editKey(m, r.sources[m.Path])]
	return f, found
}
