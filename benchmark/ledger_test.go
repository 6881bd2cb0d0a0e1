package main

import (
	"math"
	"strings"
	"testing"
	"time"
)

func took(row, tool, outcome string, seconds float64, statuses ...string) *run {
	r := &run{Row: row, Tool: tool, Outcome: outcome, Seconds: seconds}
	for _, status := range statuses {
		r.Verdicts = append(r.Verdicts, verdict{Status: status})
	}
	return r
}

func TestAverages(t *testing.T) {
	if odd, even := median([]float64{9, 1, 2}), median([]float64{9, 1, 2, 4}); odd != 2 || even != 3 {
		t.Errorf("medians %v and %v, want 2 and 3", odd, even)
	}
	if mean := geometricMean([]float64{2, 8, 4}); math.Abs(mean-4) > 1e-9 {
		t.Errorf("geometric mean %v, want 4", mean)
	}
}

func TestTables(t *testing.T) {
	checkouts := []*checkout{{Name: "a", Runner: "pytest"}, {Name: "b", Runner: "pytest"}, {Name: "c", Runner: "go"}, {Name: "d", Runner: "go"}}
	text := tables(checkouts, runs{
		took("a", cold, completed, 9, caught, missed), took("a", cold, completed, 2, caught, missed), took("a", cold, completed, 1, caught, missed),
		took("a", plain, completed, 4), took("a", rerun, completed, 0.1), took("a", addedTest, failed, 1),
		took("a", idle, completed, 0.02), took("a", gitStatus, completed, 0.004),
		took("a", "mutmut", failed, 1), took("a", "catchscore", completed, 4, caught), took("a", "fermut", stopped, 4.4),
		took("b", cold, completed, 1, caught), took("b", plain, completed, 10), took("b", "fermut", stopped, 8), took("b", "irradiate", completed, 30, caught),
		took("c", cold, completed, 1, caught), took("c", plain, completed, 2), took("c", "gremlins", completed, 3, caught),
		took("d", cold, stopped, 12), took("d", plain, completed, 4), took("d", "gremlins", completed, 3, caught),
	})
	for _, want := range []string{
		"| pytest | 2 | > 4.00 | 2.00 |",
		"| go | 1 | 3.00 | 3.00 | d |",
		"| a | 2.00 (2) | catchscore 4.00 (1) | 2.00 | 0 B, 0 B | 3 | fermut > 4.40, mutmut fails |",
		"| b | 1.00 (1) | fermut > 8.00 | > 8.00 |",
		"| d | > 12.0 | gremlins 3.00 (1) | < 0.25 |",
		"| d | 4.00 | > 12.0 |  | > 3.00 |",
		"with survivors** |  |  |  | 0.50 |",
		"over 5 s** |  |  |  | 0.10 |",
		"| a | 2.00 | 0.10 (5%) | fails | 20 ms | 4 ms |",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestPatience(t *testing.T) {
	s := session{options{factor: 10, limit: time.Minute}, &checkout{Name: "a"}, &ledger{}}
	for _, step := range []struct {
		run  *run
		want time.Duration
	}{
		{took("b", cold, completed, 1), time.Minute},
		{took("a", cold, completed, 3), 30 * time.Second},
		{took("a", "mutmut", failed, 1), 30 * time.Second},
		{took("a", "catchscore", completed, 10), 11 * time.Second},
		{took("a", "fermut", completed, 9), time.Minute},
	} {
		s.saved.runs = append(s.saved.runs, step.run)
		if got := s.patience("fermut"); got != step.want {
			t.Errorf("after %+v: %v, want %v", step.run, got, step.want)
		}
	}
}
