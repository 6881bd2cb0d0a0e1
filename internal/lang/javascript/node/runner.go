// Package node runs a project's JavaScript and TypeScript tests against mutants.
//
// For Vitest and Jest, each worker keeps a host: the project's own runner, started once, with a shim that runs one test
// file at a time on request. A mutant is written to disk as it is, and goes through the project's own transforms.
package node

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/command"
	"github.com/diffcatch/diffcatch/internal/lang/isolated"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Framework is a test runner that has a shim.
type Framework string

// The frameworks. Any other is run by its command.
const (
	Vitest Framework = "vitest"
	Jest   Framework = "jest"
	Other  Framework = ""
)

// Suite is the tests that one command runs in one folder.
type Suite struct {
	// Dir counts from the repository's root.
	Dir       string
	Framework Framework
	// Command is the public command. Node holds options for node itself, and Args those for the framework.
	Command    command.Command
	Node, Args []string
	// Build is the part of Command, if any, that comes before the tests and may refuse a mutant.
	Build command.Command
	// Unbuilt is the suite without its Build, if that leaves a framework that has a shim.
	Unbuilt *Suite
	// Files lists the files that look like its tests.
	Files []string
}

// suite is a Suite with what has been learned of it.
type suite struct {
	Suite
	// byCommand is set once the framework turns out not to be as the shim expects.
	byCommand atomic.Bool
	// settingUp keeps global set-ups apart. If one uses something shared, owner alone runs the suite from then on.
	settingUp sync.Mutex
	owner     atomic.Pointer[driver]
	// inHost holds the paths of the targets that the configuration or a global set-up loads.
	inHost sync.Map
}

// runner is what all of a project's workers have in common.
type runner struct {
	project lang.Project
	suites  []*suite
	targets lang.Targets
	// slots starts with one for each target being read, and then one for each being loaded.
	slots  probe.Table
	probed [][]byte
	// staging is set if its drivers serve stages.
	staging bool
	// groups maps a key to its *group.
	groups sync.Map
	// hardy holds the ids of the mutants that have passed a file in a used worker. They will likely pass the next, and need a clean one.
	hardy sync.Map
	// parses has each target's check of a mutant's syntax, by path.
	parses map[string]func(*mutant.Mutant) bool
}

// NewRunner instruments targets. A test file is run by the suites of the first folder that has it.
func NewRunner(project lang.Project, suites []Suite, targets lang.Targets) lang.Runner {
	r := newRunner(project, suites, targets)
	for i, t := range targets {
		r.slots[i].Read = targets[i : i+1].IDs()
		r.probed = append(r.probed, fmt.Appendf(mutate.Probe(t, &r.slots), "\n;%s(%d);\n", mutate.ProbeName, r.loadSlot(i)))
		r.parses[t.Path] = mutate.SyntaxCheck(t.Path, t.Source)
	}
	return &isolated.Runner{NewDriver: func(box *sandbox.Box) (isolated.Driver, error) { return r.newDriver(box) }}
}

func newRunner(project lang.Project, suites []Suite, targets lang.Targets) *runner {
	r := &runner{project: project, targets: targets, slots: make(probe.Table, 2*len(targets)), parses: map[string]func(*mutant.Mutant) bool{}}
	for _, s := range suites {
		r.suites = append(r.suites, &suite{Suite: s})
		r.suites[len(r.suites)-1].byCommand.Store(s.Framework == Other)
	}
	return r
}

func (r *runner) loadSlot(target int) int { return len(r.targets) + target }

//go:embed shim/probe.js
var probeFunction string

// probedFor returns the targets with probes that report to a sheet.
func (r *runner) probedFor(sheet *probe.Sheet) lang.Sources {
	path, _ := json.Marshal(sheet.Name())
	function := strings.Replace(probeFunction, `"SHEET"`, string(path), 1)
	sources := r.targets.Plain()
	for i, probed := range r.probed {
		sources[r.targets[i].Path] = slices.Concat(probed, []byte(function))
	}
	return sources
}
