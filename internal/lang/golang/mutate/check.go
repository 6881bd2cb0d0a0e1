// Package mutate finds the mutants in Go source, by its types, and writes the form of a file that holds them all.
package mutate

import (
	"errors"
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
}

// Load reads and checks the files of a package. The configuration says how to import, and for which Go.
func Load(positions *token.FileSet, config types.Config, importPath string, names []string, read func(string) ([]byte, error)) (*Package, error) {
	p := &Package{positions: positions, config: config, Sound: true, edits: map[string]*edit{}, info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	p.config.FakeImportC, p.config.Error = true, func(error) {}
	for _, name := range names {
		source, err := read(name)
		if err != nil {
			return nil, err
		}
		parsed, err := parser.ParseFile(positions, name, source, parser.ParseComments|parser.SkipObjectResolution)
		p.Sound = p.Sound && err == nil
		p.files = append(p.files, &file{parsed, p, name, source, positions.File(parsed.FileStart)})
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
	usesC := slices.ContainsFunc(f.Imports, func(i *ast.ImportSpec) bool { return i.Path.Value == `"C"` })
	dotImports := slices.ContainsFunc(f.Imports, func(i *ast.ImportSpec) bool { return i.Name != nil && i.Name.Name == "." })
	if function != nil && !dotImports && (!usesC || !strings.Contains(f.text(function), "C.")) {
		signature := signatureOf(function)
		needed := f.importsOnlyFor(function)
		check := func(c change) validity {
			used := &types.Info{Uses: map[*ast.Ident]types.Object{}}
			// At the end of the signature its type parameters are in scope, but not yet its parameters.
			err := f.checkExpression("func"+f.splice(signature.Params.Pos(), function.End(), c), signature.Params.End()-1, used)
			for _, name := range needed {
				if !usesObject(used, name) {
					err = errors.New("an import is no longer used")
				}
			}
			return validIf(err == nil)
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

func validIf(holds bool) validity {
	if holds {
		return valid
	}
	return invalid
}

func (f *file) checkExpression(text string, at token.Pos, info *types.Info) error {
	expression, err := parser.ParseExprFrom(f.positions, "", text, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	return types.CheckExpr(f.positions, f.types, at, expression, info)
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

// importsOnlyFor lists the imports that nothing in the file but one function uses.
func (f *file) importsOnlyFor(function ast.Node) (names []types.Object) {
	elsewhere := map[types.Object]bool{}
	for n := range ast.Preorder(f.File) {
		if identifier, ok := n.(*ast.Ident); ok {
			if name, ok := f.info.Uses[identifier].(*types.PkgName); ok {
				signature := signatureOf(function)
				elsewhere[name] = elsewhere[name] || n.Pos() < signature.Params.Pos() || n.Pos() > function.End()
			}
		}
	}
	for name, used := range elsewhere {
		if !used {
			names = append(names, name)
		}
	}
	return names
}

func usesObject(info *types.Info, object types.Object) bool {
	for _, used := range info.Uses {
		if used == object {
			return true
		}
	}
	return false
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
