package probe

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/value"
)

func integer(n int) *value.Value { return &value.Value{Kind: value.Int, Text: strconv.Itoa(n)} }

// toy replays `fee(a, b)`, which is 5 above a limit on 3a+b and else 0. Its mutants are known by their ids.
type toy struct{ limit int }

func (toy) Record(context.Context, time.Duration) (*value.Catalog, error) { return nil, nil }
func (toy) Close()                                                        {}

func (v toy) Replay(_ context.Context, r lang.Replay) (results []lang.Replayed, _ error) {
	for _, probe := range r.Probes {
		a, _ := strconv.Atoi(probe.Items[0].Text)
		b, _ := strconv.Atoi(probe.Items[1].Text)
		sum, fee := 3*a+b, 0
		if sum > v.limit || r.Mutant != nil && r.Mutant.ID == "tie" && sum == v.limit {
			fee = 5
		}
		chance := integer(rand.Int()).Named("chance")
		today := (&value.Value{Kind: value.Text, Text: time.Now().Format(time.DateOnly)}).Named("today")
		if r.Mutant != nil && r.Mutant.ID == "date" {
			today = today.Saying("")
		}
		results = append(results, lang.Replayed{
			Seen:  []*value.Value{{Kind: value.Object, Key: value.Result, Items: []*value.Value{chance, today, integer(fee).Named("fee")}}},
			Reach: lang.Reach{Infected: []string{"tie", "same", "date"}}, Path: []int{fee},
			Compared: []lang.Comparison{{Left: integer(sum), Right: integer(v.limit)}},
		})
	}
	return results, nil
}

func searchToy(t *testing.T, rivals ...Rival) [][]Witness {
	catalog := &value.Catalog{
		Seeds:     []*value.Value{{Kind: value.Call, Text: "fee", Items: []*value.Value{integer(20), integer(7)}}},
		Callables: []value.Callable{{Name: "fee", Near: true, Params: []value.Param{{Name: "a", Type: "int"}, {Name: "b", Type: "int"}}}},
		Shapes:    map[string]value.Shape{"int": {Kind: value.Int}}, Typed: true,
	}
	hand := Hand{toy{limit: 73_519}, toy{limit: 73_520}}
	found, err := Search{Catalog: catalog, Hands: []Hand{hand, hand}, Rivals: rivals, Seed: 1, Patience: 2, Deadline: time.Now().Add(time.Hour)}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestComparisonsLeadToATieThatNoLiteralNames(t *testing.T) {
	rivals := []Rival{{Mutant: &mutant.Mutant{ID: "tie"}}, {Version: 1}}
	found, again := searchToy(t, rivals...), searchToy(t, rivals...)
	for i, want := range []int{73_519, 73_520} {
		if len(found[i]) == 0 {
			t.Fatalf("rival %d has no witness", i)
		}
		w := found[i][0]
		if sum := 3*w.Probe.Items[0].Whole().Int64() + w.Probe.Items[1].Whole().Int64(); int(sum) != want || w.Check.Want().Key != "fee" {
			t.Errorf("rival %d: %v, checking %v", i, w.Probe, w.Check.Want())
		}
		if !value.Equal(w.Probe, again[i][0].Probe) {
			t.Errorf("the same seed gave %v and %v", w.Probe, again[i][0].Probe)
		}
	}
}

func TestChanceAndTodayAreNoWitness(t *testing.T) {
	found := searchToy(t, Rival{Mutant: &mutant.Mutant{ID: "same"}}, Rival{Mutant: &mutant.Mutant{ID: "date"}})
	if all := slices.Concat(found...); len(all) > 0 {
		t.Errorf("got %v, checking %v", all[0].Probe, all[0].Check.Want())
	}
}

func TestCoverPrefersOneCaseForTwoRivals(t *testing.T) {
	witness := func(probe *value.Value, instead int) Witness {
		check := value.Check{Root: integer(0).Named(value.Result)}
		return Witness{Probe: probe, Check: check, Instead: []*value.Value{integer(instead).Named(value.Result)}, Cost: 5}
	}
	first, second, both := integer(1), integer(2), integer(3)
	chosen := Cover([][]Witness{{witness(first, 1), witness(both, 1)}, nil, {witness(second, 2), witness(both, 2)}})
	if len(chosen) != 1 || chosen[0].Probe != both || len(chosen[0].Checks) != 1 || len(chosen[0].Witnesses) != 2 {
		t.Errorf("got %+v", chosen)
	}
}

func TestVariantsKeepTheirDeclaredTypes(t *testing.T) {
	small := integer(200)
	small.Type = "byte"
	m := newMaker(&value.Catalog{
		Callables: []value.Callable{{Name: "f", Params: []value.Param{{Name: "sizes", Type: "[]byte"}}}},
		Shapes:    map[string]value.Shape{"[]byte": {Kind: value.List, Item: "byte"}, "byte": {Kind: value.Int, Type: "byte", Bits: 8, Unsigned: true}},
		Literals:  []*value.Value{integer(1000), {Kind: value.Text, Text: "x"}}, Typed: true,
	}, 1)
	probe := &value.Value{Kind: value.Call, Text: "f", Items: []*value.Value{{Kind: value.List, Items: []*value.Value{small}}}}
	for range 300 {
		mv := pick(m, m.moves(probe))
		probe = probe.Put(mv.path, mv.with)
		for _, item := range probe.Items[0].Items {
			if n := item.Whole().Int64(); !item.Is(value.Int) || item.Type != "byte" || n < 0 || n > 255 {
				t.Fatalf("got %v", probe)
			}
		}
	}
}
