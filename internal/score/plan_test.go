package score

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/simulated"
)

func TestAPlanSaysWhyEachFileIsPassedOver(t *testing.T) {
	t.Parallel()
	files := lang.Sources{
		".gitattributes":         []byte("app/marked.sim linguist-generated\n"),
		"app/blank.sim":          []byte(" \n"),
		"app/code.sim":           []byte("mutant a\nmutant b: ignored\nmutant c\nsyntax: doubtful\n"),
		"app/code_test.sim":      []byte("test one:\n"),
		"app/huge.sim":           []byte(strings.Repeat("#", largestSource+1)),
		"app/lib.rs":             []byte("fn main() {}"),
		"app/marked.sim":         []byte("mutant m"),
		"app/old/code.sim":       []byte("mutant o"),
		"app/stamped.sim":        []byte("# @generated\nmutant s"),
		"app/third_party/it.sim": []byte("mutant v"),
		"other/code.sim":         []byte("mutant x"),
	}
	project := lang.Project{Snapshot: writeRepository(t, files), Root: "app"}
	changed := wholeFiles(append(project.Snapshot.Files[1:], "app/gone.sim")...)
	plan := must(NewPlan(t.Context(), &simulated.Language{}, project, changed, Selection{Exclude: map[string][]string{"app": {"old"}}}))
	expect(t, "mutants", fmt.Sprint(IDs([]*Plan{plan}), plan.Targets().IDs(), plan.Found), "[a b c] [a c] 2")
	expect(t, "sources", slices.Collect(maps.Keys(plan.Sources)), "[app/code.sim]")
	expect(t, "changed tests", fmt.Sprint(plan.hints().paths(), plan.hints().own), "[app/code_test.sim] true")
	expect(t, "gaps", gapsOf(plan.Gaps), "app/huge.sim:1: larger than 2 MiB, app/lib.rs:1: unsupported language, app/marked.sim:1: generated, "+
		"app/old/code.sim:1: excluded by diffcatch.toml, app/stamped.sim:1: generated, app/third_party/it.sim:1: vendored, "+
		"other/code.sim:1: outside the project in app, app/code.sim:4 broken: does not parse")

	named := must(NewPlan(t.Context(), &simulated.Language{}, project, wholeFiles("app/code_test.sim"), Selection{WholeFiles: true}))
	expect(t, "a test that was named, and not changed, is the change's own", named.hints().own, "false")
	foreign := must(NewPlan(t.Context(), nil, project, wholeFiles("app/lib.rs"), Selection{}))
	expect(t, "with no language", gapsOf(foreign.Gaps), "app/lib.rs:1: unsupported language")
}

func TestPatternsExcludeAsInGitignore(t *testing.T) {
	for pattern, want := range map[string]string{
		"gen":        "[app/gen/a.py app/src/gen/b.py]",
		"gen/":       "[app/gen/a.py app/src/gen/b.py]",
		"/gen":       "[app/gen/a.py]",
		"src/gen":    "[app/src/gen/b.py]",
		"*_pb2.py":   "[app/src/c_pb2.py]",
		"./src/*.py": "[app/src/c_pb2.py]",
	} {
		selection := Selection{Exclude: map[string][]string{"app": {pattern}}}
		files := []string{"app/gen/a.py", "app/src/gen/b.py", "app/src/c_pb2.py", "gen/d.py"}
		expect(t, pattern, slices.DeleteFunc(files, func(file string) bool { return !selection.Excludes(file) }), want)
	}
}

func TestFilesAreDividedByProject(t *testing.T) {
	snapshot := change.Snapshot{Files: []string{"a/sim.toml", "b/sim.toml", "fixed/deep/sim.toml"}}
	scopeOf := func(file string) (string, bool) {
		if strings.HasPrefix(file, "fixed/") {
			return "fixed", true
		}
		return ".", false
	}
	var parts []string
	files := wholeFiles("a/x.sim", "b/x.sim", "a/deep/y.sim", "a/lib.rs", "x.sim", "fixed/deep/x.sim")
	for _, part := range Divide([]lang.Language{&simulated.Language{}}, snapshot, files, scopeOf) {
		parts = append(parts, fmt.Sprintf("%s in %s: %d %v", part.Root, part.Scope, len(part.Files), part.Language != nil))
	}
	expect(t, "parts", strings.Join(parts, "; "), "a in .: 2 true; b in .: 1 true; . in .: 1 false; . in .: 1 true; fixed in fixed: 1 true")
}

func inMemory(project string, changedTests ...string) *Plan {
	return planOf(&simulated.Language{Files: simulated.Files(project)}, changedTests...)
}

func TestAProjectWithNoTestsIsPassedOverBesideOneWithSome(t *testing.T) {
	const scripts = "file tool.sim\nsuite:\nmutant s"
	nested, byCommand := inMemory(scripts+"\nfile sub/x_test.sim\ntest x:"), inMemory(scripts)
	nested.Project.Snapshot.Files = append(nested.Project.Snapshot.Files, "sub/"+simulated.Marker)
	byCommand.Project.Command = "make check"
	for name, c := range map[string]struct {
		plan, beside *Plan
		passedOver   bool
	}{
		"beside a tested one":                     {inMemory(scripts), inMemory(otherProject), true},
		"the tests are of a project further down": {nested, inMemory(otherProject), true},
		"it has a command":                        {byCommand, inMemory(otherProject), false},
		"beside another with none":                {inMemory(scripts), inMemory(untestedProject), false},
		"beside one with no mutant":               {inMemory(scripts), inMemory("test one:"), false},
	} {
		found := c.beside.Found
		PassOverUntested([]*Plan{c.plan, c.beside})
		want := map[bool]string{true: "0 0 0 tool.sim:2: its project has no tests", false: "1 1 1 "}[c.passedOver]
		expect(t, name, fmt.Sprintf("%d %d %d %s", c.plan.Found, len(c.plan.Mutants), len(c.plan.Sources), gapsOf(c.plan.Gaps)), want)
		expect(t, name+", the other", c.beside.Found, fmt.Sprint(found))
	}
}

func TestASampleIsSpreadOverAllProjects(t *testing.T) {
	for limit, want := range map[int]string{6: "[a0 a1 a2 a3 i] [b0 b1]", 3: "[a0 a2] [b0]"} {
		plans := []*Plan{inMemory(numbered("mutant a%d", 4) + "mutant i: ignored"), inMemory("file b.sim\n" + numbered("mutant b%d", 2))}
		Sample(plans, limit)
		expect(t, fmt.Sprint("at most ", limit), fmt.Sprint(IDs(plans[:1]), IDs(plans[1:])), want)
	}
}
