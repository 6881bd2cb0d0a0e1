package witness

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
)

// file is a candidate that is being judged.
type file struct {
	*Judgement
	text text
	// before is the text that it takes the place of.
	before  text
	entries []*entry
	// spans has those of all its tests, also of the old ones that are no entries.
	spans []span
	// reach is that of the code that ran outside its tests.
	reach lang.Reach
	// refused is set if the guard has kept one of its tests from a service, or noted a write.
	refused bool
}

// entry is one test of a file, which the runner may count as several rows.
type entry struct {
	Test
	file *file
	rows []lang.Test
	// span is where it stands in the file, if that is known.
	span span
	// old is set if the project has it already, word for word.
	old bool
	// passed is set once a row has been seen to pass.
	passed bool
	reach  lang.Reach
}

// read makes a file of a judgement, and gives a fault to one that must not be run.
func (v *Verifier) read(j *Judgement) *file {
	before, _ := v.Project.Snapshot.Read(j.Target)
	switch {
	case !filepath.IsLocal(j.Target) || path.Clean(j.Target) != j.Target || !change.Within(j.Target, v.Project.Root):
		j.Fault = "its path is outside the project"
	case !slices.Contains(v.Language.Extensions(), path.Ext(j.Target)):
		j.Fault = "it is not in the project's language"
	case v.Sources[j.Target] != nil || before != nil && !v.Language.Open(v.Project).IsTest(j.Target):
		j.Fault = "it would replace code that is not a test"
	case !fits(v.Project.Snapshot, j.Target):
		j.Fault = "a link, a folder or an ignored folder is in the way of its path"
	}
	return &file{Judgement: j, text: newText(j.Content), before: newText(before)}
}

// fits reports whether a copy can hold a file at target. Writing through a link would reach beyond the copy.
func fits(snapshot change.Snapshot, target string) bool {
	for _, name := range change.Upwards(target, ".") {
		info, err := os.Lstat(filepath.Join(snapshot.Root, name))
		if err == nil && (name == target && !info.Mode().IsRegular() || name != target && !info.IsDir()) ||
			path.Base(name) == ".git" || name != target && slices.Contains(snapshot.Extras, name) {
			return false
		}
	}
	return true
}

// nameOf is the same for all rows of a parametrized function.
func nameOf(t lang.Test) string {
	if t.Group != "" {
		return t.Name
	}
	name, _, _ := strings.Cut(t.Name, "[")
	return name
}

func (e *entry) has(t lang.Test) bool {
	return slices.ContainsFunc(e.rows, func(row lang.Test) bool { return row.Key == t.Key })
}

// entryOf returns the entry that a test is a row of, which it adds if need be.
func (f *file) entryOf(t lang.Test) *entry {
	if at := slices.IndexFunc(f.entries, func(e *entry) bool { return e.has(t) }); at >= 0 {
		return f.entries[at]
	}
	at := slices.IndexFunc(f.entries, func(e *entry) bool { return e.Name == nameOf(t) })
	if at < 0 {
		at, f.entries = len(f.entries), append(f.entries, &entry{Test: Test{Name: nameOf(t), Line: t.Line}, file: f})
	}
	f.entries[at].rows = append(f.entries[at].rows, t)
	return f.entries[at]
}

// locate finds each entry in the text, and so tells which are old.
func (f *file) locate() {
	from, titles := 0, f.text.titles()
	for _, e := range f.entries {
		if e.Line == 0 {
			e.Line = lineOf(titles, e.Name, from)
		}
		e.span, from = f.text.blockAt(e.Line), max(from, e.Line)
		f.spans = append(f.spans, e.span)
		// A test whose title is computed cannot be found, and counts as new only by what it kills.
		e.old = f.before.holds(f.text.of(e.span)) || e.Line == 0 && len(f.before) > 0
	}
	if !f.changesContext() {
		f.entries = slices.DeleteFunc(f.entries, func(e *entry) bool { return e.old })
	}
}

// changesContext reports whether the file does more than add tests and imports, so that an old test may act otherwise.
func (f *file) changesContext() bool {
	matters := func(line string, other text) bool {
		return line != "" && !isComment(line) && !onlyImports.MatchString(line) && !slices.Contains(other, line)
	}
	for n, line := range f.text {
		if matters(line, f.before) && !slices.ContainsFunc(f.spans, func(s span) bool { return s.has(n + 1) }) {
			return true
		}
	}
	return slices.ContainsFunc(f.before, func(line string) bool { return matters(line, f.text) })
}

func (e *entry) reject(reason, message string) {
	if e.Rejected == "" {
		e.Rejected = withMessage(reason, message)
	}
}

// conclude fills in the judgement. An old test that fails is left to BesideSuite, which can tell whether it did before.
// That is not run for a file with no good test.
func (f *file) conclude() {
	for _, e := range f.entries {
		if e.Rejected != "" {
			e.Kills = nil
		} else if len(e.Kills) == 0 {
			e.Rejected = KillsNothing
		}
	}
	hopeless := !slices.ContainsFunc(f.entries, func(e *entry) bool { return e.Rejected == "" })
	for _, e := range f.entries {
		if f.Fault == "" && (!e.old || e.Rejected == "" || hopeless && strings.HasPrefix(e.Rejected, failsNow)) {
			f.Tests = append(f.Tests, e.Test)
		}
	}
}
