// Package cache keeps what one run has learned for the next, and tells whether files have changed in between.
// Nothing in it is needed: an entry that is missing, damaged or cannot be written only costs time.
package cache

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	mostBytes = 64 << 20
	// mostBytesInAll also counts what test runners keep in diffcatch's folder. It is enforced once in sweepInterval.
	mostBytesInAll = 512 << 20
	sweepInterval  = 24 * time.Hour
)

// Store is a folder of entries. Any number of runs may use it at once.
type Store struct {
	folder string
	limit  int64
}

// Folder is diffcatch's own in the user's cache, or "" if the user has none.
func Folder() string {
	user, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(user, "diffcatch")
}

// Open returns the store under a folder, or nil if that is "". It makes nothing yet.
func Open(folder string) *Store {
	if folder == "" {
		return nil
	}
	return &Store{folder: filepath.Join(folder, "runs"), limit: mostBytes}
}

func (s *Store) path(name string) string {
	return filepath.Join(s.folder, fmt.Sprintf("%x", sha256.Sum256([]byte(name))))
}

// Load reads an entry, and reports whether it was there and whole.
func (s *Store) Load(name string, into any) bool {
	packed, err := os.ReadFile(s.path(name))
	if err != nil {
		return false
	}
	unpacking, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return false
	}
	// Only reading to the end checks the sum.
	content, err := io.ReadAll(unpacking)
	if err != nil || gob.NewDecoder(bytes.NewReader(content)).Decode(into) != nil {
		return false
	}
	_ = os.Chtimes(s.path(name), time.Time{}, time.Now())
	return true
}

// Save replaces an entry in one step, and then makes room by dropping those that have gone unused for longest.
func (s *Store) Save(name string, value any) error {
	if err := os.MkdirAll(s.folder, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(s.folder, "draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // It is gone if all went well.
	packing, _ := gzip.NewWriterLevel(draft, gzip.BestSpeed)
	if err := errors.Join(gob.NewEncoder(packing).Encode(value), packing.Close(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), s.path(name)); err != nil {
		return err
	}
	trim(s.folder, s.limit)
	return s.sweep()
}

func (s *Store) sweep() error {
	all := filepath.Dir(s.folder)
	mark := filepath.Join(all, "swept")
	if info, err := os.Stat(mark); err == nil && time.Since(info.ModTime()) < sweepInterval {
		return nil
	}
	trim(all, mostBytesInAll)
	return os.WriteFile(mark, nil, 0o600)
}

// trim keeps the newest files under a folder that fit a limit together.
func trim(folder string, limit int64) {
	const block = 4 << 10
	type file struct {
		path       string
		size, used int64
	}
	var files []file
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				files = append(files, file{path, max(info.Size(), block), info.ModTime().UnixNano()})
			}
		}
		return nil
	})
	slices.SortFunc(files, func(a, b file) int { return cmp.Compare(b.used, a.used) })
	for _, f := range files {
		if limit -= f.size; limit < 0 {
			_ = os.Remove(f.path)
		}
	}
}
