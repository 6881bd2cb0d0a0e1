package lang

import (
	"slices"

	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Target is a source file with the mutants to judge in it.
type Target struct {
	Path    string
	Source  []byte
	Mutants []mutant.Mutant
}

// Targets are all the files that have mutants in one project.
type Targets []Target

// Sources is the content of every target, by path.
type Sources = map[string][]byte

// TargetsOf gathers by file the mutants that no filter has left out. Those of one file must stand together.
func TargetsOf(mutants []mutant.Mutant, sources Sources) (targets Targets) {
	for _, m := range mutants {
		if m.Ignored != "" {
			continue
		}
		if len(targets) == 0 || targets[len(targets)-1].Path != m.Path {
			targets = append(targets, Target{Path: m.Path, Source: sources[m.Path]})
		}
		last := &targets[len(targets)-1]
		last.Mutants = append(last.Mutants, m)
	}
	return targets
}

// Plain is the targets as they are.
func (ts Targets) Plain() Sources {
	all := Sources{}
	for _, t := range ts {
		all[t.Path] = t.Source
	}
	return all
}

// With is the targets with one mutant in them.
func (ts Targets) With(m *mutant.Mutant) Sources {
	all := ts.Plain()
	all[m.Path] = m.Apply(all[m.Path])
	return all
}

// Paths lists the targets' paths.
func (ts Targets) Paths() (paths []string) {
	for _, t := range ts {
		paths = append(paths, t.Path)
	}
	return paths
}

// Only keeps the targets with the given paths.
func (ts Targets) Only(paths []string) Targets {
	return slices.DeleteFunc(slices.Clone(ts), func(t Target) bool { return !slices.Contains(paths, t.Path) })
}

// IDs lists the ids of all the targets' mutants.
func (ts Targets) IDs() (ids []string) {
	for _, t := range ts {
		for _, m := range t.Mutants {
			ids = append(ids, m.ID)
		}
	}
	return ids
}
