// Package change finds out what changed in a repository. It is the only caller of git, and never writes
// to the working tree, the index or the object store.
package change

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/diffcatch/diffcatch/internal/problem"
)

// Repository is one working tree. Its paths are absolute and free of symbolic links.
type Repository struct {
	Root string
	// GitDir and CommonDir differ in a linked worktree.
	GitDir, CommonDir string

	// lender is the content of lenderFile, in a repository that CheckOut has made.
	lender string
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (Repository, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return Repository{}, problem.New("Give --repo the project's folder.", "%s is not a folder", dir)
	}
	out, err := git{dir: dir}.line(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return Repository{}, problem.New("Run diffcatch inside a repository, name one with --repo, or start one with `git init`.",
			"%s is not in a git repository", dir)
	}
	if err != nil {
		return Repository{}, err
	}
	paths := strings.Split(out, "\n")
	if len(paths) != 3 {
		return Repository{}, problem.New("Install git 2.31 or newer.", "git did not name the repository's folders").With(out)
	}
	for i := range paths {
		if paths[i], err = filepath.EvalSymlinks(paths[i]); err != nil {
			return Repository{}, err
		}
	}
	lender, _ := os.ReadFile(filepath.Join(paths[1], lenderFile))
	return Repository{Root: paths[0], GitDir: paths[1], CommonDir: paths[2], lender: string(lender)}, nil
}

// Relative turns a path on disk into a slash-separated one from the root, which itself is ".".
func (r Repository) Relative(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if errors.Is(err, os.ErrNotExist) {
		return "", problem.New("Check its spelling. Paths count from the current folder.", "%s does not exist", path)
	}
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(r.Root, absolute)
	if err != nil || !filepath.IsLocal(relative) {
		return "", problem.New("Name a path in "+r.Root+", or choose another repository with --repo.", "%s is outside the repository", path)
	}
	return filepath.ToSlash(relative), nil
}

// Within reports whether path is folder or lies under it. Both count from the repository's root.
func Within(path, folder string) bool {
	return folder == "." || path == folder || strings.HasPrefix(path, folder) && path[len(folder)] == '/'
}

// ThirdParty returns those of paths that .gitattributes marks as generated or vendored.
func (r Repository) ThirdParty(ctx context.Context, paths []string) (map[string]bool, error) {
	fields, err := git{dir: r.Root, stdin: strings.Join(paths, "\x00")}.
		fields(ctx, "check-attr", "-z", "--stdin", "linguist-generated", "linguist-vendored")
	marked := map[string]bool{}
	for ; len(fields) >= 3; fields = fields[3:] {
		if fields[2] == "set" || fields[2] == "true" {
			marked[fields[0]] = true
		}
	}
	return marked, err
}
