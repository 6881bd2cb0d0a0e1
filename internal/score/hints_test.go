package score

import (
	"fmt"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/simulated"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

func TestTestFilesAreGuessedByTheNamesThatTheyMention(t *testing.T) {
	t.Parallel()
	const code = "mutant a: in Cart._total\nmutant b: in Cart.__init__\nmutant c: in id\nmutant d: in skipped, ignored\n"
	for _, c := range []struct{ name, tests, changed, want string }{
		{"no mention", "file x_test.sim\ntest subtotal:\ntest init:\ntest id:\ntest skipped:", "", "[]"},
		{"the most mentions first", "file x_test.sim\ntest total_is:\nfile y_test.sim\ntest of_Cart:\ntest the_total:", "", "[y_test.sim x_test.sim]"},
		{"a namesake outweighs a few", "test one:\nfile a_test.sim\n" + numbered("test total_%d:", 4), "", "[code_test.sim a_test.sim]"},
		{"but not many", "test one:\nfile d_test.sim\n" + numbered("test total_%d:", 6), "", "[d_test.sim code_test.sim]"},
		{"a file named after the code", "file total_test.sim\ntest total:\nfile a_test.sim\n" + numbered("test total_%d:", 5), "", "[total_test.sim a_test.sim]"},
		{"by each of its mentions", "file total_test.sim\ntest total_x:\ntest total_y:\nfile a_test.sim\n" + numbered("test total_%d:", 11), "", "[total_test.sim a_test.sim]"},
		{"no file twice", "test total_own:", "total_own", "[code_test.sim]"},
		{"three at most", numbered("file %[1]d_test.sim\ntest total_%[1]d:", 4), "", "[0_test.sim 1_test.sim 2_test.sim]"},
		{"the change's own first", "test one:\nfile z_test.sim\ntest total_own:", "total_own", "[z_test.sim code_test.sim]"},
	} {
		expect(t, c.name, planOnDisk(t, code+c.tests, strings.Fields(c.changed)...).LikelyTestFiles(), c.want)
	}
}

func TestTestsAreOrderedByTheirDistanceFromTheHintedLines(t *testing.T) {
	var tests []lang.Test
	for line := 10; line <= 60; line += 10 {
		tests = append(tests, lang.Test{Name: fmt.Sprint(line), File: "t", Line: line})
	}
	for want, lines := range map[string][]int{
		"[30 20 40 10 50 60] 1": {30},
		"[30 40 20 50 10 60] 1": {39},
		"[10 60 20 50 30 40] 2": {18, 63},
		"[10 20 30 40 50 60] 0": {1},
		"[60 50 40 30 20 10] 1": {900},
	} {
		ordered, holding := hints{files: []change.File{{Path: "t", Lines: change.Lines{Numbers: lines}}}}.nearestFirst(tests)
		expect(t, fmt.Sprint(lines), fmt.Sprint(namesOf(ordered), holding), want)
	}
}

func TestTestsNearAMutant(t *testing.T) {
	plan := inMemory(`mutant a: in f
		mutant b: in f
		mutant c: in f
		mutant d: in g
		mutant e: in h
		test namesake:
		file own_test.sim
		test beside:
		test own:`, "own")
	at := func(name, file string, line int) lang.Test {
		return lang.Test{Key: name, Name: name, File: file, Line: line}
	}
	reach := [][]lang.Test{
		{at("ofA", "x_test.sim", 9)},
		{at("ofB", "x_test.sim", 8)},
		{
			at("row1", "x_test.sim", 1), at("row2", "x_test.sim", 1), at("other", "x_test.sim", 2), at("namesake", simulated.TestFile, 1),
			at("beside", "own_test.sim", 1), at("own", "own_test.sim", 2),
		},
		{at("ofD", "x_test.sim", 7), at("own", "own_test.sim", 2)},
		{at("ofE", "x_test.sim", 6)},
	}
	var verdicts []Verdict
	for i, m := range plan.Mutants {
		verdicts = append(verdicts, Verdict{Mutant: m, ReachedBy: reach[i]})
	}
	expect(t, "one mutant", namesOf(plan.TestsNear(plan.Mutants[2:3], verdicts)), "[own beside namesake row1 other row2 ofB ofA own_test.sim]")
	expect(t, "no test twice", namesOf(plan.TestsNear(plan.Mutants[2:4], verdicts)), "[own beside ofD namesake row1 other row2 ofB ofA own_test.sim]")
	expect(t, "two take turns", namesOf(plan.TestsNear(plan.Mutants[3:], verdicts)), "[own ofE ofD own_test.sim]")
}

func TestOnlySoManyNamesAreSoughtAndEachOnce(t *testing.T) {
	plan := inMemory(numbered("mutant a%d: in Cart", 40) + numbered("mutant b%[1]d: in f%02[1]d", 40))
	mention, _ := plan.mentions()
	expect(t, "the last that fits, and the next", []bool{mention.MatchString("f30()"), mention.MatchString("f31()")}, "[true false]")
}

func TestAnOddNameIsSoughtAsText(t *testing.T) {
	mention, _ := inMemory("mutant a: in get(x\nmutant b: in caf\xe9s").mentions()
	expect(t, "mentions", []bool{mention.MatchString("get(x)"), mention.MatchString("cafes")}, "[true true]")
}

func TestAGuessPointsAtTheLinesThatMentionTheCode(t *testing.T) {
	h := planOnDisk(t, "mutant a: in total\nfile x_test.sim\ntest one:\ntest total:\ntest three:").hints()
	expect(t, "hints", fmt.Sprint(h.files, h.own), "[{x_test.sim {false [2]}}] false")
}

func TestSixteenOfTheChangesOwnFilesComeFirstAtMost(t *testing.T) {
	plan := inMemory(numbered("file %[1]d_test.sim\ntest t%[1]d:", 17), strings.Fields(numbered("t%d", 17))...)
	expect(t, "files", len(plan.hints().files), "16")
}

func TestTheDataAmongAProjectsTestsIsNoTestFile(t *testing.T) {
	plan := inMemory("file tests/x_test.sim\ntest one:")
	plan.Project.Snapshot.Files = []string{"tests/golden.txt", "tests/x_test.sim"}
	(&rigging{isTest: func(string) bool { return true }}).fit(plan)
	expect(t, "test files, and all files", fmt.Sprint(plan.testFiles(), plan.Project.Snapshot.Files), "[tests/x_test.sim] [tests/golden.txt tests/x_test.sim]")
}

func TestAHintedLineBelongsToTheTestAboveItWithAllItsRows(t *testing.T) {
	at := func(name string, line int) lang.Test { return lang.Test{Key: name, Name: name, File: "t", Line: line} }
	tests := []lang.Test{at("last", 30), at("killer", 1), at("row1", 10), at("row2", 10), at("next", 20)}
	for line, want := range map[int]string{19: "[killer row1 row2 next last] 3", 20: "[killer next row1 row2 last] 2", 29: "[killer next last row1 row2] 2"} {
		h := hints{files: []change.File{{Path: "t", Lines: change.Lines{Numbers: []int{line}}}}, killers: map[string]bool{"killer": true}}
		ordered, holding := h.nearestFirst(tests)
		expect(t, fmt.Sprint("line ", line), fmt.Sprint(namesOf(ordered), holding), want)
	}
	expect(t, "the tests that were given", namesOf(tests), "[last killer row1 row2 next]")
}

func TestATestBetweenTwoHintedLinesGoesByTheNearer(t *testing.T) {
	lines := change.Lines{Numbers: []int{5, 40}}
	expect(t, "distances", []int{distance(lines, 1, 3), distance(lines, 8, 20), distance(lines, 20, 36), distance(lines, 30, 50), distance(lines, 47, 50)}, "[2 3 4 0 7]")
}

func TestTheTestsOfAMutantComeBeforeThoseOfItsNearestNeighbours(t *testing.T) {
	var verdicts []Verdict
	for i, start := range []int{10, 47, 50, 50, 52, 99} {
		id := fmt.Sprint("m", i)
		verdicts = append(verdicts, Verdict{Mutant: mutant.Mutant{ID: id, Start: start}, ReachedBy: []lang.Test{{Key: id, Name: id}}})
	}
	expect(t, "tests", namesOf(inMemory("").TestsNear([]mutant.Mutant{verdicts[3].Mutant}, verdicts)), "[m3 m2 m4 m1 m0 m5]")
}

func TestAMutantLeadsToFortyTestsAtMost(t *testing.T) {
	var v Verdict
	for i := range 50 {
		v.ReachedBy = append(v.ReachedBy, lang.Test{Key: fmt.Sprint(i)})
	}
	expect(t, "tests", len(inMemory("").TestsNear([]mutant.Mutant{v.Mutant}, []Verdict{v})), "40")
}

func TestFurtherRowsComeLastButOnlyWhereLinesAreKnown(t *testing.T) {
	at := func(name, file string, line int) lang.Test {
		return lang.Test{Key: name, Name: name, File: file, Line: line}
	}
	v := Verdict{ReachedBy: []lang.Test{at("x1", "x", 0), at("x2", "x", 0), at("own1", simulated.TestFile, 1), at("own2", simulated.TestFile, 1), at("y", "y", 1)}}
	expect(t, "tests", namesOf(inMemory("test own:", "own").mostTellingFirst(v)), "[own1 x1 x2 y own2]")
}

// playOnDisk is for the rules that go by what a test file holds.
func playOnDisk(t *testing.T, project string, files lang.Sources) played {
	snapshot := writeFiles(t, files)
	return scenario{project: project, changed: "own", adjust: func(p *Plan) { p.Project.Snapshot.Root = snapshot.Root }}.play(t)
}

func TestAFailingTestReachesAConstantThatItsFileNames(t *testing.T) {
	for _, suite := range []string{"", "groups"} {
		for text, refused := range map[string]bool{"assert Shop.MAX_9 == 3": true, "assert MAX_90 == 3": false} {
			got := playOnDisk(t, "suite: "+suite+"\nmutant a: in Shop.MAX_9\nload: executes a\ntest own:\ntest bad: fails", lang.Sources{simulated.TestFile: []byte(text)})
			if (got.err != nil) != refused {
				t.Errorf("%s %s: %v", suite, text, got)
			}
		}
	}
}

func TestALargeSuiteIsNotLookedIntoOnceAllIsCaught(t *testing.T) {
	half := []byte(strings.Repeat(" ", mostPeekedBytes/2+1))
	got := playOnDisk(t, "mutant a\ntest own: kills a\nfile rest_test.sim\ntest rest:", lang.Sources{simulated.TestFile: half, "rest_test.sim": half})
	if got.err != nil || got.count("survey the suite*") > 0 {
		t.Error(got)
	}
}
