package score

import (
	"testing"
	"time"
)

func TestAFunctionThatTheChangesTestsMissIsTriedOnItsNamesake(t *testing.T) {
	checkRules(t, []rule{{
		name: "before the suite", changed: "own", want: "a killed by own, b killed by namesake", runs: runs{"try b*far*": 0},
		project: "mutant a\nfile other.sim\nmutant b: in g\ntest own: kills a\nfile far_test.sim\ntest far: takes 9s, kills b\nfile other_test.sim\ntest namesake: kills b",
		within:  2 * time.Second,
	}})
}

func TestRunsOfTheSuiteBesideTheBaseline(t *testing.T) {
	const near = "mutant a\nload: infects a\ntest near: executes a\nfile far_test.sim\n"
	two := Options{Jobs: 2}
	checkRules(t, []rule{
		{
			name: "a survivor that acts at import costs no more time than the baseline", project: near + "test far: takes 10s", options: two,
			want: "a survived (suite)", runs: runs{"try a on the suite*": 1}, within: 12 * time.Second,
		},
		{
			name: "a failure there is proved, and ends the baseline", options: two, within: 12 * time.Second,
			project: near + "test far: takes 1s, kills a\ntest later: takes 1s\n" + numbered("test slow%d: takes 2s", 20), want: "a killed by far",
		},
		{
			name: "a test that hangs there holds nobody up for long", project: near + "test far: hangs a", options: two,
			want: "a timeout by far (time limit)", within: 20 * time.Second,
		},
		{
			name: "the run gives way where the tests use a server", project: near + "test far: takes 10s, shares", options: two,
			want: "a survived (suite)", runs: runs{"collision*": 0, "try a on the suite*": 2},
		},
		{
			name: "a baseline that a program of that run may have upset is repeated", options: two, excused: "broken",
			project: near + "test far: takes 1s, unseen\ntest broken: fails", want: "a survived (suite)", runs: runs{"survey the suite: *": 2},
		},
		{
			name: "one that nothing can have upset is not", options: two, excused: "broken",
			project: near + "test far: takes 1s\ntest broken: fails", want: "a survived (suite)", runs: runs{"survey the suite: *": 1},
		},
		{
			name: "a program that only loading starts does not keep a survivor from its branch", options: two,
			project: "mutant a\nload: unseen\ntest near: infects a\nfile far_test.sim\n" + numbered("test far%d: takes 10ms", 100), want: "a survived (branches)",
		},
	})
}
