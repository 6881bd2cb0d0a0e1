package replay

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/python/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Remember has scenes written with their literals as they were typed, wherever a probe has not changed them.
func (t *Theatre) Remember(seed *value.Value) { t.seeds.Store(seed.Text, seed) }

// NeedsDatabase has a call written as a test that may use Django's database.
func (t *Theatre) NeedsDatabase(call *value.Value) { t.onDatabase.Store(call.String(), true) }

// Code implements lang.Writer.
func (t *Theatre) Code(v *value.Value) string {
	if s := t.sceneOf(v); s != nil {
		return t.newModule(s.file).replicaOf(s, v).describe()
	}
	return t.newModule(nil).code(v)
}

// Subject implements lang.Writer.
func (t *Theatre) Subject(probe *value.Value, c value.Check) string {
	m := t.newModule(nil)
	if s := t.sceneOf(probe); s != nil {
		m = t.newModule(s.file)
		_, root, _ := m.replicaOf(s, probe).pointOf(c.Root)
		return strings.Join(strings.Fields(m.subject(root, c.Root, c.Path)), " ")
	}
	before, root := m.leadUp(lang.Case{Probe: probe, Checks: []value.Check{c}}, replaying.Names{})
	if c.Root.Key == printed {
		root = "the output of " + root
	}
	return strings.TrimPrefix("after "+strings.Join(before, "; ")+", "+m.subject(root, c.Root, c.Path), "after , ")
}

// Write implements lang.Writer.
func (t *Theatre) Write(drafts []lang.Draft) (files []lang.TestFile) {
	modules, names := map[string]*module{}, map[string]map[int]string{}
	for i, d := range drafts {
		c := d.Cases[0]
		s, place := t.sceneOf(c.Probe), t.placeFor(d.Source)
		if s != nil {
			place = s.file.path
		} else if c.Probe.Is(value.Scene) || isStatement(c.Probe) && c.Checks[0].Root.Key == value.Result && !c.Checks[0].Root.IsError() {
			continue
		}
		if modules[place] == nil {
			modules[place], names[place] = t.newModule(t.read(place)), map[int]string{}
		}
		if name, written := modules[place].add(d, s); written {
			names[place][i] = name
		}
	}
	taken := replaying.Names{}
	for _, place := range slices.Sorted(maps.Keys(modules)) {
		m, used := modules[place], usage{}
		for _, methods := range m.methods {
			used.addCode(mutate.ParseAll([]byte("class C:\n" + strings.Join(methods, "\n"))))
		}
		used.addCode(mutate.ParseAll([]byte(strings.Join(m.functions, "\n"))))
		if start, end := gapsFile(place); len(names[place]) > 0 {
			files = append(files, lang.TestFile{Target: replaying.NewPath(t.project.Snapshot, taken, start, end), Content: []byte(m.text(used)), Names: names[place]})
		}
	}
	return files
}

// add writes one test, under a name of its own.
func (m *module) add(d lang.Draft, s *scene) (name string, written bool) {
	const longest = 70
	name = "test_" + replaying.Snake(d.Title)
	for len(name) > longest && strings.Count(name, "_") > 2 {
		name = name[:strings.LastIndex(name, "_")]
	}
	for _, dangling := range []string{"_is", "_and", "_when"} {
		name = strings.TrimSuffix(name, dangling)
	}
	name = m.names.Take(name, "_")
	switch c := d.Cases[0]; {
	case !c.Probe.Is(value.Scene):
		m.addCalls(name, d)
	default:
		text, ok := m.replicaOf(s, c.Probe).test(name, c)
		if class := s.class(); !ok {
			return "", false
		} else if class != nil {
			m.methods[class] = append(m.methods[class], text)
		} else {
			m.functions = append(m.functions, text)
		}
	}
	return name, true
}

// placeFor returns the test file that the tests of a source file belong beside. It need not exist.
func (t *Theatre) placeFor(source string) string {
	near := slices.Collect(maps.Keys(t.staged))
	slices.Sort(near)
	for _, file := range slices.Concat(near, t.testFiles) {
		if t.habits.TestFileFor(file, source) {
			return file
		}
	}
	stem := strings.TrimSuffix(path.Base(source), ".py")
	if stem == "__init__" {
		stem = path.Base(path.Dir(source))
	}
	stem = cmp.Or(strings.Trim(stem, "_."), "package")
	for _, file := range slices.Concat(near, t.testFiles) {
		if name := path.Base(file); strings.HasSuffix(name, "_test.py") {
			return path.Join(path.Dir(file), stem+"_test.py")
		} else if strings.HasPrefix(name, "test") {
			return path.Join(path.Dir(file), "test_"+stem+".py")
		}
	}
	return path.Join(path.Dir(source), "test_"+stem+".py")
}

// gapsFile gives the start and the end of a name beside a test file's, which the same pattern matches.
func gapsFile(beside string) (start, end string) {
	for _, end := range []string{"_test.py", "_tests.py"} {
		if start, found := strings.CutSuffix(beside, end); found {
			return start + "_gaps", end
		}
	}
	if path.Base(beside) == "tests.py" {
		beside = path.Join(path.Dir(beside), "test.py")
	}
	return strings.TrimSuffix(beside, ".py") + "_gaps", ".py"
}

// isOwn reports whether a top-level module is the project's.
func (t *Theatre) isOwn(module string) bool {
	return slices.ContainsFunc([]string{".", "src"}, func(folder string) bool {
		return t.project.Snapshot.HasAny(path.Join(t.project.Root, folder), module, module+".py")
	})
}
