package golang

import (
	"context"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/replay"
)

func (c *codebase) Prober(ctx context.Context, targets lang.Targets, tests []lang.Test) (lang.Prober, error) {
	return replay.New(ctx, c.project, targets, c.origins, tests)
}
