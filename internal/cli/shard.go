package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/score"
)

// validateShard refuses what cannot be divided.
func (f *scoreFlags) validateShard() error {
	switch {
	case !f.shard.IsSet():
	case f.suggest.wanted || f.suggest.apply:
		return problem.New("Leave it out. To get tests for the bugs that the merged report lists, run `diffcatch --suggest` on their files.",
			"--shard does not go with --suggest or --apply, since new tests have to be verified together")
	case len(f.suggest.models.concerns) > 0:
		return problem.New("Give --concern to a run of its own.", "--shard does not go with --concern, since a model would give each shard other bugs")
	}
	return nil
}

// describeShard records what has to be the same in all shards, before any test runs.
func (run *run) describeShard(ctx context.Context) (*report.Shard, error) {
	s, settings := run.subject, run.settings
	described := &report.Shard{Shard: run.flags.shard, Mutants: []string{}, Run: report.Run{
		Version: version(), Uncommitted: map[string]string{}, Options: run.optionsOfResult(),
		Gates: report.Gates{
			MinScore: settings.MinScore, FailOnWeakened: settings.FailOnWeakened, FailOnCatch: settings.FailOnCatch,
			IgnoreFailing: settings.IgnoreFailing, Questions: settings.Questions,
		},
	}}
	head, err := s.snapshot.Parent(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	// Any other untracked file may be a log, or the report of another shard.
	revisions, err := s.snapshot.Revisions(ctx, head, func(name string) bool {
		return slices.Contains(run.app.extensions(), path.Ext(name)) || path.Base(name) == config.FileName || name == assess.AnswersFile
	})
	for _, revision := range revisions {
		described.Uncommitted[revision.Path] = fmt.Sprintf("sha256 %.6x", sha256.Sum256(revision.After))
		if revision.After == nil {
			described.Uncommitted[revision.Path] = "deleted"
		}
	}
	return described, err
}

const wholeFiles = "whether whole files are judged"

// optionsOfResult leaves out those that only suit a run to its machine, and the budgets, so that one shard can be run again
// with more time.
func (run *run) optionsOfResult() map[string]string {
	s := run.subject
	options := map[string]string{"the paths": strings.Join(slices.Sorted(slices.Values(s.paths)), " "), "the project's folder": s.home}
	if s.whole {
		options[wholeFiles] = "yes"
	}
	const names = "test-command pytest max-mutants ignore-failing no-select min-score fail-on-weakened " +
		"fail-on-catch order questions workflow seed model judge title summary"
	for name := range strings.FieldsSeq(names) {
		if flag := run.flags.Lookup(name); flag != nil && flag.Changed {
			// Each machine may have the repository in another place.
			options["--"+name] = strings.ReplaceAll(flag.Value.String(), s.snapshot.Root, ".")
		}
	}
	return options
}

// takeShare leaves a scoring with the mutants of its shard. The first shard also has the runs for weakened tests.
func (s *scoring) takeShare() {
	s.shard.Mutants = score.IDs(s.plans)
	for _, p := range s.plans {
		s.shard.Found += p.Found
	}
	s.plans = score.Share(s.plans, s.flags.shard, s.awaitTestChanges().ExpectedCost())
}
