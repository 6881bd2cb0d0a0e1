package catch

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/score"
)

// In a review the score runs the child's tests anyway. It carries the comparison's marks, so that they need not run again.

// Watch has the plans of a score tell the comparison what they see. Call it before the score runs.
func (c *Comparison) Watch(plans []*score.Plan) {
	c.run.watches = map[*project]*score.Watch{}
	for _, p := range c.projects {
		at := slices.IndexFunc(plans, func(plan *score.Plan) bool { return plan.Language == p.Language && plan.Project.Root == p.Project.Root })
		if at < 0 {
			continue
		}
		var scanned []mutant.Mutant
		for _, f := range p.child.functions() {
			scanned = append(scanned, f.mutants...)
		}
		plans[at].Watch = score.NewWatch(p.child.plan, scanned)
		c.run.watches[p] = plans[at].Watch
	}
}

// recall takes the child's run from that of its whole suite. It leaves out the unchanged tests that the parent has not run,
// since a call that only the child is seen to make counts as the change's own.
func (p *project) recall(whole []lang.Observation) {
	inParent := map[string]bool{}
	for _, o := range p.parent.seen {
		inParent[o.Test.Name] = true
	}
	p.child.seen = lists.Keep(whole, func(o lang.Observation) bool { return inParent[o.Test.Name] || p.revision(o.Test.File).After != nil })
	p.tracef("the score has run %d of the child's tests, %d of them through the change", len(p.child.seen), len(lists.Keep(p.child.seen, reachesChange)))
}

// surveyRest is survey without running the tests that have passed already.
func (s *suite) surveyRest(ctx context.Context, tests []lang.Test, limit time.Duration) ([]lang.Observation, lang.Surveyed, error) {
	asked, known := map[string]bool{}, map[string]bool{}
	for _, t := range tests {
		asked[t.Key] = true
	}
	for _, o := range s.passed {
		known[o.Test.Key] = asked[o.Test.Key]
	}
	recalled := lists.Keep(s.passed, func(o lang.Observation) bool { return known[o.Test.Key] || known[o.Test.Group] })
	seen, found, err := s.survey(ctx, lists.Keep(tests, func(t lang.Test) bool { return !known[t.Key] }), limit)
	return append(recalled, seen...), found, err
}

// survivors lists the mutants of the child's edited lines that its tests miss.
func (p *project) survivors(ctx context.Context) (missed []mutant.Mutant, _ error) {
	verdicts := cmp.Or(p.watches[p], &score.Watch{}).Verdicts
	if verdicts == nil {
		plan := *p.child.plan
		plan.Mutants = p.child.onEditedLines()
		scored, err := score.Run(ctx, []*score.Plan{&plan}, score.Options{Jobs: p.Jobs, Sandbox: p.Policy, IgnoreFailing: true, Progress: score.Unwatched})
		if err != nil {
			return nil, err
		}
		verdicts = scored.Verdicts
	}
	for _, v := range verdicts {
		if v.Status.Missed() {
			missed = append(missed, v.Mutant)
		}
	}
	return missed, nil
}
