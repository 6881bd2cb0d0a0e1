// Package concern has a language model write realistic mutants of changed code, for a worry that the user names.
package concern

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/model"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/score"
)

// Bug says what a written mutant stands for.
type Bug struct {
	ID      string `json:"id"`
	Concern string `json:"concern"`
	// Description is the model's.
	Description string `json:"description"`
}

// request is one concern about one stretch of a file.
type request struct {
	plan    *score.Plan
	file    lang.Changed
	concern string
	// first and last bound the lines that are shown.
	first, last int

	written []written
	failure error
}

type written struct {
	mutant.Mutant
	description string
}

// Add puts the mutants that a model writes into the plans. Where the model fails, the plan gets a gap instead.
func Add(ctx context.Context, client *model.Client, concerns []string, plans []*score.Plan, changed []change.File) (bugs []Bug, problems []string) {
	var requests []*request
	var asking sync.WaitGroup
	for _, plan := range plans {
		for _, c := range changed {
			// A file with a gap of another kind is a migration, say, or does not parse.
			file := lang.Changed{File: c, Source: plan.Sources[c.Path]}
			if file.Source == nil || slices.ContainsFunc(plan.Gaps, func(gap lang.Gap) bool { return gap.Path == file.Path && gap.Reason != lang.NoOperator }) {
				continue
			}
			for _, stretch := range stretches(file, client.Room) {
				for _, concern := range concerns {
					r := &request{plan: plan, file: file, concern: concern, first: stretch[0], last: stretch[1]}
					requests = append(requests, r)
					asking.Go(func() { r.failure = r.write(ctx, client) })
				}
			}
		}
	}
	asking.Wait()
	for _, r := range requests {
		if bugs = append(bugs, r.addToPlan()...); r.failure == nil {
			continue
		}
		cause := model.Explain(r.failure)
		r.plan.Gaps = append(r.plan.Gaps, lang.Gap{
			Path: r.file.Path, Line: r.file.Lines.FirstIn(r.first, r.last), Reason: fmt.Sprintf("no mutants for the concern %q: %s", r.concern, cause),
		})
		if !slices.Contains(problems, cause) {
			problems = append(problems, cause)
		}
	}
	return bugs, problems
}

// addToPlan leaves out a mutant that gives the same file as one that is there already.
func (r *request) addToPlan() (bugs []Bug) {
	p := r.plan
	for _, w := range r.written {
		mutated := string(w.Apply(r.file.Source))
		if slices.ContainsFunc(p.Mutants, func(m mutant.Mutant) bool {
			return m.Path == w.Path && (m.Ignored == "" || m.Written()) && len(m.Replacement)-len(m.Original) == len(w.Replacement)-len(w.Original) &&
				string(m.Apply(r.file.Source)) == mutated
		}) {
			continue
		}
		// Two lines of a function can be alike, and then so are the ids until the occurrence is counted.
		siblings := slices.DeleteFunc(slices.Clone(p.Mutants), func(m mutant.Mutant) bool { return m.Path != w.Path || !m.Written() })
		siblings = append(siblings, w.Mutant)
		mutant.Identify(siblings, r.file.Source)
		if w.ID = siblings[len(siblings)-1].ID; w.Ignored == "" {
			p.Found++
		}
		p.Mutants, bugs = append(p.Mutants, w.Mutant), append(bugs, Bug{w.ID, r.concern, w.description})
	}
	slices.SortStableFunc(p.Mutants, func(a, b mutant.Mutant) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Start-b.Start) })
	return bugs
}

// write asks for mutants, once more if none could be used, and then which of them are equivalent.
func (r *request) write(ctx context.Context, client *model.Client) error {
	question := model.Request{System: instructions, Turns: []string{r.question()}}
	var asked []model.Request
	for len(r.written) == 0 {
		reply, err := client.Ask(ctx, question)
		if err != nil || saysNone.MatchString(reply.Text) && !strings.Contains(reply.Text, openMark) {
			return err
		}
		faults := r.read(reply.Text)
		if asked = append(asked, question); len(r.written) == 0 && len(asked) > 1 {
			for _, q := range asked {
				client.Forget(q)
			}
			return errors.New("its replies held no edit that could be used")
		}
		question.Turns = slices.Concat(question.Turns, []string{model.Excerpt([]byte(reply.Text), nil, client.Room/2), faults + "Try again, in just the form that I gave."})
	}
	// With no answer the mutants stand: a survivor too many is the lesser harm.
	if reply, err := client.Ask(ctx, model.Request{System: equivalenceInstructions, Turns: []string{r.equivalenceQuestion()}}); err == nil {
		for i, reason := range model.Claims(reply.Text, "EQUIVALENT", len(r.written)) {
			r.written[i].Ignored = cmp.Or(r.written[i].Ignored, "equivalent, says the model: "+reason)
		}
	}
	return nil
}
