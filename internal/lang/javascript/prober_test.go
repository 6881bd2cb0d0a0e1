package javascript

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/value"
)

func TestMain(m *testing.M) {
	sandbox.RunHelper()
	os.Exit(m.Run())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// bench is a prober for testdata/probes.txtar under one framework.
type bench struct {
	*testing.T
	lang.Prober
	replayer lang.Replayer
	mutants  []mutant.Mutant
}

// snapshotOf makes a repository of an archive's files, and runs a script in it.
func snapshotOf(t *testing.T, archive *txtar.Archive, script string, arguments ...string) change.Snapshot {
	root := t.TempDir()
	must(0, os.CopyFS(root, must(txtar.FS(archive))))
	setUp := exec.Command("sh", append([]string{"-ec", "git init -q; " + script}, arguments...)...)
	setUp.Dir, setUp.Env = root, change.Environ()
	must(setUp.Output())
	return must(must(change.Open(t.Context(), root)).WorkingTree(t.Context()))
}

func newBench(t *testing.T, framework, command string) bench {
	installed := filepath.Join(os.Getenv("E2E_NODE"), framework, "node_modules")
	snapshot := snapshotOf(t, must(txtar.ParseFile("testdata/probes.txtar")), `mkdir node_modules; ln -s "$0"/* "$0"/.bin node_modules`, installed)
	code := Language{}.Open(lang.Project{Snapshot: snapshot, Root: ".", Command: command})
	source := must(snapshot.Read("shop.js"))
	mutants, _, _ := code.Scan(t.Context(), []lang.Changed{{File: change.File{Path: "shop.js", Lines: change.Lines{All: true}}, Source: source}})
	prober := must(code.Prober(t.Context(), lang.Targets{{Path: "shop.js", Source: source, Mutants: mutants}}, nil))
	scratch := must(sandbox.Open(snapshot, sandbox.Policy{}))
	box := must(scratch.NewBox())
	replayer := must(prober.Replayer(box))
	t.Cleanup(func() {
		replayer.Close()
		box.Close()
		_ = scratch.Close()
	})
	return bench{t, prober, replayer, mutants}
}

func (b bench) replay(r lang.Replay, probes ...*value.Value) []lang.Replayed {
	r.Probes, r.Limit = probes, 300*time.Millisecond
	return must(b.replayer.Replay(b.Context(), r))
}

// told puts the first thing that was seen into a few words.
func (b bench) told(r lang.Replayed) string {
	switch {
	case r.Lost:
		return "lost"
	case len(r.Seen) == 0:
		return "not run"
	}
	var tell func(v *value.Value) string
	tell = func(v *value.Value) string {
		if v.IsLiteral() {
			return b.Code(v)
		}
		words := []string{string(v.Kind), v.Type, v.Text}
		for _, item := range v.Items {
			words = append(words, item.Key+"="+tell(item))
		}
		return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
	}
	return tell(r.Seen[0])
}

func act(name string) *value.Value {
	return &value.Value{Kind: value.Call, Text: "/shop.js#act", Items: []*value.Value{{Kind: value.Text, Text: name}}}
}

func TestProbesRunInEachFramework(t *testing.T) {
	if os.Getenv("E2E_NODE") == "" {
		t.Skip("scripts/test installs the frameworks")
	}
	const vitest, jest = "vitest --globals", "NODE_OPTIONS=--experimental-vm-modules jest"
	for framework, command := range map[string]string{"vitest3": vitest, "vitest4": vitest, "vitest5": vitest, "jest29": jest, "jest30": jest} {
		t.Run(framework, func(t *testing.T) {
			t.Parallel()
			b := newBench(t, framework, command)
			b.recordsAndTellsMutantsApart()
			b.observes(framework == "vitest5" || framework == "jest30")
		})
	}
}

func (b bench) recordsAndTellsMutantsApart() {
	seeds := must(b.replayer.Record(b.Context(), time.Minute)).Seeds
	find := func(code string) *value.Value {
		var all []string
		for _, seed := range seeds {
			if all = append(all, b.Code(seed)); b.Code(seed) == code {
				return seed
			}
		}
		b.Fatalf("no seed %s among\n%s", code, strings.Join(all, "\n"))
		return nil
	}
	total := find(`cart = new Cart({ since: new Date("2020-01-02T00:00:00Z") }); cart.add(2); cart.add(3); cart.total()`)
	scene := find(`the test "tells"`)
	varied := scene.Put([]int{0}, &value.Value{Kind: value.Int, Text: "10"})
	at := slices.IndexFunc(b.mutants, func(m mutant.Mutant) bool { return m.Original == ">" && m.Replacement == ">=" })
	plain := b.replay(lang.Replay{Guided: true}, scene, total, varied)
	mutated := b.replay(lang.Replay{Mutant: &b.mutants[at]}, varied)
	for i, want := range []string{`["large"]`, "5", `["small"]`, `["large"]`} {
		if got := b.told(append(plain, mutated...)[i]); got != want {
			b.Errorf("result %d is %s, want %s", i, got, want)
		}
	}
	if id := b.mutants[at].ID; slices.Contains(plain[0].Reach.Infected, id) || !slices.Contains(plain[2].Reach.Infected, id) {
		b.Errorf("only the boundary should infect: %v, %v", plain[0].Reach, plain[2].Reach)
	}
	if compared := plain[0].Compared; len(compared) != 1 || compared[0].Left.Text != "42" || compared[0].Right.Text != "10" {
		b.Errorf("compared %v, want 42 and 10", compared)
	}
}

func (b bench) observes(mayLoseProcess bool) {
	cases := [][2]string{
		{"data", `[undefined, 2n, -0, NaN, /a/g, new Set(["a", "b"]), new Map([[1, {}]]), new Uint8Array([1])]`},
		{"spin", "lost"},
		{"yield", "object Generator [...]=[1, 2]"},
		{"reject", "raised RangeError no"},
		{"crash", "crashed TypeError Cannot read properties of null (reading 'x')"},
		{"abandon", "crashed Trouble"},
		{"never", "lost"},
		{"exit", "crashed"},
		{"date", "record today=opaque then=1970"},
	}
	if mayLoseProcess {
		cases = append(cases, [2]string{"spinLater", "lost"}, [2]string{"resolve", "1"})
	}
	var probes []*value.Value
	for _, c := range cases {
		probes = append(probes, act(c[0]))
	}
	for i, result := range b.replay(lang.Replay{}, probes...) {
		if got := b.told(result); !strings.HasPrefix(got, cases[i][1]) {
			b.Errorf("%s gives %s, want %s", cases[i][0], got, cases[i][1])
		}
	}
}
