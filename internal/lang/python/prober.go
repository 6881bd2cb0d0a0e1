package python

import (
	"context"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/python/pytest"
	"github.com/diffcatch/diffcatch/internal/lang/python/replay"
)

func (c *codebase) Prober(ctx context.Context, targets lang.Targets, tests []lang.Test) (lang.Prober, error) {
	l, err := c.findLaunch(ctx)
	if err != nil {
		return nil, err
	}
	habits := replay.Habits{Layout: c, Django: len(c.settingsModules) > 0, Unittest: l.other.Argv != nil && !strings.Contains(c.project.Command, "pytest")}
	if habits.Unittest {
		settings := ""
		if habits.Django {
			settings = strings.ReplaceAll(c.settingsModules[0], "/", ".")
		}
		l.pytests = []pytest.Command{pytest.UnderUnittest(l.python, l.other.Env, settings)}
	}
	return pytest.NewRunner(l.project, l.pytests, targets).Prober(replay.NewTheatre(c.project, habits, targets, tests)), nil
}
