package replay

import (
	"context"
	"go/ast"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/catalog"
	"github.com/diffcatch/diffcatch/internal/lang/golang/scene"
	"github.com/diffcatch/diffcatch/internal/lang/golang/toolchain"
	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/lang/golang/write"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// host is a package in whose test binary probes run.
type host struct {
	*write.Writer
	prober *Prober
	module *toolchain.Module
	listed *toolchain.Package
	// folder counts from the repository's root.
	folder string
	// tests are those that are recorded, the likeliest to reach a mutant first.
	tests  []*catalog.Declaration
	scenes []*scene.Scene
	// traced has its files that report branches and comparisons, and generated what is put into its tests.
	traced, generated lang.Sources

	// binaries maps the id of a mutant with no switch, or "", to its *binary.
	binaries sync.Map
	// took maps a scene's name to the time that it took when it was recorded.
	took sync.Map
}

func (h *host) load(ctx context.Context, imported []*catalog.Graph, reaching []lang.Test) error {
	const mostScenes = 40
	sources := maps.Clone(h.prober.switched)
	sources[path.Join(h.folder, glueFile)] = h.glueIn(h.listed.Name)
	p, err := typed.Load(ctx, h.module, h.listed, sources)
	if err != nil {
		return err
	}
	g := catalog.NewGraph(p, h.prober.targets, imported)
	h.chooseTests(g, reaching)
	for _, test := range h.tests {
		if len(h.scenes) < mostScenes && strings.HasPrefix(test.Object.Name(), "Test") {
			h.scenes = append(h.scenes, scene.Find(g, test)...)
		}
	}
	h.Writer = write.New(h.prober.project.Snapshot, catalog.New(g, h.tests), h.scenes)
	h.traced, h.generated = h.trace(), h.generate()
	return nil
}

var testName = lazy.Regexp(`^(Test|Example)($|\P{Ll})`)

// chooseTests takes those known to reach a mutant, then those that name what leads to one, or else any.
func (h *host) chooseTests(g *catalog.Graph, reaching []lang.Test) {
	const most = 60
	var all []*catalog.Declaration
	for _, d := range g.Declarations {
		function, ok := d.Node.(*ast.FuncDecl)
		if ok && d.File.Test && function.Recv == nil && function.Body != nil && testName.MatchString(function.Name.Name) && function.Name.Name != "TestMain" &&
			d.Object.Type().(*types.Signature).Results().Len() == 0 && h.isRun(function.Name.Name) {
			all = append(all, d)
		}
	}
	add := func(matches func(*catalog.Declaration) bool) {
		for _, d := range all {
			if len(h.tests) < most && matches(d) && !slices.Contains(h.tests, d) {
				h.tests = append(h.tests, d)
			}
		}
	}
	for _, t := range reaching {
		add(func(d *catalog.Declaration) bool {
			return d.File.Path == t.File && strings.HasSuffix(t.Key, " "+d.Object.Name())
		})
	}
	if add(func(d *catalog.Declaration) bool { return d.Distance < catalog.Far }); len(h.tests) == 0 {
		const few = 10
		add(func(*catalog.Declaration) bool { return len(h.tests) < few })
	}
}

// isRun heeds the user's -run and -skip. A test that they leave a part of out is left out whole.
func (h *host) isRun(name string) bool {
	matches := func(patterns string) bool {
		return slices.ContainsFunc(strings.Split(patterns, "|"), func(pattern string) bool {
			first, _, _ := strings.Cut(pattern, "/")
			matched, _ := regexp.MatchString(first, name)
			return matched
		})
	}
	whole, _ := regexp.MatchString(h.module.Run, name)
	skipped, _ := regexp.MatchString(h.module.Skip, name)
	return whole && (h.module.Skip == "" || !skipped && !matches(h.module.Skip))
}

// links reports whether a file of the repository goes into the host's binary, with the shim that the host has.
func (h *host) links(file string) bool {
	return slices.ContainsFunc(h.prober.hosts, func(other *host) bool {
		return other.folder == path.Dir(file) && other.listed.Module.Dir == h.listed.Module.Dir &&
			(other == h || h.listed.Deps().Has(other.listed) || h.listed.Linked().Has(other.listed))
	})
}

func (h *host) timeOf(scene string) time.Duration {
	name, _, _ := strings.Cut(scene, "#")
	took, _ := h.took.Load(name)
	known, _ := took.(time.Duration)
	return known
}

func (h *host) noteTime(scene string, took time.Duration) {
	name, _, _ := strings.Cut(scene, "#")
	h.took.Store(name, took)
}

func (h *host) hasTestMain() bool {
	return slices.ContainsFunc(h.Declarations, func(d *catalog.Declaration) bool { return d.Object.Name() == "TestMain" })
}
