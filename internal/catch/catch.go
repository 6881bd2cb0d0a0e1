// Package catch looks for behaviour that the parent of a change has and its child has not.
package catch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/model"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/shard"
)

// Job is a change, divided among its projects.
type Job struct {
	Snapshot change.Snapshot
	// Revisions has every file that differs. Parts has those that are to be compared.
	Revisions []change.Revision
	Parts     []Part
	// Unread has changed code of which the earlier version is not at hand.
	Unread    []change.File
	Selection score.Selection
	Intent    assess.Intent
	Answers   *assess.Answers
	// Shard is set if other machines compare a part of the functions.
	Shard shard.Shard
}

// Part is the changed files of one project. Its Language is nil if it has none that is known.
type Part struct {
	Language lang.Language
	Project  lang.Project
	Files    []string
}

// Options tune a run.
type Options struct {
	Workflows []string
	// Questions is the most that are asked.
	Questions int
	Jobs      int
	Seed      uint64
	// Policy has a Network, which learns the suite's services before anything generated runs.
	Policy sandbox.Policy
	// Budget is the time for the search. It binds a model too if Strict is set.
	Budget time.Duration
	Strict bool
	// Model is nil if the user has named none.
	Model  *model.Client
	Judges []*model.Client
	Stage  func(name string)
	// Trace, if set, is given a line for each step.
	Trace func(line string)
}

// Result is what came of a run.
type Result struct {
	// Catches has the best first.
	Catches   []*assess.Catch
	Hardening []Hardening
	Intent    assess.Intent
	// Compared lists the changed functions that ran on both sides, and Gaps the others, with the reason.
	Compared []Function
	Gaps     []lang.Gap
	// Inputs counts the probes that ran on both sides.
	Inputs int
	// Tried counts, by workflow, the probes and the tests that ran on both sides.
	Tried map[string]int
	// Limits says what else the comparison cannot show. Failed is set if a project could not be compared at all.
	Limits []string
	Failed bool
	// FailedAs is the kind of the cause, where that is among the Limits.
	FailedAs problem.Kind
	// ModelProblems says why a model did not do all of its part.
	ModelProblems []string
	// Standings has, for a shard, an entry for each catch.
	Standings []Standing
}

// Function is one that the change touches.
type Function struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Symbol string `json:"symbol"`
}

// run is the state that projects share.
type run struct {
	Job
	Options
	result  *Result
	scratch *sandbox.Scratch
	// parent is the repository before the change, in the environment that it has now.
	parent change.Snapshot
	change *assess.Change
	// watches has what a score of the same change has seen of each project.
	watches map[*project]*score.Watch
	// shares has this shard's part of each project. It is empty in a run that is not divided.
	shares map[*project]*share
}

// Comparison is a change that has been read on both sides.
type Comparison struct {
	run *run
	// projects has those with something to compare, the riskiest first.
	projects []*project
	// failure says why a project could not be read.
	failure error
}

// Open finds the functions to compare, and runs none of the project's code.
func Open(ctx context.Context, job Job, options Options) (_ *Comparison, err error) {
	r := &run{Job: job, Options: options, result: &Result{Tried: map[string]int{}}, change: &assess.Change{Intent: job.Intent}}
	if r.scratch, err = sandbox.Open(job.Snapshot, options.Policy); err != nil {
		return nil, err
	}
	if r.parent, err = r.scratch.Edited(r.undoing(func(string) bool { return true })); err != nil {
		return nil, errors.Join(err, r.scratch.Close())
	}
	r.noteSurroundings()
	r.Stage("Reading the change")
	c := &Comparison{run: r}
	for _, part := range r.Parts {
		p := &project{run: r, Part: part}
		if hasWork, err := p.read(ctx); err != nil {
			c.abandon(ctx, p, err)
		} else if hasWork {
			c.projects = append(c.projects, p)
		}
	}
	slices.SortStableFunc(c.projects, func(a, b *project) int { return cmp.Compare(b.risk(), a.risk()) })
	if job.Shard.IsSet() {
		c.divide()
	}
	return c, nil
}

// Close removes the copies of both sides.
func (c *Comparison) Close() error { return c.run.scratch.Close() }

// Run compares one project after another, under options that may have changed since Open. It always has a result, and
// an error as well if the child itself cannot be run in some project.
func (c *Comparison) Run(ctx context.Context, options Options) (*Result, error) {
	r, ends := c.run, time.Now().Add(options.Budget)
	r.Options = options
	for i, p := range c.projects {
		// Half of the time is shared out evenly, and half by risk. What one leaves goes to the next.
		risk := 0.0
		for _, later := range c.projects[i:] {
			risk += later.risk()
		}
		p.started = time.Now()
		p.budget = time.Duration(float64(time.Until(ends)) * (1/float64(len(c.projects)-i) + p.risk()/risk) / 2)
		if ctx.Err() != nil {
			c.abandon(ctx, p, ctx.Err())
		} else if err := p.compare(ctx); err != nil {
			c.abandon(ctx, p, err)
		}
		if r.result.Catches = append(r.result.Catches, p.catches...); r.Shard.IsSet() {
			r.result.Standings = append(r.result.Standings, p.standings()...)
		}
	}
	assess.Choose(r.result.Catches, r.Questions)
	r.result.Intent = r.change.Intent
	return r.result, c.failure
}

// abandon lists the files of a project as not compared.
func (c *Comparison) abandon(ctx context.Context, p *project, cause error) {
	if ctx.Err() != nil {
		cause = errors.New("the run was interrupted")
	}
	c.failure, p.result.Failed = cmp.Or(c.failure, cause), true
	for _, file := range p.Files {
		if _, added := p.revision(file).Edited(); len(added) > 0 && (p.child == nil || p.child.plan.Sources[file] != nil) {
			p.result.Gaps = append(p.result.Gaps, lang.Gap{Path: file, Line: added[0].Number, Reason: lang.Headline(cause.Error())})
		}
	}
}

// undoing returns the edits that take some of the changed files back.
func (r *run) undoing(wanted func(path string) bool) change.Edits {
	edits := change.Edits{}
	for _, revision := range r.Revisions {
		if wanted(revision.Path) {
			edits[revision.Path] = revision.Before
		}
	}
	return edits
}

func (r *run) revision(path string) change.Revision {
	if at := slices.IndexFunc(r.Revisions, func(revision change.Revision) bool { return revision.Path == path }); at >= 0 {
		return r.Revisions[at]
	}
	return change.Revision{Path: path}
}

func (r *run) limit(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.result.Limits, text) {
		r.result.Limits = append(r.result.Limits, text)
	}
}

func (r *run) tracef(format string, args ...any) {
	if r.Trace != nil {
		r.Trace(fmt.Sprintf(format, args...))
	}
}
