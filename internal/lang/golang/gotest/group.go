package gotest

import (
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
	// fault is set if it stands for all of a module that the go command refuses. It then has no package.
	fault string

	contents func() contents
	// mayBuildOrRead is set if its tests may get at a target other than by importing it.
	mayBuildOrRead func() bool
	// data is what that has looked at in its folder.
	data []string
	// knowsItsPath is set if its code may ask where it was compiled, and so has to be compiled in the copy.
	knowsItsPath func() bool
	// mayKnowItsPath is set if a helper or a library could do so for it.
	mayKnowItsPath func() bool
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
	apart
)

func (s *Suite) newGroup(m *toolchain.Module, p *toolchain.Package) *group {
	g, linked := &group{Package: p, module: m, distance: apart}, p.Linked().Paths()
	for _, t := range s.targets {
		if origin := s.files[t.Path].Listed; origin.Dir == p.Dir {
			g.targets, g.distance = append(g.targets, t.Path), ownPackage
		} else if slices.Contains(linked, origin.ImportPath) {
			g.targets, g.distance = append(g.targets, t.Path), min(g.distance, importsIt)
		}
	}
	g.test = groupTest(s.relative(p.Dir), s.relative(p.TestFiles()[0]))
	g.contents = sync.OnceValue(func() contents { return s.read(g) })
	g.knowsItsPath = sync.OnceValue(func() bool { return s.asksForPath(g) })
	g.mayKnowItsPath = sync.OnceValue(g.readsStack)
	g.mayBuildOrRead = sync.OnceValue(func() bool { return s.mayBuildOrRead(g) })
	return g
}

func groupTest(folder, file string) lang.Test {
	name := strings.TrimSuffix("./"+folder, "/.")
	return lang.Test{Key: name, Group: name, Name: name, File: file}
}

// isUnrelated holds of no group if there are no targets, since then the tests are run for their own sake.
func (s *Suite) isUnrelated(g *group) bool {
	return g.distance == apart && len(s.targets) > 0 && g.fault == "" && !g.mayBuildOrRead()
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
