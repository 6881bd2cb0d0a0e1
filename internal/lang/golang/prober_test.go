package golang

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/value"
)

func TestMain(m *testing.M) {
	sandbox.RunHelper()
	RunHelper()
	os.Exit(m.Run())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// probed is a file with all its mutants, ready to be probed.
type probed struct {
	lang.Prober
	lang.Replayer
	*value.Catalog
	root    string
	mutants []mutant.Mutant
}

func openProber(t *testing.T, root, path string) probed {
	snapshot := must(must(change.Open(t.Context(), root)).WorkingTree(t.Context()))
	source := must(os.ReadFile(filepath.Join(root, path)))
	c := Language{}.Open(lang.Project{Snapshot: snapshot, Root: "."})
	mutants, _, err := c.Scan(t.Context(), []lang.Changed{{File: change.File{Path: path, Lines: change.Lines{All: true}}, Source: source}})
	if err != nil {
		t.Fatal(err)
	}
	prober := must(c.Prober(t.Context(), lang.Targets{{Path: path, Source: source, Mutants: mutants}}, nil))
	scratch := must(sandbox.Open(snapshot, sandbox.Policy{}.Guarded()))
	box := must(scratch.NewBox())
	t.Cleanup(func() {
		box.Close()
		_ = scratch.Close()
	})
	replayer := must(prober.Replayer(box))
	return probed{prober, replayer, must(replayer.Record(t.Context(), time.Minute)), root, mutants}
}

func (p probed) replay(t *testing.T, m *mutant.Mutant, probes ...*value.Value) []lang.Replayed {
	return must(p.Replay(t.Context(), lang.Replay{Mutant: m, Probes: probes, Guided: m == nil, Limit: 300 * time.Millisecond}))
}

func (p probed) mutant(t *testing.T, symbol, replacement string) *mutant.Mutant {
	at := slices.IndexFunc(p.mutants, func(m mutant.Mutant) bool { return m.Symbol == symbol && m.Replacement == replacement })
	if at < 0 {
		t.Fatalf("%s has no mutant to %s", symbol, replacement)
	}
	return &p.mutants[at]
}

func call(function string, arguments ...any) *value.Value {
	v := &value.Value{Kind: value.Call, Text: "example.test/kinds." + function}
	for _, argument := range arguments {
		name := fmt.Sprintf("%T", argument)
		v.Items = append(v.Items, &value.Value{Kind: map[string]value.Kind{"int": value.Int, "string": value.Text}[name], Type: name, Text: fmt.Sprint(argument)})
	}
	return v
}

func summary(results []lang.Replayed) string {
	var words []string
	for _, r := range results {
		switch {
		case r.Lost:
			words = append(words, "lost")
		case len(r.Seen) == 0:
			words = append(words, "nothing")
		default:
			words = append(words, string(r.Seen[0].Kind)+" "+r.Seen[0].Text)
		}
	}
	return strings.Join(words, "; ")
}

func TestProber(t *testing.T) {
	root := t.TempDir()
	if err := txtar.Write(must(txtar.ParseFile("testdata/probed.txtar")), root); err != nil {
		t.Fatal(err)
	}
	must(exec.Command("git", "init", "--quiet", root).Output())
	p := openProber(t, root, "kinds.go")

	t.Run("records calls with how their objects were made", func(t *testing.T) {
		var all string
		for _, seed := range p.Seeds {
			all += p.Code(seed) + "\n"
		}
		for _, want := range []string{
			`NewShelf(WithLog(&bytes.Buffer{})); shelf.Label = "top"; shelf.Put(context.Background(), Item{Name: "\xffa", Color: Green`,
			`req.Header = http.Header{"Suffix": {"!"}}`, `Keep[int]([]int{1, 5}, func(int) bool { return false })`, `Joinf("%d and %s", 1, "a")`, "TestTable\nTestTable\n",
		} {
			if !strings.Contains(all, want) {
				t.Errorf("no seed has %s in:\n%s", want, all)
			}
		}
	})

	t.Run("outlasts probes that misbehave, and keeps them apart", func(t *testing.T) {
		probes := []*value.Value{call("Names", "a"), call("Names", "b"), call("Count", "a"), call("Count", 1), call("Unknown")}
		for _, how := range []string{"hang", "exit", "die", "", "litter", "a"} {
			probes = append(probes, call("Misbehave", how))
		}
		want := "int 1; int 1; nothing; nothing; nothing; lost; crashed exit status 3; lost; crashed runtime error: integer divide by zero; nothing; int 1"
		if got := summary(p.replay(t, nil, probes...)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})

	t.Run("tells where a condition comes out otherwise", func(t *testing.T) {
		m, probes := p.mutant(t, "Wide", "||"), []*value.Value{call("Wide", 1, 1), call("Wide", 1, -7)}
		results := p.replay(t, nil, probes...)
		if !slices.Contains(results[0].Reach.Executed, m.ID) || slices.Contains(results[0].Reach.Infected, m.ID) || !slices.Contains(results[1].Reach.Infected, m.ID) {
			t.Errorf("%s has the reach %v and %v", m.ID, results[0].Reach, results[1].Reach)
		}
		if !slices.ContainsFunc(results[1].Compared, func(c lang.Comparison) bool { return c.Left.Text == "-7" && c.Right.Text == "0" }) {
			t.Errorf("compared %v", results[1].Compared)
		}
		if got := summary(slices.Concat(results, p.replay(t, m, probes...))); got != "bool true; bool false; bool true; bool true" {
			t.Error(got)
		}
	})

	t.Run("builds a mutant that has no switch", func(t *testing.T) {
		probes := slices.DeleteFunc(slices.Clone(p.Seeds), func(seed *value.Value) bool { return seed.Text != "Put" })
		plain, mutated := summary(p.replay(t, nil, probes...)), summary(p.replay(t, p.mutant(t, "limit", "4"), probes...))
		if !strings.HasSuffix(plain, "int 3; raised top: full") || !strings.HasSuffix(mutated, "int 3; int 4") {
			t.Errorf("unmutated: %s\nmutated: %s", plain, mutated)
		}
	})

	t.Run("can write all that it sees as tests that pass", func(t *testing.T) { writeAll(t, p, p.Seeds, 100) })
}

// checksOn lists every check that a search could ask for.
func checksOn(root *value.Value) (checks []value.Check) {
	root.Walk(func(path []int, at *value.Value) {
		add := func(aspect value.Aspect, part string) {
			checks = append(checks, value.Check{Root: root, Path: slices.Clone(path), Aspect: aspect, Part: part})
		}
		for depth, index := range path {
			if above := root.At(path[:depth]...); above.Is(value.Crashed) || above.Is(value.Map) && (index%2 == 0 || !above.Items[index-1].IsLiteral()) {
				return
			}
		}
		switch {
		case at.IsLiteral():
			add(value.Equals, "")
		case at.Is(value.Raised):
			add(value.HasType, "")
		case at.Is(value.Object):
			add(value.Exists, "")
		}
		if at.Is(value.Text, value.Raised) && len(at.Text) > 4 {
			add(value.Contains, strings.ToValidUTF8(at.Text[:4], ""))
		} else if at.Is(value.List, value.Map) && at.Type != "" {
			add(value.HasLength, "")
		}
	})
	return checks
}

// writeAll writes at most so many checks for each probe.
func writeAll(t *testing.T, p probed, probes []*value.Value, most int) {
	var drafts []lang.Draft
	seen := map[string]bool{}
	for i, result := range p.replay(t, nil, probes...) {
		before := len(drafts)
		for _, root := range result.Seen {
			for _, check := range checksOn(root) {
				if sort := fmt.Sprint(probes[i].Text, root.Key, root.Kind, check.Path, check.Aspect); !seen[sort] && len(drafts)-before < most {
					seen[sort], drafts = true, append(drafts, lang.Draft{Source: p.mutants[0].Path, Title: fmt.Sprint("case ", len(drafts), " of all"),
						Cases: []lang.Case{{Probe: probes[i], Checks: []value.Check{check}}}})
				}
			}
		}
	}
	written := map[int]bool{}
	for _, file := range p.Write(drafts) {
		for index := range file.Names {
			written[index] = true
		}
		if err := os.WriteFile(filepath.Join(p.root, file.Target), file.Content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for i, d := range drafts {
		if c := d.Cases[0]; p.Subject(c.Probe, c.Checks[0]) == "" || !written[i] {
			t.Errorf("not written: aspect %d of %s in %s", c.Checks[0].Aspect, p.Subject(c.Probe, c.Checks[0]), p.Code(c.Probe))
		}
	}
	run := exec.Command("go", "test", "-v", "-run=OfAll", "./"+filepath.Dir(p.mutants[0].Path))
	run.Dir = p.root
	if out, err := run.CombinedOutput(); err != nil || strings.Count(string(out), "--- PASS") != len(written) || len(written) < len(probes) {
		t.Errorf("%d tests: %v\n%s", len(written), err, strings.Join(slices.DeleteFunc(strings.Split(string(out), "\n"), func(line string) bool {
			return strings.HasPrefix(line, "=== RUN") || strings.HasPrefix(line, "--- PASS")
		}), "\n"))
	}
}
