package javascript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang/command"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/node"
)

const manifestName = "package.json"

// manifest is as much of a package.json as says how its tests are run.
type manifest struct {
	Scripts                       map[string]string
	Dependencies, DevDependencies map[string]any
	Workspaces                    any

	folder      string
	isWorkspace bool
	// fault says why the file cannot be read, if it cannot.
	fault error
}

func readManifest(snapshot change.Snapshot, folder string) (m manifest, found bool) {
	content, err := snapshot.Read(path.Join(folder, manifestName))
	if err == nil {
		m.fault = json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &m)
	}
	m.folder, m.isWorkspace = folder, m.Workspaces != nil || snapshot.HasAny(folder, "pnpm-workspace.yaml")
	return m, err == nil || m.isWorkspace
}

var (
	otherRunner = regexp.MustCompile(`(^|[ /])(_?mocha|ava|tap|tape|uvu|jasmine|borp|(bun|react-scripts|craco|vp) test|(node|tsx)( \S+)* --test)( |$)`)
	// A step that builds may make what the tests load. One that only checks types or style does not.
	buildStep = regexp.MustCompile(`(^|[ /])(tsup|tsdown|rollup|esbuild|webpack|unbuild|babel|swc|vite build|tsc)( |$)`)
	onlyCheck = regexp.MustCompile(`--noEmit\b`)
	fansOut   = regexp.MustCompile(`(^| )(turbo|nx|lerna|-r|--recursive|--filter|--workspaces|-ws|workspaces)( |=|$)`)
)

// suite finds the command that runs a package's tests, among the other steps of its test script.
func (m manifest) suite() (s node.Suite, found bool) {
	script := cmp.Or(m.Scripts["test"], m.Scripts["test:unit"])
	built := false
	for _, step := range m.steps(m.Scripts["pretest"]+"\n"+script, 0) {
		next, isRunner := recognize(step)
		// Of two runs of one framework, the plainer is the suite, and the other is likely for types or coverage.
		if isRunner && (!found || next.Framework != node.Other && next.Framework == s.Framework && len(next.Args) < len(s.Args)) {
			s, found = next, true
		}
		built = built || !found && buildStep.MatchString(step) && !onlyCheck.MatchString(step)
	}
	if found && built {
		s = node.Suite{Command: command.Command{Argv: []string{"/bin/sh", "-c", strings.Join(m.steps(m.Scripts["pretest"]+"\n"+script, 0), " && ")}}}
	}
	for _, framework := range []node.Framework{node.Vitest, node.Jest} {
		if declared := cmp.Or(m.DevDependencies[string(framework)], m.Dependencies[string(framework)]); !found && declared != nil && !fansOut.MatchString(script) {
			s, found = recognize(string(framework))
		}
	}
	s.Dir = m.folder
	return s, found
}

var runsScript = regexp.MustCompile(`^(?:(?:npm|pnpm|yarn|bun) run(?:-script)?|pnpm|yarn|node --run)(?: -s| --silent)? (\S+)(?: --)?( .*)?$`)

// steps lists the simple commands of a script, with those of the scripts that it runs in their place.
func (m manifest) steps(script string, depth int) (steps []string) {
	const deepest = 5
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	syntax.Walk(parsed, func(n syntax.Node) bool {
		if _, simple := n.(*syntax.CallExpr); !simple {
			return true
		}
		step := script[n.Pos().Offset():n.End().Offset()]
		if named := runsScript.FindStringSubmatch(step); named != nil && m.Scripts[named[1]] != "" && depth < deepest {
			steps = append(steps, m.steps(m.Scripts[named[1]]+named[2], depth+1)...)
		} else {
			steps = append(steps, step)
		}
		return false
	})
	return steps
}

var (
	launchers    = []string{"npx", "pnpm", "yarn", "exec", "bunx", "cross-env", "env", "c8", "nyc"}
	frameworkBin = regexp.MustCompile(`(^|/)(vitest|jest)(\.[cm]?js)?$`)
	// These would wait for input, write snapshots, choose files by the change, or measure what is of no interest here.
	idleArgument = regexp.MustCompile(`^(run|watch|dev|-u|-o|--(watch|watchAll|run|ui|update|updateSnapshot|onlyChanged|changed|typecheck|coverage|collectCoverage|json|notify)([.=].*)?)$`)
)

// recognize reports whether a simple command runs tests. It takes apart one that runs Vitest or Jest.
func recognize(step string) (s node.Suite, isRunner bool) {
	c, simple := command.Split(step)
	for simple && len(c.Argv) > 1 && slices.Contains(launchers, c.Argv[0]) {
		for c.Argv = c.Argv[1:]; len(c.Argv) > 1 && strings.Contains(c.Argv[0], "=") && c.Argv[0][0] != '-'; c.Argv = c.Argv[1:] {
			c.Env = append(c.Env, c.Argv[0])
		}
	}
	at := slices.IndexFunc(c.Argv, frameworkBin.MatchString)
	if at < 0 || at > 0 && c.Argv[0] != "node" {
		return node.Suite{Command: command.Command{Argv: []string{"/bin/sh", "-c", step}}}, at >= 0 || otherRunner.MatchString(step)
	}
	s = node.Suite{Framework: node.Framework(frameworkBin.FindStringSubmatch(c.Argv[at])[2]), Args: slices.DeleteFunc(slices.Clone(c.Argv[at+1:]), idleArgument.MatchString)}
	if at > 0 {
		s.Node = c.Argv[1:at]
	}
	public := map[node.Framework][]string{node.Vitest: {"run", "--coverage.enabled=false"}, node.Jest: {"--coverage=false"}}[s.Framework]
	s.Command = command.Command{Env: c.Env, Argv: slices.Concat(c.Argv[:at+1], public[:len(public)-1], s.Args, public[len(public)-1:])}
	return s, true
}
