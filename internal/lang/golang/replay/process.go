package replay

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/value"
)

// orders and answer are as in the shim.
type orders struct {
	Package, Module            string
	Inside                     bool
	Probes, Answers            string
	Active, Slots              int
	Mutated, Guided, Recording bool
}

type answer struct {
	Seed     *value.Value
	Seen     []*value.Value
	Marks    []int
	Operands map[int][]*value.Value
	Took     time.Duration
}

// process is one run of a host's binary.
type process struct {
	*sandbox.Process
	answers <-chan answer
	pipe    *os.File
}

// start runs a binary's tests of some names, in a clean copy that has the given sources.
func (r *replayer) start(h *host, b *binary, o orders, sources lang.Sources, flags ...string) (*process, error) {
	o.Package, o.Module, o.Inside = h.listed.ImportPath, h.listed.Module.Path, h.TestsInside()
	o.Slots, o.Answers = len(r.slots), filepath.Join(r.box.Private, "answers")
	_ = os.Remove(o.Answers)
	if err := errors.Join(r.box.Restore(r.box.Pristine, sources), syscall.Mkfifo(o.Answers, 0o600)); err != nil {
		return nil, err
	}
	// While this end is open, the pipe neither blocks on opening nor ends.
	keeper, err := os.OpenFile(o.Answers, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	pipe, err := os.Open(o.Answers)
	if err != nil {
		return nil, errors.Join(err, keeper.Close())
	}
	text, _ := json.Marshal(o)
	p, err := r.box.Start(sandbox.Command{
		Argv: slices.Concat([]string{b.path}, h.module.Test, flags), Dir: filepath.Join(r.box.Repo, h.folder), Watch: o.Recording,
		Env: slices.Concat(h.module.Env, []string{"DIFFCATCH_ORDERS=" + string(text), h.module.Path()}),
	})
	if err != nil {
		return nil, errors.Join(err, keeper.Close(), pipe.Close())
	}
	go func() {
		<-p.Done()
		_ = keeper.Close()
	}()
	return &process{p, await.Decode[answer](pipe), pipe}, nil
}

func (p *process) next(ctx context.Context, limit time.Duration) (answer, error) {
	return await.Next(ctx, p.answers, p.PID, limit, nil)
}

// end first gives a TestMain some time to tidy up.
func (p *process) end(ctx context.Context, grace time.Duration) {
	if grace > 0 {
		_, _ = p.next(ctx, grace)
	}
	p.Stop()
	_ = p.pipe.Close()
	go await.Drain(p.answers)
}
