package catch

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/witness"
)

// project is the work on one part of a change.
type project struct {
	*run
	Part
	parent, child *side
	started       time.Time
	budget        time.Duration
	// serial is set if the tests use something outside their copy, so that the sides have to take turns.
	serial  bool
	catches []*assess.Catch
	// reached has, for each side, the ids of the mutants that something has run which also ran on the other side.
	reached map[*side]map[string]bool
	// misfits says, by symbol, how a signature has changed.
	misfits map[string]string
}

// by is when a part of the budget will be spent.
func (p *project) by(part float64) time.Time {
	return p.started.Add(time.Duration(part * float64(p.budget)))
}

// The parts of the budget for a run of one side's tests, and for recording them.
const ofSuite, ofRecording = 0.06, 0.08

// share is a part of the budget, but never too short to be of use.
func (p *project) share(part float64) time.Duration {
	const least = 2 * time.Second
	return max(least, time.Duration(part*float64(p.budget)))
}

// errParent wraps a reason why the parent cannot be run.
type errParent struct{ error }

func (p *project) compare(ctx context.Context) error {
	p.reached = map[*side]map[string]bool{p.parent: {}, p.child: {}}
	err := p.runSuites(ctx)
	if broken, ok := errors.AsType[errParent](err); ok && ctx.Err() == nil {
		p.giveUp(problem.Environment, "the parent does not run in this environment", broken.error)
		return nil
	} else if err != nil {
		return err
	}
	var steady []witness.Candidate
	if p.wants(DodgyDiff) || p.wants(RuleMutants) {
		if steady, err = p.probe(ctx); errors.Is(err, errors.ErrUnsupported) {
			p.limit("No inputs were tried in %s, since only tests under pytest, go test, Vitest and Jest can be varied.", p.folder())
		} else if err != nil && ctx.Err() == nil {
			p.result.Failed, p.result.FailedAs = true, problem.KindOf(err)
			p.limit("No inputs could be tried in %s: %s", p.folder(), explain(err))
		}
	}
	steady = append(steady, p.write(ctx)...)
	if err := p.settle(ctx); err != nil {
		return err
	}
	p.account(func(s *side, f *function) bool {
		return slices.ContainsFunc(f.mutants, func(m mutant.Mutant) bool { return p.reached[s][m.ID] })
	})
	if err := p.offer(ctx, steady); err != nil {
		p.tracef("no hardening tests: %v", err)
	}
	return ctx.Err()
}

func (p *project) folder() string {
	if p.Project.Root == "." {
		return "this project"
	}
	return p.Project.Root
}

func explain(err error) string {
	if p, ok := errors.AsType[*problem.Error](err); ok && p.Detail != "" {
		return p.Cause + ": " + lastWords(p.Detail)
	}
	return lang.Headline(err.Error())
}

func (p *project) verifier(s *side) *witness.Verifier {
	return &witness.Verifier{
		Language: p.Language, Project: s.plan.Project, Mutants: s.plan.Mutants, Sources: s.plan.Sources, Policy: p.Policy, Jobs: max(1, p.Jobs/2), Trace: p.Trace,
	}
}

func (p *project) sides() witness.Sides {
	return witness.Sides{Parent: p.verifier(p.parent), Child: p.verifier(p.child), Serial: p.serial || p.Jobs == 1}
}

// add weighs a catch, and keeps the better of two that have the same cause.
func (p *project) add(c *assess.Catch) {
	c.Identify()
	c.Phrase()
	p.weigh(c)
	at := slices.IndexFunc(p.catches, func(other *assess.Catch) bool {
		return other.ID == c.ID && (other.Pinned == "") == (c.Pinned == "") || other.Question == c.Question
	})
	if at < 0 {
		// The id of a question must not be that of a difference which the change pins.
		if twin := slices.IndexFunc(p.catches, func(other *assess.Catch) bool { return other.ID == c.ID }); twin >= 0 {
			pinned := map[bool]*assess.Catch{true: c, false: p.catches[twin]}[c.Pinned != ""]
			pinned.Detail += " pinned"
			pinned.Identify()
		}
		p.catches = append(p.catches, c)
		return
	}
	pair := []*assess.Catch{p.catches[at], c}
	if assess.Order(pair); pair[1].Pinned != "" {
		slices.Reverse(pair)
	}
	pair[0].Inputs += pair[1].Inputs
	p.catches[at] = pair[0]
}

func (p *project) weigh(c *assess.Catch) {
	assess.Weigh(c, p.change)
	p.Answers.Apply(c)
}

// blame puts a catch down to the first edited line among some mutants of each side, or failing that to a function that they lie in.
func (p *project) blame(c *assess.Catch, before, after []string) {
	var suspects []marker
	for _, id := range after {
		suspects = append(suspects, p.child.byID[id])
	}
	for _, id := range before {
		if old := p.parent.byID[id]; old.function != nil && old.twin != nil {
			suspects = append(suspects, marker{old.twin, old.twin.first + old.line - old.first})
		}
	}
	suspects = append(slices.DeleteFunc(suspects, func(m marker) bool { return m.function == nil }), marker{p.child.focus[0], p.child.focus[0].first})
	isEdited := func(m marker) bool { return len(m.edited) > 0 || m.twin != nil && len(m.twin.edited) > 0 }
	chosen := suspects[max(0, slices.IndexFunc(suspects[:len(suspects)-1], isEdited))]
	lines := p.child.sheets[chosen.path].lines
	line := change.Line{Number: min(max(chosen.line, chosen.first), chosen.last)}
	if at := slices.IndexFunc(suspects, func(m marker) bool { return m.function == chosen.function && m.isEdited(m.line) }); at >= 0 {
		line.Number = suspects[at].line
	} else if len(chosen.edited) > 0 {
		line = slices.MinFunc(chosen.edited, func(a, b change.Line) int { return distance(a.Number, chosen.line) - distance(b.Number, chosen.line) })
	} else if chosen.cause != nil && !isEdited(chosen) {
		line = *chosen.cause
	}
	c.Path, c.Line, c.Code, c.Function = chosen.path, line.Number, lines[line.Number-1], chosen.symbol
	if c.Added = textsOf(chosen.edited); chosen.twin != nil {
		c.Removed = textsOf(chosen.twin.edited)
	}
}

func distance(a, b int) int { return max(a-b, b-a) }

func textsOf(lines []change.Line) (texts []string) {
	for _, line := range lines {
		texts = append(texts, line.Text)
	}
	return texts
}
