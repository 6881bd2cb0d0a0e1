package mutate

import (
	"fmt"
	"slices"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
)

// AddTrail has the functions that hold a target's mutants, and those in its file that name them, also report each
// branch and comparison. Their places are numbered from *next.
func (f *File) AddTrail(target lang.Target, next *int) {
	var mutated change.Lines
	for _, m := range target.Mutants {
		mutated.Numbers = append(mutated.Numbers, m.Line)
	}
	slices.Sort(mutated.Numbers)
	var holding, others []*node
	holders := map[string]bool{}
	ParseAll(f.Probed).Walk(func(n *node) {
		if !n.Is("function_definition") || n.Parent.Closest(syntax.OfKind("function_definition")) != nil {
			return
		}
		if mutated.Overlaps(n.Line, n.LastLine) {
			holding, holders[n.Child("name").Text()] = append(holding, n), true
		} else {
			others = append(others, n)
		}
	})
	namesHolder := func(n *node) bool { return n.Is("call") && holders[CalleeName(n)] }
	var wraps []probe.Wrap
	for _, function := range append(slices.DeleteFunc(others, func(n *node) bool { return !n.Contains(namesHolder) }), holding...) {
		function.Child("body").Walk(func(n *node) {
			if n.Closest(syntax.OfKind("string", "case_pattern")) != nil {
				return
			}
			if isCondition(n) {
				wraps = append(wraps, n.Wrap(fmt.Sprintf("(__diffcatch_went__(%d, True) if (", *next), fmt.Sprintf(") else __diffcatch_went__(%d, False))", *next)))
				*next++
			}
			if operands := n.Operands(); n.Is("comparison_operator") && len(operands) == 2 && !operands[1].Is("none") {
				wraps = append(wraps, operands[0].Wrap(fmt.Sprintf("__diffcatch_a__(%d, ", *next), ")"), operands[1].Wrap(fmt.Sprintf("__diffcatch_b__(%d, ", *next), ")"))
				*next++
			}
		})
	}
	f.Probed = probe.Insert(f.Probed, wraps)
}

func isCondition(n *node) bool {
	return n.Named && (n.Field == "condition" || n.Parent.Is("if_clause") || n.Parent.Is("conditional_expression") && n == n.Parent.Operands()[1])
}
