//go:build stress

package stress

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// A language spells the few forms that the projects are made of. Each is a format.
type language struct {
	name string
	// source and tests are a file's path, by its name. Their heads come first in it.
	source, sourceHead, tests, testsHead string
	// function takes a name, an expression in n, and the status that its mutants should have.
	function string
	// test takes a name and one statement. The module named calc is at hand in it.
	test string
	// call takes a function's name, and calls it with 5. The statements take such a call first.
	call, equals, whileNot6 string
	// shell runs a command and waits for it, and print prints some 64 KiB.
	shell, print string
	// table takes rows of numbers, long takes statements and step is one of those.
	table, long, step string
	files             map[string]string
	// packages is a folder under $E2E_NODE.
	packages string
}

var python = language{
	name: "python", source: "%s.py", tests: "test_%s.py", testsHead: "import subprocess\nimport calc\n",
	function: "def %s(n):\n    return (%s)  # %s\n\n", test: "def test_%s():\n    %s\n",
	call: "calc.%s(5)", equals: "assert %s == %d", whileNot6: "while %s != 6: %s",
	shell: "subprocess.run(%q, shell=True)", print: `print("x" * 65536)`,
	table: "TABLE = [\n%s]\n", long: "def long(n):\n%s    return n\n", step: "    n += %d\n",
	files: map[string]string{".gitignore": "__pycache__\n"},
}

var golang = language{
	name: "go", source: "%s.go", sourceHead: "package calc\n", tests: "%s_test.go",
	testsHead: "package calc\nimport (\"fmt\"; \"os/exec\"; \"testing\")\nvar _, _ = fmt.Sprint, exec.Command\n",
	function:  "func %s(n int) int {\n\treturn (%s) // %s\n}\n", test: "func Test_%s(t *testing.T) {\n\t%s\n}\n",
	call: "%s(5)", equals: "if %s != %d { t.Fatal() }", whileNot6: "for %s != 6 { %s }",
	shell: `exec.Command("sh", "-c", %q).Run()`, print: `fmt.Printf("%65536d\n", 1)`,
	table: "var Table = []any{\n%s}\n", long: "func long(n int) int {\n%s\treturn n\n}\n", step: "\tn += %d\n",
	files: map[string]string{"go.mod": "module example.test/calc\n\ngo 1.22\n"},
}

func node(name, packages, command string) language {
	return language{
		name: name, packages: packages, source: "%s.js", tests: "%s.test.js",
		testsHead: "import { spawnSync } from \"node:child_process\";\nimport * as calc from \"./calc.js\";\n",
		function:  "export function %s(n) {\n  return (%s); // %s\n}\n", test: "test(%q, () => {\n  %s;\n});\n",
		call: "calc.%s(5)", equals: "expect(%s).toBe(%d)", whileNot6: "while (%s !== 6) %s",
		shell: `spawnSync(%q, { shell: true, stdio: "ignore" })`, print: `console.log("x".repeat(65536))`,
		table: "export const TABLE = [\n%s];\n", long: "export function long(n) {\n%s  return n;\n}\n", step: "  n += %d;\n",
		files: map[string]string{".gitignore": "node_modules\n", "package.json": fmt.Sprintf(`{"type": "module", "scripts": {"test": %q}}`, command)},
	}
}

var languages = []language{
	python, golang, node("vitest", "vitest5", "vitest run --globals"), node("jest", "jest30", "NODE_OPTIONS=--experimental-vm-modules jest"),
}

func inEachLanguage(t *testing.T, scenario func(*project)) {
	for _, l := range languages {
		t.Run(l.name, func(t *testing.T) { scenario(newProject(t, l)) })
	}
}

func (l language) linkPackages(repo string) error {
	if l.packages == "" {
		return nil
	}
	return os.Symlink(filepath.Join(os.Getenv("E2E_NODE"), l.packages, "node_modules"), filepath.Join(repo, "node_modules"))
}

// adder is a function that returns 6 for 5.
func (l language) adder(name, status string) string {
	return fmt.Sprintf(l.function, name, "n + 1", status)
}

func (l language) callOf(name string) string { return fmt.Sprintf(l.call, name) }

// check is a test that catches every mutant of an adder, and visit one that catches none.
func (l language) check(test, function string) string {
	return fmt.Sprintf(l.test, test, fmt.Sprintf(l.equals, l.callOf(function), 6))
}

func (l language) visit(function string) string {
	return fmt.Sprintf(l.test, function, l.callOf(function))
}
