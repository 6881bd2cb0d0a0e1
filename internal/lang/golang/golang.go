// Package golang is diffcatch's support for Go.
package golang

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/command"
	"github.com/diffcatch/diffcatch/internal/lang/golang/gotest"
	"github.com/diffcatch/diffcatch/internal/lang/golang/toolchain"
)

// Language implements lang.Language.
type Language struct{}

// RunHelper does the work of a helper of the go command and exits, if this process was started as one.
func RunHelper() { gotest.RunHelper() }

// Extensions implements lang.Language.
func (Language) Extensions() []string { return []string{".go"} }

// Markers implements lang.Language.
func (Language) Markers() []string { return []string{"go.mod", "go.work"} }

// Root implements lang.Language. All modules are one project, since the tests of one can catch a bug in another.
func (Language) Root(_ change.Snapshot, scope, _ string) string { return scope }

// Open implements lang.Language.
func (Language) Open(project lang.Project) lang.Codebase {
	c := &codebase{project: project, origins: map[string]gotest.Origin{}}
	c.invocation, c.plainGoTest = toolchain.Recognize(project.Command)
	return c
}

type codebase struct {
	project     lang.Project
	invocation  toolchain.Invocation
	plainGoTest bool
	// modules maps a folder to the function that opens it once, and origins has the package of each scanned file.
	modules sync.Map
	origins map[string]gotest.Origin
}

var testFolders = []string{"testdata", "testutil", "testutils", "testhelper", "testhelpers", "mocks"}

func (c *codebase) IsTest(file string) bool {
	folders := strings.Split(path.Dir(strings.TrimPrefix(file, c.project.Root+"/")), "/")
	return strings.HasSuffix(file, "_test.go") || slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(testFolders, folder) })
}

func (c *codebase) TestFileFor(test, source string) bool {
	return test == strings.TrimSuffix(source, ".go")+"_test.go"
}

func (c *codebase) Runner(ctx context.Context, targets lang.Targets) (lang.Runner, error) {
	modules, err := c.testedModules(ctx, targets)
	if err != nil {
		return nil, err
	}
	suite := gotest.NewSuite(c.project, modules, targets, c.origins)
	if c.plainGoTest {
		return suite.Runner(), nil
	}
	other, err := command.Parse(command.Flag, c.project.Command, c.project.Dir())
	return suite.CommandRunner(other), err
}
