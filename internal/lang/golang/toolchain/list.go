package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/problem"
)

// Environment is as much of `go env` as diffcatch asks for.
type Environment struct{ GOROOT, GOCACHE, GOFLAGS, GOARCH, GOWORK, GOENV string }

// Module is a folder in which the go command is run, with the packages that it finds there.
type Module struct {
	Invocation
	Environment
	// Dir is absolute, and so is Root, the repository's.
	Dir, Root string
	// Overlay is the snapshot's.
	Overlay  map[string]string
	Packages []*Package

	// exports maps the import paths that Open has foreseen to their compiled forms.
	exports map[string]string
}

// Open lists the packages that an invocation would test in a folder. Meanwhile it gets ready to import what the packages
// in the changed folders do. All folders count from the snapshot's root.
func Open(ctx context.Context, i Invocation, snapshot change.Snapshot, folder string, changed ...string) (*Module, error) {
	root := snapshot.Root
	m := &Module{Invocation: i, Overlay: snapshot.Overlay(), Root: root, Dir: filepath.Join(root, folder)}
	if m.Invocation.Packages == nil {
		m.Invocation.Packages = []string{"./..."}
	}
	if _, leftOut := workspaceOf(root, folder); leftOut {
		m.Env = append([]string{"GOWORK=off"}, m.Env...)
	}
	var asking errgroup.Group
	asking.Go(func() error {
		out, err := m.run(ctx, "env", "-json", "GOROOT", "GOCACHE", "GOFLAGS", "GOARCH", "GOWORK", "GOENV")
		if err != nil {
			return err
		}
		return json.Unmarshal(out, &m.Environment)
	})
	asking.Go(func() error {
		m.exports, _ = m.exportsOf(ctx, guessImports(root, changed))
		return nil
	})
	listed, err := m.list(ctx, append([]string{"-test", "-deps", packageFields}, m.Invocation.Packages...)...)
	if err := cmp.Or(err, asking.Wait()); err != nil {
		return nil, err
	}
	m.Invocation = m.WithDefaults(m.GOFLAGS)
	m.Packages = connect(listed)
	for _, p := range m.Packages {
		if p.Dir == "" && p.Error != nil {
			return nil, problem.Environment.New("Check the packages that the test command names.", "`go list` fails in %s", m.Dir).With(p.Error.Err)
		}
	}
	return m, nil
}

// PackageIn returns the package in a folder, whether or not it is among those tested.
func (m *Module) PackageIn(ctx context.Context, dir string) (*Package, error) {
	if at := slices.IndexFunc(m.Packages, func(p *Package) bool { return p.Dir == dir }); at >= 0 {
		return m.Packages[at], nil
	}
	listed, err := m.list(ctx, "-deps", packageFields, dir)
	if listed = connect(listed); err != nil || len(listed) == 0 {
		return &Package{}, err
	}
	return listed[0], nil
}

// BuildFault returns what the compiler says against a package or its imports, or "" if they build.
func (m *Module) BuildFault(ctx context.Context, p *Package) (string, error) {
	listed, err := m.list(ctx, "-export", "-deps", "-json=Error", p.Dir)
	for _, dependency := range listed {
		if dependency.Error != nil {
			return strings.TrimSpace(dependency.Error.Err), nil
		}
	}
	return "", err
}

func (m *Module) list(ctx context.Context, args ...string) (packages []*Package, err error) {
	out, err := m.run(ctx, slices.Concat([]string{"list", "-e", "-overlay=/dev/stdin"}, m.Build, args)...)
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		packages = append(packages, &Package{})
		err = decoder.Decode(packages[len(packages)-1])
	}
	return packages, err
}

// LessCollecting has the go command and its tools trade memory for time. It has no bearing on what they build.
const LessCollecting = "GOGC=400"

func (m *Module) run(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, m.Go, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = m.Dir, slices.Concat([]string{LessCollecting}, change.Environ(), m.Env, []string{"PWD=" + m.Dir}), bytes.NewReader(m.guard())
	out, err := cmd.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && ctx.Err() == nil {
		return nil, problem.Environment.New("Make `go test ./...` work there; `go mod tidy` often does it.", "`go %s` fails in %s", args[0], m.Dir).With(string(exit.Stderr))
	} else if errors.Is(err, exec.ErrNotFound) {
		return nil, problem.Environment.New("Install Go, or put it on PATH.", "found no go command to build the changed Go code with")
	}
	return out, err
}

// Read returns the content that the go command sees at an absolute path.
func (m *Module) Read(path string) ([]byte, error) {
	if standIn, edited := m.Overlay[path]; edited {
		path = standIn
	}
	return os.ReadFile(path)
}

// guard adds to the overlay files that stand for themselves. The go command refuses to update a file that an overlay names.
func (m *Module) guard() []byte {
	same := map[string]string{}
	folder, _ := filepath.Rel(m.Root, m.Dir)
	for _, dir := range change.Upwards(folder, ".") {
		for _, name := range []string{"go.mod", "go.sum", "go.work.sum"} {
			path := filepath.Join(m.Root, dir, name)
			if _, err := os.Stat(path); err == nil {
				same[path] = path
			} else if name != "go.mod" {
				same[path] = ""
			}
		}
	}
	maps.Copy(same, m.Overlay)
	overlay, _ := json.Marshal(map[string]any{"Replace": same})
	return overlay
}

// Path is the variable that has a test find the same go command, as `go test` sees to.
func (m *Module) Path() string {
	return "PATH=" + filepath.Join(m.GOROOT, "bin") + ":" + os.Getenv("PATH")
}
