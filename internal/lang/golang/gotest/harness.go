package gotest

import (
	"path/filepath"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/command"
	"github.com/diffcatch/diffcatch/internal/lang/golang/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/isolated"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// harness implements command.Harness through GOFLAGS, which reaches every go command that a script starts.
type harness struct {
	*driver
	command command.Command
}

// CommandRunner runs a test command that is more than a plain `go test`.
func (s *Suite) CommandRunner(c command.Command) lang.Runner {
	return &isolated.Runner{NewDriver: func(box *sandbox.Box) (isolated.Driver, error) {
		d, err := s.newDriver(box)
		return &command.Driver{Harness: harness{d, c}, Box: box, Project: s.project, Targets: s.targets, Command: c, Dir: s.project.Root}, err
	}}
}

func (h harness) Prepare(r *isolated.Run, c *sandbox.Command) (_ lang.Sources, err error) {
	if len(h.modules) == 0 {
		return nil, nil
	}
	flags, rows := h.modules[0].GOFLAGS+" -vet=off -count=1", 0
	if c.Caches = h.caches; r.Probes {
		sources := h.instrumentation(func(file mutate.Instrumented) []byte { return file.Probed })
		overlay, err := writeOverlay(filepath.Join(h.box.Private, "probed"), h.box.Repo, map[string]string{}, sources)
		if err != nil {
			return nil, err
		}
		flags, rows = flags+" '-overlay="+overlay+"'", 1
		h.sheet.share(c)
	}
	var cache []string
	if r.Mutated() {
		if cache, err = h.builder.OwnCache(h.modules[0], r.Mutant); err != nil {
			return nil, err
		}
	}
	c.Env = append(append(c.Env, cache...), "GOFLAGS="+strings.TrimSpace(flags))
	return h.targets.Plain(), h.sheet.reset(0, rows)
}

func (h harness) Reach() (lang.Reach, bool) {
	reach := h.slots.Reach(h.sheet.marked(0))
	loaded := len(reach.Executed) > 0
	reach.Add(h.atStart(h.targets.Paths()))
	return reach, loaded
}
