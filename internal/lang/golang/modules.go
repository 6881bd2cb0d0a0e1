package golang

import (
	"cmp"
	"context"
	"errors"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/gotest"
	"github.com/diffcatch/diffcatch/internal/lang/golang/toolchain"
	"github.com/diffcatch/diffcatch/internal/problem"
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
func (c *codebase) open(ctx context.Context, folder string, changed ...string) (*toolchain.Module, error) {
	if c.invocation.Packages != nil || change.Within(c.project.Root, folder) {
		folder = c.project.Root
	}
	once, _ := c.modules.LoadOrStore(folder, sync.OnceValues(func() (*toolchain.Module, error) {
		return toolchain.Open(ctx, c.invocation, c.project.Snapshot, folder, changed...)
	}))
	return once.(func() (*toolchain.Module, error))()
}

// testedModules returns the targets' modules, and those that use them through go.work or a replace directive.
// With no targets it returns all as its own.
func (c *codebase) testedModules(ctx context.Context, targets lang.Targets) (tested gotest.Modules, err error) {
	if len(targets) == 0 {
		opened, refused, err := c.openAll(ctx, c.moduleFolders())
		tested.Own, tested.Others = opened, func() ([]*toolchain.Module, map[string]string, error) { return nil, refused, nil }
		if len(opened) > 0 {
			err = ctx.Err()
		}
		return tested, err
	}
	var changed []string
	for _, t := range targets {
		if folder, _ := c.moduleFolder(t.Path); !slices.Contains(changed, folder) {
			changed = append(changed, folder)
		}
	}
	tested.Others = func() ([]*toolchain.Module, map[string]string, error) {
		opened, refused, _ := c.openAll(ctx, slices.DeleteFunc(c.moduleFolders(), func(folder string) bool {
			used := toolchain.LocalModules(c.project.Snapshot.Root, folder)
			return !slices.ContainsFunc(changed, func(folder string) bool { return slices.Contains(used, folder) })
		}))
		return opened, refused, ctx.Err()
	}
	tested.Own, _, err = c.openAll(ctx, changed)
	return tested, err
}

func (c *codebase) moduleFolders() (folders []string) {
	for _, file := range c.project.Snapshot.Files {
		if path.Base(file) == "go.mod" && change.Within(file, c.project.Root) && !c.IsTest(file) && !strings.Contains("/"+file, "/vendor/") {
			folders = append(folders, path.Dir(file))
		}
	}
	return folders
}

// openAll maps each folder that it cannot open to the cause. The error is that of the first.
func (c *codebase) openAll(ctx context.Context, folders []string) (opened []*toolchain.Module, refused map[string]string, first error) {
	var opening errgroup.Group
	opening.SetLimit(runtime.GOMAXPROCS(0))
	for _, folder := range folders {
		opening.Go(func() error {
			_, err := c.open(ctx, folder)
			return err
		})
	}
	_ = opening.Wait()
	refused = map[string]string{}
	for _, folder := range folders {
		m, err := c.open(ctx, folder)
		if first = cmp.Or(first, err); err == nil && !slices.Contains(opened, m) {
			opened = append(opened, m)
		} else if err != nil {
			refused[folder] = causeOf(err)
		}
	}
	return opened, refused, first
}

func causeOf(err error) string {
	if refusal, ok := errors.AsType[*problem.Error](err); ok && refusal.Detail != "" {
		return "the module cannot be listed: " + strings.TrimSpace(refusal.Detail)
	}
	return err.Error()
}
