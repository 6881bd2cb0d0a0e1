package catch

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/score"
)

// side is the parent or the child of one project.
type side struct {
	// plan has the mutants of the focus. They mark its lines, whether or not any is ever put in.
	plan   *score.Plan
	sheets map[string]*sheet
	// focus has the functions to compare, the riskiest first.
	focus []*function
	byID  map[string]marker
	// seen is what its own tests did.
	seen []lang.Observation
}

type marker struct {
	*function
	line int
}

func (s *side) functions() (all []*function) {
	for _, path := range slices.Sorted(maps.Keys(s.sheets)) {
		all = append(all, s.sheets[path].functions...)
	}
	return all
}

// onEditedLines lists the mutants that stand for the change itself.
func (s *side) onEditedLines() []mutant.Mutant {
	return slices.DeleteFunc(slices.Clone(s.plan.Mutants), func(m mutant.Mutant) bool { return !s.byID[m.ID].isEdited(m.Line) })
}

// read finds the functions to compare, and reports whether there are any.
func (p *project) read(ctx context.Context) (bool, error) {
	before := p.Project
	before.Snapshot = p.run.parent
	var reading errgroup.Group
	var unbuilt error
	reading.Go(func() (err error) {
		p.child, err = p.readSide(ctx, p.Project, true)
		return err
	})
	p.parent, unbuilt = p.readSide(ctx, before, false)
	if err := reading.Wait(); err != nil {
		return false, err
	}
	for _, gap := range p.child.plan.Gaps {
		if gap.Broken {
			return false, problem.NoBuild.New("Correct the syntax there, then run diffcatch again.", "%s:%d %s", gap.Path, gap.Line, gap.Reason)
		} else if gap.Reason != lang.NoOperator {
			p.result.Gaps = append(p.result.Gaps, gap)
		}
	}
	if _, explained := errors.AsType[*problem.Error](unbuilt); unbuilt != nil && !explained {
		return false, unbuilt
	} else if unbuilt != nil {
		p.parent = &side{}
	}
	p.pair()
	switch {
	case unbuilt != nil:
		p.giveUp(problem.NoBuild, "the parent does not build", unbuilt)
		return false, nil
	case len(p.parent.focus) == 0 || len(p.child.focus) == 0:
		p.account(func(*side, *function) bool { return false })
		return false, nil
	}
	p.parent.aim()
	p.child.aim()
	return true, nil
}

func (p *project) readSide(ctx context.Context, project lang.Project, isChild bool) (_ *side, err error) {
	s, edited := &side{sheets: map[string]*sheet{}}, map[string][]change.Line{}
	var files []change.File
	for _, name := range p.Files {
		removed, added := p.revision(name).Edited()
		if edited[name] = removed; isChild {
			edited[name] = added
		}
		files = append(files, change.File{Path: name, Lines: change.Lines{All: true}})
	}
	if s.plan, err = score.NewPlan(ctx, p.Language, project, files, p.Selection); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(s.plan.Sources)) {
		if slices.ContainsFunc(s.plan.Gaps, func(gap lang.Gap) bool { return gap.Path == name && gap.Reason != lang.NoOperator && !gap.Broken }) {
			continue
		}
		s.sheets[name] = newSheet(s.plan.Sources[name], slices.DeleteFunc(slices.Clone(s.plan.Mutants), func(m mutant.Mutant) bool { return m.Path != name }))
		if stray := s.sheets[name].mark(edited[name]); isChild {
			for _, line := range edited[name] {
				p.change.Added += line.Text + "\n"
			}
			for _, line := range stray {
				p.result.Gaps = append(p.result.Gaps, lang.Gap{Path: name, Line: line.Number, Reason: "no function of its file is known to use it"})
			}
		}
	}
	// What the grammar cannot read elsewhere in a file is no fault of the change.
	s.plan.Gaps = slices.DeleteFunc(s.plan.Gaps, func(gap lang.Gap) bool {
		return gap.Broken && !slices.ContainsFunc(edited[gap.Path], func(l change.Line) bool { return l.Number == gap.Line })
	})
	return s, nil
}

// pair matches the functions of the two sides, and puts those into focus that either side has edited.
func (p *project) pair() {
	const mostFunctions, mostSiblings = 60, 4
	before, after := p.parent.functions(), p.child.functions()
	for _, moved := range []bool{false, true} {
		for _, f := range after {
			at := slices.IndexFunc(before, func(old *function) bool {
				return old.twin == nil && old.symbol == f.symbol && (moved || old.path == f.path)
			})
			if at >= 0 && f.twin == nil {
				f.twin, before[at].twin = before[at], f
			}
		}
	}
	touched := func(f *function) bool { return f != nil && (len(f.edited) > 0 || f.cause != nil) }
	for _, f := range after {
		// A new method may override one that was inherited.
		if touched(f) && f.twin == nil && f.owner() != "" && !slices.ContainsFunc(after, func(g *function) bool { return g.owner() == f.owner() && touched(g.twin) }) {
			siblings := slices.DeleteFunc(slices.Clone(after), func(g *function) bool { return g.owner() != f.owner() || g.twin == nil })
			for _, sibling := range siblings[:min(len(siblings), mostSiblings)] {
				sibling.cause = cmp.Or(sibling.cause, &change.Line{Number: f.first, Text: p.child.sheets[f.path].lines[f.first-1]})
			}
		}
	}
	for s, all := range map[*side][]*function{p.parent: before, p.child: after} {
		s.focus = slices.DeleteFunc(all, func(f *function) bool { return !touched(f) && !touched(f.twin) })
		slices.SortStableFunc(s.focus, func(a, b *function) int { return cmp.Compare(b.risk(), a.risk()) })
	}
	for _, f := range p.child.focus[min(len(p.child.focus), mostFunctions):] {
		if len(f.edited) > 0 {
			p.gap(f, "riskier functions took the budget")
		}
	}
	p.parent.focus, p.child.focus = p.parent.focus[:min(len(p.parent.focus), mostFunctions)], p.child.focus[:min(len(p.child.focus), mostFunctions)]
}

var decides = lazy.Regexp(`\b(if|elif|else|for|while|case|except|catch|raise|throw|return|and|or|not)\b|[<>?]|[=!]=|&&|\|\|`)

// risk grows with the edited lines, most with those that decide something, and is less for code that only one side has.
func (f *function) risk() float64 {
	lines, weight := f.edited, 0.5
	if f.twin != nil {
		lines, weight = slices.Concat(lines, f.twin.edited), 1
	}
	points := 0.1
	for _, line := range lines {
		points += 1 + float64(len(decides.FindAllString(line.Text, 3)))
	}
	return weight * math.Sqrt(points)
}

func (p *project) risk() (sum float64) {
	for _, f := range p.child.focus {
		sum += f.risk()
	}
	return sum
}

// aim leaves in the plan the mutants that mark the focus: one on each line, and more on the edited lines of the riskiest functions.
func (s *side) aim() {
	const mostExtra = 150
	s.plan.Mutants, s.byID = nil, map[string]marker{}
	extra := 0
	for _, f := range s.focus {
		// A filtered mutant is of no use as a bug, but marks a line as well as any.
		usable := slices.DeleteFunc(slices.Clone(f.mutants), func(m mutant.Mutant) bool { return m.Ignored != "" })
		if len(usable) == 0 {
			usable = f.mutants
		}
		for i, m := range usable {
			if i > 0 && usable[i-1].Line == m.Line {
				if extra++; !f.isEdited(m.Line) || extra > mostExtra {
					continue
				}
			}
			m.Ignored = ""
			s.plan.Mutants, s.byID[m.ID] = append(s.plan.Mutants, m), marker{f, m.Line}
		}
	}
	slices.SortStableFunc(s.plan.Mutants, func(a, b mutant.Mutant) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Start-b.Start) })
}
