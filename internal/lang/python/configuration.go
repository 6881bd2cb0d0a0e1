package python

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

var configurationFiles = []string{"pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"}

// configuration is the little of pytest's that has to be known before pytest runs.
type configuration struct {
	testPatterns []string
	// settingsModules are the Django settings that the project names, as paths without an ending.
	settingsModules []string
}

var (
	// The value is a TOML list, or runs to the end of its indented lines.
	pythonFiles    = lazy.Regexp(`(?m)^[ \t]*python_files\s*[=:][ \t]*(\[[^\]]*\]|.*(?:\n[ \t]+\S[^=\n]*$)*)`)
	filePattern    = lazy.Regexp(`[^\s"',\[\]]+\.py`)
	settingsModule = lazy.Regexp(`(?:DJANGO_SETTINGS_MODULE["']?\s*[=:,]|--ds[= ])\s*["']?([\w.]+)`)
)

var pytestSection = lazy.Regexp(`(?m)^\s*\[(tool[.:])?pytest\b`)

func configuresPytest(snapshot change.Snapshot, folder string) bool {
	return slices.ContainsFunc(configurationFiles, func(name string) bool {
		content, err := snapshot.Read(path.Join(folder, name))
		return err == nil && (strings.Contains(name, "pytest") || pytestSection.Match(content))
	})
}

func readConfiguration(project lang.Project) configuration {
	c := configuration{testPatterns: []string{"test_*.py", "*_test.py", "tests.py", "conftest.py"}}
	texts := []string{project.Command, project.Pytest, "DJANGO_SETTINGS_MODULE=" + os.Getenv("DJANGO_SETTINGS_MODULE")}
	for _, name := range append([]string{"manage.py"}, configurationFiles...) {
		content, _ := project.Snapshot.Read(path.Join(project.Root, name))
		texts = append(texts, string(content))
	}
	for _, text := range texts {
		for _, pattern := range filePattern.FindAllString(pythonFiles.FindString(text), -1) {
			// A project that keeps tests in every file still has code in them.
			if pattern != "*.py" && pattern != "__init__.py" {
				c.testPatterns = append(c.testPatterns, pattern)
			}
		}
		for _, match := range settingsModule.FindAllStringSubmatch(text, -1) {
			c.settingsModules = append(c.settingsModules, strings.ReplaceAll(match[1], ".", "/"))
		}
	}
	return c
}
