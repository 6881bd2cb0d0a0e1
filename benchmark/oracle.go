package main

import (
	"context"
	"errors"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// checkVerdicts holds a sample of each tool's verdicts against the oracle: the mutant on disk, and a plain run of the suite.
func (s session) checkVerdicts(ctx context.Context) error {
	if s.oracle == 0 {
		return nil
	}
	suite := s.saved.runs.finished(s.Name, plain)
	if suite == nil {
		return errors.New("--oracle needs a plain run that passes")
	}
	limit := time.Duration((10 + 5*suite.Seconds) * float64(time.Second))
	for _, t := range append(peersOf(s.Runner), diffcatch) {
		r := s.saved.runs.finished(s.Name, t.name)
		if r == nil || !s.wants(t.name) {
			continue
		}
		for _, v := range sample(r.Verdicts, s.oracle) {
			if v.Oracle != "" {
				continue
			}
			if err := errors.Join(s.askOracle(ctx, v, limit), s.saved.save()); err != nil {
				return err
			}
			if v.Oracle != v.Status {
				log.Printf("%s: %s says %s, the oracle %s: %s:%d %q", s.Name, t.name, v.Status, v.Oracle, v.Path, v.Line, v.Edit.Text)
			}
		}
	}
	return nil
}

// sample takes missed and caught mutants in turn, the same ones each time, from those whose edit is known.
func sample(verdicts []verdict, most int) []*verdict {
	byStatus := map[string][]*verdict{}
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(verdicts)) {
		if v := &verdicts[i]; v.Edit != nil {
			byStatus[v.Status] = append(byStatus[v.Status], v)
		}
	}
	var taken []*verdict
	for i := range verdicts {
		for _, status := range []string{missed, caught} {
			if i < len(byStatus[status]) && len(taken) < most {
				taken = append(taken, byStatus[status][i])
			}
		}
	}
	return taken
}

func (s session) askOracle(ctx context.Context, v *verdict, limit time.Duration) error {
	if err := s.restore(); err != nil {
		return err
	}
	j, err := s.job("oracle", s.Test, limit)
	if err != nil {
		return err
	}
	file := filepath.Join(s.Folder, v.Path)
	source, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if v.Edit.End > len(source) {
		return errors.New("the checkout has changed since the saved run: use --redo")
	}
	// Python takes bytecode for current if the source has the same size and second.
	unlike := time.Unix(rand.Int64N(1e9), 0)
	mutated := slices.Concat(source[:v.Edit.Start], []byte(v.Edit.Text), source[v.Edit.End:])
	if err := errors.Join(os.WriteFile(file, mutated, 0o644), os.Chtimes(file, unlike, unlike)); err != nil {
		return err
	}
	r, err := j.time(ctx)
	if err != nil {
		return err
	}
	v.Oracle = caught
	if r.Outcome == completed {
		v.Oracle = missed
	}
	return nil
}
