// Package replay is the side of Python's prober that works on text: it puts hooks into existing tests, so that they can
// run as scenes, and writes probes as new tests.
package replay

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/python/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

type node = syntax.Node

// Layout is what has to be known of where a project keeps its tests.
type Layout interface {
	IsTest(path string) bool
	TestFileFor(test, source string) bool
}

// Habits is how a project tests.
type Habits struct {
	Layout
	Django bool
	// Unittest is set if the runner knows only unittest's classes.
	Unittest bool
}

// Theatre has the tests that are to run as scenes. It implements lang.Writer.
type Theatre struct {
	project lang.Project
	habits  Habits
	tests   []lang.Test
	// files has each test file that has been read, or nil for one that cannot be used.
	files map[string]*testFile
	// staged has the scenes of each file that has any.
	staged    map[string][]*scene
	testFiles []string
	// seeds has each scene as it was recorded, by its text, and onDatabase the JSON of each call that used Django's database.
	seeds, onDatabase sync.Map
}

// testFile is an existing file of tests.
type testFile struct {
	path string
	root *node
	// scenes has each test function by its name, after those of its classes and "::". It is nil for one that cannot be a scene.
	scenes map[string]*scene
	order  []string
}

const mostFiles, mostScenes, mostGuessed, mostRows = 5, 80, 25, 4

// NewTheatre chooses the scenes: the tests that are named, and in files that are only named those that mention the code.
func NewTheatre(project lang.Project, habits Habits, targets lang.Targets, tests []lang.Test) *Theatre {
	t := &Theatre{project: project, habits: habits, tests: tests, files: map[string]*testFile{}, staged: map[string][]*scene{}}
	for _, name := range project.Snapshot.Files {
		if path.Ext(name) == ".py" && change.Within(name, project.Root) && habits.IsTest(name) {
			t.testFiles = append(t.testFiles, name)
		}
	}
	count := 0
	for _, test := range tests {
		if t.staged[test.File] == nil && len(t.staged) == mostFiles || count > mostScenes || t.read(test.File) == nil {
			continue
		}
		file := t.read(test.File)
		chosen := []*scene{file.scenes[functionOf(test.Key)]}
		if test.Key == "" {
			chosen = file.mentioning(targets)
		}
		for _, s := range chosen {
			if s != nil && !slices.Contains(t.staged[file.path], s) {
				t.staged[file.path], count = append(t.staged[file.path], s), count+1
			}
		}
		// A file is collected even with no scene, since its calls are still recorded.
		t.staged[file.path] = append([]*scene{}, t.staged[file.path]...)
	}
	return t
}

func (t *Theatre) read(name string) *testFile {
	if file, known := t.files[name]; known {
		return file
	}
	t.files[name] = nil
	source, err := t.project.Snapshot.Read(name)
	if err != nil || path.Ext(name) != ".py" || !utf8.Valid(source) {
		return nil
	}
	source = bytes.ReplaceAll(bytes.TrimPrefix(source, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	file := &testFile{path: name, root: mutate.ParseAll(source), scenes: map[string]*scene{}}
	file.findScenes(file.root, "")
	t.files[name] = file
	return file
}

// definition returns the function or class that a statement defines, or the statement.
func definition(statement *node) *node {
	if statement.Is("decorated_definition") {
		return statement.Child("definition")
	}
	return statement
}

func isTestFunction(n *node) bool {
	return n.Is("function_definition") && strings.HasPrefix(n.Child("name").Text(), "test")
}

func (f *testFile) findScenes(block *node, prefix string) {
	for _, statement := range block.Operands() {
		switch n := definition(statement); {
		case isTestFunction(n):
			name := prefix + n.Child("name").Text()
			f.scenes[name], f.order = newScene(f, n), append(f.order, name)
		case n.Is("class_definition") && prefix == "" && n.Child("body") != nil:
			f.findScenes(n.Child("body"), n.Child("name").Text()+"::")
		}
	}
}

// mentioning picks the tests that name the code around the mutants, or failing those the first ones.
func (f *testFile) mentioning(targets lang.Targets) (chosen []*scene) {
	words := map[string]bool{}
	for _, target := range targets {
		for _, m := range target.Mutants {
			for word := range strings.SplitSeq(m.Symbol, ".") {
				words[strings.Trim(word, "_")] = len(word) > 2 && !strings.HasSuffix(word, "__")
			}
		}
	}
	var others []*scene
	for _, name := range f.order {
		if s := f.scenes[name]; s != nil && slices.ContainsFunc(slices.Collect(maps.Keys(words)), func(word string) bool {
			return words[word] && strings.Contains(s.function.Text(), word)
		}) {
			chosen = append(chosen, s)
		} else if s != nil {
			others = append(others, s)
		}
	}
	chosen = append(chosen, others...)
	return chosen[:min(len(chosen), mostGuessed)]
}

var rowOfTest = lazy.Regexp(`#\d+$`)

// functionOf turns the key of a test into the name of its scene.
func functionOf(key string) string {
	_, name, _ := strings.Cut(rowOfTest.ReplaceAllString(key, ""), "::")
	return name
}

// Staged returns the files to collect, with the hooks in.
func (t *Theatre) Staged() lang.Sources {
	sources := lang.Sources{}
	for name, scenes := range t.staged {
		root := t.files[name].root
		sources[name] = []byte(string(root.Source[:root.Start]) + rewrite(root, func(n *node) (string, bool) {
			if at := slices.IndexFunc(scenes, func(s *scene) bool { return s.function.Child("body") == n }); at >= 0 {
				return scenes[at].withHooks(), true
			}
			return "", false
		}) + "\n")
	}
	if len(sources) > 0 {
		first := slices.Min(slices.Collect(maps.Keys(sources)))
		sources[first] = append(sources[first], t.habits.hostOfCalls()...)
	}
	return sources
}

// TestFiles lists all of the project's tests and their helpers.
func (t *Theatre) TestFiles() []string { return t.testFiles }

// Cast picks from the collected tests those to record, in order: the ones that were named, and some rows of the other scenes.
func (t *Theatre) Cast(collected []lang.Test) (cast []lang.Test) {
	byKey := map[string]lang.Test{}
	for _, test := range collected {
		byKey[test.Key] = test
	}
	rows := map[*scene]int{}
	for i, test := range slices.Concat(t.tests, collected) {
		test, waiting := byKey[test.Key]
		if file := t.files[test.File]; waiting && file != nil {
			s := file.scenes[functionOf(test.Key)]
			if rows[s]++; i < len(t.tests) || slices.Contains(t.staged[test.File], s) && rows[s] <= mostRows {
				cast = append(cast, test)
				delete(byKey, test.Key)
			}
		}
	}
	return cast
}

// sceneOf returns nil for a probe that is no scene.
func (t *Theatre) sceneOf(probe *value.Value) *scene {
	name, key, _ := strings.Cut(probe.Text, sceneSeparator)
	if file := t.files[name]; file != nil && probe.Is(value.Scene) {
		return file.scenes[functionOf(key)]
	}
	return nil
}

// rewrite returns a node's text, with what special gives in the place of the nodes that it takes.
func rewrite(n *node, special func(*node) (string, bool)) string {
	if text, taken := special(n); taken {
		return text
	}
	return rewriteInside(n, special)
}

func rewriteInside(n *node, special func(*node) (string, bool)) string {
	var text strings.Builder
	at := n.Start
	for _, child := range n.Children {
		text.Write(n.Source[at:max(at, child.Start)])
		text.WriteString(rewrite(child, special))
		at = child.End
	}
	text.Write(n.Source[at:max(at, n.End)])
	return text.String()
}
