package node

import (
	"context"
	"path/filepath"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/lang/command"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Compiles also asks ts-jest or a build step, where one would refuse the file for its types.
func (d *driver) Compiles(ctx context.Context, m *mutant.Mutant) (valid bool, err error) {
	if !d.parses[m.Path](m) {
		return false, nil
	}
	valid = true
	for _, s := range d.suites {
		if s.Framework != Jest && s.Build.Argv == nil || !mutate.IsTypeScript(m.Path) || !change.Within(m.Path, s.Dir) || !valid || err != nil {
			continue
		}
		err = d.at(s, func(d *driver) (err error) {
			if valid, err = d.typesHold(ctx, s, m.Path, d.targets.With(m)); err == nil && !valid {
				// It may be a file that no test loads, and that fails as it is.
				valid, err = d.typesHold(ctx, s, m.Path, d.targets.Plain())
				valid = !valid
			}
			return err
		})
	}
	return valid, err
}

func (d *driver) typesHold(ctx context.Context, s *suite, path string, content lang.Sources) (bool, error) {
	if s.Build.Argv != nil {
		return d.builds(ctx, s, content)
	}
	h, err := d.warmHost(ctx, s)
	if err != nil || h == nil || !h.listed.ChecksTypes {
		return true, err
	}
	if _, err := d.lay(ctx, h, content); err != nil {
		return false, err
	}
	h.send(request{Check: filepath.Join(d.box.Repo, path)})
	answer, err := await.Next(ctx, h.events, h.PID, 0, nil)
	if err != nil {
		d.stop(h)
	}
	return answer.Failure == "", ctx.Err()
}

func (d *driver) SyntaxError(_ context.Context, path string, source []byte) (*lang.Fault, error) {
	return mutate.SyntaxError(path, source), nil
}

func (d *driver) builds(ctx context.Context, s *suite, content lang.Sources) (bool, error) {
	if err := d.box.Restore(d.box.Pristine, content); err != nil {
		return false, err
	}
	c := command.Command{Argv: s.Build.Argv, Env: s.Command.Env}.In(d.box, d.project.Snapshot.Root)
	p, err := d.box.Start(sandbox.Command{Argv: c.Argv, Env: c.Env, Dir: filepath.Join(d.box.Repo, s.Dir)})
	if err != nil {
		return false, err
	}
	defer context.AfterFunc(ctx, p.Stop)()
	return p.Wait() == 0, ctx.Err()
}
