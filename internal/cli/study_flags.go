package cli

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/diffcatch/diffcatch/internal/catch"
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/report/formats"
	"github.com/diffcatch/diffcatch/internal/shard"
	"github.com/diffcatch/diffcatch/internal/study"
	"github.com/diffcatch/diffcatch/internal/study/history"
	"github.com/diffcatch/diffcatch/internal/study/results"
	"github.com/diffcatch/diffcatch/internal/study/summary"
)

// The flags that a study hands on to its commands. All but machineFlags bear on the results.
const (
	testFlags      = "test-command pytest"
	scoringFlags   = "max-mutants ignore-failing no-select"
	comparingFlags = "questions workflow model judge model-tokens seed"
	machineFlags   = "jobs allow-net memory no-sandbox trace"
)

const usualChanges, usualScoreBudget = 20, 5 * time.Minute

// studyFlags are the flags of study.
type studyFlags struct {
	*catchFlags
	own                               *pflag.FlagSet
	selection                         history.Selection
	commits, trunk, labels, out, only string
	sheet                             history.Sheet
	part                              shard.Shard
	budget, scoreBudget, searchBudget time.Duration
	list, retry                       bool
}

func newStudyFlags(cmd *cobra.Command) *studyFlags {
	f, set := &studyFlags{catchFlags: newCatchFlags(), own: cmd.Flags()}, cmd.Flags()
	set.IntVar(&f.selection.Last, "last", 0, fmt.Sprintf("take the newest `n` changes of each range, or of the trunk (default: %d of the trunk)", usualChanges))
	set.StringVar(&f.commits, "commits", "", "take the commits that this `file` lists, one on each line")
	set.StringArrayVar(&f.selection.Branches, "branch", nil, "take all of this unmerged `branch` as one change (repeatable)")
	set.BoolVar(&f.selection.Unmerged, "unmerged", false, "take each branch that is not merged as one change")
	set.StringVar(&f.trunk, "trunk", "", "the `branch` that changes land on (default: the repository's default branch)")
	set.StringVar(&f.labels, "labels", "", labelsUsage)
	set.BoolVar(&f.list, "list", false, "only list the changes, with their risk and labels")
	set.StringVar(&f.out, "out", "", "keep the results in this `folder` (default: .diffcatch/study)")
	set.Var(&f.part, "shard", "take only share `K/N` of the changes, such as 1/3")
	set.BoolVar(&f.retry, "retry", false, "try again the changes that could not be run")
	set.StringVar(&f.only, "only", "", "run only this `half`: score or catch")
	set.DurationVar(&f.budget, "budget", 0, "stop the whole study after this long, such as 8h")
	set.DurationVar(&f.scoreBudget, "score-budget", 0, "give up scoring a change after this long (default 5m)")
	set.DurationVar(&f.searchBudget, "catch-budget", 0, "search each change for this long (default 1m)")
	f.Lookup("seed").Usage = "the `number` from which the search and the statistics draw"
	f.lend(cmd, strings.Join([]string{scoringFlags, comparingFlags, "model-url", testFlags, "allow-write", machineFlags}, " "))
	cobra.CheckErr(cmd.MarkFlagDirname("out"))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("only", cobra.FixedCompletions([]string{summary.ScoreHalf, summary.CatchHalf}, cobra.ShellCompDirectiveNoFileComp)))
	// Today's settings are read for all of the project.
	f.all = true
	return f
}

const labelsUsage = "a CSV `file` whose labels outrank those from history"

// read checks the flags and reads the files that they name. A fault in one would otherwise be recorded for every change.
func (f *studyFlags) read(args []string) (err error) {
	const fix = "See `diffcatch study --help`."
	for name, value := range map[string]time.Duration{"budget": f.budget, "score-budget": f.scoreBudget, "catch-budget": f.searchBudget} {
		if f.own.Changed(name) && value <= 0 {
			return problem.New(fix, "--%s takes a duration above 0, such as 90s", name)
		}
	}
	switch {
	case f.own.Changed("last") && f.selection.Last < 1:
		return problem.New(fix, "--last takes a number above 0")
	case f.only != "" && f.only != summary.ScoreHalf && f.only != summary.CatchHalf:
		return problem.New(fix, "--only takes score or catch")
	}
	f.out = formats.ExpandHome(f.out)
	if f.selection.Names = args; f.commits != "" {
		listed, err := history.ReadList(f.commits)
		if f.selection.Names = append(f.selection.Names, listed...); err != nil {
			return err
		}
	}
	if f.selection.IsEmpty() {
		f.selection.Last = cmp.Or(f.selection.Last, usualChanges)
	} else if f.selection.Last > 0 && !slices.ContainsFunc(f.selection.Names, func(name string) bool { return strings.Contains(name, "..") }) {
		return problem.New("For the last changes of a branch, name it with --trunk.", "--last goes with a range, or stands alone")
	}
	if f.labels != "" {
		if f.sheet, err = history.ReadSheet(f.labels); err != nil {
			return err
		}
	}
	// A model that is set for single runs would be asked about every change.
	if !f.Changed("model") {
		err = f.Set("model", "none")
	}
	if invalid, ok := errors.AsType[*problem.Error](f.validate(nil)); ok {
		return problem.New(fix, "%s", invalid.Cause)
	}
	return err
}

// values returns those of the named flags that differ from their defaults.
func (f *studyFlags) values(names string) map[string][]string {
	values := map[string][]string{}
	for name := range strings.FieldsSeq(names) {
		flag := f.Lookup(name)
		if list, ok := flag.Value.(pflag.SliceValue); ok && flag.Changed {
			values[name] = list.GetSlice()
		} else if flag.Value.String() != flag.DefValue {
			values[name] = []string{flag.Value.String()}
		}
	}
	return values
}

// budgets returns that of each half, or 0 for one that is left out.
func (f *studyFlags) budgets(settings config.Settings) (score, search time.Duration) {
	if f.only != summary.CatchHalf {
		score = cmp.Or(f.scoreBudget, settings.Budget, usualScoreBudget)
	}
	if f.only != summary.ScoreHalf {
		search = cmp.Or(f.searchBudget, settings.CatchBudget, usualCatchBudget)
	}
	return score, search
}

// options leaves the score's budget out. That changes no verdict, so a retry may have a larger one.
func (f *studyFlags) options(today *run) results.Options {
	options, names := results.Options{}, testFlags
	score, search := f.budgets(today.settings)
	if score > 0 {
		names += " " + scoringFlags
	}
	if search > 0 {
		options["catch-budget"], names = search.String(), names+" "+comparingFlags
	}
	for name, values := range f.values(names) {
		options[name] = strings.Join(slices.Sorted(slices.Values(values)), ",")
	}
	if f.only != "" {
		options["only"] = f.only
	}
	if home := today.subject.home; home != "." {
		options[results.Folder] = home
	}
	for folder := range today.files {
		name := path.Join(folder, config.FileName)
		content, _ := today.subject.snapshot.Read(name)
		options[name] = fmt.Sprintf("%.4x", sha256.Sum256(change.Clean(content)))
	}
	return options
}

// studyCommands returns what is run for each change. That of a half which is left out is nil.
func (a *App) studyCommands(f *studyFlags, today *run) (score, search *study.Command, _ error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	command := func(words, flags string, budget time.Duration) *study.Command {
		// Verifying a question, and reading the change, lie outside a budget.
		const overrun = 15 * time.Minute
		c := &study.Command{Argv: append([]string{self, "study", "child"}, strings.Fields(words)...), Limit: 2*budget + overrun, Log: io.Discard}
		values := f.values(flags + " " + testFlags + " " + machineFlags)
		if values["allow-write"] = today.policy.AllowWrite; a.repo != "" {
			values["repo"] = []string{"."}
		}
		for _, name := range slices.Sorted(maps.Keys(values)) {
			for _, value := range values[name] {
				c.Argv = append(c.Argv, "--"+name+"="+value)
			}
		}
		if c.Argv = append(c.Argv, "--json", "--budget="+budget.String()); f.trace {
			c.Log = a.Stderr
		}
		return c
	}
	scoreBudget, searchBudget := f.budgets(today.settings)
	if scoreBudget > 0 {
		// No later run has this checkout, so nothing that it left in the cache would be used.
		score = command("--no-cache", scoringFlags, scoreBudget)
	}
	if searchBudget == 0 {
		return score, nil, nil
	}
	writer, _, err := f.openModels(today.subject.snapshot.Root)
	if err == nil {
		_, err = catch.ChooseWorkflows(f.workflows, writer != nil)
	}
	return score, command("catch --no-input", comparingFlags+" model-url", searchBudget), err
}
