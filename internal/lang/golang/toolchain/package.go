package toolchain

import (
	"path/filepath"
	"slices"
	"strings"
)

// Package is as much of what `go list` prints as diffcatch asks for.
type Package struct {
	ImportPath, Name, Dir, ForTest, Export string
	Standard, DepOnly                      bool

	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles, InvalidGoFiles []string
	Imports                                                      []string
	ImportMap                                                    map[string]string

	Module *struct{ Path, Dir, GoVersion string }
	Error  *struct{ Err string }

	imported []*Package
	// testMain is the package that the go command writes to run this one's tests.
	testMain *Package
}

const packageFields = "-json=ImportPath,Name,Dir,ForTest,Standard,DepOnly,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,InvalidGoFiles,Imports,ImportMap,Module,Error"

// connect joins the packages of one listing to those that they import, and returns the ones that were asked for.
func connect(listed []*Package) (named []*Package) {
	byPath := map[string]*Package{}
	for _, p := range listed {
		byPath[p.ImportPath] = p
	}
	for _, p := range listed {
		for _, path := range p.Imports {
			if imported := byPath[path]; imported != nil {
				p.imported = append(p.imported, imported)
			}
		}
		if tested, isMain := strings.CutSuffix(p.ImportPath, ".test"); isMain && p.Name == "main" && byPath[tested] != nil {
			byPath[tested].testMain = p
		} else if p.ForTest == "" && !p.DepOnly {
			named = append(named, p)
		}
	}
	return named
}

// Files lists the paths of the files that make up the package, tests aside.
func (p *Package) Files() []string { return p.paths(p.GoFiles, p.CgoFiles) }

// TestFiles lists the paths of the package's test files, in the order in which their tests run.
func (p *Package) TestFiles() []string { return p.paths(p.TestGoFiles, p.XTestGoFiles) }

func (p *Package) paths(names ...[]string) (paths []string) {
	for _, name := range slices.Concat(names...) {
		paths = append(paths, filepath.Join(p.Dir, name))
	}
	return paths
}

// Packages are some packages, of which those that are compiled for a test may have its files among their own.
type Packages []*Package

// Deps lists all that the package imports, directly or not.
func (p *Package) Deps() Packages {
	deps, seen := Packages{p}, map[*Package]bool{p: true}
	for next := 0; next < len(deps); next++ {
		for _, imported := range deps[next].imported {
			if !seen[imported] {
				deps, seen[imported] = append(deps, imported), true
			}
		}
	}
	return deps[1:]
}

// Linked lists all that goes into the package's test binary. It is empty if there is none, or the go command could not tell.
func (p *Package) Linked() Packages {
	if p.testMain == nil {
		return nil
	}
	return p.testMain.Deps()
}

// Paths lists the import paths, as source code has them.
func (ps Packages) Paths() (paths []string) {
	for _, p := range ps {
		path, _, _ := strings.Cut(p.ImportPath, " ")
		paths = append(paths, path)
	}
	return paths
}

// Has reports whether a package is among them, in any of its forms.
func (ps Packages) Has(p *Package) bool { return slices.Contains(ps.Paths(), p.ImportPath) }
