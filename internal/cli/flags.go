package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/shard"
)

// scoreFlags are the flags of the main command.
type scoreFlags struct {
	*pflag.FlagSet
	// name is the command as a user types it.
	name        string
	shard       shard.Shard
	given       config.Settings
	minScore    float64
	base        string
	all         bool
	noUntracked bool
	noSelect    bool
	noCache     bool
	noSandbox   bool
	trace       bool
	notes       bool
	allowWrite  []string
	memory      string
	network     networkFlags
	suggest     suggestFlags
	// scores and catches say which halves of a review the command has.
	scores, catches bool
	noInput         bool
}

// isPart reports whether each half of the run is only a part of a result, so that its failure must not end the run.
func (f *scoreFlags) isPart() bool { return f.scores && f.catches || f.shard.IsSet() }

// lend gives a command some of the flags, in the order named.
func (f *scoreFlags) lend(cmd *cobra.Command, names string) {
	cmd.Flags().SortFlags = false
	for name := range strings.FieldsSeq(names) {
		cmd.Flags().AddFlag(f.Lookup(name))
	}
}

func newScoreFlags(cmd *cobra.Command) *scoreFlags {
	f := &scoreFlags{FlagSet: cmd.Flags(), name: "diffcatch", scores: true}
	f.SortFlags = false
	f.StringVar(&f.base, "base", "HEAD", "judge everything since the merge base with `ref`")
	f.BoolVar(&f.all, "all", false, "judge every line of the project")
	f.BoolVar(&f.noUntracked, "no-untracked", false, "leave out the files that git does not track, as a commit would")
	f.StringVar(&f.given.TestCommand, "test-command", "", "the `command` that runs the tests (default: the project's pytest, go test, Vitest or Jest)")
	f.StringVar(&f.given.Pytest, "pytest", "", "the `command` that runs pytest (default: found in the project's environment)")
	f.Float64Var(&f.minScore, "min-score", 0, "exit 1 if the score is below this `percent`")
	f.BoolVar(&f.given.FailOnWeakened, "fail-on-weakened", false, "exit 1 if a change to the tests gets a warning")
	f.BoolVar(&f.notes, "notes", false, "show each note on the change to the tests, not only the warnings")
	f.Var(&f.given.Order, "order", "list missed bugs in this `order`: source (the default), rules or learned")
	f.suggest.declare(f.FlagSet)
	f.IntVar(&f.given.MaxMutants, "max-mutants", 0, "judge a sample of `n` mutants, spread over the change")
	f.DurationVar(&f.given.Budget, "budget", 0, "stop after this long, such as 90s or 5m, and report what is known")
	f.Var(&f.shard, "shard", "do only part `K/N` of the work, such as 1/3, and leave the gates to diffcatch merge")
	f.IntVarP(&f.given.Jobs, "jobs", "j", 0, "run `n` workers (default: one a core)")
	f.BoolVar(&f.given.IgnoreFailing, "ignore-failing", false, "go on without the tests that already fail")
	f.BoolVar(&f.noSelect, "no-select", false, "take no shortcut: run the whole suite for each mutant, in a fresh process")
	f.BoolVar(&f.noCache, "no-cache", false, "neither use nor keep verdicts and copies from one run to the next")
	f.StringArrayVar(&f.allowWrite, "allow-write", nil, "also let the tests write to this `folder` (repeatable)")
	f.network.declare(f.FlagSet)
	f.StringVar(&f.memory, "memory", "", "cap each worker's memory at this `size`, such as 8GiB")
	f.BoolVar(&f.noSandbox, "no-sandbox", false, "let the tests, and so the mutants, write anywhere")
	f.BoolVar(&f.trace, "trace", false, "log each run of tests, to see where the time goes")
	cobra.CheckErr(cmd.MarkFlagDirname("allow-write"))
	return f
}

func (f *scoreFlags) validate(paths []string) error {
	fix := "See `" + f.name + " --help`."
	switch {
	case f.all && (f.Changed("base") || len(paths) > 0):
		return problem.New(fix, "--all judges the whole project, so it goes with neither --base nor paths")
	case f.given.FailOnWeakened && (f.all || f.namesWholeFiles(paths)):
		return problem.New("Leave out --all, or give --base with the paths.", "--fail-on-weakened needs a change to compare, not whole files")
	case !(f.minScore >= 0 && f.minScore <= 100):
		return problem.New(fix, "--min-score takes a number from 0 to 100")
	case f.Changed("jobs") && f.given.Jobs < 1:
		return problem.New(fix, "--jobs takes a number above 0")
	case f.Changed("max-mutants") && f.given.MaxMutants < 1:
		return problem.New(fix, "--max-mutants takes a number above 0")
	case f.Changed("budget") && f.given.Budget <= 0:
		return problem.New(fix, "--budget takes a duration above 0, such as 90s")
	case f.Changed("catch-budget") && f.given.CatchBudget <= 0:
		return problem.New(fix, "--catch-budget takes a duration above 0, such as 90s")
	case f.Changed("questions") && f.given.Questions < 1:
		return problem.New(fix, "--questions takes a number above 0")
	}
	return f.validateShard()
}

// namesWholeFiles is false where paths only narrow a change, as they always do for a comparison.
func (f *scoreFlags) namesWholeFiles(paths []string) bool {
	return len(paths) > 0 && !f.Changed("base") && !f.catches
}

// over lays the flags that were given over the settings for a whole run, and drops the gates of a half that the command lacks.
func (f *scoreFlags) over(s config.Settings) config.Settings {
	s.MaxMutants, s.Order = cmp.Or(f.given.MaxMutants, s.MaxMutants), cmp.Or(f.given.Order, s.Order)
	s.Jobs, s.Budget = cmp.Or(f.given.Jobs, s.Jobs, runtime.GOMAXPROCS(0)), cmp.Or(f.given.Budget, s.Budget)
	s.Questions, s.CatchBudget = cmp.Or(f.given.Questions, s.Questions, usualQuestions), cmp.Or(f.given.CatchBudget, s.CatchBudget)
	if f.Changed("min-score") {
		s.MinScore = &f.minScore
	}
	if f.Changed("fail-on-weakened") {
		s.FailOnWeakened = f.given.FailOnWeakened
	}
	if f.Changed("ignore-failing") {
		s.IgnoreFailing = f.given.IgnoreFailing
	}
	if f.Changed("fail-on-catch") {
		s.FailOnCatch = f.given.FailOnCatch
	}
	if s.FailOnCatch = s.FailOnCatch && f.catches; !f.scores {
		s.MinScore, s.FailOnWeakened = nil, false
	}
	return s
}

func (f *scoreFlags) policy(jobs int) (sandbox.Policy, error) {
	// Workers seldom all run wild at once, so each may have more than its share of a small machine.
	const least, most = 2 << 30, 4 << 30
	total := sandbox.TotalMemory()
	policy := sandbox.Policy{Unconfined: f.noSandbox, Afresh: f.noCache, Memory: min(max(total/2/int64(jobs), least), most, total*3/4)}
	if f.memory != "" {
		const tooLittle = 64 << 20
		bytes, err := humanize.ParseBytes(f.memory)
		if policy.Memory = int64(bytes); err != nil || policy.Memory < tooLittle {
			return policy, problem.New("Give a size of 64MiB or more, such as 8GiB.", "--memory cannot be %q", f.memory)
		}
	}
	for _, folder := range f.allowWrite {
		absolute, err := filepath.Abs(folder)
		if err == nil {
			_, err = os.Stat(absolute)
		}
		if err != nil {
			return policy, problem.New("Make the folder first.", "--allow-write %s does not exist", folder)
		}
		policy.AllowWrite = append(policy.AllowWrite, absolute)
	}
	err := f.network.apply(&policy)
	return policy, err
}
