package suggest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/witness"
	"github.com/diffcatch/diffcatch/internal/witness/probe"
)

// probe returns verified files of tests that need no model, and the sentence for each survivor that they kill.
func (p *project) probe(ctx context.Context) ([]witness.Judgement, map[string]string, error) {
	var rivals []probe.Rival
	for i := range p.verifier.Mutants {
		rivals = append(rivals, probe.Rival{Mutant: &p.verifier.Mutants[i]})
	}
	prober, err := p.plan.Codebase.Prober(ctx, lang.TargetsOf(p.verifier.Mutants, p.plan.Sources), p.tests)
	if err != nil {
		return nil, nil, err
	}
	search := probe.Search{Rivals: rivals, Seed: p.Seed, Patience: 4}
	if p.Budget > 0 {
		search.Patience = 40
	}
	if p.Trace != nil {
		search.Trace = func(format string, args ...any) { p.Trace(fmt.Sprintf(format, args...)) }
	}
	found, err := p.search(ctx, prober, &search)
	if err != nil {
		return nil, nil, err
	}
	p.Stage("Verifying the new tests")
	s := &selection{project: p, writer: prober, drafter: probe.NewDrafter(search.Catalog, prober), found: found}
	files, err := s.settle(ctx)
	return files, s.sentences(), err
}

func (p *project) search(ctx context.Context, prober lang.Prober, search *probe.Search) (_ [][]probe.Witness, err error) {
	scratch, err := sandbox.Open(p.plan.Project.Snapshot, p.Policy.Guarded())
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, scratch.Close()) }()
	crew, err := probe.Hire(scratch, []probe.Version{{Snapshot: p.plan.Project.Snapshot, Prober: prober}}, min(p.Jobs, mostHands))
	defer crew.Dismiss()
	if err != nil {
		return nil, err
	}
	if search.Catalog, err = crew.Record(ctx, 0, p.searchTime/5); err != nil {
		return nil, err
	}
	if search.Trace != nil {
		search.Trace("recorded %d seeds and %d callables", len(search.Catalog.Seeds), len(search.Catalog.Callables))
	}
	// Starting the runner takes what it takes, so the clock starts after that.
	search.Hands, search.Deadline = crew.Hands, time.Now().Add(p.searchTime*4/5)
	return search.Run(ctx)
}

// mostHands bounds the copies that a search starts. Its rounds are too small to keep more of them busy.
const mostHands = 8
