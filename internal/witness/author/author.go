// Package author has a language model write tests for survivors. The verifier alone decides which are any good.
package author

import (
	"context"
	"fmt"
	"path"
	"slices"
	"sync"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/model"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/witness"
)

// mostRepairs bounds the times that a file goes back to the model.
const mostRepairs = 2

// Author writes tests with one model.
type Author struct {
	Model *model.Client
	// Done, if set, is given each result.
	Done func(Result)
}

// Job is the survivors of one project that still need a test.
type Job struct {
	Survivors []mutant.Mutant
	// ReachedBy has, by id, the tests that run a survivor.
	ReachedBy map[string][]lang.Test
	// Written has the new files that others have made for the project.
	Written []witness.Candidate
}

// Result is what came of a job.
type Result struct {
	// Kept files hold only good tests, of which none could be spared. Each rejected file has a Fault.
	Kept, Rejected []witness.Judgement
	Opinions       []Opinion
	// Problems says why the model, or the verifier, could not do all of its part.
	Problems []string
}

// The kinds of opinion.
const (
	Equivalent = "equivalent"
	LooksWrong = "code looks wrong"
)

// Opinion is why the model would write no test for a survivor. Nothing has checked it.
type Opinion struct {
	Mutant       mutant.Mutant
	Kind, Reason string
}

// work is one job under way.
type work struct {
	Job
	Result
	model    *model.Client
	project  lang.Project
	sources  lang.Sources
	language lang.Language
	codebase lang.Codebase
	judge    func(context.Context, []witness.Candidate) ([]witness.Judgement, error)
	// paths holds the targets that were handed out, and drafts each judged file that has a good test.
	paths  []string
	drafts []draft
}

// Write returns what it has if ctx ends. Whatever goes wrong costs no more than tests.
func (a *Author) Write(ctx context.Context, v *witness.Verifier, job Job) Result {
	result := a.write(ctx, v, v.Judge, job)
	if a.Done != nil {
		a.Done(result)
	}
	return result
}

func (a *Author) write(ctx context.Context, v *witness.Verifier, judge func(context.Context, []witness.Candidate) ([]witness.Judgement, error), job Job) Result {
	w := &work{Job: job, model: a.Model, project: v.Project, sources: v.Sources, language: v.Language, codebase: v.Language.Open(v.Project), judge: judge}
	talking := ctx
	if deadline, ok := ctx.Deadline(); ok {
		// What the model has written by then has yet to be cut down, and judged again.
		var cancel context.CancelFunc
		talking, cancel = context.WithTimeout(ctx, time.Until(deadline)*3/4)
		defer cancel()
	}
	tasks := w.tasks()
	for round := 0; round <= mostRepairs; round++ {
		open := slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return t.over || len(w.unsettled(t)) == 0 })
		var asking sync.WaitGroup
		for _, t := range open {
			asking.Go(func() { t.ask(talking, w.model) })
		}
		if asking.Wait(); !w.review(ctx, open) {
			break
		}
	}
	w.keepFewest(ctx)
	for _, t := range tasks {
		w.conclude(t)
	}
	return w.Result
}

// review judges what the model has just replied, and prepares each task's next question. It reports false if it could not.
func (w *work) review(ctx context.Context, tasks []*task) bool {
	var candidates []witness.Candidate
	var writers []*task
	for _, t := range tasks {
		if t.failure != nil {
			w.complain(t.failure)
		} else if code := t.read(); code != "" {
			candidates, writers = append(candidates, w.fit(t.target, t.source, []byte(code), keepAll, candidates)), append(writers, t)
		}
	}
	judgements, ok := w.judged(ctx, candidates)
	for i, j := range judgements {
		w.drafts = w.sort(draft{j, writers[i]}, w.drafts)
	}
	for i, j := range judgements {
		writers[i].feedback = w.feedback(writers[i], j)
	}
	return ok
}

func (w *work) judged(ctx context.Context, candidates []witness.Candidate) ([]witness.Judgement, bool) {
	if len(candidates) == 0 {
		return nil, true
	}
	judgements, err := w.judge(ctx, candidates)
	if err != nil {
		w.complain(fmt.Errorf("its tests could not be judged: %w", err))
		return nil, false
	}
	return judgements, true
}

func keepAll(int, int) bool { return true }

// fit makes a candidate that can stand in the project with the others.
func (w *work) fit(target, source string, content []byte, keep func(first, last int) bool, others []witness.Candidate) witness.Candidate {
	tidying := lang.Tidying{Path: target, Content: content, Keep: keep, Neighbours: lang.Sources{}}
	for _, other := range slices.Concat(w.Written, others) {
		tidying.Neighbours[other.Target] = other.Content
	}
	var ids []string
	for _, m := range w.Survivors {
		if m.Path == source {
			ids = append(ids, m.ID)
		}
	}
	return witness.Candidate{Target: target, Content: w.codebase.Tidy(tidying), Aims: map[string][]string{"": ids}}
}

// newPath also avoids the names of files in other folders, which pytest can take for the same module.
func (w *work) newPath(p lang.Placement) string {
	taken := slices.Concat(w.project.Snapshot.Files, w.project.Snapshot.Extras, w.paths)
	for _, c := range w.Written {
		taken = append(taken, c.Target)
	}
	target := p.Start + p.End
	clashes := func(other string) bool { return path.Base(other) == path.Base(target) }
	for number := 2; slices.ContainsFunc(taken, clashes) || w.project.Snapshot.HasAny(".", target); number++ {
		target = fmt.Sprint(p.Start, number, p.End)
	}
	w.paths = append(w.paths, target)
	return target
}

// unsettled lists, by their index in a task, the survivors with neither a good test nor an opinion.
func (w *work) unsettled(t *task) (open []int) {
	for i, m := range t.survivors {
		if _, given := t.opinions[i]; !given && !slices.ContainsFunc(w.drafts, func(d draft) bool { return kills(d.Judgement, m.ID) }) {
			open = append(open, i)
		}
	}
	return open
}

func (w *work) conclude(t *task) {
	for i, m := range t.survivors {
		killed := slices.ContainsFunc(w.drafts, func(d draft) bool { return kills(d.Judgement, m.ID) })
		if opinion, given := t.opinions[i]; given && (!killed || opinion.Kind != Equivalent) {
			w.Opinions = append(w.Opinions, opinion)
		}
	}
	if t.failure != nil || len(w.unsettled(t)) < len(t.survivors) {
		return
	}
	for _, request := range t.asked {
		w.model.Forget(request)
	}
	if t.code == "" && len(t.asked) > 0 {
		w.complain(fmt.Errorf("its replies on %s held no test", t.source))
	}
}

func (w *work) complain(err error) {
	if text := model.Explain(err); !slices.Contains(w.Problems, text) {
		w.Problems = append(w.Problems, text)
	}
}
