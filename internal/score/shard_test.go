package score

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/simulated"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/shard"
)

func somePlans(random *rand.Rand) (plans []*Plan) {
	for project := range 1 + random.IntN(3) {
		p := &Plan{}
		for i := range random.IntN(1 << random.IntN(8)) {
			path := fmt.Sprintf("%d/%d/file%s", project, i/20, []string{".go", ".py", ".ts"}[project])
			p.Mutants = append(p.Mutants, mutant.Mutant{ID: fmt.Sprint(project, "-", i), Path: path, Ignored: []string{"", "", "", "logging"}[random.IntN(4)]})
		}
		plans = append(plans, p)
	}
	return plans
}

func TestSharesHaveEachMutantAndEachGroupOnce(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		plans, count, otherWork := somePlans(random), 1+random.IntN(6), random.IntN(2)*random.IntN(5000)
		var ids []string
		runsOfGroup := 0
		for index := 1; index <= count; index++ {
			shares := Share(plans, shard.Shard{Index: index, Count: count}, otherWork)
			ids = append(ids, IDs(shares)...)
			runsOfGroup += len(slices.DeleteFunc(shares, func(p *Plan) bool { return !p.duty.covers(fmt.Sprint("package ", seed)) }))
		}
		if slices.Sort(ids); !slices.Equal(ids, slices.Sorted(slices.Values(IDs(plans)))) {
			t.Errorf("seed %d: the shards have %v", seed, ids)
		}
		if runsOfGroup != len(plans) {
			t.Errorf("seed %d: a group of each of %d projects is run %d times in all", seed, len(plans), runsOfGroup)
		}
	}
}

func TestAShardIsNotRefusedForTheGroupsThatItRunsForOthers(t *testing.T) {
	for _, unrelated := range []bool{true, false} {
		r := newRun(&Plan{}, Options{})
		group := r.test(lang.Test{Key: "./live", Group: "./live", Unrelated: unrelated})
		r.partial, r.suite = true, []*test{group, r.test(lang.Test{Key: "TestLive", Group: "./live"})}
		if err := r.checkUsable(); (err == nil) != unrelated {
			t.Errorf("a skipped group, unrelated %v: got %v", unrelated, err)
		}
	}
}

// Shards that cost a change otherwise would not come to the same division.
func TestWorkIsCostedByLanguageFolderAndWhetherItActsAtLoad(t *testing.T) {
	plan := &Plan{Mutants: []mutant.Mutant{
		{Path: "a/x.go", Symbol: "f"}, {Path: "a/y.go", Symbol: "f"}, {Path: "a/y.go"}, {Path: "a/y.go", Ignored: "logging"},
		{Path: "b/x.py", Symbol: "f"}, {Path: "b/x.ts", Symbol: "f"},
	}}
	expect(t, "mutants", plan.work("p"), "[{p a 205} {p a 5} {p a 15} {p b 280} {p b 30}]")
	expect(t, "only gaps", (&Plan{}).work("p"), "[{p  0}]")
	for extension, want := range map[string]string{".go": "[{p  750}]", ".py": "[{p  750}]", ".ts": "[{p  2000}]"} {
		suite := &Plan{Language: &simulated.Language{}, extensions: []string{extension}}
		expect(t, "only a suite in "+extension, suite.work("p"), want)
	}
}

func TestTheFirstShardIsSparedForItsOtherWork(t *testing.T) {
	plans := []*Plan{inMemory("mutant a\nmutant b: ignored\nmutant c")}
	expect(t, "the first's plans", len(Share(plans, shard.Shard{Index: 1, Count: 2}, 10_000)), "0")
	second := Share(plans, shard.Shard{Index: 2, Count: 2}, 10_000)
	expect(t, "the second's mutants, and how many count", fmt.Sprint(IDs(second), second[0].Found), "[a b c] 2")
}

func TestIDsAreInTheOrderOfAResult(t *testing.T) {
	expect(t, "ids", IDs([]*Plan{inMemory("file z.sim\nmutant b\nmutant a"), inMemory("mutant c")}), "[c b a]")
	expect(t, "none are a list all the same", IDs(nil) != nil, "true")
}
