package score

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// Where a suite falls into groups that share no memory, a group run in its own order is as good as the whole suite. So
// groups are surveyed side by side, each only once, and a survivor needs only those in which it makes a difference.

const (
	// quickGroup is the time of tests below which running them all costs no more than picking one and proving it alone.
	quickGroup = 50 * time.Millisecond
	// nearGroupAllowance bounds a first try at the whole of a group that the change's own tests are only a part of.
	nearGroupAllowance = 300 * time.Millisecond
	// mostGuessedTests bounds the tests that are taken from a group for merely standing near a mention of the change.
	mostGuessedTests = 8
)

func inGroups(tests []lang.Test) bool { return len(tests) > 0 && tests[0].Group != "" }

func groupOf(t lang.Test) lang.Test {
	if t.IsGroup() {
		return t
	}
	return lang.Test{Key: t.Group, Group: t.Group, Name: t.Group, File: t.File}
}

// isQuick reports whether a surveyed group's tests take little time, or less than getting to them does.
func (g *test) isQuick() bool {
	var testing time.Duration
	for _, t := range g.members {
		testing += t.duration
	}
	return g.surveyed && (testing < quickGroup || 2*testing < g.duration)
}

// surveyNearGroups is surveyNear for tests in groups.
func (r *run) surveyNearGroups(ctx context.Context, worker lang.Worker, ordered []lang.Test, holding int, own bool) (allPassed bool, err error) {
	near := ordered[:max(holding, 1)]
	if !own {
		near = ordered[:min(len(ordered), mostGuessedTests)]
	}
	var groups []lang.Test
	for _, t := range near {
		var known bool
		r.locked(func() { known = r.tests[t.Group] != nil && r.tests[t.Group].surveyed })
		if !known && !slices.ContainsFunc(groups, func(g lang.Test) bool { return g.Key == t.Group }) {
			groups = append(groups, groupOf(t))
		}
	}
	for _, group := range groups {
		part := slices.DeleteFunc(slices.Clone(near), func(t lang.Test) bool { return t.Group != group.Key })
		allowance := time.Duration(0)
		if !part[0].IsGroup() {
			if allowance, err = r.surveyPart(ctx, worker, part, own); err != nil {
				break
			} else if allowance > nearGroupAllowance {
				continue
			}
			allowance += nearGroupAllowance
		}
		if err = r.surveyGroup(ctx, worker, group, allowance); err != nil {
			break
		}
	}
	r.locked(func() { allPassed = !r.sawFailure() })
	return allPassed, err
}

// surveyPart surveys some tests of one group, and returns the time that they took.
func (r *run) surveyPart(ctx context.Context, worker lang.Worker, part []lang.Test, own bool) (took time.Duration, err error) {
	seen, _, err := observe(ctx, worker, lang.Survey{Tests: part, Patience: outOfOrderPatience})
	r.locked(func() {
		for _, o := range seen {
			r.record(o).own, took = own, took+o.Duration
		}
		// A test that uses something shared must not be cut short.
		if len(seen) == 0 || seen[0].Contact == lang.Shared {
			took = max(took, 2*nearGroupAllowance)
		}
	})
	return took, err
}

// surveyGroup records a group only if it ends within the allowance, which is no limit if 0.
func (r *run) surveyGroup(ctx context.Context, worker lang.Worker, group lang.Test, allowance time.Duration) error {
	bounded, stop := ctx, func() {}
	if allowance > 0 {
		bounded, stop = context.WithTimeout(ctx, allowance)
	}
	defer stop()
	seen, found, err := observe(bounded, worker, lang.Survey{Tests: []lang.Test{group}})
	if bounded.Err() != nil && ctx.Err() == nil {
		return nil
	}
	if err == nil {
		r.locked(func() { r.recordGroup(seen, found) })
	}
	return err
}

func (l *ledger) recordGroup(seen []lang.Observation, found lang.Surveyed) {
	group := l.test(seen[0].Test)
	// What a part of it showed out of order is no evidence of what it does in order.
	if group.observed {
		inGroup := func(t *test) bool { return t.group == group }
		for _, s := range l.suspects {
			s.executedBy, s.infects, s.readBy = slices.DeleteFunc(s.executedBy, inGroup), slices.DeleteFunc(s.infects, inGroup), slices.DeleteFunc(s.readBy, inGroup)
		}
	}
	group.surveyed, group.members = true, nil
	for i, o := range seen {
		if l.suite = append(l.suite, l.record(o)); i > 0 {
			group.members = append(group.members, l.test(o.Test))
		}
	}
	l.recordOutside(found)
}

// runGroupBaseline has every hand follow up the leads so far, and survey another group whenever there is none.
func (r *run) runGroupBaseline(ctx context.Context, groups []lang.Test) error {
	due := make(chan lang.Test, len(groups))
	r.locked(func() {
		for _, g := range groups {
			isNeeded := !g.Unrelated || r.WholeSuite && r.duty.covers(g.Key)
			if r.partial = r.partial || !isNeeded; !r.test(g).surveyed && isNeeded {
				due <- g
			}
		}
	})
	close(due)
	total := len(due)
	err := r.crew.all(ctx, func(ctx context.Context, h *hand, _ bool) error {
		for more := true; more; {
			if err := r.followLeads(ctx, h); err != nil {
				return err
			}
			r.locked(func() { more = r.WholeSuite || r.sawFailure() || r.anyAlive() })
			var group lang.Test
			if more {
				group, more = <-due
			}
			if !more {
				break
			}
			if err := h.do(ctx, func(ctx context.Context, worker lang.Worker) error { return r.surveyBeside(ctx, worker, group) }); err != nil {
				return err
			}
			r.locked(func() { r.progress.Advance(total-len(due), total) })
		}
		return nil
	})
	if err != nil || len(due) > 0 {
		return err
	}
	// Before the suite is refused, the groups that were left out have their say.
	var needsRest bool
	if r.locked(func() { needsRest = r.partial && !r.WholeSuite && r.checkUsable() != nil }); needsRest {
		r.WholeSuite, r.partial = true, false
		return r.runGroupBaseline(ctx, groups)
	}
	return r.crew.hands[0].do(ctx, func(ctx context.Context, worker lang.Worker) error {
		return r.acceptBaseline(ctx, worker, lang.Surveyed{})
	})
}

// surveyBeside surveys a group while others run. If it fails it goes again alone, in case it collided with one.
func (r *run) surveyBeside(ctx context.Context, worker lang.Worker, group lang.Test) error {
	contact := lang.Unseen
	// Once one group has used a server, the next is likely to use the same.
	r.locked(func() { contact = max(contact, r.contact, r.mostContact) })
	for ; ; contact = lang.Shared {
		endTurn := r.crew.takeTurn(contact)
		seen, found, err := observe(ctx, worker, lang.Survey{Tests: []lang.Test{group}})
		if endTurn(); err != nil {
			return err
		}
		failed := slices.ContainsFunc(seen, func(o lang.Observation) bool { return o.Result == lang.Failed })
		if contact == lang.Shared || !failed || len(r.crew.hands) == 1 {
			r.locked(func() { r.recordGroup(seen, found) })
			return nil
		}
	}
}

// runOpenGroups shares out the groups that live mutants have yet to pass, so that even one mutant keeps every hand busy.
func (r *run) runOpenGroups(ctx context.Context) error {
	type task struct {
		*suspect
		group *test
	}
	var tasks []task
	if err := r.checkAllCompile(ctx); err != nil {
		return err
	}
	r.locked(func() {
		for _, s := range slices.DeleteFunc(r.alive(), func(s *suspect) bool { return !r.trustsSurvey(s) }) {
			open := s.openGroups()
			slices.SortStableFunc(open, func(a, b *test) int {
				return cmp.Or(cmp.Compare(b.kills, a.kills), cmp.Compare(a.duration, b.duration))
			})
			for _, group := range open {
				tasks = append(tasks, task{s, group})
			}
			s.doubted = false
		}
	})
	var taken atomic.Int64
	return r.crew.all(ctx, func(ctx context.Context, h *hand, _ bool) error {
		for next := int(taken.Add(1)); next <= len(tasks); next = int(taken.Add(1)) {
			t, alive := tasks[next-1], false
			r.locked(func() { alive = t.Status == Pending; r.progress.Advance(next-1, len(tasks)) })
			if !alive {
				continue
			}
			err := h.do(ctx, func(ctx context.Context, worker lang.Worker) error {
				passed, err := r.tryInOrder(ctx, worker, t.suspect, []*test{t.group}, false)
				if passed {
					r.locked(func() { t.clearGroup(t.group) })
				}
				return err
			})
			if err != nil && !errors.Is(err, errInvalid) {
				return err
			}
		}
		return nil
	})
}
