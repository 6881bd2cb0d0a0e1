package witness

import (
	"context"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/score"
)

// isAimedAt reports whether an entry is to be tried on a mutant. One that no aim names is tried on all.
func (e *entry) isAimedAt(id string) bool {
	named := false
	for part, ids := range e.file.Aims {
		if e.Whole || slices.ContainsFunc(e.rows, func(row lang.Test) bool { return strings.Contains(row.Name, part) }) {
			if named = true; slices.Contains(ids, id) {
				return true
			}
		}
	}
	return !named
}

func (e *entry) mayNotice(id string) bool {
	// In a group, reading is also the sign of a program that was built from the source, or of probes that did not load.
	return slices.Contains(e.reach.Infected, id) || slices.Contains(e.file.reach.Infected, id) || e.rows[0].Group != "" && slices.Contains(e.reach.Read, id)
}

// tryMutants tries each mutant on the entries in which it makes a difference.
func (r *round) tryMutants(ctx context.Context) error {
	findings := make([]map[*entry]score.Finding, len(r.Mutants))
	err := r.bench.Each(ctx, len(r.Mutants), func(ctx context.Context, h score.Hand, i int) error {
		id := r.Mutants[i].ID
		entries := slices.DeleteFunc(r.standing(), func(e *entry) bool {
			return !e.isAimedAt(id) || !e.mayNotice(id)
		})
		if len(entries) == 0 {
			return nil
		}
		var rows [][]lang.Test
		for _, e := range entries {
			rows = append(rows, e.rows)
		}
		found, err := h.Try(ctx, id, rows)
		r.mu.Lock()
		defer r.mu.Unlock()
		findings[i] = map[*entry]score.Finding{}
		for n, e := range entries {
			if findings[i][e] = found[n]; found[n].Unsteady && len(e.rows) > 1 && found[n].Message == "" {
				e.reject(failsAlone, "one of its rows needs the others")
			} else if found[n].Unsteady {
				e.reject(failsAtTimes, found[n].Message)
			}
		}
		return err
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, m := range r.Mutants {
		for e, finding := range findings[i] {
			if finding.Kills {
				e.Kills = append(e.Kills, m.ID)
			}
		}
	}
	return err
}
