package node

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/lang/command"
	"github.com/diffcatch/diffcatch/internal/lang/isolated"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// driver implements isolated.Driver.
type driver struct {
	*runner
	box    *sandbox.Box
	sheet  *probe.Sheet
	probed lang.Sources
	// compileCache is where Node keeps the compiled form of the framework, which is most of its time to start.
	compileCache string

	// busy guards the rest, since other workers come to the owner of a suite.
	busy    sync.Mutex
	hosts   []*host
	files   *sandbox.Checkpoint
	sockets int
}

// group is a test file in one of a suite's projects.
type group struct {
	test    lang.Test
	suite   *suite
	project int
	// wary is set once it has failed for running in a used worker, and cold once it has in any but a new one.
	wary, cold atomic.Bool
	// slow is set if a new worker costs little beside it.
	slow atomic.Bool
}

func (r *runner) newDriver(box *sandbox.Box) (*driver, error) {
	sheet, err := probe.NewSheet(filepath.Join(box.Private, "marks"), len(r.slots))
	if err != nil {
		return nil, err
	}
	cache, _ := os.UserCacheDir()
	return &driver{
		runner: r, box: box, sheet: sheet, probed: r.probedFor(sheet),
		compileCache: cmp.Or(os.Getenv("NODE_COMPILE_CACHE"), filepath.Join(cmp.Or(cache, box.Private), "diffcatch", "node")),
	}, nil
}

func (d *driver) Close() {
	for len(d.hosts) > 0 {
		d.close(d.hosts[0])
	}
	_ = d.sheet.Close()
}

// at has work done by the driver that runs a suite: this one, unless another owns it.
func (d *driver) at(s *suite, work func(*driver) error) error {
	for {
		acting := cmp.Or(s.owner.Load(), d)
		acting.busy.Lock()
		err := work(acting)
		if acting.busy.Unlock(); !errors.Is(err, errOwned) {
			return err
		}
	}
}

// warmHost returns nil if the suite has to be run by its command.
func (d *driver) warmHost(ctx context.Context, s *suite) (*host, error) {
	if s.byCommand.Load() {
		return nil, nil
	}
	h, err := d.hostFor(ctx, s, "", d.probed, 0)
	if ctx.Err() == nil && (errors.Is(err, errUnsupported) || errors.Is(err, await.ErrExited)) {
		// If the project is at fault, its command says how.
		s.byCommand.Store(true)
		return nil, nil
	}
	return h, err
}

func (d *driver) List(ctx context.Context, files []string) (tests []lang.Test, _ error) {
	// takenBy maps a file to the first suite that has it.
	takenBy := map[string]*suite{}
	for i, s := range d.suites {
		wanted := func(file string) bool {
			return (takenBy[file] == nil || takenBy[file].Dir == s.Dir) && (files == nil || slices.Contains(files, file))
		}
		if !slices.ContainsFunc(s.Files, wanted) && (i > 0 || files != nil) {
			continue
		}
		var listed []listedFile
		err := d.at(s, func(d *driver) error {
			h, err := d.warmHost(ctx, s)
			if h != nil {
				for _, file := range h.listed.Files {
					file.Path = strings.TrimPrefix(file.Path, d.box.Repo+"/")
					listed = append(listed, file)
				}
				d.prepare(h, listed, files)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if s.byCommand.Load() && files == nil {
			tests = append(tests, d.register(&group{test: d.commandFor(s).Group(), suite: s}))
		}
		listed = slices.DeleteFunc(listed, func(file listedFile) bool { return !wanted(file.Path) })
		slices.SortStableFunc(listed, func(a, b listedFile) int { return cmp.Compare(a.Path, b.Path) })
		for at, file := range listed {
			name, neighbours := file.Path, listed[max(at-1, 0):min(at+2, len(listed))]
			if slices.ContainsFunc(neighbours, func(other listedFile) bool { return other.Path == file.Path && other != file }) {
				name += " [" + cmp.Or(file.Name, strconv.Itoa(file.Project+1)) + "]"
			}
			if takenBy[file.Path] = cmp.Or(takenBy[file.Path], s); takenBy[file.Path] != s {
				name += " [" + s.Command.String() + "]"
			}
			t := lang.Test{Key: name, Group: name, Name: name, File: file.Path}
			tests = append(tests, d.register(&group{test: t, suite: s, project: file.Project}))
		}
	}
	return tests, nil
}

// prepare has a host get ready for the first of files, which are about to be run.
func (d *driver) prepare(h *host, listed []listedFile, files []string) {
	at := slices.IndexFunc(listed, func(file listedFile) bool { return len(files) > 0 && file.Path == files[0] })
	// A stage keeps its worker, and is about to replace the file.
	if at >= 0 && !h.preparing && !d.staging {
		h.preparing = true
		h.send(request{Prepare: true, File: filepath.Join(d.box.Repo, files[0]), Project: listed[at].Project, Worker: cleanWorker, Changed: []string{}})
	}
}

func (r *runner) register(g *group) lang.Test {
	r.groups.LoadOrStore(g.test.Key, g)
	return g.test
}

func (d *driver) Run(ctx context.Context, r *isolated.Run) (summary isolated.Summary, err error) {
	known, _ := d.groups.Load(r.Group.Key)
	g := known.(*group)
	err = d.at(g.suite, func(d *driver) (err error) {
		if g.test.File == "" {
			summary, err = d.commandFor(g.suite).Run(ctx, r)
		} else {
			summary, err = (&execution{Run: r, driver: d, group: g}).run(ctx)
		}
		return err
	})
	return summary, err
}

func (d *driver) commandFor(s *suite) *command.Driver {
	return &command.Driver{Harness: harness{d}, Box: d.box, Project: d.project, Targets: d.targets, Command: s.Command, Dir: s.Dir}
}

// harness implements command.Harness. Probes need nothing loaded but themselves.
type harness struct{ *driver }

func (h harness) Prepare(r *isolated.Run, _ *sandbox.Command) (lang.Sources, error) {
	if r.Probes {
		return h.probed, h.sheet.Clear()
	}
	return h.targets.Plain(), nil
}

func (h harness) Reach() (lang.Reach, bool) {
	marked := h.sheet.Marked()
	return h.slots.Reach(marked), len(marked) > 0
}
