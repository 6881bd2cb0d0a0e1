package findings

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/rank"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/suggest"
	"github.com/diffcatch/diffcatch/internal/witness"
)

// alike has a mutant on each of six lines, which differ only in names and verdicts. The id is the line's number.
func alike(lines ...int) *report.Report {
	const source = "a = 1\nb = 1\nc = 1\nd = 1\ne = 1\nf = 1\n"
	statuses := []score.Status{score.Unreached, score.Survived, score.Survived, score.Survived, score.Killed, score.Unreached}
	result := &score.Result{Sources: map[string][]byte{"a.py": []byte(source)}}
	for _, line := range lines {
		m := mutant.Mutant{ID: fmt.Sprint(line), Path: "a.py", Line: line, Start: 6*line - 2, End: 6*line - 1, Original: "1", Replacement: "2", Symbol: fmt.Sprint("f", line)}
		result.Verdicts = append(result.Verdicts, score.Verdict{Mutant: m, Status: statuses[line-1]})
	}
	return report.New(result, 0, "")
}

var habits = rank.NewHabits(
	[]string{"b = 2  # diffcatch: ignore", "b = 3  # diffcatch: ignore"},
	[]assess.Answer{{Verdict: assess.Bug, Path: "a.py", Subject: "f4(f6())"}},
)

func expectOrder(t *testing.T, r *report.Report, want string) {
	t.Helper()
	orders := map[string]string{}
	var terminal bytes.Buffer
	r.Print(report.NewScreen(&terminal))
	for _, place := range regexp.MustCompile(`(?m)^a\.py:(\d)`).FindAllStringSubmatch(terminal.String(), -1) {
		orders["terminal"] += place[1]
	}
	for _, f := range Of(r) {
		orders["findings"] += fmt.Sprint(f.Line)
	}
	for _, s := range r.Survivors {
		orders["survivors"] += s.ID
	}
	for _, where := range []string{"terminal", "findings", "survivors"} {
		if orders[where] != want {
			t.Errorf("%s: got %s, want %s", where, orders[where], want)
		}
	}
	for i, m := range r.Mutants {
		if m.Line != i+1 || m.Rank != 1+strings.Index(want, m.ID) {
			t.Errorf("mutant %d is that of line %d, and has the rank %d", i, m.Line, m.Rank)
		}
	}
}

func TestEveryListHasTheSameOrder(t *testing.T) {
	r := alike(1, 2, 3, 4, 5, 6)
	expectOrder(t, r, "23416")
	r.Prioritise(rank.Rules, habits)
	expectOrder(t, r, "43261")
	r.AddSuggestions(&suggest.Result{Kept: []witness.Judgement{{Tests: []witness.Test{{Name: "test", Kills: []string{"1"}}}}}})
	expectOrder(t, r, "14326")
}

func TestAMergeKeepsTheShardsPriorities(t *testing.T) {
	shards := []*report.Report{alike(1, 3, 5), alike(2, 4, 6)}
	for _, s := range shards {
		s.Shard = &report.Shard{Mutants: strings.Split("123456", "")}
		s.Prioritise(rank.Rules, habits)
	}
	r, err := report.Merge(shards, 1)
	if err != nil {
		t.Fatal(err)
	}
	expectOrder(t, r, "43261")
}
