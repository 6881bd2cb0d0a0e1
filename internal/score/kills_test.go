package score

import (
	"testing"
	"time"
)

// slowRest is the rest of a suite, which a run that needs it would take a minute over.
const slowRest = `
	file rest_test.sim
	test rest: takes 1m`

func TestNearTestsComeFirst(t *testing.T) {
	checkRules(t, []rule{
		{
			name: "the run ends once the change's own test has caught all",
			project: `mutant a
				mutant b
				test own: kills a b` + slowRest,
			changed: "own", want: "a killed by own, b killed by own",
			runs: runs{"try *": 2, "control: own": 1, "survey: own": 2}, within: time.Second,
		},
		{
			name: "a gate has the whole suite run all the same",
			project: `mutant a
				test own: kills a` + slowRest,
			changed: "own", options: Options{WholeSuite: true}, want: "a killed by own",
			runs: runs{"survey the suite: own rest": 1, "try *": 1},
		},
		{
			name: "a suite that is over in a moment is run as well",
			project: `mutant a
				test own: kills a
				file rest_test.sim
				test broken: fails`,
			changed: "own", want: "a killed by own", excused: "broken",
		},
		{
			name: "neighbours follow by their distance from the changed test",
			project: `mutant a
				test far: kills a
				test near: infects a
				test own: executes a` + slowRest,
			changed: "own", want: "a killed by far",
			runs: runs{"survey: own near far": 1, "try a: near far": 1}, within: time.Second,
		},
		{
			name: "neighbours get only a moment",
			project: `mutant a
				test own: kills a
				test quick: takes 100ms
				test slow: takes 1m
				test last:`,
			changed: "own", want: "a killed by own", runs: runs{"survey: own quick slow": 1}, within: time.Second,
		},
		{
			name: "their moment grows with the time of the change's own tests",
			project: `mutant a
				test own: takes 4s
				test near: takes 900ms, kills a
				test slow: takes 1m`,
			changed: "own", want: "a killed by near", within: 10 * time.Second,
		},
		{
			name: "every test that the change wrote is surveyed, however slow",
			project: `mutant a
				test first: takes 2s
				test second: takes 2s, kills a` + slowRest,
			changed: "first second", want: "a killed by second", within: 12 * time.Second,
		},
		{
			name: "with no changed test, the source's namesake goes first",
			project: `mutant a
				file a_test.sim
				test early: takes 1m, kills a
				file code_test.sim
				test namesake: takes 1s, kills a`,
			want: "a killed by namesake", within: 5 * time.Second,
		},
		{
			name: "a near test that waits for an earlier one is not waited for",
			project: `mutant a
				file a_test.sim
				test server:
				file code_test.sim
				test client: stalls; after server: executes a`,
			changed: "client", want: "a survived (never infects)", within: 6 * time.Second,
		},
		{
			name: "a near test that fails calls for the whole suite, though all is caught",
			project: `mutant a
				test own: kills a
				test broken: fails` + slowRest,
			changed: "own", want: "a killed by own", excused: "broken", runs: runs{"survey the suite: own broken rest": 1},
		},
		{
			name: "a mutant that acts at import is tried on the near tests, though they do not run it",
			project: `mutant a
				load: taints a
				test own: notices a` + slowRest,
			changed: "own", want: "a killed by own", runs: runs{"try a: own": 2, "survey: own": 1}, within: time.Second,
		},
		{
			name: "a mutant that breaks the import is caught by any test",
			project: `mutant a
				load: kills a
				test own:
				test next:` + slowRest,
			changed: "own", want: "a killed by own", within: time.Second,
		},
		{
			name: "a second worker hunts while the first surveys, and cuts the survey short",
			project: `mutant a
				file rest_test.sim
				test first: kills a
				test second: takes 1s
				test third: takes 1m`,
			options: Options{Jobs: 2}, want: "a killed by first", runs: runs{"survey the suite: first second": 1}, within: 2 * time.Second,
		},
	})
}

func TestHunting(t *testing.T) {
	checkRules(t, []rule{
		{
			name: "only the tests that it infects are tried",
			project: `mutant a
				test idle:
				test runs: executes a
				test checks: kills a`,
			want: "a killed by checks", runs: runs{"try a: checks": 1, "try *": 1},
		},
		{
			name: "an earlier killer goes first",
			project: `mutant a
				mutant b
				test weak: infects a b
				test strong: kills a b`,
			want: "a killed by strong, b killed by strong", runs: runs{"try b: strong": 1, "try b*": 1},
		},
		{
			name: "a try keeps to one file",
			project: `mutant a
				file x_test.sim
				test x: infects a
				file y_test.sim
				test y: kills a`,
			want: "a killed by y", runs: runs{"try a: x": 1, "try a: y": 1, "try *": 2},
		},
		{
			name: "but for the change's own tests, whose failure then has to be shown alone",
			project: `mutant a
				file x_test.sim
				test x: infects a
				file y_test.sim
				test y: kills a`,
			changed: "x y", want: "a killed by y", runs: runs{"try a: x y": 1, "try a: y": 1, "try *": 2},
		},
		{
			name: "slow leads are left to a run in order, once one has been tried",
			project: `mutant a
				file rest_test.sim
				test first: takes 1s, infects a
				test second: takes 1s, infects a
				test third: takes 1s, kills a`,
			want: "a killed by third", runs: runs{"try a: first": 1, "try a: second*": 0, "try a on the suite*": 1},
		},
		{
			name: "a long suite leaves more time for leads",
			project: `mutant a
				file rest_test.sim
				test first: takes 1s, infects a
				test second: takes 1s, kills a
				test long: takes 1m`,
			want: "a killed by second", runs: runs{"try a: first second": 1, "try a on the suite*": 0},
		},
		{
			name: "the change's own tests are tried whatever they cost",
			project: `mutant a
				test first: takes 1s, infects a
				test second: takes 1s, kills a`,
			changed: "first second", want: "a killed by second", runs: runs{"try a: first second": 1, "try a on the suite*": 0},
		},
		{
			name: "a test that reads the source as text is a lead",
			project: `mutant a
				test slow: takes 1s, infects a
				test lint: takes 1s, rejects a`,
			want: "a killed by lint", runs: runs{"try a on the suite*": 0},
		},
		{
			name: "a skipped test is none",
			project: `mutant a
				test off: skips, kills a
				test on:`,
			want: "a unreached", runs: runs{"try *": 0},
		},
		{
			name: "a mutant that does not compile is never run",
			project: `mutant a: invalid
				mutant b: invalid
				mutant c: ignored
				test one: kills a c`,
			want: "a invalid (does not compile), b invalid (does not compile), c ignored (ignore comment)", runs: runs{"try *": 0},
		},
		{
			name: "nor is one run again whose build fails",
			project: `mutant a: unbuildable
				mutant b
				test one: kills a b`,
			want: "a invalid (does not compile), b killed by one", runs: runs{"try a*": 1},
		},
	})
}

func TestProvingAKill(t *testing.T) {
	checkRules(t, []rule{
		{
			name: "a test that may vary fails three times and passes six",
			project: `mutant a
				mutant b
				test one: varies, kills a b`,
			want: "a killed by one, b killed by one", runs: runs{"try a: one": 3, "try b: one": 3, "control: one": 6},
		},
		{
			name: "a slow one only twice each",
			project: `mutant a
				test one: varies, takes 1s, kills a`,
			want: "a killed by one", runs: runs{"try a: one": 2, "control: one": 2},
		},
		{
			name: "a failure that does not repeat is no kill",
			project: `mutant a
				test one: infects a, flaky pf`,
			changed: "one", want: "a survived (suite)",
		},
		{
			name: "a test whose control both passes and fails is flaky",
			project: `mutant a
				test steady:
				test one: infects a, flaky pfpf`,
			changed: "one", want: "a survived (suite)", excused: "one~",
		},
		{
			name: "its earlier kills are taken back",
			project: `mutant a
				mutant b
				test steady:
				test one: kills a, infects b, flaky ppppppppppppf`,
			changed: "one", options: Options{WholeSuite: true}, want: "a survived (suite), b survived (suite)", excused: "one~",
		},
		{
			name: "a test that fails alone anyway is no proof, so the suite is",
			project: `mutant a
				file rest_test.sim
				test setup:
				test user: fails; after setup: kills a`,
			want: "a killed by user", runs: runs{"control on the suite*": 1},
		},
		{
			name: "that test is not tried alone again",
			project: `mutant a
				mutant b
				file rest_test.sim
				test setup:
				test user: fails; after setup: kills a, infects b`,
			want: "a killed by user, b survived (suite)", runs: runs{"try *: user": 1},
		},
		{
			name: "a failure that needs an earlier test's wrong value is proved on the whole suite",
			project: `mutant a
				test writer: taints a
				test reader: notices a`,
			want: "a killed by reader", runs: runs{"try a: reader": 1, "control on the suite: writer reader": 1},
		},
		{
			name: "a failure in the suite that also shows alone is proved alone",
			project: `mutant a
				file rest_test.sim
				load: taints a
				test first:
				test second: notices a`,
			want: "a killed by second", runs: runs{"try a on the suite*": 1, "control: second": 1, "control on the suite*": 0},
		},
		{
			name: "a test that uses a server gets a new control for each mutant, since one may have spoiled it",
			project: `mutant a
				mutant b
				test one: shares, takes 1s, kills a b`,
			want: "a killed by one, b killed by one", runs: runs{"control: one": 3, "try a: one": 3},
		},
		{
			name: "so does a test in a process that is used again",
			project: `suite: reused
				mutant a
				mutant b
				test one: kills a b`,
			want: "a killed by one, b killed by one", runs: runs{"control: one": 2},
		},
		{
			name: "workers take turns at a server",
			project: `mutant a
				mutant b
				mutant c
				test one: shares, takes 1s, kills a, infects b c
				test two: shares, takes 1s, infects a b, kills c`,
			options: Options{Jobs: 3}, want: "a killed by one, b survived (suite), c killed by two", runs: runs{"collision*": 0},
		},
		{
			name: "but not at starting processes",
			project: `mutant a
				mutant b
				test one: unseen, takes 1s, infects a b`,
			changed: "one", options: Options{Jobs: 2}, want: "a survived (suite), b survived (suite)", within: 4500 * time.Millisecond,
		},
		{
			name: "a connection that the import opens counts for every test",
			project: `mutant a
				mutant b
				load: shares, takes 1s
				test one: infects a b`,
			options: Options{Jobs: 2}, want: "a survived (suite), b survived (suite)", runs: runs{"collision*": 0},
		},
	})
}

func TestKillsThatTheSuitesOrderUndoes(t *testing.T) {
	gate := Options{WholeSuite: true}
	checkRules(t, []rule{
		{
			name: "the killer does not get to the mutant in its place",
			project: `mutant a
				test fills:
				test own: kills a; after fills:`,
			changed: "own", options: gate, want: "a unreached", runs: runs{"try a on the suite*": 1},
		},
		{
			name: "it runs other changed code there than alone",
			project: `mutant a
				mutant b
				test fills:
				test own: kills a; after fills: infects a, executes b`,
			changed: "own", options: gate, want: "a survived (suite), b survived (never infects)",
		},
		{
			name: "it leaves out code there that no earlier test has run",
			project: `mutant a
				mutant b
				test fills:
				test own: kills a, executes b; after fills: infects a`,
			changed: "own", options: gate, want: "a survived (suite), b unreached",
		},
		{
			name: "a kill stands if an earlier test has run that code for it, as a fixture does",
			project: `mutant a
				test fixture: taints a
				test own: kills a; after fixture: notices a`,
			changed: "own", options: gate, want: "a killed by own", runs: runs{"try a on the suite*": 0},
		},
		{
			name: "a doubted kill that holds in the suite is a kill",
			project: `mutant a
				mutant b
				test fills:
				test own: kills a; after fills: kills a, executes b`,
			changed: "own", options: gate, want: "a killed by own, b survived (never infects)", runs: runs{"try a on the suite*": 1},
		},
		{
			name: "a fork of the baseline finds an effect that an earlier test has had",
			project: `mutant a: skips-effect
				test mkdir:
				test own: kills a; after mkdir: infects a`,
			changed: "own", options: gate, want: "a survived (suite)", runs: runs{"branch a: own": 1, "try a on the suite*": 1},
		},
		{
			name: "or that none has, and then nothing more is run",
			project: `mutant a: skips-effect
				mutant b
				test first:
				test own: kills a b`,
			changed: "own", options: gate, want: "a killed by own, b killed by own", runs: runs{"branch a: own": 1, "branch b*": 0, "try * on the suite*": 0},
		},
		{
			name: "where there is no fork, the suite runs up to the killer",
			project: `suite: unbranching
				mutant a: skips-effect
				mutant b: skips-effect
				test mkdir:
				test own: kills a b; after mkdir: infects a, kills b
				test last:`,
			changed: "own", options: gate, want: "a survived (suite), b killed by own", runs: runs{"try b on the suite: mkdir own": 1},
		},
		{
			name: "another test's failure on the way proves nothing",
			project: `suite: unbranching
				mutant a: skips-effect
				file a_test.sim
				test shaky: flaky pf
				file code_test.sim
				test own: kills a; after shaky: infects a`,
			changed: "own", options: gate, want: "a survived (suite)",
		},
		{
			name: "that is done for as many mutants as fit into a second",
			project: `suite: unbranching
				mutant a: skips-effect
				mutant b: skips-effect
				mutant c: skips-effect
				file a_test.sim
				test first: takes 400ms
				file code_test.sim
				test own: kills a b c`,
			changed: "own", options: gate, want: "a killed by own, b killed by own, c killed by own", runs: runs{"try * on the suite*": 2},
		},
		{
			name: "or into a quarter of the suite's time",
			project: `suite: unbranching
				mutant a: skips-effect
				mutant b: skips-effect
				mutant c: skips-effect
				file a_test.sim
				test first: takes 8s
				file code_test.sim
				test own: kills a b c` + slowRest,
			changed: "own", options: gate, want: "a killed by own, b killed by own, c killed by own", runs: runs{"try * on the suite*": 2},
		},
		{
			name: "in a suite of groups only the killer's is run",
			project: `suite: groups
				mutant a: skips-effect
				test mkdir: takes 100ms
				test own: takes 100ms, kills a; after mkdir: infects a
				file other_test.sim
				test other:`,
			changed: "own", options: gate, want: "a survived (groups)", runs: runs{"try a on code_test.sim*": some, "try a on the suite*": 0},
		},
	})
}

func TestTimeLimits(t *testing.T) {
	checkRules(t, []rule{
		{
			name: "a test that hangs is a timeout, after some seconds",
			project: `mutant a
				test one: hangs a`,
			want: "a timeout by one (time limit)", runs: runs{"try a*": 2, "control: one": 1}, within: 7 * time.Second,
		},
		{
			name: "another test that fails outright saves the wait",
			project: `mutant a
				test stuck: hangs a
				test checks: kills a`,
			want: "a killed by checks", within: 2 * time.Second,
		},
		{
			name: "only two tests that hang are passed over for that",
			project: `mutant a
				test one: hangs a
				test two: hangs a
				test three: hangs a
				test four: kills a`,
			want: "a timeout by one (time limit)", runs: runs{"try a: three*": 0},
		},
		{
			name: "long but finite work is no timeout",
			project: `mutant a
				test one: slows a`,
			want: "a survived (suite)",
		},
		{
			name: "a slow test has a limit of its own",
			project: `mutant a
				test one: takes 1m, slows a`,
			want: "a survived (suite)",
		},
		{
			name: "a long suite adds at most half a minute to each limit",
			project: `mutant a
				file a_test.sim
				test one: hangs a
				test long: takes 10m`,
			want: "a timeout by one (time limit)", within: 10*time.Minute + 40*time.Second,
		},
		{
			name: "a loop that is seen to be endless is not waited for",
			project: `mutant a
				test one: loops a`,
			want: "a timeout by one (endless loop)", runs: runs{"try a*": 1}, within: time.Second,
		},
		{
			name: "nor is one that is known to be",
			project: `mutant a: spins
				test one: hangs a`,
			want: "a timeout by one (endless loop)", within: 200 * time.Millisecond,
		},
		{
			name: "a test that runs such a loop still gets five times its own time, and any other its usual limit",
			project: `mutant a: spins
				file rest_test.sim
				load: taints a
				test runs: takes 1s, slows a
				test other: takes 1s`,
			want: "a survived (suite)",
		},
		{
			name: "a test that is slow only alone has not timed out",
			project: `mutant a
				file rest_test.sim
				test fixture: takes 1ms
				test user: takes 7s, infects a; after fixture: takes 1ms, infects a`,
			want: "a survived (suite)",
		},
	})
}
