package pytest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/command"
	"github.com/diffcatch/diffcatch/internal/lang/isolated"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// harness implements command.Harness with the part of the shim that every Python loads, pytest or not.
type harness struct {
	*worker
	command command.Command
	python  string
}

// NewCommandRunner runs a test command other than pytest. The interpreter python is asked what compiles.
func NewCommandRunner(project lang.Project, c command.Command, python string, targets lang.Targets) lang.Runner {
	r := NewRunner(project, nil, targets)
	return &isolated.Runner{NewDriver: func(box *sandbox.Box) (isolated.Driver, error) {
		w, err := r.install(box)
		return &command.Driver{Harness: harness{w, c, python}, Box: box, Project: project, Targets: targets, Command: c, Dir: project.Root}, err
	}}
}

func (h harness) Prepare(r *isolated.Run, c *sandbox.Command) (lang.Sources, error) {
	c.Env = append(append(c.Env, h.environment(h.command)...), "DIFFCATCH_COMMAND=1")
	if r.Probes {
		return h.probed(), h.shared.Clear()
	}
	return h.originals.Plain(), nil
}

func (h harness) Reach() (lang.Reach, bool) {
	reach := h.slots.Reach(h.readMarks())
	return reach, len(reach.Executed) > 0
}

func (h harness) Compiles(ctx context.Context, m *mutant.Mutant) (bool, error) {
	fault, err := h.SyntaxError(ctx, m.Path, h.originals.With(m)[m.Path])
	return fault == nil, err
}

func (h harness) SyntaxError(ctx context.Context, _ string, source []byte) (*lang.Fault, error) {
	file := filepath.Join(h.box.Private, "checked")
	if err := os.WriteFile(file, source, 0o600); err != nil {
		return nil, err
	}
	p, err := h.box.Start(sandbox.Command{Argv: []string{h.python, "-ISWignore", filepath.Join(h.shimFolder(), "check_syntax.py"), file}, Dir: h.box.Repo})
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, p.Stop)()
	status, output := p.Wait(), p.TakeOutput()
	if status != 0 {
		return nil, fmt.Errorf("%s cannot check syntax: %s", h.python, output)
	}
	number, message, faulty := strings.Cut(output, " ")
	if line, _ := strconv.Atoi(number); faulty {
		return &lang.Fault{Line: line, Message: message}, nil
	}
	return nil, nil
}
