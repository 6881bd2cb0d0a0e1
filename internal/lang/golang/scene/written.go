package scene

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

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
		if st == end && subject == nil {
			e.Subject, e.Type, e.Computes = x.copy(st, st.node), s.graph.TypeOf(st.node.(ast.Expr)), true
		} else if s.table != nil && st.node == s.table.literal {
			e.Statements = append(e.Statements, x.row(st, kept)...)
		} else {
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

func (x *excerpter) statement(st *step, guards bool) string {
	left, right, assigns := assignment(st.node)
	guards = guards && st.guard != nil
	if e, isValue := st.node.(ast.Expr); isValue && guards {
		return x.Guard("err := "+x.copy(st, e), "err")
	} else if _, isCall := e.(*ast.CallExpr); isValue && (!isCall || x.graph.TypeOf(e) == typed.Error) {
		return "_ = " + x.copy(st, e)
	} else if !assigns {
		return x.declaration(st)
	}
	values := x.list(st, right)
	var names, fresh []string
	for _, e := range left {
		name, _ := e.(*ast.Ident)
		if v := st.bound[name]; !slices.Contains(st.declares, v) {
			names = append(names, x.copy(st, e))
		} else if x.needed[v] || guards && v == st.guard {
			names, fresh = append(names, x.name(v)), append(fresh, x.name(v))
		} else {
			names = append(names, "_")
		}
	}
	blanks := len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name != "_" }))
	if guards && !x.needed[st.guard] && blanks == len(names)-1 {
		return x.Guard(strings.Join(names, ", ")+" := "+values, x.name(st.guard))
	} else if _, isCall := right[0].(*ast.CallExpr); isCall && blanks == len(names) && len(right) == 1 && x.graph.TypeOf(left[len(left)-1]) != typed.Error {
		return values
	}
	text := strings.Join(names, ", ") + " = " + values
	if slices.ContainsFunc(fresh, func(name string) bool { return !x.declared[name] }) {
		text = strings.Replace(text, " = ", " := ", 1)
	}
	for _, name := range fresh {
		x.declared[name] = true
	}
	if guards {
		text += "\n" + x.Guard("", x.name(st.guard))
	}
	return text
}

// declaration leaves out the variables that nothing needs, if it gives them no value.
func (x *excerpter) declaration(st *step) string {
	specs := variablesOf(st.node)
	if len(specs) == 0 {
		return x.copy(st, st.node)
	}
	var lines []string
	for _, spec := range specs {
		var names []string
		for _, name := range spec.Names {
			if v := st.bound[name]; x.needed[v] {
				names, x.declared[x.name(v)] = append(names, x.name(v)), true
			} else if len(spec.Values) > 0 {
				names = append(names, "_")
			}
		}
		line := "var " + strings.Join(names, ", ")
		if spec.Type != nil {
			line += " " + x.copy(st, spec.Type)
		}
		if len(spec.Values) > 0 {
			line += " = " + x.list(st, spec.Values)
		}
		if slices.ContainsFunc(names, func(name string) bool { return name != "_" }) || st.kind == acting && len(names) > 0 {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// row declares a variable for each part of the row that is used, or lets a plain literal stand in its one place.
func (x *excerpter) row(st *step, kept []*step) (lines []string) {
	r, uses, cells := x.table.rows[rowOf(x.probe)], x.usesOfRow(kept), x.cellsFor(kept)
	if key := x.table.key; key != nil && uses[key.Var] > 0 && r.key == nil {
		x.cells[key.Var] = strconv.Itoa(rowOf(x.probe))
	} else if key != nil && uses[key.Var] > 0 {
		cells = append(cells, cell{key.Var, r.key})
	}
	for _, c := range cells {
		if !x.needed[x.table.item] && !c.IsField() && uses[c.Var] == 0 {
			continue
		}
		text := ""
		if c.value != nil {
			text = x.copy(st, c.value)
		}
		if literal, ok := c.value.(*ast.CompositeLit); ok && literal.Type == nil {
			if text = x.scope.Type(c.Type()) + text; text[0] == '*' {
				text = "&" + text[1:]
			}
		}
		isConstant := c.value != nil && x.graph.Types[c.value].Value != nil
		isPlain := slices.Contains([]string{"string", "bool"}, c.Type().String()) || c.Type().String() == "int" && !strings.ContainsAny(text, "'.")
		if isConstant && isPlain && uses[c.Var] == 1 && len(text) < 60 && !strings.Contains(text, "\n") {
			x.cells[c.Var] = text
			continue
		}
		name := x.Names.Take(strings.ToLower(c.Name()[:1])+c.Name()[1:], "")
		switch x.cells[c.Var] = name; {
		case c.value == nil || x.graph.Types[c.value].IsNil():
			lines = append(lines, fmt.Sprintf("var %s %s", name, x.scope.Type(c.Type())))
		case isConstant && !isPlain || !isConstant && !types.Identical(x.graph.TypeOf(c.value), c.Type()):
			lines = append(lines, fmt.Sprintf("var %s %s = %s", name, x.scope.Type(c.Type()), text))
		default:
			lines = append(lines, name+" := "+text)
		}
	}
	return lines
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
