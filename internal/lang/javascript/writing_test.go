package javascript

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/catalog"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/scene"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/value"
)

const writing = "testdata/writing.txtar"

// golden compares a text with a file under want/ in the archive. E2E_UPDATE=1 rewrites that.
func golden(t *testing.T, name, got string) {
	t.Helper()
	archive := must(txtar.ParseFile(writing))
	want := &archive.Files[slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == "want/"+name })]
	if os.Getenv("E2E_UPDATE") != "" {
		want.Data = []byte(got)
		must(0, os.WriteFile(writing, txtar.Format(archive), 0o600))
	} else if got != string(want.Data) {
		t.Errorf("got\n%s\nwant\n%s", got, want.Data)
	}
}

// weighing is the archive's project as a Windows editor may save it, or as it is.
func weighing(t *testing.T, windows bool) (lang.Project, lang.Targets) {
	archive := must(txtar.ParseFile(writing))
	for i, file := range archive.Files {
		if windows {
			archive.Files[i].Data = []byte("\ufeff" + strings.ReplaceAll(string(file.Data), "\n", "\r\n"))
		}
	}
	project := lang.Project{Snapshot: snapshotOf(t, archive, ":"), Root: "."}
	return project, lang.Targets{{Path: "src/weigh.ts", Source: must(project.Snapshot.Read("src/weigh.ts")), Mutants: []mutant.Mutant{{Line: 11}}}}
}

func literal(code string) *value.Value {
	return outline.Literal(outline.Read("a.js", []byte("const a = "+code)).Values["a"])
}

func made(kind value.Kind, result, text string, items ...*value.Value) *value.Value {
	return &value.Value{Kind: kind, Type: result, Text: text, Items: items}
}

func TestTheCatalogFollowsTypesAndCallers(t *testing.T) {
	for _, windows := range []bool{false, true} {
		project, targets := weighing(t, windows)
		writer := must(Language{}.Open(project).Prober(t.Context(), targets, nil))
		c := catalog.Read(outline.Open(project.Snapshot), catalog.NewIndex(project.Snapshot, targets.Paths()), targets)
		var describe func(params ...value.Param) string
		describe = func(params ...value.Param) string {
			var all []string
			for _, p := range params {
				shape := c.Shapes[p.Type]
				words := []string{p.Name + map[bool]string{true: "?"}[p.Optional], string(shape.Kind), string(c.Shapes[shape.Item].Kind)}
				for _, choice := range shape.Choices {
					words = append(words, writer.Code(choice))
				}
				all = append(all, strings.Join(strings.Fields(strings.Join(append(words, describe(shape.Fields...)), " ")), " "))
			}
			return map[bool]string{true: "(" + strings.Join(all, ", ") + ")"}[len(all) > 0]
		}
		var got strings.Builder
		for _, callable := range c.Callables {
			fmt.Fprintf(&got, "%s%s on %q gives %q, near: %t\n", callable.Name, describe(callable.Params...), callable.Receiver, callable.Result, callable.Near)
		}
		fmt.Fprintln(&got, writer.Code(c.Conform(c.Seeds[0])), writer.Code(made(value.List, "", "", c.Literals...)))
		golden(t, "catalog", got.String())
	}
}

func written(t *testing.T, name string, drafts func(lang.Project) []lang.Draft) {
	for _, windows := range []bool{false, true} {
		project, targets := weighing(t, windows)
		files := must(Language{}.Open(project).Prober(t.Context(), targets, nil)).Write(drafts(project))
		if len(files) != 1 || len(files[0].Names) != len(drafts(project)) || strings.Contains(string(files[0].Content), "\r\n") != windows {
			t.Fatalf("got %v", files)
		}
		golden(t, name, files[0].Target+"\n"+strings.ReplaceAll(string(files[0].Content), "\r\n", "\n"))
	}
}

func draft(title string, probe *value.Value, checks ...value.Check) lang.Draft {
	return lang.Draft{Source: "src/weigh.ts", Title: title, Cases: []lang.Case{{Probe: probe, Checks: checks}}}
}

func TestCallsAreWrittenInTheProjectsManner(t *testing.T) {
	result := func(v *value.Value, path ...int) value.Check {
		return value.Check{Root: v.Named(value.Result), Path: path}
	}
	options := made(value.Record, "", "", made(value.Name, "", "/src/units.ts#Unit.Kilo").Named("unit"), literal(`["it's", "a\u2028b"]`).Named("tags"))
	weigh := made(value.Call, "", "/src/weigh.ts#weigh", literal("2"), options)
	scale := made(value.Used, "Scale", "", made(value.Call, "Scale", "new /src/weigh.ts#default"), made(value.Method, "", "load", made(value.It, "Scale", ""), literal("1")))
	table := lang.Draft{Source: "src/weigh.ts", Title: "twice returns the expected value"}
	for _, n := range []string{"1", "2", "3"} {
		table.Cases = append(table.Cases, draft("", made(value.Call, "", "/src/weigh.ts#twice", literal(n)), result(literal(n))).Cases...)
	}
	written(t, "calls", func(lang.Project) []lang.Draft {
		return []lang.Draft{
			table,
			draft("weigh", weigh, result(literal("{ grams: 2 }"), 0)),
			draft("weigh", weigh, value.Check{Root: options.Named("1"), Path: []int{1}, Aspect: value.HasLength}),
			draft("weigh raises", made(value.Call, "", weigh.Text, literal(`"2"`), literal("{}")), result(made(value.Raised, "WeightError", "no"))),
			draft("Scale load", made(value.Method, "", "load", scale, literal("-1.5")), result(made(value.Object, "Scale", "", literal("[1]").Named("[...]")), 0)),
		}
	})
}

func TestScenesAreWrittenAsTrimmedCopies(t *testing.T) {
	written(t, "scenes", func(project lang.Project) []lang.Draft {
		seed := scene.Read(outline.Open(project.Snapshot).Module("test/weigh.spec.ts")).Scenes[1].Seed()
		mock := made(value.Object, "Function", "", literal(`[["done"]]`).Named(".mock.calls")).Named("log")
		withoutThrow := seed.Put([]int{len(seed.Items) - 2}, made(value.Bool, value.Step, "false"))
		return []lang.Draft{
			draft("weigh calls", seed, value.Check{Root: mock, Path: []int{0}}),
			draft("weigh result", withoutThrow.Put([]int{0}, literal("51")), value.Check{Root: literal("undefined").Named("s1.0")}),
		}
	})
}
