package replay

import (
	"embed"
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/catalog"
	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/lang/probe"
)

// Names of what is added to a project. They sort first, so that the switch is set before any other variable of a package.
const (
	added      = "0diffcatch"
	glueFile   = added + ".go"
	shimName   = "diffcatchShim"
	serverTest = "TestDiffcatchProbes"
)

var (
	//go:embed shim/*.go
	shimFiles embed.FS
	//go:embed glue/glue.go
	glue string
)

func (h *host) shimPath() string { return h.listed.Module.Path + "/" + added }

// shim is the shim's files, as a package of the host's module.
func (h *host) shim() lang.Sources {
	sources := lang.Sources{}
	entries, _ := shimFiles.ReadDir("shim")
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_test.go") {
			sources[path.Join(h.prober.relative(h.listed.Module.Dir), added, entry.Name())], _ = shimFiles.ReadFile("shim/" + entry.Name())
		}
	}
	return sources
}

func (h *host) glueIn(name string) []byte {
	_, code, _ := strings.Cut(glue, "/shim\"\n")
	return fmt.Appendf(nil, "//go:build go1.21\n\npackage %s\n\nimport %s %q\n%s", name, shimName, h.shimPath(), code)
}

// generate returns the test files that differ from the project's. A scene has one to itself, so that a fault costs only that.
func (h *host) generate() lang.Sources {
	sources := h.recording()
	file := func(name string, s *typed.Scope, code string) {
		text := fmt.Sprintf("%s\nimport %s %q\n\n%s\n", s.Head(), shimName, h.shimPath(), code)
		sources[path.Join(h.folder, added+"_"+name+"_test.go")] = []byte(text)
	}
	for i, scene := range h.scenes {
		s := h.NewScope(scene.Test.File.External)
		file(fmt.Sprint("scene", i), s, fmt.Sprintf("func init() {\n%s.AddScene(%q, %s)\n}", shimName, scene.Name, scene.Replayable(s, shimName)))
	}
	scopes, lines := []*typed.Scope{h.NewScope(false), h.NewScope(true)}, []string{"", ""}
	h.Register(func(spell func(*typed.Scope) string) {
		for i, s := range scopes {
			if line := ""; s.Try(func() { line = spell(s) }) {
				lines[i] += shimName + "." + line + "\n"
				break
			}
		}
	})
	file("names", scopes[0], fmt.Sprintf("func init() {\n%s}\n\nfunc %s(t *%s) { %s.Serve(t) }", lines[0], serverTest, scopes[0].Named("testing.T"), shimName))
	if len(h.listed.XTestGoFiles) > 0 {
		sources[path.Join(h.folder, added+"_test.go")] = h.glueIn(h.listed.Name + "_test")
	}
	if lines[1] != "" {
		file("external_names", scopes[1], fmt.Sprintf("func init() {\n%s}", lines[1]))
	}
	return sources
}

// recording returns the files of the chosen tests and their helpers, made to report the calls in them.
func (h *host) recording() lang.Sources {
	wraps, seen := map[*typed.File][]probe.Wrap{}, map[ast.Node]bool{}
	for _, d := range h.WithHelpers(h.tests) {
		wrap := func(n ast.Node, before string) {
			wraps[d.File] = append(wraps[d.File], probe.Wrap{Start: d.File.Offset(n.Pos()), End: d.File.Offset(n.End()), Before: before, After: ")"})
		}
		for n := range ast.Preorder(d.Node) {
			call, ok := n.(*ast.CallExpr)
			if !ok || seen[n] || h.Callee(call) == nil {
				continue
			}
			seen[n] = true
			callee := h.Callee(call)
			selector, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
			if selection := h.Selections[selector]; selection == nil && h.Functions[typed.FullName(callee)].Func != nil {
				wrap(call.Fun, fmt.Sprintf("diffcatchFunction(%q, ", typed.FullName(callee)))
			} else if selection != nil && selection.Kind() == types.MethodVal && h.HasMethod(catalog.ReceiverIn(selection), callee.Name()) {
				wrap(call.Fun, fmt.Sprintf("diffcatchMethod(%q, ", callee.Name()))
				wrap(selector.X, map[bool]string{true: "diffcatchOn(", false: "diffcatchOn(&"}[catalog.ReceiverIn(selection) == selection.Recv()])
			}
		}
	}
	sources := lang.Sources{}
	for file, all := range wraps {
		sources[file.Path] = probe.Insert(file.Source, all)
	}
	return sources
}
