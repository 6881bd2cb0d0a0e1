// Package cli is diffcatch's commands and flags.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/report"
)

// The exit statuses.
const (
	statusDone        = 0
	statusGateFailed  = 1
	statusCannotJudge = 2
	statusInterrupted = 130
)

// App is what the commands need from outside.
type App struct {
	Languages      []lang.Language
	Stdout, Stderr io.Writer

	repo   string
	asJSON bool
	// outputs is what --report asks for.
	outputs outputs
	// reported is set once standard output has its one result.
	reported bool
}

// gateError is a gate that the user asked for, and that failed.
type gateError string

func (e gateError) Error() string { return string(e) }

// Run carries out a command line, and returns the exit status. The end of ctx is an interrupt.
func (a *App) Run(ctx context.Context, args []string) int { return a.finish(ctx, a.execute(ctx, args)) }

func (a *App) execute(ctx context.Context, args []string) error {
	root := a.scoreCommand()
	root.AddCommand(a.showCommand(), a.verifyCommand(), a.catchCommand(), a.answerCommand())
	a.addReviewCommands(root)
	a.addReportCommands(root)
	a.addForgeCommands(root)
	a.addAgentCommands(root)
	a.addStudyCommands(root)
	root.Version, root.SilenceErrors, root.SilenceUsage = version(), true, true
	root.SetVersionTemplate("diffcatch {{.Version}}\n")
	root.PersistentFlags().StringVar(&a.repo, "repo", "", "the project's root `folder` (default: the project around the current folder)")
	root.PersistentFlags().BoolVar(&a.asJSON, "json", false, "print one JSON object")
	cobra.CheckErr(root.MarkPersistentFlagDirname("repo"))
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return problem.New("See `"+cmd.CommandPath()+" --help`.", "%v", err)
	})
	root.SetArgs(args)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	return root.ExecuteContext(ctx)
}

// finish explains how a command ended, and returns the exit status.
func (a *App) finish(ctx context.Context, err error) int {
	_, gateFailed := errors.AsType[gateError](err)
	switch {
	case ctx.Err() != nil:
		a.explain(errors.New("interrupted"))
		return statusInterrupted
	case err == nil:
		return statusDone
	case gateFailed:
		a.explain(err)
		return statusGateFailed
	}
	a.explain(err)
	return statusCannotJudge
}

func problemOf(err error) *problem.Error {
	if p, ok := errors.AsType[*problem.Error](err); ok {
		return p
	}
	return &problem.Error{Cause: err.Error()}
}

func (a *App) explain(err error) {
	p := problemOf(err)
	message := "diffcatch: " + report.Printable(p.Cause) + "\n"
	for line := range strings.Lines(p.Detail) {
		message += "    " + report.Printable(strings.TrimRight(line, "\r\n")) + "\n"
	}
	if p.Fix != "" {
		message += report.Printable(p.Fix) + "\n"
	}
	_, _ = fmt.Fprint(a.Stderr, report.Inert(message))
	if a.asJSON && !a.reported {
		_ = report.WriteJSON(a.Stdout, map[string]any{
			"schema_version": report.SchemaVersion,
			"error":          p,
		})
	}
}

// release is set by the linker, in a build for a release.
var release string

// version is otherwise the module's, which Go takes from the commit or tag that was built.
func version() string {
	if release != "" {
		return release
	} else if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
