package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/diffcatch/diffcatch/internal/change"
)

var runners = []string{"pytest", "go", "vitest", "jest"}

// checkout is a repository with its packages installed. Its last commit is the change to judge.
type checkout struct {
	Name, Folder, Runner string
	// Test is the shell command for one plain run of the suite.
	Test string
	// Source has the folders of product code, for the peers that cannot tell it from tests.
	Source []string
	// Path goes before PATH. It counts from Folder, and {tool} stands for the tool's name.
	Path []string
	Env  map[string]string
	// AddTest is appended to AddTestTo before the last rerun.
	AddTest   string `toml:"add_test"`
	AddTestTo string `toml:"add_test_to"`

	changed []change.File
	// ignored is what git ignored before the first run, and has to stay.
	ignored []string
}

func readCheckouts(file string) ([]*checkout, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var list struct{ Checkout []*checkout }
	if err := toml.NewDecoder(bytes.NewReader(change.Clean(content))).DisallowUnknownFields().Decode(&list); err != nil {
		if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
			return nil, fmt.Errorf("%s has an unknown key:\n%s", file, unknown.String())
		}
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if len(list.Checkout) == 0 {
		return nil, fmt.Errorf("%s has no [[checkout]]", file)
	}
	for i, c := range list.Checkout {
		if c.Name == "" || c.Folder == "" || c.Test == "" || !slices.Contains(runners, c.Runner) {
			return nil, fmt.Errorf("%s: checkout %d needs a name, a folder, a test, and a runner out of %v", file, i+1, runners)
		}
		if slices.ContainsFunc(list.Checkout[:i], func(earlier *checkout) bool { return earlier.Name == c.Name }) {
			return nil, fmt.Errorf("%s: two checkouts are named %q", file, c.Name)
		}
		c.Folder = under(filepath.Dir(file), c.Folder)
	}
	return list.Checkout, nil
}

func under(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// open refuses a checkout in which restore would lose work, and finds the changed lines.
func (c *checkout) open(ctx context.Context) error {
	status, err := c.git("status", "--porcelain", "--untracked-files=normal")
	if err != nil {
		return err
	}
	if status != "" {
		return fmt.Errorf("%s has uncommitted work, which a run would discard:\n%s", c.Folder, status)
	}
	if c.ignored, err = c.strays(); err != nil {
		return err
	}
	repository, err := change.Open(ctx, c.Folder)
	if err != nil {
		return err
	}
	tree, err := repository.WorkingTree(ctx)
	if err != nil {
		return err
	}
	parent, err := repository.Parent(ctx, "HEAD~1")
	if err != nil {
		return err
	}
	files, err := tree.Since(ctx, parent, []string{".py", ".go", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx"})
	c.changed = slices.DeleteFunc(files, func(f change.File) bool {
		return len(c.Source) > 0 && !slices.ContainsFunc(c.Source, func(folder string) bool { return change.Within(f.Path, folder) })
	})
	return err
}

func (c *checkout) git(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-C", c.Folder}, args...)...)
	cmd.Env = change.Environ()
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, out)
	}
	return string(out), nil
}

// strays lists the files and folders that git does not track, ignored or not.
func (c *checkout) strays() ([]string, error) {
	out, err := c.git("ls-files", "-z", "--others", "--directory")
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// restore undoes what a tool has edited or left behind. Python's bytecode stays warm.
func (c *checkout) restore() error {
	if _, err := c.git("reset", "--hard", "--quiet"); err != nil {
		return err
	}
	strays, err := c.strays()
	for _, name := range strays {
		if !slices.Contains(c.ignored, name) && filepath.Base(name) != "__pycache__" {
			err = errors.Join(err, os.RemoveAll(filepath.Join(c.Folder, name)))
		}
	}
	return err
}

func (c *checkout) appendTo(name, text string) error {
	file, err := os.OpenFile(filepath.Join(c.Folder, name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// environment has the variables that the scripts in tools.go read.
func (c *checkout) environment(tool string) ([]string, error) {
	var path, files, ranges, texts []string
	for _, folder := range c.Path {
		path = append(path, under(c.Folder, strings.ReplaceAll(folder, "{tool}", tool)))
	}
	for _, f := range c.changed {
		content, err := os.ReadFile(filepath.Join(c.Folder, f.Path))
		if err != nil {
			return nil, err
		}
		files = append(files, f.Path)
		lines := strings.Split(string(content), "\n")
		for _, span := range spans(f.Lines, len(lines)) {
			ranges = append(ranges, fmt.Sprintf("%s:%d-%d", f.Path, span[0], span[1]))
			for _, line := range lines[span[0]-1 : span[1]] {
				texts = append(texts, regexp.QuoteMeta(line))
			}
		}
	}
	env := slices.DeleteFunc(change.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "PYTHONDONTWRITEBYTECODE=") })
	env = append(env,
		"PATH="+strings.Join(append(path, os.Getenv("PATH")), ":"),
		"RUNNER="+c.Runner,
		"SOURCE="+strings.Join(c.Source, " "),
		"FILES="+strings.Join(files, ","),
		"RANGES="+strings.Join(ranges, ","),
		"OTHER_LINES="+strconv.Quote("^(?!("+strings.Join(texts, "|")+")$)"),
	)
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		env = append(env, name+"="+c.Env[name])
	}
	return env, nil
}

// spans gives the first and last line of each changed stretch.
func spans(lines change.Lines, count int) [][2]int {
	var found [][2]int
	for line := 1; line <= count; line++ {
		switch last := len(found) - 1; {
		case !lines.Has(line):
		case last >= 0 && found[last][1] == line-1:
			found[last][1] = line
		default:
			found = append(found, [2]int{line, line})
		}
	}
	return found
}
