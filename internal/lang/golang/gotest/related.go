package gotest

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang/golang/toolchain"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Tests that do not import a target may still build a program from it, or read it. For that they have to start a program,
// or find a way from their own folder to the target's. Any sign of either counts. The standard library does neither unasked.

var (
	buildingImports = []string{"os/exec", "plugin", "net/http/cgi", "C", "go/parser", "go/scanner", "go/build", "go/importer"}
	systemImports   = []string{"os", "syscall", "golang.org/x/sys/unix"}
	startingCalls   = []string{".StartProcess", ".ForkExec", "syscall.Exec", "unix.Exec"}
	// leavingWords are the ways to a path outside the working folder. Libraries use them for paths that they are given.
	leavingWords = []string{"../", `".."`, "`..`", `/.."`, ".Getwd", "filepath.Abs", "runtime.Caller", "PWD"}
	sourceAbove  = lazy.Regexp(`\.\./\S*\.go\b`)
)

func (s *Suite) mayBuildOrRead(g *group) bool {
	linked := g.Linked()
	return len(linked) == 0 ||
		slices.ContainsFunc(s.targets.Paths(), func(path string) bool { return change.Within(path, s.relative(g.Dir)) }) ||
		slices.ContainsFunc(linked, func(p *toolchain.Package) bool { return !p.Standard && s.reachesOut(g.module, p) }) ||
		g.dataLeadsOut()
}

func (s *Suite) reachesOut(m *toolchain.Module, p *toolchain.Package) bool {
	once, _ := s.reaching.LoadOrStore(p, sync.OnceValue(func() bool {
		imports := func(paths []string) bool {
			return slices.ContainsFunc(p.Imports, func(path string) bool {
				path, _, _ = strings.Cut(path, " ") // A package that is built in two ways has the way after its name.
				return slices.Contains(paths, path)
			})
		}
		var words []string
		if s.isOwn(p) {
			words = leavingWords
		}
		if imports(systemImports) && !strings.HasPrefix(p.ImportPath, "golang.org/x/sys/") {
			words = slices.Concat(words, startingCalls)
		}
		return imports(buildingImports) || len(words) > 0 && mentions(m, p.Files(), words...)
	}))
	return once.(func() bool)()
}

// isOwn reports whether a package is the repository's own code.
func (s *Suite) isOwn(p *toolchain.Package) bool {
	folder := s.relative(p.Dir)
	return !p.Standard && filepath.IsLocal(folder) && (p.Module == nil || p.Module.Dir != "")
}

func mentions(m *toolchain.Module, paths []string, words ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		source, _ := m.Read(path)
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(source, []byte(word)) })
	})
}

// dataLeadsOut reports whether its folder has a link in it, a file that names Go source above it, or too much to look through.
func (g *group) dataLeadsOut() bool {
	entriesLeft, bytesLeft := 5000, int64(32<<20)
	err := filepath.WalkDir(g.Dir, func(path string, entry fs.DirEntry, err error) error {
		g.data = append(g.data, path)
		if entriesLeft--; err != nil || entry.IsDir() || entry.Type().IsRegular() && filepath.Ext(path) == ".go" {
			return err
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || entriesLeft < 0 || info.Size() > bytesLeft {
			return fs.ErrInvalid
		}
		bytesLeft -= info.Size()
		content, err := os.ReadFile(path)
		if sourceAbove.Match(content) {
			return fs.ErrInvalid
		}
		return err
	})
	return err != nil
}

// grounds lists what a group was left out for, besides the repository's Go source. No build or test will read it.
func (s *Suite) grounds(g *group) []string {
	if g.fault != "" {
		return []string{filepath.Join(s.project.Snapshot.Root, g.test.Key, "go.sum")}
	}
	paths := append([]string{filepath.Join(g.module.GOROOT, "VERSION"), g.module.GOENV}, g.data...)
	for _, p := range g.Linked() {
		// The module cache, whose folders have their version after an @, never changes.
		if !p.Standard && !s.isOwn(p) && !strings.Contains(p.Dir, "@") {
			paths = append(append(paths, p.Dir), p.Files()...)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

func (s *Suite) asksForPath(g *group) bool {
	paths := g.TestFiles()
	for _, p := range g.Linked() {
		if s.isOwn(p) {
			paths = append(paths, p.Files()...)
		}
	}
	return mentions(g.module, paths, "runtime.Caller(0)")
}

// readsStack leaves out testify, which does so only to word a failure.
func (g *group) readsStack() bool {
	return slices.ContainsFunc(g.Linked(), func(p *toolchain.Package) bool {
		return !p.Standard && !strings.HasPrefix(p.ImportPath, "github.com/stretchr/testify/") &&
			mentions(g.module, p.Files(), "runtime.Caller", "runtime.FuncForPC", "runtime.Stack", "debug.Stack", "Llongfile", "AddSource")
	})
}
