package cli

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/integrity"
	"github.com/diffcatch/diffcatch/internal/score"
)

// subject is what a command line asks to have judged.
type subject struct {
	snapshot change.Snapshot
	// parent is the tree-ish that the change starts from, and head that of the last commit.
	parent, head string
	// home is the folder that the command is about. It is marked if it was named, or looks like a project's root.
	home   string
	marked bool
	// top is the highest folder in which a project may have its root.
	top   string
	files []change.File
	// whole is set if files were named, rather than found by comparing.
	whole bool
	// paths narrow the change.
	paths []string
	// revisions has both sides of every changed file, whatever paths say, since a test may have moved out of them.
	revisions []change.Revision
	// unborn is set if the repository has no commit.
	unborn bool
}

func (s subject) includes(file string) bool {
	return slices.ContainsFunc(s.paths, func(folder string) bool { return change.Within(file, folder) })
}

func (a *App) findSubject(ctx context.Context, flags *scoreFlags, args []string) (subject, error) {
	s := subject{whole: flags.all || flags.namesWholeFiles(args)}
	repository, err := a.repository(ctx)
	if err != nil {
		return s, err
	}
	paths, err := a.relative(repository, args)
	if err != nil {
		return s, err
	}
	var reading errgroup.Group
	reading.Go(func() (err error) {
		s.parent, err = repository.Parent(ctx, flags.base)
		if s.head = s.parent; err == nil && flags.base != "HEAD" {
			s.head, err = repository.Parent(ctx, "HEAD")
		}
		return err
	})
	s.snapshot, err = repository.WorkingTree(ctx)
	if err := cmp.Or(reading.Wait(), err); err != nil {
		return s, err
	}
	if flags.noUntracked {
		s.snapshot = s.snapshot.Tracked()
	}
	if s.home, err = repository.Relative(cmp.Or(a.repo, ".")); err != nil {
		return s, err
	}
	extensions, markers := slices.Clone(score.OtherExtensions), []string{config.FileName}
	for _, language := range a.Languages {
		extensions, markers = append(extensions, language.Extensions()...), append(markers, language.Markers()...)
	}
	if s.top, s.marked = s.home, true; a.repo == "" {
		s.top = "."
		for _, s.home = range change.Upwards(s.home, s.top) {
			if s.marked = s.snapshot.HasAny(s.home, markers...); s.marked {
				break
			}
		}
	}
	if s.paths = paths; len(paths) == 0 {
		s.paths = []string{"."}
	}
	switch s.unborn = change.IsEmptyTree(s.parent); {
	case flags.all:
		s.files = s.snapshot.Whole([]string{s.home}, extensions)
	case s.whole:
		s.files = s.snapshot.Whole(s.paths, extensions)
	default:
		s.files, s.revisions, err = s.snapshot.Compare(ctx, s.parent, extensions, func(name string) bool {
			return slices.Contains(extensions, path.Ext(name)) || integrity.Reads(name)
		})
	}
	s.files = slices.DeleteFunc(s.files, func(file change.File) bool { return !s.includes(file.Path) })
	return s, err
}

func (a *App) repository(ctx context.Context) (change.Repository, error) {
	dir, err := filepath.Abs(cmp.Or(a.repo, "."))
	if err != nil {
		return change.Repository{}, err
	}
	return change.Open(ctx, dir)
}

// relative takes each path from the current folder, or from --repo if it is only there.
func (a *App) relative(repository change.Repository, args []string) ([]string, error) {
	var paths []string
	for _, arg := range args {
		relative, err := repository.Relative(arg)
		if err != nil && a.repo != "" {
			relative, err = repository.Relative(filepath.Join(a.repo, arg))
		}
		if err != nil {
			return nil, err
		}
		paths = append(paths, relative)
	}
	return paths, nil
}
