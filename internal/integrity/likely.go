package integrity

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// These bound the code that mutants go into, and the files that are read to choose it.
const mostFiles, mostBytes, mostRead = 12, 300 << 10, 2000

var (
	identifier = lazy.Regexp(`[\pL_$][\pL\d_$]*`)
	definition = lazy.Regexp(`(?m)(?:\b(?:def|class|func|function|const|var|let|type) (?:\([^)]*\) )?|^)([\pL_$][\pL\d_$]*)`)
)

// likelyCode picks the product files that define what the tests name, and then those that define what these name.
func (x *experiment) likelyCode(tests []*test) (picked []change.File) {
	wanted, sources, defines := map[string]bool{}, map[string]string{}, map[string]map[string]bool{}
	for _, t := range tests {
		maps.Copy(wanted, setOf(t.Words))
		if t.Helper || len(t.Words) == 0 {
			maps.Copy(wanted, setOf(identifier.FindAllString(t.file.before, -1)))
		}
	}
	candidates, definers := lists.Keep(x.sourceFiles(false), func(name string) bool { return !mutant.Vendored(name) }), map[string]int{}
	candidates = x.nearest(candidates, tests)
	for _, name := range candidates {
		source, _ := x.Snapshot.Read(name)
		sources[name], defines[name] = string(source), map[string]bool{}
		for _, match := range definition.FindAllStringSubmatch(sources[name], -1) {
			if !defines[name][match[1]] {
				defines[name][match[1]] = true
				definers[match[1]]++
			}
		}
	}
	weights, size := map[string]float64{}, 0
	for _, name := range candidates {
		if slices.ContainsFunc(tests, func(t *test) bool { return x.codebase.TestFileFor(t.file.Path, name) }) {
			weights[name] = 2
		}
	}
	for _, hop := range []float64{1, 0.001} {
		for _, name := range candidates {
			for defined := range defines[name] {
				if wanted[defined] { // A name that many files define says little.
					weights[name] += hop / float64(definers[defined])
				}
			}
		}
		slices.SortStableFunc(candidates, func(a, b string) int { return cmp.Compare(float32(weights[b]), float32(weights[a])) })
		for _, name := range candidates[:min(len(candidates), 3)] {
			maps.Copy(wanted, setOf(identifier.FindAllString(sources[name], -1)))
		}
	}
	for _, name := range candidates {
		if len(picked) < mostFiles && (size+len(sources[name]) <= mostBytes || len(picked) == 0) && !x.isTooling(name) {
			picked, size = append(picked, change.File{Path: name, Lines: change.Lines{All: true}}), size+len(sources[name])
		}
	}
	slices.SortFunc(picked, func(a, b change.File) int { return cmp.Compare(a.Path, b.Path) })
	return picked
}

// nearest cuts a long list of files down to the tests' namesakes, and those whose paths begin most like theirs.
func (x *experiment) nearest(files []string, tests []*test) []string {
	if len(files) <= mostRead {
		return files
	}
	nearness, testFiles := map[string]int{}, map[string]bool{}
	for _, t := range tests {
		testFiles[t.file.Path] = true
	}
	for _, name := range files {
		for testFile := range testFiles {
			shared := 0
			for shared < min(len(name), len(testFile)) && name[shared] == testFile[shared] {
				shared++
			}
			if x.codebase.TestFileFor(testFile, name) {
				shared = math.MaxInt
			}
			nearness[name] = max(nearness[name], shared)
		}
	}
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(nearness[b], nearness[a]) })
	return files[:mostRead]
}
