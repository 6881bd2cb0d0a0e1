package catch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/shard"
)

// share is one shard's part of a project.
type share struct {
	// owns has its functions, of both sides.
	owns map[*function]bool
	// runsParentTests is set in one of the project's shards.
	runsParentTests bool
}

// divide leaves the projects of which this shard has a function to compare.
func (c *Comparison) divide() {
	var work []shard.Work
	var units [][]*function
	var homes []*project
	// Parts have the same order on every machine, which a sum of risks need not give.
	for _, p := range slices.SortedStableFunc(slices.Values(c.projects), func(a, b *project) int { return strings.Compare(a.Files[0], b.Files[0]) }) {
		for _, unit := range p.units() {
			const precision = 10
			work = append(work, shard.Work{Project: p.Files[0], Bundle: unit[0].path, Cost: 1 + int(precision*unit[0].risk())})
			units, homes = append(units, unit), append(homes, p)
		}
	}
	own, last := c.run.Shard.Index, map[*project]int{}
	c.run.shares = map[*project]*share{}
	for i, owner := range shard.Split(work, make([]int, c.run.Shard.Count)) {
		p := homes[i]
		if last[p] = max(last[p], owner); owner != own {
			continue
		}
		c.run.shares[p] = cmp.Or(c.run.shares[p], &share{owns: map[*function]bool{}})
		for _, f := range units[i] {
			c.run.shares[p].owns[f] = true
		}
	}
	c.projects = lists.Keep(c.projects, func(p *project) bool { return c.run.shares[p] != nil })
	for _, p := range c.projects {
		// The first shard has the runs for weakened tests.
		c.run.shares[p].runsParentTests = last[p] == own
	}
}

// units sorts the focus into sets that each have a function of both sides. One that only one side has can be compared
// only through a caller, and goes with that.
func (p *project) units() (units [][]*function) {
	for _, f := range p.child.focus {
		if slices.Contains(p.parent.focus, f.twin) {
			units = append(units, []*function{f, f.twin})
		}
	}
	if len(units) == 0 {
		return [][]*function{slices.Concat(p.child.focus, p.parent.focus)}
	}
	for version, s := range []*side{p.child, p.parent} {
		var calls []map[*function]bool
		for _, unit := range units {
			calls = append(calls, s.calledFrom(unit[version]))
		}
		for _, f := range s.focus {
			if !slices.ContainsFunc(units, func(unit []*function) bool { return unit[version] == f }) {
				caller := max(0, slices.IndexFunc(calls, func(called map[*function]bool) bool { return called[f] }))
				units[caller] = append(units[caller], f)
			}
		}
	}
	return units
}

// calledFrom has some functions, and all in the changed files that they may lead to, as far as names show.
func (s *side) calledFrom(callers ...*function) map[*function]bool {
	byName := map[string][]*function{}
	for _, f := range s.functions() {
		name := f.name()
		// Constructors and operators are called by way of their class.
		if owner := strings.Split(f.owner(), "."); len(owner) > 1 && (name == "constructor" || strings.HasSuffix(name, "__")) {
			name = owner[len(owner)-2]
		}
		byName[name] = append(byName[name], f)
	}
	found := map[*function]bool{}
	for due := slices.Clone(callers); len(due) > 0; due = due[1:] {
		f := due[0]
		found[f] = true
		for _, name := range word.FindAllString(f.owner()+strings.Join(s.sheets[f.path].lines[f.first-1:f.last], "\n"), -1) {
			due = append(due, byName[name]...)
			delete(byName, name)
		}
	}
	return found
}

// narrow turns the rest of a comparison to this shard's functions, and to the tests that reach them. What they call keeps its
// marks, so that a difference is blamed on the same line by whichever shard finds it.
func (p *project) narrow() {
	share := p.shares[p]
	if share == nil {
		return
	}
	for _, s := range []*side{p.parent, p.child} {
		s.focus = lists.Keep(s.focus, func(f *function) bool { return share.owns[f] })
		marked := s.calledFrom(s.focus...)
		s.plan.Mutants = lists.Keep(s.plan.Mutants, func(m mutant.Mutant) bool { return marked[s.byID[m.ID].function] })
		for i, o := range s.seen {
			s.seen[i].Reach.Executed = lists.Keep(o.Reach.Executed, func(id string) bool { return share.owns[s.byID[id].function] })
		}
	}
}

// noteCommonTests counts as compared what a test has reached on both sides. Another shard looks at how those tests ended.
func (p *project) noteCommonTests() {
	passed := lists.Keep(p.parent.seen, func(o lang.Observation) bool { return o.Result == lang.Passed })
	for _, now := range p.child.seen {
		if was, found := counterpart(passed, now); found && now.Result != lang.Skipped {
			p.note(was.Reach.Executed, now.Reach.Executed)
		}
	}
}
