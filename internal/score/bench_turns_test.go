package score

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/simulated"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// riggedBench is one hand of a bench, with no copy, on a fake clock.
type riggedBench struct {
	Hand
	rigging
	log      played
	ctx      context.Context
	language *simulated.Language
	// tests has the project's tests and groups by name.
	tests map[string]lang.Test
}

func onRiggedBench(t *testing.T, project string, use func(b *riggedBench)) {
	synctest.Test(t, func(t *testing.T) {
		b := &riggedBench{ctx: t.Context(), tests: map[string]lang.Test{}}
		b.language = &simulated.Language{Files: simulated.Files(project), Log: func(line string) { b.log.runs = append(b.log.runs, line) }}
		plan := planOf(b.language)
		mutants := slices.Clone(plan.Mutants)
		for i := range mutants {
			mutants[i].ID = strings.ToUpper(mutants[i].ID)
		}
		bench := must(OpenBench(b.ctx, riggedLanguage{b.language, &b.rigging}, plan.Project, mutants, plan.Sources, ready(Options{Jobs: 3})))
		b.Hand = Hand{bench, must(bench.runner.Worker(nil)), &sandbox.Box{}}
		for _, test := range must(b.List(b.ctx, plan.testFiles())) {
			b.tests[test.Name], b.tests[test.Group] = test, groupOf(test)
		}
		use(b)
	})
}

func (b *riggedBench) named(names string) (tests []lang.Test) {
	for name := range strings.FieldsSeq(names) {
		tests = append(tests, b.tests[name])
	}
	return tests
}

func (b *riggedBench) survey(names string) error {
	_, _, err := b.Survey(b.ctx, lang.Survey{Tests: b.named(names)})
	return err
}

// try takes entries as "one two, three", and starts the log anew.
func (b *riggedBench) try(id, entries string) (string, error) {
	var all [][]lang.Test
	for entry := range strings.SplitSeq(entries, ",") {
		all = append(all, b.named(entry))
	}
	b.log.runs = nil
	findings, err := b.Try(b.ctx, id, all)
	return findingsOf(findings), err
}

// turn tells which other runs could start now.
func (b *riggedBench) turn() string {
	for _, other := range []struct {
		weight int64
		name   string
	}{{wholeTurn, "free"}, {1, "beside"}} {
		if turn := b.bench.run.crew.turn; turn.TryAcquire(other.weight) {
			turn.Release(other.weight)
			return other.name
		}
	}
	return "alone"
}

func TestABenchSurveysAloneWhatMayHaveCollided(t *testing.T) {
	const project = "mutant a\ntest plain:\ntest bad: fails\ntest spawns: unseen\ntest both: unseen, fails\ntest served: shares"
	for _, c := range []struct {
		name, earlier, tests string
		found                lang.Surveyed
		err                  error
		want                 string
	}{
		{name: "the first of all", tests: "both", want: "[alone]"},
		{name: "a later one", earlier: "plain", tests: "plain spawns", want: "[beside]"},
		{name: "a test that is known to use a server", earlier: "served", tests: "served", want: "[alone]"},
		{name: "a failure that touched nothing", earlier: "plain", tests: "bad", want: "[beside]"},
		{name: "one that started a program", earlier: "plain", tests: "both", want: "[beside alone]"},
		{name: "one whose run did", earlier: "plain", tests: "bad", found: lang.Surveyed{Contact: lang.Unseen}, want: "[beside alone]"},
		{name: "one whose loading did", earlier: "plain", tests: "bad", found: lang.Surveyed{Loading: lang.Unseen}, want: "[beside alone]"},
		{name: "an error", earlier: "plain", tests: "both", err: errRigged, want: "[beside]"},
	} {
		onRiggedBench(t, project, func(b *riggedBench) {
			if c.earlier != "" {
				must(0, b.survey(c.earlier))
			}
			var turns []string
			b.afterSurvey = func(survey lang.Survey, found *lang.Surveyed) error {
				expect(t, "jobs", survey.Jobs, "3")
				turns, *found = append(turns, b.turn()), c.found
				return c.err
			}
			expect(t, c.name+": error", b.survey(c.tests), fmt.Sprint(c.err))
			expect(t, c.name, turns, c.want)
			expect(t, c.name+": afterwards", b.turn(), "free")
		})
	}
}

func TestABenchsTrialsTakeTheTurnsThatItsSurveysCallFor(t *testing.T) {
	for project, want := range map[string]string{
		"test one:\ntest other:":               "[free free]",
		"test one:\ntest other: shares":        "[free alone]",
		"test one: unseen\ntest other:":        "[beside beside]",
		"load: shares\ntest one:\ntest other:": "[alone alone]",
	} {
		onRiggedBench(t, "mutant a\n"+project, func(b *riggedBench) {
			must(0, b.survey("one other"))
			var turns []string
			b.beforeTrial = func(lang.Trial) error { turns = append(turns, b.turn()); return nil }
			must(b.try("A", "one"))
			must(b.PassesInOrder(b.ctx, "A", nil, nil))
			expect(t, project, turns, want)
			expect(t, "afterwards", b.turn(), "free")
		})
	}
}

func TestABenchTellsOfReachByTheCallersIDs(t *testing.T) {
	onRiggedBench(t, "mutant a\nmutant b\nmutant c\nload: executes a, infects b, reads c\ntest one: reads a", func(b *riggedBench) {
		seen, found, err := b.Survey(b.ctx, lang.Survey{})
		expect(t, "in the test and outside it", fmt.Sprint(seen[0].Reach, found.Outside, err), "{[] [] [A]} {[A B] [B] [C]} <nil>")
	})
}

func TestABenchTriesOneFileOrGroupAtATime(t *testing.T) {
	const project = "mutant a\ntest one:\ntest two:\nfile x_test.sim\ntest three:\ntest four:"
	onRiggedBench(t, project, func(b *riggedBench) {
		must(0, b.survey(""))
		must(b.try("A", "one, three, two, four"))
		expect(t, "files", b.log.runs, "[try a: one two try a: three four]")
	})
	onRiggedBench(t, project, func(b *riggedBench) {
		other := b.tests["two"]
		other.Group = "another package"
		b.tests["two"] = other
		must(b.try("A", "one, two"))
		expect(t, "groups in one file", b.log.runs, "[try a: one try a: two]")
	})
}

func TestABenchRunsAKillerAgainOnlyIfOthersRanWithIt(t *testing.T) {
	onRiggedBench(t, "mutant a\nmutant b\nload: kills b\ntest one:\ntest two: kills a\ntest three:", func(b *riggedBench) {
		must(0, b.survey(""))
		expect(t, "findings", must(b.try("A", "one, two, three")), "-K-")
		expect(t, "runs", b.log.runs, "[try a: one two try a: two control: two try a: three]")
		expect(t, "a failure to load", must(b.try("B", "one, three")), "KK")
	})
}

func TestABenchWaitsOutALimitOnlyIfItMust(t *testing.T) {
	const tests = "test one: hangs a\ntest row: hangs a\ntest two: kills a"
	for _, c := range []struct {
		name, project, entries, want string
		took                         time.Duration
	}{
		{"another entry fails outright", "mutant a\n" + tests, "one row, two", "-K", time.Second},
		{"none does", "mutant a\n" + tests, "one row", "K", 6 * time.Second},
		{"the loop is known to be endless", "mutant a: spins\n" + tests, "one", "K", 0},
		{"a group has the full limit at once", "suite: groups\nmutant a\n" + tests, "code_test.sim", "K", 5 * time.Second},
		{"slow loading adds to it", "mutant a\nload: takes 200ms\n" + tests, "one", "K", 7 * time.Second},
	} {
		onRiggedBench(t, c.project, func(b *riggedBench) {
			must(0, b.survey(""))
			started := time.Now()
			expect(t, c.name, must(b.try("A", c.entries)), c.want)
			expect(t, c.name+": time", time.Since(started).Truncate(time.Second), c.took.String())
		})
	}
}

func TestAnUnsteadyRowEndsTheWorkOnItsEntry(t *testing.T) {
	onRiggedBench(t, "mutant a\ntest zero:\ntest needy: fails; after zero:\ntest row: kills a", func(b *riggedBench) {
		must(0, b.survey(""))
		expect(t, "findings", must(b.try("A", "needy row")), "U")
		expect(t, "tries of the next row", b.log.count("*row*"), "0")
	})
}

func TestABenchStopsAtAWorkersError(t *testing.T) {
	const project = "mutant a\ntest slow: hangs a\ntest one: kills a\ntest two:"
	for _, entries := range []string{"slow, one, two", "slow"} {
		for at, reached := 1, true; reached; at++ {
			onRiggedBench(t, project, func(b *riggedBench) {
				must(0, b.survey(""))
				calls := 0
				b.language.Trouble = func() error {
					if calls++; calls == at {
						return errRigged
					}
					return nil
				}
				_, err := b.try("A", entries)
				if reached = calls >= at; reached != (err != nil) || calls > at {
					t.Errorf("%s, an error in call %d of %d: got %v", entries, at, calls, err)
				}
			})
		}
	}
	onRiggedBench(t, project, func(b *riggedBench) {
		b.language.Trouble = func() error { return errRigged }
		_, inList := b.List(b.ctx, nil)
		_, inOrder := b.PassesInOrder(b.ctx, "A", nil, nil)
		expect(t, "in a list, and in order", []error{inList, inOrder}, "[rigged to fail rigged to fail]")
	})
}

func TestABenchRunsOnlyTheGroupsThatItIsGiven(t *testing.T) {
	onRiggedBench(t, "suite: groups\nmutant a\ntest one:\nfile x_test.sim\ntest two: kills a", func(b *riggedBench) {
		expect(t, "passes", must(b.PassesInOrder(b.ctx, "A", b.named(simulated.TestFile), nil)), "true")
	})
}

func TestAReplayDoesNotMindWhatAMutantLeavesBehind(t *testing.T) {
	onRiggedBench(t, "mutant a\ntest one: taints a", func(b *riggedBench) {
		fails := map[string]bool{}
		replay := b.bench.Replay(b.named("one"), []string{"A"}, func(id string, failed bool) { fails[id] = failed })
		_, _, err := b.Survey(b.ctx, lang.Survey{Branches: []lang.Branch{replay}})
		expect(t, "replays", fmt.Sprint(fails, err), "map[A:false] <nil>")
	})
}

func TestABenchScansOnlyTheLinesOfItsMutants(t *testing.T) {
	plan := inMemory("mutant a\nmutant skipped\nmutant b\nfile z.sim\nmutant c")
	unknown := plan.Mutants[2]
	unknown.ID, unknown.Replacement = "written", "by a model"
	mutants := []mutant.Mutant{plan.Mutants[3], plan.Mutants[2], unknown, plan.Mutants[0]}
	var scanned, targets []string
	rig := &rigging{
		beforeScan: func(files []lang.Changed) error {
			for _, file := range files {
				scanned = append(scanned, fmt.Sprint(file.Path, file.Lines.Numbers, len(file.Source)))
			}
			return nil
		},
		beforeRunner: func(all lang.Targets) error {
			for _, target := range all {
				targets = append(targets, fmt.Sprint(lang.Targets{target}.IDs(), len(target.Source)))
			}
			return nil
		},
	}
	open := func() (*Bench, error) {
		return OpenBench(t.Context(), riggedLanguage{plan.Language, rig}, plan.Project, mutants, plan.Sources, Options{Sandbox: sandbox.Policy{Unconfined: true}})
	}
	expect(t, "workers, with no jobs given", len(must(open()).run.crew.hands), "1")
	expect(t, "scanned", scanned, "[code.sim[1 3] 33 z.sim[1] 9]")
	expect(t, "targets", targets, "[[a b written] 33 [c] 9]")

	for _, rig = range []*rigging{{beforeScan: riggedToFail[[]lang.Changed]}, {beforeRunner: riggedToFail[lang.Targets]}} {
		bench, err := open()
		expect(t, "a bench that cannot be opened", fmt.Sprint(bench == nil, err), "true "+errRigged.Error())
	}
}

func TestABenchDoesEachTaskOnceAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	plan, rig := planOnDisk(t, deskProject), &rigging{}
	var lines []string
	synctest.Test(t, func(t *testing.T) {
		options := ready(Options{Jobs: 2, Trace: func(line string) { lines = append(lines, line) }})
		b := must(OpenBench(t.Context(), riggedLanguage{plan.Language, rig}, plan.Project, plan.Mutants, plan.Sources, options))
		must(0, b.Each(t.Context(), 1, func(context.Context, Hand, int) error { return nil }))
		expect(t, "the worker of a lone task", fmt.Sprint(rig.made.Load(), b.run.crew.hands[0].worker != nil), "1 true")

		var boxes [5]*sandbox.Box
		started := time.Now()
		must(0, b.Each(t.Context(), len(boxes), func(_ context.Context, h Hand, i int) error {
			boxes[i] = h.box
			time.Sleep(time.Second)
			return nil
		}))
		expect(t, "time, and whether a task was left out", fmt.Sprint(time.Since(started), slices.Contains(boxes[:], nil)), "3s false")

		err := b.Elsewhere(t.Context(), 2, func(ctx context.Context, h Hand) error {
			must(h.List(ctx, nil))
			return errRigged
		})
		expect(t, "elsewhere: error, workers closed, trace", fmt.Sprint(err, rig.closed.Load(), strings.Fields(lines[0])[:2]), errRigged.Error()+" 1 [worker -2]")

		// Another run may take the folder's place at once.
		mark := filepath.Join(boxes[0].Private, t.Name())
		must(0, os.WriteFile(mark, nil, 0o600))
		must(0, b.Close())
		_, err = os.Stat(mark)
		expect(t, "workers closed, copy gone", fmt.Sprint(rig.closed.Load(), os.IsNotExist(err)), "3 true")
	})
}

func TestABenchTellsOnlyOfWhatTheGuardDidInTheLatestRun(t *testing.T) {
	t.Parallel()
	snapshot := writeFiles(t, simulated.Files(deskProject))
	onRiggedBench(t, deskProject, func(b *riggedBench) {
		scratch := must(sandbox.Open(snapshot, sandbox.Policy{Unconfined: true}))
		b.box = must(scratch.NewBox())
		// guard leaves the notes that a supervisor would, in the places that sandbox/contact.go gives them.
		guard := func() error {
			notes := make([]byte, 512)
			copy(notes[2:], "a server")
			copy(notes[258:], "a file")
			return os.WriteFile(filepath.Join(b.box.Private, "..", "contact"), notes, 0o600)
		}
		must(0, guard())
		must(0, b.survey("one"))
		expect(t, "before a survey", b.Refused()+b.Written(), "")
		b.afterSurvey = func(lang.Survey, *lang.Surveyed) error { return guard() }
		must(0, b.survey("one"))
		expect(t, "during one", b.Refused()+", "+b.Written(), "a server, a file")

		must(0, guard())
		expect(t, "a kill after a refusal", must(b.try("A", "one")), "K")
		b.beforeTrial = func(lang.Trial) error { return guard() }
		expect(t, "a kill that may be the guard's", must(b.try("A", "one")), "-")
		b.box.Close()
		must(0, scratch.Close())
	})
}
