package write

import (
	"maps"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/scene"
	"github.com/diffcatch/diffcatch/internal/value"
)

func (w *Writer) sceneOf(probe *value.Value) *scene.Scene {
	if s := w.known.Scenes(scene.Of(probe.Text)).Scene(probe.Text); s.Fits(probe) {
		return s
	}
	return nil
}

// varied rewrites the literals that a probe has changed.
func varied(c coder, s *scene.Scene, probe *value.Value) outline.Rewriter {
	return s.With(func(item int) string {
		if value.Equal(probe.Items[item], outline.Literal(s.Literals[item])) {
			return ""
		}
		return c.code(probe.Items[item]).String()
	})
}

// changes lists the literals that a probe has changed, each with the one that it replaces.
func (w *Writer) changes(s *scene.Scene, probe *value.Value) (now, before []string) {
	for i, literal := range s.Literals {
		if was := outline.Literal(literal); !value.Equal(was, probe.Items[i]) {
			now, before = append(now, w.Code(probe.Items[i])), append(before, w.Code(was))
		}
	}
	return now, before
}

func (w *Writer) sceneCode(probe *value.Value) string {
	s := w.sceneOf(probe)
	if s == nil {
		return probe.Text
	}
	code, joint := "the test "+w.Code(outline.Text(s.Title)), " with "
	now, before := w.changes(s, probe)
	for i := range now {
		code, joint = code+joint+now[i]+" for "+before[i], " and "
	}
	return code
}

// sceneTitle adds the new literals to a title. Where there are none, the test's own title still holds.
func (w *Writer) sceneTitle(probe *value.Value, title string) string {
	const longest = 40
	s := w.sceneOf(probe)
	if s == nil {
		return title
	}
	now, _ := w.changes(s, probe)
	if with := strings.Join(now, " and "); len(now) == 0 {
		return s.Title + ": " + title
	} else if len(with) <= longest && !strings.Contains(title, " with ") {
		return title + " with " + with
	}
	return title
}

func stepOf(s *scene.Scene, check value.Check) int {
	return slices.IndexFunc(s.Steps, func(step *scene.Step) bool { return step.Key() == check.Root.Key })
}

func (w *Writer) sceneRoot(probe *value.Value, check value.Check) doc {
	if s := w.sceneOf(probe); s != nil && stepOf(s, check) >= 0 {
		return text(s.Steps[stepOf(s, check)].Expression(varied(w.plain().coder, s, probe)))
	}
	return text(check.Root.Key)
}

// writeScenes copies a test file with only the drafts' scenes in it, and what those need.
func (w *Writer) writeScenes(file *lang.TestFile, f *scene.File, drafts []lang.Draft) {
	h := readHabits(w.project.Snapshot, f.Module)
	c := checker{coder: w.coder(h.quote, w.nameOf), helper: func(string) {}, class: func(name string) string {
		return map[bool]string{true: name}[f.Imports[name].Specifier != "" || f.Values[name] != nil]
	}}
	if h.typed {
		c.mocks = map[bool]string{true: "vi", false: "jest"}[outline.Mentions(f.Root)["vi"]]
	}
	tests := map[*scene.Scene][]string{}
	for _, i := range slices.Sorted(maps.Keys(file.Names)) {
		one := drafts[i].Cases[0]
		var lines []doc
		s := w.sceneOf(one.Probe)
		if s != nil {
			lines = sceneLines(c, s, one, h.typed)
		}
		if lines == nil {
			delete(file.Names, i)
			continue
		}
		p := &printer{habits: h}
		p.block(text(s.Call.Child("function").Text()), c.quoted(file.Names[i]), "", lines, s.Call.Indentation())
		tests[s] = append(tests[s], strings.TrimSuffix(p.String(), "\n"))
	}
	source := f.Only(slices.Collect(maps.Keys(tests)), func(s *scene.Scene) string { return strings.TrimSpace(strings.Join(tests[s], "\n\n")) })
	file.Content = h.finish(scene.Prune(f.Path, source))
}

// sceneLines has the test's statements up to the last that is checked, without their assertions.
func sceneLines(c checker, s *scene.Scene, one lang.Case, typed bool) (lines []doc) {
	rewriter, left, written := varied(c.coder, s, one.Probe), len(one.Checks), true
	assert := func(root doc, step *scene.Step, at int) (found bool) {
		for _, check := range one.Checks {
			if stepOf(s, check) != at {
				continue
			}
			c.guarded = typed && check.Root.Key != "document.body"
			if step == nil {
				root = text(check.Root.Key)
			}
			assertions := c.assertions(root, check)
			if step != nil && (step.Need == scene.Action || step.Need == scene.Throw) && !check.Root.Is(value.Raised) {
				assertions = []doc{throwing(root, "not.toThrow")}
			}
			lines, left, found, written = append(lines, assertions...), left-1, true, written && assertions != nil
		}
		return found
	}
	for i, step := range s.Steps {
		switch {
		case left == 0 || !s.Runs(step, one.Probe):
		case step.Need == scene.Fixed:
			lines = append(lines, doc{{text: rewriter.Text(step.Statement), whole: true}})
		case step.Subject == nil || assert(text(step.Expression(rewriter)), step, i) || step.Need == scene.Nothing:
		case step.Need == scene.Throw:
			lines = append(lines, throwing(text(step.Expression(rewriter)), "toThrow"))
		default:
			lines = append(lines, text(step.Expression(rewriter)))
		}
	}
	if assert(nil, nil, -1); !written || left > 0 {
		return nil
	}
	return lines
}
