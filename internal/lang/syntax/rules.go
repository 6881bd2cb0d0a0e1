package syntax

import (
	"cmp"
	"iter"
	"slices"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Rules say which mutants a language has.
type Rules struct {
	Operators []Operator
	Filters   []Filter
	// Forbids matches edits that are no mutants at all.
	Forbids func(Edit) bool
	// Describe fills in a mutant's symbol and traits.
	Describe func(Edit, *mutant.Mutant)
	// DoesWork matches the statements that a reader would expect to be judged.
	DoesWork func(*Node) bool
	// Block is the kind of node that holds nested statements.
	Block string
	// Entry returns the first thing to run in a function or a file that can take a probe. It is nil for any other node.
	Entry func(*Node) *Node
}

// Scan returns the mutants that start on lines, and the changed statements that got none.
func (r Rules) Scan(path string, tree Tree, lines change.Lines) ([]mutant.Mutant, []lang.Gap) {
	if tree.tooDeep != nil {
		line := lines.FirstIn(tree.tooDeep.Line, tree.tooDeep.LastLine)
		return nil, []lang.Gap{{Path: path, Line: line, Reason: "its file is nested more than 1,000 levels deep"}}
	}
	source, dismissed := tree.Root.Source, map[int]bool{}
	for _, comment := range tree.Comments {
		if mutant.Dismisses(source[comment.Start:comment.End]) {
			dismissed[comment.Line] = true
		}
	}
	var mutants []mutant.Mutant
	mutated := map[*Node]bool{}
	for _, e := range r.edits(tree.Root) {
		line := e.line()
		if !lines.Has(line) {
			continue
		}
		m := mutant.Mutant{
			Path: path, Line: line, Start: e.Start, End: e.End, Original: string(source[e.Start:e.End]),
			Replacement: e.Replacement, Operator: e.Operator,
		}
		if r.Describe(e, &m); dismissed[line] {
			m.Ignored = mutant.IgnoreComment
		} else if at := slices.IndexFunc(r.Filters, func(f Filter) bool { return f.Matches(e) }); at >= 0 {
			m.Ignored = r.Filters[at].Name
		}
		mutants = append(mutants, m)
		for n := e.Subject; n != nil && !mutated[n]; n = n.Parent {
			mutated[n] = true
		}
	}
	mutant.FilterCommon(mutants)
	mutant.Identify(mutants, source)

	var gaps []lang.Gap
	tree.Root.Walk(func(n *Node) {
		if n.Broken && lines.Overlaps(n.Line, n.LastLine) && n.Parent.Closest(isBroken) == nil {
			gaps = append(gaps, lang.Gap{Path: path, Line: n.Line, Reason: "does not parse", Broken: true})
		} else if n.IsStatement() && len(n.Children) > 0 && !mutated[n] && !dismissed[n.Line] && r.DoesWork(n) && !r.unreadable(n) {
			gaps = append(gaps, lang.Gap{Path: path, Line: lines.FirstIn(n.Line, n.LastLine), Reason: lang.NoOperator})
		}
	})
	return mutants, gaps
}

// Locate finds the edits that made a target's mutants, in a tree that parse makes of their lines. The subject of a written
// mutant is an Entry, or the root if the file has none.
func (r Rules) Locate(target lang.Target, parse Parser) iter.Seq2[mutant.Mutant, Edit] {
	var lines change.Lines
	wanted := map[Edit]mutant.Mutant{}
	for _, m := range target.Mutants {
		lines.Numbers, lines.All = append(lines.Numbers, m.Line), lines.All || m.Written()
		wanted[Edit{nil, m.Start, m.End, m.Replacement, m.Operator}] = m
	}
	slices.Sort(lines.Numbers)
	return func(yield func(mutant.Mutant, Edit) bool) {
		root := parse(target.Source, lines).Root
		edits := r.edits(root)
		for _, m := range target.Mutants {
			if m.Written() {
				edits = append(edits, Edit{r.entry(root, m, parse), m.Start, m.End, m.Replacement, m.Operator})
			}
		}
		for _, e := range edits {
			if m, ok := wanted[Edit{nil, e.Start, e.End, e.Replacement, e.Operator}]; ok && !yield(m, e) {
				return
			}
		}
	}
}

// edits proposes every edit under root, in source order.
func (r Rules) edits(root *Node) []Edit {
	var all []Edit
	root.Walk(func(n *Node) {
		for _, op := range r.Operators {
			if !n.Is(op.Kinds...) || !n.Named || n.IsStatement() && len(n.Children) == 0 || r.unreadable(n) {
				continue
			}
			for _, e := range op.Edits(n) {
				if e.Operator = op.Name; !r.Forbids(e) {
					all = append(all, e)
				}
			}
		}
	})
	slices.SortStableFunc(all, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	return all
}

func isBroken(n *Node) bool { return n.Broken }

// unreadable reports whether n's own statement, its nested blocks aside, has a syntax error.
func (r Rules) unreadable(n *Node) bool {
	statement := n.Statement()
	return statement == nil || n.Closest(isBroken) != nil || bool(Remember(statement, r.damageIn))
}

type damage bool

func (r Rules) damageIn(n *Node) damage {
	return damage(n.Broken || !n.Is(r.Block) && slices.ContainsFunc(n.Children, func(child *Node) bool { return bool(r.damageIn(child)) }))
}
