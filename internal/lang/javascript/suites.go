package javascript

import (
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang/command"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/node"
	"github.com/diffcatch/diffcatch/internal/problem"
)

// findSuites returns the project's own suite, and in a workspace then those of its packages.
func (c *codebase) findSuites() (suites []node.Suite, _ error) {
	snapshot, root := c.project.Snapshot, c.project.Root
	top, _ := readManifest(snapshot, root)
	if top.fault != nil {
		return nil, problem.New("Correct the file.", "%s cannot be read: %v", path.Join(root, manifestName), top.fault)
	}
	if c.project.Command != "" {
		s, err := c.givenSuite(top)
		if err != nil {
			return nil, err
		}
		suites = append(suites, s)
	} else if members := c.memberSuites(top); len(members) > 0 && !c.configuresFramework(top) {
		// A framework among the root's dependencies is then only there for the packages.
		suites = append(top.suites(), members...)
	} else {
		suites = append(top.suitesOrGuess(), members...)
	}
	if len(suites) == 0 {
		return nil, problem.NoTests.New("Add a test script to "+manifestName+", or name the command with "+command.Flag+".",
			"found no Vitest, Jest or other test runner for the project in %s", c.project.Dir())
	}
	for i := range suites {
		if err := c.complete(&suites[i]); err != nil {
			return nil, err
		}
	}
	return suites, nil
}

func (c *codebase) memberSuites(top manifest) (suites []node.Suite) {
	snapshot, root := c.project.Snapshot, c.project.Root
	for _, file := range snapshot.Files {
		if folder := path.Dir(file); top.isWorkspace && path.Base(file) == manifestName && folder != root && change.Within(file, root) &&
			top.hasMember(snapshot, folder) {
			member, _ := readManifest(snapshot, folder)
			suites = append(suites, member.suitesOrGuess()...)
		}
	}
	return suites
}

func (c *codebase) configuresFramework(top manifest) bool {
	return top.Jest != nil || slices.ContainsFunc(c.project.Snapshot.Files, func(file string) bool {
		name := c.inProject(file)
		return path.Dir(file) == c.project.Root && (strings.HasPrefix(name, "vitest.") || strings.HasPrefix(name, "jest.config."))
	})
}

// givenSuite takes the fast path too for a command that is only Vitest or Jest, or a script that is.
func (c *codebase) givenSuite(top manifest) (s node.Suite, err error) {
	text := c.project.Command
	if steps := top.steps(text, 0); len(steps) == 1 {
		if s, _ = recognize(steps[0]); s.Framework != node.Other {
			s.Dir = c.project.Root
			return s, nil
		}
	}
	s = node.Suite{Dir: c.project.Root}
	s.Command, err = command.Parse(command.Flag, text, c.project.Dir(), c.toolFolders(s.Dir)...)
	return s, err
}

// toolFolders are those that a package manager puts on PATH for a script.
func (c *codebase) toolFolders(dir string) (folders []string) {
	for _, folder := range change.Upwards(dir, ".") {
		folders = append(folders, filepath.Join(c.project.Snapshot.Root, folder, "node_modules", ".bin"))
	}
	return folders
}

// complete fills in a suite's files and environment, and refuses one whose packages are not installed.
func (c *codebase) complete(s *node.Suite) error {
	snapshot, extensions := c.project.Snapshot, Language{}.Extensions()
	for _, file := range snapshot.Files {
		if change.Within(file, s.Dir) && slices.Contains(extensions, path.Ext(file)) && c.IsTest(file) {
			s.Files = append(s.Files, file)
		}
	}
	s.Command.Env = append(s.Command.Env, "PATH="+strings.Join(append(c.toolFolders(s.Dir), s.Command.Getenv("PATH")), ":"))
	if s.Framework != node.Other {
		if _, err := exec.LookPath("node"); err != nil {
			return problem.Environment.New("Install Node.js, or put it on PATH.", "found no node to run %s with", s.Framework)
		}
	}
	m, _ := readManifest(snapshot, s.Dir)
	if s.Framework == node.Other && (c.project.Command != "" || len(m.DevDependencies) == 0) {
		return nil
	}
	for dir := filepath.Join(snapshot.Root, s.Dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "node_modules", string(s.Framework))); err == nil {
			return nil
		} else if _, err := os.Stat(filepath.Join(dir, ".pnp.cjs")); err == nil {
			// Only Yarn knows where its packages are.
			s.Framework, s.Command.Argv = node.Other, append([]string{"yarn"}, s.Command.Argv...)
			return nil
		}
	}
	return problem.Environment.New("Run `"+c.installer()+" install` in "+c.project.Dir()+".",
		"%s is not installed: %s has no node_modules with it", cmp.Or(string(s.Framework), "the test runner"), filepath.Join(snapshot.Root, s.Dir))
}

func (c *codebase) installer() string {
	for installer, locks := range map[string][]string{"pnpm": {"pnpm-lock.yaml", "pnpm-workspace.yaml"}, "yarn": {"yarn.lock"}, "bun": {"bun.lock", "bun.lockb"}} {
		if c.project.Snapshot.HasAny(c.project.Root, locks...) {
			return installer
		}
	}
	return "npm"
}
