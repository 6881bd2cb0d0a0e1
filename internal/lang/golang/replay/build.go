package replay

import (
	"bytes"
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/gotest"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/problem"
)

// binary is a host's tests, which the first replayer to need them builds for all.
type binary struct {
	building sync.Mutex
	built    bool
	// path is "" if it does not build, and fault then says why.
	path, fault string
	// sources are those that it was built from. Unswitched lists the targets that had to go in as they are.
	sources    lang.Sources
	unswitched []string
}

// once builds the binary with a key, unless that is done.
func (h *host) once(key string, build func(*binary) error) (_ *binary, err error) {
	entry, _ := h.binaries.LoadOrStore(key, &binary{})
	b := entry.(*binary)
	b.building.Lock()
	defer b.building.Unlock()
	if !b.built {
		err = build(b)
		b.built = err == nil
	}
	return b, err
}

// shared returns the binary with all the switches. What the compiler refuses is taken out of it, and it is built again.
func (r *replayer) shared(ctx context.Context, h *host) (*binary, error) {
	const mostTries = 6
	return h.once("", func(b *binary) error {
		b.sources = h.sources()
		for range mostTries {
			if err := r.build(ctx, h, b, nil); err != nil || b.path != "" || !r.retreat(h, b) {
				return err
			}
		}
		return nil
	})
}

// binaryFor returns the binary to run a mutant in, and the number that switches it on there. It is nil if there is none.
func (r *replayer) binaryFor(ctx context.Context, h *host, m *mutant.Mutant) (b *binary, active int, err error) {
	shared, err := r.shared(ctx, h)
	switch {
	case err != nil || shared.path == "" || m != nil && !h.links(m.Path):
		return nil, 0, err
	case m == nil:
		return shared, 0, nil
	case r.switches[m.ID] > 0 && !slices.Contains(shared.unswitched, m.Path):
		return shared, r.switches[m.ID], nil
	}
	b, err = h.once(m.ID, func(b *binary) error {
		b.sources = maps.Clone(shared.sources)
		b.sources[m.Path] = r.targets.With(m)[m.Path]
		return r.build(ctx, h, b, m)
	})
	if err != nil || b.path == "" {
		return nil, 0, err
	}
	return b, 0, nil
}

func (h *host) sources() lang.Sources {
	sources := h.shim()
	for _, other := range h.prober.hosts {
		if glue := path.Join(other.folder, glueFile); h.links(glue) {
			for _, target := range h.prober.targets {
				if path.Dir(target.Path) == other.folder {
					sources[target.Path] = h.prober.switched[target.Path]
				}
			}
			sources[glue] = other.glueIn(other.listed.Name)
			maps.Copy(sources, other.traced)
		}
	}
	maps.Copy(sources, h.generated)
	return sources
}

func (r *replayer) build(ctx context.Context, h *host, b *binary, m *mutant.Mutant) (err error) {
	build := gotest.Build{Module: h.module, Package: h.listed, Root: r.project.Snapshot.Root, Sources: b.sources, Mutant: m}
	for _, other := range r.hosts {
		// What is put into its files calls generic functions.
		if other.OlderThan("go1.18") {
			build.Flags = append(build.Flags, "-gcflags="+other.listed.ImportPath+"=-lang=go1.18")
		}
	}
	if b.path, b.fault, err = r.builder.Tests(ctx, build); b.fault != "" {
		b.path = ""
	}
	return err
}

var faultyLine = lazy.Regexp(`(?m)^\S*?([^\s/]+\.go):(\d+)`)

// retreat takes a step back in each file that the compiler has named, and reports whether there was one to take.
func (r *replayer) retreat(h *host, b *binary) (retreated bool) {
	done := map[string]bool{}
	for _, fault := range faultyLine.FindAllStringSubmatch(b.fault, -1) {
		for file, source := range b.sources {
			if path.Base(file) != fault[1] || done[file] || path.Base(path.Dir(file)) == added || strings.Contains(fault[1], glueFile) {
				continue
			}
			switched, isTarget := r.switched[file]
			switch retreated, done[file] = true, true; {
			case strings.HasSuffix(file, "names_test.go") && h.generated[file] != nil && strings.HasPrefix(fault[1], added):
				number, _ := strconv.Atoi(fault[2])
				b.sources[file], done[file] = withoutLine(source, number), false
			case isTarget && !bytes.Equal(source, switched):
				b.sources[file] = switched
			case isTarget:
				b.unswitched = append(b.unswitched, file)
				fallthrough
			default:
				delete(b.sources, file)
			}
		}
	}
	return retreated
}

func withoutLine(source []byte, number int) []byte {
	lines := bytes.Split(source, []byte("\n"))
	if number <= len(lines) {
		lines[number-1] = nil
	}
	return bytes.Join(lines, []byte("\n"))
}

func unbuildable(h *host, fault string) error {
	return problem.NoBuild.New("It needs Go 1.21 or newer, and tests that build.", "the prober could not be built into the tests of %s", h.listed.ImportPath).With(fault)
}
