package mutant

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// BothWays maps each word of a pair to the other.
func BothWays(pairs ...string) map[string]string {
	swaps := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		swaps[pair[0]], swaps[pair[1]] = pair[1], pair[0]
	}
	return swaps
}

// PlusOne returns the literal for the next number, which is whole if this one is. It reports false if there is none.
func PlusOne(literal string) (string, bool) {
	digits := strings.ReplaceAll(literal, "_", "")
	if whole, ok := new(big.Int).SetString(digits, 0); ok {
		return whole.Add(whole, big.NewInt(1)).String(), true
	}
	value, err := strconv.ParseFloat(digits, 64)
	next := strconv.FormatFloat(value+1, 'f', -1, 64)
	if !strings.Contains(next, ".") {
		next += ".0"
	}
	return next, err == nil && value+1 != value
}

var (
	countingCondition = lazy.Regexp(`^(\w+) ?[<>]=? ?(?:len\((\w+)\)|(\w+)(?:\.length)?)$`)
	countingStep      = lazy.Regexp(`^(?:(\w+) ?(?:\+\+|--|[+-]= ?[1-9]\d*)|(?:\+\+|--)(\w+)|(\w+) ?= ?(\w+) ?[+-] ?[1-9]\d*);?$`)
	leavesLoop        = lazy.Regexp(`\b(break|return|goto|throw|yield|await)\b`)
)

// StepsCounter reports whether step is all that brings a loop nearer its end, so that without it, or with it turned
// round, the loop never ends. It goes by the text of the condition, the step and the rest of the loop.
func StepsCounter(condition, step, rest string) bool {
	compared, stepped := countingCondition.FindStringSubmatch(condition), countingStep.FindStringSubmatch(step)
	if compared == nil || stepped == nil || stepped[3] != stepped[4] || compared[1] != stepped[1]+stepped[2]+stepped[3] {
		return false
	}
	names := "(" + compared[1] + "|" + compared[2] + compared[3] + ")"
	written := regexp.MustCompile(`(&|\+\+|--)` + names + `\b|\b` + names + `(\s*(,[\w, ]*)?[-+*/%&|^<>:]{0,3}=[^=]|\+\+|--|\.\w+\()`)
	return !leavesLoop.MatchString(rest) && !written.MatchString(strings.NewReplacer("<=", "<", ">=", ">").Replace(rest))
}
