package javascript

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/node"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/scene"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// testName splits a test file's name into what a runner's pattern may need before and after its subject.
var testName = lazy.Regexp(`^(?:\.(test[-_]))?.*?((?:\.(?:unit|int|integration|node|dom|browser))?(?:[._-](?:test|spec))?\.[a-z]+)$`)

func (c *codebase) Place(source, beside string) lang.Placement {
	subject, _, _ := strings.Cut(path.Base(source), ".")
	if beside == "" {
		beside = path.Join(path.Dir(source), subject+".test"+path.Ext(source))
	}
	// The dot makes test.js end like a.test.js.
	parts, framework := testName.FindStringSubmatch("."+path.Base(beside)), "the project's test runner"
	suites, _ := c.findSuites()
	for _, s := range suites {
		if name := map[node.Framework]string{node.Vitest: "Vitest", node.Jest: "Jest"}[s.Framework]; name != "" && change.Within(beside, s.Dir) {
			framework = name
		}
	}
	way, _ := filepath.Rel(path.Dir(beside), source)
	if !strings.HasPrefix(way, "../") {
		way = "./" + way
	}
	return lang.Placement{
		Start: path.Join(path.Dir(beside), parts[1]+subject+"-cases"), End: parts[2],
		Guide: "Write tests that " + framework + " runs, each with a title in plain quotes. From your file the code is at `" + way +
			"`: import it in the way of the existing tests.",
	}
}

func (*codebase) Tidy(t lang.Tidying) []byte { return scene.Tidy(t) }

func (*codebase) Adopt(source []byte, m *mutant.Mutant) bool {
	return !declarationsPath.MatchString(m.Path) && mutate.Adopt(source, m)
}
