package change

import (
	"context"
	"errors"
	"os/exec"
	"strings"
)

// LinesWith returns the lines of tracked files, with one of the extensions, that hold any of the words.
func (r Repository) LinesWith(ctx context.Context, extensions []string, words ...string) ([]string, error) {
	args := []string{"grep", "-I", "-h", "--fixed-strings", "--no-color", "--no-line-number", "--no-column"}
	for _, word := range words {
		args = append(args, "-e", word)
	}
	args = append(args, "--")
	for _, extension := range extensions {
		args = append(args, "*"+extension)
	}
	out, err := git{dir: r.Root}.line(ctx, args...)
	const noMatch = 1
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == noMatch {
		return nil, nil
	}
	return strings.Split(out, "\n"), err
}
