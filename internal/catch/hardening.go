package catch

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/witness"
	"github.com/diffcatch/diffcatch/internal/witness/probe"
)

// Hardening is a file of tests that pass on both sides, and catch bugs in the changed lines that the suite misses.
type Hardening struct {
	File    string   `json:"file"`
	Target  string   `json:"target"`
	Kills   []string `json:"kills"`
	Content []byte   `json:"-"`
}

// steadyTests writes the witnesses for the parent's mutants, as far as the child bears them out.
func (pr *probing) steadyTests(witnesses [][]probe.Witness) (candidates []witness.Candidate) {
	var drafts []lang.Draft
	for _, chosen := range probe.Cover(witnesses) {
		if f := pr.parent.focus[0]; !pr.Differs(chosen.Probe) {
			drafts = append(drafts, pr.drafter.Draft(f.path, f.symbol, chosen.Case))
		}
	}
	for _, file := range pr.versions[probe.Parent].Prober.Write(drafts) {
		candidates = append(candidates, witness.Candidate{Target: renamed(file.Target, "hardening"), Content: file.Content})
	}
	return candidates
}

// ofHardening is the most of the budget for which the questions are kept waiting.
const ofHardening = 0.15

// offer keeps of some files the tests that kill a survivor of the child's edited lines. It takes no more than what is left of the budget.
func (p *project) offer(ctx context.Context, candidates []witness.Candidate) error {
	if len(candidates) == 0 {
		return nil
	}
	if p.Strict || p.Model == nil {
		if time.Now().After(p.by(endOfShrinking)) {
			return nil
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, min(time.Until(p.by(1)), p.share(ofHardening)))
		defer cancel()
	}
	p.Stage("Looking for hardening tests")
	missed, err := p.survivors(ctx)
	if err != nil || len(missed) == 0 {
		return err
	}
	v := p.verifier(p.child)
	v.Mutants, v.Jobs = missed, p.Jobs
	judgements, err := v.Judge(ctx, candidates)
	var kept []witness.Candidate
	var kills [][]string
	for _, j := range judgements {
		good := lists.Keep(j.Tests, func(t witness.Test) bool { return t.Rejected == "" })
		if j.Fault != "" || len(good) == 0 || slices.ContainsFunc(j.Tests, func(t witness.Test) bool { return !t.Harmless() }) {
			continue
		}
		var ids []string
		for _, t := range good {
			ids = append(ids, t.Kills...)
		}
		kept, kills = append(kept, j.Candidate), append(kills, slices.Compact(slices.Sorted(slices.Values(ids))))
	}
	if err != nil || len(kept) == 0 {
		return err
	}
	for i := range kept {
		kept[i].Aims = witness.Unaimed
	}
	judgements, err = p.verifier(p.parent).Judge(ctx, kept)
	for i, j := range judgements {
		if j.Fault == "" && !slices.ContainsFunc(j.Tests, func(t witness.Test) bool { return !t.Harmless() }) &&
			!slices.ContainsFunc(p.result.Hardening, func(h Hardening) bool { return strings.EqualFold(h.Target, j.Target) }) {
			p.result.Hardening = append(p.result.Hardening, Hardening{Target: j.Target, Kills: kills[i], Content: j.Content})
		}
	}
	return err
}
