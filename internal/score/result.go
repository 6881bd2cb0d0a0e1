package score

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Status is what became of a mutant.
type Status string

// The first four make up the score.
const (
	Killed    Status = "killed"
	Timeout   Status = "timeout"
	Survived  Status = "survived"
	Unreached Status = "unreached"
	Invalid   Status = "invalid"
	Ignored   Status = "ignored"
	Error     Status = "error"
	Pending   Status = "pending"
)

// Caught reports whether the tests noticed the mutant.
func (s Status) Caught() bool { return s == Killed || s == Timeout }

// Missed reports whether the tests let the mutant through.
func (s Status) Missed() bool { return s == Survived || s == Unreached }

// Route is how a mutant got into the tested code.
type Route int

// The routes, as counted in a report.
const (
	NotRun Route = iota
	InMemory
	FromDisk
)

// Verdict is a mutant with what was found out about it.
type Verdict struct {
	mutant.Mutant
	Status Status
	// Evidence says how the status is known.
	Evidence string
	// Provisional is set on a pending mutant that has survived the tests tried so far.
	Provisional bool
	KilledBy    string
	// ReachedBy has the tests that were seen to run the mutated code. Verdicts may share it.
	ReachedBy []lang.Test
	Route     Route
	// Cached is set if the verdict is that of an earlier run.
	Cached bool
}

// Excused is a test whose result does not count, because it fails without any mutant.
type Excused struct {
	Name    string `json:"name"`
	Message string `json:"message"`
	// Flaky is set if the test was also seen to pass.
	Flaky bool `json:"flaky"`
}

// Baseline counts the tests that ran on unmutated code.
type Baseline struct {
	Passed  int `json:"passed"`
	Skipped int `json:"skipped"`
	// Whole is set if that was the whole suite.
	Whole bool `json:"whole_suite"`
}

// Join adds up two runs of different tests. Either may be nil.
func (b *Baseline) Join(other *Baseline) *Baseline {
	if b == nil || other == nil {
		return cmp.Or(b, other)
	}
	return &Baseline{b.Passed + other.Passed, b.Skipped + other.Skipped, b.Whole && other.Whole}
}

func (b *Baseline) count(result lang.Result) {
	switch result {
	case lang.Passed:
		b.Passed++
	case lang.Skipped:
		b.Skipped++
	}
}

// Result is the outcome of scoring a change.
type Result struct {
	// Found and Sources are as in a Plan.
	Found   int
	Sources map[string][]byte
	// Verdicts has one entry for each mutant, in source order.
	Verdicts []Verdict
	Gaps     []lang.Gap
	Baseline Baseline
	Excused  []Excused
	// Duty counts the tests that a shard has run on behalf of all. It is nil if it had no suite to run.
	Duty *Baseline
}

func (r *Result) add(plan *Plan, other *Result) {
	maps.Copy(r.Sources, plan.Sources)
	r.Found, r.Verdicts, r.Gaps = r.Found+plan.Found, append(r.Verdicts, other.Verdicts...), append(r.Gaps, other.Gaps...)
	r.Baseline.Passed, r.Baseline.Skipped = r.Baseline.Passed+other.Baseline.Passed, r.Baseline.Skipped+other.Baseline.Skipped
	r.Excused = append(r.Excused, other.Excused...)
}

// Progress is told how a run is going. Calls never overlap.
type Progress interface {
	// Stage names the work that has just begun.
	Stage(name string)
	// Advance gives how many of the steps of the current stage are done.
	Advance(done, total int)
	// Survivor is called once for each mutant that the tests tried so far have missed.
	Survivor(m mutant.Mutant)
}

// abandon is the result of a project that could not be judged.
func (l *ledger) abandon(cause error) *Result {
	for _, s := range l.suspects {
		l.decide(s, Error, cause.Error())
	}
	return l.result()
}

func (l *ledger) result() *Result {
	result := &Result{Verdicts: l.verdicts, Gaps: l.gaps, Baseline: Baseline{Whole: l.whole && !l.partial}}
	for i, s := range l.suspects {
		if s.killer != nil {
			s.KilledBy = s.killer.Name
		}
		// The mutants of one stretch of code have the same tests, and a copy for each would be most of a run's memory.
		reach := l.reachOf(s)
		if i > 0 && slices.Equal(reach, l.reachOf(l.suspects[i-1])) {
			s.ReachedBy = l.suspects[i-1].ReachedBy
		} else {
			s.ReachedBy = slices.Clip(neutral(reach))
		}
	}
	ran := l.suite
	if !l.whole {
		ran = slices.DeleteFunc(slices.Collect(maps.Values(l.tests)), func(t *test) bool { return t.duration == 0 })
	}
	if l.duty != (duty{}) && len(ran) > 0 {
		result.Duty = &Baseline{Whole: l.whole}
	}
	for _, t := range ran {
		switch {
		case t.excused != nil:
			result.Excused = append(result.Excused, *t.excused)
		case !t.IsGroup():
			if result.Baseline.count(t.result); result.Duty != nil && l.duty.covers(t.Group) {
				result.Duty.count(t.result)
			}
		}
	}
	slices.SortFunc(result.Excused, func(a, b Excused) int { return strings.Compare(a.Name, b.Name) })
	return result
}

// reachOf lists the tests that have run a mutant's code, in this run or, if they have not run since, in the last.
func (l *ledger) reachOf(s *suspect) []*test {
	if len(s.executedEarlierBy) == 0 || l.whole {
		return s.executedBy
	}
	return slices.Concat(s.executedBy, slices.DeleteFunc(slices.Clone(s.executedEarlierBy), func(t *test) bool { return t.place > 0 }))
}

// Abandoned is the result of a run that could judge no project.
func Abandoned(plans []*Plan, cause error) *Result {
	result := &Result{Sources: map[string][]byte{}}
	for _, plan := range plans {
		result.add(plan, newLedger(plan, nil).abandon(cause))
	}
	return result
}
