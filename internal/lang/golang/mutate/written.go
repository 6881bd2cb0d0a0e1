package mutate

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

func (p *Package) fileOf(target lang.Target) *file {
	if first := target.Mutants[0]; !first.Written() {
		return p.edits[first.ID].file
	}
	return p.files[slices.IndexFunc(p.files, func(f *file) bool { return path.Base(f.name) == path.Base(target.Path) })]
}

// written makes an edit of a mutant that no operator made. It gets a build of its own, and counts as run when its function
// starts. If it can act outside that function's body, it counts as run by every program that has the package.
func (f *file) written(m mutant.Mutant) *edit {
	e := &edit{site: site{f, []ast.Node{f.File}}, operator: m.Operator, validity: unknown}
	mutated, positions := m.Apply(f.source), token.NewFileSet()
	parsed, err := parser.ParseFile(positions, "", mutated, parser.SkipObjectResolution)
	if err != nil || len(parsed.Decls) != len(f.Decls) {
		return e
	}
	for i, declaration := range f.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok && function.Body != nil &&
			mutant.Confined(f.source, mutated, f.offset(function.Body.Lbrace)+1, f.offset(function.End()), positions.File(parsed.FileStart).Offset(parsed.Decls[i].End())) {
			e.path = append(e.path, function, function.Body)
			break
		}
	}
	return e
}

// Adopt implements lang.Authoring.
func Adopt(source []byte, m *mutant.Mutant) bool {
	parsed, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	at := parsed.FileStart + token.Pos(m.End-len(bytes.TrimSpace([]byte(m.Original))))
	ast.PreorderStack(parsed, nil, func(n ast.Node, above []ast.Node) bool {
		if len(above) == 2 && above[1].Pos() <= at && at < above[1].End() && n.Pos() <= at {
			m.Symbol = site{path: append(slices.Clone(above), n)}.symbol()
		}
		return len(above) < 2
	})
	return !slices.Equal(tokens(source), tokens(m.Apply(source)))
}

func tokens(source []byte) (all []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		all = append(all, kind.String()+text)
	}
	return all
}
