package author

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/witness"
)

// draft is a judged file, with the task that it was written for.
type draft struct {
	witness.Judgement
	task *task
}

func kills(j witness.Judgement, id string) bool {
	return slices.ContainsFunc(j.Tests, func(t witness.Test) bool { return t.Rejected == "" && slices.Contains(t.Kills, id) })
}

// sort adds a judged file to drafts if it has a good test, and to the rejected if it has none or a bad one.
func (w *work) sort(d draft, drafts []draft) []draft {
	useful := d.Fault == "" && slices.ContainsFunc(d.Tests, func(t witness.Test) bool { return t.Rejected == "" })
	if useful {
		drafts = append(drafts, d)
	}
	if !useful || slices.ContainsFunc(d.Tests, func(t witness.Test) bool { return !t.Harmless() }) {
		w.reject(d.Judgement)
	}
	return drafts
}

func (w *work) reject(j witness.Judgement) {
	var reasons []string
	for _, t := range j.Tests {
		if t.Rejected != "" {
			reasons = append(reasons, t.Name+" "+t.Rejected)
		}
	}
	j.Fault = cmp.Or(j.Fault, strings.Join(reasons, "\n"), witness.NotCollected)
	if !slices.ContainsFunc(w.Rejected, func(other witness.Judgement) bool { return bytes.Equal(other.Content, j.Content) }) {
		w.Rejected = append(w.Rejected, j)
	}
}

// pick is a draft with those of its tests that are needed.
type pick struct {
	draft
	needed []witness.Test
}

// fewest covers all that the drafts kill, with few files and then with few tests. Of two equal drafts the later wins.
func fewest(drafts []draft) (picks []pick) {
	killers := map[string]int{}
	gain := func(tests ...witness.Test) int {
		fresh := map[string]bool{}
		for _, t := range tests {
			for _, id := range t.Kills {
				if t.Rejected == "" && killers[id] == 0 {
					fresh[id] = true
				}
			}
		}
		return len(fresh)
	}
	count := func(t witness.Test, by int) {
		for _, id := range t.Kills {
			killers[id] += by
		}
	}
	drafts = slices.Clone(drafts)
	for slices.Reverse(drafts); slices.ContainsFunc(drafts, func(d draft) bool { return gain(d.Tests...) > 0 }); {
		p := pick{draft: slices.MaxFunc(drafts, func(a, b draft) int { return gain(a.Tests...) - gain(b.Tests...) })}
		for gain(p.Tests...) > 0 {
			best := slices.MaxFunc(p.Tests, func(a, b witness.Test) int { return gain(a) - gain(b) })
			p.needed = append(p.needed, best)
			count(best, 1)
		}
		picks = append(picks, p)
	}
	// Later tests may between them do all that an earlier one does.
	for i := range picks {
		picks[i].needed = slices.DeleteFunc(picks[i].needed, func(t witness.Test) bool {
			spare := !slices.ContainsFunc(t.Kills, func(id string) bool { return killers[id] == 1 })
			if spare {
				count(t, -1)
			}
			return spare
		})
	}
	return slices.DeleteFunc(picks, func(p pick) bool { return len(p.needed) == 0 })
}

// keeps is asked about the lines of each test in the text. One that the runner has not placed may be any that is not accounted for.
func (p pick) keeps(first, last int) bool {
	within := func(t witness.Test) bool { return first <= t.Line && t.Line <= last }
	unplaced := func(t witness.Test) bool { return t.Line == 0 || t.Whole }
	return slices.ContainsFunc(p.needed, within) || slices.ContainsFunc(p.needed, unplaced) && !slices.ContainsFunc(p.Tests, within)
}

// keepFewest cuts the drafts down, and has each that changes judged again: a test may have leaned on one that is gone.
func (w *work) keepFewest(ctx context.Context) {
	const mostCuts = 2
	drafts := w.drafts
	for range mostCuts {
		var all, changed []witness.Candidate
		var tasks []*task
		picks := fewest(drafts)
		drafts = nil
		for _, p := range picks {
			target := p.Target
			if slices.ContainsFunc(all, func(c witness.Candidate) bool { return c.Target == target }) {
				target = w.newPath(p.task.placement)
			}
			cut := w.fit(target, p.task.source, p.Content, p.keeps, all)
			if all = append(all, cut); target == p.Target && bytes.Equal(cut.Content, p.Content) {
				drafts = append(drafts, p.draft)
			} else {
				changed, tasks = append(changed, cut), append(tasks, p.task)
			}
		}
		judgements, _ := w.judged(ctx, changed)
		for i, j := range judgements {
			drafts = w.sort(draft{j, tasks[i]}, drafts)
		}
	}
	for _, p := range fewest(drafts) {
		// A row of a table cannot be cut out, and one that kills nothing does no harm.
		if slices.ContainsFunc(p.Tests, func(t witness.Test) bool { return t.Rejected != "" && t.Rejected != witness.KillsNothing }) {
			w.reject(p.Judgement)
		} else {
			w.Kept = append(w.Kept, p.Judgement)
		}
	}
	slices.SortFunc(w.Kept, func(a, b witness.Judgement) int { return strings.Compare(a.Target, b.Target) })
}
