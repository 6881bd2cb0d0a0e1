package e2e

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

type reportKey struct{}

// report is as much of the JSON as the commands need, declared apart from the product's own types.
type report struct {
	Mutants []mutant
}

type mutant struct {
	ID, Path, Replacement, Status, Evidence string
	SuggestedTest                           string `json:"suggested_test"`
	Line, Start, End                        int
}

func (m mutant) apply(source string) string { return source[:m.Start] + m.Replacement + source[m.End:] }

// score [ARG...] runs diffcatch and keeps its report for expect and oracle.
func score(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("diffcatch", append(args, "--json", "--trace")...))
	last := ts.Value(reportKey{}).(*report)
	*last = report{}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), last))
}

var layout = regexp.MustCompile(`[\s()]`)

// expect STATUS PATH OLD NEW [EVIDENCE] wants a mutant that makes this edit, with this status. "caught" is killed
// or timeout, and "closed" is killed by a suggested test. With ! it wants no such mutant, whatever its status.
func expect(ts *testscript.TestScript, negated bool, args []string) {
	status, path, old, replacement := args[0], args[1], args[2], args[3]
	source := ts.ReadFile(path)
	if strings.Count(source, old) != 1 {
		ts.Fatalf("%q must stand once in %s", old, path)
	}
	wanted := layout.ReplaceAllString(strings.Replace(source, old, replacement, 1), "")
	mutants := ts.Value(reportKey{}).(*report).Mutants
	at := slices.IndexFunc(mutants, func(m mutant) bool {
		return m.Path == path && m.Evidence != "duplicate" && layout.ReplaceAllString(m.apply(source), "") == wanted
	})
	switch {
	case negated != (at < 0):
		ts.Fatalf("mutant found: %v", at >= 0)
	case negated:
	case status == "closed":
		if mutants[at].SuggestedTest == "" {
			ts.Fatalf("no suggested test kills it")
		}
	case !regexp.MustCompile("^" + strings.Replace(status, "caught", "(killed|timeout)", 1) + "$").MatchString(mutants[at].Status):
		ts.Fatalf("its status is %s (%s)", mutants[at].Status, mutants[at].Evidence)
	case len(args) > 4 && !strings.Contains(mutants[at].Evidence, args[4]):
		ts.Fatalf("its evidence is %q", mutants[at].Evidence)
	}
}

// oracle [COMMAND...] writes each mutant to disk, runs the whole suite in a fresh process, and compares the verdicts.
func oracle(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) == 0 {
		args = []string{"python", "-m", "pytest"}
	}
	started := time.Now()
	ts.Check(ts.Exec(args[0], args[1:]...))
	limit := 5*time.Since(started) + 5*time.Second
	judged := 0
	for _, m := range ts.Value(reportKey{}).(*report).Mutants {
		if m.Status == "ignored" || m.Status == "invalid" {
			continue
		}
		source := ts.ReadFile(m.Path)
		ts.Check(os.WriteFile(ts.MkAbs(m.Path), []byte(m.apply(source)), 0o644))
		// Bytecode knows its source by size and time, and a child with an empty environment writes some.
		ts.Check(os.Chtimes(ts.MkAbs(m.Path), time.Time{}, time.Unix(int64(judged+1), 0)))
		passes := passesWithin(ts, limit, args)
		ts.Check(os.WriteFile(ts.MkAbs(m.Path), []byte(source), 0o644))
		if judged++; !slices.Contains(map[bool][]string{true: {"survived", "unreached"}, false: {"killed", "timeout"}}[passes], m.Status) {
			ts.Fatalf("%s:%d %q -> %q is %s (%s), but the suite's passing is %v", m.Path, m.Line, source[m.Start:m.End], m.Replacement, m.Status, m.Evidence, passes)
		}
	}
	if judged == 0 {
		ts.Fatalf("there was no verdict to check")
	}
}

// adopt [COMMAND...] applies the suggested tests, and has the oracle check some of the kills that they claim.
func adopt(ts *testscript.TestScript, negated bool, args []string) {
	last := ts.Value(reportKey{}).(*report)
	ts.Check(ts.Exec("diffcatch", "--apply"))
	last.Mutants = slices.DeleteFunc(last.Mutants, func(m mutant) bool { return m.SuggestedTest == "" })
	// A sample keeps the scripts quick.
	const most = 4
	var sample []mutant
	for i := 0; i < len(last.Mutants); i += (len(last.Mutants) + most - 1) / most {
		sample = append(sample, last.Mutants[i])
		sample[len(sample)-1].Status = "killed"
	}
	last.Mutants = sample
	oracle(ts, negated, args)
}

func passesWithin(ts *testscript.TestScript, limit time.Duration, args []string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	cmd := command(ctx, ts, args)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd.Run() == nil
}

// command finds its program on the script's PATH.
func command(ctx context.Context, ts *testscript.TestScript, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/usr/bin/env", args...)
	cmd.Dir = ts.MkAbs(".")
	for _, name := range []string{
		"PATH", "TMPDIR", "OUTSIDE", "PGPORT", "PYTHONDONTWRITEBYTECODE", "PYTEST_DISABLE_PLUGIN_AUTOLOAD", "PYTEST_ADDOPTS", "ENGINE",
		"GOCACHE", "GOPROXY", "GOTOOLCHAIN", "NODE_COMPILE_CACHE", "npm_config_cache",
	} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	return cmd
}
