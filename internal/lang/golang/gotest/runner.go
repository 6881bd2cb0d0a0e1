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
	files  map[string]instrumented
	slots  probe.Table
	groups []*group
}

type instrumented struct {
	Origin
	mutate.Instrumented
}

// NewSuite instruments targets, whose origins are given by path, for the tests of some modules.
func NewSuite(project lang.Project, modules []*toolchain.Module, targets lang.Targets, origins map[string]Origin) *Suite {
	s := &Suite{project: project, modules: modules, targets: targets, files: map[string]instrumented{}, slots: probe.Table{{}}}
	for _, t := range targets {
		s.files[t.Path] = instrumented{origins[t.Path], origins[t.Path].Checked.Instrument(t, &s.slots)}
	}
	for _, m := range modules {
		for _, p := range m.Packages {
			if len(p.TestFiles()) > 0 && !slices.ContainsFunc(s.groups, func(g *group) bool { return g.Dir == p.Dir }) {
				s.groups = append(s.groups, s.newGroup(m, p))
			}
		}
	}
	slices.SortStableFunc(s.groups, func(a, b *group) int { return cmp.Compare(a.distance, b.distance) })
	return s
}

// Runner runs the tests as `go test` would.
func (s *Suite) Runner() lang.Runner {
	return &isolated.Runner{NewDriver: func(box *sandbox.Box) (isolated.Driver, error) { return s.newDriver(box) }}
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
