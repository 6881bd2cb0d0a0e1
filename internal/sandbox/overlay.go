package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"
	"time"
)

// overlay tracks the files whose content a worker chooses: those with probes or a mutant in them.
type overlay struct {
	laid map[string][]byte
	// stamps gives each content a time of its own, a whole second apart, so that no compiler takes one for another.
	stamps map[uint64]time.Time
	seed   maphash.Seed
}

func (o *overlay) covers(name string) bool {
	_, ok := o.laid[name]
	return ok
}

func (o *overlay) lay(b *Box, contents map[string][]byte, disturbed bool) error {
	if o.laid == nil {
		o.laid, o.stamps, o.seed = map[string][]byte{}, map[uint64]time.Time{}, maphash.MakeSeed()
	}
	for file, content := range contents {
		path := filepath.Join(b.Repo, file)
		name := path[len(b.tree)+1:]
		if !disturbed && o.covers(name) && bytes.Equal(o.laid[name], content) {
			continue
		}
		if !o.covers(name) {
			if !b.Pristine.root.at(filepath.Dir(name)).isFolder() {
				return fmt.Errorf("%s lies behind a link that leads out of the copy", file)
			}
			if err := dropDerived(path); err != nil {
				return err
			}
		}
		sum := maphash.Bytes(o.seed, content)
		if _, known := o.stamps[sum]; !known {
			o.stamps[sum] = b.scratch.opened.Add(-time.Duration(len(o.stamps)) * time.Second)
		}
		// Writing a new file is many times faster than truncating one, which ext4 flushes on closing.
		if err := errors.Join(os.Remove(path), os.WriteFile(path, content, b.modeOf(name)),
			os.Chtimes(path, o.stamps[sum], o.stamps[sum])); err != nil {
			return err
		}
		o.laid[name] = content
	}
	return nil
}

func (b *Box) modeOf(name string) os.FileMode {
	if e := b.Pristine.root.at(name); e.isFile() {
		return e.mode
	}
	return 0o644
}
