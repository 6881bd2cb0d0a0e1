package cli

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/score"
)

// subject is what a command line asks to have judged.
type subject struct {
	project lang.Project
	files   []change.File
	// whole is set if files were named, rather than found by comparing.
	whole bool
}

func (a *App) findSubject(ctx context.Context, flags *scoreFlags, args []string) (subject, error) {
	s := subject{whole: flags.all || len(args) > 0 && !flags.Changed("base")}
	repository, err := a.repository(ctx)
	if err != nil {
		return s, err
	}
	paths, err := a.relative(repository, args)
	if err != nil {
		return s, err
	}
	var parent string
	var reading errgroup.Group
	reading.Go(func() (err error) {
		parent, err = repository.Parent(ctx, flags.base)
		return err
	})
	s.project.Snapshot, err = repository.WorkingTree(ctx)
	if err := cmp.Or(reading.Wait(), err); err != nil {
		return s, err
	}
	if s.project.Root, err = repository.Relative(cmp.Or(a.repo, ".")); err != nil {
		return s, err
	}
	marked := a.repo != ""
	if !marked {
		s.project.Root, marked = a.projectAround(repository, s.project.Root)
	}

	extensions := append(a.Language.Extensions(), score.OtherExtensions...)
	if len(paths) == 0 {
		paths = []string{"."}
	}
	if flags.all {
		s.files = s.project.Snapshot.Whole([]string{s.project.Root}, extensions)
	} else if s.whole {
		s.files = s.project.Snapshot.Whole(paths, extensions)
	} else if s.files, err = s.project.Snapshot.Since(ctx, parent, extensions); err != nil {
		return s, err
	}
	s.files = slices.DeleteFunc(s.files, func(file change.File) bool {
		return !slices.ContainsFunc(paths, func(folder string) bool { return change.Within(file.Path, folder) })
	})
	if !marked {
		s.project.Root = a.onlyProjectOf(repository, s.files)
	}
	return s, nil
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

// projectAround returns the nearest folder at or above folder that looks like a project's root, or ".".
func (a *App) projectAround(repository change.Repository, folder string) (root string, marked bool) {
	for ; ; folder = path.Dir(folder) {
		marked = slices.ContainsFunc(append(a.Language.Markers(), config.FileName), func(name string) bool {
			_, err := os.Stat(filepath.Join(repository.Root, folder, name))
			return err == nil
		})
		if marked || folder == "." {
			return folder, marked
		}
	}
}

// onlyProjectOf returns the project that holds all of the changed code, or "." if no single one does.
func (a *App) onlyProjectOf(repository change.Repository, files []change.File) string {
	var roots []string
	for _, file := range files {
		if slices.Contains(a.Language.Extensions(), path.Ext(file.Path)) {
			root, _ := a.projectAround(repository, path.Dir(file.Path))
			roots = append(roots, root)
		}
	}
	if roots = slices.Compact(roots); len(roots) == 1 {
		return roots[0]
	}
	return "."
}
