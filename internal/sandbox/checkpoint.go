package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// derivedFolder holds compiled forms that check themselves against their sources. It is kept between runs.
const derivedFolder = "__pycache__"

// Checkpoint is the state of a box's files at one moment.
type Checkpoint struct{ entries map[string]entry }

// names lists each folder before what is in it.
func (c *Checkpoint) names() []string { return slices.Sorted(maps.Keys(c.entries)) }

// Exempt has Restore leave alone what is in a folder of the repository, which holds packages or a tool's own files.
// If the folder itself is removed, it is made again as it was at first.
func (b *Box) Exempt(folder string) { b.exempt[filepath.Join(b.Repo[len(b.tree)+1:], folder)] = true }

// exemptAbove returns the exempt folder that an entry lies in, or "".
func (b *Box) exemptAbove(name string) string {
	for name = filepath.Dir(name); len(b.exempt) > 0 && name != "."; name = filepath.Dir(name) {
		if b.exempt[name] {
			return name
		}
	}
	return ""
}

// Checkpoint records the files as they are now, so that a waiting process can be given them back.
func (b *Box) Checkpoint() (*Checkpoint, error) {
	if inRepo, inTemp := b.changes(); !inRepo && !inTemp && b.current != nil {
		return b.current, nil
	}
	saved, err := os.MkdirTemp(b.Private, "checkpoint")
	if err != nil {
		return nil, err
	}
	checkpoint := &Checkpoint{map[string]entry{}}
	err = b.walk(func(name string, found entry) error {
		if known := b.Pristine.entries[name]; known.matches(found) || b.overlay.covers(name) {
			found = known
		} else if found.mode.IsRegular() {
			kept := filepath.Join(saved, fmt.Sprint(len(checkpoint.entries)))
			if err := found.create(kept); err != nil {
				return err
			}
			found.origin = kept
		}
		checkpoint.entries[name] = found
		return nil
	})
	for name, e := range b.Pristine.entries {
		if _, there := checkpoint.entries[b.exemptAbove(name)]; there {
			checkpoint.entries[name] = e
		}
	}
	b.current = checkpoint
	b.watch()
	return checkpoint, err
}

// Restore undoes all that was done to the files since a checkpoint, then gives some files of the repository
// other content. No process may be at work in the box.
func (b *Box) Restore(checkpoint *Checkpoint, contents map[string][]byte) error {
	disturbed, littered := b.changes()
	disturbed = disturbed || b.current != checkpoint || littered && !b.sweepTemp()
	if disturbed {
		b.current = nil
		if err := b.revert(checkpoint); err != nil {
			return fmt.Errorf("resetting the scratch copy: %w", err)
		}
		b.current = checkpoint
		b.watch()
	}
	err := b.overlay.lay(b, contents, disturbed)
	b.changes()
	return err
}

// changes says where anything has happened since the last call: among the temp folder's own entries, or anywhere else.
func (b *Box) changes() (elsewhere, inTemp bool) {
	known := b.watcher.drain(func(watch int, name string) {
		if watch == b.tempWatch && name != "" {
			inTemp = true
		} else if name != derivedFolder {
			elsewhere = true
		}
	})
	return elsewhere || !known, inTemp
}

// sweepTemp empties the temp folder, which spares a walk of the repository. It reports false if that is not enough.
func (b *Box) sweepTemp() bool {
	entries, err := os.ReadDir(b.Temp)
	for _, entry := range entries {
		if err == nil && !b.keepsTemp {
			err = removeTree(filepath.Join(b.Temp, entry.Name()))
		}
	}
	return err == nil && !b.keepsTemp
}

func (b *Box) revert(checkpoint *Checkpoint) error {
	intact := map[string]bool{}
	err := b.walk(func(name string, found entry) error {
		wanted, known := checkpoint.entries[name]
		path := filepath.Join(b.tree, name)
		switch {
		case b.exempt[name] || known && (wanted.matches(found) || b.overlay.covers(name) && found.mode.IsRegular()):
			intact[name] = true
			return nil
		case wanted.mode.IsDir() && found.mode.IsDir():
			intact[name] = true
			return os.Chmod(path, wanted.mode.Perm()|0o700)
		case known && wanted.mode.IsRegular() && found.mode.IsRegular():
			return errors.Join(dropDerived(path), os.Chmod(path, 0o600))
		}
		if err := errors.Join(dropDerived(path), removeTree(path)); err != nil || !found.mode.IsDir() {
			return err
		}
		return fs.SkipDir
	})
	for _, name := range checkpoint.names() {
		if err == nil && !intact[name] && !isDerived(name) && !intact[b.exemptAbove(name)] {
			err = checkpoint.entries[name].create(filepath.Join(b.tree, name))
		}
	}
	return err
}

// walk visits every entry of the tree but the derived ones.
func (b *Box) walk(visit func(name string, found entry) error) error {
	return filepath.WalkDir(b.tree, func(path string, at fs.DirEntry, err error) error {
		if err != nil || path == b.tree {
			return err
		}
		if at.Name() == derivedFolder && at.IsDir() {
			return fs.SkipDir
		}
		found, err := describe(path)
		if err != nil {
			return err
		}
		name := path[len(b.tree)+1:]
		if err = visit(name, found); err == nil && b.exempt[name] && at.IsDir() {
			return fs.SkipDir
		}
		return err
	})
}

func (b *Box) watch() {
	b.watcher.add(b.tree)
	b.tempWatch, b.keepsTemp = b.watcher.add(b.Temp), false
	for name, e := range b.current.entries {
		b.keepsTemp = b.keepsTemp || filepath.Dir(name) == filepath.Base(b.Temp)
		if e.mode.IsDir() && !isDerived(name) && !b.exempt[name] && b.exemptAbove(name) == "" {
			b.watcher.add(filepath.Join(b.tree, name))
		}
	}
}

func isDerived(name string) bool { return strings.Contains(name+"/", "/"+derivedFolder+"/") }

// dropDerived removes the compiled forms of a file. They know their source only by its size and its time in
// seconds, which a test that writes the file anew in each run can repeat.
func dropDerived(path string) error {
	folder := filepath.Join(filepath.Dir(path), derivedFolder)
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() {
		return nil //nolint:nilerr // There is nothing to drop.
	}
	entries, err := os.ReadDir(folder)
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	for _, derived := range entries {
		if strings.HasPrefix(derived.Name(), stem+".") {
			err = errors.Join(err, os.Remove(filepath.Join(folder, derived.Name())))
		}
	}
	return err
}
