package gotest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/toolchain"
)

func TestWhichPackagesAreUnrelated(t *testing.T) {
	root, files := t.TempDir(), map[string]string{
		"go.mod":                "module m\ngo 1.22\nrequire other v0.0.0\nreplace other => ./other",
		"other/go.mod":          "module other",
		"other/other.go":        `package other; import _ "os/exec"`,
		"above/target/a.go":     "package target",
		"between/a.go":          `package between; import _ "m/above/target"`,
		"helper/a.go":           `package helper; import "os"; var _, _ = os.Getwd()`,
		"listed/testdata/paths": "../above/target/a.go",
		"unrelated/testdata/a":  `<img src="../a.gif">`,
	}
	for folder, code := range map[string]string{
		"unrelated":         `import ("net/http"; "os"); var _, _ = os.ReadFile("testdata/a"); var _ = http.Get`,
		"unrelated/further": `const _ = "wait..."`,
		"above":             "",
		"imports":           `import _ "m/between"`,
		"starts":            `import _ "os/exec"`,
		"startsByHand":      `import "os"; var _ = os.StartProcess`,
		"startsByLibrary":   `import _ "other"`,
		"parses":            `import _ "go/parser"`,
		"climbs":            `const _ = "../above"`,
		"climbsByParts":     `import "path/filepath"; var _ = filepath.Join("..", "above")`,
		"climbsByHelper":    `import _ "m/helper"`,
		"climbsByStack":     `import "runtime"; var _, _, _, _ = runtime.Caller(1)`,
		"listed":            "",
		"linked":            "",
	} {
		files[folder+"/a_test.go"] = "package a_test\n" + code
	}
	for name, content := range files {
		if path := filepath.Join(root, name); os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
			t.Fatal(path)
		}
	}
	if err := os.Symlink("../above", filepath.Join(root, "linked/testdata")); err != nil {
		t.Fatal(err)
	}
	snapshot := change.Snapshot{Repository: change.Repository{Root: root}}
	m, err := toolchain.Open(t.Context(), toolchain.Invocation{Go: "go"}, snapshot, ".")
	if err != nil {
		t.Fatal(err)
	}
	target, _ := m.PackageIn(t.Context(), filepath.Join(root, "above/target"))
	s := &Suite{
		project: lang.Project{Snapshot: snapshot}, targets: lang.Targets{{Path: "above/target/a.go"}},
		files: map[string]instrumented{"above/target/a.go": {Origin: Origin{Listed: target}}},
	}
	groups := s.withGroupsOf(nil, []*toolchain.Module{m})
	for _, g := range groups {
		if want := strings.HasPrefix(g.test.Key, "./unrelated"); s.isUnrelated(g) != want {
			t.Errorf("%s: want %v", g.test.Key, want)
		}
		if want := g.test.Key == "./climbsByStack"; g.mayKnowItsPath() != want {
			t.Errorf("%s: want it built in the copy: %v", g.test.Key, want)
		}
	}
	if len(groups) != 14 {
		t.Errorf("got %d groups", len(groups))
	}
}
