package report

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/diffcatch/diffcatch/internal/change"
)

// state is the one folder of a working tree that diffcatch keeps files in. No link leads out of it.
type state struct{ *os.Root }

func openState(root string) (state, error) {
	dir := filepath.Join(root, change.StateFolder)
	if err := os.Mkdir(dir, 0o755); err != nil && !errors.Is(err, os.ErrExist) {
		return state{}, err
	}
	// A repository can bring a link of this name, to make us write elsewhere.
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return state{}, fmt.Errorf("%s is not a folder", dir)
	}
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return state{}, err
	}
	if err := (state{folder}).replace(".gitignore", []byte("*\n")); err != nil {
		return state{}, errors.Join(err, folder.Close())
	}
	return state{folder}, nil
}

// replace never leaves half a file.
func (s state) replace(name string, content []byte) error {
	draft := name + "." + rand.Text()
	if err := errors.Join(s.MkdirAll(path.Dir(name), 0o755), s.WriteFile(draft, content, 0o644)); err != nil {
		return errors.Join(err, s.Remove(draft))
	}
	return s.Rename(draft, name)
}
