package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// A kept test later runs outside the sandbox, on the user's own files. So the guard notes each try at changing a file
// outside the temp folder, unless the suite was seen to change that file too.

// files is a supervisor's part in that.
type files struct {
	// Copy and Temp are the box's, and Original is the working tree.
	Copy, Temp, Original string
	// Free lists folders in which anything goes. Copy is not one of them, though it lies in one.
	Free []string
	// Usual has the names of what the suite changes, and Outputs the folders without sources in which it does so.
	Usual, Outputs []string
}

func (b *Box) files(c Command) files {
	s := b.scratch
	f := files{Copy: b.Repo, Temp: b.Temp, Original: s.snapshot.Root, Free: slices.Concat([]string{s.dir}, c.Caches, s.policy.AllowWrite)}
	if cache, err := os.UserCacheDir(); err == nil {
		for _, name := range launcherCaches {
			f.Free = append(f.Free, filepath.Join(cache, name))
		}
	}
	for i, folder := range f.Free {
		f.Free[i] = realPath(folder)
	}
	if !s.policy.guarded {
		return f
	}
	f.Usual = s.policy.Network.listWritten()
	if len(f.Usual) == 0 {
		return f
	}
	taken := foldersWithFiles(s.snapshot.Files)
	for _, name := range f.Usual {
		if folder := filepath.Dir(name); !taken[folder] && !filepath.IsAbs(folder) {
			f.Outputs, taken[folder] = append(f.Outputs, folder), true
		}
	}
	return f
}

// foldersWithFiles has the steady name of each folder that has one of the files somewhere under it.
func foldersWithFiles(files []string) map[string]bool {
	seen, steady := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		for folder := filepath.Dir(file); !seen[folder]; folder = filepath.Dir(folder) {
			seen[folder], steady[steadyName(folder)] = true, true
		}
	}
	return steady
}

var (
	// toolOutput matches what runners and compilers keep for themselves.
	toolOutput = lazy.Regexp(`(^|/)(__pycache__|\.pytest_cache|pytest-cache-files-[^/]+|\.hypothesis|\.diffcatch|\.coverage[^/]*|node_modules/\.[^/]+|go/telemetry)(/|$)|^/(dev|proc|sys)/`)
	serial     = lazy.Regexp(`[0-9a-f]{6,}|\d+`)
)

// steadyName is the same for names that differ only in a time, a process id or a hash.
func steadyName(name string) string { return serial.ReplaceAllLiteralString(name, "#") }

// nameOf returns a real path as it counts from the copy's root, or as it is outside the copy. It returns "" for one of no concern.
func (f files) nameOf(path string, removes bool) string {
	switch {
	case path == f.Temp && removes:
		return "the temp folder"
	case inside(path, f.Copy):
		path = cmp.Or(strings.TrimPrefix(path[len(f.Copy):], "/"), ".")
	case !inside(path, filepath.Dir(f.Copy)) && slices.ContainsFunc(f.Free, func(folder string) bool { return inside(path, folder) }):
		return ""
	}
	if toolOutput.MatchString(path) {
		return ""
	}
	return path
}

func (f files) isUsual(name string) bool {
	if _, known := slices.BinarySearch(f.Usual, steadyName(name)); known {
		return true
	}
	// Such a folder may also hold the user's own data.
	_, err := os.Lstat(filepath.Join(f.Original, name))
	return err != nil && slices.ContainsFunc(f.Outputs, func(folder string) bool { return change.Within(steadyName(name), folder) })
}

// TakeWritten returns the last file outside the temp folder that a guarded command has tried to write, remove or rename
// since the last call, and that the suite leaves alone. It returns "" if there is none.
func (b *Box) TakeWritten() string { return b.take(lastWritten) }
