// Package command runs any test command against mutants on disk, and goes by its exit status.
package command

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Command is a program with its arguments and the variables that are set before it.
type Command struct {
	// Argv may name files of the working tree by absolute path. Workers use their copies of those.
	Argv []string
	Env  []string
}

var assignment = lazy.Regexp(`^[A-Za-z_]\w*=`)

// Split reads a list of words, and reports false for anything that takes a shell.
func Split(text string) (Command, bool) {
	words, err := shell.Fields(text, nil)
	first := slices.IndexFunc(words, func(word string) bool { return !assignment.MatchString(word) })
	if err != nil || first < 0 {
		return Command{}, false
	}
	return Command{Argv: words[first:], Env: words[:first:first]}, true
}

// Parse reads what the user gave to a flag, and finds its program: in dir, the current folder, tools or on PATH.
func Parse(flag, text, dir string, tools ...string) (Command, error) {
	c, simple := Split(text)
	if words, err := shell.Fields(text, nil); err != nil || strings.ContainsAny(strings.Join(words, ""), "*?") && flag == Flag {
		return Command{Argv: []string{"/bin/sh", "-c", text}}, nil //nolint:nilerr // The shell reports its own errors.
	} else if !simple {
		return c, problem.New("Give "+flag+" the command that runs the tests.", "%q is not a command", text)
	}
	program, places := c.Argv[0], tools
	if strings.Contains(program, "/") {
		places = []string{dir}
	}
	for _, place := range places {
		if found, err := exec.LookPath(filepath.Join(place, program)); err == nil && !filepath.IsAbs(program) {
			c.Argv[0] = found
			return c, nil
		}
	}
	found, err := exec.LookPath(program)
	if err == nil {
		c.Argv[0], err = filepath.Abs(found)
	}
	if err != nil {
		return c, problem.Environment.New("Check the "+flag+" command, or leave it out to have the project's own found.",
			"%s was not found, or cannot be run", program)
	}
	return c, nil
}

// Flag is the flag that names a test command.
const Flag = "--test-command"

// String is the command as a person would write it.
func (c Command) String() string {
	if len(c.Argv) == 3 && c.Argv[0] == "/bin/sh" {
		return c.Argv[2]
	}
	return strings.Join(append([]string{filepath.Base(c.Argv[0])}, c.Argv[1:]...), " ")
}

// Getenv returns a variable as the command would find it.
func (c Command) Getenv(name string) string {
	for _, entry := range slices.Backward(c.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}

// In is the command with the paths in it leading into a copy of the repository at root.
func (c Command) In(box *sandbox.Box, root string) Command {
	move := func(words []string) (moved []string) {
		for _, word := range words {
			moved = append(moved, strings.ReplaceAll(word, root+"/", box.Repo+"/"))
		}
		return moved
	}
	moved := Command{Argv: move(c.Argv), Env: move(c.Env)}
	// An interpreter in a virtual environment knows that by its own path.
	if _, err := os.Stat(filepath.Join(c.Argv[0], "..", "..", "pyvenv.cfg")); err == nil {
		moved.Argv[0] = c.Argv[0]
	}
	return moved
}
