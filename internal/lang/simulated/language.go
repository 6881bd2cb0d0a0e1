package simulated

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Marker is the name of the file that stands in a project's root.
const Marker = "sim.toml"

// Language implements lang.Language. Its zero value reads each project from its snapshot.
type Language struct {
	// Files, if set, stands for what is on disk.
	Files lang.Sources
	// Instant has tests report their time without taking it, for use with a real clock.
	Instant bool
	// Trouble, if set, is asked at the start of each call to a worker. An error is that call's answer.
	Trouble func() error
	// Log, if set, gets a line for each run, one at a time. It names the tests that were started:
	//
	//	survey: one two
	//	survey the suite fresh plain: one two three
	//	try a: one
	//	try a on the suite: one two
	//	control on code_test.sim: one two three
	//	branch a: two
	//	collision: one
	Log func(line string)

	mu sync.Mutex
	// runs counts those of each flaky test.
	runs map[string]int
	// sharers counts the tests that are using the server.
	sharers atomic.Int32
}

// Extensions implements lang.Language.
func (*Language) Extensions() []string { return []string{".sim"} }

// Markers implements lang.Language.
func (*Language) Markers() []string { return []string{Marker} }

// Habits implements lang.Language.
func (*Language) Habits() lang.Habits { return lang.Habits{} }

// Root implements lang.Language.
func (*Language) Root(snapshot change.Snapshot, scope, file string) string {
	for _, folder := range change.Upwards(path.Dir(file), scope) {
		if slices.Contains(snapshot.Files, path.Join(folder, Marker)) {
			return folder
		}
	}
	return scope
}

// Open implements lang.Language.
func (l *Language) Open(project lang.Project) lang.Codebase {
	files := l.Files
	if files == nil {
		files = lang.Sources{}
		for _, name := range project.Snapshot.Files {
			if path.Ext(name) == ".sim" && change.Within(name, project.Root) {
				files[name], _ = project.Snapshot.Read(name)
			}
		}
	}
	return &codebase{language: l, model: parse(files)}
}

func (l *Language) log(what string, ran []string) {
	if l.Log != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.Log(strings.TrimSpace(what + ": " + strings.Join(ran, " ")))
	}
}

// failsByChance takes the next letter of a flaky test's pattern.
func (l *Language) failsByChance(key, pattern string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.runs == nil {
		l.runs = map[string]int{}
	}
	l.runs[key]++
	return l.runs[key] <= len(pattern) && pattern[l.runs[key]-1] == 'f'
}

type codebase struct {
	// Codebase is nil: only what a score needs is simulated.
	lang.Codebase
	language *Language
	model    *model
}

func (*codebase) IsTest(path string) bool { return isTest(path) }

func (*codebase) TestFileFor(test, source string) bool {
	return strings.TrimSuffix(test, "_test.sim")+".sim" == source
}

func (*codebase) Scan(ctx context.Context, files []lang.Changed) ([]mutant.Mutant, []lang.Gap, error) {
	return lang.ScanEach(ctx, files, scan)
}

func (c *codebase) Runner(_ context.Context, targets lang.Targets) (lang.Runner, error) {
	w := &worker{Language: c.language, model: c.model, targets: targets, probed: map[string]bool{}}
	for _, id := range targets.IDs() {
		w.probed[id] = true
	}
	return w, nil
}

// Worker implements lang.Runner. A worker keeps no state, so one serves for all, and the box may be nil.
func (w *worker) Worker(*sandbox.Box) (lang.Worker, error) { return w, nil }
