// Package replay runs probes on Go code.
//
// A package's tests are built once more, with the mutants behind their switches, a shim that calls by reflection, and the
// tests' scenes. A batch of probes is then one start of that binary. A mutant that no switch can hold gets a build of its own.
package replay

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/catalog"
	"github.com/diffcatch/diffcatch/internal/lang/golang/gotest"
	"github.com/diffcatch/diffcatch/internal/lang/golang/toolchain"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Prober implements lang.Prober.
type Prober struct {
	project lang.Project
	targets lang.Targets
	hosts   []*host
	// switched has the targets with their mutants in them, switches each mutant's number, and atStart those in no function.
	switched lang.Sources
	switches map[string]int
	atStart  []string
	// slots has the mutants' first, and from firstBranch on those of branches.
	slots       probe.Table
	firstBranch int
	places      []place
	trials      []trial
	// spelling guards the hosts' types.
	spelling sync.Mutex
}

// New prepares to probe the packages of targets, whose origins are given by path, and those of the tests that reach them.
func New(ctx context.Context, project lang.Project, targets lang.Targets, origins map[string]gotest.Origin, tests []lang.Test) (*Prober, error) {
	p := &Prober{project: project, targets: targets, switched: lang.Sources{}, switches: map[string]int{}, slots: probe.Table{{}}}
	for _, t := range targets {
		origin := origins[t.Path]
		file := origin.Checked.Instrument(t, &p.slots)
		p.switched[t.Path], p.atStart = file.Switched, append(p.atStart, file.AtStart...)
		maps.Copy(p.switches, file.Switches)
		p.addHost(origin.Module, origin.Listed)
	}
	p.firstBranch = len(p.slots)
	p.addImporters(tests)
	// A package has more dependencies than any that it imports.
	slices.SortStableFunc(p.hosts, func(a, b *host) int { return cmp.Compare(len(a.listed.Deps()), len(b.listed.Deps())) })
	var graphs []*catalog.Graph
	for _, h := range p.hosts {
		if err := h.load(ctx, graphs, tests); err != nil {
			return nil, err
		}
		graphs = append(graphs, h.Graph)
	}
	return p, nil
}

func (p *Prober) addHost(m *toolchain.Module, listed *toolchain.Package) {
	if listed.Module != nil && !slices.ContainsFunc(p.hosts, func(h *host) bool { return h.listed.Dir == listed.Dir }) {
		p.hosts = append(p.hosts, &host{prober: p, module: m, listed: listed, folder: p.relative(listed.Dir)})
	}
}

// addImporters adds, for a package whose own tests do not reach it, one whose tests do. Each costs a build.
func (p *Prober) addImporters(tests []lang.Test) {
	for _, h := range slices.Clone(p.hosts) {
		for _, t := range tests {
			at := slices.IndexFunc(h.module.Packages, func(other *toolchain.Package) bool {
				return p.relative(other.Dir) == path.Dir(t.File) && other.Module != nil && other.Module.Dir == h.listed.Module.Dir &&
					(other == h.listed || other.Linked().Has(h.listed))
			})
			if at >= 0 && t.Key != "" {
				if !slices.ContainsFunc(tests, func(own lang.Test) bool { return own.Key != "" && path.Dir(own.File) == h.folder }) {
					p.addHost(h.module, h.module.Packages[at])
				}
				break
			}
		}
	}
}

func (p *Prober) relative(path string) string {
	relative, _ := filepath.Rel(p.project.Snapshot.Root, path)
	return relative
}

// Replayer implements lang.Prober.
func (p *Prober) Replayer(box *sandbox.Box) (lang.Replayer, error) {
	return &replayer{Prober: p, box: box, builder: gotest.NewBuilder(box)}, nil
}

// hostOf picks the package whose code a probe calls or whose test it runs. If it names several, that is the last to be imported.
func (p *Prober) hostOf(v *value.Value) *host {
	for _, h := range slices.Backward(p.hosts) {
		names := func(name string) bool {
			rest, ok := strings.CutPrefix(strings.TrimLeft(name, "*&=[]"), h.listed.ImportPath)
			return ok && (strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "_test."))
		}
		if h == p.hosts[0] || v.Contains(func(v *value.Value) bool {
			return names(v.Type) || v.Is(value.Call, value.Name, value.Scene) && names(v.Text)
		}) {
			return h
		}
	}
	return nil
}

// Code implements lang.Writer.
func (p *Prober) Code(v *value.Value) string {
	p.spelling.Lock()
	defer p.spelling.Unlock()
	return p.hostOf(v).Code(v)
}

// Subject implements lang.Writer.
func (p *Prober) Subject(probe *value.Value, check value.Check) string {
	p.spelling.Lock()
	defer p.spelling.Unlock()
	return p.hostOf(probe).Subject(probe, check)
}

// Write implements lang.Writer.
func (p *Prober) Write(drafts []lang.Draft) (files []lang.TestFile) {
	p.spelling.Lock()
	defer p.spelling.Unlock()
	byHost := map[*host]map[int]lang.Draft{}
	for i, d := range drafts {
		h := p.hostOf(d.Cases[0].Probe)
		if byHost[h] == nil {
			byHost[h] = map[int]lang.Draft{}
		}
		byHost[h][i] = d
	}
	for _, h := range p.hosts {
		files = append(files, h.Write(byHost[h])...)
	}
	return files
}
