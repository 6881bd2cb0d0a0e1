package scene

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Page is what a scene needs of the test that it is written into.
type Page struct {
	Scope *typed.Scope
	Names replaying.Names
	// Literal spells a constant with its type, or if bare is set for a place that has that type already.
	Literal func(v *value.Value, bare bool) string
	// Guard ends the test at an error. The statement, if there is one, declares the error and goes in front of the condition.
	Guard func(statement, err string) string
}

// Excerpt is as much of a scene as leads up to one thing that was seen.
type Excerpt struct {
	Statements []string
	// Subject is what was seen. It is a variable unless Computes is set.
	Subject  string
	Type     types.Type
	Computes bool
	// Origin is the call that the subject came from, or else the subject.
	Origin string
}

// excerpter writes the steps that it keeps.
type excerpter struct {
	speller
	Page
	probe *value.Value
	// needed has the variables that are read, and declared the names that have been given a value.
	needed   map[*variable]bool
	declared map[string]bool
	// cells has what stands for each part of the table's row.
	cells map[*types.Var]string
}

// Write reports false if the key means nothing here.
func (s *Scene) Write(page Page, probe *value.Value, key string) (e Excerpt, ok bool) {
	var last, shown int
	if _, err := fmt.Sscanf(key, "%d.%d", &last, &shown); err != nil || !s.Fits(probe) || last >= len(s.steps) || shown >= len(s.steps[last].shows) {
		return e, false
	}
	page.Scope.Local = true
	defer func() { page.Scope.Local = false }()
	x, end := s.newExcerpter(page, probe), s.steps[last]
	subject := end.shows[shown]
	x.needed[subject] = true
	kept := x.keep(last)
	for _, st := range kept {
		switch {
		case st == end && subject == nil:
			e.Subject, e.Type, e.Computes = x.copy(st, st.node), s.graph.TypeOf(st.node.(ast.Expr)), true
		case s.table != nil && st.node == s.table.literal:
			e.Statements = append(e.Statements, x.row(st, kept)...)
		default:
			e.Statements = append(e.Statements, x.statement(st, st != end || subject != st.guard))
		}
	}
	if subject != nil {
		e.Subject, e.Type = x.name(subject), subject.Type()
	}
	if _, right, assigns := assignment(end.node); assigns && slices.Contains(end.declares, subject) {
		e.Origin = x.list(end, right)
	} else {
		e.Origin = e.Subject
	}
	return e, true
}

func (s *Scene) newExcerpter(page Page, probe *value.Value) *excerpter {
	x := &excerpter{Page: page, probe: probe, needed: map[*variable]bool{}, declared: map[string]bool{}, cells: map[*types.Var]string{}}
	for n := range ast.Preorder(s.Test.Node) {
		name, _ := n.(*ast.Ident)
		// Statements that were in blocks of their own now share one, where no variable may hide what another uses.
		o := s.graph.Uses[name]
		if _, isVariable := o.(*types.Var); o != nil && o.Parent() != nil && (!isVariable || typed.IsGlobal(o)) {
			page.Names[o.Name()] = true
		}
	}
	names := map[*types.Var]string{}
	holes, seed := s.holesOf(rowOf(probe)), s.seed("", rowOf(probe))
	x.speller = speller{Scene: s, scope: page.Scope}
	x.name = func(v *variable) string {
		if cell := x.cells[v.Var]; cell != "" {
			return cell
		} else if v.Type() == typed.Error && v.Name() == "err" {
			return v.Name()
		} else if names[v.Var] == "" {
			names[v.Var] = page.Names.Take(v.Name(), "")
		}
		return names[v.Var]
	}
	x.replace = func(st *step, n ast.Node) string {
		e, _ := n.(ast.Expr)
		if at := slices.Index(holes, e); at >= 0 && !value.Equal(probe.Items[at], seed.Items[at]) {
			// A literal has its type from its place, and any other constant may bring its own.
			literal, ok := e.(*ast.BasicLit)
			return page.Literal(probe.Items[at], ok && (literal.Kind == token.INT || literal.Kind == token.STRING))
		}
		return x.cells[s.fieldOf(st, n)]
	}
	return x
}

// keep lists the steps up to the last that act, those that they need, and those that tidy up after them.
func (x *excerpter) keep(last int) (kept []*step) {
	runs := x.running(x.probe)
	wanted := map[*step]bool{}
	want := func(st *step) {
		wanted[st] = true
		for _, v := range x.readsOf(st) {
			x.needed[v] = true
		}
	}
	end := last + 1
	for end < len(x.steps) && x.steps[end].kind == tidying && x.steps[last].shows[0] != x.steps[last].guard {
		end++
	}
	sweep := func() {
		for i, st := range slices.Backward(x.steps[:last+1]) {
			if i == last || runs[i] && st.kind == acting || slices.ContainsFunc(st.declares, func(v *variable) bool { return x.needed[v] }) {
				want(st)
			}
		}
	}
	sweep()
	for i, st := range x.steps[:end] {
		if runs[i] && st.kind == tidying && !x.closesUnneeded(st) {
			want(st)
		}
	}
	sweep()
	for i, st := range slices.Backward(x.steps[:end]) {
		if wanted[st] || declaresNoVariable(st.node) && i < last && x.isMentioned(st, kept) {
			kept = slices.Insert(kept, 0, st)
		}
	}
	return kept
}

// readsOf counts, of a table, only the probe's own row.
func (x *excerpter) readsOf(st *step) (reads []*variable) {
	if x.table == nil || st.node != x.table.literal {
		return st.reads
	}
	for _, c := range x.cellsFor(x.steps) {
		for name, v := range st.bound {
			if c.value != nil && c.value.Pos() <= name.Pos() && name.Pos() < c.value.End() {
				reads = append(reads, v)
			}
		}
	}
	return reads
}

func (x *excerpter) cellsFor(steps []*step) []cell {
	return x.Scene.cells(x.table.rows[rowOf(x.probe)], x.usesOfRow(steps))
}

// closesUnneeded matches a deferred call of a method on what the excerpt does without.
func (x *excerpter) closesUnneeded(st *step) bool {
	deferred, ok := st.node.(*ast.DeferStmt)
	return ok && len(st.reads) > 0 && x.graph.Root(deferred.Call.Fun) == st.reads[0].Var && !x.needed[st.reads[0]]
}

// isMentioned reports whether later steps use a local type or constant.
func (x *excerpter) isMentioned(declaration *step, later []*step) bool {
	return slices.ContainsFunc(later, func(st *step) bool {
		root := st.node
		if x.table != nil && root == x.table.literal && len(x.cellsFor(later)) > 0 && x.cellsFor(later)[0].IsField() {
			root = x.table.rows[rowOf(x.probe)].item
		}
		for n := range ast.Preorder(root) {
			name, _ := n.(*ast.Ident)
			if o := x.graph.Uses[name]; o != nil && declaration.node.Pos() <= o.Pos() && o.Pos() < declaration.node.End() && o.Parent() != nil {
				return true
			}
		}
		return false
	})
}

// Changes says, for a person, which literals a probe has in the place of the test's own.
func (s *Scene) Changes(probe *value.Value, spell func(*value.Value) string) (changes []string) {
	for i, own := range s.seed("", rowOf(probe)).Items {
		if own.Type != value.Step && !value.Equal(own, probe.Items[i]) {
			changes = append(changes, spell(probe.Items[i])+" for "+spell(own))
		}
	}
	return changes
}
