package pytest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang/command"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Command is one way to start the project's pytest.
type Command struct {
	command.Command
	// Tentative is set if the next command should be tried when this one turns out to have no pytest.
	Tentative bool
}

var startsOnePytest = lazy.Regexp(`^(python.*|pypy.*|pytest|py\.test|uv|poetry|coverage)$`)

// launch starts a command whose pytest will connect to address.
func (w *worker) launch(c Command, address string) (*sandbox.Process, error) {
	argv := c.In(w.box, w.project.Snapshot.Root).Argv
	env := append(w.environment(c.Command), "DIFFCATCH_ADDRESS="+address,
		"PYTEST_PLUGINS="+strings.TrimPrefix(c.Getenv("PYTEST_PLUGINS")+",_diffcatch.plugin", ","))
	var added []string
	for name, standIn := range w.project.Snapshot.StandIns {
		if _, err := os.Lstat(filepath.Join(w.project.Snapshot.Root, name)); err != nil && standIn != "" && filepath.Ext(name) == ".py" {
			added = append(added, filepath.Join(w.box.Repo, name))
		}
	}
	env = append(env, "DIFFCATCH_ADDED="+strings.Join(slices.Sorted(slices.Values(added)), "\n"))
	return w.box.Start(sandbox.Command{Argv: argv, Dir: filepath.Join(w.box.Repo, w.project.Root), Env: env})
}

// refuseSeveralPytests ends a script's first pytest at once, to see whether it starts another, whose tests we would miss.
func (w *worker) refuseSeveralPytests(ctx context.Context, c Command) error {
	if startsOnePytest.MatchString(filepath.Base(c.Argv[0])) {
		return nil
	}
	listener, address, err := w.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	family, err := w.launch(c, address)
	if err != nil {
		return err
	}
	defer family.Stop()
	go func() {
		select {
		case <-ctx.Done():
		case <-family.Done():
		}
		_ = listener.Close()
	}()
	for started := 0; started < 2; started++ {
		conn, err := listener.Accept()
		if err != nil {
			return ctx.Err()
		}
		const patience = 10 * time.Second
		_, _ = conn.Close(), listener.SetDeadline(time.Now().Add(patience))
	}
	return problem.New("Give --pytest one pytest command that runs all the tests.", "`%s` starts pytest more than once", strings.Join(c.Argv, " "))
}

// environment loads the shim into every Python that c starts.
func (w *worker) environment(c command.Command) []string {
	return slices.Concat([]string{
		// With one hash seed, sets have the same order with and without a mutant.
		"PYTHONHASHSEED=" + cmp.Or(os.Getenv("PYTHONHASHSEED"), "1"),
		"PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "UV_NO_SYNC=1",
	}, c.Env, []string{"PYTHONPATH=" + strings.TrimSuffix(w.shimFolder()+":"+c.Getenv("PYTHONPATH"), ":")})
}

func startFailure(c Command, output string) error {
	if strings.Contains(output, "No module named pytest") {
		return problem.Environment.New(fmt.Sprintf("Install it with `%s -m pip install pytest`, or name the command with --pytest.", c.Argv[0]),
			"%s has no pytest", c.Argv[0])
	}
	if strings.Contains(output, "No module named '_diffcatch'") {
		return problem.New("Leave out -I and -E, and whatever else replaces that variable.", "`%s` ignores PYTHONPATH, which diffcatch needs", strings.Join(c.Argv, " "))
	}
	return problem.Environment.New("Make that command work in the project's folder, or name another with --pytest. It needs Python 3.10 and pytest 7, or newer.",
		"`%s` did not start pytest", strings.Join(c.Argv, " ")).With(output)
}
