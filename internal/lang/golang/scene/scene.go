// Package scene turns a test into straight runs of its statements with no assertions in them: one for the test itself, one
// for each subtest, and one for each table. A scene is spelled twice, to be replayed and to be read as a new test.
package scene

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/golang/catalog"
	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Scene is one way through a test.
type Scene struct {
	// Name is the start of its probes' Text, which ends in # and a row if there is a table.
	Name string
	Test *catalog.Declaration

	graph *catalog.Graph
	steps []*step
	table *table
	// holes has the literals that may vary, apart from those in the table.
	holes []ast.Expr
}

// variable is a local one. An error variable counts as a new one each time that it is assigned to.
type variable struct {
	*types.Var
}

type stepKind int

const (
	// A quiet step matters only for the variables that it declares or the values that it shows.
	quiet stepKind = iota
	// An acting step may change what later ones see, so a probe says whether it runs.
	acting
	// A tidying step undoes the work of others.
	tidying
)

// step is a statement, an expression that an assertion looked at, or the choice of a table's row.
type step struct {
	node ast.Node
	kind stepKind
	// bound says what each name of a local variable in it stands for.
	bound           map[*ast.Ident]*variable
	reads, declares []*variable
	// shows has what can be seen after it. Nil stands for the expression itself.
	shows []*variable
	// guard is an error that it declares, at which the test would stop.
	guard *variable
}

// Find returns the scenes of a test.
func Find(g *catalog.Graph, test *catalog.Declaration) (scenes []*Scene) {
	const mostScenes, mostSteps = 16, 120
	f := flattener{Graph: g, test: test, variables: map[*types.Var]*variable{}, found: &scenes}
	f.walk(test.Node.(*ast.FuncDecl).Body.List)
	f.finish()
	scenes = slices.DeleteFunc(scenes, func(s *Scene) bool { return len(s.steps) == 0 || len(s.steps) > mostSteps })
	for i, s := range scenes {
		s.Name = fmt.Sprint(typed.FullName(test.Object), "/", i)
	}
	// New cases are mostly added last.
	return scenes[max(0, len(scenes)-mostScenes):]
}

// Seeds are the scene's probes with the test's own literals.
func (s *Scene) Seeds() (seeds []*value.Value) {
	const mostRows = 150
	if s.table == nil {
		return []*value.Value{s.seed(s.Name, 0)}
	}
	for row := max(0, len(s.table.rows)-mostRows); row < len(s.table.rows); row++ {
		seeds = append(seeds, s.seed(fmt.Sprint(s.Name, "#", row), row))
	}
	return seeds
}

// seed has the scene's own literals, then the row's, then a flag for each acting step.
func (s *Scene) seed(text string, row int) *value.Value {
	probe := &value.Value{Kind: value.Scene, Text: text}
	for _, hole := range s.holesOf(row) {
		probe.Items = append(probe.Items, s.graph.Constant(s.graph.TypeOf(hole), s.graph.Types[hole].Value))
	}
	for i, st := range s.steps {
		if st.kind == acting {
			probe.Items = append(probe.Items, &value.Value{Kind: value.Bool, Type: value.Step, Text: "true", Key: strconv.Itoa(i)})
		}
	}
	return probe
}

func (s *Scene) holesOf(row int) []ast.Expr {
	if s.table == nil {
		return s.holes
	}
	return slices.Concat(s.holes, s.table.rows[row].holes)
}

func rowOf(probe *value.Value) int {
	_, number, _ := strings.Cut(probe.Text, "#")
	row, _ := strconv.Atoi(number)
	return row
}

// Fits reports whether a probe was made for the scene as it is here.
func (s *Scene) Fits(probe *value.Value) bool {
	row := rowOf(probe)
	return (s.table == nil || row < len(s.table.rows)) && len(s.seed("", row).Items) == len(probe.Items)
}

// running leaves out the steps that a probe has switched off, and those that need their variables.
func (s *Scene) running(probe *value.Value) []bool {
	runs, declared := make([]bool, len(s.steps)), map[*variable]bool{}
	for i, st := range s.steps {
		flag := value.Keyed(probe.Items, strconv.Itoa(i))
		runs[i] = (flag == nil || flag.Text == "true") && !slices.ContainsFunc(st.reads, func(v *variable) bool { return !declared[v] })
		for _, v := range st.declares {
			declared[v] = runs[i]
		}
	}
	return runs
}

// ForShim returns the probe with a key that says which steps run.
func (s *Scene) ForShim(probe *value.Value) *value.Value {
	var digits []byte
	for _, runs := range s.running(probe) {
		digits = append(digits, map[bool]byte{false: '0', true: '1'}[runs])
	}
	return probe.Named(string(digits))
}
