// Command training collects the examples that the ranker learns from, fits its weights, and measures them on projects that they have not seen.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/diffcatch/diffcatch/internal/lang/golang"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

func main() {
	sandbox.RunHelper()
	golang.RunHelper()
	root := &cobra.Command{Use: "training", Short: "Train the ranker of survivors", SilenceUsage: true}
	folder := root.PersistentFlags().String("examples", "training/examples", "the folder with a file of examples for each project")
	root.AddCommand(collectCommand(folder), fitCommand(folder))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := root.ExecuteContext(ctx)
	if stop(); err != nil {
		os.Exit(2)
	}
}

func collectCommand(folder *string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "collect NAME {python | go | javascript} EARLIER LATER [PATH...]",
		Short: "Label a project's survivors by whether its later tests kill them",
		Long:  "EARLIER and LATER are checkouts of one project, each with its packages installed. Paths count from their roots.",
		Args:  cobra.MinimumNArgs(4),
	}
	var p pair
	cmd.Flags().IntVar(&p.sample, "max-mutants", 200, "the size of the sample")
	cmd.Flags().IntVarP(&p.jobs, "jobs", "j", runtime.NumCPU(), "the number of workers")
	cmd.Flags().StringVar(&p.testCommand, "test-command", "", "the command that runs the tests, if it is not found")
	cmd.Flags().BoolVar(&p.resume, "resume", false, "do not run a checkout again that holds a report, as after a change to the features")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p.language, p.earlier, p.later, p.paths = languages[args[1]], args[2], args[3], args[4:]
		if p.language == nil {
			return fmt.Errorf("the language has to be python, go or javascript, not %q", args[1])
		} else if p.sample < 1 || p.jobs < 1 {
			return errors.New("--max-mutants and --jobs have to be 1 or more")
		}
		if len(p.paths) == 0 {
			p.paths = []string{"."}
		}
		before, after, err := p.judge(cmd.Context())
		if err != nil {
			return err
		}
		examples := label(before, after)
		fmt.Printf("%s: the later tests kill %.0f of %d survivors\n", args[0], countClosed(examples), len(examples))
		return project{args[0], examples}.save(*folder)
	}
	return cmd
}

func fitCommand(folder *string) *cobra.Command {
	cmd := &cobra.Command{Use: "fit", Short: "Write the weights, and print how they do on each project when it is left out", Args: cobra.NoArgs}
	target := cmd.Flags().String("weights", "internal/rank/weights.json", "the file to write")
	cmd.RunE = func(*cobra.Command, []string) error {
		projects, err := loadProjects(*folder)
		if err != nil {
			return err
		}
		held, err := holdOut(projects)
		if err != nil {
			return err
		}
		fmt.Print(figures(held))
		weights, err := fit(projects)
		if err != nil {
			return err
		}
		var text bytes.Buffer
		if err := report.WriteJSON(&text, weights); err != nil {
			return err
		}
		return os.WriteFile(*target, text.Bytes(), 0o644)
	}
	return cmd
}
