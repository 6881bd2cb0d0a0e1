package score

import (
	"cmp"
	"errors"
	"strings"
)

// FoundNoTests reports whether a run was refused because its project has no test.
func FoundNoTests(err error) bool {
	return err != nil && (strings.HasPrefix(err.Error(), "no tests were found") || strings.HasSuffix(err.Error(), " found no tests"))
}

// Untested completes the result of such a run, which may be nil. Where there is no test, every mutant is missed.
func Untested(plans []*Plan, partial *Result) *Result {
	result := &Result{Sources: map[string][]byte{}}
	for _, plan := range plans {
		result.add(plan, newLedger(plan, nil).result())
	}
	judged := map[string]Verdict{}
	for _, v := range cmp.Or(partial, &Result{}).Verdicts {
		if !FoundNoTests(errors.New(v.Evidence)) {
			judged[v.ID] = v
		}
	}
	for i := range result.Verdicts {
		v := &result.Verdicts[i]
		if known, has := judged[v.ID]; has {
			*v = known
		} else if v.Status == Pending {
			v.Status, v.Evidence = Unreached, neverRuns
		}
	}
	return result
}
