package gotest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/golang/toolchain"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/sandbox"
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
	if (fresh || g.knowsItsPath()) && !g.onlyInPlace.Load() && g.module.FitsInCopy() {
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
	err := d.buildTests(ctx, b, g, root, sources, nil)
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
	cache, err := d.ownCache(g.module, m)
	if d.last.key, d.last.executable = "", (&executable{}); err == nil {
		err = d.buildTests(ctx, d.last.executable, g, root, d.targets.With(m), cache)
	}
	if err == nil {
		d.last.key = key
	}
	return d.last.executable, err
}

func (d *driver) buildTests(ctx context.Context, b *executable, g *group, root string, sources lang.Sources, env []string) error {
	folder, err := os.MkdirTemp(d.box.Private, "build")
	if err != nil {
		return err
	}
	b.path = filepath.Join(folder, filepath.Base(g.Dir)+".test")
	args := []string{"test", "-c", "-vet=off", "-o", b.path}
	// `go test` itself leaves out what only a debugger needs, unless it is asked to keep the binary.
	if !strings.Contains(g.module.GOFLAGS, "-ldflags") {
		args = append(args, "-ldflags=-s -w")
	}
	b.fault, err = d.build(ctx, g.module, g.Package, root, folder, sources, env, args)
	return err
}

var compilerFault = regexp.MustCompile(`(?m)^\S*\.(go|c|h|s):\d+|\[(setup|build) failed\]`)

// build runs the go command on a package, with sources in place of the files under root. It returns the compiler's fault.
func (d *driver) build(ctx context.Context, m *toolchain.Module, p *toolchain.Package, root, folder string, sources lang.Sources, env, args []string) (string, error) {
	overlay, err := writeOverlay(folder, root, m.Overlay, sources)
	if err != nil {
		return "", err
	}
	process, err := d.box.Start(sandbox.Command{
		Argv: slices.Concat([]string{m.Go}, args, m.Build, []string{"-overlay=" + overlay, p.ImportPath}),
		Dir:  filepath.Join(root, d.relative(m.Dir)), Env: slices.Concat(m.Env, env, []string{"TMPDIR=" + folder}), Caches: d.caches,
	})
	if err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, process.Stop)()
	status, output := process.Wait(), strings.ReplaceAll(process.TakeOutput(), d.box.Repo+"/", "")
	switch {
	case status == 0 || ctx.Err() != nil:
		return "", ctx.Err()
	case compilerFault.MatchString(output) || strings.Contains(output, folder):
		return output, nil
	}
	return "", problem.New(sandbox.WithHint("Make `go test` work for that package.", output), "%s could not be built", p.ImportPath).With(output)
}

func writeOverlay(folder, root string, edited map[string]string, sources lang.Sources) (path string, err error) {
	replaced := maps.Clone(edited)
	for name, source := range sources {
		// The compiler's messages and cgo go by the name of the file that stands in.
		standIn := filepath.Join(folder, filepath.Dir(name), filepath.Base(name))
		replaced[filepath.Join(root, name)] = standIn
		err = errors.Join(err, os.MkdirAll(filepath.Dir(standIn), 0o700), os.WriteFile(standIn, source, 0o600))
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replaced})
	path = filepath.Join(folder, "overlay.json")
	return path, cmp.Or(err, os.WriteFile(path, overlay, 0o600))
}

// ownCache returns the variables that keep a mutant's builds out of the user's cache.
func (d *driver) ownCache(module *toolchain.Module, m *mutant.Mutant) ([]string, error) {
	const mostMutants = 20
	folder := filepath.Join(d.box.Private, "cache")
	if d.cachedMutants[m.ID] = true; len(d.cachedMutants) > mostMutants {
		d.cachedMutants = map[string]bool{m.ID: true}
		_ = os.RemoveAll(folder)
	}
	setting, err := cacheSetting(module.GOCACHE, folder)
	return []string{setting}, err
}

// Compiles implements lang.Checker.
func (d *driver) Compiles(ctx context.Context, m *mutant.Mutant) (bool, error) {
	file := d.files[m.Path]
	if !file.Checked.Unchecked(m.ID) {
		return true, nil
	}
	cache, err := d.ownCache(file.Module, m)
	if err != nil {
		return false, err
	}
	fault, err := d.build(ctx, file.Module, file.Listed, d.project.Snapshot.Root, filepath.Join(d.box.Private, "check"),
		d.targets.With(m), cache, []string{"list", "-export"})
	return fault == "", err
}

// SyntaxError implements lang.Checker. A package that does not build is refused before there is a worker to ask.
func (*driver) SyntaxError(context.Context, string, []byte) (*lang.Fault, error) { return nil, nil }
