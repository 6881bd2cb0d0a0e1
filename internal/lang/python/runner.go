package python

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/command"
	"github.com/diffcatch/diffcatch/internal/lang/python/pytest"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

var plainPytest = lazy.Regexp(`^(\S*python[\d.]* -m |uv run |poetry run |\S*/)?pytest\b[^;&|<>]*$`)

// launch is how a project's tests are started: by the first of pytests that works, unless there is another command.
type launch struct {
	project lang.Project
	pytests []pytest.Command
	other   command.Command
	python  string
}

func (c *codebase) Runner(ctx context.Context, targets lang.Targets) (lang.Runner, error) {
	l, err := c.findLaunch(ctx)
	if err != nil {
		return nil, err
	} else if l.other.Argv != nil {
		return pytest.NewCommandRunner(l.project, l.other, l.python, targets), nil
	}
	return pytest.NewRunner(l.project, l.pytests, targets), nil
}

func (c *codebase) findLaunch(ctx context.Context) (launch, error) {
	project := c.project
	if project.Pytest == "" && plainPytest.MatchString(project.Command) {
		project.Pytest = project.Command
	}
	commands, err := findCommands(ctx, project)
	if err != nil || project.Pytest != "" {
		return launch{project: project, pytests: commands}, err
	}
	// The project's own environment comes after an active one, which may be for tools.
	found := commands[0]
	if last := commands[len(commands)-1]; !last.Tentative {
		found = last
	}
	python := found.Argv[0]
	other := command.Command{Argv: c.otherRunner(ctx, commands, python)}
	if project.Command != "" {
		if other, err = command.Parse(command.Flag, project.Command, project.Dir(), filepath.Dir(python)); err != nil {
			return launch{}, err
		}
	}
	other.Env = slices.Concat(found.Env, other.Env)
	return launch{project, commands, other, python}, nil
}

var usesUnittest = lazy.Regexp(`(?m)^\s*(import|from) (unittest|django\.test)\b`)

// otherRunner recognises a project that is tested with Django's runner or with unittest. It returns nil for any other.
func (c *codebase) otherRunner(ctx context.Context, pytests []pytest.Command, python string) []string {
	if c.project.Command != "" || configuresPytest(c.project.Snapshot, c.project.Root) {
		return nil
	}
	unittest, pytestFindsTests := false, false
	for _, file := range c.project.Snapshot.Under(c.project.Root) {
		name := path.Base(file)
		if path.Ext(name) != ".py" || !c.IsTest(file) {
			continue
		}
		source, _ := c.project.Snapshot.Read(file)
		if name == "conftest.py" || bytes.Contains(source, []byte("pytest")) {
			return nil
		}
		unittest, pytestFindsTests = unittest || usesUnittest.Match(source), pytestFindsTests || strings.HasPrefix(name, "test_")
	}
	switch {
	case !unittest:
		return nil
	case c.has("manage.py"):
		return []string{python, "manage.py", "test", "--failfast"}
	case pytestFindsTests && slices.ContainsFunc(pytests, func(p pytest.Command) bool { return hasPytest(ctx, p) }):
		return nil // It runs such tests too, and much sooner for each mutant.
	}
	argv := []string{python, "-m", "unittest", "discover", "--failfast"}
	for _, folder := range []string{"tests", "test"} {
		if c.has(folder) && !c.has(folder+"/__init__.py") {
			return append(argv, "--start-directory", folder)
		}
	}
	return argv
}

func (c *codebase) has(name string) bool {
	_, err := os.Stat(filepath.Join(c.project.Dir(), name))
	return err == nil
}

func hasPytest(ctx context.Context, c pytest.Command) bool {
	const script = "import sys, importlib.util as u; sys.exit(not u.find_spec('pytest'))"
	cmd := exec.CommandContext(ctx, c.Argv[0], "-Bc", script)
	// Outside the project, none of its modules can stand in for those of Python.
	cmd.Dir = "/"
	return len(c.Argv) == 1 || cmd.Run() == nil
}
