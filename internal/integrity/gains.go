package integrity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// gain is a check or a row that the change adds to a test.
type gain struct {
	*test
	check *lang.Check
	row   *lang.Row
}

// gains are looked up by what they have in common with a loss, since a change may have thousands of both.
type gains struct {
	all []gain
	// A row has the constants of its test's checks too.
	byConstant, byClaim, byCall, byRow map[string][]gain
}

func claimOf(c lang.Check) string { return c.Subject + "\n" + c.Expected }

func callOf(c lang.Check) string { return strings.Join(slices.Concat(c.Calls, c.Inputs), "\n") }

func (r *Review) gainAll() {
	r.gains = gains{nil, map[string][]gain{}, map[string][]gain{}, map[string][]gain{}, map[string][]gain{}}
	for _, t := range r.added {
		r.gains.addAll(t, t.Checks, t.Rows)
	}
	for _, p := range r.pairs {
		r.gains.addAll(p.newer, p.gained, rowsOnlyIn(p.newer, p.old))
	}
}

func (gs *gains) addAll(t *test, checks []lang.Check, rows []lang.Row) {
	if t.alwaysSkipped() != nil {
		return
	}
	for _, c := range checks {
		if g := (gain{test: t, check: &c}); c.Flaw == 0 {
			gs.add(g, slices.Concat(c.Inputs, c.Outputs))
			gs.byClaim[claimOf(c)], gs.byCall[callOf(c)] = append(gs.byClaim[claimOf(c)], g), append(gs.byCall[callOf(c)], g)
		}
	}
	for _, row := range rows {
		g, constants := gain{test: t, row: &row}, slices.Clone(row.Literals)
		for _, c := range t.Checks {
			constants = append(append(constants, c.Inputs...), c.Outputs...)
		}
		gs.add(g, constants)
		gs.byRow[row.Key] = append(gs.byRow[row.Key], g)
	}
}

func (gs *gains) add(g gain, constants []string) {
	gs.all = append(gs.all, g)
	slices.Sort(constants)
	for _, constant := range slices.Compact(constants) {
		gs.byConstant[constant] = append(gs.byConstant[constant], g)
	}
}

// having returns gains among which are all that have each of some constants.
func (gs *gains) having(constants []string) []gain {
	if len(constants) == 0 {
		return gs.all
	}
	return gs.byConstant[slices.MinFunc(constants, func(a, b string) int { return cmp.Compare(len(gs.byConstant[a]), len(gs.byConstant[b])) })]
}

// likeCheck reports whether a gain fits that makes the same claim as a check, or has the constants that it expects.
func (gs *gains) likeCheck(c lang.Check, fits func(gain) bool) bool {
	return slices.ContainsFunc(gs.byClaim[claimOf(c)], fits) || slices.ContainsFunc(gs.having(telling(c.Outputs)), fits)
}

// likeRow reports whether a gain fits that is the same as a row, or has its constants.
func (gs *gains) likeRow(row lang.Row, fits func(gain) bool) bool {
	constants := telling(row.Literals)
	return slices.ContainsFunc(gs.byRow[row.Key], fits) || len(constants) > 0 && slices.ContainsFunc(gs.having(constants), fits)
}
