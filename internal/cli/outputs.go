package cli

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/report/formats"
)

// outputs is what --report asks for.
type outputs struct {
	specs []string
	all   []formats.Output
	// stdout is the real one, while App.Stdout is turned off.
	stdout io.Writer
}

func (a *App) addReportCommands(root *cobra.Command) {
	root.AddCommand(a.reportCommand())
	a.declareReports(root)
	for _, cmd := range root.Commands() {
		if slices.Contains([]string{"catch", "review", "merge", "report"}, cmd.Name()) {
			a.declareReports(cmd)
		}
	}
}

// declareReports gives a command --report, which is checked before the command starts.
func (a *App) declareReports(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&a.outputs.specs, "report", nil,
		"write `FORMAT=PATH` (repeatable; - is standard output): "+strings.Join(formats.Names(), ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("report", func(*cobra.Command, []string, string) (starts []string, _ cobra.ShellCompDirective) {
		for _, name := range formats.Names() {
			starts = append(starts, name+"=")
		}
		return starts, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
	}))
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if a.outputs.all, err = formats.ParseOutputs(a.outputs.specs); err != nil {
			return err
		}
		if len(a.outputs.all) > 0 && cmd.Flags().Changed("apply") && !cmd.Flags().Changed("suggest") {
			return problem.New("Add --suggest, or run `diffcatch report` for the last run.", "--apply alone runs nothing that --report could write")
		}
		at := slices.IndexFunc(a.outputs.all, func(o formats.Output) bool { return o.Path == formats.StandardOutput })
		if at < 0 {
			return run(cmd, args)
		} else if a.asJSON {
			return problem.New("Leave out --json, or give that report a path.", "--json and --report %s=- both want standard output", a.outputs.all[at].Name)
		}
		// The report takes the place of the usual output. One who reads JSON there also gets an error as JSON.
		a.outputs.stdout, a.Stdout, a.asJSON = a.Stdout, io.Discard, a.outputs.all[at].Name == "json"
		defer func() { a.Stdout = a.outputs.stdout }()
		return run(cmd, args)
	}
}

// writeReports writes all that --report names, even if one fails.
func (a *App) writeReports(r *report.Report) (err error) {
	for _, output := range a.outputs.all {
		err = cmp.Or(err, output.Deliver(r, a.outputs.stdout))
	}
	return err
}

func (a *App) reportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "report [saved.json]",
		Short: "Render a saved run again, in any format",
		Long: `report reads the JSON of an earlier run, and prints it or writes it in the formats that --report names. It runs
no test, applies no gate, and needs no repository. With no file it takes the last run in this repository, and with -
standard input.

--report json=PATH saves a run with the code that it shows. What --json prints opens too, but has no code.`,
		Example: `  diffcatch report --report html=report.html
  diffcatch report run.json --report sarif=run.sarif --report markdown=-`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := a.openReport(cmd, args)
			if err != nil {
				return err
			}
			if a.reported = true; a.asJSON {
				err = report.WriteJSON(a.Stdout, r)
			} else if len(a.outputs.all) == 0 {
				r.PrintAll(report.NewScreen(a.Stdout))
			}
			return cmp.Or(err, a.writeReports(r))
		},
	}
}

func (a *App) openReport(cmd *cobra.Command, args []string) (*report.Report, error) {
	switch {
	case len(args) > 1:
		return nil, problem.New("To join the reports of shards, run `diffcatch merge`.", "report takes one file, not %d", len(args))
	case len(args) == 0:
		repository, err := a.repository(cmd.Context())
		if err != nil {
			return nil, err
		}
		return report.LoadLatest(repository.Root)
	case args[0] == "-":
		content, err := io.ReadAll(cmd.InOrStdin())
		if err != nil {
			return nil, err
		}
		return report.Parse("standard input", content)
	}
	return report.Open(args[0])
}

// noteChange tells a finished report its commits and changed lines.
func noteChange(r *report.Report, s subject) {
	parent, head, files := s.parent, s.head, s.files
	if s.whole {
		parent, files = "", nil
	}
	if change.IsEmptyTree(head) {
		parent, head = "", ""
	}
	r.SetChange(parent, head, files, func(path string) []byte {
		if at, found := slices.BinarySearchFunc(s.revisions, path, func(r change.Revision, path string) int { return strings.Compare(r.Path, path) }); found {
			return s.revisions[at].After
		}
		content, _ := s.snapshot.Read(path)
		return content
	})
}
