// Package pytest runs a project's tests against mutants, by driving a shim inside pytest.
//
// Each worker starts pytest once and stops it before the project is imported. A fork of that process collects
// tests and stops again, as a session. A mutant then takes the cheapest route that is sure to load it:
// swapped into a fork of a session, imported from disk by a fork of the first process, or in a fresh process.
package pytest

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/lang/python/mutate"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Runner holds what all of a project's workers have in common.
type Runner struct {
	project        lang.Project
	commands       []Command
	commandChecked sync.Once
	commandFault   error
	originals      lang.Targets
	targets        []target
	byPath         map[string]int
	// functions lists, unmutated, each function with a mutant in it.
	functions []function
	// slots says what each byte of shared memory stands for.
	slots probe.Table
	// shapesDatabase holds the ids of mutants that were seen to take part in building a test database.
	shapesDatabase sync.Map
	sawMigration   atomic.Bool
	// actsAtImport holds the ids of mutants that make a difference while the whole suite is collected.
	actsAtImport sync.Map
	// startsSlowFixture holds the keys of tests that were the first to need a slow session fixture.
	startsSlowFixture sync.Map
}

type target struct {
	lang.Target
	*mutate.File
}

// NewRunner instruments targets. Workers use the first of commands that has pytest.
func NewRunner(project lang.Project, commands []Command, targets lang.Targets) *Runner {
	r := &Runner{
		project: project, commands: commands, originals: targets, byPath: map[string]int{}, functions: []function{},
		slots: make([]lang.Reach, slotFirstTarget+len(targets)),
	}
	for index, t := range targets {
		file := mutate.Probe(t, &r.slots)
		r.slots[slotFirstTarget+index].Read = targets[index : index+1].IDs()
		for _, f := range file.Functions() {
			r.functions = append(r.functions, inTarget(index, f))
		}
		r.targets, r.byPath[t.Path] = append(r.targets, target{t, file}), index
	}
	return r
}

// marks lists slots of shared memory that were set.
type marks []int

func (r *Runner) infected(set marks, m *mutant.Mutant) bool {
	return slices.Contains(set, r.targets[r.byPath[m.Path]].Slots[m.ID].Infected)
}

func (set marks) contact() lang.Contact {
	switch {
	case slices.Contains(set, slotSharedResource):
		return lang.Shared
	case slices.Contains(set, slotStartedProgram):
		return lang.Unseen
	}
	return lang.Private
}

// mutated returns m's function with m applied, or nil if m is in no function.
func (r *Runner) mutated(m *mutant.Mutant) *function {
	index := r.byPath[m.Path]
	if f, ok := r.targets[index].Mutated(m); ok {
		return new(inTarget(index, f))
	}
	return nil
}

func (r *Runner) probed() lang.Sources {
	all := lang.Sources{}
	for _, t := range r.targets {
		all[t.Path] = t.Probed
	}
	return all
}

func (r *Runner) noteInfected(set marks, in *sync.Map) {
	for _, id := range r.slots.Reach(set).Infected {
		in.Store(id, true)
	}
}
