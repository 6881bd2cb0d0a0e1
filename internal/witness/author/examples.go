package author

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// readTests returns the project's files that declare tests.
func (w *work) readTests() lang.Sources {
	tests, snapshot := lang.Sources{}, w.project.Snapshot
	for _, file := range snapshot.Files {
		if !slices.Contains(w.language.Extensions(), path.Ext(file)) || !change.Within(file, w.project.Root) || !w.codebase.IsTest(file) {
			continue
		}
		if content, _ := snapshot.Read(file); declaresTest.Match(content) {
			tests[file] = content
		}
	}
	return tests
}

// examples returns the test files that new tests for some survivors should look like, the best first.
func (w *work) examples(tests lang.Sources, survivors []mutant.Mutant) []string {
	const namesake, reaching, mentioning, mostExamples = 3, 4, 2, 3
	source, reached, points := survivors[0].Path, map[string]bool{}, map[string]int{}
	for _, m := range survivors {
		for _, t := range w.ReachedBy[m.ID] {
			reached[t.File] = true
		}
	}
	for file, content := range tests {
		for worth, holds := range map[int]bool{
			namesake: w.codebase.TestFileFor(file, source), reaching: reached[file], mentioning: len(mentions(content, survivors)) > 0,
		} {
			if holds {
				points[file] += worth
			}
		}
	}
	nearness := func(file string) int {
		return -slices.IndexFunc(change.Upwards(path.Dir(source), "."), func(folder string) bool { return change.Within(file, folder) })
	}
	files := slices.SortedFunc(maps.Keys(tests), func(a, b string) int {
		return cmp.Or(points[b]-points[a], nearness(b)-nearness(a), strings.Compare(a, b))
	})
	// One that has nothing to do with the code still shows the project's style.
	return files[:min(len(files), max(1, len(points)), mostExamples)]
}

// mentions lists the lines that name the function or the class of a survivor.
func mentions(content []byte, survivors []mutant.Mutant) (lines []int) {
	var names [][]byte
	for _, m := range survivors {
		for name := range strings.SplitSeq(m.Symbol, ".") {
			if len(name) > 2 && !strings.HasPrefix(name, "__") && bytes.Contains(content, []byte(name)) {
				names = append(names, []byte(name))
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	for i, line := range bytes.Split(content, []byte("\n")) {
		if slices.ContainsFunc(names, func(name []byte) bool { return bytes.Contains(line, name) }) {
			lines = append(lines, i+1)
		}
	}
	return lines
}
