package score

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// riggedReader reads tests whose bodies are indented, and tidies a call of hook away unasked.
type riggedReader struct{ lang.Codebase }

func (riggedReader) Tidy(t lang.Tidying) (rest []byte) {
	lines := slices.Collect(strings.Lines(string(t.Content)))
	for first, end := 0, 1; first < len(lines); first, end = end, end+1 {
		isTest := strings.HasPrefix(lines[first], "test ")
		for isTest && end < len(lines) && strings.HasPrefix(lines[end], "\t") {
			end++
		}
		if lines[first] != "hook()\n" && (!isTest || t.Keep(first+1, end)) {
			rest = append(rest, strings.Join(lines[first:end], "")...)
		}
	}
	return rest
}

func (r riggedReader) ReadTests(path string, source []byte) lang.TestSource {
	read := r.Codebase.ReadTests(path, source)
	if text := string(source); strings.Contains(text, "focus") {
		read.Cases[0].Focus = &lang.Quote{}
	} else if strings.Contains(text, "tamper") {
		read.Tampering = []lang.Quote{{}}
	}
	read.BrokenAt = strings.Count(string(source), "garble")
	return read
}

func TestOnlyWholeNewTestsCountAsAdded(t *testing.T) {
	const old = "text\n\ntest a:\n# note\n"
	codebase := riggedReader{inMemory("").Codebase}
	for _, c := range []struct{ before, now, want string }{
		{old, old, "[] true"},
		{old, old + "test b:", "[5] true"},
		{old, old + "test b:\n\tone\n\ttwo\n", "[5 6 7] true"},
		{old, old + "\n# why\ntest b:\n\n", "[7] true"},
		{old, old + "  // why\ntest b:\n", "[6] true"},
		{old, "test b:\n" + old + "test c:\n", "[1 6] true"},
		{old, "test b:\n\n# so\n" + old, "[1] true"},
		{old, "# why\ntest b:\n" + old, "[2] true"},
		{"test a:", "test a:\ntest b:\n", "[2] true"},
		{old, old + "test a: kills x\n", "[] false"},
		{old, old + "test b: focus\n", "[] false"},
		{old, old + "test b: tamper\n", "[] false"},
		{old, old + "test b: garble\n", "[] false"},
		{old, old + "//go:build x\ntest b:\n", "[6] false"},
		{old, old + "test b:\n#pragma\n", "[5] false"},
		{old, old + "test b:\n}\n", "[5] false"},
		{old, "\n" + old + "test b:\n", "[6] false"},
		{old, "test b:\n" + old + "# more\n", "[1] false"},
		{old, "text\n\n# note\ntest b:\n", "[4] false"},
		{old, "text\n\ntest a:\ntest b:\n", "[4] false"},
		{old, "other\n\ntest a:\n# note\ntest b:\n", "[5] false"},
		{old, old + "# more\n", "[] false"},
		{old, "text\n\ntest a: skips\n# note\ntest b:", "[3 5] false"},
		{"test a:\n\tone\n", "test a:\n\tone\n\ttwo\n", "[1 2 3] false"},
		{"test a:\n\tone\n\ttwo\n", "test a:\n\tone\ntest b:\n\ttwo\n", "[3 4] false"},
	} {
		added, only := addedTests(codebase, "x_test.sim", []byte(c.before), []byte(c.now))
		expect(t, c.now, fmt.Sprint(added, only), c.want)
	}
}

func TestANewFileMayHaveNothingButTestsAndImports(t *testing.T) {
	for text, want := range map[string]string{
		"import x\ntest a:\n\ty = x()\n": "[2 3] true",
		"import x\n":                     "[] false",
		"x = 1\ntest a:\n":               "[2] false",
		"patch()\ntest a:\n":             "[2] false",
		"hook()\ntest a:\n":              "[2] false",
	} {
		added, only := addedTests(riggedReader{inMemory("").Codebase}, "x_test.sim", nil, []byte(text))
		expect(t, text, fmt.Sprint(added, only), want)
	}
}
