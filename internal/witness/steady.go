package witness

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/score"
)

// A test passes steadily if it does so in its file's order, alone, and in other copies. No mutant has a part in that.

const (
	failsNow       = "fails on the current code"
	failsAlone     = "fails when it runs alone"
	failsElsewhere = "fails in another copy, with another hash seed and time zone, so it pins an order, a path, the clock or chance"
	connects       = "connects to a service that is not among the suite's local ones"
	changesFiles   = "writes or removes a file outside the temp folder"
	failsAtTimes   = "fails now and then on the current code"
)

// guardHint adds a line to a failure that may be that of a refused write.
func guardHint(message string) string {
	if !strings.Contains(strings.ToLower(message), "permission denied") {
		return ""
	}
	return "\nNew tests may write only to their copy of the repository and to TMPDIR; --allow-write DIR adds a folder."
}

// note takes in what a survey saw of an entry, and rejects it for the given reason if a row failed.
func (r *round) note(e *entry, seen []lang.Observation, reason string) (rows int) {
	var read []string
	var failure, skip *lang.Observation
	for _, o := range seen {
		if !e.has(o.Test) {
			continue
		}
		rows, read = rows+1, append(read, o.Reach.Read...)
		switch o.Result {
		case lang.Passed:
			e.passed = true
		case lang.Skipped:
			skip = &o
		case lang.Failed:
			failure = cmp.Or(failure, &o)
		}
	}
	// Probes are in the text that it reads, so its failure would say little. Some runners cannot tell who of several has read.
	if failure != nil || e.rows[0].Group == "" || rows == len(seen) {
		r.rejectReader(e, read)
	}
	if failure != nil {
		e.reject(reason, strings.TrimPrefix(failure.Test.Name, e.Name)+" "+failure.Message+guardHint(failure.Message))
	} else if skip != nil && !e.passed {
		e.reject(Skipped, skip.Message)
	}
	return rows
}

func (r *round) noteInOrder(f *file, seen []lang.Observation) {
	for _, e := range f.entries {
		r.rejectReader(e, f.reach.Read)
		r.note(e, seen, failsNow)
	}
	// An old test is not run alone, and may have a value from one before it.
	var reach lang.Reach
	for _, o := range seen {
		reach.Add(o.Reach)
		if at := slices.IndexFunc(f.entries, func(e *entry) bool { return e.old && e.has(o.Test) }); at >= 0 {
			f.entries[at].reach = reach
		}
	}
}

// rejectRefused rejects a test that the guard has kept from a service, whatever else it did. It may act otherwise unguarded.
func (e *entry) rejectRefused(service string) {
	if service != "" {
		e.Rejected = withMessage(connects, service+"; --allow-net lets it")
	}
}

// rejectWriter rejects a test that would change the user's files once it runs outside the sandbox.
func (e *entry) rejectWriter(file string) {
	if file != "" {
		e.Rejected = withMessage(changesFiles, file)
	}
}

// standing lists the entries that are not rejected, in order.
func (r *round) standing() (entries []*entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range r.files {
		entries = append(entries, slices.DeleteFunc(slices.Clone(f.entries), func(e *entry) bool { return e.Rejected != "" })...)
	}
	return entries
}

// runAlone also learns which mutants each new test could notice.
func (r *round) runAlone(ctx context.Context) error {
	r.mu.Lock()
	var entries []*entry
	for _, f := range r.files {
		for _, e := range f.entries {
			// Only alone does it show whether the guard is what made a test fail.
			if (!e.old || !e.passed) && (e.Rejected == "" || f.refused && strings.HasPrefix(e.Rejected, failsNow)) {
				entries = append(entries, e)
			}
		}
	}
	r.mu.Unlock()
	return r.bench.Each(ctx, len(entries), func(ctx context.Context, h score.Hand, i int) error {
		e := entries[i]
		seen, found, err := h.Survey(ctx, lang.Survey{Tests: e.rows, Patience: patience})
		r.mu.Lock()
		defer r.mu.Unlock()
		e.rejectRefused(h.Refused())
		e.rejectWriter(h.Written())
		reason := failsNow
		if e.passed {
			reason = failsAlone
		}
		if rows := r.note(e, seen, reason); found.Abnormal != "" {
			e.reject(reason, lastWords(found.Abnormal))
		} else if rows == 0 {
			e.reject(Skipped, "the test command leaves it out")
		}
		for _, o := range seen {
			e.reach.Add(o.Reach)
		}
		e.executes = append([]string{}, e.reach.Executed...)
		e.reach.Add(found.Outside)
		return err
	})
}

// runAgain repeats each file's tests together, which costs less than repeating each before its kill counts.
func (r *round) runAgain(ctx context.Context) error {
	const repeats, allowance = 3, time.Second
	started := time.Now()
	return r.bench.Each(ctx, repeats*len(r.files), func(ctx context.Context, h score.Hand, i int) error {
		entries := slices.DeleteFunc(r.standing(), func(e *entry) bool { return e.file != r.files[i%len(r.files)] })
		if len(entries) == 0 || time.Since(started) > allowance {
			return nil
		}
		seen, _, err := h.Survey(ctx, lang.Survey{Tests: rowsOf(entries), Patience: patience})
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, e := range entries {
			r.note(e, seen, failsAtTimes)
		}
		return err
	})
}

func rowsOf(entries []*entry) (rows []lang.Test) {
	for _, e := range entries {
		rows = append(rows, e.rows...)
	}
	return rows
}
