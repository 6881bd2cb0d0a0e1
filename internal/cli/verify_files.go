package cli

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/witness"
)

// givenFile is a file that verify was asked to judge.
type givenFile struct {
	witness.Judgement
	// path is where it was read from, which is its target unless diffcatch keeps it.
	path     string
	language lang.Language
	plan     *score.Plan
	// inTree is set if the working tree has it at its target. It then counts as new against earlier, which may be nil.
	inTree  bool
	earlier []byte
}

// targetOf undoes the way in which a file is kept in the state folder.
func targetOf(name string) string {
	for _, folder := range []string{"suggested", "rejected"} {
		if below, kept := strings.CutPrefix(name, change.StateFolder+"/"+folder+"/"); kept {
			return strings.TrimSuffix(below, ".new")
		}
	}
	return name
}

func (a *App) readGivenFiles(ctx context.Context, v *verification, args []string) (files []*givenFile, _ error) {
	snapshot := v.subject.snapshot
	paths, err := a.relative(snapshot.Repository, args)
	if err != nil {
		return nil, err
	}
	parent, err := snapshot.Parent(ctx, v.flags.base)
	if err != nil {
		return nil, err
	}
	for _, name := range paths {
		f, err := a.readGivenFile(ctx, v.subject, parent, name)
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(files, func(other *givenFile) bool { return other.Target == f.Target }); at < 0 {
			files = append(files, f)
		} else if files[at].path != name {
			return nil, problem.New("Verify one at a time.", "%s and %s are both meant for %s", files[at].path, name, f.Target)
		}
	}
	return files, nil
}

func (a *App) readGivenFile(ctx context.Context, s subject, parent, name string) (_ *givenFile, err error) {
	f := &givenFile{path: name}
	f.Target = targetOf(name)
	onDisk := filepath.Join(s.snapshot.Root, name)
	if info, err := os.Stat(onDisk); err == nil && !info.Mode().IsRegular() {
		return nil, problem.New("Name the test files themselves.", "%s is not a file", name)
	}
	if f.Content, err = os.ReadFile(onDisk); err != nil {
		return nil, problem.New("Check its permissions.", "%s cannot be read: %v", name, errors.Unwrap(err))
	}
	at := slices.IndexFunc(a.Languages, func(l lang.Language) bool { return slices.Contains(l.Extensions(), path.Ext(f.Target)) })
	if at < 0 {
		return nil, problem.New("Name a test file in Python, Go, JavaScript or TypeScript.", "%s is in no language that diffcatch knows", name)
	}
	f.language = a.Languages[at]
	root := f.language.Root(s.snapshot, s.top, f.Target)
	if !change.Within(f.Target, s.home) {
		return nil, problem.New("Run diffcatch in that file's project, or name that with --repo.", "%s is outside the project in %s", f.Target, s.home)
	} else if !f.language.Open(lang.Project{Snapshot: s.snapshot, Root: root}).IsTest(f.Target) {
		return nil, notCollected(f.Target)
	}
	current, err := s.snapshot.Read(f.Target)
	if f.inTree = err == nil && bytes.Equal(current, f.Content); !f.inTree {
		return f, nil
	}
	// A file that the change leaves alone has no new tests, so all of it is meant.
	if s.whole || slices.ContainsFunc(s.files, func(file change.File) bool { return file.Path == f.Target }) {
		f.earlier, err = s.snapshot.EarlierContent(ctx, parent, f.Target)
	}
	if bytes.Equal(bytes.ReplaceAll(f.earlier, []byte("\r"), nil), bytes.ReplaceAll(current, []byte("\r"), nil)) {
		f.earlier = nil
	}
	return f, err
}
