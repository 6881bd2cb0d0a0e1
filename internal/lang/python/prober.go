package python

import (
	"context"
	"errors"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/python/pytest"
	"github.com/diffcatch/diffcatch/internal/lang/python/replay"
)

func (c *codebase) Prober(ctx context.Context, targets lang.Targets, tests []lang.Test) (lang.Prober, error) {
	runner, err := c.Runner(ctx, targets)
	if err != nil {
		return nil, err
	}
	if underPytest, ok := runner.(*pytest.Runner); ok {
		return underPytest.Prober(replay.NewTheatre(c.project, c, targets, tests)), nil
	}
	return nil, errors.ErrUnsupported
}
