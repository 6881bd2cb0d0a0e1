package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"golang.org/x/sync/errgroup"
)

// File is one file that a change adds to or edits.
type File struct {
	Path  string
	Lines Lines
}

// Lines is a set of line numbers, counted from 1.
type Lines struct {
	All bool
	// Numbers is sorted, and unused if All is set.
	Numbers []int
}

// Has reports whether line is in the set.
func (l Lines) Has(line int) bool { return l.Overlaps(line, line) }

// First returns the lowest line of a set that is not empty.
func (l Lines) First() int {
	if l.All {
		return 1
	}
	return l.Numbers[0]
}

// FirstIn returns the lowest line of the set from first to last, or last if there is none.
func (l Lines) FirstIn(first, last int) int {
	for first < last && !l.Has(first) {
		first++
	}
	return first
}

// Overlaps reports whether any line from first to last is in the set.
func (l Lines) Overlaps(first, last int) bool {
	at, _ := slices.BinarySearch(l.Numbers, first)
	return l.All || at < len(l.Numbers) && l.Numbers[at] <= last
}

// Whole treats every line as changed in the files at or under paths that have one of the extensions.
func (s Snapshot) Whole(paths, extensions []string) []File {
	var files []File
	for _, name := range withExtension(s.Files, extensions) {
		if slices.ContainsFunc(paths, func(folder string) bool { return Within(name, folder) }) {
			files = append(files, File{name, Lines{All: true}})
		}
	}
	return files
}

// Since returns the lines added or edited since the tree-ish parent, in files with one of the extensions.
func (s Snapshot) Since(ctx context.Context, parent string, extensions []string) ([]File, error) {
	return s.since(ctx, parent, extensions, globs(extensions))
}

// Compare returns what Since and Revisions do, and has git look at each tracked file only once.
func (s Snapshot) Compare(ctx context.Context, parent string, extensions []string, wanted func(path string) bool) (files []File, revisions []Revision, _ error) {
	touched, err := s.touched(ctx, parent)
	if err != nil {
		return nil, nil, err
	}
	var reading errgroup.Group
	reading.Go(func() (err error) {
		revisions, err = s.revisions(ctx, touched, wanted)
		return err
	})
	// git holds each of its files against each name.
	const mostNames = 50
	pathspecs := withExtension(slices.Collect(maps.Keys(touched)), extensions)
	for i, name := range pathspecs {
		pathspecs[i] = ":(literal)" + name
	}
	if len(pathspecs) > mostNames {
		pathspecs = globs(extensions)
	}
	files, err = s.since(ctx, parent, extensions, pathspecs)
	err = cmp.Or(err, reading.Wait())
	return files, revisions, err
}

func globs(extensions []string) (pathspecs []string) {
	for _, extension := range extensions {
		pathspecs = append(pathspecs, "*"+extension)
	}
	return pathspecs
}

// since takes the tracked files that the pathspecs do not match for unchanged.
func (s Snapshot) since(ctx context.Context, parent string, extensions, pathspecs []string) ([]File, error) {
	g := git{dir: s.Root}
	untracked := withExtension(s.untracked, extensions)
	files, deletions, err := diff(ctx, g, parent, pathspecs)
	if err == nil && deletions && len(untracked) > 0 {
		files, err = s.diffWithUntracked(ctx, parent, extensions, untracked)
		untracked = nil
	}
	if err != nil {
		return nil, err
	}
	for _, name := range untracked {
		files = append(files, File{name, Lines{All: true}})
	}
	for folder, submodule := range s.submodules {
		pinned, err := g.line(ctx, "rev-parse", "--verify", "--quiet", parent+":"+folder)
		if _, fetched := (git{dir: submodule.Root}).commit(ctx, pinned); err != nil || !fetched {
			pinned = "HEAD" // The commits of a submodule that was only just added are not this change's work.
		}
		inner, err := submodule.Since(ctx, pinned, extensions)
		if err != nil {
			return nil, err
		}
		for _, file := range inner {
			files = append(files, File{folder + "/" + file.Path, file.Lines})
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

// diffWithUntracked announces untracked files in a throwaway index, so that git sees a plain `mv` as a rename.
func (s Snapshot) diffWithUntracked(ctx context.Context, parent string, extensions, untracked []string) (_ []File, err error) {
	dir, err := os.MkdirTemp("", "diffcatch-index-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	index := filepath.Join(dir, "index")
	if err := copyIndex(filepath.Join(s.GitDir, "index"), index); err != nil {
		return nil, err
	}
	g := git{dir: s.Root, env: []string{
		"GIT_INDEX_FILE=" + index,
		"GIT_OBJECT_DIRECTORY=" + dir,
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(filepath.Join(s.CommonDir, "objects")),
	}}
	adder := g
	adder.stdin = strings.Join(untracked, "\x00")
	if _, err := adder.run(ctx, "--literal-pathspecs", "-c", "core.splitIndex=false", "-c", "core.hooksPath="+os.DevNull,
		"add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
		return nil, err
	}
	files, _, err := diff(ctx, g, parent, globs(extensions))
	return files, err
}

// copyIndex keeps the index's time, by which git knows which entries are too fresh to trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, content, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// diff uses the plumbing command, which ignores the user's diff settings and never refreshes the index.
func diff(ctx context.Context, g git, parent string, pathspecs []string) (files []File, deletions bool, err error) {
	if len(pathspecs) == 0 {
		return nil, false, nil
	}
	args := []string{
		"diff-index", "--patch", "--unified=0", "--find-renames", "-l0", "--text", "--ignore-cr-at-eol", "--irreversible-delete",
		"--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules", parent, "--",
	}
	patch, err := g.run(ctx, append(args, pathspecs...)...)
	if err != nil {
		return nil, false, err
	}
	parsed, _, err := gitdiff.Parse(strings.NewReader(patch))
	if err != nil {
		return nil, false, fmt.Errorf("reading git's diff: %w", err)
	}
	for _, file := range parsed {
		deletions = deletions || file.IsDelete
		if added := addedLines(file); len(added) > 0 {
			files = append(files, File{file.NewName, Lines{Numbers: added}})
		}
	}
	return files, deletions, nil
}

func addedLines(file *gitdiff.File) []int {
	var added []int
	for _, hunk := range file.TextFragments {
		number := int(hunk.NewPosition)
		for _, line := range hunk.Lines {
			if line.Op == gitdiff.OpAdd {
				added = append(added, number)
			}
			if line.New() {
				number++
			}
		}
	}
	return added
}

func withExtension(names, extensions []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(extensions, path.Ext(name)) })
}
