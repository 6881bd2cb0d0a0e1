package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestRestoreKeepsWhatWasThere(t *testing.T) {
	c := &checkout{Folder: t.TempDir(), Source: []string{"src"}}
	git := func(args ...string) {
		t.Helper()
		if _, err := c.git(append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...); err != nil {
			t.Fatal(err)
		}
	}
	git("init")
	write(t, c.Folder, ".gitignore", ".venv\n.coverage\n")
	write(t, c.Folder, ".venv/python", "")
	for _, content := range []string{"a\nb\nc\nd\n", "a\nf(x)\ny\nd\nz\n"} {
		write(t, c.Folder, "src/m.py", content)
		write(t, c.Folder, "tests/test_m.py", content)
		git("add", ".")
		git("commit", "-m", "Edit")
	}
	if err := c.open(t.Context()); err != nil {
		t.Fatal(err)
	}
	env, err := c.environment("mutmut")
	for _, want := range []string{"FILES=src/m.py", "RANGES=src/m.py:2-3,src/m.py:5-5", `OTHER_LINES="^(?!(f\\(x\\)|y|z)$)"`} {
		if !slices.Contains(env, want) {
			t.Errorf("the environment lacks %s (%v)", want, err)
		}
	}

	for _, name := range []string{"src/m.py", ".coverage", "mutants/m.py"} {
		write(t, c.Folder, name, "left by a peer")
	}
	if err := c.open(t.Context()); err == nil || !strings.Contains(err.Error(), "uncommitted") {
		t.Errorf("opening an edited checkout gave %v", err)
	}
	if err := c.restore(); err != nil {
		t.Fatal(err)
	}
	strays, _ := c.strays()
	source, _ := os.ReadFile(filepath.Join(c.Folder, "src/m.py"))
	if !slices.Equal(strays, []string{".venv/"}) || string(source) != "a\nf(x)\ny\nd\nz\n" {
		t.Errorf("restored to %q, beside %q", source, strays)
	}
}
