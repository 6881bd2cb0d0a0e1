// Package write turns the probes of one package into Go: as tests, and as short texts for a person.
package write

import (
	"cmp"
	"fmt"
	"go/format"
	"go/token"
	"go/types"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/catalog"
	"github.com/diffcatch/diffcatch/internal/lang/golang/scene"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Writer is not safe for concurrent use.
type Writer struct {
	*catalog.Catalog
	scenes   []*scene.Scene
	snapshot change.Snapshot
	// reserved has the names that a new variable must not hide.
	reserved replaying.Names
	// captureName is that of the helper which gathers output, in the file that is being written.
	captureName string
}

// New makes a writer for the probes of a catalog and of some scenes.
func New(snapshot change.Snapshot, c *catalog.Catalog, scenes []*scene.Scene) *Writer {
	w := &Writer{Catalog: c, scenes: scenes, snapshot: snapshot, reserved: replaying.Names{}}
	names := slices.Concat(strings.Fields("t tt got want err assert require bytes context errors http httptest io math os reflect slices strings time url"),
		c.Own.Scope().Names(), c.External.Scope().Names(), types.Universe.Names(), []string{c.Name})
	for _, imported := range slices.Concat(c.Own.Imports(), c.External.Imports()) {
		names = append(names, imported.Name())
	}
	for keyword := token.BREAK; keyword.IsKeyword(); keyword++ {
		names = append(names, keyword.String())
	}
	for _, name := range names {
		w.reserved[name] = true
	}
	return w
}

// SceneOf returns nil for a probe that is of no scene here.
func (w *Writer) SceneOf(probe *value.Value) *scene.Scene {
	name, _, _ := strings.Cut(probe.Text, "#")
	if at := slices.IndexFunc(w.scenes, func(s *scene.Scene) bool { return s.Name == name }); at >= 0 && w.scenes[at].Fits(probe) {
		return w.scenes[at]
	}
	return nil
}

func (w *Writer) testsImport(importPath string) bool {
	return slices.ContainsFunc(slices.Concat(w.Own.Imports(), w.External.Imports()), func(p *types.Package) bool { return p.Path() == importPath })
}

func (w *Writer) forPeople() *page {
	p := w.newPage(w.NewScope(false))
	p.forPeople = true
	return p
}

var breaks = lazy.Regexp(`\s*\n\s*`)

// Code implements part of lang.Writer.
func (w *Writer) Code(v *value.Value) string {
	p := w.forPeople()
	if s := w.SceneOf(v); v.Is(value.Scene) && s != nil {
		changes := s.Changes(v, func(v *value.Value) string { return p.expression(v, place{}) })
		return strings.TrimSuffix(s.Test.Object.Name()+" with "+strings.Join(changes, " and "), " with ")
	}
	holder := p.lay(lang.Case{Probe: &value.Value{Kind: value.List, Items: []*value.Value{v}}})
	return p.line(p.expression(holder.Items[0], place{}))
}

func (p *page) line(last string) string {
	return breaks.ReplaceAllString(strings.Join(append(p.lines, last), "; "), " ")
}

// Subject implements part of lang.Writer.
func (w *Writer) Subject(probe *value.Value, check value.Check) string {
	p := w.forPeople()
	if probe.Is(value.Scene) {
		e, _ := p.excerpt(probe, check.Root.Key)
		if len(check.Path) > 0 {
			e.Origin = e.Subject
		}
		return p.line(p.follow(subject{e.Origin, "", e.Type}, check.Root, check.Path).code)
	}
	made, effect := p.prepare(probe, check)
	if check, ok := onEffect(check); ok {
		p.say("%s", made.text)
		return p.line(p.follow(effect, check.Root, check.Path).code)
	}
	index, at, rest := resultOf(made, check)
	if len(check.Path) == 0 || index >= made.Results().Len() {
		return p.line(made.text)
	} else if at != check.Root {
		made.text = fmt.Sprintf("result %d of %s", index+1, made.text)
	}
	return p.line(p.follow(subject{made.text, "", made.Results().At(index).Type()}, at, rest).code)
}

// sheet is a file that is being filled.
type sheet struct {
	source  string
	outside bool
	// constraint is the //go:build line that it needs.
	constraint string
}

// Write implements part of lang.Writer, for drafts by their index.
func (w *Writer) Write(drafts map[int]lang.Draft) (files []lang.TestFile) {
	names, sheets, order := w.testNames(drafts), map[sheet][]int{}, []sheet{}
	for _, index := range slices.Sorted(maps.Keys(drafts)) {
		d := drafts[index]
		habit := w.habitIsOutside(d)
		for _, outside := range []bool{habit, !habit} {
			if scope := w.NewScope(outside); scope.Try(func() { w.newPage(scope).body(d.Cases) }) {
				s := sheet{d.Source, outside, w.constraintFor(d)}
				if sheets[s] = append(sheets[s], index); len(sheets[s]) == 1 {
					order = append(order, s)
				}
				break
			}
		}
	}
	paths, helpers := replaying.Names{}, maps.Clone(w.reserved)
	for _, s := range order {
		w.captureName = helpers.Take("capture"+replaying.Camel(strings.TrimSuffix(path.Base(s.source), ".go"))+"Output", "")
		content, kept := w.fill(s, sheets[s], drafts, names)
		if len(kept) == 0 {
			continue
		}
		file := lang.TestFile{Target: w.pathFor(s, paths), Content: content, Names: map[int]string{}}
		for _, index := range kept {
			file.Names[index] = names[index]
		}
		files = append(files, file)
	}
	return files
}

// fill leaves out the drafts that would keep the others from compiling.
func (w *Writer) fill(s sheet, indexes []int, drafts map[int]lang.Draft, names map[int]string) (content []byte, kept []int) {
	if len(indexes) == 0 {
		return nil, nil
	}
	scope, text := w.NewScope(s.outside), ""
	for _, index := range indexes {
		text += fmt.Sprintf("\nfunc %s(t *%s) {\n%s\n}\n", names[index], scope.Named("testing.T"), w.newPage(scope).body(drafts[index].Cases))
	}
	if strings.Contains(text, w.captureName+"(") {
		text += captureHelper(scope, w.captureName)
	}
	content, err := format.Source([]byte(s.constraint + scope.Head() + text))
	if err == nil && len(w.Faults(content)) == 0 {
		return content, indexes
	} else if len(indexes) == 1 {
		return nil, nil
	}
	for half := range slices.Chunk(indexes, (len(indexes)+1)/2) {
		_, good := w.fill(s, half, drafts, names)
		kept = append(kept, good...)
	}
	if len(kept) == len(indexes) {
		return nil, nil
	}
	return w.fill(s, kept, drafts, names)
}

// testNames sees that no name holds another.
func (w *Writer) testNames(drafts map[int]lang.Draft) map[int]string {
	names, taken := map[int]string{}, maps.Clone(w.reserved)
	indexes := slices.Sorted(maps.Keys(drafts))
	for _, index := range indexes {
		name := "Test"
		for word := range strings.FieldsFuncSeq(drafts[index].Title, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			name += strings.ToUpper(word[:1]) + word[1:]
		}
		names[index] = taken.Take(name, "_")
	}
	for changed := true; changed; {
		changed = false
		for _, index := range indexes {
			if slices.ContainsFunc(indexes, func(other int) bool { return other != index && strings.Contains(names[other], names[index]) }) {
				names[index], changed = taken.Take(names[index]+"_1", "_"), true
			}
		}
	}
	return names
}

// habitIsOutside goes by the scene's own file, by the source's test file, or by most of the package's tests.
func (w *Writer) habitIsOutside(d lang.Draft) bool {
	if s := w.SceneOf(d.Cases[0].Probe); s != nil {
		return s.Test.File.External
	}
	for _, f := range w.Files {
		if f.Path == strings.TrimSuffix(d.Source, ".go")+"_test.go" {
			return f.External
		}
	}
	return len(w.XTestGoFiles) > len(w.TestGoFiles)
}

var constraintLine = lazy.Regexp(`(?m)^//go:build (.*?)\r?$`)

func (w *Writer) constraintFor(d lang.Draft) string {
	var terms []string
	s := w.SceneOf(d.Cases[0].Probe)
	for _, f := range w.Files {
		if found := constraintLine.FindSubmatch(f.Source[:f.Offset(f.Package)]); found != nil && (f.Path == d.Source || s != nil && s.Test.File == f) {
			terms = append(terms, "("+string(found[1])+")")
		}
	}
	if terms = slices.Compact(terms); len(terms) == 0 {
		return ""
	}
	return "//go:build " + strings.Join(terms, " && ") + "\n\n"
}

// pathFor keeps a name's ending for a system, such as _linux, at the end.
func (w *Writer) pathFor(s sheet, taken replaying.Names) string {
	name, end := strings.TrimSuffix(path.Base(s.source), ".go"), "_test.go"
	for _, system := range []string{w.Module.GOARCH, runtime.GOOS} {
		if shorter, ok := strings.CutSuffix(name, "_"+system); ok {
			name, end = shorter, "_"+system+end
		}
	}
	return replaying.NewPath(w.snapshot, taken, path.Join(path.Dir(w.Files[0].Path), cmp.Or(name, w.Name)+"_gaps"), end)
}
