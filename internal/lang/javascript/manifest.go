package javascript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang/command"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/node"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

const manifestName = "package.json"

// manifest is as much of a package.json as says how its tests are run.
type manifest struct {
	Scripts                       map[string]string
	Dependencies, DevDependencies map[string]any
	Workspaces, Jest              any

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
	otherRunner = lazy.Regexp(`(^|[ /])(_?mocha|ava|tap|tape|uvu|jasmine|borp|(bun|react-scripts|craco|vp) test|(node|tsx)( \S+)* --test)( |$)`)
	// A step that builds may make what the tests load. One that only checks types or style does not.
	buildStep    = lazy.Regexp(`(^|[ /])(tsup|tsdown|rollup|esbuild|webpack|unbuild|babel|swc|vite build|tsc)( |$)`)
	onlyCheck    = lazy.Regexp(`--noEmit\b`)
	changesShell = lazy.Regexp(`^(\w+=\S* )*(cd|source|\.) `)
	fansOut      = lazy.Regexp(`(^| )(turbo|nx|lerna|-r|--recursive|--filter|--workspaces|-ws|workspaces)( |=|$)`)
)

func inShell(steps ...string) command.Command {
	return command.Command{Argv: []string{"/bin/sh", "-c", strings.Join(steps, " && ")}}
}

// suites finds the commands that run a package's tests, among the other steps of its test script.
func (m manifest) suites() (suites []node.Suite) {
	// before holds the steps that a later one may depend on.
	var before []string
	var build command.Command
	for _, step := range m.steps(m.Scripts["pretest"]+"\n"+m.testScript(), 0) {
		s, isRunner := recognize(step)
		if builds := buildStep.MatchString(step) && !onlyCheck.MatchString(step); !isRunner {
			if builds || changesShell.MatchString(step) {
				before = append(before, step)
			}
			if builds {
				build = inShell(before...)
			}
			continue
		}
		if len(before) > 0 {
			alone := s
			s = node.Suite{Command: inShell(append(slices.Clone(before), step)...), Build: build}
			if alone.Dir = m.folder; alone.Framework != node.Other && !slices.ContainsFunc(before, changesShell.MatchString) {
				s.Unbuilt = &alone
			}
		}
		if s.Dir = m.folder; !slices.ContainsFunc(suites, func(other node.Suite) bool { return reflect.DeepEqual(other, s) }) {
			suites = append(suites, s)
		}
	}
	return suites
}

func (m manifest) testScript() string { return cmp.Or(m.Scripts["test"], m.Scripts["test:unit"]) }

// suitesOrGuess takes a framework that is a dependency for the suite, where the script names none.
func (m manifest) suitesOrGuess() []node.Suite {
	suites := m.suites()
	for _, name := range []string{string(node.Vitest), string(node.Jest)} {
		if len(suites) == 0 && cmp.Or(m.DevDependencies[name], m.Dependencies[name]) != nil && !fansOut.MatchString(m.testScript()) {
			step := name
			if name == string(node.Vitest) && m.testScript() != "" {
				// The script wraps it, with options that are not known. An empty describe may well pass there.
				step += " --passWithNoTests"
			}
			s, _ := recognize(step)
			s.Dir = m.folder
			suites = append(suites, s)
		}
	}
	return suites
}

var runsScript = lazy.Regexp(`^(?:cross-env |env )?((?:\w+=(?:"[^"]*"|'[^']*'|\S*) +)*)` +
	`(?:(?:npm|pnpm|yarn|bun) run(?:-script)?|npm|pnpm|yarn|node --run)(?: -s| --silent)? (\S+)(?: --)?( .*)?$`)

// steps lists the simple commands of a script, with those of the scripts that it runs in their place.
// Each has in front of it the variables that are set for it.
func (m manifest) steps(script string, depth int) (steps []string) {
	const deepest = 5
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	exported := ""
	syntax.Walk(parsed, func(n syntax.Node) bool {
		switch n.(type) {
		case *syntax.CallExpr, *syntax.DeclClause:
		default:
			return true
		}
		step := script[n.Pos().Offset():n.End().Offset()]
		if variables, ok := strings.CutPrefix(step, "export "); ok {
			exported += variables + " "
		} else if named := runsScript.FindStringSubmatch(step); named != nil && m.Scripts[named[2]] != "" && depth < deepest {
			for _, inner := range m.steps(m.Scripts[named[2]]+named[3], depth+1) {
				steps = append(steps, exported+named[1]+inner)
			}
		} else {
			steps = append(steps, exported+step)
		}
		return false
	})
	return steps
}

var (
	launchers    = []string{"npx", "pnpm", "yarn", "exec", "bunx", "cross-env", "env", "c8", "nyc"}
	frameworkBin = lazy.Regexp(`(^|/)(vitest|jest)(\.[cm]?js)?$`)
	// These would wait for input, write snapshots, choose files by the change, or measure what is of no interest here.
	idleOption = lazy.Regexp(`^(-u|-o|--(watch|watchAll|run|ui|update|updateSnapshot|onlyChanged|changed|typecheck|coverage|collectCoverage|json|notify)([.=].*)?)$`)
	// takesValue matches those of them that may have the next word for a value.
	takesValue = lazy.Regexp(`^--(coverage|typecheck)\.(provider|reporter|include|exclude|reportsDirectory|checker|tsconfig|thresholds\.\w+)$`)
)

func withoutIdle(framework node.Framework, args []string) (kept []string) {
	for i, arg := range args {
		isValue := i > 0 && idleOption.MatchString(args[i-1]) && (takesValue.MatchString(args[i-1]) || arg == "true" || arg == "false")
		isMode := framework == node.Vitest && len(kept) == 0 && slices.Contains([]string{"run", "watch", "dev"}, arg)
		if !idleOption.MatchString(arg) && !isValue && !isMode {
			kept = append(kept, arg)
		}
	}
	return kept
}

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
		return node.Suite{Command: inShell(step)}, at >= 0 || otherRunner.MatchString(step)
	}
	s = node.Suite{Framework: node.Framework(frameworkBin.FindStringSubmatch(c.Argv[at])[2])}
	if s.Args = withoutIdle(s.Framework, c.Argv[at+1:]); at > 0 {
		s.Node = c.Argv[1:at]
	}
	public := map[node.Framework][]string{node.Vitest: {"run", "--coverage.enabled=false"}, node.Jest: {"--coverage=false"}}[s.Framework]
	s.Command = command.Command{Env: c.Env, Argv: slices.Concat(c.Argv[:at+1], public[:len(public)-1], s.Args, public[len(public)-1:])}
	return s, true
}
