package suggest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/witness"
	"github.com/diffcatch/diffcatch/internal/witness/probe"
)

// selection turns witnesses into files that hold only good tests. Where a test is rejected, another witness gets its turn.
type selection struct {
	*project
	writer  lang.Writer
	drafter probe.Drafter
	// found has the witnesses that have not been tried, in the order of the verifier's mutants.
	found [][]probe.Witness
	tests []*test
	// judged has the last judgement on each file.
	judged map[string]witness.Judgement
}

// test is one case, or a table of them.
type test struct {
	rows []probe.Chosen
	// alone is set on a row that was in a table which failed.
	alone bool
	kills []string
}

func (t *test) rivals() (all []int) {
	for _, row := range t.rows {
		all = slices.AppendSeq(all, maps.Keys(row.Witnesses))
	}
	slices.Sort(all)
	return all
}

// settle returns the files once a round has changed nothing in them.
func (s *selection) settle(ctx context.Context) ([]witness.Judgement, error) {
	const roundsWithNewTests, mostRounds = 2, 5
	s.judged = map[string]witness.Judgement{}
	for round := 0; ; round++ {
		if round < roundsWithNewTests {
			s.recruit()
		}
		files := s.writer.Write(s.drafts(s.tests))
		judgements, err := s.judge(ctx, files, s.tests)
		if err != nil {
			return nil, err
		}
		before := slices.Clone(s.tests)
		if err := s.sift(ctx, files, judgements); err != nil {
			return nil, err
		}
		if slices.Equal(before, s.tests) || round == mostRounds {
			return slices.DeleteFunc(judgements, func(j witness.Judgement) bool { return !isClean(j) }), nil
		}
	}
}

func isClean(j witness.Judgement) bool {
	return j.Fault == "" && !slices.ContainsFunc(j.Tests, func(t witness.Test) bool { return t.Rejected != "" })
}

// recruit adds tests for the survivors that none kills yet.
func (s *selection) recruit() {
	for _, t := range s.tests {
		for i, m := range s.verifier.Mutants {
			if slices.Contains(t.kills, m.ID) || t.kills == nil && slices.Contains(t.rivals(), i) {
				s.found[i] = nil
			}
		}
	}
	for _, chosen := range probe.Cover(s.found) {
		for i := range s.found {
			s.found[i] = slices.DeleteFunc(s.found[i], func(w probe.Witness) bool { return w.Probe == chosen.Probe })
		}
		at := slices.IndexFunc(s.tests, func(t *test) bool { return !t.alone && probe.Tabulates(t.rows[0].Case, chosen.Case) })
		if at < 0 {
			s.tests = append(s.tests, &test{rows: []probe.Chosen{chosen}})
		} else {
			s.tests[at].rows = append(s.tests[at].rows, chosen)
		}
	}
	slices.SortStableFunc(s.tests, func(a, b *test) int { return cmp.Compare(a.rivals()[0], b.rivals()[0]) })
}

func (s *selection) drafts(tests []*test) (drafts []lang.Draft) {
	for _, t := range tests {
		var cases []lang.Case
		for _, row := range t.rows {
			cases = append(cases, row.Case)
		}
		m := s.verifier.Mutants[t.rivals()[0]]
		drafts = append(drafts, s.drafter.Draft(m.Path, m.Symbol, cases...))
	}
	return drafts
}

// judge has the verifier judge the files that it has not seen as they are.
func (s *selection) judge(ctx context.Context, files []lang.TestFile, tests []*test) (judgements []witness.Judgement, _ error) {
	var candidates []witness.Candidate
	for _, file := range files {
		c := witness.Candidate{Target: file.Target, Content: file.Content, Aims: map[string][]string{}}
		for draft, name := range file.Names {
			for _, rival := range tests[draft].rivals() {
				c.Aims[name] = append(c.Aims[name], s.verifier.Mutants[rival].ID)
			}
		}
		if !bytes.Equal(s.judged[c.Target].Content, c.Content) {
			candidates = append(candidates, c)
		}
	}
	fresh, err := s.verifier.Judge(ctx, candidates)
	for _, j := range fresh {
		if s.judged[j.Target] = j; !isClean(j) {
			s.Rejected = append(s.Rejected, j)
		}
	}
	for _, file := range files {
		judgements = append(judgements, s.judged[file.Target])
	}
	return judgements, err
}

// sift keeps the tests that were found good. The rows of a table that was not get a chance of their own.
func (s *selection) sift(ctx context.Context, files []lang.TestFile, judgements []witness.Judgement) error {
	good := map[*test]bool{}
	for i, file := range files {
		j := judgements[i]
		blamesAll := !isClean(j) && len(file.Names) > 1 && (j.Fault != "" || j.Tests[0].Whole)
		for _, draft := range slices.Sorted(maps.Keys(file.Names)) {
			t, j, names, index := s.tests[draft], j, file.Names, draft
			if blamesAll {
				alone := s.writer.Write(s.drafts([]*test{t}))
				judged, err := s.judge(ctx, alone, []*test{t})
				if err != nil {
					return err
				} else if len(judged) == 0 {
					continue
				}
				j, names, index = judged[0], alone[0].Names, 0
			}
			t.kills, good[t] = verdictOn(j, names, index)
		}
	}
	var kept []*test
	for _, t := range s.tests {
		if good[t] {
			kept = append(kept, t)
		} else if len(t.rows) > 1 {
			for _, row := range t.rows {
				kept = append(kept, &test{rows: []probe.Chosen{row}, alone: true})
			}
		}
	}
	s.tests = kept
	return nil
}

func verdictOn(j witness.Judgement, names map[int]string, draft int) (kills []string, good bool) {
	for _, t := range j.Tests {
		isAnothers := slices.ContainsFunc(slices.Collect(maps.Values(names)), func(other string) bool {
			return len(other) > len(names[draft]) && strings.Contains(other, names[draft]) && strings.Contains(t.Name, other)
		})
		if t.Whole || strings.Contains(t.Name, names[draft]) && !isAnothers {
			if kills = append(kills, t.Kills...); t.Rejected != "" {
				return nil, false
			}
		}
	}
	return kills, j.Fault == "" && len(kills) > 0
}

// sentences tells the witness of each survivor that a test kills.
func (s *selection) sentences() map[string]string {
	told := map[string]string{}
	for _, t := range s.tests {
		for _, row := range t.rows {
			for rival, w := range row.Witnesses {
				if id := s.verifier.Mutants[rival].ID; slices.Contains(t.kills, id) {
					story := probe.Tell(s.writer, w)
					told[id] = fmt.Sprintf("%s %s; with this bug it %s", story.Subject, story.Does, story.Instead)
				}
			}
		}
	}
	return told
}
