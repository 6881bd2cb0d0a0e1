package golang

import (
	"context"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/gotest"
	"github.com/diffcatch/diffcatch/internal/lang/golang/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/golang/toolchain"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/problem"
)

var registersMigration = lazy.Regexp(`\b(goose\.Add\w*Migration\w*|[mM]igrations\.(Must)?Register)\(`)

func (c *codebase) Scan(ctx context.Context, files []lang.Changed) (mutants []mutant.Mutant, gaps []lang.Gap, err error) {
	packages := map[*toolchain.Module][]*toolchain.Package{}
	var built []lang.Changed
	changed := map[string][]string{}
	for _, file := range files {
		if folder, _ := c.moduleFolder(file.Path); !slices.Contains(changed[folder], path.Dir(file.Path)) {
			changed[folder] = append(changed[folder], path.Dir(file.Path))
		}
	}
	for _, file := range files {
		origin, reason, err := c.locate(ctx, file, changed)
		if err != nil {
			return nil, nil, err
		} else if reason != "" {
			_, passedOver := file.Unjudged(reason)
			gaps = append(gaps, passedOver...)
			continue
		}
		if c.origins[file.Path], built = origin, append(built, file); !slices.Contains(packages[origin.Module], origin.Listed) {
			packages[origin.Module] = append(packages[origin.Module], origin.Listed)
		}
	}
	checked := map[*toolchain.Package]*mutate.Package{}
	for m, listed := range packages {
		if err := check(ctx, m, listed, checked); err != nil {
			return nil, nil, err
		}
	}
	for _, file := range built {
		origin := c.origins[file.Path]
		origin.Checked = checked[origin.Listed]
		found, missed := origin.Checked.Scan(ctx, filepath.Join(c.project.Snapshot.Root, file.Path), file)
		c.origins[file.Path], mutants, gaps = origin, append(mutants, found...), append(gaps, missed...)
	}
	return mutants, gaps, ctx.Err()
}

// locate finds a file's package, or says why the file is passed over. Changed has the changed folders of each module.
func (c *codebase) locate(ctx context.Context, file lang.Changed, changed map[string][]string) (origin gotest.Origin, reason string, err error) {
	folder, inModule := c.moduleFolder(file.Path)
	if !inModule {
		return origin, "in no Go module", nil
	} else if registersMigration.Match(file.Source) {
		return origin, lang.Migration, nil
	}
	name := filepath.Join(c.project.Snapshot.Root, file.Path)
	if origin.Module, err = c.open(ctx, folder, changed[folder]...); err == nil {
		origin.Listed, err = origin.Module.PackageIn(ctx, filepath.Dir(name))
	}
	switch {
	case err != nil || slices.Contains(origin.Listed.Files(), name):
		return origin, "", err
	case slices.Contains(origin.Listed.InvalidGoFiles, path.Base(name)):
		return origin, "", doesNotBuild(path.Dir(file.Path), origin.Listed.Error.Err)
	}
	return origin, "left out of the build; to set build tags, use --test-command", nil
}

// check loads the types of a module's changed packages, and refuses one that does not build.
func check(ctx context.Context, m *toolchain.Module, packages []*toolchain.Package, into map[*toolchain.Package]*mutate.Package) error {
	positions := token.NewFileSet()
	importer, err := m.Importer(ctx, positions, packages)
	if err != nil {
		return err
	}
	for _, p := range packages {
		config := types.Config{Importer: importer, Sizes: types.SizesFor("gc", m.GOARCH)}
		if p.Module != nil && p.Module.GoVersion != "" {
			config.GoVersion = "go" + p.Module.GoVersion
		}
		if into[p], err = mutate.Load(positions, config, p.ImportPath, p.Files(), m.Read); err != nil {
			return err
		}
		if into[p].Sound {
			continue
		}
		// The compiler has the last word: the checker does not know C, nor a Go that is newer than itself.
		if fault, err := m.BuildFault(ctx, p); err != nil {
			return err
		} else if fault != "" {
			return doesNotBuild(p.ImportPath, fault)
		}
	}
	return nil
}

func doesNotBuild(name, fault string) error {
	return problem.NoBuild.New("Make it compile, then run diffcatch again.", "the package %s does not build", name).With(fault)
}
