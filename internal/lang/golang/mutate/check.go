// Package mutate finds the mutants in Go source, by its types, and writes the form of a file that holds them all.
package mutate

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Package is a package with its types. It is not safe for concurrent use.
type Package struct {
	positions *token.FileSet
	config    types.Config
	types     *types.Package
	info      *types.Info
	files     []*file
	// Sound is set if the package has no error that the type checker can see.
	Sound bool
	// edits maps the id of each mutant found so far to its edit.
	edits map[string]*edit
}

type file struct {
	*ast.File
	*Package
	// name is absolute.
	name   string
	source []byte
	lines  *token.File
	// These are found when first needed: uses for the file, and the others for each function, value or statement.
	uses         uses
	jumps        map[ast.Node]jumps
	valueRegions map[ast.Node]*region
	calls        map[ast.Node]bool
}

// Load reads and checks the files of a package. The configuration says how to import, and for which Go.
func Load(positions *token.FileSet, config types.Config, importPath string, names []string, read func(string) ([]byte, error)) (*Package, error) {
	p := &Package{positions: positions, config: config, Sound: true, edits: map[string]*edit{}, info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Scopes: map[ast.Node]*types.Scope{},
	}}
	p.config.FakeImportC, p.config.Error = true, func(error) {}
	for _, name := range names {
		source, err := read(name)
		if err != nil {
			return nil, err
		}
		parsed, err := parser.ParseFile(positions, name, source, parser.ParseComments|parser.SkipObjectResolution)
		p.Sound = p.Sound && err == nil
		p.files = append(p.files, &file{
			File: parsed, Package: p, name: name, source: source, lines: positions.File(parsed.FileStart),
			jumps: map[ast.Node]jumps{}, valueRegions: map[ast.Node]*region{}, calls: map[ast.Node]bool{},
		})
	}
	var err error
	p.types, err = p.config.Check(importPath, positions, p.syntax(), p.info)
	p.Sound = p.Sound && err == nil
	return p, nil
}

func (p *Package) syntax() (files []*ast.File) {
	for _, f := range p.files {
		files = append(files, f.File)
	}
	return files
}

func (f *file) offset(pos token.Pos) int { return f.lines.Offset(pos) }

func (f *file) line(pos token.Pos) int { return f.lines.PositionFor(pos, false).Line }

func (f *file) text(n ast.Node) string { return string(f.source[f.offset(n.Pos()):f.offset(n.End())]) }

// splice is the text from one position to another, with a change made in it.
func (f *file) splice(from, to token.Pos, c change) string {
	return string(f.source[f.offset(from):f.offset(c.from)]) + c.with + string(f.source[f.offset(c.to):f.offset(to)])
}

// validity is what the type checker can say of a change.
type validity int

const (
	invalid validity = iota
	valid
	// unknown is left to the compiler, as where the code uses C.
	unknown
)

// checker judges changes to one declaration.
type checker func(change) validity

// checkerFor checks only the function that a change is in, where it can, since that takes a fraction of the time.
func (f *file) checkerFor(function ast.Node) checker {
	usesC := f.imports(isC)
	if function != nil && !f.imports(isDotImport) && (!usesC || !strings.Contains(f.text(function), "C.")) {
		signature := signatureOf(function)
		needed := f.usedOnlyIn(function)
		if declared, ok := function.(*ast.FuncDecl); ok && declared.Type.TypeParams != nil {
			inConstraints := usesIn(declared.Type.TypeParams, f.info)
			needed = slices.DeleteFunc(needed, func(name token.Pos) bool { return inConstraints[name] != stretch{} })
		}
		check := func(c change) validity {
			used := &types.Info{Uses: map[*ast.Ident]types.Object{}}
			// At the end of the signature its type parameters are in scope, but not yet its parameters.
			parsed, err := f.checkExpression("func"+f.splice(signature.Params.Pos(), function.End(), c), signature.Params.End()-1, used)
			return validIf(err == nil && usesIn(parsed, used).hasAll(needed))
		}
		if check(change{from: function.End(), to: function.End()}) == valid {
			return check
		}
	}
	if !f.Sound || usesC {
		return func(change) validity { return unknown }
	}
	return f.checkPackageWith
}

func (f *file) imports(match func(*ast.ImportSpec) bool) bool {
	return slices.ContainsFunc(f.Imports, match)
}

func isC(i *ast.ImportSpec) bool { return i.Path.Value == `"C"` }

func isDotImport(i *ast.ImportSpec) bool { return i.Name != nil && i.Name.Name == "." }

func validIf(holds bool) validity {
	if holds {
		return valid
	}
	return invalid
}

func (f *file) checkExpression(text string, at token.Pos, info *types.Info) (ast.Expr, error) {
	expression, err := parser.ParseExprFrom(f.positions, "", text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	return expression, types.CheckExpr(f.positions, f.types, at, expression, info)
}

func (f *file) checkPackageWith(c change) validity {
	mutated, err := parser.ParseFile(f.positions, f.name, f.splice(f.FileStart, f.FileEnd, c), parser.SkipObjectResolution)
	if err == nil {
		files := f.syntax()
		files[slices.Index(files, f.File)] = mutated
		_, err = f.config.Check(f.types.Path(), f.positions, files, nil)
	}
	return validIf(err == nil)
}

// signatureOf returns nil for a node that is no function.
func signatureOf(n ast.Node) *ast.FuncType {
	switch function := n.(type) {
	case *ast.FuncDecl:
		return function.Type
	case *ast.FuncLit:
		return function.Type
	}
	return nil
}
