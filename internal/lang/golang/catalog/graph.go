package catalog

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Declaration is a function, or a package's variable or constant, with what it refers to.
type Declaration struct {
	Node   ast.Node
	File   *typed.File
	Object types.Object
	// Distance counts the references between it and a mutant. It is Far if there is no such way.
	Distance int
	// Harmful is set if made-up input could have it remove folders, start programs or signal processes.
	Harmful bool

	// uses has the keys of what it refers to, and fields the fields.
	uses   map[string]bool
	fields map[*types.Var]bool
	// changes is set if it may change what is not its own.
	changes bool
}

// Far is the distance of code that does not lead to a mutant.
const Far = 1 << 20

// Graph is a package's declarations, tests included, the nearest to a mutant first.
type Graph struct {
	*typed.Package
	Declarations []*Declaration
	byKey        map[string]*Declaration
}

// keyOf is the same in every package's view. A method of an interface stands for all of its name.
func keyOf(o types.Object) string {
	function, ok := o.(*types.Func)
	if !ok || function.Signature().Recv() == nil {
		return typed.FullName(o)
	} else if receiver := function.Signature().Recv().Type(); !types.IsInterface(receiver) {
		return typed.FullName(typed.NamedIn(receiver).Obj()) + " " + o.Name()
	}
	return " " + o.Name()
}

func (d *Declaration) refersTo(other *Declaration) bool {
	key := keyOf(other.Object)
	_, method, isMethod := strings.Cut(key, " ")
	return d.uses[key] || isMethod && d.uses[" "+method]
}

var harmful = []string{
	"os.RemoveAll", "os.FindProcess", "os.StartProcess", "os.Process Kill", "os.Process Signal", "os/exec.Command", "os/exec.CommandContext",
	"syscall.Kill", "syscall.Exec", "syscall.ForkExec", "golang.org/x/sys/unix.Kill",
}

// NewGraph relates a package to the targets, and to the graphs of the packages that it may import.
func NewGraph(p *typed.Package, targets lang.Targets, imported []*Graph) *Graph {
	g := &Graph{Package: p, byKey: map[string]*Declaration{}}
	for _, f := range p.Files {
		for _, declaration := range f.Decls {
			g.declare(f, declaration, targets.Only([]string{f.Path}))
		}
	}
	var pending []*Declaration
	for _, other := range append(slices.Clone(imported), g) {
		pending = append(pending, slices.DeleteFunc(slices.Clone(other.Declarations), func(d *Declaration) bool { return d.Distance == Far && !d.Harmful })...)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		reached := pending[0]
		for _, d := range g.Declarations {
			// Through an interface, a harmful method would taint all that share its name.
			harms := reached.Harmful && !d.Harmful && d.uses[keyOf(reached.Object)]
			if nearer := reached.Distance+1 < d.Distance && (d.refersTo(reached) || reached.initializes(d)); nearer || harms {
				if pending, d.Harmful = append(pending, d), d.Harmful || harms; nearer {
					d.Distance = reached.Distance + 1
				}
			}
		}
	}
	g.spreadChanges()
	slices.SortStableFunc(g.Declarations, func(a, b *Declaration) int { return cmp.Compare(a.Distance, b.Distance) })
	return g
}

func (d *Declaration) initializes(other *Declaration) bool {
	_, isVariable := other.Object.(*types.Var)
	return isVariable && d.Object.Name() == "init" && d.refersTo(other)
}

// Of returns nil for what is declared elsewhere.
func (g *Graph) Of(o types.Object) *Declaration { return g.byKey[keyOf(o)] }

func (g *Graph) declare(f *typed.File, declaration ast.Decl, targets lang.Targets) {
	add := func(name *ast.Ident, n, extent ast.Node) {
		d := &Declaration{Node: n, File: f, Object: g.Defs[name], Distance: Far, uses: map[string]bool{}, fields: map[*types.Var]bool{}}
		if function, ok := d.Object.(*types.Func); d.Object == nil || strings.HasPrefix(name.Name, "diffcatch") ||
			ok && function.Signature().Recv() != nil && typed.NamedIn(function.Signature().Recv().Type()) == nil {
			return
		}
		holds := func(m mutant.Mutant) bool { return f.Line(extent.Pos()) <= m.Line && m.Line <= f.Line(extent.End()) }
		if len(targets) > 0 && (len(targets[0].Mutants) == 0 || slices.ContainsFunc(targets[0].Mutants, holds)) {
			d.Distance = 0
		}
		g.read(d)
		g.Declarations, g.byKey[keyOf(d.Object)] = append(g.Declarations, d), d
	}
	switch n := declaration.(type) {
	case *ast.FuncDecl:
		add(n.Name, n, n)
	case *ast.GenDecl:
		for _, spec := range n.Specs {
			if values, ok := spec.(*ast.ValueSpec); ok {
				extent := ast.Node(values)
				if n.Tok == token.CONST && strings.Contains(f.Text(n), "iota") {
					extent = n
				}
				for _, name := range values.Names {
					add(name, values, extent)
				}
			}
		}
	}
}

func (g *Graph) read(d *Declaration) {
	for n := range ast.Preorder(d.Node) {
		g.noteChange(d, n)
		switch n := n.(type) {
		case *ast.Ident:
			o := g.Uses[n]
			if field, ok := o.(*types.Var); ok && field.IsField() {
				d.fields[field.Origin()] = true
			} else if _, isFunction := o.(*types.Func); isFunction || typed.IsGlobal(o) {
				d.uses[keyOf(o)] = true
			}
		case *ast.CallExpr:
			d.Harmful = d.Harmful || !d.File.Test && g.mayDoHarm(n)
		}
	}
}

// mayDoHarm passes a program that is started with constant arguments.
func (g *Graph) mayDoHarm(call *ast.CallExpr) bool {
	callee := g.Callee(call)
	return callee != nil && slices.Contains(harmful, keyOf(callee)) && (callee.Pkg().Path() != "os/exec" ||
		slices.ContainsFunc(call.Args, func(e ast.Expr) bool { return g.Types[e].Value == nil && !types.IsInterface(g.TypeOf(e)) }))
}

// ReachesOut matches the functions whose arguments say which files, programs or hosts to use, or are only for a test's report.
func (g *Graph) ReachesOut(f *types.Func) bool {
	if f.Pkg() == nil || !g.IsStandard(f.Pkg()) || f.Name() == "Setenv" {
		return false
	}
	return slices.Contains(strings.Fields("os os/exec io/ioutil path/filepath net syscall database/sql testing"), f.Pkg().Path()) ||
		f.Pkg().Path() == "time" && f.Name() == "Sleep" || f.Pkg().Path() == "net/http" && slices.Contains(strings.Fields("Get Head Post PostForm ListenAndServe"), f.Name())
}
