package catch

import (
	"context"
	"slices"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/witness"
	"github.com/diffcatch/diffcatch/internal/witness/author"
)

// writer is a workflow in which a model writes the tests.
type writer struct {
	name string
	// baseline is set on those that are only there for comparison.
	baseline bool
	write    func(*project, context.Context) []witness.Judgement
	// counts is nil if every test of those files does.
	counts func(*project, witness.Test) bool
}

var writers = []writer{
	{name: "model-dodgy-diff", write: (*project).againstDiff},
	{name: "intent-aware", write: (*project).againstRisks},
	{name: "coincidental", baseline: true, write: (*project).failingOnChild},
	{name: "unguided", baseline: true, write: (*project).blindly},
	{name: "coverage-guided", baseline: true, write: (*project).blindly, counts: (*project).addsCoverage},
	{name: "mutation-guided", baseline: true, write: func(p *project, ctx context.Context) []witness.Judgement {
		return p.against(ctx, []string{"any bug that a programmer could make here"}, mostRisks)
	}},
}

// write runs the workflows of a model, and returns the files in which no test fails on the child.
func (p *project) write(ctx context.Context) (steady []witness.Candidate) {
	for _, w := range writers {
		if !p.wants(w.name) {
			continue
		}
		p.Stage("Asking the model for tests: " + w.name)
		talking, cancel := p.modelTime(ctx, endOfShrinking)
		files := w.write(p, talking)
		cancel()
		var candidates []witness.Candidate
		for _, j := range files {
			candidates = append(candidates, j.Candidate)
		}
		fates, err := p.sides().Judge(ctx, candidates)
		if err != nil {
			p.complain("its tests could not be run: " + explain(err))
		}
		for i, all := range fates {
			p.result.Tried[w.name] += len(lists.Keep(all, func(f witness.Fate) bool { return f.Unfit == "" }))
			for _, fate := range all {
				if fate.Catches() && (w.counts == nil || w.counts(p, fate.Test)) {
					p.addWritten(w.name, candidates[i], fate)
				}
			}
			if !slices.ContainsFunc(all, func(f witness.Fate) bool { return f.Unfit != "" || f.Failure != "" || f.Varies }) {
				steady = append(steady, witness.Candidate{Target: renamed(candidates[i].Target, "hardening_"+w.name[:1]), Content: candidates[i].Content})
			}
			p.tracef("%s: %s has %d tests, of which %d catch", w.name, candidates[i].Target, len(all), len(lists.Keep(all, witness.Fate.Catches)))
		}
	}
	return steady
}

func (p *project) modelTime(ctx context.Context, part float64) (context.Context, context.CancelFunc) {
	if p.Strict {
		return context.WithDeadline(ctx, p.by(part))
	}
	return context.WithCancel(ctx)
}

func (r *run) complain(problems ...string) {
	for _, problem := range problems {
		if !slices.Contains(r.result.ModelProblems, problem) {
			r.result.ModelProblems = append(r.result.ModelProblems, problem)
		}
	}
}

// addWritten cuts a test out of its file. It has yet to be verified by itself.
func (p *project) addWritten(workflow string, file witness.Candidate, fate witness.Fate) {
	c := &assess.Catch{Workflow: workflow, Test: string(file.Content)}
	p.blame(c, fate.Executes(), nil)
	p.describeTest(c, fate.Name, fate.Line, fate.Failure)
	p.noteNeighbours(c)
	c.Identify()
	c.Target = renamed(file.Target, c.ID)
	c.Test = string(p.parent.plan.Codebase.Tidy(lang.Tidying{Path: c.Target, Content: file.Content, Keep: func(first, last int) bool {
		return fate.Line == 0 || first <= fate.Line && fate.Line <= last
	}}))
	p.add(c)
}

// briefs has one for each of the parent's files in focus, the riskiest first.
func (p *project) briefs(goal string, showsPatch bool) (briefs []author.Brief) {
	const most = 4
	for _, f := range p.parent.focus {
		if len(briefs) < most && !slices.ContainsFunc(briefs, func(b author.Brief) bool { return b.Around[0].Path == f.path }) {
			brief := author.Brief{Goal: goal, Around: lists.Keep(p.parent.plan.Mutants, func(m mutant.Mutant) bool { return m.Path == f.path })}
			if showsPatch {
				brief.Patch = p.revision(f.path).Patch()
			}
			briefs = append(briefs, brief)
		}
	}
	return briefs
}

func (p *project) compose(ctx context.Context, goal string, showsPatch bool) []witness.Judgement {
	files, problems := (&author.Author{Model: p.Model}).Compose(ctx, p.verifier(p.parent), p.briefs(goal, showsPatch))
	p.complain(problems...)
	return files
}

func (p *project) againstDiff(ctx context.Context) []witness.Judgement {
	return p.compose(ctx, `You are also shown an edit that is not in the code yet, and is suspected of bringing in bugs. Find input for which the "-" lines and `+
		`the "+" lines give different results, and assert the exact result of the "-" lines, so that the test fails once the edit is made.`, true)
}

func (p *project) blindly(ctx context.Context) []witness.Judgement {
	return p.compose(ctx, "Cover the corner cases that the existing tests leave out.", false)
}

func (p *project) addsCoverage(t witness.Test) bool {
	return slices.ContainsFunc(t.Executes(), func(id string) bool {
		return !slices.ContainsFunc(p.parent.seen, func(o lang.Observation) bool { return slices.Contains(o.Reach.Executed, id) })
	})
}

// killing has the model write tests for some mutants of one side.
func (p *project) killing(ctx context.Context, s *side, mutants []mutant.Mutant) author.Result {
	v := p.verifier(s)
	v.Mutants = mutants
	result := (&author.Author{Model: p.Model}).Write(ctx, v, author.Job{Survivors: mutants})
	p.complain(result.Problems...)
	return result
}

// failingOnChild returns the hardening tests for the child that were thrown away because they fail there.
func (p *project) failingOnChild(ctx context.Context) []witness.Judgement {
	const most = 8
	return lists.Keep(p.killing(ctx, p.child, mutant.Sample(p.child.onEditedLines(), most)).Rejected, func(j witness.Judgement) bool {
		return slices.ContainsFunc(j.Tests, witness.Test.FailsNow)
	})
}

func (p *project) judge(ctx context.Context, catches []*assess.Catch) {
	if len(p.Judges) == 0 || len(catches) == 0 {
		return
	}
	p.Stage("Asking the judges")
	ctx, cancel := p.modelTime(ctx, 1)
	defer cancel()
	panel := assess.Panel{
		Judges: p.Judges, Patch: func(path string) string { return p.revision(path).Patch() },
		Redact: func(text string) string { return author.Redact(p.Snapshot, text) },
	}
	p.complain(panel.Judge(ctx, catches, p.change)...)
}
