package scene

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
)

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
