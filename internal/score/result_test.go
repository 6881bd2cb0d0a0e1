package score

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/simulated"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// riggedToBeRefused is a plan whose runner cannot be made.
func riggedToBeRefused(project, why string) *Plan {
	plan := inMemory(project)
	(&rigging{beforeRunner: func(lang.Targets) error { return problem.New("", "%s", why) }}).fit(plan)
	return plan
}

func TestRunReturnsTheFirstErrorWithWhatAnEarlierProjectGave(t *testing.T) {
	t.Parallel()
	result, err := runPlans(Options{}, planOnDisk(t, otherProject), riggedToBeRefused("mutant x", "first"), riggedToBeRefused("mutant y", "second"))
	expect(t, "error", err, "first")
	expect(t, "verdicts", verdictsOf(result), "c survived (never infects), x error (first), y error (second)")
	expect(t, "baseline", result.Baseline, "{1 0 false}")
}

func TestAShardsDutyAddsUpOverItsProjects(t *testing.T) {
	t.Parallel()
	first, second := planOnDisk(t, "mutant a\ntest one:\ntest off: skips"), planOnDisk(t, "mutant b\ntest two:\ntest off: skips")
	first.duty, second.duty = duty{0, 1}, duty{0, 1}
	result := must(runPlans(Options{WholeSuite: true}, first, second))
	expect(t, "duty and baseline", fmt.Sprint(*result.Duty, result.Baseline), "{2 2 true} {2 2 true}")
}

func TestOnlyAShardThatHasRunTestsHasADuty(t *testing.T) {
	asShard := func(p *Plan) { p.duty = duty{0, 1} }
	expect(t, "no shard", scenario{project: deskProject}.play(t).Duty, "<nil>")
	expect(t, "a part of the suite", scenario{project: deskProject + deskSlowRest, adjust: asShard}.play(t).Duty, "&{1 0 false}")
	expect(t, "no test", scenario{project: "test one:", adjust: asShard}.play(t).Duty, "<nil>")
}

func TestAGateRunsTheSuiteOfAProjectThatTheChangeTouches(t *testing.T) {
	for name, c := range map[string]struct {
		project, changed string
		runs             bool
	}{
		"nothing of it":         {"test one:", "", false},
		"a test":                {"test one:", "one", true},
		"code":                  {"# no mutant\ntest one:", "", true},
		"both":                  {"# no mutant\ntest one:", "one", true},
		"code that has no test": {"# no mutant", "", false},
	} {
		plan := inMemory(c.project, strings.Fields(c.changed)...)
		(&rigging{beforeRunner: riggedToFail[lang.Targets]}).fit(plan)
		_, err := runPlans(Options{WholeSuite: true}, plan)
		expect(t, name, err != nil, fmt.Sprint(c.runs))
	}
	sampledOut := riggedToBeRefused("mutant a", "it ran")
	sampledOut.Mutants = nil
	_, err := runPlans(Options{WholeSuite: true}, sampledOut)
	expect(t, "mutants that a sample left out", err, "it ran")

	result := must(runPlans(Options{WholeSuite: true}, planOnDisk(t, "syntax: doubtful, rejected")))
	expect(t, "code with no test, which does not parse", gapsOf(result.Gaps), "code.sim:1 broken: does not parse: bad syntax")
}

func TestNothingIsStartedAfterAnInterrupt(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	expect(t, "verdicts", verdictsOf(must(Run(ctx, []*Plan{riggedToBeRefused("mutant a", "it was started")}, ready(Options{})))), "a pending")
}

func TestARunHasAWorkerForEachJobOrMutantAndLeavesNone(t *testing.T) {
	t.Parallel()
	for jobs, want := range map[int]string{1: "1 1", 3: "2 2"} {
		plan, marks := planOnDisk(t, "mutant a\nmutant b\ntest one: kills a b"), make(chan string, jobs+1)
		// Another run may take a folder's place at once, so it is known by a mark.
		rig := &rigging{beforeWorker: func(box *sandbox.Box) error {
			mark := filepath.Join(box.Private, t.Name())
			marks <- mark
			return os.WriteFile(mark, nil, 0o600)
		}}
		rig.fit(plan)
		must(runPlans(Options{Jobs: jobs}, plan))
		expect(t, fmt.Sprint("made and closed for ", jobs), fmt.Sprint(rig.made.Load(), rig.closed.Load()), want)
		_, err := os.Stat(<-marks)
		expect(t, "the copy is gone", os.IsNotExist(err), "true")
	}
}

func TestTheSuiteIsLookedIntoOnlyIfNothingElseCallsForIt(t *testing.T) {
	const rest = "\nfile rest_test.sim\ntest rest:"
	checkRules(t, []rule{
		{name: "all is caught", project: deskProject + rest, changed: "one", want: "a killed by one", runs: runs{"survey the suite*": 2}},
		{name: "a gate", project: deskProject + rest, changed: "one", options: Options{WholeSuite: true}, want: "a killed by one", runs: runs{"survey the suite*": 1}},
		{name: "a mutant is left", project: deskProject + "mutant b" + rest, changed: "one", want: "a killed by one, b unreached", runs: runs{"survey the suite*": 1}},
		{name: "a near test fails", project: deskProject + "test bad: fails" + rest, changed: "one bad", want: "a killed by one", excused: "bad", runs: runs{"survey the suite*": 1}},
		{name: "groups", project: "suite: groups\n" + deskProject + rest, changed: "one", want: "a killed by one", runs: runs{"*rest*": 0}},
		{name: "no mutant parses", project: deskProject + "syntax: doubtful, rejected", changed: "one", want: "a invalid (its file does not parse)", runs: runs{"survey*": 0}},
	})
}

func TestExcusedTestsAreListedByName(t *testing.T) {
	expect(t, "excused", excusedIn(scenario{project: "mutant a\ntest z: fails\ntest ok:\ntest m: fails"}.play(t).Result), "m z")
}

func TestMutantsThatTheSameTestsReachShareTheirList(t *testing.T) {
	got := scenario{project: "mutant a\nmutant b\nmutant c\nmutant d\ntest one: executes a b\ntest two: executes c d"}.play(t).Verdicts
	expect(t, "tests", fmt.Sprint(namesOf(got[1].ReachedBy), namesOf(got[2].ReachedBy), namesOf(got[3].ReachedBy)), "[one] [two] [two]")
	expect(t, "shared", []bool{&got[0].ReachedBy[0] == &got[1].ReachedBy[0], &got[2].ReachedBy[0] == &got[3].ReachedBy[0]}, "[true true]")
}

func TestATestOfTheLastRunReachesAMutantUntilItOrTheWholeSuiteHasRunAgain(t *testing.T) {
	r := newRun(inMemory("mutant a"), Options{})
	named := func(name string) lang.Test { return lang.Test{Key: name, Name: name} }
	r.byID["a"].executedEarlierBy = r.testsOf([]lang.Test{named("again"), named("earlier")})
	r.record(lang.Observation{Test: named("again"), Duration: time.Millisecond})
	r.record(lang.Observation{Test: named("new"), Duration: time.Millisecond, Reach: lang.Reach{Executed: []string{"a"}}})
	for range 2 {
		result := r.result()
		expect(t, "after a part of the suite", fmt.Sprint(namesOf(result.Verdicts[0].ReachedBy), result.Baseline), "[new earlier] {2 0 false}")
	}
	r.whole = true
	expect(t, "after all of it", namesOf(r.result().Verdicts[0].ReachedBy), "[new]")
}

func TestAnIgnoredMutantStaysSoWhereThereAreNoTests(t *testing.T) {
	result := Untested([]*Plan{inMemory("mutant a\nmutant b: ignored")}, nil)
	expect(t, "verdicts", verdictsOf(result), "a unreached, b ignored (ignore comment)")
}

func TestTheCompilerIsAskedOnlyAboutFilesInDoubt(t *testing.T) {
	withGap := func(p *Plan) {
		p.Gaps = append(p.Gaps, lang.Gap{Path: simulated.SourceFile, Line: 9, Reason: lang.NoOperator})
	}
	for project, want := range map[string]string{
		"mutant a\nmutant b\ntest one: executes a":                 "0 code.sim:9: no operator applies",
		"mutant a\ntest one: rejects a":                            "0 code.sim:9: no operator applies",
		deskProject + "file other.sim\n# no mutant":                "0 code.sim:9: no operator applies",
		deskProject + "syntax: doubtful":                           "1 code.sim:2: syntax that diffcatch cannot read, code.sim:9: no operator applies",
		deskProject + "file other.sim\nsyntax: doubtful, rejected": "1 code.sim:9: no operator applies, other.sim:1 broken: does not parse: bad syntax",
	} {
		got := scenario{project: project, adjust: withGap}.play(t)
		expect(t, project, fmt.Sprintf("%d %s", got.count("compile*"), gapsOf(got.Gaps)), want)
	}
	noWorker := &rigging{beforeWorker: riggedToFail[*sandbox.Box]}
	expect(t, "with no worker", scenario{project: "syntax: doubtful", adjust: noWorker.fit}.play(t).err, errRigged.Error())
}

func TestTestsThatAllLackAPackageAreTheEnvironmentsFault(t *testing.T) {
	lacking, wrong := &test{message: "ModuleNotFoundError: No module named 'yaml'"}, &test{message: "Cannot find module './cart'"}
	kind, fix := blame([]*test{lacking, lacking}, "Make It pass.")
	expect(t, "all", fmt.Sprint(kind == problem.Environment, " ", fix), "true Install the package that is missing. If it is the project's own: make It pass.")
	kind, fix = blame([]*test{lacking, wrong}, "Make it pass.")
	expect(t, "some", fmt.Sprint(kind == problem.TestsFail, " ", fix), "true Make it pass.")
}

func TestATracedWorkerAnswersAsItsWorkerDoes(t *testing.T) {
	plan := inMemory("mutant a\nload: executes a\ntest one: kills a, unseen")
	languageOf(plan).Instant = true
	var lines []string
	plain := must(must(plan.Codebase.Runner(t.Context(), plan.Targets())).Worker(nil))
	worker := Traced(plain, 7, func(line string) { lines = append(lines, line) })
	answers := func() string {
		tests, inList := worker.List(t.Context(), nil)
		_, found, inSurvey := observe(t.Context(), worker, lang.Survey{})
		outcome, inRun := worker.Run(t.Context(), lang.Trial{Mutant: &plan.Mutants[0], Limit: func(string) time.Duration { return time.Hour }})
		return fmt.Sprint(namesOf(tests), found.Outside.Executed, outcome.Ending == lang.Red, []error{inList, inSurvey, inRun})
	}
	expect(t, "answers", answers(), "[one] [a] true [<nil> <nil> <nil>]")
	if last := lines[len(lines)-1]; !strings.HasPrefix(last, "worker 7 ") || !strings.HasSuffix(last, "red     the whole suite (swapped, unwatched) wrong value") {
		t.Errorf("the trial's line is %q", last)
	}
	languageOf(plan).Trouble = func() error { return errRigged }
	expect(t, "errors", answers(), "[] [] false [rigged to fail rigged to fail rigged to fail]")
}
