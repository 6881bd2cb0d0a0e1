// Package python is diffcatch's support for Python.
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

// Root implements lang.Language. A folder that configures pytest is a project. Failing that it is one that has
// tests of its own, since a member of a workspace may be tested from above.
func (l Language) Root(snapshot change.Snapshot, scope, file string) string {
	folders := change.Upwards(path.Dir(file), scope)
	if at := slices.IndexFunc(folders, func(folder string) bool { return configuresPytest(snapshot, folder) }); at >= 0 {
		return folders[at]
	}
	for _, folder := range folders {
		if folder == scope || !snapshot.HasAny(folder, l.Markers()...) {
			continue
		}
		c := l.Open(lang.Project{Snapshot: snapshot, Root: folder})
		if slices.ContainsFunc(snapshot.Under(folder), func(name string) bool { return path.Ext(name) == ".py" && c.IsTest(name) }) {
			return folder
		}
	}
	return scope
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

func (c *codebase) Scan(ctx context.Context, files []lang.Changed) ([]mutant.Mutant, []lang.Gap, error) {
	return lang.ScanEach(ctx, files, func(file lang.Changed) ([]mutant.Mutant, []lang.Gap) {
		if reason := c.exemption(file.Path, file.Source); reason != "" {
			return file.Unjudged(reason)
		}
		return mutate.Scan(file.Path, file.Source, file.Lines)
	})
}
