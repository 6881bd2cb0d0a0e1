// Package python is diffcatch's support for Python and pytest.
package python

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/python/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/python/pytest"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Language implements lang.Language.
type Language struct{}

// Extensions implements lang.Language.
func (Language) Extensions() []string { return []string{".py"} }

// Markers implements lang.Language.
func (Language) Markers() []string {
	return append([]string{"setup.py", "manage.py"}, configurationFiles...)
}

// Open implements lang.Language.
func (Language) Open(project lang.Project) lang.Codebase {
	return &codebase{project, readConfiguration(project)}
}

type codebase struct {
	project lang.Project
	configuration
}

func (c *codebase) IsTest(file string) bool {
	inProject := strings.TrimPrefix(file, c.project.Root+"/")
	folders := strings.Split(path.Dir(inProject), "/")
	return slices.Contains(folders, "tests") || slices.Contains(folders, "test") ||
		slices.ContainsFunc(c.testPatterns, func(pattern string) bool { return doublestar.MatchUnvalidated("**/"+pattern, inProject) })
}

func (c *codebase) TestFileFor(test, source string) bool {
	module := strings.TrimSuffix(path.Base(source), ".py")
	if module == "__init__" {
		module = path.Base(path.Dir(source))
	}
	module = strings.Trim(module, "_")
	name := path.Base(test)
	return name == "test_"+module+".py" || name == module+"_test.py" || name == "tests.py" && path.Dir(test) == path.Dir(source)
}

func (c *codebase) Scan(file string, source []byte, lines change.Lines) ([]mutant.Mutant, []lang.Gap) {
	if reason := c.exemption(file, source); reason != "" {
		return nil, []lang.Gap{{Path: file, Line: lines.First(), Reason: reason}}
	}
	return mutate.Scan(file, source, lines)
}

func (c *codebase) Runner(ctx context.Context, targets []lang.Target) (lang.Runner, error) {
	commands, err := findCommands(ctx, c.project)
	if err != nil {
		return nil, err
	}
	return pytest.NewRunner(c.project, commands, targets), nil
}
