package score

import (
	"testing"
	"time"
)

func TestWhenAKillIsTriedAgainInOrder(t *testing.T) {
	gate := Options{WholeSuite: true}
	checkRules(t, []rule{
		{
			name: "a later test that it infects does not vouch for the killer",
			project: `mutant a
				test fills:
				test own: kills a; after fills: executes a
				test late: infects a`,
			changed: "own", options: gate, want: "a survived (suite)", runs: runs{"try a: late": 0},
		},
		{
			name: "code that the suite runs at import need not run again in the killer",
			project: `mutant a
				mutant b
				test fills:
				test own: kills a, executes b; after fills: kills a
				file rest_test.sim
				load: executes b`,
			changed: "own", options: gate, want: "a killed by own, b survived (never infects)", runs: runs{"try a on the suite*": 0},
		},
		{
			name: "a fork that passes shows a mask, whatever it leaves behind",
			project: `mutant a: skips-effect
				test mkdir:
				test own: kills a; after mkdir: taints a`,
			changed: "own", options: gate, want: "a survived (suite)", runs: runs{"try a on the suite*": 1},
		},
		{
			name: "a failure at import bears a kill out",
			project: `mutant a: skips-effect
				load: kills a
				test own:`,
			changed: "own", options: gate, want: "a killed by own", runs: runs{"try a on the suite*": 1},
		},
		{
			name: "a kill by a whole group is in order already",
			project: `suite: groups
				mutant a: skips-effect
				test own: kills a`,
			changed: "own", options: gate, want: "a killed by own", runs: runs{"try a on code_test.sim*": 1},
		},
		{
			name: "a timeout is not waited out a second time",
			project: `suite: unbranching
				mutant a: skips-effect
				test own: hangs a`,
			changed: "own", options: gate, want: "a timeout by own (time limit)", within: 7 * time.Second,
		},
	})
}

func TestWhatCallsForMoreOfTheSuite(t *testing.T) {
	const before = "mutant a\nfile a_test.sim\ntest setup: takes 1s\nfile code_test.sim\ntest own: kills a\n"
	whole := runs{"survey the suite: setup own next": 1}
	checkRules(t, []rule{
		{name: "a near test fails out of order", project: before + "test next: fails; after setup:", changed: "own", want: "a killed by own", runs: whole},
		{
			name: "but not a failure that its group's order has cleared up",
			project: `suite: groups
				mutant a
				test setup:
				test own: fails; after setup:
				file first_test.sim
				test first: kills a` + slowRest,
			changed: "own", want: "a killed by first", runs: runs{"survey rest*": 0},
		},
		{
			name: "nor an excused test that reads the source",
			project: `mutant a
				test lint: fails, reads a
				test one:`,
			want: "a unreached", excused: "lint", runs: runs{"try *": 0},
		},
	})
}

func TestATryKeepsToOneGroup(t *testing.T) {
	checkRules(t, []rule{{
		name: "though the change wrote the tests of both",
		project: `suite: groups
			mutant a
			test one: takes 1s, infects a
			file more_test.sim
			test two: takes 1s, kills a`,
		changed: "one two", want: "a killed by two", runs: runs{"try a: one": 1, "try a: one two": 0},
	}})
}

func TestABaselineIsWholeOnlyIfEachPartIs(t *testing.T) {
	whole, part := &Baseline{Passed: 2, Skipped: 1, Whole: true}, &Baseline{Passed: 1}
	expect(t, "joined", []Baseline{*whole.Join(part), *part.Join(whole), *whole.Join(whole), *whole.Join(nil)}, "[{3 1 false} {3 1 false} {4 2 true} {2 1 true}]")
}
