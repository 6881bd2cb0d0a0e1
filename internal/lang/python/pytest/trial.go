package pytest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
)

// teardownPatience is how long a test that holds something outside its process gets to release it.
const teardownPatience = 5 * time.Second

// Run implements lang.Worker.
func (w *worker) Run(ctx context.Context, t lang.Trial) (lang.Outcome, error) {
	s, err := w.sessionToSwapIn(ctx, t)
	if err != nil {
		return lang.Outcome{}, err
	}
	r := &trial{Trial: t, worker: w, session: s}
	outcome, err := r.run(ctx)
	if err != nil && ctx.Err() == nil && !t.Fresh {
		// The mutant may have taken the process that it was forked from down with it.
		w.stop()
		t.Fresh = true
		return w.Run(ctx, t)
	}
	if err == nil && r.preloaded && t.Control && outcome.Ending != lang.Green {
		w.root.preloaded.close()
		w.root.preloaded = w.root
		return w.Run(ctx, t)
	}
	if err == nil && s != nil && !t.Control && w.infected(r.marks, t.Mutant) {
		// Only code that escaped the swap still has the probe.
		w.unswappable[t.Mutant.ID] = true
		return w.Run(ctx, t)
	}
	return outcome, err
}

// sessionToSwapIn returns nil if the mutant has to be there before the project is imported.
func (w *worker) sessionToSwapIn(ctx context.Context, t lang.Trial) (*session, error) {
	_, atImport := w.actsAtImport.Load(t.Mutant.ID)
	if t.Fresh || w.unswappable[t.Mutant.ID] || atImport && w.openSession(scopeOf(t.Tests)) == nil ||
		!w.targets[w.byPath[t.Mutant.Path]].InFunction(t.Mutant) {
		return nil, w.ready(ctx)
	}
	s, err := w.session(ctx, scopeOf(t.Tests))
	if err != nil || s.process == nil || w.infected(s.marks, t.Mutant) {
		return nil, err
	}
	if _, shapes := w.shapesDatabase.Load(t.Mutant.ID); t.Tests == nil || shapes {
		return s, nil
	}
	warmed, err := w.withFixtures(ctx, s)
	if err != nil || w.infected(warmed.marks, t.Mutant) {
		return s, err
	}
	return warmed, nil
}

// trial is one lang.Trial under way.
type trial struct {
	lang.Trial
	worker *worker
	// session is nil if the mutant is imported from disk.
	session   *session
	process   *process
	outcome   lang.Outcome
	marks     marks
	preloaded bool
	// running is the key of the test that has started, if one has.
	running string
}

func (t *trial) run(ctx context.Context) (lang.Outcome, error) {
	w := t.worker
	if t.Wary {
		sign := filepath.Join(w.box.Private, "wary")
		if err := os.WriteFile(sign, nil, 0o600); err != nil {
			return t.outcome, err
		}
		defer os.Remove(sign) //nolint:errcheck // It is our own file.
	}
	err := t.launch(ctx)
	if t.process == nil {
		return t.outcome, err
	}
	if err == nil && t.outcome.Ending == lang.Green {
		err = t.runTests(ctx)
	}
	if err == nil && t.outcome.Ending == lang.Green && (t.Tests == nil || t.Fresh) {
		t.running = ""
		if _, err = t.process.finish(ctx, t.Limit("")); err == nil {
			err = await.ErrExited
		}
	}
	switch {
	case errors.Is(err, await.ErrExited) && ctx.Err() == nil:
		err = t.judgeExit(ctx)
	case errors.Is(err, await.ErrOverdue):
		t.end(lang.Overdue, "")
		err = nil
	}
	t.marks = w.readMarks()
	t.outcome.Contact = t.marks.contact()
	w.release(t.process, t.outcome.Contact)
	return t.outcome, err
}

func (t *trial) launch(ctx context.Context) (err error) {
	w, content := t.worker, t.worker.originals.Plain()
	if target := w.targets[w.byPath[t.Mutant.Path]]; !t.Control && t.session != nil {
		content[target.Path] = target.Aligned(t.Mutant)
	} else if !t.Control {
		content[target.Path] = t.Mutant.Apply(target.Source)
	}
	if t.session != nil {
		t.outcome.InMemory, t.outcome.Route = true, "swapped in "+cmp.Or(strings.Join(t.session.scope, " "), "the whole suite")
		if t.session.hasFixtures {
			t.outcome.Route += ", with its fixtures"
		}
		t.process, err = w.forkSession(ctx, t.session, content)
		return err
	}
	from := w.root
	t.outcome.Route = "imported"
	if t.Fresh || from.loadedTarget {
		from, t.outcome.Route = nil, "fresh process"
	} else if t.Tests != nil {
		if from, err = w.withLibraries(ctx); err != nil {
			return err
		}
		if t.preloaded = from != w.root; t.preloaded {
			t.outcome.Route += ", libraries preloaded"
		}
	}
	var collected event
	t.process, collected, err = w.collect(ctx, from, content, scopeOf(t.Tests), t.Limit(""))
	for _, file := range collected.Unloaded {
		if file.Result == "failed" && !slices.Contains(t.Excused, file.Test.Key) {
			t.outcome.Ending, t.outcome.Test = lang.Red, new(w.neutral(file.Test))
			break
		}
	}
	return err
}

func (t *trial) runTests(ctx context.Context) error {
	w := t.worker
	_, shapes := w.shapesDatabase.Load(t.Mutant.ID)
	c := request{
		Do: doRun, All: t.Tests == nil, Tests: keys(t.Tests), Excused: t.Excused, Omitted: t.Omitted, Swap: t.session != nil, Rebuild: shapes,
		IsMutant: !t.Control, Brief: t.Tests != nil && !t.Fresh,
		MaySave: !shapes && (t.Control || w.sawMigration.Load()), WatchChance: t.Control && t.Tests != nil,
	}
	var lookForEndlessLoop func()
	if !t.Control {
		lookForEndlessLoop = func() { _ = syscall.Kill(t.process.pid, syscall.SIGURG) }
		if c.Swap {
			c.Mutated = w.mutated(t.Mutant)
		}
	}
	t.process.send(c)
	for {
		e, err := t.process.next(ctx, t.Limit(t.running), lookForEndlessLoop)
		if err != nil {
			return err
		}
		switch e.Event {
		case "started":
			t.running = e.Key
		case "failed":
			t.outcome.Ending, t.outcome.Test, t.outcome.Detail = lang.Red, new(w.neutral(e.Test)), e.Message
			return nil
		case "endless":
			t.outcome.Ending, t.outcome.Test, t.outcome.Detail = lang.Endless, new(w.neutral(e.Test)), "endless loop"
			return nil
		case "done":
			t.outcome.Repeatable = e.Repeatable
			return nil
		}
	}
}

// judgeExit goes by the exit status, as the oracle does.
func (t *trial) judgeExit(ctx context.Context) error {
	const someTestsFailed, noTests = 1, 5
	status, err := t.process.status(ctx, t.Limit(""))
	excusable := t.running == "" && (status == someTestsFailed && len(t.Excused) > 0 || status == noTests && t.Tests != nil)
	switch {
	case t.process.family.RanOutOfMemory(t.process.pid):
		t.end(lang.Endless, "memory cap")
	case status != 0 && !excusable:
		t.end(lang.Red, fmt.Sprintf("pytest exited with status %d", status))
	}
	return err
}

func (t *trial) end(ending lang.Ending, detail string) {
	t.outcome.Ending, t.outcome.Detail = ending, detail
	known := slices.Clone(t.Tests)
	for _, s := range t.worker.sessions {
		if at := slices.IndexFunc(s.tests, func(listed test) bool { return listed.Key == t.running }); at >= 0 {
			known = append(known, t.worker.neutral(s.tests[at]))
		}
	}
	if at := slices.IndexFunc(known, func(listed lang.Test) bool { return listed.Key == t.running }); at >= 0 {
		t.outcome.Test = &known[at]
	}
}

// release ends a process that has run tests. One with a hold on something outside gets to tear its fixtures down.
func (w *worker) release(p *process, contact lang.Contact) {
	if contact == lang.Private || p.conn == nil {
		p.close()
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), teardownPatience)
	defer cancel()
	// A test that has failed is in its teardown already. One that hangs has to be interrupted first.
	p.send(request{Do: doProceed})
	if _, err := p.await(ctx, "finished", time.Second); errors.Is(err, await.ErrOverdue) {
		_ = syscall.Kill(p.pid, syscall.SIGINT)
		_, _ = p.await(ctx, "finished", 0)
	}
	p.close()
	_, _ = p.status(ctx, 0)
	if p.parent != nil {
		p.family.KillOrphans(p.parent.pid)
	}
}
