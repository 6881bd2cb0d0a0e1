package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestScratchStaysOutOfTheRepository(t *testing.T) {
	repository := must(filepath.EvalSymlinks(must(os.MkdirTemp("/tmp", ""))))
	defer func() { _ = os.RemoveAll(repository) }()
	t.Setenv("TMPDIR", repository)
	if parent := scratchParent(repository); inside(parent, repository) {
		t.Errorf("copies would go to %s", parent)
	}
}

func TestWhatAPowerCutLeftIsClearedByTheNextRun(t *testing.T) {
	parent := t.TempDir()
	stale := filepath.Join(parent, fmt.Sprintf("diffcatch-%d-0", os.Getuid()), "1", "tree")
	s := &Scratch{}
	if err := os.MkdirAll(stale, 0o700); err != nil {
		t.Fatal(err)
	} else if err := s.claim(parent); err != nil {
		t.Fatal(err)
	}
	defer s.lock.Close()
	if _, err := os.Stat(stale); err == nil {
		t.Error("it is still there")
	}
}
