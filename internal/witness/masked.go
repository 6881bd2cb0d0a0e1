package witness

import (
	"context"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/score"
)

// A kill is proved on one test alone. In its place in the suite that test may miss the mutant, because of what earlier
// tests have left behind. A score looks for the same signs of that.

// replays has the suite try each kill as it comes to the test, for the price of a fork.
func (run *suiteRun) replays(bench *score.Bench, order []lang.Test, files []*file) (branches []lang.Branch) {
	settle := func(id string, fails bool) { run.replayed[id] = run.replayed[id] || fails }
	for _, f := range files {
		for _, t := range f.Tests {
			first := slices.IndexFunc(order, func(row lang.Test) bool { return nameOf(row) == t.Name })
			if first < 0 || len(t.Kills) == 0 {
				continue
			}
			end := first + 1
			for end < len(order) && nameOf(order[end]) == t.Name {
				end++
			}
			branches = append(branches, bench.Replay(order[first:end], t.Kills, settle))
		}
	}
	return branches
}

// takesSameWay reports whether a test ran the same changed code in the suite as alone, and the mutant made a difference by then.
func (run *suiteRun) takesSameWay(t Test, id string) bool {
	own, soFar, ran := lang.Reach{}, run.outside, false
	for _, o := range run.seen {
		mine := nameOf(o.Test) == t.Name
		if ran && !mine {
			break
		} else if mine {
			own.Add(o.Reach)
		}
		soFar.Add(o.Reach)
		ran = mine
	}
	within := func(ids, all []string) bool {
		return !slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(all, id) })
	}
	return ran && slices.Contains(soFar.Infected, id) && (t.executes == nil || within(own.Executed, t.executes) && within(t.executes, own.Executed))
}

// confirmKills runs the suite with each mutant whose kill is in doubt, and with the others as far as that costs little.
func (s *suite) confirmKills(ctx context.Context, bench *score.Bench, run *suiteRun, files []*file) error {
	var tests []*Test
	for _, f := range files {
		for i := range f.Tests {
			tests = append(tests, &f.Tests[i])
		}
	}
	var due []string
	left := time.Duration(max(1, s.Jobs)) * max(time.Second, run.took/4)
	for _, m := range s.Mutants {
		killers := slices.DeleteFunc(slices.Clone(tests), func(t *Test) bool { return !slices.Contains(t.Kills, m.ID) })
		fails, replayed := run.replayed[m.ID]
		switch {
		case len(killers) == 0 || fails || killers[0].Whole:
		case replayed || !slices.ContainsFunc(killers, func(t *Test) bool { return run.takesSameWay(*t, m.ID) }):
			due = append(due, m.ID)
		case m.SkipsEffect && run.took <= left:
			due, left = append(due, m.ID), left-run.took
		}
	}
	var excused []lang.Test
	for _, o := range run.seen {
		if o.Result == lang.Failed {
			excused = append(excused, o.Test)
		}
	}
	masked := make([]bool, len(due))
	err := bench.Each(ctx, len(due), func(ctx context.Context, h score.Hand, i int) (err error) {
		masked[i], err = h.PassesInOrder(ctx, due[i], run.groups, excused)
		return err
	})
	for _, t := range tests {
		had := len(t.Kills)
		t.Kills = slices.DeleteFunc(slices.Clone(t.Kills), func(id string) bool { return slices.Contains(due, id) && masked[slices.Index(due, id)] })
		if had > 0 && len(t.Kills) == 0 {
			t.Rejected = KillsNothing
		}
	}
	return err
}
