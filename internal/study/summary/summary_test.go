package summary

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/study/history"
	"github.com/diffcatch/diffcatch/internal/study/results"
	"github.com/diffcatch/diffcatch/internal/study/stats"
	"github.com/diffcatch/diffcatch/internal/value"
)

func reasons(pairs ...string) (all []assess.Reason) {
	for ; len(pairs) > 0; pairs = pairs[2:] {
		all = append(all, assess.Reason{Assessor: pairs[0], Effect: pairs[1]})
	}
	return all
}

// studyOf has changes from and up to two numbers. Change i misses i of 20 mutants. The odd ones are bad and an agent's,
// and have a question. All have a catch that is dismissed.
func studyOf(name string, from, to int) *results.Study {
	s := &results.Study{Plan: results.Plan{Repository: name, Root: name}, Records: map[string]*results.Record{}}
	judged := results.Ending{Class: results.Judged}
	for i := from; i < to; i++ {
		r := &results.Record{
			Change: history.Change{Commit: fmt.Sprintf("%07d%033d", i, 0), Lines: 1 + i, Labels: history.Labels{Outcome: history.Good, Author: history.Human}},
			Score:  &results.Score{Ending: judged, Injected: 20, Caught: 20 - i},
			Catch: &results.Catch{Ending: judged, Workflows: []string{"a", "b"}, Tried: map[string]int{"a": 100}, Catches: []results.WeakCatch{
				{Workflow: "a", Status: assess.Dismissed, DismissedBy: "pinned", Reasons: reasons("pinned", "dismisses", assess.BucketMedian, "×0.50")},
			}},
		}
		if i%2 == 1 {
			r.Labels = history.Labels{Outcome: history.Bad, Author: history.Agent}
			r.Catch.Catches = append(r.Catch.Catches, results.WeakCatch{Workflow: "b", Status: assess.Asked, Reasons: reasons("hang", "+2.0", assess.BucketMedian, "×2.00")})
		}
		s.Records[r.Key()] = r
	}
	return s
}

func TestFigures(t *testing.T) {
	study := studyOf("shop", 0, 12)
	// Half a score counts for nothing.
	study.Records["late"] = &results.Record{
		Change: history.Change{Commit: strings.Repeat("f", 40)}, Score: &results.Score{Ending: results.Ending{Class: results.OutOfTime}, Injected: 5, Caught: 5},
	}
	s := Of([]*results.Study{study}, nil, 1)
	var groups []string
	for _, g := range s.Survival {
		if groups = append(groups, fmt.Sprint(g.Name, " ", g.Changes, " ", g.OverQuarter)); g.Spread != nil {
			groups[len(groups)-1] += fmt.Sprintf(" %.3f", g.Spread.Median)
		}
	}
	questions := s.GoodAgainstBad[4]
	for name, c := range map[string][2]any{
		"classes": {fmt.Sprint(s.Classes), "map[catch:map[judged:12] score:map[judged:12 out_of_time:1]]"},
		"groups": {strings.Join(groups, "; "), "all changes 12 6 0.275; 1 to 10 lines 10 4 0.225; 11 to 50 lines 2 2; " +
			"good 6 3 0.250; bad 6 3 0.300; agent 6 3 0.300; human 6 3 0.250"},
		"agents":          {fmt.Sprintf("%.2f %v", *s.AgentLessHuman[0].Difference, s.AgentLessHuman[1].Difference), "0.05 <nil>"},
		"dismissed":       {s.Workflows[0].Dismissed.Share, stats.Share{Part: 12, Whole: 18}},
		"dismissers":      {s.Dismissal.By, []Dismisser{{"pinned", 12}}},
		"per test":        {*s.Workflows[1].PerTest.Rate, 0.01},
		"all alike":       {s.Workflows[1].PerTest.Interval == nil, true},
		"not counted":     {s.Workflows[2].PerTest, Rate{}},
		"with a question": {*s.Workflows[2].WithQuestion.Rate, 0.5},
		"contrast":        {fmt.Sprintf("%s %v %v %.5f %.2f", questions.Measure, questions.Good, questions.Bad, questions.Test.Fisher, questions.Test.H), "changes with a question {0 6} {6 6} 0.00216 3.14"},
		"agreement":       {fmt.Sprint(s.Agreement.Pairs[0].Catches, *s.Agreement.Pairs[0].Cohen, *s.Agreement.Fleiss, *s.Agreement.Krippendorff), "18 1 1 1"},
	} {
		if !reflect.DeepEqual(c[0], c[1]) {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

func TestJoinedStudies(t *testing.T) {
	a, b := studyOf("a", 0, 7), studyOf("b", 7, 14)
	a.Labels = history.Sheet{"0000002": {Outcome: history.Bad}, "0000004": {Outcome: history.Bad}}
	sheet := history.Sheet{"0000004": {Outcome: history.Good}, "gone": {Outcome: history.Good}}
	s := Of([]*results.Study{a, b}, sheet, 1)
	one, _ := json.Marshal(s)
	other, err := json.Marshal(Of([]*results.Study{b, a}, sheet, 1))
	if err != nil || string(one) != string(other) {
		t.Errorf("the order of the studies matters: %v", err)
	}
	if c := s.GoodAgainstBad[0]; c.BadChanges != 8 || s.Survival[len(s.Survival)-1].Name != "b" || !strings.Contains(s.Notes[0], "1 name that no studied change has, such as `gone`") {
		t.Errorf("got %+v and %q", c, s.Notes)
	}
}

func TestTooFew(t *testing.T) {
	for _, changes := range []int{0, Fewest - 1} {
		s := Of([]*results.Study{studyOf("shop", 0, changes)}, nil, 1)
		content, err := json.Marshal(s)
		if err != nil || s.Survival[0].Spread != nil || s.Workflows[0].PerChange.Rate != nil || s.Agreement.Fleiss != nil || strings.Contains(string(content), "fisher") {
			t.Errorf("%d changes give %s, %v", changes, content, err)
		}
	}
}

// The ratings are read back from what assess writes, so this holds the two together.
func TestRatingsFollowAssess(t *testing.T) {
	crash := &assess.Catch{Kind: value.Crashes, Verified: true}
	outranked := &assess.Catch{Kind: value.Hangs, Path: "b", Verified: true}
	doubted := &assess.Catch{Facts: assess.Facts{PinnedNearby: "a test"}}
	ruledOut := &assess.Catch{Kind: value.Crashes, Facts: assess.Facts{Pinned: "a test"}}
	catches := []*assess.Catch{crash, outranked, doubted, ruledOut}
	for _, c := range catches {
		assess.Weigh(c, &assess.Change{})
	}
	assess.Choose(catches, 1)
	for c, want := range map[*assess.Catch]float64{crash: math.Log2(crash.Score), outranked: math.Log2(outranked.Score), doubted: math.Log2(doubted.Score), ruledOut: -10} {
		if got := assess.Ratings(c.Reasons)[assess.Rules]; math.Abs(got-want) > 0.05 {
			t.Errorf("%+v is rated %v, want %v", c.Reasons, got, want)
		}
	}
	got := assess.Ratings(reasons(assess.TokenProbability, "×2.00", assess.BucketMedian, "×1.00", "local:small", "low"))
	if want := map[string]float64{assess.Rules: 0, assess.TokenProbability: 1, assess.BucketMedian: 0, "local:small": -1}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}
