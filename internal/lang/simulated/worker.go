package simulated

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

type worker struct {
	*Language
	*model
	targets lang.Targets
	// probed holds the ids of the targets' mutants.
	probed map[string]bool
}

// batch is the work of one process.
type batch struct {
	loads, tests []*test
	// whole is set if that is all of a group or of the suite.
	whole bool
}

// divide makes a batch for each group among some tests, or one for all of a suite that has none.
func (m *model) divide(wanted []lang.Test) (batches []*batch) {
	whole := wanted == nil
	if whole {
		for _, f := range m.files {
			wanted = append(wanted, f.load.Test)
		}
	}
	byGroup, loaded := map[string]*batch{}, map[*file]bool{}
	for _, named := range wanted {
		t := m.tests[named.Key]
		if byGroup[t.Group] == nil {
			byGroup[t.Group] = &batch{whole: whole}
			batches = append(batches, byGroup[t.Group])
		}
		b := byGroup[t.Group]
		if !loaded[t.file] {
			b.loads, loaded[t.file] = append(b.loads, t.file.load), true
		}
		if t == t.file.load {
			b.tests, b.whole = append(b.tests, t.file.tests...), true
		} else {
			b.tests = append(b.tests, t)
		}
	}
	return batches
}

// scope is for the log.
func scope(tests []lang.Test, lead string, fresh bool) (text string) {
	if tests == nil {
		text = lead + "the suite"
	} else if len(tests) > 0 && tests[0].IsGroup() {
		text = lead + tests[0].Name
	}
	if fresh {
		text += " fresh"
	}
	return text
}

func (w *worker) begin(ctx context.Context) error {
	if w.Trouble != nil {
		if err := w.Trouble(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (w *worker) Close() {}

func (w *worker) Compiles(ctx context.Context, m *mutant.Mutant) (bool, error) {
	if err := w.begin(ctx); err != nil {
		return false, err
	}
	return !w.mutants[m.ID].has("invalid"), nil
}

func (w *worker) SyntaxError(ctx context.Context, path string, source []byte) (*lang.Fault, error) {
	if err := w.begin(ctx); err != nil {
		return nil, err
	}
	w.log("compile", []string{path})
	for i, line := range strings.Split(string(source), "\n") {
		if kind, _, rest := parseHead(line); kind == "syntax" && strings.Contains(rest, "rejected") {
			return &lang.Fault{Line: i + 1, Message: "bad syntax"}, nil
		}
	}
	return nil, nil
}

func (w *worker) List(ctx context.Context, files []string) (tests []lang.Test, _ error) {
	if err := w.begin(ctx); err != nil {
		return nil, err
	}
	var loading time.Duration
	for _, f := range w.files {
		if files == nil && f.load.IsGroup() {
			tests = append(tests, f.load.Test)
		} else if files == nil || slices.Contains(files, f.load.File) {
			loading += f.load.alone.takes
			for _, t := range f.tests {
				tests = append(tests, t.Test)
			}
		}
	}
	return tests, w.wait(ctx, loading)
}

func (w *worker) Run(ctx context.Context, trial lang.Trial) (outcome lang.Outcome, err error) {
	if err := w.begin(ctx); err != nil {
		return outcome, err
	}
	id, what := trial.Mutant.ID, "try "+trial.Mutant.ID
	if trial.Control {
		id, what = "", "control"
	}
	var ran []string
	defer func() { w.log(what+scope(trial.Tests, " on ", trial.Fresh), ran) }()
	if w.mutants[id].has("invalid") || w.mutants[id].has("unbuildable") {
		return lang.Outcome{Ending: lang.Unbuildable}, nil
	}
	batches := w.divide(trial.Tests)
	outcome.Route = w.route(trial, batches)
	outcome.InMemory, outcome.Reused = outcome.Route == swapped, w.suite.has("reused")
	outcome.Repeatable = trial.Control && trial.Tests != nil && !w.suite.has("groups")
	for _, b := range batches {
		p := w.start(id, false)
		for _, t := range slices.Concat(b.loads, b.tests) {
			isLoad, key := t == t.file.load, t.Key
			if slices.Contains(trial.Omitted, key) {
				continue
			}
			if isLoad {
				key = ""
			} else if w.Log != nil {
				ran = append(ran, t.Name)
			}
			if trial.Wary && (t.alone.has("shares") || t.then.has("shares")) {
				outcome.Ending, outcome.Contact = lang.Red, lang.Shared
				return outcome, nil
			}
			s, err := w.perform(ctx, p, t, trial.Limit(key))
			if err != nil {
				return outcome, err
			}
			outcome.Contact, outcome.Repeatable = max(outcome.Contact, s.contact()), outcome.Repeatable && !s.has("flaky") && !s.has("varies")
			if s.ending == lang.Green || s.ending == lang.Red && !s.has("crashes") && slices.Contains(trial.Excused, t.Key) {
				continue
			}
			if outcome.Ending, outcome.Detail = s.ending, s.message; !isLoad || t.IsGroup() {
				outcome.Test = new(t.Test)
			}
			return outcome, nil
		}
	}
	return outcome, nil
}

const swapped = "swapped"

func (w *worker) route(trial lang.Trial, batches []*batch) string {
	actsAtLoad := func(load *test) bool { return load.alone.does(trial.Mutant.ID, infecting...) }
	switch {
	case trial.Fresh:
		return "fresh"
	case !w.suite.has("groups") && len(batches) > 0 && slices.ContainsFunc(batches[0].loads, actsAtLoad):
		return "imported"
	}
	return swapped
}
