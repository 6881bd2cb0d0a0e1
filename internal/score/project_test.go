package score

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/simulated"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// writeFiles makes a snapshot with no git behind it.
func writeFiles(t *testing.T, files lang.Sources) change.Snapshot {
	root := must(filepath.EvalSymlinks(t.TempDir()))
	for name, content := range files {
		file := filepath.Join(root, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, content, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	gitDir := filepath.Join(root, ".git")
	return change.Snapshot{Repository: change.Repository{Root: root, GitDir: gitDir, CommonDir: gitDir}, Files: slices.Sorted(maps.Keys(files))}
}

// writeRepository makes one with git.
func writeRepository(t *testing.T, files lang.Sources) change.Snapshot {
	snapshot := writeFiles(t, files)
	git := exec.Command("git", "init", "--quiet", "--template=", snapshot.Root)
	git.Env = change.Environ()
	must(git.Output())
	return snapshot
}

// planOnDisk is planOf for a project that has files, as Run needs. Its tests take no time.
func planOnDisk(t *testing.T, project string, changedTests ...string) *Plan {
	language := &simulated.Language{Files: simulated.Files(project), Instant: true}
	plan := planOf(language, changedTests...)
	plan.Project.Snapshot = writeFiles(t, language.Files)
	return plan
}

func languageOf(plan *Plan) *simulated.Language { return plan.Language.(*simulated.Language) }

// ready fills in what every real run needs.
func ready(options Options) Options {
	options.Jobs, options.Progress, options.Sandbox = max(1, options.Jobs), cmp.Or(options.Progress, Unwatched), sandbox.Policy{Unconfined: true}
	return options
}

func runPlans(options Options, plans ...*Plan) (*Result, error) {
	return Run(context.Background(), plans, ready(options))
}

func wholeFiles(names ...string) (files []change.File) {
	for _, name := range names {
		files = append(files, change.File{Path: name, Lines: change.Lines{All: true}})
	}
	return files
}

func namesOf(tests []lang.Test) (names []string) {
	for _, t := range tests {
		names = append(names, cmp.Or(t.Name, t.File))
	}
	return names
}

// expect compares values by how they print.
func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s: got %s, want %s", what, text, want)
	}
}
