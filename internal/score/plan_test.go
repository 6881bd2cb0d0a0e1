package score

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/cache"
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
		"app/min.sim":            []byte(strings.Repeat("#", longestLine+1)),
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
		"app/min.sim:1: minified: a line has more than 10,000 bytes of code, "+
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

func TestAPlanTakesFilesFromOneCharacterToTwoMiB(t *testing.T) {
	t.Parallel()
	files := lang.Sources{"large.sim": []byte(strings.Repeat(strings.Repeat("#", 1023)+"\n", 2<<10)), "small.sim": []byte("#")}
	project := lang.Project{Snapshot: writeRepository(t, files), Root: "."}
	language, store := &simulated.Language{Files: lang.Sources{}}, Cache{Store: cache.Open(t.TempDir())}
	plan := must(NewPlan(t.Context(), language, project, wholeFiles("large.sim", "small.sim"), Selection{}))
	expect(t, "sources", slices.Sorted(maps.Keys(plan.Sources)), "[large.sim small.sim]")

	plan = must(NewPlan(t.Context(), language, project, wholeFiles("small.sim"), Selection{Cache: store}))
	expect(t, "it looks into the cache", plan.recollection != nil, "true")
	_, err := NewPlan(t.Context(), riggedLanguage{language, &rigging{beforeScan: riggedToFail[[]lang.Changed]}}, project, wholeFiles("small.sim"), Selection{})
	expect(t, "a scan that fails", err, errRigged.Error())
}

func TestAPlanAsksGitAndTheCacheOnlyIfAFileHasChanged(t *testing.T) {
	nowhere := inMemory("mutant a")
	plan, err := NewPlan(t.Context(), nowhere.Language, nowhere.Project, nil, Selection{Cache: Cache{Store: cache.Open(t.TempDir())}})
	expect(t, "with none: error, and the cache was read", fmt.Sprint(err, plan.recollection != nil), "<nil> false")
	for _, language := range []lang.Language{nowhere.Language, nil} {
		_, err = NewPlan(t.Context(), language, nowhere.Project, wholeFiles(simulated.SourceFile), Selection{})
		expect(t, "with one, and no repository: fails", err != nil, "true")
	}
}

func TestAFileOutsideTheNamedProjectHasNoLanguage(t *testing.T) {
	parts := Divide([]lang.Language{&simulated.Language{}}, change.Snapshot{}, wholeFiles("x.sim", "app/x.sim"), func(string) (string, bool) { return "app", true })
	expect(t, "parts with a language", fmt.Sprint(len(parts), parts[0].Language != nil, parts[len(parts)-1].Language != nil), "2 false true")
}

func TestAProjectIsNotPassedOverIfItHasNoMutantOrNamesItsPytest(t *testing.T) {
	ignored, named := inMemory("mutant i: ignored"), inMemory("mutant s\nfile sub/x_test.sim\ntest x:")
	named.Project.Snapshot.Files, named.Project.Pytest = append(named.Project.Snapshot.Files, "sub/"+simulated.Marker), "pytest sub"
	PassOverUntested([]*Plan{ignored, named, inMemory(otherProject)})
	expect(t, "mutants", IDs([]*Plan{ignored, named}), "[i s]")
}

func TestOnlyAChangedLineWithTooMuchCodeMakesAFileMinified(t *testing.T) {
	full, second := strings.Repeat("x", 10_000), change.Lines{Numbers: []int{2}}
	for name, c := range map[string]struct {
		text string
		want bool
	}{
		"at the limit":        {"\n" + full, false},
		"past it":             {"\n" + full + "x", true},
		"past it by a text":   {"\n" + full + `"text"`, false},
		"on a line untouched": {full + "x\nshort", false},
	} {
		expect(t, name, isMinified([]byte(c.text), second), fmt.Sprint(c.want))
	}
}
