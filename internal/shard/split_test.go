package shard

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const dearest = 7

// someWork has bundles of very different sizes, in a few projects.
func someWork(random *rand.Rand) (work []Work) {
	for project := range 1 + random.IntN(4) {
		for bundle := range 1 + random.IntN(12) {
			for range 1 + random.IntN(1<<random.IntN(9)) {
				work = append(work, Work{strconv.Itoa(project), strconv.Itoa(bundle), 1 + random.IntN(dearest)})
			}
		}
	}
	return work
}

func TestSplitIsCompleteSteadyAndBalanced(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		work, busy := someWork(random), make([]int, 1+random.IntN(12))
		busy[0] = random.IntN(2) * random.IntN(100)
		owners := Split(work, busy)
		if len(owners) != len(work) || !slices.Equal(owners, Split(slices.Clone(work), busy)) {
			t.Fatalf("seed %d: two splits differ", seed)
		}
		loads, total := slices.Clone(busy), busy[0]
		for i, owner := range owners {
			if owner < 1 || owner > len(busy) {
				t.Fatalf("seed %d: piece %d goes to shard %d of %d", seed, i, owner, len(busy))
			}
			loads[owner-1], total = loads[owner-1]+work[i].Cost, total+work[i].Cost
		}
		if limit := max(busy[0], total/len(busy)*21/20+dearest+1); slices.Max(loads) > limit {
			t.Errorf("seed %d: loads %v pass %d", seed, loads, limit)
		}
	}
}

func pieces(n int, project, bundle string) []Work {
	return slices.Repeat([]Work{{project, bundle, 1}}, n)
}

func TestSplitKeepsTogetherWhatFits(t *testing.T) {
	for name, c := range map[string]struct {
		work []Work
		want string
	}{
		"two projects":      {slices.Concat(pieces(3, "a", ""), pieces(3, "b", "")), "111222"},
		"small bundles":     {slices.Concat(pieces(2, "a", "w"), pieces(2, "a", "x"), pieces(2, "a", "y"), pieces(2, "a", "z")), "11221122"},
		"one large bundle":  {pieces(6, "a", "x"), "121212"},
		"a small, a large":  {slices.Concat(pieces(2, "a", ""), pieces(6, "b", "")), "11212212"},
		"the dearest first": {slices.Concat(pieces(1, "a", ""), pieces(1, "b", ""), pieces(2, "c", "")), "2211"},
		"large bundles":     {slices.Concat(pieces(3, "a", "x"), pieces(3, "a", "y")), "121212"},
		"fewer than shards": {pieces(1, "a", ""), "1"},
		"nothing":           {nil, ""},
	} {
		got := ""
		for _, owner := range Split(c.work, make([]int, 2)) {
			got += strconv.Itoa(owner)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestSet(t *testing.T) {
	for text, want := range map[string]Shard{
		"1/3": {1, 3}, "3 / 3": {3, 3}, "1/1": {1, 1}, "0/3": {}, "4/3": {}, "2": {}, "/3": {}, "1/": {}, "-1/-1": {}, "0/0": {}, "1/2/3": {}, "1/1001": {}, "": {},
	} {
		var got Shard
		if err := got.Set(text); got != want || (err == nil) != want.IsSet() {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestSetSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{"x/3": "such as 1/3", "1/x": "such as 1/3", "0/1": "count from 1", "0/0": "from 1 to N", "4/3": "at most 1000"} {
		if err := new(Shard).Set(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAShardPrintsAsItIsGiven(t *testing.T) {
	var s Shard
	if s.String() != "" || s.Set("2/1000") != nil || s.String() != "2/1000" || s.Type() != "K/N" {
		t.Errorf("got %q", s)
	}
}
