package command

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/lang/isolated"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// Harness is a language's part in running a command that diffcatch cannot see into.
type Harness interface {
	lang.Checker
	// Prepare adds to a command what the language needs, and returns the content of the targets. Probes may be put in,
	// but the mutant is not.
	Prepare(r *isolated.Run, c *sandbox.Command) (lang.Sources, error)
	// Reach is what the probes have reported since Prepare. It reports false if it cannot be that they were loaded.
	Reach() (_ lang.Reach, loaded bool)
	Close()
}

// Driver implements isolated.Driver, with the whole command as its one group.
type Driver struct {
	Harness
	Box     *sandbox.Box
	Project lang.Project
	Targets lang.Targets
	Command Command
	// Dir counts from the repository's root.
	Dir string
}

// Group is the test that stands for the command.
func (d *Driver) Group() lang.Test {
	name := "`" + d.Command.String() + "`"
	if d.Dir != d.Project.Root {
		name += " in " + d.Dir
	}
	return lang.Test{Key: name, Name: name, Group: name}
}

// List implements isolated.Driver.
func (d *Driver) List(_ context.Context, files []string) ([]lang.Test, error) {
	if files != nil {
		return nil, nil
	}
	return []lang.Test{d.Group()}, nil
}

// ranNothing matches the last words of unittest, Mocha and node --test when they find no test, which some call a pass.
var ranNothing = lazy.Regexp(`(?m)^\W*(Ran 0 tests|NO TESTS RAN|0 passing|tests 0$|No test files found|No tests found)`)

// Run implements isolated.Driver.
func (d *Driver) Run(ctx context.Context, r *isolated.Run) (summary isolated.Summary, err error) {
	summary.Route, summary.Opaque = "fresh process", true
	p, err := d.start(r)
	if err != nil {
		return summary, err
	}
	r.Begin()
	r.Started(r.Group)
	_, err = isolated.Next(ctx, r, p.Done(), p.PID)
	p.Stop()
	summary.Contact, summary.OutOfMemory = d.Box.TakeContact(), p.HitMemoryCap()
	if !errors.Is(err, await.ErrExited) {
		return summary, err
	}
	output := strings.ReplaceAll(ansi.Strip(p.TakeOutput()), d.Box.Repo+"/", "")
	if r.Mutant == nil && ranNothing.MatchString(output) {
		return summary, problem.NoTests.New("Write a test for the change, or name the command that runs the tests with "+Flag+".",
			"%s found no tests", r.Group.Name)
	}
	if status := p.Wait(); status != 0 && r.Mutant == nil && !r.Probes {
		return summary, problem.TestsFail.New(sandbox.WithHint("Make it pass, or name another command with "+Flag+".", output),
			"%s fails, even without a mutant", r.Group.Name).With(lastLines(output))
	} else if status != 0 {
		summary.Failure = fmt.Sprintf("exited with status %d\n%s", status, lastLines(output))
	}
	if r.Probes {
		var loaded bool
		if summary.Reach, loaded = d.Reach(); !loaded {
			summary.Reach.Read = d.Targets.IDs()
		}
	}
	return summary, nil
}

func (d *Driver) start(r *isolated.Run) (*sandbox.Process, error) {
	inBox := d.Command.In(d.Box, d.Project.Snapshot.Root)
	c := sandbox.Command{Argv: inBox.Argv, Env: inBox.Env, Dir: filepath.Join(d.Box.Repo, d.Dir), Watch: true}
	content, err := d.Prepare(r, &c)
	if err != nil {
		return nil, err
	}
	if r.Mutated() {
		content = d.Targets.With(r.Mutant)
	}
	if err := d.Box.Restore(d.Box.Pristine, content); err != nil {
		return nil, err
	}
	return d.Box.Start(c)
}

func lastLines(output string) string {
	const most = 20
	return texts.LastLines(output, most)
}
