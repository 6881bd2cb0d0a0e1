// Package typed has a package and its tests with their types. It names types for probes, and spells them for generated code.
package typed

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/toolchain"
)

// Package is a package with its tests. It is not safe for concurrent use.
type Package struct {
	*toolchain.Package
	*types.Info
	Module *toolchain.Module
	// Own includes the tests that stand inside the package. External has the others, and may be empty.
	Own, External *types.Package
	Files         []*File

	positions *token.FileSet
	compiled  types.Importer
	// dependents are the packages that import this one, checked against Own.
	dependents map[string]*types.Package
	named      map[string]types.Type
}

// File is one of a package's files.
type File struct {
	*ast.File
	// Path counts from the repository's root.
	Path           string
	Source         []byte
	Test, External bool

	lines *token.File
}

// Offset is where a position is in the source.
func (f *File) Offset(pos token.Pos) int { return f.lines.Offset(pos) }

// Line heeds line directives.
func (f *File) Line(pos token.Pos) int { return f.lines.Position(pos).Line }

// Text is a node's source.
func (f *File) Text(n ast.Node) string { return string(f.Source[f.Offset(n.Pos()):f.Offset(n.End())]) }

// usual lists the packages that generated code may need in any project.
var usual = strings.Fields("bytes context errors fmt io math os reflect regexp slices strings testing testing/iotest time")

// Load checks a package with sources in the place of its files, or added to them. Errors leave gaps in what is known.
func Load(ctx context.Context, m *toolchain.Module, listed *toolchain.Package, sources lang.Sources) (p *Package, err error) {
	p = &Package{Package: listed, Module: m, positions: token.NewFileSet(), dependents: map[string]*types.Package{}, named: map[string]types.Type{}}
	wanted := slices.DeleteFunc(slices.Concat(usual, listed.Deps().Paths(), listed.Linked().Paths()), func(path string) bool {
		return path == listed.ImportPath || path == listed.ImportPath+"_test" || strings.HasPrefix(path, "vendor/") || strings.HasPrefix(path, "internal/")
	})
	if slices.Contains(wanted, "net/http") {
		wanted = append(wanted, "net/http/httptest")
	}
	if p.compiled, err = m.Importer(ctx, p.positions, []*toolchain.Package{{Imports: wanted}}); err != nil {
		return nil, err
	}
	folder, _ := filepath.Rel(m.Root, listed.Dir)
	var paths []string
	for _, name := range slices.Concat(listed.GoFiles, listed.CgoFiles, listed.TestGoFiles, listed.XTestGoFiles) {
		paths = append(paths, filepath.Join(folder, name))
	}
	for path := range sources {
		if filepath.Dir(path) == folder && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		source, replaced := sources[path]
		if !replaced {
			if source, err = m.Read(filepath.Join(m.Root, path)); err != nil {
				return nil, err
			}
		}
		p.Files = append(p.Files, p.parse(path, source))
	}
	p.check(func(error) {})
	return p, nil
}

func (p *Package) parse(path string, source []byte) *File {
	parsed, _ := parser.ParseFile(p.positions, path, source, parser.ParseComments|parser.SkipObjectResolution)
	return &File{parsed, path, source, strings.HasSuffix(path, "_test.go"), parsed.Name.Name == p.Name+"_test", p.positions.File(parsed.FileStart)}
}

func (p *Package) check(report func(error)) {
	p.Info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, Instances: map[*ast.Ident]types.Instance{},
	}
	files := map[bool][]*ast.File{}
	for _, f := range p.Files {
		files[f.External] = append(files[f.External], f.File)
	}
	config := types.Config{Importer: p, FakeImportC: true, Error: report, Sizes: types.SizesFor("gc", p.Module.GOARCH)}
	if listed := p.Package.Module; listed != nil && listed.GoVersion != "" {
		config.GoVersion = "go" + listed.GoVersion
	}
	p.Own, _ = config.Check(p.ImportPath, p.positions, files[false], p.Info)
	p.External, _ = config.Check(p.ImportPath+"_test", p.positions, files[true], p.Info)
}

// Faults maps the lines of a further test file to what the type checker has against them.
func (p *Package) Faults(source []byte) map[int]string {
	added, faults := p.parse("added_test.go", source), map[int]string{}
	with := Package{Package: p.Package, Module: p.Module, positions: p.positions, compiled: p.compiled, dependents: map[string]*types.Package{}}
	with.Files = append(slices.Clone(p.Files), added)
	with.check(func(err error) {
		if fault := err.(types.Error); p.positions.File(fault.Pos) == added.lines { //nolint:errorlint // The checker documents that.
			faults[added.Line(fault.Pos)] = fault.Msg
		}
	})
	return faults
}

// Import implements types.Importer.
func (p *Package) Import(path string) (*types.Package, error) {
	switch dependent := p.dependent(path); {
	case path == p.ImportPath && p.Own != nil:
		return p.Own, nil
	case path == p.ImportPath+"_test" && p.External != nil:
		return p.External, nil
	case dependent == nil || p.Own == nil:
		return p.compiled.Import(path)
	case p.dependents[path] == nil:
		var files []*ast.File
		for _, name := range dependent.Files() {
			source, _ := p.Module.Read(name)
			files = append(files, p.parse(name, source).File)
		}
		lenient := types.Config{Importer: p, IgnoreFuncBodies: true, FakeImportC: true, Error: func(error) {}}
		p.dependents[path], _ = lenient.Check(path, p.positions, files, nil)
	}
	return p.dependents[path], nil
}

func (p *Package) listed(path string) *toolchain.Package {
	if at := slices.IndexFunc(p.Module.Packages, func(other *toolchain.Package) bool { return other.ImportPath == path }); at >= 0 {
		return p.Module.Packages[at]
	}
	return nil
}

func (p *Package) dependent(path string) *toolchain.Package {
	if other := p.listed(path); other != nil && other.Deps().Has(p.Package) {
		return other
	}
	return nil
}

// InProject reports whether a package is this one, its external tests, or another of the module's.
func (p *Package) InProject(other *types.Package) bool {
	return other != nil && (other == p.Own || other == p.External || p.listed(other.Path()) != nil)
}

// IsStandard reports whether a package comes with Go.
func (p *Package) IsStandard(other *types.Package) bool {
	first, _, _ := strings.Cut(other.Path(), "/")
	return !strings.Contains(first, ".") && !p.InProject(other)
}

// TestsInside reports whether the package has tests inside it, or none at all.
func (p *Package) TestsInside() bool { return len(p.TestGoFiles) > 0 || len(p.XTestGoFiles) == 0 }

// FileOf returns nil for a position in another package.
func (p *Package) FileOf(pos token.Pos) *File {
	for _, f := range p.Files {
		if f.FileStart <= pos && pos <= f.FileEnd {
			return f
		}
	}
	return nil
}

// Callee returns the function or method that a call names, or nil.
func (p *Package) Callee(call *ast.CallExpr) *types.Func {
	name, _ := ast.Unparen(call.Fun).(*ast.Ident)
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	function, _ := p.Uses[name].(*types.Func)
	return function
}

// Root returns the variable that an expression such as a.b[i].c starts from, or nil.
func (p *Package) Root(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		variable, _ := p.ObjectOf(e).(*types.Var)
		return variable
	case *ast.SelectorExpr:
		if p.Selections[e] == nil {
			return p.Root(e.Sel)
		}
		return p.Root(e.X)
	case *ast.IndexExpr:
		return p.Root(e.X)
	case *ast.SliceExpr:
		return p.Root(e.X)
	case *ast.StarExpr:
		return p.Root(e.X)
	case *ast.UnaryExpr:
		return p.Root(e.X)
	}
	return nil
}

// IsGlobal reports whether an object is declared at the top of a package.
func IsGlobal(o types.Object) bool {
	return o != nil && o.Pkg() != nil && o.Parent() == o.Pkg().Scope()
}

// Assigned lists what a statement assigns to.
func Assigned(n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	}
	return nil
}

// OlderThan reports whether the module is written in an older language than that of a Go, such as "go1.21".
func (p *Package) OlderThan(release string) bool {
	listed := p.Package.Module
	return listed != nil && version.Compare("go"+listed.GoVersion, release) < 0
}
