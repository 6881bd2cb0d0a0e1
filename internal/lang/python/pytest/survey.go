package pytest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
)

var (
	errEnough = errors.New("the observer has seen enough")
	results   = map[string]lang.Result{"passed": lang.Passed, "skipped": lang.Skipped, "failed": lang.Failed}
)

// survey is one lang.Survey under way.
type survey struct {
	lang.Survey
	worker  *worker
	process *process
	// outside gathers the marks that belong to no test.
	outside marks
	contact lang.Contact
	failed  bool
	// forked is set if the process is a fork of a session.
	forked  bool
	running string
}

// Survey implements lang.Worker.
func (w *worker) Survey(ctx context.Context, wanted lang.Survey) (lang.Surveyed, error) {
	s := &survey{Survey: wanted, worker: w}
	var found lang.Surveyed
	err := s.runTests(ctx)
	if s.process == nil {
		return found, err
	}
	if err == nil && s.Tests == nil {
		var finished event
		if finished, err = s.process.finish(ctx, 0); err == nil {
			err = await.ErrExited
		}
		found.Bypassed = map[string]string{}
		for file, installed := range finished.Bypassed {
			found.Bypassed[strings.TrimPrefix(file, w.box.Repo+"/")] = installed
		}
	}
	if errors.Is(err, await.ErrExited) && ctx.Err() == nil {
		found.Abnormal, err = s.explainExit(ctx)
	}
	if errors.Is(err, await.ErrOverdue) {
		found.Abnormal, err = "a test stalled", nil
	}
	s.outside = append(s.outside, w.readMarks()...)
	found.Outside, found.Contact = w.slots.Reach(s.outside), s.outside.contact()
	w.release(s.process, max(s.contact, found.Contact))
	// A session is forked only if the programs that it started have ended, and its forks do not start them again.
	if s.forked && found.Contact == lang.Unseen {
		found.Contact, found.Loading = lang.Private, lang.Unseen
	}
	if errors.Is(err, errEnough) {
		err = nil
	}
	return found, err
}

func (s *survey) runTests(ctx context.Context) error {
	order, unloaded, err := s.launch(ctx)
	if err != nil {
		return err
	}
	for _, file := range unloaded {
		if !s.observe(file, 0) {
			return errEnough
		}
	}
	if order == nil || len(s.Branches) == 0 {
		return s.advance(ctx, request{All: s.Tests == nil, Tests: keys(s.Tests)})
	}
	places := map[string]int{}
	for place, key := range order {
		places[key] = place
	}
	next := 0
	for _, branch := range slices.SortedStableFunc(slices.Values(s.Branches), func(a, b lang.Branch) int {
		return places[a.Tests[0].Key] - places[b.Tests[0].Key]
	}) {
		start, listed := places[branch.Tests[0].Key]
		if !listed {
			continue
		}
		if err := s.advance(ctx, stretch(order, next, start)); err != nil {
			return err
		}
		if err := s.branch(ctx, branch, stretch(order, start, start+len(branch.Tests))); err != nil {
			return err
		}
		next = start
	}
	return s.advance(ctx, stretch(order, next, len(order)))
}

// launch starts the process. It returns the keys of its tests in order, if it is one that can branch.
func (s *survey) launch(ctx context.Context) (order []string, unloaded []event, err error) {
	w, content := s.worker, s.worker.probed()
	if s.Plain {
		content = w.originals.Plain()
	} else if !s.Fresh {
		session, err := w.session(ctx, scopeOf(s.Tests))
		if err == nil && s.Tests != nil {
			session, err = w.withFixtures(ctx, session)
		}
		if err != nil {
			return nil, nil, err
		}
		if session.process != nil {
			for _, t := range session.tests {
				order = append(order, t.Key)
			}
			s.outside, s.forked = slices.Clone(session.marks), true
			s.process, err = w.forkSession(ctx, session, content)
			return order, session.unloaded, err
		}
	}
	if err := w.ready(ctx); err != nil {
		return nil, nil, err
	}
	from := w.root
	if s.Fresh || s.Plain {
		from = nil
	}
	var collected event
	if s.process, collected, err = w.collect(ctx, from, content, scopeOf(s.Tests), 0); err == nil {
		s.outside = append(w.readMarks(), w.root.marks...)
		err = w.shared.Clear()
	}
	return nil, collected.Unloaded, err
}

func stretch(order []string, from, to int) request {
	c := request{Tests: order[from:min(to, len(order))]}
	if to < len(order) {
		c.Following = order[to]
	}
	return c
}

// advance runs tests in the surveying process itself.
func (s *survey) advance(ctx context.Context, c request) error {
	c.Do, c.Survey, c.MaySave = doRun, true, true
	s.process.send(c)
	for since := time.Now(); ; {
		e, err := await.NextUnlessStalled(ctx, s.process.events, s.process.pid, s.Patience)
		if err != nil {
			return err
		}
		switch e.Event {
		case "started":
			s.running = e.Key
		case "migrated":
			s.worker.noteInfected(e.Marks, &s.worker.shapesDatabase)
			s.worker.sawMigration.CompareAndSwap(false, !s.Plain)
		case "ended":
			if e.SlowFixture {
				s.worker.startsSlowFixture.Store(e.Test.Key, true)
			}
			took := time.Since(since)
			if s.running, since = "", time.Now(); !s.observe(e, took) {
				return errEnough
			}
		case "done":
			return nil
		}
	}
}

func (s *survey) observe(e event, took time.Duration) bool {
	seen := lang.Observation{
		Test: s.worker.neutral(e.Test), Result: results[e.Result], Duration: took,
		Contact: marks(e.Marks).contact(), Reach: s.worker.slots.Reach(e.Marks), Message: s.worker.unboxed(e.Message),
	}
	s.failed, s.contact = s.failed || seen.Result == lang.Failed, max(s.contact, seen.Contact)
	return s.Observe(seen)
}

// explainExit returns "" if the exit status says no more than the tests' own results did.
func (s *survey) explainExit(ctx context.Context) (string, error) {
	const someTestsFailed, noTests = 1, 5
	status, err := s.process.status(ctx, 0)
	if errors.Is(err, await.ErrExited) && ctx.Err() == nil { // Its parent went with it, as at the cap on processes.
		s.process.family.Stop()
		status, err = s.process.family.Wait(), nil
	}
	if s.running == "" && (status == 0 || status == noTests || status == someTestsFailed && s.failed) {
		return "", err
	}
	explanation := fmt.Sprintf("pytest exited with status %d", status)
	if s.process.family.RanOutOfMemory(s.process.pid) {
		explanation = "pytest hit the memory cap, which --memory raises"
	}
	if function, _, _ := strings.Cut(s.running, "#"); function != "" {
		explanation += " in " + function
	}
	// A fork's last words may still be on their way through the pipe.
	time.Sleep(20 * time.Millisecond)
	return strings.TrimSpace(s.worker.unboxed(s.process.family.TakeOutput()) + "\n" + explanation), err
}

// unboxed makes the paths in pytest's output count from the repository's root.
func (w *worker) unboxed(output string) string { return strings.ReplaceAll(output, w.box.Repo+"/", "") }
