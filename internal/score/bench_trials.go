package score

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Finding is what came of trying a mutant on one entry.
type Finding struct {
	Kills bool
	// Unsteady is set if the entry turned out to fail without the mutant too, now and then or when alone.
	Unsteady bool
	Message  string
}

// suspect returns a mutant as one that has no verdict yet, so that one test after another can convict it.
func (b *Bench) suspect(id string) (s *suspect) {
	b.run.locked(func() {
		known := b.run.byID[b.own[id]]
		s = &suspect{Verdict: &Verdict{Mutant: known.Mutant, Status: Pending}, executedBy: slices.Clone(known.executedBy)}
	})
	return s
}

// creditPasses counts a test's surveys among the repeats of its control, which then has to run only once.
func (b *Bench) creditPasses(t *test, route string) {
	runs := &atomic.Int32{}
	b.run.locked(func() { runs.Store(b.passes[t.Key]) })
	b.run.controlRuns.LoadOrStore(route+"\x00"+t.Key, runs)
}

// Try finds out which entries kill a mutant. An entry is a few surveyed tests that count as one, such as the rows of a table.
// The time limit is waited out only once, and only if no entry fails outright.
func (h Hand) Try(ctx context.Context, id string, entries [][]lang.Test) ([]Finding, error) {
	r, s, findings := h.bench.run, h.bench.suspect(id), make([]Finding, len(entries))
	if valid, err := r.checkCompiles(ctx, h.worker, s); err != nil || !valid {
		return findings, err
	}
	var open, stalled []*test
	entryOf := map[*test]int{}
	r.locked(func() {
		for i, entry := range entries {
			for _, t := range r.testsOf(entry) {
				open, entryOf[t] = append(open, t), i
			}
		}
	})
	prove := func(against charge) (err error) {
		t := against.tests[0]
		f := &findings[entryOf[t]]
		h.bench.creditPasses(t, against.seen.Route)
		f.Kills, err = r.prove(ctx, h.worker, s, against)
		// Unguarded, the mutant might have got what it needs to pass.
		f.Kills = h.box.TakeRefused() == "" && f.Kills
		r.locked(func() {
			if f.Unsteady = t.needsContext || t.excused != nil; t.excused != nil {
				f.Message = t.excused.Message
			}
		})
		if f.Kills || f.Unsteady {
			open = slices.DeleteFunc(open, func(other *test) bool { return entryOf[other] == entryOf[t] })
		}
		return err
	}
	var err error
	for len(open) > 0 && len(stalled) < mostStalls && err == nil {
		batch := slices.DeleteFunc(slices.Clone(open), func(t *test) bool { return t.File != open[0].File || t.group != open[0].group })
		limit := r.patience
		if batch[0].IsGroup() {
			limit = r.limit
		}
		endTurn := r.crew.takeTurn(r.contactIn(batch))
		var outcome lang.Outcome
		h.box.TakeRefused()
		outcome, err = r.try(ctx, h.worker, s, lang.Trial{Tests: neutral(batch), Limit: limit})
		endTurn()
		if outcome.Ending != lang.Green {
			// If the code does not even load, any test of that file shows it.
			batch = batch[:1+max(0, slices.IndexFunc(batch, func(t *test) bool { return outcome.Test != nil && t.Key == outcome.Test.Key }))]
		}
		open = slices.DeleteFunc(open, func(t *test) bool { return slices.Contains(batch, t) })
		if last := batch[len(batch)-1]; outcome.Ending == lang.Overdue && !last.IsGroup() {
			stalled = append(stalled, last)
			open = slices.DeleteFunc(open, func(t *test) bool { return entryOf[t] == entryOf[last] })
		} else if outcome.Ending != lang.Green && err == nil {
			err = prove(charge{tests: []*test{last}, seen: outcome, exact: len(batch) == 1})
		}
	}
	for _, t := range stalled {
		if err == nil && !s.Status.Caught() {
			err = prove(charge{tests: []*test{t}})
		}
	}
	if errors.Is(err, errInvalid) {
		err = nil
	}
	return findings, err
}

// Replay is a branch that tries mutants on a test in its place in the suite. It calls settle for those that it can.
func (b *Bench) Replay(tests []lang.Test, ids []string, settle func(id string, fails bool)) lang.Branch {
	var mutants []*mutant.Mutant
	for _, id := range ids {
		mutants = append(mutants, &b.suspect(id).Mutant)
	}
	return lang.Branch{
		Tests: tests, Limit: time.Second, OnlyResult: true,
		Pick:   func() []*mutant.Mutant { return mutants },
		Settle: func(m *mutant.Mutant, failed *lang.Test) { settle(b.given[m.ID], failed != nil) },
	}
}

// PassesInOrder runs some groups, or the whole suite if that is nil, with a mutant. The excused tests may fail.
func (h Hand) PassesInOrder(ctx context.Context, id string, groups, excused []lang.Test) (bool, error) {
	r := h.bench.run
	var contact lang.Contact
	r.locked(func() {
		for _, t := range r.testsOf(excused) {
			r.excuse(t, "", false)
		}
		contact = max(r.contact, r.mostContact)
	})
	defer r.crew.takeTurn(contact)()
	outcome, err := r.try(ctx, h.worker, h.bench.suspect(id), lang.Trial{Tests: groups, Limit: r.limit})
	return outcome.Ending == lang.Green, err
}
