// Package e2e runs the diffcatch binary on small projects. Each script under testdata is one situation.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// binaries is the folder that holds the diffcatch under test. Go projects share goCache, which has Go's own packages.
var binaries, goCache string

func TestMain(m *testing.M) {
	if err := build(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status := m.Run()
	_ = os.RemoveAll(binaries)
	os.Exit(status)
}

func build() (err error) {
	if os.Getenv("E2E_PYTHON") == "" || os.Getenv("E2E_POSTGRES") == "" {
		return fmt.Errorf("these tests need pytest, PostgreSQL, Vitest and Jest: run them with scripts/test")
	}
	if binaries, err = os.MkdirTemp("", "e2e-"); err != nil {
		return err
	}
	if out, err := exec.Command("go", "build", "-o", binaries, "../cmd/diffcatch").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	// The folder is on PATH, so a new entry in it would void cached verdicts.
	if err := os.Mkdir(filepath.Join(binaries, "node"), 0o700); err != nil {
		return err
	}
	out, err := exec.Command("go", "env", "GOCACHE").Output()
	goCache = strings.TrimSpace(string(out))
	return err
}

func TestVerdicts(t *testing.T)  { runScripts(t, "verdicts") }
func TestSurvivors(t *testing.T) { runScripts(t, "survivors") }
func TestGit(t *testing.T)       { runScripts(t, "git") }
func TestSafety(t *testing.T)    { runScripts(t, "safety") }
func TestInput(t *testing.T)     { runScripts(t, "input") }
func TestOutput(t *testing.T)    { runScripts(t, "output") }
func TestDatabases(t *testing.T) { runScripts(t, "databases") }
func TestSuggest(t *testing.T)   { runScripts(t, "suggest") }
func TestGo(t *testing.T)        { runScripts(t, "go") }
func TestCommands(t *testing.T)  { runScripts(t, "commands") }

func runScripts(t *testing.T, folder string) {
	t.Parallel()
	testscript.Run(t, scripts(folder))
}

func scripts(folder string) testscript.Params {
	return testscript.Params{
		Dir: filepath.Join("testdata", folder), Setup: setUp, RequireExplicitExec: true,
		UpdateScripts: os.Getenv("E2E_UPDATE") != "",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"score": score, "expect": expect, "oracle": oracle, "adopt": adopt, "exits": exits, "commit": commit,
			"postgres": postgres, "await": await, "signal": signal, "gone": gone,
		},
	}
}

// setUp moves a script's files into a new repository, $WORK/repo, where they make up an untracked change.
// Files under outside/ stay in $WORK/outside, which tests may write to, being in a temp folder.
func setUp(env *testscript.Env) error {
	entries, err := os.ReadDir(env.WorkDir)
	if err != nil {
		return err
	}
	env.Cd = filepath.Join(env.WorkDir, "repo")
	for _, folder := range []string{env.Cd, filepath.Join(env.WorkDir, "outside")} {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	for _, entry := range entries {
		if name := entry.Name(); name != "outside" && name != ".tmp" {
			if err := os.Rename(filepath.Join(env.WorkDir, name), filepath.Join(env.Cd, name)); err != nil {
				return err
			}
		}
	}
	// A short path leaves room for the names of sockets.
	temp, err := os.MkdirTemp("/tmp", "e2e-")
	if err != nil {
		return err
	}
	env.Defer(func() { _ = os.RemoveAll(temp) })
	env.Vars = append(env.Vars,
		"PATH="+binaries+":"+os.Getenv("E2E_PYTHON")+"/bin:"+os.Getenv("PATH"), "TMPDIR="+temp, "OUTSIDE="+env.WorkDir+"/outside",
		"GOCACHE="+goCache, "GOPROXY=off", "GOTOOLCHAIN=local", "NODE_COMPILE_CACHE="+binaries+"/node", "npm_config_cache="+temp+"/npm",
		"XDG_CACHE_HOME="+env.WorkDir+"/.cache", "PYTHONDONTWRITEBYTECODE=1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=e2e", "GIT_AUTHOR_EMAIL=e2e@example.invalid", "GIT_COMMITTER_NAME=e2e", "GIT_COMMITTER_EMAIL=e2e@example.invalid")
	env.Values[reportKey{}] = &report{}
	initialize := exec.Command("git", "init", "--quiet", "--initial-branch=main")
	initialize.Dir, initialize.Env = env.Cd, env.Vars
	return initialize.Run()
}
