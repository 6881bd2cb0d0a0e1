package score

import (
	"errors"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/problem"
)

func TestTestsThatFailWithoutAMutant(t *testing.T) {
	checkRules(t, []rule{
		{
			name: "one that is far from the change is run once more, and excused",
			project: `mutant a
				test broken: fails
				test one: taints a`,
			want: "a survived (suite)", excused: "broken", runs: runs{"survey plain: broken": 1, "survey the suite plain*": 0},
		},
		{
			name: "one that reaches it can be ignored on request, and then kills nothing",
			project: `mutant a
				test broken: fails, kills a
				test one:`,
			options: Options{IgnoreFailing: true}, want: "a survived (suite)", excused: "broken", runs: runs{"survey plain: broken": 4, "try a: broken": 0},
		},
		{
			name: "one that also passes is flaky, and no reason to refuse",
			project: `mutant a
				file rest_test.sim
				test shaky: flaky ffp, executes a
				test one:`,
			want: "a survived (never infects)", excused: "shaky~", runs: runs{"survey plain: shaky": 2},
		},
		{
			name: "so is one that failed only that once",
			project: `mutant a
				file rest_test.sim
				test shaky: flaky f, executes a
				test one:`,
			want: "a survived (never infects)", excused: "shaky~", runs: runs{"survey the suite plain*": 1},
		},
		{
			name: "and one that fails only in the run that checks on another",
			project: `mutant a
				file rest_test.sim
				test shaky: flaky f
				test late: flaky pf, executes a
				test one:`,
			want: "a survived (never infects)", excused: "late~ shaky~",
		},
		{
			name: "one that an earlier test breaks is broken",
			project: `mutant a
				test polluter: executes a
				test victim: ; after polluter: fails`,
			want: "a survived (never infects)", excused: "victim",
		},
		{
			name: "if probes upset a test, the survey is dropped and each survivor gets the suite",
			project: `mutant a
				mutant b
				mutant c
				test touchy: upset, kills a
				test one: executes b`,
			want: "a killed by touchy, b survived (suite), c survived (suite)", runs: runs{"try * on the suite*": 3},
		},
		{
			name: "likewise if they crash the runner",
			project: `mutant a
				mutant b
				load: upset
				test one: kills a
				test broken: fails`,
			want: "a killed by one, b survived (suite)", excused: "broken",
		},
		{
			name: "and in a suite of groups",
			project: `suite: groups
				mutant a
				mutant b
				test touchy: upset, kills a`,
			want: "a killed by touchy, b survived (suite)",
		},
		{
			name: "an excused test that hangs with the mutant is left out",
			project: `mutant a
				test broken: fails, hangs a
				test one:`,
			options: Options{IgnoreFailing: true}, want: "a survived (suite)", excused: "broken", runs: runs{"try a on the suite: one": 1},
		},
		{
			name: "one that does not is run for the state that it leaves",
			project: `mutant a
				test broken: fails, taints a
				test one: notices a`,
			options: Options{IgnoreFailing: true}, want: "a killed by one", excused: "broken",
		},
		{
			name: "a test that turns out flaky while a survivor is confirmed is excused",
			project: `mutant a
				file rest_test.sim
				test one: taints a
				test shaky: flaky pfppf`,
			want: "a survived (suite)", excused: "shaky~", runs: runs{"control on the suite*": 0},
		},
		{
			name: "a suite that fails in every later run gives no verdict, even from fresh processes",
			project: `mutant a
				file rest_test.sim
				test one: taints a
				test worn: flaky p` + strings.Repeat("f", 60),
			want: "a error (the suite does not pass reliably, even without the mutant)", runs: runs{"try a on the suite: *": 2, "try a on the suite fresh*": 2},
		},
	})
}

func TestRefusals(t *testing.T) {
	const reaches = "a test that reaches the change already fails"
	for _, c := range []struct{ name, project, cause, detail, fix string }{
		{"a failing test runs the change", "test ok:\ntest bad: fails no such row, executes a", reaches, "bad: no such row", "--ignore-failing"},
		{"it fails in a changed file", "test ok:\ntest bad: fails at code.sim:3", reaches, "bad: at code.sim:3", "--ignore-failing"},
		{"its group does", "suite: groups\ntest ok:\nfile x_test.sim\nload: fails no module, executes a\ntest x:", reaches, "x_test.sim: no module", ""},
		{"the sandbox may be why", "test ok:\ntest bad: fails Permission denied, executes a", reaches, "bad: Permission denied", "--allow-write"},
		{
			"many do", "test ok:\n" + numbered("test t%d: fails, executes a", 7), reaches,
			"t0: it fails\nt1: it fails\nt2: it fails\nt3: it fails\nt4: it fails\nand 2 more", "",
		},
		{"no test passes", "test off: skips\ntest bad: fails", "no test passes", "bad: it fails", "Make the tests pass"},
		{"every test is skipped", "test off: skips needs a GPU", "every test was skipped", "off: needs a GPU", "Install or set"},
		{"every test in every group is", "suite: groups\ntest off: skips needs a GPU", "every test was skipped", "off: needs a GPU", ""},
		{"there is no test", "", "no tests were found in /nowhere", "", "--test-command"},
		{"a group has no test", "suite: groups\nload:", "no tests were found", "", ""},
		{"the runner crashes", "test ok:\ntest bad: crashes", "the tests could not be run, even without a mutant", "the runner gave up in bad", "--test-command"},
		{"the tests load an installed copy", "suite: bypassed\ntest ok:", "the tests do not load code.sim, but its copy installed/code.sim", "", "pip install -e"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := scenario{project: "mutant a\n" + c.project}.play(t)
			refusal, refused := errors.AsType[*problem.Error](got.err)
			if !refused || !strings.HasPrefix(refusal.Cause, c.cause) || refusal.Detail != c.detail || !strings.Contains(refusal.Fix, c.fix) {
				t.Fatalf("got %#v\n%v", refusal, got)
			}
			if FoundNoTests(got.err) != strings.HasPrefix(c.cause, "no tests were found") {
				t.Errorf("FoundNoTests is wrong about %q", got.err)
			}
		})
	}
}

func TestAFailureIsQuotedInAFewLines(t *testing.T) {
	if got := summary("\n" + numbered("%d", 9)); got != "0\n1\n2\n3\n4\n5" {
		t.Errorf("got %q", got)
	}
}

func TestTheCompilerHasTheLastWordOnSyntax(t *testing.T) {
	for _, c := range []struct {
		name, project, want, gaps string
		compiles                  int
	}{
		{"it agrees with the scan", "syntax: doubtful, rejected\ntest one: kills a", "a invalid (its file does not parse)", "code.sim:2 broken: does not parse: bad syntax", 1},
		{"it knows better", "syntax: doubtful\ntest one: kills a", "a killed by one", "code.sim:2: syntax that diffcatch cannot read", 1},
		{"it is asked about a file that never ran", "syntax: rejected\ntest one:", "a invalid (its file does not parse)", "code.sim:2 broken: does not parse: bad syntax", 1},
		{"but not about one that did", "mutant b\ntest one: executes b", "a unreached, b survived (never infects)", "", 0},
		{
			"other files are judged as ever", "file other.sim\nmutant b\nsyntax: doubtful, rejected\nfile third.sim\nsyntax: doubtful\ntest one: kills a",
			"a killed by one, b invalid (its file does not parse)", "third.sim:1: syntax that diffcatch cannot read, other.sim:2 broken: does not parse: bad syntax", 2,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := scenario{project: "mutant a\n" + c.project}.play(t)
			if gaps := gapsOf(got.Gaps); got.err != nil || verdictsOf(got.Result) != c.want || gaps != c.gaps || got.count("compile*") != c.compiles {
				t.Errorf("gaps: %s\n%v", gaps, got)
			}
		})
	}
}
