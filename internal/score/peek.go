package score

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

const (
	peekAllowance = 500 * time.Millisecond
	// mostPeekedBytes is the size of a suite's source beyond which collecting it would use up the allowance.
	mostPeekedBytes = 128 << 10
)

// baselineIsWorthIt looks into the suite when every mutant is already caught. A baseline then only checks the kills
// and the other tests, which is worth it if the suite is over in a moment, or has a failure.
func (r *run) baselineIsWorthIt(ctx context.Context) (worth bool, err error) {
	var size int64
	for _, name := range r.plan.testFiles() {
		if info, err := os.Stat(filepath.Join(r.plan.Project.Snapshot.Root, name)); err == nil {
			size += info.Size()
		}
		if size > mostPeekedBytes {
			return false, nil
		}
	}
	worker, err := r.crew.hands[0].get()
	if err != nil {
		return false, err
	}
	bounded, stop := context.WithTimeout(ctx, peekAllowance)
	defer stop()
	_, err = worker.Survey(bounded, lang.Survey{Observe: func(seen lang.Observation) bool { return seen.Result != lang.Failed }})
	if err != nil && bounded.Err() != nil {
		return false, ctx.Err()
	}
	return true, err
}
