package main

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/rank"
	"github.com/diffcatch/diffcatch/internal/score"
)

func TestShippedWeightsComeFromTheExamples(t *testing.T) {
	projects, err := loadProjects("examples")
	if err != nil {
		t.Fatal(err)
	}
	if weights, err := fit(projects); err != nil || !maps.Equal(weights, rank.Learned()) {
		t.Errorf("run `go run ./training fit`: got %v and %v", weights, err)
	}
}

// With one feature and no penalty, the weight is the logarithm of the odds ratio.
func TestSolveGivesTheOddsRatio(t *testing.T) {
	rows := slices.Concat(
		slices.Repeat([]row{{[]int{0}, true}}, 2), slices.Repeat([]row{{[]int{0}, false}}, 8),
		slices.Repeat([]row{{[]int{0, 1}, true}}, 6), slices.Repeat([]row{{[]int{0, 1}, false}}, 4),
	)
	free, err := solve(rows, []float64{0, 0})
	if err != nil || math.Abs(free[0]-math.Log(0.25))+math.Abs(free[1]-math.Log(6)) > 1e-6 {
		t.Fatalf("got %v and %v", free, err)
	}
	if held, err := solve(rows, []float64{0, 4}); err != nil || held[1] <= 0 || held[1] > free[1]/2 {
		t.Errorf("with a penalty: got %v and %v", held, err)
	}
}

// list has a closed example for each capital, and an open one for each other letter. The letter is its feature.
func list(path, letters string) (all []example) {
	for _, letter := range strings.Split(letters, "") {
		all = append(all, example{path: path, features: []string{strings.ToLower(letter)}, closed: letter < "a"})
	}
	return all
}

func TestMeasures(t *testing.T) {
	if got := auc(list("", "AaAaa")); got != 5.0/6 {
		t.Errorf("AUC: got %v", got)
	}
	files := slices.Concat(list("1", "AaAaa"), list("2", "aaaA"), list("too short", "Aaa"), list("none closed", "aaaa"), list("all closed", "AAAA"))
	if got := firstFew(files); got != 1.0/3 {
		t.Errorf("first few: got %v", got)
	}
}

func TestAProjectDoesNotLearnFromItself(t *testing.T) {
	alike := project{"alike", list("", "bbbbAAAA")}
	contrary := project{"contrary", list("", strings.Repeat("aB", 50))}
	held, err := holdOut([]project{alike, contrary})
	if got := compare(held, true, auc).learned; err != nil || !slices.Equal(got, []float64{0, 0}) || wins(held) {
		t.Errorf("got %v and %v", got, err)
	}
	if held, err = holdOut([]project{alike, {"other", alike.examples}}); err != nil || !wins(held) {
		t.Errorf("no win where the projects agree: %v", err)
	}
}

func TestAMutantLastsWhileItsPlaceIsCertain(t *testing.T) {
	plan := func(lines ...string) *score.Plan {
		source := []byte(strings.Join(lines, "\n"))
		p := &score.Plan{Sources: map[string][]byte{"a.py": source}}
		for i, line := range lines {
			p.Mutants = append(p.Mutants, mutant.Mutant{Path: "a.py", Line: i + 1, Original: strings.TrimSpace(line)})
		}
		mutant.Identify(p.Mutants, source)
		return p
	}
	earlier, later := plan("moved", "edited", "twin", "pair", "pair", "filtered"), plan("filtered", "edited!", "twin", "twin", "pair", "pair", "  moved")
	later.Mutants[0].Ignored = mutant.IgnoreComment
	var got []string
	for _, m := range lasting(earlier, later) {
		got = append(got, m.Original)
	}
	if want := []string{"moved", "pair", "pair"}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
