// Package simulated is a language for testing the engine. Its tests start no process: each is a line that says what it
// does with each mutant. Under testing/synctest they take no real time either.
//
// A project is some files that end in .sim, and can be written as one text:
//
//	suite: groups
//	mutant a
//	mutant b: skips-effect
//	file first_test.sim
//	load: executes a, takes 1s
//	test one: kills a, infects b
//	test two: kills b; after one: infects b
//
// A "file" line names the file for the lines that follow. The defaults are code.sim and code_test.sim. Tests run in the
// order of their files' names. What follows "after" takes the place of the test's own behaviour once that other test
// has run in the same process. "load" is what happens before a file's tests, and outside any.
//
// What a test or a load does with the mutants that it names:
//
//	executes  runs the code, to no effect
//	infects   gets another value, and passes
//	kills     fails
//	hangs     never ends
//	loops     never ends, and is seen not to
//	slows     takes 3 s longer
//	taints    passes, but leaves a wrong value in the process
//	notices   fails if such a value was left, and need not run the code
//	reads     opens the file as text
//	rejects   reads it, and fails
//
// What it does with or without one:
//
//	takes 2s       the default is 1 ms
//	fails MESSAGE  the message may be left out
//	flaky ppf      passes and fails by that pattern in its first runs
//	varies         draws on the clock
//	skips, stalls, crashes
//	upset          fails if there are probes
//	shares         uses a server, and fails if another test is using it
//	unseen         starts a process
//	unrelated      on a group's load: it cannot get to any mutant
//
// A mutant can be invalid, unbuildable (which only a run shows), ignored, skips-effect or spins, and "in NAME" gives its
// symbol. A suite can have groups (one for each test file) or be unbranching, reused or bypassed. The line "syntax:"
// makes a source file doubtful to the scan, or rejected by the compiler, or both.
package simulated
