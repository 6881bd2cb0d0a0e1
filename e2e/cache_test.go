package e2e

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestCache(t *testing.T) {
	t.Parallel()
	params := scripts("cache")
	params.Cmds["packages"], params.Cmds["shuffled"], params.Cmds["cached"] = frameworks[0].packages, shuffled, cached
	testscript.Run(t, params)
}

// cached all|some|none wants that many of the last score's verdicts to be from the cache.
func cached(ts *testscript.TestScript, _ bool, args []string) {
	var r struct {
		Injected  int
		HowTested struct{ Cached json.Number } `json:"how_tested"`
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &r))
	n, _ := r.HowTested.Cached.Int64()
	if !map[string]bool{"none": n == 0, "some": 0 < n && int(n) < r.Injected, "all": n > 0 && int(n) == r.Injected}[args[0]] {
		ts.Fatalf("%d of %d verdicts are from the cache", n, r.Injected)
	}
}

// shuffled FILE runs the file's shell commands in a random order. After each, the verdicts have to differ from those before,
// and be those of a run with no cache.
func shuffled(ts *testscript.TestScript, _ bool, args []string) {
	statuses := func(args ...string) (all []string) {
		score(ts, false, args)
		for _, m := range ts.Value(reportKey{}).(*report).Mutants {
			all = append(all, m.ID+" "+m.Status)
		}
		return all
	}
	edits := slices.Collect(strings.Lines(ts.ReadFile(args[0])))
	rand.New(rand.NewPCG(1, 0)).Shuffle(len(edits), func(i, j int) { edits[i], edits[j] = edits[j], edits[i] })
	before := statuses("-j", "1")
	for _, edit := range edits {
		// The pause lets the edit settle, so that the next run keeps its verdicts.
		ts.Check(ts.Exec("sh", "-ec", edit+"sleep 0.02"))
		warm := statuses("-j", "1")
		if strings.Contains(ts.ReadFile("stderr"), "not kept") {
			ts.Fatalf("after %sthe verdicts were not kept", edit)
		}
		if cold := statuses("-j", "1", "--no-cache"); !slices.Equal(warm, cold) || slices.Equal(cold, before) {
			ts.Fatalf("after %sbefore: %v\nwarm: %v\ncold: %v", edit, before, warm, cold)
		}
		before = warm
	}
}
