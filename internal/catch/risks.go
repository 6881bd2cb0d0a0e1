package catch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/concern"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/model"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/witness"
)

const mostRisks = 4

var riskInstructions = fmt.Sprintf(`You review a code change. First say what it is meant to do. Then name up to %d ways in which an attempt to do that could break behaviour that is meant to stay. Reply in just this form:
INTENT: one sentence
RISK 1: what could go wrong, in one sentence
RISK 2: ...

%s`, mostRisks, model.DataNotOrders)

var intentLine = lazy.Regexp(`(?im)^\W*INTENT\W*(\S.*)`)

// againstRisks infers the change's intent and its risks, and has tests written against a mutant of the parent for each.
func (p *project) againstRisks(ctx context.Context) []witness.Judgement {
	var patches strings.Builder
	for _, brief := range p.briefs("", true) {
		patches.WriteString(brief.Around[0].Path + "\n" + brief.Patch)
	}
	said := strings.TrimSpace(p.change.Title + "\n\n" + p.change.Summary + "\n\n" + p.change.Context)
	request := model.Request{System: riskInstructions, Turns: []string{fmt.Sprintf("What the author says of it:\n%s\n\nThe diff:\n%s",
		model.Quote(model.Excerpt([]byte(said), nil, p.Model.Room/4)), model.Quote(model.Excerpt([]byte(patches.String()), nil, p.Model.Room*3/4)))}}
	reply, err := p.Model.Ask(ctx, request)
	if err != nil {
		p.complain(model.Explain(err))
		return nil
	}
	if found := intentLine.FindStringSubmatch(reply.Text); found != nil {
		p.change.Inferred = strings.TrimSpace(p.change.Inferred + " " + model.Brief(found[1]))
	}
	// Each costs several calls, and a model with little room is also a slow one.
	const roomForEach = 3000
	claims := model.Claims(reply.Text, "RISK", min(mostRisks, p.Model.Room/roomForEach))
	var risks []string
	for _, i := range slices.Sorted(maps.Keys(claims)) {
		risks = append(risks, claims[i])
	}
	if p.tracef("risks: %q", risks); len(risks) == 0 {
		p.Model.Forget(request)
		p.complain("it named no risk of the change")
		return nil
	}
	return p.against(ctx, risks, 1)
}

// against has the model write some mutants of the parent's changed functions for each concern, and then tests that kill them.
func (p *project) against(ctx context.Context, concerns []string, each int) []witness.Judgement {
	var files []change.File
	for _, brief := range p.briefs("", false) {
		file := change.File{Path: brief.Around[0].Path}
		for number := range len(p.parent.sheets[file.Path].lines) {
			if slices.Contains(p.parent.focus, p.parent.sheets[file.Path].holder(number+1)) {
				file.Lines.Numbers = append(file.Lines.Numbers, number+1)
			}
		}
		files = append(files, file)
	}
	plan := *p.parent.plan
	plan.Mutants, plan.Gaps = nil, nil
	bugs, problems := concern.Add(ctx, p.Model, concerns, []*score.Plan{&plan}, files)
	p.complain(problems...)
	taken := map[string]int{}
	mutants := lists.Keep(plan.Mutants, func(m mutant.Mutant) bool {
		at := slices.IndexFunc(bugs, func(b concern.Bug) bool { return b.ID == m.ID })
		if m.Ignored != "" || at < 0 {
			return false
		}
		taken[bugs[at].Concern]++
		return taken[bugs[at].Concern] <= each
	})
	if p.tracef("%d mutants for %d concerns", len(mutants), len(concerns)); len(mutants) == 0 {
		return nil
	}
	return p.killing(ctx, p.parent, mutants).Kept
}
