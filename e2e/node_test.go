package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// A framework is one version of a JavaScript test runner. Its name is that of a folder under $E2E_NODE.
type framework struct {
	name, folder string
	// run is what $RUN stands for in a package.json.
	run    string
	newest bool
}

const (
	runVitest = "vitest run --globals"
	runJest   = "NODE_OPTIONS=--experimental-vm-modules jest"
)

var frameworks = []framework{
	{"vitest3", "vitest", runVitest, false},
	{"vitest4", "vitest", runVitest, false},
	{"vitest5", "vitest", runVitest, true},
	{"jest29", "jest", runJest, false},
	{"jest30", "jest", runJest, true},
}

// TestNode runs the scripts in testdata/node under every framework, and those in a framework's own folder under its versions.
func TestNode(t *testing.T) {
	t.Parallel()
	for _, f := range frameworks {
		folders := []string{"node", f.folder}
		if f.newest {
			folders = append(folders, "node-input")
		}
		for _, folder := range folders {
			t.Run(f.name+"-"+folder, func(t *testing.T) {
				params := scripts(folder)
				params.Cmds["packages"] = f.packages
				params.Condition = func(string) (bool, error) { return f.newest, nil }
				t.Parallel()
				testscript.Run(t, params)
			})
		}
	}
}

// packages links the framework into node_modules, and writes its command into each package.json.
func (f framework) packages(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(filepath.WalkDir(ts.MkAbs("."), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "package.json" {
			return err
		}
		return os.WriteFile(path, []byte(strings.ReplaceAll(ts.ReadFile(path), "$RUN", f.run)), 0o600)
	}))
	installed := filepath.Join(os.Getenv("E2E_NODE"), f.name, "node_modules")
	entries, err := os.ReadDir(installed)
	ts.Check(err)
	ts.Check(os.MkdirAll(ts.MkAbs("node_modules"), 0o755))
	for _, entry := range entries {
		ts.Check(os.Symlink(filepath.Join(installed, entry.Name()), ts.MkAbs("node_modules/"+entry.Name())))
	}
}
