package change

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// StateFolder is the only place in a working tree that diffcatch writes to.
const StateFolder = ".diffcatch"

// Snapshot lists one version of a repository's files. Paths are slash-separated and count from Root.
type Snapshot struct {
	Repository
	// Files holds what git tracks or would offer to, submodules' files included, in order. Some may be deleted.
	Files []string
	// Extras holds the files and whole folders that tests may need but that are no part of a change:
	// what git ignores, nested repositories, and installed packages that nobody told git to ignore.
	Extras []string
	// StandIns maps each file that an edit has touched to the place on disk of its content, or to "" if it is gone.
	StandIns map[string]string

	untracked  []string
	submodules map[string]Snapshot
	// lent is set for what Environment returns.
	lent bool
}

// WorkingTree lists the repository as it is on disk.
func (r Repository) WorkingTree(ctx context.Context) (Snapshot, error) {
	s := Snapshot{Repository: r, submodules: map[string]Snapshot{}}
	var staged, others, ignored []string
	var group errgroup.Group
	list := func(into *[]string, args ...string) {
		group.Go(func() (err error) {
			*into, err = git{dir: r.Root}.fields(ctx, append([]string{"ls-files", "-z"}, args...)...)
			return err
		})
	}
	list(&staged, "--stage")
	if r.lender == "" {
		list(&others, "--others", "--exclude-standard")
		list(&ignored, "--others", "--exclude-standard", "--ignored", "--directory")
	} else {
		// All that a checkout does not track was lent to it, whatever its own .gitignore says.
		list(&ignored, "--others", "--directory")
	}
	if err := group.Wait(); err != nil {
		return s, err
	}
	s.addUntracked(others, ignored, staged)
	s.Files = slices.Grow(s.Files, len(staged))
	for _, entry := range staged {
		_, name, _ := strings.Cut(entry, "\t")
		if !strings.HasPrefix(entry, "160000") {
			s.Files = append(s.Files, name)
		} else if err := s.addSubmodule(ctx, name); err != nil {
			return s, err
		}
	}
	// A file in conflict is staged three times.
	slices.Sort(s.Files)
	s.Files = slices.Compact(s.Files)
	return s, nil
}

func (s *Snapshot) addUntracked(others, ignored, staged []string) {
	var folders []string
	for _, name := range others {
		if strings.HasSuffix(name, "/") {
			folders = append(folders, path.Clean(name))
		} else if path.Base(name) == "pyvenv.cfg" && path.Dir(name) != "." {
			folders = append(folders, environmentIn(path.Dir(name), staged)...)
		} else if above, _, installed := strings.Cut("/"+name, "/node_modules/"); installed {
			// The list is sorted, so a folder's files stand together.
			folders = slices.Compact(append(folders, (above + "/node_modules")[1:]))
		}
	}
	apart := func(name string) bool {
		return strings.Contains("/"+name+"/", "/"+StateFolder+"/") ||
			slices.ContainsFunc(folders, func(folder string) bool { return Within(name, folder) })
	}
	s.untracked = slices.DeleteFunc(others, apart)
	s.Files = slices.Clone(s.untracked)
	for _, name := range ignored {
		// git lists a folder that holds only ignored files, and then those files too.
		listed := len(s.Extras) > 0 && Within(name, s.Extras[len(s.Extras)-1])
		if !listed && !apart(name) {
			s.Extras = append(s.Extras, path.Clean(name))
		}
	}
	s.Extras = append(s.Extras, folders...)
}

// environmentIn lists what belongs to a virtual environment, which may have been made in a folder of sources.
func environmentIn(folder string, staged []string) (parts []string) {
	if !slices.ContainsFunc(staged, func(entry string) bool { return strings.Contains(entry, "\t"+folder+"/") }) {
		return []string{folder}
	}
	for _, name := range []string{"bin", "include", "lib", "lib64", "share", "pyvenv.cfg"} {
		parts = append(parts, folder+"/"+name)
	}
	return parts
}

func (s *Snapshot) addSubmodule(ctx context.Context, folder string) error {
	dir := filepath.Join(s.Root, folder)
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		s.Extras = append(s.Extras, folder)
		return nil //nolint:nilerr // A submodule that is not checked out is an empty folder.
	}
	repository, err := Open(ctx, dir)
	if err != nil {
		return err
	}
	inner, err := repository.WorkingTree(ctx)
	s.submodules[folder] = inner
	for _, name := range inner.Files {
		s.Files = append(s.Files, folder+"/"+name)
	}
	for _, name := range inner.Extras {
		s.Extras = append(s.Extras, folder+"/"+name)
	}
	return err
}

// Under returns the part of Files that lies under a folder, without a look at the rest.
func (s Snapshot) Under(folder string) []string {
	if folder == "." {
		return s.Files
	}
	first, _ := slices.BinarySearch(s.Files, folder+"/")
	end, _ := slices.BinarySearch(s.Files, folder+string('/'+1))
	return s.Files[first:end:end]
}

// HasAny reports whether a folder holds a file with one of the names.
func (s Snapshot) HasAny(folder string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(s.Where(filepath.Join(folder, name)))
		return err == nil
	})
}

// Upwards lists a folder and those above it, as far as top or the repository's root.
func Upwards(folder, top string) []string {
	folders := []string{folder}
	for ; folder != top && folder != "."; folders = append(folders, folder) {
		folder = path.Dir(folder)
	}
	return folders
}

// Read returns the content of a regular file, and os.ErrNotExist for anything else, links included.
func (s Snapshot) Read(name string) ([]byte, error) {
	file := s.Where(name)
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return nil, os.ErrNotExist
	}
	return os.ReadFile(file)
}
