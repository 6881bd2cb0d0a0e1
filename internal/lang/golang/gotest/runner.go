// Package gotest runs a project's Go tests against mutants.
//
// Each package's tests are built once, with probes and with every mutant behind a switch, so that a trial is one start
// of a process. A mutant that no switch can hold gets a build of its own.
package gotest

import (
	"cmp"
	_ "embed"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/golang/toolchain"
	"github.com/diffcatch/diffcatch/internal/lang/isolated"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Origin is the package that a target is part of.
type Origin struct {
	Module  *toolchain.Module
	Listed  *toolchain.Package
	Checked *mutate.Package
}

// Suite is what all of a project's workers have in common.
type Suite struct {
	project lang.Project
	modules []*toolchain.Module
	targets lang.Targets
	// files has each target's origin and instrumented forms, by path.
	files map[string]instrumented
	slots probe.Table
	// ownGroups are those of modules, and groups has those of the modules that use them too.
	ownGroups []*group
	groups    func() ([]*group, error)
	// reaching maps a package to the function that tells, once, whether it may lead tests to a target.
	reaching sync.Map
}

type instrumented struct {
	Origin
	mutate.Instrumented
}

// Modules are those whose tests count.
type Modules struct {
	// Own are those of the targets.
	Own []*toolchain.Module
	// Others opens the rest, once their tests are needed. It maps the folder of each that cannot be opened to the cause.
	Others func() (opened []*toolchain.Module, refused map[string]string, _ error)
}

// NewSuite instruments targets, whose origins are given by path, for the tests of some modules.
func NewSuite(project lang.Project, modules Modules, targets lang.Targets, origins map[string]Origin) *Suite {
	s := &Suite{project: project, modules: modules.Own, targets: targets, files: map[string]instrumented{}, slots: probe.Table{{}}}
	for _, t := range targets {
		s.files[t.Path] = instrumented{origins[t.Path], origins[t.Path].Checked.Instrument(t, &s.slots)}
	}
	s.ownGroups = s.withGroupsOf(nil, modules.Own)
	s.groups = sync.OnceValues(func() ([]*group, error) {
		opened, refused, err := modules.Others()
		groups := s.withGroupsOf(slices.Clone(s.ownGroups), opened)
		// Their tests fail with a mutant or without, and so are listed as any others that do.
		for _, folder := range slices.Sorted(maps.Keys(refused)) {
			groups = append(groups, &group{Package: &toolchain.Package{}, test: groupTest(folder, filepath.Join(folder, "go.mod")), fault: refused[folder]})
		}
		return groups, err
	})
	return s
}

// withGroupsOf puts the nearest to the change first.
func (s *Suite) withGroupsOf(groups []*group, modules []*toolchain.Module) []*group {
	for _, m := range modules {
		for _, p := range m.Packages {
			if len(p.TestFiles()) > 0 && !slices.ContainsFunc(groups, func(g *group) bool { return g.Dir == p.Dir }) {
				groups = append(groups, s.newGroup(m, p))
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(a.distance, b.distance) })
	return groups
}

// groupIn returns the group in a folder, or nil. It opens the other modules only if it has to.
func (s *Suite) groupIn(folder string) (*group, error) {
	key := groupTest(filepath.Clean(folder), "").Key
	isIt := func(g *group) bool { return g.test.Key == key }
	if at := slices.IndexFunc(s.ownGroups, isIt); at >= 0 {
		return s.ownGroups[at], nil
	}
	groups, err := s.groups()
	if at := slices.IndexFunc(groups, isIt); at >= 0 {
		return groups[at], err
	}
	return nil, err
}

// Runner runs the tests as `go test` would.
func (s *Suite) Runner() lang.Runner {
	return &isolated.Runner{NewDriver: func(box *sandbox.Box) (isolated.Driver, error) {
		d, err := s.newDriver(box)
		box.Expect(sandbox.Command{Caches: d.caches, Watch: true})
		return d, err
	}}
}

// relative turns a path in the working tree into one that counts from the repository's root.
func (s *Suite) relative(path string) string {
	relative, _ := filepath.Rel(s.project.Snapshot.Root, path)
	return relative
}

// atStart is the reach of starting a program that has some of the targets in it.
func (s *Suite) atStart(paths []string) (reach lang.Reach) {
	for _, path := range paths {
		reach.Add(lang.Reach{Executed: s.files[path].AtStart, Infected: s.files[path].AtStart})
	}
	return reach
}

// instrumentation is the targets in one of their forms, with the shim beside them.
func (s *Suite) instrumentation(form func(mutate.Instrumented) []byte) lang.Sources {
	sources := lang.Sources{}
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		file := s.files[path]
		sources[path], sources[filepath.Join(filepath.Dir(path), shimName+".go")] = form(file.Instrumented), shimIn(file.Listed.Name)
	}
	return sources
}

// shimName sorts first, so that the switch is set before any other variable of the package.
const shimName = "0diffcatch"

//go:embed shim/shim.go
var shim string

func shimIn(name string) []byte {
	_, code, _ := strings.Cut(shim, "\npackage shim\n")
	return []byte("package " + name + "\n" + code)
}
