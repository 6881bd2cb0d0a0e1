package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/score"
)

func (a *App) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show {ID | PATH:LINE}",
		Short:   "Print a mutant of the last run as a patch, or a catch with its test and reasons",
		Example: "  diffcatch show 3f2a\n  diffcatch show shop.py:12\n  diffcatch show 3f2a | git apply",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return problem.New("See `diffcatch show --help`.", "show takes one id, or one PATH:LINE")
			}
			return a.show(cmd.Context(), args[0])
		},
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
			if r, err := a.lastRun(cmd.Context()); err == nil {
				for _, m := range r.With(score.Survived, score.Unreached) {
					ids = append(ids, cobra.CompletionWithDesc(report.Printable(m.ID), report.Printable(m.Place())))
				}
			}
			return append(ids, a.questionIDs(cmd.Context())...), cobra.ShellCompDirectiveNoFileComp
		},
	}
}

func (a *App) lastRun(ctx context.Context) (*report.Report, error) {
	repository, err := a.repository(ctx)
	if err != nil {
		return nil, err
	}
	return report.Load(repository.Root)
}

func (a *App) show(ctx context.Context, query string) error {
	var found []report.Mutant
	r, err := a.lastRun(ctx)
	if err == nil {
		found, err = r.Find(query)
	}
	// A whole id is a catch's if any has it. Otherwise a mutant comes first.
	if root, saved, missing := a.lastCatch(ctx); missing == nil {
		catches, unknown := saved.FindCatches(query)
		if unknown == nil && (err != nil || catches[0].ID == query) {
			return a.showCatches(root, catches)
		} else if r == nil {
			return unknown
		}
	}
	if err != nil {
		return err
	}
	if a.reported = true; a.asJSON {
		type shown struct {
			report.Mutant
			Patch string `json:"patch"`
		}
		var mutants []shown
		for _, m := range found {
			mutants = append(mutants, shown{m, r.Patch(m)})
		}
		return report.WriteJSON(a.Stdout, map[string]any{"schema_version": report.SchemaVersion, "mutants": mutants})
	}
	r.PrintMutants(report.NewScreen(a.Stdout), found)
	return nil
}
