package score

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang/simulated"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

func TestABorrowedWorkerJudgesOnlyWhatItIsAsked(t *testing.T) {
	plan := inMemory("mutant a\nmutant b\nmutant c\nsyntax: doubtful, rejected\ntest one: kills a c, infects b")
	languageOf(plan).Instant = true
	rig := &rigging{}
	rig.fit(plan)
	runner := must(plan.Codebase.Runner(t.Context(), plan.Targets()))
	borrowed := Borrowed{Plan: plan, Runner: runner, Worker: must(runner.Worker(nil))}
	verdicts := must(borrowed.Judge(t.Context(), []string{"a", "b"}, Options{Progress: Unwatched}))
	expect(t, "verdicts", fmt.Sprint([]any{len(verdicts), verdicts[0].Status, verdicts[1].Status}), "[2 killed survived]")
	expect(t, "workers closed", rig.closed.Load(), "0")

	rig.beforeTrial = riggedToFail
	_, err := borrowed.Judge(t.Context(), []string{"a"}, ready(Options{}))
	expect(t, "a worker's error", err, errRigged.Error())
}

func TestABorrowedWorkerGetsHelpOnlyOnceItHasWorkedAsLongAsAStartTakes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		takes, ids string
		jobs       int
		want       string
	}{{"1ms", "a b", 2, "[]"}, {"2s", "a b", 3, "[1.5s]"}, {"2s", "a b", 1, "[]"}, {"2s", "a", 2, "[]"}} {
		synctest.Test(t, func(t *testing.T) {
			language := &simulated.Language{Files: simulated.Files("mutant a\nmutant b\ntest own: kills a b, takes " + c.takes)}
			plan, rig := planOf(language, "own"), &rigging{}
			rig.fit(plan)
			scratch := must(sandbox.Open(writeFiles(t, language.Files), sandbox.Policy{Unconfined: true}))
			runner := must(plan.Codebase.Runner(t.Context(), plan.Targets()))
			borrowed, started := Borrowed{plan, scratch, runner, must(runner.Worker(nil))}, time.Now()
			var helpers []time.Duration
			rig.beforeWorker = func(*sandbox.Box) error {
				helpers = append(helpers, time.Since(started))
				return nil
			}
			must(borrowed.Judge(t.Context(), strings.Fields(c.ids), ready(Options{Jobs: c.jobs})))
			must(0, scratch.Close())
			expect(t, fmt.Sprint(c), helpers, c.want)
			expect(t, "helpers closed", rig.closed.Load(), fmt.Sprint(len(helpers)))
		})
	}
}
