package python

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/python/pytest"
	"github.com/diffcatch/diffcatch/internal/problem"
)

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// findCommands lists the ways to start pytest, best first.
func findCommands(ctx context.Context, project lang.Project) ([]pytest.Command, error) {
	dir := project.Dir()
	if project.Command != "" {
		command, err := parseCommand(ctx, project.Command, dir)
		return []pytest.Command{command}, err
	}
	var commands []pytest.Command
	// An active environment may be one for tools, such as conda's base, so it is passed over if it has no pytest.
	for _, active := range []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")} {
		if command, ok := inEnvironment(active); ok {
			command.Tentative = true
			commands = append(commands, command)
		}
	}
	if command, ok := ownEnvironment(ctx, project, len(commands) == 0); ok {
		return append(commands, command), nil
	}
	for _, argv := range [][]string{{"python", "-m", "pytest"}, {"python3", "-m", "pytest"}, {"pytest"}} {
		if program, err := exec.LookPath(argv[0]); err == nil {
			commands = append(commands, pytest.Command{Argv: append([]string{program}, argv[1:]...), Tentative: true})
		}
	}
	if len(commands) == 0 {
		return nil, problem.New("Activate the project's environment, or name the command with --pytest.", "found no Python to run pytest with")
	}
	return commands, nil
}

// inEnvironment runs pytest as if an environment were activated, so that tests find its scripts.
func inEnvironment(folder string) (pytest.Command, bool) {
	python := filepath.Join(folder, "bin", "python")
	_, err := os.Stat(python)
	return pytest.Command{
		Argv: []string{python, "-m", "pytest"},
		Env:  []string{"PATH=" + filepath.Dir(python) + string(os.PathListSeparator) + os.Getenv("PATH")},
	}, folder != "" && err == nil
}

// ownEnvironment looks in the project's folder and those above it, which a uv workspace shares.
func ownEnvironment(ctx context.Context, project lang.Project, askPoetry bool) (pytest.Command, bool) {
	for folder := project.Root; ; folder = path.Dir(folder) {
		dir := filepath.Join(project.Snapshot.Root, folder)
		for _, name := range []string{".venv", os.Getenv("UV_PROJECT_ENVIRONMENT"), "venv", "env", ".env"} {
			if name != "" && !filepath.IsAbs(name) {
				name = filepath.Join(dir, name)
			}
			if command, ok := inEnvironment(name); ok {
				return command, true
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

func parseCommand(ctx context.Context, text, dir string) (pytest.Command, error) {
	words, err := shell.Fields(text, nil)
	if err != nil {
		// It is more than a list of words.
		return pytest.Command{Argv: []string{"/bin/sh", "-c", text}}, nil //nolint:nilerr // The shell reports its own errors.
	}
	first := slices.IndexFunc(words, func(word string) bool { return !assignment.MatchString(word) })
	if first < 0 {
		return pytest.Command{}, problem.New(`Give --pytest a command such as "python -m pytest tests".`, "%q is not a command", text)
	}
	command := pytest.Command{Argv: words[first:], Env: words[:first]}
	program := command.Argv[0]
	if program == "poetry" {
		// Poetry names environments after the project's path, and would not know the copy's.
		if folder := poetryEnvironment(ctx, dir); folder != "" {
			command.Env = append(command.Env, "VIRTUAL_ENV="+folder)
		}
	}
	if !strings.Contains(program, "/") || filepath.IsAbs(program) {
		_, err = exec.LookPath(program)
	} else if command.Argv[0], err = exec.LookPath(filepath.Join(dir, program)); err != nil {
		if _, err = exec.LookPath(program); err == nil {
			command.Argv[0], err = filepath.Abs(program)
		}
	}
	if err != nil {
		return command, problem.New("Check the --pytest command, or leave it out to have the project's environment found.",
			"%s was not found, or cannot be run", program)
	}
	return command, nil
}
