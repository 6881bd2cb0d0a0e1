package golang

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/ast/astutil"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Place puts the tests in the code's own folder, where they cannot fail to be built with it.
func (c *codebase) Place(source, beside string) lang.Placement {
	name := c.packageOf(source)
	guide := "Write Go tests with package testing. Start the file with `package " + name + "`, so the code needs no import."
	if folder, ok := c.moduleFolder(source); ok && path.Dir(beside) == path.Dir(source) && c.packageOf(beside) == name+"_test" {
		module, _ := c.project.Snapshot.Read(path.Join(folder, "go.mod"))
		importPath := path.Join(modfile.ModulePath(module), strings.TrimPrefix(path.Dir(source)+"/", folder+"/"))
		guide = "Write Go tests with package testing. Start the file with `package " + name + "_test` and import " + strconv.Quote(importPath) +
			", or with `package " + name + "` if you need what is not exported."
	}
	return lang.Placement{Start: strings.TrimSuffix(source, ".go") + "_cases", End: "_test.go", Guide: guide}
}

func (c *codebase) packageOf(file string) string {
	content, _ := c.project.Snapshot.Read(file)
	parsed, _ := parser.ParseFile(token.NewFileSet(), "", append([]byte{}, content...), parser.PackageClauseOnly)
	return parsed.Name.Name
}

var testFunction = lazy.Regexp(`^(Test|Benchmark|Example|Fuzz)`)

// Tidy also renames what the package's other files have declared already, and formats.
func (c *codebase) Tidy(t lang.Tidying) []byte {
	positions := token.NewFileSet()
	parsed, err := parser.ParseFile(positions, "", t.Content, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return t.Content
	}
	line := func(pos token.Pos) int { return positions.PositionFor(pos, false).Line }
	parsed.Decls = slices.DeleteFunc(parsed.Decls, func(declaration ast.Decl) bool {
		f, ok := declaration.(*ast.FuncDecl)
		// A TestMain would take over the package's other tests.
		if !ok || f.Recv != nil || !testFunction.MatchString(f.Name.Name) || f.Name.Name != "TestMain" && t.Keep(line(f.Pos()), line(f.End())) {
			return false
		}
		parsed.Comments = slices.DeleteFunc(parsed.Comments, func(g *ast.CommentGroup) bool { return g == f.Doc || f.Pos() < g.Pos() && g.Pos() < f.End() })
		return true
	})
	taken, renamed, used := c.declaredBeside(t, parsed.Name.Name), map[string]string{}, map[string]bool{}
	for _, name := range declared(parsed) {
		renamed[name] = taken.Take(name, "")
	}
	ast.PreorderStack(parsed, nil, func(n ast.Node, above []ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok && name != parsed.Name {
			selector, _ := above[len(above)-1].(*ast.SelectorExpr)
			if used[name.Name] = used[name.Name] || selector != nil && selector.X == name; selector == nil || selector.Sel != name {
				name.Name = cmp.Or(renamed[name.Name], name.Name)
			}
		}
		return true
	})
	for _, spec := range slices.Clone(parsed.Imports) {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		alias := ""
		if spec.Name != nil {
			alias = spec.Name.Name
		}
		if !mayBeUsed(importPath, alias, used) {
			astutil.DeleteNamedImport(positions, parsed, alias, importPath)
		}
	}
	var tidy bytes.Buffer
	if format.Node(&tidy, positions, parsed) != nil {
		return t.Content
	}
	return tidy.Bytes()
}

// mayBeUsed goes by the path, which as a rule holds the package's name near its end, as in "gopkg.in/yaml.v3".
func mayBeUsed(importPath, alias string, used map[string]bool) bool {
	if alias != "" {
		return alias == "_" || alias == "." || used[alias]
	}
	name := majorVersion.ReplaceAllString(importPath, "")
	words := strings.FieldsFunc(path.Base(name), func(r rune) bool { return r == '-' || r == '.' })
	return used[strings.Join(words, "")] || slices.ContainsFunc(words, func(word string) bool { return used[word] })
}

var majorVersion = lazy.Regexp(`[./]v\d+$`)

// declaredBeside lists the names in the other test files of a package.
func (c *codebase) declaredBeside(t lang.Tidying, name string) replaying.Names {
	files, taken := lang.Sources{}, replaying.Names{}
	for _, file := range c.project.Snapshot.Files {
		if path.Dir(file) == path.Dir(t.Path) && strings.HasSuffix(file, "_test.go") {
			files[file], _ = c.project.Snapshot.Read(file)
		}
	}
	for _, sources := range []lang.Sources{files, t.Neighbours} {
		for file, content := range sources {
			if path.Dir(file) != path.Dir(t.Path) || file == t.Path {
				continue
			}
			parsed, _ := parser.ParseFile(token.NewFileSet(), "", append([]byte{}, content...), parser.SkipObjectResolution)
			for _, other := range declared(parsed) {
				// The tests of both packages in a folder are told apart by name alone.
				taken[other] = taken[other] || parsed.Name.Name == name || testFunction.MatchString(other)
			}
		}
	}
	return taken
}

func declared(file *ast.File) (names []string) {
	for _, declaration := range file.Decls {
		ast.Inspect(declaration, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if n.Recv == nil {
					names = append(names, n.Name.Name)
				}
			case *ast.TypeSpec:
				names = append(names, n.Name.Name)
			case *ast.ValueSpec:
				for _, name := range n.Names {
					names = append(names, name.Name)
				}
			}
			_, isList := n.(*ast.GenDecl)
			return isList
		})
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "_" || name == "init" })
}

func (*codebase) Adopt(source []byte, m *mutant.Mutant) bool { return mutate.Adopt(source, m) }
