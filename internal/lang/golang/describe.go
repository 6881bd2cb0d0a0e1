package golang

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/command"
	"github.com/diffcatch/diffcatch/internal/problem"
)

// Describe implements lang.Describer. The version is that of the toolchain which go.mod selects.
func (c *codebase) Describe(ctx context.Context, _ lang.Ask) (lang.Tooling, error) {
	t := lang.Tooling{Runners: []string{"go test"}, ByCommand: !c.plainGoTest}
	if c.project.Command != "" {
		t.Runners = []string{"`" + c.project.Command + "`"}
	}
	modules, _, err := c.openAll(ctx, c.moduleFolders())
	if folder, found := c.moduleFolder(filepath.Join(c.project.Root, "go.mod")); err == nil && len(modules) == 0 && found {
		// The project is a folder inside a module.
		module, failure := c.open(ctx, folder)
		modules, err = append(modules, module), failure
	}
	if err != nil {
		return t, err
	} else if len(modules) == 0 {
		return t, problem.New("Run `go mod init` there.", "%s has Go files, but no go.mod", c.project.Dir())
	}
	content, _ := os.ReadFile(filepath.Join(modules[0].GOROOT, "VERSION"))
	version := strings.TrimPrefix(lang.Headline(string(content)), "go")
	if t.Toolchain = strings.TrimSpace("Go "+version) + " (" + modules[0].GOROOT + ")"; lang.Older(version, 1, 20) {
		return t, problem.New("Install Go 1.20 or newer.", "Go %s is too old", version)
	}
	if t.ByCommand {
		_, err = command.Parse(command.Flag, c.project.Command, c.project.Dir())
	}
	return t, err
}
