package score

import (
	"testing"
	"time"
)

// manyMore is the rest of a suite, with tests enough that a fork is seen to be the cheaper way.
var manyMore = "\nfile rest_test.sim\n" + numbered("test rest%d:", 200)

func TestConfirmingSurvivors(t *testing.T) {
	checkRules(t, []rule{
		{
			name: "a mutant that is never run or never infects costs nothing",
			project: `mutant a
				mutant b
				mutant c
				load: executes c
				test one: executes b`,
			want: "a unreached, b survived (never infects), c survived (never infects)",
			runs: runs{"try *": 0, "branch *": 0, "survey the suite*": 1},
		},
		{
			name: "a branch clears one that leaves nothing behind",
			project: `mutant a
				test own: infects a` + manyMore,
			changed: "own", want: "a survived (branches)", runs: runs{"branch a: own": 1, "try a on the suite*": 0, "survey the suite*": 1},
		},
		{
			name: "one that leaves something gets the whole suite",
			project: `mutant a
				test own: taints a` + manyMore,
			changed: "own", want: "a survived (suite)", runs: runs{"branch a*": 1, "try a on the suite: own *": 1},
		},
		{
			name: "it is not branched again after that",
			project: `mutant a
				test first: taints a
				test between: takes 100ms
				test second: infects a` + manyMore,
			changed: "first second", want: "a survived (suite)", runs: runs{"branch a: first": 1, "branch a*": 1},
		},
		{
			name: "tests that stand close together share a fork, and others have one each",
			project: `mutant a
				test one: infects a
				test quick:
				test two: infects a
				test slow: takes 100ms
				test three: infects a` + manyMore,
			changed: "one quick two slow three", want: "a survived (branches)", runs: runs{"branch a: one quick two": 1, "branch a: three": 1},
		},
		{
			name: "a long fork ends with its file, so that no mutant runs much besides its own tests",
			project: `mutant a
				mutant b
				test one: takes 250ms, infects a
				test two: infects a
				file next_test.sim
				test three: infects b` + manyMore + numbered("test extra%d:", 400),
			changed: "one two three", want: "a survived (branches), b survived (branches)", runs: runs{"branch a: one two": 1, "branch b: three": 1},
		},
		{
			name: "a fork is only for the mutants that its tests infect",
			project: `mutant a
				mutant b
				test one: infects a
				test slow: takes 100ms
				test two: infects b` + manyMore,
			changed: "one slow two", want: "a survived (branches), b survived (branches)", runs: runs{"branch a: one": 1, "branch b: two": 1, "branch *": 2},
		},
		{
			name: "an earlier test that it infects, and that had no branch, rules out a later one",
			project: `mutant a
				file a_test.sim
				test early: taints a
				test long: takes 1s
				file code_test.sim
				test own: infects a
				test fence: takes 1s
				test late: notices a`,
			changed: "own fence", want: "a killed by late", runs: runs{"branch *": 0},
		},
		{
			name: "a branch finds a test that fails only in its place",
			project: `mutant a
				test setup: takes 1s
				test own: infects a; after setup: kills a`,
			changed: "setup own", want: "a killed by own",
		},
		{
			name: "there is none where the suite costs less than the forks",
			project: `mutant a
				test own: infects a`,
			changed: "own", want: "a survived (suite)", runs: runs{"branch *": 0},
		},
		{
			name: "nor at a test that starts a process",
			project: `mutant a
				test own: unseen, infects a
				test long: takes 1s`,
			changed: "own long", want: "a survived (suite)", runs: runs{"branch *": 0},
		},
		{
			name: "a worker that cannot branch is slower, and no less right",
			project: `suite: unbranching
				mutant a
				test own: infects a
				test long: takes 1s`,
			changed: "own long", want: "a survived (suite)",
		},
		{
			name: "a mutant that acts at import gets the whole suite",
			project: `mutant a
				load: infects a
				test own: infects a
				test long: takes 1s`,
			changed: "own long", want: "a survived (suite)", runs: runs{"branch *": 0},
		},
		{
			name: "one second pass, as far as needed, serves several survivors that the baseline has found",
			project: `mutant a
				mutant b
				file rest_test.sim
				test one: infects a
				test slow: takes 1s
				test two: infects b
				test last: takes 1m`,
			want: "a survived (branches), b survived (branches)", runs: runs{"survey the suite: one slow two": 1, "try * on the suite*": 0},
		},
		{
			name: "while other workers see to those that cannot branch",
			project: `mutant a
				mutant b
				mutant c
				mutant d
				file rest_test.sim
				load: infects d
				test first: takes 1m
				test one: infects a b c`,
			options: Options{Jobs: 2}, want: "a survived (branches), b survived (branches), c survived (branches), d survived (suite)",
			within: 125 * time.Second,
		},
		{
			name: "with a worker for each, they get the suite at once",
			project: `mutant a
				mutant b
				file rest_test.sim
				test first: takes 1s
				test one: infects a b`,
			options: Options{Jobs: 2}, want: "a survived (suite), b survived (suite)", runs: runs{"survey the suite*": 1}, within: 2100 * time.Millisecond,
		},
		{
			name: "a test that only reads the source has to pass with the mutant",
			project: `mutant a
				test lint: reads a
				test one: executes a`,
			want: "a survived (never infects)", runs: runs{"try a: lint": 1, "try *": 1},
		},
		{
			name: "if the source is read at import, a fresh process decides",
			project: `mutant a
				mutant b
				load: reads a, rejects b
				test one:`,
			want: "a unreached, b killed", runs: runs{"try a on the suite fresh*": 1},
		},
		{
			name: "a baseline that was cut short is run again for a kill that is taken back",
			project: `mutant a
				mutant b
				test fills:
				test own: kills a; after fills:
				file rest_test.sim
				test other: kills b
				test next: takes 1s
				test last: takes 1s`,
			changed: "own", options: Options{Jobs: 2}, want: "a unreached, b killed by other",
			runs: runs{"survey the suite: fills own other next": 1, "survey the suite: fills own other next last": 1},
		},
		{
			name: "no-select takes no shortcut",
			project: `mutant a
				mutant b
				mutant c
				test one: kills a, executes b
				test two:`,
			changed: "one", options: Options{NoSelect: true}, want: "a killed by one, b survived (suite), c unreached",
			runs: runs{"survey*": 1, "survey the suite fresh*": 1, "try * on the suite fresh*": 3, "try ?: *": 0, "control: *": 0},
		},
	})
}

func TestGroups(t *testing.T) {
	checkRules(t, []rule{
		{
			name: "a quick group is tried whole, and has to fail twice and pass six times",
			project: `suite: groups
				mutant a
				test one: infects a
				test two: kills a` + slowRest,
			changed: "two", want: "a killed by two", within: time.Second,
			runs: runs{"try a on code_test.sim: one two": 1, "try a: two": 1, "try *": 2, "control on code_test.sim*": 6},
		},
		{
			name: "so is one that takes longer to load than to run",
			project: `suite: groups
				mutant a
				load: takes 200ms
				test one: takes 60ms
				test two: kills a`,
			changed: "two", want: "a killed by two", runs: runs{"try a on code_test.sim: one two": 1},
		},
		{
			name: "a failure that needs the group's earlier tests is repeated on the group",
			project: `suite: groups
				mutant a
				test writer: taints a
				test reader: notices a`,
			want: "a killed by reader", runs: runs{"try a on code_test.sim*": 2},
		},
		{
			name: "in a slower group only the infected tests are tried",
			project: `suite: groups
				mutant a
				test slow: takes 100ms
				test own: kills a`,
			changed: "own", want: "a killed by own", runs: runs{"try a: own": 2, "try a on *": 0, "survey code_test.sim: slow own": 1},
		},
		{
			name: "a long group is not waited for when the change's own test is enough",
			project: `suite: groups
				mutant a
				test long: takes 1m
				test own: kills a`,
			changed: "own", want: "a killed by own", within: time.Second,
		},
		{
			name: "nor started, if that test is slow itself",
			project: `suite: groups
				mutant a
				test other:
				test own: takes 1s, kills a`,
			changed: "own", want: "a killed by own", runs: runs{"survey code_test.sim*": 0},
		},
		{
			name: "nor if it could be cut short while it uses a server",
			project: `suite: groups
				mutant a
				test other:
				test own: shares, kills a`,
			changed: "own", want: "a killed by own", runs: runs{"survey code_test.sim*": 0},
		},
		{
			name: "each group that the change has tests in is surveyed",
			project: `suite: groups
				mutant a
				mutant b
				test one: kills a
				file more_test.sim
				test two: kills b
				test three:` + slowRest,
			changed: "one two three", want: "a killed by one, b killed by two", runs: runs{"survey: two three": 1, "survey more_test.sim*": 1}, within: time.Second,
		},
		{
			name: "a survivor needs only the groups that it infects, and each of those once",
			project: `suite: groups
				mutant a
				test one: taints a
				file runs_test.sim
				test runs: executes a
				file slow_test.sim
				test slow: takes 1s, infects a
				test other: takes 1s`,
			changed: "one", want: "a survived (groups)",
			runs: runs{"try a on code_test.sim*": 1, "try a on slow_test.sim*": 1, "try a on runs*": 0, "try a on the suite*": 0, "survey code_test.sim*": 1},
		},
		{
			name: "a group that reads the source counts as infected",
			project: `suite: groups
				mutant a
				test lint: reads a`,
			want: "a survived (groups)", runs: runs{"try a on code_test.sim*": 1},
		},
		{
			name: "what a part of a group showed out of order is forgotten",
			project: `suite: groups
				mutant a
				test fills: takes 1s
				test own: infects a; after fills: takes 1ms`,
			changed: "own", want: "a unreached",
		},
		{
			name: "a mutant that acts when a group loads gets all of the group",
			project: `suite: groups
				mutant a
				mutant b
				file rest_test.sim
				load: taints a, kills b
				test slow: takes 1s
				test reader: notices a`,
			want: "a killed by reader, b killed by rest_test.sim",
		},
		{
			name: "the baseline stops when all is caught",
			project: `suite: groups
				mutant a
				file first_test.sim
				test first: kills a` + slowRest,
			want: "a killed by first", runs: runs{"survey rest*": 0},
		},
		{
			name: "unless a test has failed",
			project: `suite: groups
				mutant a
				file first_test.sim
				test first: kills a
				test broken: fails` + slowRest,
			want: "a killed by first", excused: "broken", runs: runs{"survey rest*": 1},
		},
		{
			name: "an unrelated group is left out",
			project: `suite: groups
				mutant a
				test one: executes a` + slowRest + `
				load: unrelated`,
			want: "a survived (never infects)", runs: runs{"survey rest*": 0},
		},
		{
			name: "even if all are",
			project: `suite: groups
				mutant a` + slowRest + `
				load: unrelated`,
			want: "a unreached", runs: runs{"survey*": 0},
		},
		{
			name: "but not under a gate",
			project: `suite: groups
				mutant a
				test one: kills a` + slowRest + `
				load: unrelated`,
			options: Options{WholeSuite: true}, want: "a killed by one", runs: runs{"survey rest*": 1},
		},
		{
			name: "workers share out the groups, even of one mutant",
			project: `suite: groups
				mutant a
				file x_test.sim
				test x1: infects a
				test x2: takes 10s
				file y_test.sim
				test y1: infects a
				test y2: takes 10s`,
			options: Options{Jobs: 2}, want: "a survived (groups)", within: 21 * time.Second,
		},
		{
			name: "the shorter group comes first, and a kill there saves the other",
			project: `suite: groups
				mutant a
				file x_test.sim
				test x1: infects a
				test x2: takes 10s
				file y_test.sim
				test y1: taints a
				test y2: takes 1s, notices a`,
			want: "a killed by y2", runs: runs{"try a on x_test.sim*": 0},
		},
		{
			name: "a group that collides with another is surveyed again alone",
			project: `suite: groups
				mutant a
				file x_test.sim
				test x: shares, takes 1s, executes a
				file y_test.sim
				test y: shares, takes 1s, executes a
				file z_test.sim
				test z: shares, takes 1s, executes a`,
			options: Options{Jobs: 2}, want: "a survived (never infects)", runs: runs{"collision*": 1, "survey ?_test.sim*": 4, "survey*plain*": 0},
		},
		{
			name: "a mutant that does not compile needs no group",
			project: `suite: groups
				mutant a: invalid
				mutant b: unbuildable
				file rest_test.sim
				test one: takes 1s, infects a b`,
			want: "a invalid (does not compile), b invalid (does not compile)", runs: runs{"try a*": 0, "try b*": 1},
		},
	})
}
