package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// Importer returns the types that some packages import. It is not safe for concurrent use.
func (m *Module) Importer(ctx context.Context, files *token.FileSet, packages []*Package) (types.Importer, error) {
	var imports []string
	for _, p := range packages {
		imports = append(imports, p.Imports...)
	}
	imports = compilable(imports)
	exports, err := m.exportsOf(ctx, imports)
	if err != nil {
		return nil, err
	}
	compiled := importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for path, export := range exports {
		// A Go that is newer than the one that built diffcatch may write what that one cannot read.
		if export != "" && !canImport(compiled, path) {
			return m.sourceImporter(ctx, files, imports)
		}
	}
	return compiled, nil
}

func compilable(imports []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(imports))), func(path string) bool { return path == "C" || path == "unsafe" })
}

// guessImports goes without the go command, and so without the user's build tags.
func guessImports(root string, folders []string) (imports []string) {
	for _, folder := range folders {
		p, _ := build.ImportDir(filepath.Join(root, folder), 0)
		imports = append(imports, p.Imports...)
	}
	return compilable(imports)
}

// exportsOf maps import paths to the files with their types, or to "" for those that do not build.
func (m *Module) exportsOf(ctx context.Context, imports []string) (map[string]string, error) {
	exports := map[string]string{}
	var missing []string
	for _, path := range imports {
		if exports[path] = m.exports[path]; exports[path] == "" {
			missing = append(missing, path)
		}
	}
	if len(missing) == 0 {
		return exports, nil
	}
	listed, err := m.list(ctx, append([]string{"-export", "-json=ImportPath,Export"}, missing...)...)
	for _, p := range listed {
		exports[p.ImportPath] = p.Export
	}
	return exports, err
}

func canImport(from types.Importer, path string) (ok bool) {
	defer func() { ok = recover() == nil && ok }()
	_, err := from.Import(path)
	return err == nil
}

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

// sourceImporter checks the declarations of imports and of all that they import.
func (m *Module) sourceImporter(ctx context.Context, files *token.FileSet, imports []string) (types.Importer, error) {
	listed, err := m.list(ctx, append([]string{"-deps", "-json=ImportPath,Dir,GoFiles,CgoFiles,ImportMap"}, imports...)...)
	checked := map[string]*types.Package{"unsafe": types.Unsafe}
	from := func(renamed map[string]string) importerFunc {
		return func(path string) (*types.Package, error) {
			if p := checked[cmp.Or(renamed[path], path)]; p != nil {
				return p, nil
			}
			return nil, fmt.Errorf("%s is not listed", path)
		}
	}
	// The list has each package after those that it imports.
	for _, p := range slices.DeleteFunc(listed, func(p *Package) bool { return p.ImportPath == "unsafe" }) {
		var parsed []*ast.File
		for _, path := range p.Files() {
			if file, _ := parser.ParseFile(files, path, nil, parser.SkipObjectResolution); file != nil {
				parsed = append(parsed, file)
			}
		}
		lenient := types.Config{Importer: from(p.ImportMap), IgnoreFuncBodies: true, FakeImportC: true, Error: func(error) {}}
		checked[p.ImportPath], _ = lenient.Check(p.ImportPath, files, parsed, nil)
	}
	return from(nil), err
}
