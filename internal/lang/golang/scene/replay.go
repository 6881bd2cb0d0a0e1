package scene

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
)

// Replayable is the scene as a function for the shim, which is imported under a name.
func (s *Scene) Replayable(scope *typed.Scope, shim string) string {
	scope.Local = true
	defer func() { scope.Local = false }()
	numbers := map[*variable]int{}
	sp := speller{Scene: s, scope: scope, name: func(v *variable) string {
		if numbers[v] == 0 {
			numbers[v] = len(numbers) + 1
		}
		return fmt.Sprint("diffcatch", numbers[v])
	}}
	places := map[ast.Node][2]int{}
	for i, hole := range s.holes {
		places[hole] = [2]int{-1, i}
	}
	for row := 0; s.table != nil && row < len(s.table.rows); row++ {
		for i, hole := range s.table.rows[row].holes {
			places[hole] = [2]int{row, len(s.holes) + i}
		}
	}
	sp.replace = func(st *step, n ast.Node) (text string) {
		if place, isHole := places[n]; isHole {
			inner := sp
			inner.replace = func(*step, ast.Node) string { return "" }
			return fmt.Sprintf("%s.Literal[%s](diffcatchScene, %d, %d, %s)", shim, scope.Type(s.graph.TypeOf(n.(ast.Expr))), place[0], place[1], inner.copy(st, n))
		}
		return ""
	}
	var body strings.Builder
	for i, st := range s.steps {
		body.WriteString(sp.replayStep(i, st, shim))
	}
	return fmt.Sprintf("func(diffcatchScene *%s.Scene) {\nt := diffcatchScene.T\n_ = t\n%s}", shim, body.String())
}

func (sp speller) replayStep(index int, st *step, shim string) string {
	// before declares the variables, so that they outlast the step's own block.
	var before, inside, after string
	declare := func() bool {
		return sp.scope.Fits(func() {
			for _, v := range st.declares {
				before += fmt.Sprintf("var %s %s\n", sp.name(v), sp.scope.Type(v.Type()))
			}
		})
	}
	left, right, assigns := assignment(st.node)
	_, isValue := st.node.(ast.Expr)
	switch {
	case sp.table != nil && st.node == sp.table.literal:
		before = sp.takeRow(st)
	case isValue:
		inside = "diffcatchValue := " + sp.copy(st, st.node) + "\n_ = diffcatchValue\n"
	case assigns && declare():
		inside = sp.list(st, left) + " = " + sp.list(st, right) + "\n"
	case assigns:
		before = sp.list(st, left) + " := " + sp.list(st, right) + "\n"
	case len(st.declares) > 0 || declaresNoVariable(st.node):
		before = sp.copy(st, st.node) + "\n"
	default:
		inside = sp.copy(st, st.node) + "\n"
	}
	for _, v := range st.declares {
		before += "_ = " + sp.name(v) + "\n"
	}
	failure := "diffcatchValue"
	for at, v := range st.shows {
		shown := "diffcatchValue"
		if v != nil {
			shown = sp.name(v)
		}
		if show := fmt.Sprintf("%s.Show(diffcatchScene, \"%d.%d\", %s)\n", shim, index, at, shown); v == st.guard || isValue && v == nil {
			inside += show
		} else {
			after += show
		}
	}
	if st.guard != nil {
		if !isValue {
			failure = sp.name(st.guard)
		}
		inside += "if " + failure + " != nil {\nreturn\n}\n"
	}
	return fmt.Sprintf("%sif diffcatchScene.Runs(%d) {\n%s%s}\n", before, index, inside, after)
}

func (sp speller) takeRow(st *step) string {
	t, key := sp.table, "diffcatchScene.Row"
	if t.rows[0].key != nil {
		var keys []ast.Expr
		for r := range slices.Values(t.rows) {
			keys = append(keys, r.key)
		}
		key = fmt.Sprintf("[]%s{%s}[%s]", sp.scope.Type(sp.graph.TypeOf(t.literal).Underlying().(*types.Map).Key()), sp.list(st, keys), key)
	}
	text := "diffcatchKey := " + key + "\n_ = diffcatchKey\n"
	if t.key != nil {
		text += sp.name(t.key) + " := diffcatchKey\n"
	}
	if t.item != nil {
		text += fmt.Sprintf("%s := (%s)[diffcatchKey]\n", sp.name(t.item), sp.copy(st, t.literal))
	}
	return text
}
