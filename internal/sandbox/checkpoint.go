package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
)

// Checkpoint is the state of a box's files at one moment.
type Checkpoint struct{ root *entry }

// Exempt has Restore leave alone what is in a folder of the repository, which holds packages or a tool's own files.
// If the folder itself is removed, it is made again as it was at first.
func (b *Box) Exempt(folder string) { b.exempt[b.nameOf(folder)] = true }

// nameOf turns a path that counts from the repository's root into one that counts from the tree.
func (b *Box) nameOf(file string) string { return filepath.Join(b.Repo[len(b.tree)+1:], file) }

// Checkpoint records the files as they are now, so that a waiting process can be given them back.
func (b *Box) Checkpoint() (*Checkpoint, error) {
	touched := outermost(b.touched())
	if len(touched) == 0 {
		return b.current, nil
	}
	saved, err := os.MkdirTemp(b.Private, "checkpoint")
	if err != nil {
		return nil, err
	}
	r, root, owned := &recording{Box: b, saved: saved}, b.current.root, map[*entry]bool{}
	for _, name := range touched {
		found, failure := r.record(name, b.Pristine.root.at(name))
		root, err = root.with(name, found, owned), errors.Join(err, failure)
	}
	b.current, b.unsure = &Checkpoint{root}, err != nil
	return b.current, err
}

// recording keeps the content of each file that is not as it was at first.
type recording struct {
	*Box
	saved string
	files int
}

func (r *recording) record(name string, pristine *entry) (*entry, error) {
	found, err := describe(r.tree + "/" + name)
	switch {
	case errors.Is(err, fs.ErrNotExist) || found.isFolder() && filepath.Base(name) == derivedFolder:
		return nil, nil
	case err != nil:
		return nil, err
	case found.isFolder() && r.exempt[name]:
		if pristine.isFolder() {
			found.inside = pristine.inside
		}
	case found.isFolder():
		r.watch(name)
		children, err := list(r.tree+"/"+name, 0)
		for _, child := range children {
			e, failure := r.record(name+"/"+child, pristine.child(child))
			if err = errors.Join(err, failure); e != nil {
				found.inside[child] = e
			}
		}
		return found, err
	case r.placed(pristine).matches(found) || pristine != nil && r.overlay.covers(name):
		return pristine, nil
	case found.isFile():
		r.files++
		kept := filepath.Join(r.saved, strconv.Itoa(r.files))
		err = found.create(kept)
		found.origin = kept
	}
	return found, err
}

// Restore undoes all that was done to the files since a checkpoint, then gives some files of the repository
// other content. No process may be at work in the box.
func (b *Box) Restore(checkpoint *Checkpoint, contents map[string][]byte) error {
	if err := b.scratch.CheckRoom(); err != nil {
		return err
	}
	names := b.touched()
	disturbed := b.current != checkpoint || slices.ContainsFunc(names, inRepo)
	names = outermost(slices.DeleteFunc(differences(names, "", b.current.root, checkpoint.root), b.underExempt))
	err := b.mend(names, checkpoint, false)
	if b.current, b.unsure = checkpoint, err != nil; err != nil {
		return fmt.Errorf("resetting the scratch copy: %w", err)
	}
	err = b.overlay.lay(b, contents, disturbed)
	b.watcher.drain(func(string, string) {})
	return err
}

// touched names the places where anything may have happened since the last call.
func (b *Box) touched() []string {
	names := map[string]bool{}
	known := b.watcher.drain(func(folder, name string) {
		if name != "" && name != derivedFolder {
			names[strings.TrimPrefix(folder+"/"+name, b.tree+"/")] = true
		}
	})
	all := slices.DeleteFunc(slices.Collect(maps.Keys(names)), func(name string) bool {
		// A folder that was moved out of sight still reports under its old name, which may now be a link's.
		folder := filepath.Dir(name)
		return b.underExempt(name) || folder != "." && !b.current.root.at(folder).isFolder()
	})
	// A write through a hard link has no event under the file's other name. Looking at all of a small copy costs little.
	if !known || b.unsure || !b.large && slices.ContainsFunc(all, inRepo) {
		top, _ := list(b.tree, 0)
		return append(top, repoFolder, tempFolder)
	}
	return all
}

func inRepo(name string) bool { return !change.Within(name, tempFolder) }

func (b *Box) underExempt(name string) bool {
	return slices.ContainsFunc(change.Upwards(filepath.Dir(name), "."), func(folder string) bool { return b.exempt[folder] })
}

func (b *Box) watch(name string) {
	if !b.exempt[name] && !b.underExempt(name) && !strings.Contains(name+"/", "/"+derivedFolder+"/") {
		b.watcher.add(b.tree + "/" + name)
	}
}

// differences adds the names under which two folders differ. Prefix is their own name and a slash.
func differences(names []string, prefix string, from, to *entry) []string {
	if from == to {
		return names
	}
	for name, e := range from.inside {
		if other := to.inside[name]; e.isFolder() && e.matches(other) {
			names = differences(names, prefix+name+"/", e, other)
		} else if e != other {
			names = append(names, prefix+name)
		}
	}
	for name := range to.inside {
		if from.inside[name] == nil {
			names = append(names, prefix+name)
		}
	}
	return names
}

// outermost leaves out each name that lies under another. The way to it may have become a link, which must not be followed.
func outermost(names []string) []string {
	slices.Sort(names)
	names = slices.Compact(names)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(change.Upwards(filepath.Dir(name), "."), func(folder string) bool {
			_, found := slices.BinarySearch(names, folder)
			return found
		})
	})
}
