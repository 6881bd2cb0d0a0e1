package gotest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/toolchain"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Builder runs the go command in a box.
type Builder struct {
	box           *sandbox.Box
	cachedMutants map[string]bool
	shortOfMemory bool
}

// NewBuilder returns one that is not safe for concurrent use.
func NewBuilder(box *sandbox.Box) *Builder {
	return &Builder{box: box, cachedMutants: map[string]bool{}}
}

// Build is a package with other sources in the place of some files.
type Build struct {
	Module  *toolchain.Module
	Package *toolchain.Package
	// Root is the copy of the repository that it is compiled in.
	Root    string
	Sources lang.Sources
	// Mutant, if set, keeps what is built out of the user's cache.
	Mutant *mutant.Mutant
	// Flags come after the user's.
	Flags []string
}

// Tests returns the path of a new test binary, which has a folder to itself, or what the compiler said against it.
func (b *Builder) Tests(ctx context.Context, build Build) (path, fault string, err error) {
	folder, err := os.MkdirTemp(b.box.Private, "build")
	if err != nil {
		return "", "", err
	}
	path = filepath.Join(folder, filepath.Base(build.Package.Dir)+".test")
	args := []string{"test", "-c", "-vet=off", "-o", path}
	// `go test` itself leaves out what only a debugger needs, unless it is asked to keep the binary.
	if !strings.Contains(build.Module.GOFLAGS, "-ldflags") {
		args = append(args, "-ldflags=-s -w")
	}
	// A package with tests inside it is compiled apart from the form that other packages share.
	if !strings.Contains(build.Module.GOFLAGS, "-gcflags") && len(build.Package.TestGoFiles) > 0 {
		args = append(args, "-gcflags=-dwarf=false")
	}
	fault, err = b.run(ctx, build, folder, args)
	return path, fault, err
}

var compilerFault = lazy.Regexp(`(?m)^\S*\.(go|c|h|s):\d+|\[(setup|build) failed\]`)

// run returns the compiler's fault.
func (b *Builder) run(ctx context.Context, build Build, folder string, args []string) (string, error) {
	m := build.Module
	overlay, err := writeOverlay(folder, build.Root, m.Overlay, build.Sources)
	var cache []string
	if err == nil && build.Mutant != nil {
		cache, err = b.OwnCache(m, build.Mutant)
	}
	if err != nil {
		return "", err
	}
	inRepository, _ := filepath.Rel(m.Root, m.Dir)
	var tuning []string
	if os.Getenv("GOGC") == "" && !b.shortOfMemory {
		tuning = []string{toolchain.LessCollecting}
	}
	process, err := b.box.Start(sandbox.Command{
		Argv: slices.Concat([]string{m.Go}, args, m.Build, build.Flags, []string{"-overlay=" + overlay, build.Package.ImportPath}),
		Dir:  filepath.Join(build.Root, inRepository), Env: slices.Concat(tuning, m.Env, cache, []string{"TMPDIR=" + folder}), Caches: []string{m.GOCACHE},
	})
	if err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, process.Stop)()
	status, output := process.Wait(), strings.ReplaceAll(process.TakeOutput(), b.box.Repo+"/", "")
	switch {
	case status == 0 || ctx.Err() != nil:
		return "", ctx.Err()
	case tuning != nil && process.HitMemoryCap():
		b.shortOfMemory = true
		return b.run(ctx, build, folder, args)
	case compilerFault.MatchString(output) || strings.Contains(output, folder):
		return output, nil
	}
	return "", problem.NoBuild.New(sandbox.WithHint("Make `go test` work for that package.", output), "%s could not be built", build.Package.ImportPath).With(output)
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

// OwnCache returns the variables that keep a mutant's builds out of the user's cache.
func (b *Builder) OwnCache(module *toolchain.Module, m *mutant.Mutant) ([]string, error) {
	const mostMutants = 20
	folder := filepath.Join(b.box.Private, "cache")
	if b.cachedMutants[m.ID] = true; len(b.cachedMutants) > mostMutants {
		b.cachedMutants = map[string]bool{m.ID: true}
		_ = os.RemoveAll(folder)
	}
	setting, err := cacheSetting(module.GOCACHE, folder)
	return []string{setting}, err
}
