package golang

import (
	"context"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/toolchain"
)

// moduleFolder returns the folder with the go.mod that a file belongs to.
func (c *codebase) moduleFolder(file string) (string, bool) {
	for _, folder := range change.Upwards(path.Dir(file), ".") {
		if c.project.Snapshot.HasAny(folder, "go.mod") {
			return folder, true
		}
	}
	return "", false
}

// open lists a module's own packages, or those that the user's command names.
func (c *codebase) open(ctx context.Context, folder string) (*toolchain.Module, error) {
	if c.invocation.Packages != nil || change.Within(c.project.Root, folder) {
		folder = c.project.Root
	}
	once, _ := c.modules.LoadOrStore(folder, sync.OnceValues(func() (*toolchain.Module, error) {
		return toolchain.Open(ctx, c.invocation, c.project.Snapshot, folder)
	}))
	return once.(func() (*toolchain.Module, error))()
}

// testedModules returns the targets' modules, and those that use them through go.work or a replace directive.
// With no targets it returns all.
func (c *codebase) testedModules(ctx context.Context, targets lang.Targets) (modules []*toolchain.Module, _ error) {
	var folders []string
	for _, t := range targets {
		folder, _ := c.moduleFolder(t.Path)
		folders = append(folders, folder)
	}
	changed := slices.Compact(slices.Clone(folders))
	for _, file := range c.project.Snapshot.Files {
		folder := path.Dir(file)
		if path.Base(file) != "go.mod" || !change.Within(file, c.project.Root) || c.IsTest(file) || strings.Contains("/"+file, "/vendor/") {
			continue
		}
		used := toolchain.LocalModules(c.project.Snapshot.Root, folder)
		if len(targets) == 0 || slices.ContainsFunc(changed, func(folder string) bool { return slices.Contains(used, folder) }) {
			folders = append(folders, folder)
		}
	}
	opened := make([]*toolchain.Module, len(folders))
	var opening errgroup.Group
	opening.SetLimit(runtime.GOMAXPROCS(0))
	for i, folder := range folders {
		opening.Go(func() (err error) {
			opened[i], err = c.open(ctx, folder)
			return err
		})
	}
	err := opening.Wait()
	for _, m := range opened {
		if !slices.Contains(modules, m) {
			modules = append(modules, m)
		}
	}
	return modules, err
}
