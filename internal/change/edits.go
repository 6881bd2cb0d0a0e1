package change

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// Edits gives files other content, by path. Nil content removes a file.
type Edits map[string][]byte

// With returns the snapshot as it would be after edits. Their content is stored in folder, which has to outlast it.
func (s Snapshot) With(edits Edits, folder string) (_ Snapshot, err error) {
	standIns := map[string]string{}
	maps.Copy(standIns, s.StandIns)
	for i, name := range slices.Sorted(maps.Keys(edits)) {
		if standIns[name] = ""; edits[name] == nil {
			continue
		}
		mode := os.FileMode(0o644)
		if info, err := os.Stat(s.Where(name)); err == nil {
			mode = info.Mode().Perm()
		}
		// Compilers name the file that stands in.
		standIns[name] = filepath.Join(folder, strconv.Itoa(i), filepath.Base(name))
		err = errors.Join(err, os.MkdirAll(filepath.Dir(standIns[name]), 0o700), os.WriteFile(standIns[name], edits[name], mode))
	}
	s.StandIns = standIns
	s.Files = slices.DeleteFunc(slices.AppendSeq(slices.Clone(s.Files), maps.Keys(edits)), func(name string) bool {
		standIn, edited := standIns[name]
		return edited && standIn == ""
	})
	slices.Sort(s.Files)
	s.Files = slices.Compact(s.Files)
	return s, err
}

// Where is the place on disk of a file's content, or "" if an edit has removed the file.
func (s Snapshot) Where(name string) string {
	if standIn, edited := s.StandIns[filepath.Clean(name)]; edited {
		return standIn
	}
	return filepath.Join(s.Root, name)
}

// Overlay is StandIns by absolute path in the working tree.
func (s Snapshot) Overlay() map[string]string {
	overlay := map[string]string{}
	for name, standIn := range s.StandIns {
		overlay[filepath.Join(s.Root, name)] = standIn
	}
	return overlay
}
