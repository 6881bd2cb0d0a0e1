package simulated

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// The files that a text starts in.
const (
	SourceFile = "code.sim"
	TestFile   = "code_test.sim"
)

// Files divides a project that is written as one text.
func Files(text string) lang.Sources {
	files, source, tests := lang.Sources{}, SourceFile, TestFile
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch kind, name, _ := parseHead(line); {
		case line == "":
		case kind == "file" && isTest(name):
			tests = name
		case kind == "file":
			source = name
		case kind == "test" || kind == "load":
			files[tests] = append(files[tests], line+"\n"...)
		default:
			files[source] = append(files[source], line+"\n"...)
		}
	}
	return files
}

func isTest(path string) bool { return strings.HasSuffix(path, "_test.sim") }

// words maps the first word of each clause to the rest of it.
type words map[string]string

func (w words) has(word string) bool {
	_, there := w[word]
	return there
}

// model is a project's files, parsed.
type model struct {
	suite   words
	mutants map[string]words
	files   []*file
	// tests has every test by its key, and every file's load by the file's name.
	tests map[string]*test
	// awaited holds the keys of the tests that change how a later one behaves.
	awaited map[string]bool
}

type file struct {
	load  *test
	tests []*test
}

type test struct {
	lang.Test
	file *file
	// alone is how it behaves, unless the test named by after has run, in which case it is then.
	alone, then behaviour
	after       string
}

type behaviour struct {
	words
	takes time.Duration
	// verbs has, by a mutant's id, what is done with it.
	verbs map[string][]string
}

var (
	infecting = []string{"infects", "kills", "hangs", "loops", "slows", "taints"}
	reading   = []string{"reads", "rejects"}
	verbs     = slices.Concat(infecting, reading, []string{"executes", "notices"})
	traits    = []string{"takes", "fails", "flaky", "varies", "skips", "stalls", "crashes", "upset", "shares", "unseen", "unrelated"}
)

func (b behaviour) does(id string, some ...string) bool {
	return slices.ContainsFunc(b.verbs[id], func(verb string) bool { return slices.Contains(some, verb) })
}

func (b behaviour) executes(id string) bool {
	return b.does(id, "executes") || b.does(id, infecting...)
}

func parse(files lang.Sources) *model {
	m := &model{suite: words{}, mutants: map[string]words{}, tests: map[string]*test{}, awaited: map[string]bool{}}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if isTest(path) {
			m.addTests(path, files[path])
			continue
		}
		for line := range strings.Lines(string(files[path])) {
			if kind, name, rest := parseHead(line); kind == "suite" {
				maps.Copy(m.suite, parseWords(rest, "groups", "unbranching", "reused", "bypassed"))
			} else if kind == "mutant" {
				m.mutants[name] = mutantWords(rest)
			}
		}
	}
	for _, t := range m.tests {
		if m.suite.has("groups") {
			t.Group = t.File
		}
	}
	return m
}

func (m *model) addTests(path string, content []byte) {
	f := &file{load: &test{Test: lang.Test{Key: path, Name: path, File: path}}}
	f.load.file, m.files, m.tests[path] = f, append(m.files, f), f.load
	for i, line := range strings.Split(string(content), "\n") {
		kind, name, rest := parseHead(line)
		own, other, _ := strings.Cut(rest, ";")
		switch kind {
		case "load":
			f.load.alone = parseBehaviour(own, 0)
			f.load.Unrelated = f.load.alone.has("unrelated")
		case "test":
			t := &test{Test: lang.Test{Key: name, Name: name, File: path, Line: i + 1}, file: f, alone: parseBehaviour(own, time.Millisecond)}
			if _, t.after, other = parseHead(other); t.after != "" {
				t.then, m.awaited[t.after] = parseBehaviour(other, t.alone.takes), true
			}
			f.tests, m.tests[name] = append(f.tests, t), t
		}
	}
}

func parseHead(line string) (kind, name, rest string) {
	head, rest, _ := strings.Cut(line, ":")
	kind, name, _ = strings.Cut(strings.TrimSpace(head), " ")
	return kind, name, rest
}

// parseWords panics on a word that it does not know, so that a slip cannot make a test pass.
func parseWords(text string, known ...string) words {
	found := words{}
	for clause := range strings.SplitSeq(text, ",") {
		word, rest, _ := strings.Cut(strings.TrimSpace(clause), " ")
		if slices.Contains(known, word) {
			found[word] = strings.TrimSpace(found[word] + " " + rest)
		} else if word != "" {
			panic(fmt.Sprintf("simulated: %q is none of %v", word, known))
		}
	}
	return found
}

func mutantWords(text string) words {
	return parseWords(text, "invalid", "unbuildable", "ignored", "skips-effect", "spins", "in")
}

func parseBehaviour(text string, takes time.Duration) behaviour {
	b := behaviour{words: parseWords(text, slices.Concat(verbs, traits)...), takes: takes, verbs: map[string][]string{}}
	for _, verb := range verbs {
		for id := range strings.FieldsSeq(b.words[verb]) {
			b.verbs[id] = append(b.verbs[id], verb)
		}
	}
	if b.has("takes") {
		var err error
		if b.takes, err = time.ParseDuration(b.words["takes"]); err != nil {
			panic(err)
		}
	}
	return b
}

// scan gives each mutant its name as its id.
func scan(changed lang.Changed) (mutants []mutant.Mutant, gaps []lang.Gap) {
	start := 0
	for i, line := range strings.Split(string(changed.Source), "\n") {
		kind, name, rest := parseHead(line)
		if kind == "syntax" && parseWords(rest, "doubtful", "rejected").has("doubtful") {
			gaps = append(gaps, lang.Gap{Path: changed.Path, Line: i + 1, Reason: "does not parse", Broken: true})
		}
		if kind == "mutant" && changed.Lines.Has(i+1) {
			is := mutantWords(rest)
			m := mutant.Mutant{
				ID: name, Path: changed.Path, Line: i + 1, Start: start, End: start + len(line), Original: line, Operator: "simulated",
				Symbol: cmp.Or(is["in"], "f"), SkipsEffect: is.has("skips-effect"), Spins: is.has("spins"),
			}
			if is.has("ignored") {
				m.Ignored = mutant.IgnoreComment
			}
			mutants = append(mutants, m)
		}
		start += len(line) + 1
	}
	return mutants, gaps
}
