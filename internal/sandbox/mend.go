package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
)

// derivedFolder holds compiled forms that check themselves against their sources. It is kept between a box's runs.
const derivedFolder = "__pycache__"

// mending makes parts of a box's tree match their entries, several folders at a time, and has them watched.
type mending struct {
	*Box
	// first is set while the box is being made. What is there then is from an earlier run, and only seals vouch for it.
	first   bool
	folders errgroup.Group
}

// mend takes names that count from the tree, of which none lies under another.
func (b *Box) mend(names []string, wanted *Checkpoint, first bool) error {
	m := &mending{Box: b, first: first}
	m.folders.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	var err error
	for _, name := range names {
		err = errors.Join(err, m.mend(name, wanted.root.at(name)))
	}
	return errors.Join(err, m.folders.Wait())
}

// mend removes what is there if wanted is nil.
func (m *mending) mend(name string, wanted *entry) error {
	path, wanted := m.tree+"/"+name, m.placed(wanted)
	found, err := describe(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return m.make(name, wanted)
	case err != nil:
		return err
	case !m.first && m.leavesAlone(name, wanted, found):
		return nil
	case wanted.isFolder() && found.isFolder():
		if !wanted.matches(found) {
			err = os.Chmod(path, wanted.mode.Perm()|0o700)
		}
		return errors.Join(err, m.enter(name, wanted, found))
	case wanted.matches(found) && (!m.first || !found.isFile() || m.seals.renew(wanted, found)):
		return nil
	case m.first && wanted.sameContent(found):
		// A new clone in the same place has only other times, and removing a file costs more than reading it.
		defer m.seals.add(wanted, path)
		return errors.Join(os.Chmod(path, wanted.mode), wanted.setTime(path))
	case m.first:
		err = removeTree(path)
	case wanted.isFile() && found.isFile() && !found.shared:
		err = errors.Join(dropDerived(path), os.Chmod(path, 0o600))
	default:
		err = errors.Join(dropDerived(path), removeTree(path))
	}
	if err != nil {
		return err
	}
	return m.make(name, wanted)
}

func (m *mending) leavesAlone(name string, wanted, found *entry) bool {
	return m.exempt[name] || found.isFolder() && filepath.Base(name) == derivedFolder || wanted != nil && found.isFile() && m.overlay.covers(name)
}

func (m *mending) make(name string, wanted *entry) error {
	if wanted == nil || !m.first && filepath.Base(name) == derivedFolder {
		return nil
	}
	path := m.tree + "/" + name
	err := m.placed(wanted).create(path)
	if err == nil && wanted.isFolder() {
		return m.enter(name, wanted, nil)
	} else if m.first && wanted.isFile() {
		m.seals.add(wanted, path)
	}
	return err
}

// enter goes on inside a folder. Found is nil if that has only just been made.
func (m *mending) enter(name string, wanted, found *entry) error {
	work := func() error {
		defer m.watch(name)
		if !m.first || m.seals == nil {
			return m.mendInside(name, wanted, found, false)
		}
		listing := m.listingOf(wanted)
		sealed := found != nil && m.seals.renew(listing, found)
		err := m.mendInside(name, wanted, found, sealed)
		if err == nil && !sealed {
			m.seals.addFolder(listing, m.tree+"/"+name)
		}
		return err
	}
	if m.folders.TryGo(work) {
		return nil
	}
	return work()
}

// mendInside removes before it makes, since a file system may take two spellings for one name. A sealed folder has the right
// names and links already.
func (m *mending) mendInside(name string, wanted, found *entry, sealed bool) (err error) {
	var present []string
	if found != nil && !sealed {
		present, err = list(m.tree+"/"+name, 0)
	}
	for _, child := range present {
		if err == nil && wanted.inside[child] == nil {
			err = m.mend(name+"/"+child, nil)
		}
	}
	for child, e := range wanted.inside {
		switch {
		case err != nil:
			return err
		case found == nil:
			err = m.make(name+"/"+child, e)
		case !sealed || e.mode != fs.ModeSymlink:
			err = m.mend(name+"/"+child, e)
		}
	}
	return err
}

// placed gives a link its target in this box.
func (b *Box) placed(e *entry) *entry {
	if e != nil && e.inCopy {
		return newLink(b.Repo + e.origin)
	}
	return e
}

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
			err = errors.Join(err, os.RemoveAll(filepath.Join(folder, derived.Name())))
		}
	}
	return err
}
