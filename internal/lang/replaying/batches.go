// Package replaying is what the languages' probers have in common: running probes in batches, and laying them out as tests.
package replaying

import (
	"cmp"
	"context"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Each lost probe costs its time limit and a new process. A mutant that loses some has been told apart already.
const mostLost, mostLostToMutant = 8, 2

// InBatches gives one result for each probe of r. The function run takes clean state through some probes, and
// returns the results of those that ended. If there are fewer, the next probe is taken to be lost.
func InBatches(ctx context.Context, r lang.Replay, run func([]*value.Value) ([]lang.Replayed, error)) ([]lang.Replayed, error) {
	results := make([]lang.Replayed, len(r.Probes))
	allowed := mostLost
	if r.Mutant != nil {
		allowed = mostLostToMutant
	}
	for next := 0; next < len(r.Probes) && allowed > 0 && !Late(r); allowed-- {
		ended, err := run(r.Probes[next:])
		if err != nil || ctx.Err() != nil {
			return results, cmp.Or(ctx.Err(), err)
		}
		if next += copy(results[next:], ended); next < len(results) && !Late(r) {
			results[next].Lost = true
			next++
		}
	}
	return results, nil
}

// Late reports whether r's deadline has passed.
func Late(r lang.Replay) bool { return !r.Deadline.IsZero() && time.Now().After(r.Deadline) }
