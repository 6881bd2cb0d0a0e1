package gotest

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/mutate"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// form is what a binary has in it besides the project's own code.
type form int

const (
	switched form = iota
	plain
)

type binaryKey struct {
	form form
	// root is the folder that it is compiled in.
	root string
}

// executable is a group's tests, built or yet to be.
type executable struct {
	building sync.Mutex
	built    bool
	path     string
	// fault is what the compiler said, if it failed.
	fault string
}

// rootFor prefers the working tree, which is only read. Go's cache knows a package by its folder, so in the copy
// it would compile all of the project's own packages anew.
func (d *driver) rootFor(g *group, fresh bool) string {
	if (g.knowsItsPath() || fresh && g.mayKnowItsPath()) && !g.onlyInPlace.Load() && g.module.FitsInCopy() {
		return d.box.Repo
	}
	return d.project.Snapshot.Root
}

// shared returns an unmutated binary, which the first worker to need it builds for all.
func (d *driver) shared(ctx context.Context, g *group, f form, root string) (*executable, error) {
	entry, _ := g.binaries.LoadOrStore(binaryKey{f, root}, &executable{})
	b := entry.(*executable)
	b.building.Lock()
	defer b.building.Unlock()
	if b.built {
		return b, nil
	}
	sources := d.targets.Plain()
	if f == switched {
		sources = d.instrumentation(func(file mutate.Instrumented) []byte { return file.Switched })
		maps.Copy(sources, g.contents().announced)
	}
	var err error
	b.path, b.fault, err = d.builder.Tests(ctx, Build{Module: g.module, Package: g.Package, Root: root, Sources: sources})
	b.built = err == nil
	return b, err
}

// mutated returns a binary with one mutant written in. It is kept until the next.
func (d *driver) mutated(ctx context.Context, g *group, m *mutant.Mutant, root string) (*executable, error) {
	key := g.test.Key + root + m.ID
	if d.last.key == key {
		return d.last.executable, nil
	}
	if d.last.executable != nil {
		_ = os.RemoveAll(filepath.Dir(d.last.path))
	}
	path, fault, err := d.builder.Tests(ctx, Build{Module: g.module, Package: g.Package, Root: root, Sources: d.targets.With(m), Mutant: m})
	if d.last.key, d.last.executable = "", (&executable{path: path, fault: fault}); err == nil {
		d.last.key = key
	}
	return d.last.executable, err
}

// Compiles implements lang.Checker.
func (d *driver) Compiles(ctx context.Context, m *mutant.Mutant) (bool, error) {
	file := d.files[m.Path]
	if !file.Checked.Unchecked(m.ID) {
		return true, nil
	}
	build := Build{Module: file.Module, Package: file.Listed, Root: d.project.Snapshot.Root, Sources: d.targets.With(m), Mutant: m}
	fault, err := d.builder.run(ctx, build, filepath.Join(d.box.Private, "check"), []string{"list", "-export"})
	return fault == "", err
}

// SyntaxError implements lang.Checker. A package that does not build is refused before there is a worker to ask.
func (*driver) SyntaxError(context.Context, string, []byte) (*lang.Fault, error) { return nil, nil }
