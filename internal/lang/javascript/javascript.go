// Package javascript is diffcatch's support for JavaScript and TypeScript.
package javascript

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/node"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Language implements lang.Language.
type Language struct{}

// Extensions implements lang.Language.
func (Language) Extensions() []string {
	return []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}
}

// Markers implements lang.Language.
func (Language) Markers() []string { return []string{manifestName} }

// Root implements lang.Language. A workspace is one project, since the tests of one package can catch a bug in another.
func (Language) Root(snapshot change.Snapshot, scope, file string) string {
	tested, nearest := "", ""
	for _, folder := range change.Upwards(path.Dir(file), scope) {
		switch m, ok := readManifest(snapshot, folder); {
		case m.isWorkspace:
			return folder
		case len(m.suitesOrGuess()) > 0:
			tested = cmp.Or(tested, folder)
		case ok:
			nearest = cmp.Or(nearest, folder)
		}
	}
	return cmp.Or(tested, nearest, scope)
}

// Open implements lang.Language.
func (Language) Open(project lang.Project) lang.Codebase { return &codebase{project} }

type codebase struct{ project lang.Project }

var (
	testPath = lazy.Regexp(`(^|/)(__(tests|mocks|fixtures|testfixtures)__|tests?|specs?|e2e|cypress|test-?[uU]tils)/|` +
		`[._-](test|spec|test-d|cy|e2e)\.[a-z]+$|(^|/)(tests?|setupTests|test-?[sS]etup|test-?[uU]tils|(vitest|jest)[.-](global-?)?[sS]etup)\.[a-z]+$`)
	toolingPath = lazy.Regexp(`[.-](config|conf|workspace|stories|bench)\.([a-z]+\.)?[a-z]+$|(^|/)(\.[^/]+|gulpfile\.[a-z]+|Gruntfile\.[a-z]+)($|/)`)
	// An application's own app.config.ts is code like any other.
	ownConfiguration = lazy.Regexp(`(^|/)(src|lib|app)/`)
	neverShipped     = lazy.Regexp(`\.(stories|bench)\.`)
	builtPath        = lazy.Regexp(`\.(min|bundle|gen|generated)\.[a-z]+$|(^|/)dist/`)
	declarationsPath = lazy.Regexp(`\.d\.[cm]?ts$`)
	migration        = lazy.Regexp(`\bimplements MigrationInterface\b|\bexports\.up\s*=|\bexport (async function|function|const) up\b|\bqueryInterface\.`)
)

func (c *codebase) inProject(file string) string { return strings.TrimPrefix(file, c.project.Root+"/") }

func (c *codebase) IsTest(file string) bool { return testPath.MatchString(c.inProject(file)) }

func (c *codebase) TestFileFor(test, source string) bool {
	stem := func(file string) string {
		name, _, _ := strings.Cut(path.Base(file), ".")
		if name == "index" {
			return path.Base(path.Dir(file))
		}
		return name
	}
	return stem(test) == stem(source)
}

func (c *codebase) Scan(ctx context.Context, files []lang.Changed) ([]mutant.Mutant, []lang.Gap, error) {
	return lang.ScanEach(ctx, files, func(file lang.Changed) ([]mutant.Mutant, []lang.Gap) {
		switch name := c.inProject(file.Path); {
		case declarationsPath.MatchString(name):
			return nil, nil
		case builtPath.MatchString(name):
			return file.Unjudged("generated")
		case toolingPath.MatchString(name) && (!ownConfiguration.MatchString(name) || neverShipped.MatchString(name)):
			return file.Unjudged("a tool's configuration, story or benchmark")
		case strings.Contains(name, "migration") && migration.Match(file.Source):
			return file.Unjudged(lang.Migration)
		}
		return mutate.Scan(file)
	})
}

func (c *codebase) Runner(_ context.Context, targets lang.Targets) (lang.Runner, error) {
	suites, err := c.findSuites()
	if err != nil {
		return nil, err
	}
	return node.NewRunner(c.project, suites, targets), nil
}
