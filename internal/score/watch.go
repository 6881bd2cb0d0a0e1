package score

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// Watch learns from a score what the unmutated tests do, for work that would otherwise have to run them again. Its marks are
// mutants that get a probe, and are never put in. The score sees nothing of them.
type Watch struct {
	// Seen has an observation for each test, whose reach is that of the marks. Whole is set if that is all that can get to one.
	Seen    []lang.Observation
	Whole   bool
	Contact lang.Contact
	// Verdicts is nil unless the score was completed.
	Verdicts []Verdict

	codebase lang.Codebase
	// scanned has all that codebase has found, and marks those of them that are watched.
	scanned, marks []mutant.Mutant
	sources        lang.Sources

	mu sync.Mutex
	// places has each test's index in Seen, by its key.
	places map[string]int
	// spoilt is set once the tests have run in some other way than a new worker would run them, or on other code.
	spoilt bool
}

// NewWatch watches the mutants of a plan. They are a choice of scanned, which has every mutant of the plan's files.
func NewWatch(marked *Plan, scanned []mutant.Mutant) *Watch {
	return &Watch{codebase: marked.Codebase, scanned: scanned, marks: slices.Clone(marked.Mutants), sources: marked.Sources}
}

// adopt returns the plan in the terms of the watch's codebase, or nil if that does not know all of its mutants. An id counts
// the like lines before it, so a scan of whole files may give another than a scan of the changed lines.
func (w *Watch) adopt(plan *Plan) *Plan {
	ids := idsByEdit(w.scanned)
	adopted := *plan
	adopted.Codebase, adopted.Mutants = w.codebase, slices.Clone(plan.Mutants)
	for i, m := range plan.Mutants {
		if adopted.Mutants[i].ID = ids[editOf(m)]; adopted.Mutants[i].ID == "" {
			return nil
		}
	}
	return &adopted
}

func editOf(m mutant.Mutant) mutant.Mutant {
	return mutant.Mutant{Path: m.Path, Start: m.Start, End: m.End, Replacement: m.Replacement, Operator: m.Operator}
}

// idsByEdit keeps the first of two mutants that are alike, since the second is left out as a duplicate.
func idsByEdit(mutants []mutant.Mutant) map[mutant.Mutant]string {
	ids := map[mutant.Mutant]string{}
	for _, m := range slices.Backward(mutants) {
		ids[editOf(m)] = m.ID
	}
	return ids
}

// runWatched is runProject for a plan that has a watch.
func runWatched(ctx context.Context, plan *Plan, options Options) (*Result, error) {
	adopted := plan.Watch.adopt(plan)
	if adopted == nil || options.NoSelect {
		unwatched := *plan
		unwatched.Watch = nil
		return runProject(ctx, &unwatched, options)
	}
	result, err := runProject(ctx, adopted, options)
	if result == nil {
		return nil, err
	}
	for i, m := range plan.Mutants {
		result.Verdicts[i].ID = m.ID
	}
	if ctx.Err() == nil {
		plan.Watch.Verdicts = result.Verdicts
	}
	return result, err
}

// runner has probes for a plan's targets and for the marks.
func (w *Watch) runner(ctx context.Context, plan *Plan) (lang.Runner, error) {
	r := watchingRunner{watch: w, judged: map[string]bool{}, marked: map[string]bool{}, judgedFiles: plan.Targets().Paths()}
	all := slices.DeleteFunc(slices.Clone(plan.Mutants), func(m mutant.Mutant) bool { return m.Ignored != "" })
	for _, m := range all {
		r.judged[m.ID] = true
	}
	for _, m := range w.marks {
		if r.marked[m.ID] = true; !r.judged[m.ID] {
			all = append(all, m)
		}
	}
	slices.SortStableFunc(all, func(a, b mutant.Mutant) int { return cmp.Or(byPath(a, b), a.Start-b.Start) })
	var err error
	r.Runner, err = plan.Codebase.Runner(ctx, lang.TargetsOf(all, w.sources))
	return r, err
}

// conclude keeps only what a finished run still stands by.
func (w *Watch) conclude(r *run) {
	if w.Whole = r.whole; r.blind || w.spoilt {
		w.Seen, w.Whole = nil, false
	}
}

// note joins the runs of one test. One that has passed anywhere has only lacked its context elsewhere.
func (w *Watch) note(o lang.Observation) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.places == nil {
		w.places = map[string]int{}
	}
	at, known := w.places[o.Test.Key]
	switch {
	case !known:
		w.places[o.Test.Key], w.Seen = len(w.Seen), append(w.Seen, o)
	case w.Seen[at].Result == lang.Passed:
		w.Seen[at].Reach.Add(o.Reach)
	default:
		w.Seen[at] = o
	}
	w.Contact = max(w.Contact, o.Contact)
}

type watchingRunner struct {
	lang.Runner
	watch *Watch
	// judged has the ids of the score's mutants, and marked those of the marks.
	judged, marked map[string]bool
	judgedFiles    []string
}

func (r watchingRunner) Worker(box *sandbox.Box) (lang.Worker, error) {
	worker, err := r.Runner.Worker(box)
	if err != nil {
		return nil, err
	}
	return watchingWorker{worker, r}, nil
}

type watchingWorker struct {
	lang.Worker
	runner watchingRunner
}

func (w watchingWorker) Survey(ctx context.Context, s lang.Survey) (lang.Surveyed, error) {
	watch, observe := w.runner.watch, s.Observe
	s.Observe = func(o lang.Observation) bool {
		if marked := o; !s.Plain && ctx.Err() == nil {
			marked.Reach = within(o.Reach, w.runner.marked)
			watch.note(marked)
		}
		o.Reach = within(o.Reach, w.runner.judged)
		return observe(o)
	}
	found, err := w.Worker.Survey(ctx, s)
	watch.mu.Lock()
	defer watch.mu.Unlock()
	watch.Contact, watch.spoilt = max(watch.Contact, found.Contact), watch.spoilt || len(found.Bypassed) > 0
	found.Outside = within(found.Outside, w.runner.judged)
	maps.DeleteFunc(found.Bypassed, func(file, _ string) bool { return !slices.Contains(w.runner.judgedFiles, file) })
	return found, err
}

func within(reach lang.Reach, wanted map[string]bool) lang.Reach {
	only := func(ids []string) []string {
		return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !wanted[id] })
	}
	return lang.Reach{Executed: only(reach.Executed), Infected: only(reach.Infected), Read: only(reach.Read)}
}
