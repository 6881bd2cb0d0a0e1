package change

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/problem"
)

// lenderFile, in the git folder of a checkout, names the folders of the repository that it was made from.
const lenderFile = "diffcatch-lender"

// Home is the working tree for which the project's environment was installed. An editable install leads there.
func (r Repository) Home() string { return r.Protected()[0] }

// Protected lists the user's own folders, which no test may write to. A checkout is thrown away, so it has its lender's.
func (r Repository) Protected() []string {
	if r.lender != "" {
		return strings.Split(r.lender, "\x00")
	}
	return []string{r.Root, r.GitDir, r.CommonDir}
}

// Environment is what the working tree lends to a checkout of commit: its extras, and its files that have one of the
// names. Those whose folder the commit does not have are left out.
func (s Snapshot) Environment(ctx context.Context, commit string, names ...string) (Snapshot, error) {
	folders, err := git{dir: s.Root}.fields(ctx, "ls-tree", "-r", "-d", "-z", "--name-only", commit)
	present := map[string]bool{".": true}
	for _, folder := range folders {
		present[folder] = true
	}
	homeless := func(name string) bool {
		for folder := range s.submodules {
			if Within(name, folder) {
				return !present[folder]
			}
		}
		return !present[path.Dir(name)]
	}
	s.Extras, s.lent = slices.DeleteFunc(slices.Clone(s.Extras), homeless), true
	s.Files = slices.DeleteFunc(slices.Clone(s.Files), func(name string) bool { return !slices.Contains(names, path.Base(name)) || homeless(name) })
	return s, err
}

// Lasts reports whether the snapshot is of a working tree that a later run may judge again, and not of or for a checkout.
func (s Snapshot) Lasts() bool { return s.lender == "" && !s.lent }

// CheckOut makes dir a repository of its own that is at commit, over whatever dir holds. It borrows this repository's
// objects, and writes nothing here. If unborn is set, it has the commit's files but no commit.
func (r Repository) CheckOut(ctx context.Context, commit, dir string, unborn bool) error {
	gitDir, head := filepath.Join(dir, ".git"), commit
	if unborn {
		head = "ref: refs/heads/main"
	}
	if err := r.lend(ctx, gitDir, head); err != nil {
		return err
	}
	// This repository's git does the writing, since it knows the filters, and how to fetch what a partial clone lacks.
	g := git{dir: dir, env: []string{"GIT_DIR=" + r.GitDir, "GIT_WORK_TREE=" + dir, "GIT_INDEX_FILE=" + filepath.Join(gitDir, "index")}}
	if _, err := g.run(ctx, "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false",
		"-c", "core.hooksPath="+os.DevNull, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit); err != nil {
		return err
	}
	staged, err := git{dir: dir}.fields(ctx, "ls-files", "-z", "--stage")
	for _, entry := range staged {
		if about, folder, _ := strings.Cut(entry, "\t"); err == nil && strings.HasPrefix(about, "160000") {
			err = r.checkOutSubmodule(ctx, folder, strings.Fields(about)[1], dir)
		}
	}
	return err
}

// lend writes the least that git takes for a repository. It has the tags, from which some projects work out their version.
func (r Repository) lend(ctx context.Context, gitDir, head string) error {
	g := git{dir: r.Root}
	tags, tagsErr := g.run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
	format, formatErr := g.line(ctx, "rev-parse", "--show-object-format")
	files := map[string]string{
		"HEAD":                    head + "\n",
		"config":                  fmt.Sprintf("[core]\nrepositoryformatversion = 1\nfsmonitor = false\n[extensions]\nobjectformat = %s\n", format),
		"objects/info/alternates": filepath.Join(r.CommonDir, "objects") + "\n",
		"packed-refs":             tags,
		lenderFile:                strings.Join(r.Protected(), "\x00"),
	}
	if shallow, err := os.ReadFile(filepath.Join(r.CommonDir, "shallow")); err == nil {
		files["shallow"] = string(shallow)
	}
	// A scratch copy comes with a link to the user's git folder.
	if err := errors.Join(tagsErr, formatErr, os.RemoveAll(gitDir)); err != nil {
		return err
	}
	err := errors.Join(os.MkdirAll(filepath.Join(gitDir, "objects", "info"), 0o700), os.Mkdir(filepath.Join(gitDir, "refs"), 0o700))
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(gitDir, name), []byte(content), 0o600))
	}
	return err
}

func (r Repository) checkOutSubmodule(ctx context.Context, folder, pinned, dir string) error {
	if _, err := os.Stat(filepath.Join(r.Root, folder, ".git")); err != nil {
		return nil //nolint:nilerr // A submodule that is not checked out is an empty folder.
	}
	submodule, err := Open(ctx, filepath.Join(r.Root, folder))
	if err != nil {
		return err
	}
	if _, fetched := (git{dir: submodule.Root}).commit(ctx, pinned); !fetched {
		return problem.New("Run `git fetch` in it.", "the submodule %s does not have the commit %.12s", folder, pinned)
	}
	return submodule.CheckOut(ctx, pinned, filepath.Join(dir, folder), false)
}
