package witness

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Fate is what came of one test on the two sides of a change.
type Fate struct {
	Test
	// Unfit says why it does not pass steadily on the parent. It is "" if it does.
	Unfit string
	// Failure is the message with which it fails on the child, in every run. It is "" if it does not.
	Failure string
	// Varies is set if it fails on the child only now and then.
	Varies bool
}

// Catches reports whether the test is a weak catch.
func (f Fate) Catches() bool { return f.Unfit == "" && f.Failure != "" }

// Executes lists the mutants that the test runs when it is alone.
func (t Test) Executes() []string { return t.executes }

// Passes reports whether a test passes steadily, whatever it kills.
func (t Test) Passes() bool { return t.Rejected == "" || t.Rejected == KillsNothing }

// Unaimed is the Aims of a candidate that is to be tried on no mutant.
var Unaimed = map[string][]string{"": nil}

// Sides runs tests on the parent and the child of a change.
type Sides struct {
	Parent, Child *Verifier
	// Serial keeps the two from running at once.
	Serial bool
}

// Judge returns the fates of each candidate's tests. A file that does not load on the parent has one, which is unfit.
func (s Sides) Judge(ctx context.Context, candidates []Candidate) ([][]Fate, error) {
	candidates = slices.Clone(candidates)
	for i := range candidates {
		candidates[i].Aims = Unaimed
	}
	var parent, child, again []Judgement
	work, ctx := errgroup.WithContext(ctx)
	if s.Serial {
		work.SetLimit(1)
	}
	work.Go(func() (err error) {
		parent, err = s.Parent.Judge(ctx, candidates)
		return err
	})
	work.Go(func() (err error) {
		if child, err = s.Child.Judge(ctx, candidates); err == nil {
			again, err = s.Child.Judge(ctx, candidates)
		}
		return err
	})
	if err := work.Wait(); err != nil {
		return nil, err
	}
	fates := make([][]Fate, len(candidates))
	for i, j := range parent {
		if j.Fault != "" || len(j.Tests) == 0 {
			fates[i] = []Fate{{Unfit: cmp.Or(j.Fault, NotCollected)}}
		}
		for _, t := range j.Tests {
			f := Fate{Test: t, Failure: child[i].failureOf(t)}
			if !t.Passes() {
				f.Unfit = t.Rejected
			}
			if f.Varies = (f.Failure == "") != (again[i].failureOf(t) == ""); f.Varies {
				f.Failure = ""
			}
			fates[i] = append(fates[i], f)
		}
	}
	return fates, nil
}

func (j Judgement) failureOf(t Test) string {
	for _, twin := range j.Tests {
		if message, fails := strings.CutPrefix(twin.Rejected, failsNow); twin.Name == t.Name && fails {
			return cmp.Or(strings.TrimLeft(message, ": "), "fails")
		}
	}
	return j.Fault
}

// FailsNow reports whether a test was rejected because it fails on unmutated code.
func (t Test) FailsNow() bool { return strings.HasPrefix(t.Rejected, failsNow) }
