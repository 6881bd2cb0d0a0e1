package score

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Bench runs chosen tests against chosen mutants, with a score's workers, turns, limits and standard of proof.
type Bench struct {
	run     *run
	scratch *sandbox.Scratch
	runner  lang.Runner
	// own maps the caller's id of each mutant to the bench's, and given back.
	own, given map[string]string
	// passes counts, by a test's key, the surveys that it has passed. The run's mutex guards it.
	passes map[string]int32
}

// OpenBench starts nothing yet. The mutants come from another version of the project with the same sources.
func OpenBench(ctx context.Context, language lang.Language, project lang.Project, mutants []mutant.Mutant, sources lang.Sources, options Options) (*Bench, error) {
	plan := &Plan{Project: project, Language: language, Codebase: language.Open(project), Sources: sources}
	b := &Bench{own: map[string]string{}, given: map[string]string{}, passes: map[string]int32{}}
	err := b.adopt(ctx, plan, mutants)
	if err == nil {
		b.runner, err = plan.Codebase.Runner(ctx, plan.Targets())
	}
	if err == nil {
		b.scratch, err = sandbox.Open(project.Snapshot, options.Sandbox)
	}
	if err != nil {
		return nil, err
	}
	options.Progress = unwatched{}
	b.run = newRun(plan, options)
	b.run.crew = newCrew(b.scratch, b.runner, max(1, options.Jobs), options.Trace)
	return b, nil
}

// adopt has the codebase find the mutants anew. Ids count occurrences among the scanned lines, and so may come out otherwise.
func (b *Bench) adopt(ctx context.Context, plan *Plan, mutants []mutant.Mutant) error {
	var files []lang.Changed
	plan.Mutants = slices.SortedStableFunc(slices.Values(mutants), func(x, y mutant.Mutant) int {
		return cmp.Or(cmp.Compare(x.Path, y.Path), cmp.Compare(x.Start, y.Start))
	})
	for _, m := range plan.Mutants {
		if len(files) == 0 || files[len(files)-1].Path != m.Path {
			files = append(files, lang.Changed{File: change.File{Path: m.Path}, Source: plan.Sources[m.Path]})
		}
		last := &files[len(files)-1]
		last.Lines.Numbers = slices.Compact(append(last.Lines.Numbers, m.Line))
	}
	found, _, err := plan.Codebase.Scan(ctx, files)
	ids := idsByEdit(found)
	for i, m := range plan.Mutants {
		plan.Mutants[i].ID = cmp.Or(ids[editOf(m)], m.ID)
		b.own[m.ID], b.given[plan.Mutants[i].ID] = plan.Mutants[i].ID, m.ID
	}
	return err
}

// Close ends the workers, and removes their copies.
func (b *Bench) Close() error {
	b.run.crew.dismiss()
	return b.scratch.Close()
}

// Each does n tasks side by side. The first goes to the first worker, and so does a lone one.
func (b *Bench) Each(ctx context.Context, n int, task func(ctx context.Context, h Hand, i int) error) error {
	var taken atomic.Int64
	return b.run.crew.all(ctx, func(ctx context.Context, h *hand, first bool) error {
		i := 0
		if !first {
			i = int(taken.Add(1))
		}
		for ; i < n; i = int(taken.Add(1)) {
			if err := h.do(ctx, func(ctx context.Context, worker lang.Worker) error { return task(ctx, Hand{b, worker, h.box}, i) }); err != nil {
				return err
			}
		}
		return nil
	})
}

// Elsewhere does a task with a worker of its own, in a copy that differs from the others as sandbox.Box.Variant says.
func (b *Bench) Elsewhere(ctx context.Context, variant int, task func(context.Context, Hand) error) (err error) {
	visitors := newCrew(b.scratch, b.runner, 1, b.run.Trace)
	defer visitors.dismiss()
	h := visitors.hands[0]
	if h.box, err = b.scratch.NewBox(); err != nil {
		return err
	}
	h.box.Variant, h.number = variant, -variant
	return h.do(ctx, func(ctx context.Context, worker lang.Worker) error { return task(ctx, Hand{b, worker, h.box}) })
}

// Hand is one worker of a Bench.
type Hand struct {
	bench  *Bench
	worker lang.Worker
	box    *sandbox.Box
}

// Refused is the last service that the guard kept the hand's latest survey from, or "".
func (h Hand) Refused() string { return h.box.TakeRefused() }

// Written is the last file that the hand's latest survey, or its loading before any, tried to change and should not.
func (h Hand) Written() string { return h.box.TakeWritten() }

// List is as in lang.Worker.
func (h Hand) List(ctx context.Context, files []string) ([]lang.Test, error) {
	started, r := time.Now(), h.bench.run
	tests, err := h.worker.List(ctx, files)
	r.locked(func() { r.loading = max(r.loading, time.Since(started)) })
	return tests, err
}

// Survey runs tests on unmutated code, in their turn. Their times set the limits of later trials.
func (h Hand) Survey(ctx context.Context, survey lang.Survey) (seen []lang.Observation, found lang.Surveyed, err error) {
	r := h.bench.run
	var contact lang.Contact
	r.locked(func() {
		// What the tests touch is not known before they have run, so a survey that goes again alone has to wait for this one.
		contact = max(lang.Unseen, r.contactOf(r.testsOf(survey.Tests)))
		if r.observed == 0 {
			contact = lang.Shared
		}
	})
	survey.Jobs = r.Jobs
	for ; ; contact = lang.Shared {
		endTurn := r.crew.takeTurn(contact)
		h.box.TakeRefused()
		h.box.TakeWritten()
		seen, found, err = observe(ctx, h.worker, survey)
		endTurn()
		collided := slices.ContainsFunc(seen, func(o lang.Observation) bool {
			return o.Result == lang.Failed && max(o.Contact, found.Contact, found.Loading) != lang.Private
		})
		if err != nil || !collided || contact == lang.Shared {
			break
		}
	}
	r.locked(func() {
		for i, o := range seen {
			r.record(o).surveyedAlone, seen[i].Reach = true, h.bench.translate(o.Reach)
			if o.Result == lang.Passed {
				h.bench.passes[o.Test.Key]++
			}
		}
		r.recordOutside(found)
	})
	found.Outside = h.bench.translate(found.Outside)
	return seen, found, err
}

func (l *ledger) testsOf(tests []lang.Test) (known []*test) {
	for _, t := range tests {
		known = append(known, l.test(t))
	}
	return known
}

func (b *Bench) translate(reach lang.Reach) lang.Reach {
	given := func(ids []string) (translated []string) {
		for _, id := range ids {
			translated = append(translated, b.given[id])
		}
		return translated
	}
	return lang.Reach{Executed: given(reach.Executed), Infected: given(reach.Infected), Read: given(reach.Read)}
}

type unwatched struct{}

func (unwatched) Stage(string)           {}
func (unwatched) Advance(int, int)       {}
func (unwatched) Survivor(mutant.Mutant) {}
