package toolchain

import (
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"testing"

	"github.com/diffcatch/diffcatch/internal/change"
)

func TestRecognize(t *testing.T) {
	for text, want := range map[string]string{
		"go test": "{go [] [] []   [.]} true",
		"CGO_ENABLED=0 go test -v -tags a,b -race -count 1 -run=X -short ./a -args -flag": "{go [CGO_ENABLED=0] [-tags=a,b -race] [-test.short -flag] X  [./a]} true",
		"go test -tags=a -exec sudo ./...":                                                "{go [] [-tags=a] []   []} false",
		"go vet ./... && go test ./...":                                                   "{go [] [] []   []} false",
	} {
		if got, ok := Recognize(text); fmt.Sprint(got, ok) != want {
			t.Errorf("%s: got %v %v", text, got, ok)
		}
	}
}

func module(t *testing.T, files map[string]string) (*Module, error) {
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
			t.Fatal(path)
		}
	}
	return Open(t.Context(), Invocation{Go: "go", Env: []string{"GOFLAGS=-mod=mod", "GOPROXY=off"}}, change.Snapshot{Repository: change.Repository{Root: root}}, ".")
}

func TestImportsCanComeFromSource(t *testing.T) {
	m, err := module(t, map[string]string{"go.mod": "module m\ngo 1.22\n"})
	if err != nil {
		t.Fatal(err)
	}
	importer, err := m.sourceImporter(t.Context(), token.NewFileSet(), []string{"bytes"})
	if err != nil {
		t.Fatal(err)
	}
	if p, err := importer.Import("bytes"); err != nil || p.Scope().Lookup("NewReader").Type().String() != "func(b []byte) *bytes.Reader" {
		t.Errorf("got %v, %v", p, err)
	}
}

func TestListingDoesNotUpdateGoMod(t *testing.T) {
	const untidy = "module m\ngo 1.22\nreplace other => ./other\n"
	_, err := module(t, map[string]string{
		"go.mod": untidy, "m.go": "package m\nimport _ \"other\"\n", "other/go.mod": "module other\ngo 1.22\n", "other/o.go": "package other\n",
	})
	if err == nil {
		t.Error("the go command had to add a requirement, and so must have refused")
	}
}
