// Package suggest writes tests that kill the survivors of a score, and keeps those that the verifier bears out.
package suggest

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/witness"
	"github.com/diffcatch/diffcatch/internal/witness/author"
)

// Options tune a run.
type Options struct {
	Jobs int
	// Policy is the one that the score ran under.
	Policy sandbox.Policy
	Seed   uint64
	// Budget is the time that is left of one that the user gave, or 0. The search then goes on for longer.
	Budget time.Duration
	// Author is nil if the user has named no model.
	Author *author.Author
	Stage  func(name string)
	// Trace, if set, is given a line for each step.
	Trace func(line string)
}

// Result is what came of a run.
type Result struct {
	// Kept and Rejected are files of tests. The first hold only good tests.
	Kept, Rejected []witness.Judgement
	// Witnesses has, by a survivor's id, a sentence with an input that shows the bug.
	Witnesses map[string]string
	// Troubles says why a part of the work was not done.
	Troubles []error
}

// project is the work on one project's survivors.
type project struct {
	Options
	*Result
	plan      *score.Plan
	verifier  *witness.Verifier
	tests     []lang.Test
	reachedBy map[string][]lang.Test
	// searchTime bounds the prober.
	searchTime time.Duration
}

// usualSearch is the prober's time in a project if the user gave no budget. It mostly stops sooner.
const usualSearch = 12 * time.Second

// Run works through one project after another. What goes wrong in one costs only that.
func Run(ctx context.Context, plans []*score.Plan, scored *score.Result, options Options) *Result {
	result := &Result{Witnesses: map[string]string{}}
	var projects []*project
	for _, plan := range plans {
		var survivors []mutant.Mutant
		reachedBy := map[string][]lang.Test{}
		for _, v := range scored.Verdicts {
			if v.Status.Missed() && plan.Sources[v.Path] != nil {
				survivors, reachedBy[v.ID] = append(survivors, v.Mutant), v.ReachedBy
			}
		}
		if len(survivors) > 0 {
			projects = append(projects, &project{
				Options: options, Result: result, plan: plan, tests: plan.TestsNear(survivors, scored.Verdicts), reachedBy: reachedBy, searchTime: usualSearch,
				verifier: &witness.Verifier{
					Language: plan.Language, Project: plan.Project, Mutants: survivors, Sources: plan.Sources,
					Policy: options.Policy, Jobs: options.Jobs, Trace: options.Trace,
				},
			})
		}
	}
	for _, p := range projects {
		if options.Budget > 0 {
			// The other half is for verifying, without which nothing is kept.
			p.searchTime = options.Budget / time.Duration(2*len(projects))
		}
		if err := p.run(ctx); ctx.Err() != nil {
			break
		} else if err != nil {
			result.Troubles = append(result.Troubles, err)
		}
	}
	return result
}

func (p *project) run(ctx context.Context) error {
	p.Stage("Looking for inputs that show the bugs")
	files, witnesses, err := p.probe(ctx)
	if errors.Is(err, errors.ErrUnsupported) {
		err = errors.New("the prober cannot run tests of that runner")
	}
	if err != nil && ctx.Err() == nil {
		p.Troubles = append(p.Troubles, err)
	}
	files = append(files, p.askModel(ctx, files)...)
	if len(files) == 0 {
		return nil
	}
	p.Stage("Running the new tests beside the suite")
	if files, err = p.verifier.BesideSuite(ctx, files); err != nil {
		return err
	}
	for _, file := range files {
		if file.Fault != "" || len(Kills(file)) == 0 {
			p.Rejected = append(p.Rejected, file)
			continue
		}
		p.Kept = append(p.Kept, file)
		for _, id := range Kills(file) {
			if sentence, told := witnesses[id]; told {
				p.Witnesses[id] = sentence
			}
		}
	}
	return nil
}

// askModel returns verified files for the survivors that the prober's files leave.
func (p *project) askModel(ctx context.Context, probed []witness.Judgement) []witness.Judgement {
	killed := Kills(probed...)
	job := author.Job{ReachedBy: p.reachedBy}
	job.Survivors = slices.DeleteFunc(slices.Clone(p.verifier.Mutants), func(m mutant.Mutant) bool { return slices.Contains(killed, m.ID) })
	if p.Author == nil || len(job.Survivors) == 0 {
		return nil
	}
	for _, file := range probed {
		job.Written = append(job.Written, file.Candidate)
	}
	// A slow model must leave time to run the prober's tests beside the suite.
	if deadline, bounded := ctx.Deadline(); bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)*3/4)
		defer cancel()
	}
	p.Stage("Asking the model for tests")
	written := p.Author.Write(ctx, p.verifier, job)
	p.Rejected = append(p.Rejected, written.Rejected...)
	return written.Kept
}

// Kills lists the ids of the mutants that the good tests of some files kill.
func Kills(files ...witness.Judgement) []string {
	ids := []string{}
	for _, file := range files {
		for _, t := range file.Tests {
			if t.Rejected == "" && file.Fault == "" {
				ids = append(ids, t.Kills...)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
