// Package write turns probes into JavaScript or TypeScript: for the shim to run, for a person to read, and as test files.
package write

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/scene"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Knowledge is what has been learned of the code by reading and running it.
type Knowledge interface {
	// Scenes reads a test file.
	Scenes(file string) *scene.File
	// ModelFor returns the test file that the tests of a source file are to stand beside, or "".
	ModelFor(source string) string
	// Class finds a class that is exported.
	Class(name string) (outline.Symbol, bool)
	// Param returns the parameter that takes an item of a call, and whether the compiler would accept the item.
	Param(call *value.Value, item int) (p value.Param, fits bool)
	// Promises reports whether a callee has returned a promise, and whether it has also thrown without one.
	Promises(callee string) (promises, throws bool)
	// MakesObject reports whether a call is declared to give an instance of one class.
	MakesObject(call *value.Value) bool
}

// Writer implements lang.Writer.
type Writer struct {
	project *outline.Project
	known   Knowledge
	// tests are the test files to learn from, the best first.
	tests []string
}

// New makes a writer.
func New(project *outline.Project, known Knowledge, tests []string) *Writer {
	return &Writer{project, known, tests}
}

var quotedText = lazy.Regexp(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)

func (w *Writer) coder(quote rune, name func(outline.Symbol) string) coder {
	return coder{quote: quote, name: name, argument: asItIs, settle: func(callee string, call doc) doc {
		if promises, throws := w.known.Promises(callee); promises {
			return join(doc{{text: "await ", mayThrow: throws}}, call)
		}
		return call
	}}
}

func (w *Writer) plain() checker {
	return checker{coder: w.coder('"', w.nameOf), class: func(name string) string { return name }, helper: func(string) {}}
}

// Code implements lang.Writer.
func (w *Writer) Code(v *value.Value) string {
	if v.Is(value.Scene) {
		return w.sceneCode(v)
	}
	holder := &value.Value{Kind: value.List, Items: []*value.Value{v}}
	layout := replaying.Lay(lang.Case{Probe: holder}, replaying.Names{}, variableFor)
	return w.oneLine(layout.Steps, w.plain().code(layout.Call.Items[0]))
}

// Subject implements lang.Writer.
func (w *Writer) Subject(probe *value.Value, check value.Check) string {
	c := w.plain()
	if probe.Is(value.Scene) {
		return strings.Join(strings.Fields(c.follow(w.sceneRoot(probe, check), check).code.String()), " ")
	}
	steps, roots := w.lay(c.coder, lang.Case{Probe: probe, Checks: []value.Check{check}}, replaying.Names{})
	s := c.follow(roots[0], check)
	if len(s.rest) > 0 && s.value.Is(value.Raised) {
		return w.oneLine(steps, join(text("the "+s.value.Items[s.rest[0]].Key[1:]+" of what "), s.code, text(" throws")))
	}
	return w.oneLine(steps, s.code)
}

func (w *Writer) oneLine(steps []replaying.Step, last doc) string {
	var parts []string
	for _, step := range steps {
		parts = append(parts, strings.TrimPrefix(statement(w.plain().coder, step).String(), "const "))
	}
	return strings.Join(append(parts, strings.Join(strings.Split(last.String(), "\n"), " ")), "; ")
}

// Write implements lang.Writer. Calls go into a file for each source file, and scenes into a copy of their own file.
func (w *Writer) Write(drafts []lang.Draft) (files []lang.TestFile) {
	type home struct {
		file    string
		isScene bool
	}
	var homes []home
	dwellers, taken := map[home][]int{}, replaying.Names{}
	for i, d := range drafts {
		h := home{d.Source, false}
		if probe := d.Cases[0].Probe; probe.Is(value.Scene) {
			h = home{scene.Of(probe.Text), true}
		}
		if dwellers[h] = append(dwellers[h], i); !slices.Contains(homes, h) {
			homes = append(homes, h)
		}
	}
	for _, h := range homes {
		file := lang.TestFile{Names: w.titles(drafts, dwellers[h])}
		if h.isScene {
			file.Target = w.pathBeside(h.file, path.Dir(h.file), stemOf(h.file), taken)
			w.writeScenes(&file, w.known.Scenes(h.file), drafts)
		} else if model := w.known.ModelFor(h.file); model != "" {
			file.Target = w.pathBeside(model, w.folderFor(h.file, model), stemOf(h.file), taken)
			w.writeCalls(&file, w.project.Module(model), drafts)
		}
		if len(file.Names) > 0 && file.Content != nil {
			files = append(files, file)
		}
	}
	return files
}

// titles makes them differ.
func (w *Writer) titles(drafts []lang.Draft, chosen []int) map[int]string {
	plain, titles := map[int]string{}, map[int]string{}
	for _, i := range chosen {
		plain[i] = strings.NewReplacer(" raises ", " throws ", "%", "", "$", "").Replace(drafts[i].Title)
		probe := drafts[i].Cases[0].Probe
		if symbol, ok := outline.ParseSymbol(Origin(probe).Text); ok && strings.HasPrefix(plain[i], outline.Default+" ") {
			plain[i] = w.nameOf(symbol) + plain[i][len(outline.Default):]
		} else if probe.Is(value.Scene) {
			plain[i] = w.sceneTitle(probe, plain[i])
		}
		plain[i] = withMessage(plain[i], drafts[i].Cases[0].Checks[0])
	}
	count := map[string]int{}
	for _, i := range chosen {
		if titles[i] = plain[i]; slices.ContainsFunc(chosen, func(other int) bool { return other != i && plain[other] == plain[i] }) {
			count[plain[i]]++
			titles[i] = fmt.Sprintf("%s (%d)", plain[i], count[plain[i]])
		}
	}
	return titles
}

// withMessage names a plain Error by what it says.
func withMessage(title string, check value.Check) string {
	const longest = 60
	message, _, _ := strings.Cut(cmp.Or(check.Part, check.Want().Text), "\n")
	if message = strings.Trim(message, " -.:"); !check.Want().Is(value.Raised) || message == "" || len(message) > longest {
		return title
	}
	return strings.Replace(title, " throws Error", ` throws "`+message+`"`, 1)
}

var testEnding = lazy.Regexp(`([._-](test|spec))?\.[a-z]+$`)

func stemOf(file string) string {
	stem := testEnding.ReplaceAllString(path.Base(file), "")
	if folder := path.Base(path.Dir(file)); stem == "index" && !slices.Contains([]string{".", "src", "lib", "test", "tests"}, folder) {
		return folder
	}
	return stem
}

// folderFor is that of the source, if the model stands beside the code that it tests.
func (w *Writer) folderFor(source, model string) string {
	own := w.project.Locate(model, "./"+testEnding.ReplaceAllString(path.Base(model), ""))
	if own != "" && own != model && w.project.PackageOf(source) == w.project.PackageOf(model) && strings.HasPrefix(source, path.Dir(model)+"/") {
		return path.Dir(source)
	}
	return path.Dir(model)
}

var testPrefix = lazy.Regexp(`^test[._-]`)
var qualifier = lazy.Regexp(`\.(unit|int|integration|e2e|dom|browser|node|server|client)$`)

// pathBeside keeps those parts of the model's name that a runner's patterns may ask for.
func (w *Writer) pathBeside(model, folder, stem string, taken replaying.Names) string {
	ending := qualifier.FindString(stemOf(model)) + testEnding.FindString(model)
	if prefix := testPrefix.FindString(path.Base(model)); !strings.HasPrefix(stem, prefix) {
		stem = prefix + stem
	}
	return replaying.NewPath(w.project.Snapshot, taken, path.Join(folder, qualifier.ReplaceAllString(stem, "")+".gaps"), ending)
}
