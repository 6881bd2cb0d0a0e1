package simulated

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// survey is one lang.Survey under way.
type survey struct {
	lang.Survey
	*worker
	found lang.Surveyed
	ran   []string
}

func (w *worker) Survey(ctx context.Context, wanted lang.Survey) (_ lang.Surveyed, err error) {
	if err := w.begin(ctx); err != nil {
		return lang.Surveyed{}, err
	}
	s, run := &survey{Survey: wanted, worker: w}, (*survey).runTests
	if w.suite.has("groups") {
		run = (*survey).runGroup
	}
	for _, b := range w.divide(s.Tests) {
		var more bool
		if more, err = run(s, ctx, b); !more {
			break
		}
		if b.whole && w.suite.has("bypassed") && len(w.targets) > 0 {
			s.found.Bypassed = map[string]string{w.targets[0].Path: "installed/" + w.targets[0].Path}
		}
	}
	what := "survey" + scope(s.Tests, " ", s.Fresh)
	if s.Plain {
		what += " plain"
	}
	w.log(what, s.ran)
	return s.found, err
}

// observe runs a test or a load, and reports whether the process is still there.
func (s *survey) observe(ctx context.Context, p *process, t *test) (seen lang.Observation, lives bool, _ error) {
	if t != t.file.load && s.Log != nil {
		s.ran = append(s.ran, t.Name)
	}
	limit := forever
	if s.Patience > 0 && (t.alone.has("stalls") || t.then.has("stalls")) {
		limit = s.Patience
	}
	step, err := s.perform(ctx, p, t, limit)
	seen = lang.Observation{Test: t.Test, Duration: step.takes, Contact: step.contact(), Message: step.message}
	if step.has("skips") {
		seen.Result = lang.Skipped
	} else if step.ending != lang.Green {
		seen.Result = lang.Failed
	}
	if !s.Plain {
		seen.Reach = s.reach(step.behaviour)
	}
	return seen, err == nil && step.ending != lang.Overdue && !step.has("crashes"), err
}

func (s *survey) reach(b behaviour) (reach lang.Reach) {
	for _, id := range slices.Sorted(maps.Keys(b.verbs)) {
		if s.probed[id] && b.executes(id) {
			reach.Executed = append(reach.Executed, id)
		}
		if s.probed[id] && b.does(id, infecting...) {
			reach.Infected = append(reach.Infected, id)
		}
		if s.probed[id] && b.does(id, reading...) {
			reach.Read = append(reach.Read, id)
		}
	}
	return reach
}

// runTests tells of each test as it ends, as pytest does.
func (s *survey) runTests(ctx context.Context, b *batch) (more bool, _ error) {
	p, branches := s.start("", !s.Plain), map[string][]lang.Branch{}
	for _, branch := range s.Branches {
		if b.whole && !s.Fresh && !s.suite.has("unbranching") {
			branches[branch.Tests[0].Key] = append(branches[branch.Tests[0].Key], branch)
		}
	}
	for _, t := range slices.Concat(b.loads, b.tests) {
		for _, branch := range branches[t.Key] {
			s.branch(ctx, p, branch)
		}
		seen, lives, err := s.observe(ctx, p, t)
		isLoad := t == t.file.load
		if isLoad {
			s.found.Outside.Add(seen.Reach)
			if seen.Contact == lang.Unseen {
				s.found.Loading = lang.Unseen
			} else {
				s.found.Contact = max(s.found.Contact, seen.Contact)
			}
		}
		if err != nil {
			return false, err
		}
		if !lives || isLoad && seen.Result == lang.Failed {
			s.found.Abnormal = "the runner gave up in " + t.Name
			return false, nil
		} else if !isLoad && !s.Observe(seen) {
			return false, nil
		}
	}
	return true, nil
}

// runGroup tells of a group's tests once they have all ended, as lang/isolated does.
func (s *survey) runGroup(ctx context.Context, b *batch) (more bool, _ error) {
	p := s.start("", !s.Plain)
	group, lives, err := s.observe(ctx, p, b.loads[0])
	if lives = lives && group.Result != lang.Failed; lives {
		group.Result = lang.Skipped
	}
	var all []lang.Observation
	for i := 0; i < len(b.tests) && lives; i++ {
		var seen lang.Observation
		seen, lives, err = s.observe(ctx, p, b.tests[i])
		all, group.Duration, group.Contact = append(all, seen), group.Duration+seen.Duration, max(group.Contact, seen.Contact)
		if seen.Result == lang.Passed {
			group.Result = lang.Passed
		}
	}
	if err != nil {
		return false, err
	}
	if b.whole {
		all = slices.Insert(all, 0, group)
	} else if group.Result == lang.Failed {
		s.found.Abnormal = group.Message
	}
	for _, seen := range all {
		if seen.Contact = group.Contact; !b.whole {
			seen.Reach.Add(group.Reach)
		}
		if !s.Observe(seen) {
			return false, nil
		}
	}
	return true, nil
}

// branch forks for each mutant. A fork that starts a process or uses a server shows nothing.
func (s *survey) branch(ctx context.Context, from *process, branch lang.Branch) {
	for _, m := range branch.Pick() {
		p, ending, contact := from.fork(m.ID), lang.Green, lang.Private
		var ran []string
		var last lang.Test
		for i := 0; i < len(branch.Tests) && ending == lang.Green; i++ {
			last = branch.Tests[i]
			step, err := s.perform(ctx, p, s.tests[last.Key], branch.Limit)
			if err != nil {
				return
			}
			ran, ending, contact = append(ran, last.Name), step.ending, cmp.Or(contact, step.contact())
		}
		s.log("branch "+m.ID, ran)
		switch is := s.mutants[m.ID]; {
		case contact != lang.Private || is.has("invalid") || is.has("unbuildable"):
		case ending == lang.Red:
			branch.Settle(m, &last)
		case ending == lang.Green && (branch.OnlyResult || !p.tainted):
			branch.Settle(m, nil)
		}
	}
}
