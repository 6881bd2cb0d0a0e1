package python

import (
	"context"
	"errors"

	"github.com/diffcatch/diffcatch/internal/lang"
)

func (c *codebase) Prober(context.Context, lang.Targets, []lang.Test) (lang.Prober, error) {
	return nil, errors.ErrUnsupported
}
