package score

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// onBench opens a bench on a fake clock, whose mutants go by ids in capitals, and gives it the log of its runs.
func onBench(t *testing.T, project string, jobs int, use func(b *Bench, log *played)) {
	t.Parallel()
	plan, log := planOnDisk(t, project), &played{Result: &Result{}}
	language := languageOf(plan)
	language.Instant, language.Log = false, func(line string) { log.runs = append(log.runs, line) }
	mutants := slices.Clone(plan.Mutants)
	for i := range mutants {
		mutants[i].ID = strings.ToUpper(mutants[i].ID)
	}
	slices.Reverse(mutants)
	synctest.Test(t, func(t *testing.T) {
		b := must(OpenBench(t.Context(), language, plan.Project, mutants, plan.Sources, ready(Options{Jobs: jobs})))
		use(b, log)
		if err := b.Close(); err != nil || t.Failed() {
			t.Error(err, log)
		}
	})
}

// surveyed does a task with a hand that has surveyed the tests of the default file.
func surveyed(t *testing.T, b *Bench, task func(ctx context.Context, h Hand, tests []lang.Test)) {
	err := b.Each(context.Background(), 1, func(ctx context.Context, h Hand, _ int) error {
		tests := must(h.List(ctx, []string{"code_test.sim"}))
		_, _, err := h.Survey(ctx, lang.Survey{Tests: tests})
		task(ctx, h, tests)
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

// findingsOf has a K for each entry that kills, and a U for each that is unsteady.
func findingsOf(findings []Finding) (text string) {
	for _, f := range findings {
		switch {
		case f.Kills:
			text += "K"
		case f.Unsteady:
			text += "U" + f.Message
		default:
			text += "-"
		}
	}
	return text
}

func TestABenchFindsEveryEntryThatKills(t *testing.T) {
	const project = `mutant a
		mutant b
		mutant c
		mutant d: invalid
		mutant e: unbuildable
		mutant f
		mutant g
		load: kills g
		test one: kills a, hangs b c
		test two: infects a, kills b, hangs c
		test three: kills a, hangs c
		test four: fails; after three: kills a, infects f`
	onBench(t, project, 1, func(b *Bench, log *played) {
		surveyed(t, b, func(ctx context.Context, h Hand, tests []lang.Test) {
			each := slices.Collect(slices.Chunk(tests, 1))
			for _, c := range []struct{ id, want string }{{"A", "K-KU"}, {"B", "-K--"}, {"C", "K---"}, {"D", "----"}, {"E", "----"}, {"F", "----"}, {"G", "KKKU"}} {
				expect(t, c.id, findingsOf(must(h.Try(ctx, c.id, each))), c.want)
			}
			expect(t, "tries of what does not compile, and of a third test that hangs", []int{log.count("try d*"), log.count("try c: three*")}, "[0 0]")
			log.runs = nil
			expect(t, "rows that count as one", findingsOf(must(h.Try(ctx, "A", [][]lang.Test{tests[:3]}))), "K")
			expect(t, "their runs", log.runs, "[try a: one]")
		})
	})
}

func TestABenchHoldsEntriesToAScoresStandardOfProof(t *testing.T) {
	const project = `mutant a
		test shaky: kills a, flaky ppppf
		test varying: kills a, varies`
	onBench(t, project, 1, func(b *Bench, log *played) {
		surveyed(t, b, func(ctx context.Context, h Hand, tests []lang.Test) {
			expect(t, "findings", findingsOf(must(h.Try(ctx, "A", [][]lang.Test{tests[:1], tests[1:]}))), "Ubad luckK")
			expect(t, "controls, besides the survey", log.count("control: varying"), "5")
		})
	})
}

func TestABenchRunsTheSuiteInOrder(t *testing.T) {
	const project = `mutant a
		mutant b
		test writer: taints a, infects b
		test reader: notices a, executes b
		test broken: fails`
	onBench(t, project, 1, func(b *Bench, _ *played) {
		surveyed(t, b, func(ctx context.Context, h Hand, tests []lang.Test) {
			expect(t, "passes", []bool{
				must(h.PassesInOrder(ctx, "B", nil, nil)), must(h.PassesInOrder(ctx, "B", nil, tests[2:])), must(h.PassesInOrder(ctx, "A", nil, tests[2:])),
			}, "[false true false]")

			fails := map[string]bool{}
			replay := b.Replay(tests[:2], []string{"A", "B"}, func(id string, failed bool) { fails[id] = failed })
			seen, _, err := h.Survey(ctx, lang.Survey{Branches: []lang.Branch{replay}})
			expect(t, "replays", fmt.Sprint(fails, err), "map[A:true B:false] <nil>")
			expect(t, "reach, by the caller's ids", seen[0].Reach, "{[A B] [A B] []}")
		})
	})
}

func TestABenchSharesOutTasksAndKeepsServersApart(t *testing.T) {
	onBench(t, "mutant a\ntest plain:\ntest served: shares, takes 1s", 2, func(b *Bench, log *played) {
		var all []lang.Test
		must(0, b.Each(context.Background(), 1, func(ctx context.Context, h Hand, _ int) (err error) {
			all = must(h.List(ctx, nil))
			_, _, err = h.Survey(ctx, lang.Survey{Tests: all[:1]})
			return err
		}))
		var done [4]atomic.Int32
		must(0, b.Each(context.Background(), len(done), func(ctx context.Context, h Hand, i int) error {
			seen, _, err := h.Survey(ctx, lang.Survey{Tests: all[1:]})
			if seen[0].Result == lang.Passed {
				done[i].Add(1)
			}
			return err
		}))
		for i := range done {
			expect(t, fmt.Sprint("passes of task ", i), done[i].Load(), "1")
		}
		expect(t, "collisions before the server was known", log.count("collision*"), "1")

		errTask := errors.New("the task has failed")
		expect(t, "a task's error", b.Each(context.Background(), 3, func(context.Context, Hand, int) error { return errTask }), errTask.Error())
		must(0, b.Elsewhere(context.Background(), 2, func(_ context.Context, h Hand) error {
			expect(t, "the variant of another copy", h.box.Variant, "2")
			return nil
		}))
	})
}
