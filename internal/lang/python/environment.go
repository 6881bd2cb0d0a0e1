package python

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/command"
	"github.com/diffcatch/diffcatch/internal/lang/python/pytest"
	"github.com/diffcatch/diffcatch/internal/problem"
)

// findCommands lists the ways to start pytest, best first.
func findCommands(ctx context.Context, project lang.Project) ([]pytest.Command, error) {
	if project.Pytest != "" {
		found, err := parseCommand(ctx, project)
		return []pytest.Command{found}, err
	}
	var commands []pytest.Command
	// An active environment may be one for tools, such as conda's base, so it is passed over if it has no pytest.
	for _, active := range []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")} {
		if found, ok := inEnvironment(active); ok {
			found.Tentative = true
			commands = append(commands, found)
		}
	}
	if found, ok := ownEnvironment(ctx, project, len(commands) == 0); ok {
		return append(commands, found), nil
	}
	for _, argv := range [][]string{{"python", "-m", "pytest"}, {"python3", "-m", "pytest"}, {"pytest"}} {
		if program, err := exec.LookPath(argv[0]); err == nil {
			commands = append(commands, pytest.Command{Command: command.Command{Argv: append([]string{program}, argv[1:]...)}, Tentative: true})
		}
	}
	if len(commands) == 0 {
		return nil, problem.Environment.New("Activate the project's environment, or name the command with --pytest.", "found no Python to run pytest with")
	}
	return commands, nil
}

// inEnvironment runs pytest as if an environment were activated, so that tests find its scripts.
func inEnvironment(folder string) (pytest.Command, bool) {
	python := filepath.Join(folder, "bin", "python")
	_, err := os.Stat(python)
	return pytest.Command{Command: command.Command{
		Argv: []string{python, "-m", "pytest"},
		Env:  []string{"PATH=" + filepath.Dir(python) + string(os.PathListSeparator) + os.Getenv("PATH")},
	}}, folder != "" && err == nil
}

// ownEnvironment looks in the project's folder and those above it, which a uv workspace shares.
func ownEnvironment(ctx context.Context, project lang.Project, askPoetry bool) (pytest.Command, bool) {
	for folder := project.Root; ; folder = path.Dir(folder) {
		dir := filepath.Join(project.Snapshot.Home(), folder)
		for _, name := range []string{".venv", os.Getenv("UV_PROJECT_ENVIRONMENT"), "venv", "env", ".env"} {
			if name != "" && !filepath.IsAbs(name) {
				name = filepath.Join(dir, name)
			}
			if found, ok := inEnvironment(name); ok {
				return found, true
			}
		}
		if _, err := os.Stat(filepath.Join(dir, "poetry.lock")); err == nil && askPoetry {
			return inEnvironment(poetryEnvironment(ctx, dir))
		}
		if folder == "." {
			return pytest.Command{}, false
		}
	}
}

func poetryEnvironment(ctx context.Context, dir string) string {
	// Without plugins, Poetry runs none of the project's code.
	cmd := exec.CommandContext(ctx, "poetry", "--no-plugins", "env", "info", "--path")
	cmd.Dir = dir
	out, _ := cmd.Output()
	return strings.TrimSpace(string(out))
}

func parseCommand(ctx context.Context, project lang.Project) (pytest.Command, error) {
	c, err := command.Parse("--pytest", project.Pytest, project.Dir())
	if err == nil && filepath.Base(c.Argv[0]) == "poetry" {
		// Poetry names environments after the project's path, and would not know the copy's.
		if folder := poetryEnvironment(ctx, filepath.Join(project.Snapshot.Home(), project.Root)); folder != "" {
			c.Env = append(c.Env, "VIRTUAL_ENV="+folder)
		}
	}
	return pytest.Command{Command: c}, err
}
