package score

import (
	"bytes"
	"cmp"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
)

// hints points at the lines of test files that most likely bear on the change. They steer only the order of work.
type hints struct {
	files []change.File
	// own is set if the change itself wrote those lines.
	own bool
	// killers has the keys of the tests and groups that caught a mutant in an earlier run. They count as the change's own.
	killers map[string]bool
}

const mostOwnFiles, mostGuessedFiles = 16, 3

func (p *Plan) hints() hints {
	if len(p.changedTests) > 0 {
		return hints{files: p.changedTests[:min(len(p.changedTests), mostOwnFiles)], own: true}
	}
	type guess struct {
		change.File
		weight int
	}
	var guesses []guess
	mention, words := p.mentions()
	for _, name := range p.testFiles() {
		g := guess{File: change.File{Path: name}}
		content, _ := p.Project.Snapshot.Read(name)
		if slices.ContainsFunc(words, func(word []byte) bool { return bytes.Contains(content, word) }) {
			for i, line := range bytes.Split(content, []byte("\n")) {
				if mention.Match(line) {
					g.Lines.Numbers = append(g.Lines.Numbers, i+1)
				}
			}
		}
		const namesakeWeight = 5
		g.weight = len(g.Lines.Numbers)
		if len(words) > 0 && mention.MatchString(path.Base(name)) {
			g.weight += namesakeWeight * len(g.Lines.Numbers)
		}
		for source := range p.Sources {
			if p.Codebase.TestFileFor(name, source) {
				g.weight += namesakeWeight
			}
		}
		if g.weight > 0 {
			guesses = append(guesses, g)
		}
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(b.weight, a.weight) })
	var found hints
	for _, g := range guesses[:min(len(guesses), mostGuessedFiles)] {
		found.files = append(found.files, g.File)
	}
	return found
}

func (p *Plan) testFiles() []string {
	return slices.DeleteFunc(slices.Clone(p.Project.Snapshot.Under(p.Project.Root)), func(name string) bool {
		return !p.isCode(name) || !p.Codebase.IsTest(name)
	})
}

// mentions matches the names of the changed functions and classes.
func (p *Plan) mentions() (*regexp.Regexp, [][]byte) {
	const mostWords = 32
	var words [][]byte
	var quoted []string
	for _, m := range p.Mutants {
		for name := range strings.SplitSeq(m.Symbol, ".") {
			word := regexp.QuoteMeta(strings.Trim(name, "_"))
			if m.Ignored == "" && len(word) > 2 && !strings.HasSuffix(name, "__") && len(words) < mostWords && !slices.Contains(quoted, word) {
				words, quoted = append(words, []byte(strings.Trim(name, "_"))), append(quoted, strings.ToValidUTF8(word, "."))
			}
		}
	}
	return regexp.MustCompile(`(?:\b|_)(?:` + strings.Join(quoted, "|") + `)(?:\b|_)`), words
}

func (h hints) paths() []string {
	var paths []string
	for _, file := range h.files {
		paths = append(paths, file.Path)
	}
	return paths
}

// nearestFirst orders tests by their distance from the hinted lines. It also returns how many hold such a line.
func (h hints) nearestFirst(tests []lang.Test) (ordered []lang.Test, holding int) {
	starts := map[string][]int{}
	for _, t := range tests {
		starts[t.File] = append(starts[t.File], t.Line)
	}
	distances := map[string]map[int]int{}
	for _, file := range h.files {
		lines := slices.Compact(slices.Sorted(slices.Values(starts[file.Path])))
		distances[file.Path] = map[int]int{}
		for i, first := range lines {
			// A test is taken to run to the start of the next.
			last := math.MaxInt32
			if i+1 < len(lines) {
				last = lines[i+1] - 1
			}
			distances[file.Path][first] = distance(file.Lines, first, last)
		}
	}
	ordered = slices.Clone(tests)
	distanceOf := func(t lang.Test) int {
		if h.killers[t.Key] {
			return 0
		}
		return distances[t.File][t.Line]
	}
	slices.SortStableFunc(ordered, func(a, b lang.Test) int { return cmp.Compare(distanceOf(a), distanceOf(b)) })
	for holding < len(ordered) && distanceOf(ordered[holding]) == 0 {
		holding++
	}
	return ordered, holding
}

func distance(lines change.Lines, first, last int) int {
	if lines.Overlaps(first, last) {
		return 0
	}
	nearest := math.MaxInt32
	at, _ := slices.BinarySearch(lines.Numbers, first)
	if at > 0 {
		nearest = first - lines.Numbers[at-1]
	}
	if at < len(lines.Numbers) {
		nearest = min(nearest, lines.Numbers[at]-last)
	}
	return nearest
}
