package python

import (
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/python/mutate"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

func (c *codebase) Place(source, beside string) lang.Placement {
	snapshot, folder := c.project.Snapshot, path.Dir(beside)
	if beside == "" {
		if folder = c.project.Root; snapshot.HasAny(folder, "tests") {
			folder = path.Join(folder, "tests")
		}
	}
	module, pattern := c.importedAs(source), "test_*.py"
	for _, p := range slices.Backward(c.testPatterns) {
		if matches, _ := path.Match(p, path.Base(beside)); matches && strings.Count(p, "*") == 1 {
			pattern = p
		}
	}
	prefix, suffix, _ := strings.Cut(pattern, "*")
	placement := lang.Placement{
		Start: path.Join(folder, prefix+strings.Trim(module[len(module)-1], "_")+"_cases"), End: suffix,
		Guide: "Write Python tests that pytest runs. The code is the module `" + strings.Join(module, ".") + "`: import what you need from it.",
	}
	for _, above := range change.Upwards(folder, c.project.Root) {
		if snapshot.HasAny(above, "conftest.py") {
			placement.Helpers = append(placement.Helpers, path.Join(above, "conftest.py"))
		}
	}
	return placement
}

// importedAs returns the parts of a module's likely name.
func (c *codebase) importedAs(source string) []string {
	top := path.Dir(source)
	for top != "." && c.project.Snapshot.HasAny(top, "__init__.py") {
		top = path.Dir(top)
	}
	if top == path.Dir(source) {
		top = c.project.Root
	}
	name := strings.TrimPrefix(strings.TrimPrefix(source, top+"/"), "src/")
	return strings.Split(strings.TrimSuffix(strings.TrimSuffix(name, ".py"), "/__init__"), "/")
}

func (*codebase) Tidy(t lang.Tidying) []byte { return mutate.Tidy(t) }

func (*codebase) Adopt(source []byte, m *mutant.Mutant) bool { return mutate.Adopt(source, m) }
