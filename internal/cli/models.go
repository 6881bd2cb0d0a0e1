package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/score"
)

// modelFlags name a language model, and what it is asked for.
type modelFlags struct{}

func (*modelFlags) declare(*pflag.FlagSet) {}

// addConcerns gives plans the mutants that a model writes.
func (*modelFlags) addConcerns(context.Context, []*score.Plan) error { return nil }

// account tells the report what the model was used for.
func (*modelFlags) account(*report.Report) {}
