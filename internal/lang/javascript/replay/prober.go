// Package replay is the JavaScript side of the prober. It records the calls that tests make, and runs probes inside
// the project's own Vitest or Jest, each batch in the place of an existing test file.
package replay

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/catalog"
	runner "github.com/diffcatch/diffcatch/internal/lang/javascript/node"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/scene"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/write"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Setting is the code to be probed, and what stands around it.
type Setting struct {
	Project lang.Project
	Suites  []runner.Suite
	Targets lang.Targets
	// Tests are known or likely to reach the targets, the best first. Sources are the files that are not tests.
	Tests, Sources []string
	TestFileFor    func(test, source string) bool
}

// Prober implements lang.Prober.
type Prober struct {
	*write.Writer
	Setting
	project *outline.Project
	index   *catalog.Index
	stages  runner.Stages
	tracer  tracer
	traced  lang.Sources

	// mutex guards the rest, which all replayers add to.
	mutex   sync.Mutex
	catalog *catalog.Catalog
	files   map[string]*scene.File
	// times has the time of each scene that was recorded.
	times           map[string]time.Duration
	promised, threw map[string]bool
	// strays look like tests, but are none to the runner.
	strays map[string]bool
	// runs counts how often each scene's probe has been run on unmutated code.
	runs map[string]int
}

const mostTestFiles = 24

var declaresTest = lazy.Regexp(`\b(it|test|describe)(\.\w+)*\(`)

// New returns errors.ErrUnsupported unless Vitest or Jest runs some test.
func New(s Setting) (*Prober, error) {
	p := &Prober{
		Setting: s, project: outline.Open(s.Project.Snapshot), tracer: tracer{inner: map[int]bool{}}, traced: lang.Sources{},
		files: map[string]*scene.File{}, times: map[string]time.Duration{}, promised: map[string]bool{}, threw: map[string]bool{},
		strays: map[string]bool{}, runs: map[string]int{},
	}
	replaced := slices.Clone(s.Targets)
	if p.Tests = p.chooseTests(); len(p.Tests) == 0 {
		return nil, errors.ErrUnsupported
	}
	for _, test := range p.Tests {
		source, _ := s.Project.Snapshot.Read(test)
		replaced = append(replaced, lang.Target{Path: test, Source: source})
	}
	for _, t := range s.Targets {
		p.traced[t.Path] = p.tracer.trace(t)
	}
	p.index = catalog.NewIndex(s.Project.Snapshot, s.Sources)
	p.catalog, p.stages = catalog.Read(p.project, p.index, s.Targets), runner.NewStages(s.Project, s.Suites, replaced)
	p.Writer = write.New(p.project, p, p.Tests)
	return p, nil
}

// chooseTests adds to the given files those that are named after a target, and a few that stand nearest to one.
func (p *Prober) chooseTests() (chosen []string) {
	const fewest = 3
	var all []string
	for _, s := range p.Suites {
		if s.Framework != runner.Other {
			all = append(all, s.Files...)
		}
	}
	add := func(file string) {
		if len(chosen) < mostTestFiles && slices.Contains(all, file) && !slices.Contains(chosen, file) && !strings.Contains(file, ".test-d.") {
			if source, _ := p.Project.Snapshot.Read(file); declaresTest.Match(source) {
				chosen = append(chosen, file)
			}
		}
	}
	for _, file := range p.Tests {
		add(file)
	}
	for _, source := range p.Targets.Paths() {
		for _, file := range all {
			if p.TestFileFor(file, source) {
				add(file)
			}
		}
	}
	for _, source := range p.Targets.Paths() {
		for _, file := range slices.SortedStableFunc(slices.Values(all), nearestTo(source)) {
			if len(chosen) < fewest {
				add(file)
			}
		}
	}
	return chosen
}

// nearestTo orders files by the depth of the folder that they share with one.
func nearestTo(file string) func(a, b string) int {
	folders := change.Upwards(file, ".")
	distance := func(other string) int {
		return slices.IndexFunc(folders, func(folder string) bool { return change.Within(other, folder) })
	}
	return func(a, b string) int { return cmp.Compare(distance(a), distance(b)) }
}

// modelsFor lists the test files whose set-up may suit a source file, the best first.
func (p *Prober) modelsFor(source string) []string {
	return slices.SortedStableFunc(slices.Values(p.Tests), func(a, b string) int {
		rank := func(test string) int {
			return map[bool]int{false: 2}[p.project.PackageOf(test) == p.project.PackageOf(source)] + map[bool]int{false: 1}[p.TestFileFor(test, source)]
		}
		return cmp.Compare(rank(a), rank(b))
	})
}

// Replayer implements lang.Prober.
func (p *Prober) Replayer(box *sandbox.Box) (lang.Replayer, error) {
	stage, err := p.stages.In(box)
	return &replayer{Prober: p, stage: stage}, err
}

// ModelFor implements write.Knowledge.
func (p *Prober) ModelFor(source string) string {
	defer p.lock()()
	models := p.modelsFor(source)
	return models[max(0, slices.IndexFunc(models, func(file string) bool { return !p.strays[file] }))]
}

func (p *Prober) lock() (unlock func()) {
	p.mutex.Lock()
	return p.mutex.Unlock
}

// Scenes implements write.Knowledge.
func (p *Prober) Scenes(file string) *scene.File {
	defer p.lock()()
	if p.files[file] == nil {
		p.files[file] = scene.Read(p.project.Module(file))
	}
	return p.files[file]
}

// Class implements write.Knowledge.
func (p *Prober) Class(name string) (outline.Symbol, bool) {
	defer p.lock()()
	return p.catalog.Class(name)
}

// Param implements write.Knowledge.
func (p *Prober) Param(call *value.Value, item int) (value.Param, bool) {
	defer p.lock()()
	param, _ := p.catalog.ParamFor(call, item)
	return param, p.catalog.Fits(call.Items[item], param)
}

// Promises implements write.Knowledge.
func (p *Prober) Promises(callee string) (promises, throws bool) {
	defer p.lock()()
	return p.promised[callee], p.threw[callee]
}

// MakesObject implements write.Knowledge.
func (p *Prober) MakesObject(call *value.Value) bool {
	defer p.lock()()
	callable, _ := p.catalog.Callable(call)
	return callable.Result != ""
}
