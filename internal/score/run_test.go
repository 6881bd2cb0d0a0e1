package score

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/shard"
)

const (
	testedProject = `file z.sim
		mutant a
		mutant b
		test one: kills a
		test off: skips
		test broken: fails`
	otherProject = `file b.sim
		mutant c
		syntax: doubtful
		test two: executes c`
	untestedProject = "file u.sim\nmutant u"
)

func TestRunJoinsTheResultsOfProjects(t *testing.T) {
	t.Parallel()
	result := must(runPlans(Options{}, planOnDisk(t, testedProject), planOnDisk(t, "file c.sim\nmutant d: ignored"), planOnDisk(t, otherProject)))
	expect(t, "verdicts", verdictsOf(result), "c survived (never infects), d ignored (ignore comment), a killed by one, b unreached")
	expect(t, "baseline", result.Baseline, "{2 1 true}")
	expect(t, "found, sources, gaps", []int{result.Found, len(result.Sources), len(result.Gaps)}, "[3 3 1]")
	expect(t, "excused", result.Excused, "[{broken it fails false}]")
}

func TestAProjectThatIsRefusedDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	plans := []*Plan{planOnDisk(t, untestedProject), planOnDisk(t, otherProject)}
	result, err := runPlans(Options{}, plans...)
	if !FoundNoTests(err) {
		t.Fatal(err)
	}
	expect(t, "verdicts", verdictsOf(result), "c survived (never infects), u error ("+err.Error()+")")
	expect(t, "baseline", result.Baseline, "{1 0 false}")
	expect(t, "taken as untested", verdictsOf(Untested(plans, result)), "u unreached, c survived (never infects)")

	if result, err = runPlans(Options{}, plans[0]); result != nil || !FoundNoTests(err) {
		t.Errorf("alone: got %v, %v", result, err)
	}
	expect(t, "alone, taken as untested", verdictsOf(Untested(plans[:1], nil)), "u unreached")
	expect(t, "abandoned", verdictsOf(Abandoned(plans, errors.New("why"))), "u error (why), c error (why)")
}

func TestOnlyAMissingSuiteCountsAsNoTests(t *testing.T) {
	for err, want := range map[error]bool{nil: false, errors.New("no test passes"): false, errors.New("vitest found no tests"): true} {
		if FoundNoTests(err) != want {
			t.Errorf("%v: want %v", err, want)
		}
	}
}

func TestWithNoMutantTestsRunOnlyForAGate(t *testing.T) {
	t.Parallel()
	const project = "mutant a: ignored\ntest one:"
	for _, c := range []struct {
		project string
		gate    bool
		want    string
	}{{project, false, "{0 0 false}"}, {project, true, "{1 0 true}"}, {"mutant a: ignored", true, "{0 0 false}"}} {
		expect(t, fmt.Sprint(c), must(runPlans(Options{WholeSuite: c.gate}, planOnDisk(t, c.project))).Baseline, c.want)
	}
	result := must(runPlans(Options{}, planOnDisk(t, "syntax: doubtful")))
	expect(t, "a file that may not parse", gapsOf(result.Gaps), "code.sim:1: syntax that diffcatch cannot read")
}

func TestAnInterruptedRunReturnsWhatItHas(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	first := planOnDisk(t, "mutant a\nmutant b\ntest one: kills a, infects b", "one")
	languageOf(first).Log = func(line string) {
		if strings.HasPrefix(line, "try b") {
			interrupt()
		}
	}
	result := must(Run(ctx, []*Plan{first, planOnDisk(t, "file z.sim\nmutant c\ntest two: kills c")}, ready(Options{})))
	expect(t, "verdicts", verdictsOf(result), "a killed by one, b pending, c pending")
	expect(t, "provisional", []bool{result.Verdicts[0].Provisional, result.Verdicts[1].Provisional, result.Verdicts[2].Provisional}, "[false true false]")
}

func TestARunStartsOverIfItsRunnerAsks(t *testing.T) {
	t.Parallel()
	plan, calls := planOnDisk(t, testedProject), 0
	languageOf(plan).Trouble = func() error {
		if calls++; calls == 3 {
			return lang.ErrStartOver
		}
		return nil
	}
	result := must(runPlans(Options{}, plan))
	expect(t, "verdicts", verdictsOf(result), "a killed by one, b unreached")
	expect(t, "baseline", result.Baseline, "{1 1 true}")
}

// Between them these projects take every way to a verdict.
var busyProjects = []string{
	`mutant a: skips-effect
	mutant b
	mutant c
	mutant d
	mutant e
	mutant f: skips-effect
	file unused.sim
	mutant g
	test own: kills a, taints b
	file rest_test.sim
	test slow: takes 500ms, notices b, kills f
	test shaky: flaky f
	test broken: fails
	test last: infects c d, hangs e`,
	`suite: groups
	mutant a
	mutant b
	mutant c
	test own: kills a
	file rest_test.sim
	test slow: takes 1s, taints b, infects c
	test last: takes 1s, notices b`,
	"mutant a\nsyntax: doubtful\ntest own: kills a",
}

func TestAWorkersErrorIsNeverTakenForAResult(t *testing.T) {
	errDisk := errors.New("the disk is full")
	for _, project := range busyProjects {
		for at, reached := int32(1), true; reached; at++ {
			var calls atomic.Int32
			s := scenario{project: project, changed: "own", trouble: func() error {
				if calls.Add(1) == at {
					return errDisk
				}
				return nil
			}}
			got := s.play(t)
			// A try that only repeats a failure is made again in full.
			if reached = calls.Load() >= at; !errors.Is(got.err, errDisk) && (got.err != nil || reached && !strings.Contains(project, "groups") || differences(s, got.Result) != nil) {
				t.Fatalf("an error in call %d:\n%s\n%v", at, project, got)
			}
		}
	}
}

func TestAResultTellsWhatRan(t *testing.T) {
	got := scenario{changed: "own", project: `mutant a
		mutant b
		mutant c
		load: taints b
		test own: kills a, notices b
		test other: executes a`}.play(t)
	var facts []string
	for _, v := range got.Verdicts {
		facts = append(facts, fmt.Sprint(v.Route, namesOf(v.ReachedBy), v.Evidence))
	}
	expect(t, "route, tests and evidence", facts, fmt.Sprintf("[%d [own other]wrong value %d []wrong value %d []%s]", InMemory, FromDisk, NotRun, neverRuns))

	for project, want := range map[string]string{
		"test own: kills a\ntest never:" + slowRest:                                    "{2 0 false}",
		"test own: kills a\ntest off: skips\nfile rest_test.sim\ntest rest:":           "{2 1 true}",
		"suite: groups\ntest own: kills a\ntest off: skips" + slowRest:                 "{1 1 false}",
		"suite: groups\ntest own: executes a" + slowRest:                               "{2 0 true}",
		"suite: groups\ntest own: executes a" + slowRest + "\nload: unrelated":         "{1 0 false}",
		"load: executes a\ntest own:\ntest next: takes 1m\ntest last: takes 1m, upset": "{3 0 true}",
	} {
		expect(t, project, scenario{project: "mutant a\n" + project, changed: "own"}.play(t).Baseline, want)
	}
}

func TestProgressShowsEachSurvivorOnceAndEarly(t *testing.T) {
	var f follower
	scenario{project: "mutant a\nmutant b\nmutant c\nmutant d\ntest own: executes a, infects b, kills c\ntest other:", changed: "own", Options: Options{Progress: &f}}.play(t)
	expect(t, "stages", strings.Join(f.stages, "; "), "Running the tests nearest the change; Running the whole suite; Confirming survivors")
	expect(t, "survivors", f.survivors, "[b a]")
	expect(t, "steps", []string{f.steps["Running the whole suite"], f.steps["Confirming survivors"]}, "[2/2 4/4]")
}

func TestATraceHasALineForEachStep(t *testing.T) {
	var lines []string
	trace := func(line string) { lines = append(lines, line) }
	scenario{project: "mutant a\ntest own: infects a\ntest two: takes 20ms, shares, kills a", changed: "own", Options: Options{Trace: trace}}.play(t)
	for _, want := range []string{
		`worker 1 +0 ms  list 2 tests \[code_test.sim\]`, `worker 1 +21 ms  survey 2 tests, with 0 branches`, `survey the whole suite`,
		`a +red +2 tests \(swapped, used something shared\) wrong value`, `control +green +two `,
	} {
		if text := strings.Join(lines, "\n"); !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
}

func TestShardsRunTheWholeSuiteBetweenThem(t *testing.T) {
	t.Parallel()
	plan := planOnDisk(t, "suite: groups\nmutant a\nfile far/code.sim\nmutant b\ntest one: kills a b\n"+numbered("file f%[1]d_test.sim\nload: unrelated\ntest t%[1]d:", 6))
	var duties *Baseline
	for index := 1; index <= 2; index++ {
		result := must(runPlans(Options{WholeSuite: true}, Share([]*Plan{plan}, shard.Shard{Index: index, Count: 2}, 0)...))
		if duties = duties.Join(result.Duty); len(result.Verdicts) != 1 || result.Found != 1 || result.Baseline.Passed == 7 {
			t.Errorf("shard %d: %s, %+v", index, verdictsOf(result), result.Baseline)
		}
	}
	expect(t, "duties", *duties, "{7 0 true}")
}

func TestStatusesThatMakeUpTheScore(t *testing.T) {
	var caught, missed []Status
	for _, status := range []Status{Killed, Timeout, Survived, Unreached, Invalid, Ignored, Error, Pending} {
		if status.Caught() {
			caught = append(caught, status)
		}
		if status.Missed() {
			missed = append(missed, status)
		}
	}
	expect(t, "caught and missed", [][]Status{caught, missed}, "[[killed timeout] [survived unreached]]")
}
