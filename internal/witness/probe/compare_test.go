package probe

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/value"
)

// grader stands in for a version of grade(n). Its result also has an id that is new each time.
type grader struct {
	lang.Replayer
	grade func(n int) (branch string, result *value.Value)
}

func (g grader) Replay(_ context.Context, r lang.Replay) (results []lang.Replayed, _ error) {
	for _, probe := range r.Probes {
		n, _ := strconv.Atoi(probe.Items[0].Text)
		branch, result := g.grade(n)
		if !result.IsError() {
			id := &value.Value{Kind: value.Text, Key: "id", Text: fmt.Sprintf("%p", new(int))[2:] + time.Now().Format(".999999999")}
			result = &value.Value{Kind: value.Object, Items: []*value.Value{id, result.Named("grade")}}
		}
		results = append(results, lang.Replayed{Seen: []*value.Value{result.Named(value.Result)}, Reach: lang.Reach{Executed: []string{"entry", branch}}})
	}
	return results, nil
}

func TestComparisonGroupsByCause(t *testing.T) {
	say := func(text string) *value.Value { return &value.Value{Kind: value.Text, Text: text} }
	hand := Hand{
		grader{grade: func(int) (string, *value.Value) { return "only", say("fair") }},
		grader{grade: func(n int) (string, *value.Value) {
			switch {
			case n == 0:
				return "zero", &value.Value{Kind: value.Crashed, Type: "ZeroDivisionError"}
			case n < 0:
				return "low", say("poor")
			case n >= 100:
				return "high", say("good")
			}
			return "middle", say("fair")
		}},
	}
	catalog := func(numbers ...string) *value.Catalog {
		c := &value.Catalog{
			Typed: true, Shapes: map[string]value.Shape{"int": {Kind: value.Int, Bits: 32}},
			Callables: []value.Callable{{Name: "grade", Near: true, Params: []value.Param{{Name: "n", Type: "int"}}}},
		}
		for _, n := range numbers {
			c.Seeds = append(c.Seeds, &value.Value{Kind: value.Call, Text: "grade", Items: []*value.Value{{Kind: value.Int, Text: n}}})
		}
		return c
	}
	c, deadline := Compare(Sides{Catalogs: [2]*value.Catalog{catalog("47"), catalog("47", "1234")}, Hands: []Hand{hand, hand}}), time.Now().Add(time.Minute)
	if err := c.Replay(t.Context(), "test", deadline); err != nil {
		t.Fatal(err)
	} else if err := c.Explore(t.Context(), "test", time.Now()); err != nil {
		t.Fatal(err)
	}
	findings := c.Findings()
	if err := c.Shrink(t.Context(), findings, deadline); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range findings {
		got = append(got, fmt.Sprint(f.Suspects[Child][0], " ", f.Shift, " ", len(f.Probe.Items[0].Text), " digits, ", len(f.Known), " known"))
	}
	slices.Sort(got)
	if want := "high altered 3 digits, 1 known; low altered 2 digits, 0 known; zero crashes 1 digits, 0 known"; strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}
