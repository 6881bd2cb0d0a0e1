package rank

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

func survivor(path, symbol, code, operator, original string, tests int) Survivor {
	return Survivor{Mutant: mutant.Mutant{Path: path, Symbol: symbol, Operator: operator, Original: original}, Code: code, Reached: tests >= 0, Tests: tests}
}

func TestFeatures(t *testing.T) {
	inert := survivor("a.py", "Cart.__eq__", "    if a < b:", "comparison", "<", 2)
	inert.NeverInfected = true
	for want, s := range map[string]Survivor{
		"edit:boundary reach:1-2 infection:never context:condition":  inert,
		"edit:negation reach:3-20 context:condition context:private": survivor("a.ts", "Cart.#sum", "} else if (a === b) {", "comparison", "===", 3),
		"edit:number reach:3-20 context:loop context:private":        survivor("a.py", "Cart._sum", "for i in range(3):", "number", "3", 20),
		"edit:error reach:none context:failure context:text":         survivor("a.py", "f", `raise Bad("no such key")`, "delete-statement", `raise Bad("no such key")`, -1),
		"edit:error reach:21+ context:return context:failure":        survivor("a.go", "cart.Sum", "\treturn err", "drop-error", "err", 21),
		"edit:jump reach:1-2 context:private":                        survivor("a.go", "Cart.sum", "\tbreak", "delete-statement", "break", 1),
		"edit:statement reach:loading":                               survivor("a.js", "", "returned = iffy", "delete-statement", "returned = iffy", 0),
	} {
		if got := strings.Join(s.Features(), " "); got != want {
			t.Errorf("%s: got %q, want %q", s.Code, got, want)
		}
	}
}

func TestHabits(t *testing.T) {
	const ignore = "  # diffcatch: ignore"
	lines := []string{"\ufeffmetrics.count(1)" + ignore + "\r", "\tif not metrics.count(2):  # pragma: no mutate", "size = 1" + ignore, "size = 2  # diffcatch", "[1]" + ignore, "[2]" + ignore}
	for range 9 {
		lines = append(lines, "const hint = 1 // diffcatch: ignore")
	}
	habits := NewHabits(lines, []assess.Answer{
		{Verdict: assess.Bug, Path: "a.py", Subject: "Cart([]).total(2)"}, {Verdict: assess.Bug, Path: "a.py", Subject: "tax()"},
		{Verdict: assess.Expected, Path: "b.py", Subject: "ship()"},
	})
	for _, c := range []struct {
		path, symbol, code string
		want               float64
	}{
		{"c.py", "f", "    return metrics.count(3)", -2},
		{"c.py", "f", "metrics.counter = 3", 0},
		{"c.py", "f", "hint += 1", -4},
		{"c.py", "f", "size = 3", 0},
		{"c.py", "f", "[3]", 0},
		{"a.py", "Cart.total", "x", 4},
		{"a.py", "Cart.total", "metrics.count(3)", 2},
		{"a.py", "Cart.tot", "x", 0.5},
		{"c.py", "Cart.total", "x", 0},
		{"b.py", "ship", "x", 0},
	} {
		if got := habits.Adjust(survivor(c.path, c.symbol, c.code, "", "", 1)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestHabitsComeFromTrackedCodeAndAnswers(t *testing.T) {
	root := t.TempDir()
	git := func(args ...string) {
		t.Helper()
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = root, change.Environ()
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	expect := func(want float64) {
		t.Helper()
		habits, err := LoadHabits(t.Context(), change.Repository{Root: root}, []string{".py"})
		if got := habits.Adjust(survivor("a.py", "f", "log(3)", "", "", 1)); err != nil || got != want {
			t.Errorf("got %v and %v, want %v", got, err, want)
		}
	}
	git("init")
	git("config", "grep.lineNumber", "true")
	git("config", "color.ui", "always")
	expect(0)
	for name, text := range map[string]string{
		"b.py": "log(1)  # diffcatch: ignore\r\nlog(2)  # pragma: no mutate\r\n", "notes.md": "log(1)  # diffcatch: ignore\n",
		assess.AnswersFile: "[[answer]]\nis = 'bug'\npath = 'a.py'\nsubject = 'g()'\n",
	} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	git("add", ".")
	expect(-1.5)
}
