package report

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/catch"
	"github.com/diffcatch/diffcatch/internal/integrity"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/shard"
)

// Sharding is the part of a report that says which share of a change it covers.
type Sharding struct {
	// Shard is nil unless the run was one of several.
	Shard *Shard `json:"shard,omitempty"`
}

// Shard is what Merge needs beside a shard's report. Only the diffcatch that wrote it has to understand it.
type Shard struct {
	shard.Shard
	Run

	// Found and Mutants are those of the whole change.
	Found   int      `json:"found"`
	Mutants []string `json:"mutants"`

	Duty      *score.Baseline       `json:"duty"`
	Unweighed []integrity.Unweighed `json:"unweighed,omitempty"`
	Standings []catch.Standing      `json:"standings,omitempty"`
}

// Run is what the shards of one run have in common.
type Run struct {
	Version string `json:"version"`
	// Uncommitted has a digest of each file that differs from its committed form.
	Uncommitted map[string]string `json:"uncommitted"`
	// Options has those that bear on a result, by the name of their flag.
	Options map[string]string `json:"options"`
	Gates   Gates             `json:"gates"`
}

// Gates are the settings that a shard leaves to the merge.
type Gates struct {
	MinScore       *float64 `json:"min_score"`
	FailOnWeakened bool     `json:"fail_on_weakened"`
	FailOnCatch    bool     `json:"fail_on_catch"`
	IgnoreFailing  bool     `json:"ignore_failing"`
	Questions      int      `json:"questions"`
}

func (g Gates) String() string {
	text, _ := json.Marshal(g)
	return string(text)
}

// Merge joins the reports of all shards of one run, as OpenShards gives them, and asks at most so many questions.
func Merge(shards []*Report, questions int) (*Report, error) {
	first, r := shards[0], New(&score.Result{}, 0, "")
	r.Change, r.Found, r.Hint = first.Change, first.Shard.Found, first.Hint
	var unweighed [][]integrity.Unweighed
	for _, s := range shards {
		if err := r.AddCodeOf(s); err != nil {
			return nil, problem.New(runAgain, "shard %s is damaged: %v", s.Shard.Shard, err)
		}
		unweighed = append(unweighed, s.Shard.Unweighed)
		r.Unjudged = append(r.Unjudged, s.Unjudged...)
		for _, f := range s.Failures {
			// The detail of one failure differs between machines.
			if !slices.ContainsFunc(r.Failures, func(known Failure) bool { return known.Half == f.Half && known.Cause == f.Cause }) {
				r.Failures = append(r.Failures, f)
			}
		}
		// Shards run side by side, so that the slowest gives the time.
		r.Seconds, r.Model = max(r.Seconds, s.Seconds), joinModels(r.Model, s.Model)
		if s.Hint == "" {
			r.Hint = ""
		}
	}
	r.Integrity = integrity.Join(first.Integrity, unweighed)
	r.joinScores(shards)
	if first.Comparison != nil {
		r.joinCatches(shards, questions)
	}
	r.tidyGaps()
	return r, nil
}

func (r *Report) joinScores(shards []*Report) {
	var suite *score.Baseline
	for _, s := range shards {
		r.Mutants, r.Survivors = append(r.Mutants, s.Mutants...), append(r.Survivors, s.Survivors...)
		r.Caught, r.Injected, r.Stopped = r.Caught+s.Caught, r.Injected+s.Injected, cmp.Or(r.Stopped, s.Stopped)
		r.HowTested.InMemory += s.HowTested.InMemory
		r.HowTested.FreshProcess += s.HowTested.FreshProcess
		r.HowTested.NotRun += s.HowTested.NotRun
		r.HowTested.Cached += s.HowTested.Cached
		r.ExcusedTests, suite = append(r.ExcusedTests, s.ExcusedTests...), suite.Join(s.Shard.Duty)
	}
	if r.Injected > 0 {
		r.Score = new(100 * float64(r.Caught) / float64(r.Injected))
	}
	if suite != nil {
		r.Baseline = *suite
		r.Baseline.Whole = suite.Whole && !r.HasFailed(ScoreHalf)
	}
	places := map[string]int{}
	for place, id := range shards[0].Shard.Mutants {
		places[id] = place
	}
	slices.SortFunc(r.Mutants, func(a, b Mutant) int { return places[a.ID] - places[b.ID] })
	r.order()

	// A test that any shard has seen to pass is flaky.
	flaky := map[string]bool{}
	for _, t := range r.ExcusedTests {
		flaky[t.Name] = flaky[t.Name] || t.Flaky
	}
	r.ExcusedTests = slices.DeleteFunc(r.ExcusedTests, func(t score.Excused) bool { return t.Flaky != flaky[t.Name] })
	slices.SortStableFunc(r.ExcusedTests, func(a, b score.Excused) int { return cmp.Compare(a.Name, b.Name) })
	r.ExcusedTests = slices.CompactFunc(r.ExcusedTests, func(a, b score.Excused) bool { return a.Name == b.Name })
}

func (r *Report) joinCatches(shards []*Report, questions int) {
	all := new(*shards[0].Comparison)
	all.Tried = map[string]int{}
	for _, s := range shards {
		for workflow, tests := range s.Comparison.Tried {
			all.Tried[workflow] += tests
		}
	}
	for _, s := range shards[1:] {
		c := s.Comparison
		all.Compared, all.Limits, all.Inputs = union(all.Compared, c.Compared), union(all.Limits, c.Limits), all.Inputs+c.Inputs
		all.Failed, all.FailedAs, all.Seconds = all.Failed || c.Failed, cmp.Or(all.FailedAs, c.FailedAs), max(all.Seconds, c.Seconds)
		all.Intent.Inferred = cmp.Or(all.Intent.Inferred, c.Intent.Inferred)
		for _, h := range c.Hardening {
			if !slices.ContainsFunc(all.Hardening, func(other catch.Hardening) bool { return strings.EqualFold(other.Target, h.Target) }) {
				all.Hardening = append(all.Hardening, h)
			}
		}
		for i := range min(len(all.Judges), len(c.Judges)) {
			all.Judges[i] = *joinModels(&all.Judges[i], &c.Judges[i])
		}
	}
	var joint catch.Joint
	for _, s := range shards {
		joint.Add(s.Catches, s.Shard.Standings)
	}
	r.Comparison, r.Catches = all, joint.Choose(questions)
}

func joinModels(a, b *Model) *Model {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	sum := *a
	sum.Calls, sum.Cached, sum.Input, sum.Output = a.Calls+b.Calls, a.Cached+b.Cached, a.Input+b.Input, a.Output+b.Output
	sum.Estimated, sum.Problems = a.Estimated || b.Estimated, union(a.Problems, b.Problems)
	return &sum
}

func union[T comparable](all, more []T) []T {
	for _, item := range more {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}
