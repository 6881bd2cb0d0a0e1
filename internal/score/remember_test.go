package score

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/cache"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/simulated"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// killers reads like "[a:one:1ms]".
func (d *desk) killers() (all []string) {
	known := d.recall(&simulated.Language{}).recollection.Killers
	for _, id := range slices.Sorted(maps.Keys(known)) {
		all = append(all, fmt.Sprintf("%s:%s:%v", id, known[id].Test.Name, known[id].Took))
	}
	return all
}

func TestAKillerIsKeptUntilAnotherTakesItsPlace(t *testing.T) {
	atDesk(t, "mutant a\nmutant b\nmutant c\ntest one: kills a b, takes 2s"+deskSlowRest, func(d *desk) {
		d.cached()
		expect(t, "at first", d.killers(), "[a:one:2s b:one:2s]")
		d.add("file new_test.sim\ntest new: kills c")
		expect(t, "from the cache", d.cached(), "a b")
		expect(t, "after a run in which it did not run", d.killers(), "[a:one:2s b:one:2s c:new:1ms]")
		d.save(simulated.Files("mutant a\ntest two: kills a"))
		d.cached()
		expect(t, "after a run without its mutant", d.killers(), "[a:two:1ms b:one:2s c:new:1ms]")
	})
}

func TestTheKillersOfOtherMutantsAreDroppedOnceThereAreTooMany(t *testing.T) {
	atDesk(t, deskProject, func(d *desk) {
		d.meddle = func(r *run) {
			r.plan.recollection.Killers = make(map[string]killer, 20_000)
			for i := range 20_000 {
				r.plan.recollection.Killers[strconv.Itoa(i)] = killer{}
			}
		}
		d.cached()
		expect(t, "killers", len(d.killers()), "1")
	})
}

func TestARunThatKeepsNoVerdictsLeavesTheEarlierOnes(t *testing.T) {
	atDesk(t, "mutant a\nmutant b\ntest one: kills a, infects b", func(d *desk) {
		d.cached()
		d.OnlyKillers = true
		expect(t, "a run that has to run the tests", d.cached(), "")
		d.OnlyKillers = false
		expect(t, "the next", d.cached(), "a b")

		d.Terms, d.beforeTrial = "other", riggedToFail
		expect(t, "a run that fails", d.score(Options{}).err, errRigged.Error())
		d.Terms = ""
		expect(t, "the next", d.cached(), "a b")
	})
}

func TestNoVerdictIsKeptWhileAFileMayNotParse(t *testing.T) {
	for _, syntax := range []string{"doubtful", "rejected"} {
		atDesk(t, deskProject+"file other.sim\nmutant b\nsyntax: "+syntax, func(d *desk) {
			d.cached()
			expect(t, syntax, d.cached(), "")
		})
	}
}

func TestAMutantThatCouldNotBeJudgedIsTriedAgain(t *testing.T) {
	atDesk(t, "mutant a\nmutant b\ntest one: kills a b", func(d *desk) {
		d.meddle = func(r *run) { r.decide(r.byID["a"], Error, "the suite does not pass reliably") }
		d.cached()
		d.meddle = nil
		expect(t, "from the cache", d.cached(), "b")
	})
}

func TestACacheThatCannotBeWrittenIsOnlyTraced(t *testing.T) {
	atDesk(t, deskProject, func(d *desk) {
		file := filepath.Join(d.root, simulated.SourceFile)
		d.Store = cache.Open(file)
		d.cached()
		expect(t, "notes", d.notes, "[nothing is kept: mkdir "+file+": not a directory]")
		r := runInMemory(d.t.Context(), d.recall(&simulated.Language{}), Options{})
		must(0, r.judge(d.t.Context()))
		r.remember(true, &d.inputs)
		expect(t, "with no trace", verdictsOf(r.result()), "a killed by one")
	})
}

func TestRunKeepsTheVerdictsOnlyOfARunThatCameToItsEnd(t *testing.T) {
	t.Parallel()
	atDesk(t, "mutant a\nmutant b\ntest one: kills a, infects b", func(d *desk) {
		ctx, interrupt := context.WithCancel(d.t.Context())
		defer interrupt()
		score := func(ctx context.Context) (*Result, error) {
			d.made.Store(0)
			return Run(ctx, []*Plan{d.recall(&simulated.Language{})}, ready(Options{Jobs: 2}))
		}
		isKept := func() bool { return d.recall(&simulated.Language{}).lastRun() != nil }

		d.beforeTrial = riggedToFail
		_, err := score(ctx)
		expect(t, "after an error", fmt.Sprint(err, isKept()), errRigged.Error()+" false")
		d.beforeTrial = func(lang.Trial) error { interrupt(); return nil }
		must(score(ctx))
		expect(t, "after an interrupt", isKept(), "false")

		d.beforeTrial = nil
		must(score(d.t.Context()))
		expect(t, "workers of a cold run", d.made.Load(), "2")
		expect(t, "from the cache", cachedIn(must(score(d.t.Context()))), "a b")
		expect(t, "workers of a warm one", d.made.Load(), "0")
		d.add("test two: kills b")
		expect(t, "with a new test", cachedIn(must(score(d.t.Context()))), "a")
		expect(t, "workers for so little", d.made.Load(), "1")
	})
}

func (d *desk) memo(topic string) *Memo {
	plan := d.plan(&simulated.Language{})
	return OpenMemo(d.Cache, plan.Language, plan.Project, topic)
}

// recalled has the result, whether it was found, and whether tests were added.
func (d *desk) recalled(topic string) string {
	var result int
	found, added := d.memo(topic).Recall(&result)
	return fmt.Sprint(result, found, added)
}

func TestAMemoLastsWhileItsInputsDo(t *testing.T) {
	t.Parallel()
	atDesk(t, deskProject, func(d *desk) {
		expect(t, "at first", d.recalled("topic"), "0 false false")
		memo := d.memo("topic")
		scratch := must(sandbox.Open(memo.plan.Project.Snapshot, memo.Watching(sandbox.Policy{Unconfined: true})))
		box := must(scratch.NewBox())
		box.Depend(filepath.Join(d.root, "data"), filepath.Join(d.root, simulated.TestFile), d.root)
		box.Close()
		must(0, scratch.Close())
		expect(t, "hindrance", memo.Keep(7, []string{simulated.TestFile}), "")
		expect(t, "unchanged", d.recalled("topic"), "7 true false")
		d.add("test two:")
		expect(t, "with a new test", d.recalled("topic"), "7 true true")
		d.write("data", "")
		expect(t, "with other data", d.recalled("topic"), "0 false false")
	})
}

func TestEachTopicHasItsOwnMemo(t *testing.T) {
	atDesk(t, deskProject, func(d *desk) {
		d.memo("number").Keep(7, nil)
		d.memo("text").Keep("seven", nil)
		expect(t, "a number", d.recalled("number"), "7 true false")
		expect(t, "a result of another form", d.recalled("text"), "0 false false")
	})
}

func TestAMemoSaysWhyItKeepsNothing(t *testing.T) {
	atDesk(t, "mutant a", func(d *desk) {
		d.now = time.Unix(0, cache.StampOf(filepath.Join(d.root, simulated.SourceFile)).Changed)
		expect(t, "hindrance", d.memo("topic").Keep(7, nil), "this has just changed: code.sim")
		expect(t, "recalled", d.recalled("topic"), "0 false false")
	})
}

func TestWithoutACacheAMemoDoesNothing(t *testing.T) {
	for _, c := range []Cache{{}, {Store: cache.Open(t.TempDir()), OnlyKillers: true}} {
		plan := inMemory(deskProject)
		memo := OpenMemo(c, plan.Language, plan.Project, "topic")
		policy, hindrance := memo.Watching(sandbox.Policy{Memory: 9}), memo.Keep(7, nil)
		found, added := memo.Recall(new(int))
		expect(t, "policy, hindrance, found, added", fmt.Sprintf("%d %v %q %v %v", policy.Memory, policy.Inputs == nil, hindrance, found, added), `9 true "" false false`)
	}
}
