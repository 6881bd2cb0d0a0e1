package gotest

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/toolchain"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// group is the tests of one package, which make one binary.
type group struct {
	*toolchain.Package
	module *toolchain.Module
	test   lang.Test
	// targets lists the paths of the targets that are linked into it.
	targets []string
	// distance orders groups by how likely they are to catch a mutant.
	distance int
	mayBuild bool

	contents func() contents
	// knowsItsPath is set if its code may ask where it was compiled, and so has to be compiled in the copy.
	knowsItsPath func() bool
	// onlyInPlace is set once it has failed to build in a copy.
	onlyInPlace atomic.Bool
	// binaries maps a binaryKey to its *executable.
	binaries sync.Map
}

// contents is what a group's test files hold.
type contents struct {
	// tests has the n-th test's marks in row n+1 of a sheet.
	tests []lang.Test
	rows  map[string]int
	// announced has the files with a call to the shim at the start of each test, and the shim beside them.
	announced lang.Sources
}

// The distances of a group from the change.
const (
	ownPackage = iota
	importsIt
	mayBuildIt
	unrelated
)

// buildsOrReadsGo lists the packages without which a test can hardly do anything with Go source.
var buildsOrReadsGo = []string{"os/exec", "go/parser", "go/scanner", "go/build"}

func (s *Suite) newGroup(m *toolchain.Module, p *toolchain.Package) *group {
	g, linked := &group{Package: p, module: m, distance: unrelated}, m.Linked[p.ImportPath]
	if len(linked) == 0 || slices.ContainsFunc(linked, func(path string) bool { return slices.Contains(buildsOrReadsGo, path) }) {
		g.distance, g.mayBuild = mayBuildIt, true
	}
	for _, t := range s.targets {
		if origin := s.files[t.Path].Listed; origin.Dir == p.Dir {
			g.targets, g.distance = append(g.targets, t.Path), ownPackage
		} else if slices.Contains(linked, origin.ImportPath) {
			g.targets, g.distance = append(g.targets, t.Path), min(g.distance, importsIt)
		}
	}
	name := strings.TrimSuffix("./"+s.relative(p.Dir), "/.")
	g.test = lang.Test{Key: name, Group: name, Name: name, File: s.relative(p.TestFiles()[0]), Unrelated: g.distance == unrelated}
	g.contents = sync.OnceValue(func() contents { return s.read(g) })
	g.knowsItsPath = sync.OnceValue(func() bool { return s.asksForPath(g) })
	return g
}

var testName = lazy.Regexp(`^(Test|Example|Fuzz)($|\P{Ll})`)

func (s *Suite) read(g *group) contents {
	c := contents{rows: map[string]int{}, announced: lang.Sources{}}
	for _, path := range g.TestFiles() {
		source, _ := g.module.Read(path)
		positions, name := token.NewFileSet(), s.relative(path)
		file, err := parser.ParseFile(positions, path, source, parser.SkipObjectResolution)
		if err != nil {
			continue // The compiler will say so.
		}
		var calls []probe.Wrap
		for _, declaration := range file.Decls {
			f, ok := declaration.(*ast.FuncDecl)
			if !ok || f.Recv != nil || f.Body == nil || !testName.MatchString(f.Name.Name) || f.Name.Name == "TestMain" {
				continue
			}
			t := g.member(f.Name.Name)
			t.File, t.Line = name, positions.Position(f.Pos()).Line
			// A package and its external tests may each have one of the same name, and -test.run takes both.
			if c.rows[f.Name.Name] == 0 {
				c.tests, c.rows[f.Name.Name] = append(c.tests, t), len(c.tests)+1
			}
			at := positions.Position(f.Body.Lbrace).Offset + 1
			calls = append(calls, probe.Wrap{Start: at, End: at, Before: fmt.Sprintf("diffcatchBegin(%d);", c.rows[f.Name.Name])})
		}
		c.announced[name] = probe.Insert(source, calls)
		if external := file.Name.Name != g.Name; external || g.distance != ownPackage {
			c.announced[filepath.Join(filepath.Dir(name), fmt.Sprintf("%s_%t_test.go", shimName, external))] = shimIn(file.Name.Name)
		}
	}
	return c
}

func (g *group) member(function string) lang.Test {
	return lang.Test{Key: g.test.Key + " " + function, Name: function + " in " + g.test.Name, Group: g.test.Key, File: g.test.File}
}

func functionOf(key string) string { return key[strings.LastIndexByte(key, ' ')+1:] }

func (s *Suite) asksForPath(g *group) bool {
	paths := g.TestFiles()
	for _, m := range s.modules {
		for _, p := range m.Packages {
			if slices.Contains(g.module.Linked[g.ImportPath], p.ImportPath) {
				paths = append(paths, p.Files()...)
			}
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		source, _ := g.module.Read(path)
		return bytes.Contains(source, []byte("runtime.Caller(0)"))
	})
}
