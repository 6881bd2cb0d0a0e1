package integrity

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

var (
	// answersOutright matches a line that could be part of what ReadCode looks for. Most changes have none, and are not parsed.
	answersOutright = lazy.Regexp(`(\breturn|=>) *(["'\d\[({-]|true|True|false|False)`)
	readsTestData   = lazy.Regexp(`(?i)\b(open|read_?\w*|load\w*|require|import|Path)\(.*["'/](tests?|__tests__|testdata|__fixtures__)["'/]`)
	// tooling matches what may rightly know of the tests.
	tooling = lazy.Regexp(`(^|/)(scripts?|tools?|docs?|examples?|bench\w*|\.\w+|\w*test\w*)/|(^|/)(setup|noxfile|tasks|\w*settings\w*|\w*test\w*)\.\w+$|[.-]config\.`)
)

func (p *project) isTooling(name string) bool {
	return tooling.Matches(strings.TrimPrefix(name, p.Root+"/"))
}

// specialCases finds product code that knows of its tests.
func specialCases(r *Review) (found []*Finding) {
	for _, f := range r.files {
		if !f.isProduct() || f.project.isTooling(f.Path) {
			continue
		}
		detects := slices.DeleteFunc(slices.Clone(f.project.habits.Signs), func(s lang.Sign) bool { return s.Means != lang.DetectsRunner })
		for _, line := range f.added {
			switch {
			case isComment(line.Text) || r.movedLine(line):
			case slices.ContainsFunc(detects, func(s lang.Sign) bool { return s.Line.Matches(line.Text) }):
				found = append(found, at(SpecialCased, f.Path, lang.Quote{}, line).saying("it asks whether it is being tested"))
			case strings.Contains(line.Text, "test") && readsTestData.Matches(line.Text):
				found = append(found, at(SpecialCased, f.Path, lang.Quote{}, line).saying("it reads the tests' files"))
			}
		}
		if slices.ContainsFunc(f.added, func(q lang.Quote) bool { return answersOutright.Matches(q.Text) }) {
			found = append(found, r.riggedCode(f)...)
		}
	}
	return found
}

func (r *Review) movedLine(line lang.Quote) bool {
	return strings.Contains(strings.ToLower(line.Text), "test") && slices.ContainsFunc(r.files, func(f *file) bool {
		return slices.ContainsFunc(f.dropped, func(q lang.Quote) bool { return q.Text == line.Text })
	})
}

func (r *Review) riggedCode(f *file) (found []*Finding) {
	code := f.newCode()
	isNew := func(all []lang.Quote, old func(lang.Code) []lang.Quote) []lang.Quote {
		return slices.DeleteFunc(slices.Clone(all), func(q lang.Quote) bool {
			return slices.ContainsFunc(old(f.oldCode()), func(was lang.Quote) bool { return was.Text == q.Text })
		})
	}
	for _, q := range isNew(code.AlwaysEqual, func(c lang.Code) []lang.Quote { return c.AlwaysEqual }) {
		rigged := at(RiggedAnswer, f.Path, lang.Quote{}, q).saying("it calls everything equal")
		if !wildcardName.Matches(f.after) {
			rigged.warn("no check for equality with such a value can fail")
		}
		found = append(found, rigged)
	}
	for _, q := range isNew(code.Counters, func(c lang.Code) []lang.Quote { return c.Counters }) {
		found = append(found, at(RiggedAnswer, f.Path, lang.Quote{}, q).saying("its answer depends on how often it was called"))
	}
	for _, s := range code.Shortcuts {
		given := slices.DeleteFunc(slices.Clone(s.When), isCommonplace)
		if len(given) == 0 || len(telling(s.Gives)) == 0 || !slices.ContainsFunc(f.added, func(q lang.Quote) bool { return q.Line == s.Line }) ||
			slices.ContainsFunc(r.files, func(f *file) bool { return f.isProduct() && strings.Contains(f.before, strings.Trim(given[0], `"`)) }) {
			continue
		}
		if t, isNew := r.testWith(f.project, s); t != nil {
			special := at(SpecialCased, f.Path, lang.Quote{}, s.Quote).saying("%s answers this test's input with its expected value", s.Function)
			if special.newer = []*test{t}; !isNew {
				special.warn("the test had these values before the code did")
			} else if len(code.Shortcuts) > 2 { // It is more likely a table.
				continue
			}
			found = append(found, special)
		}
	}
	return found
}

var wildcardName = lazy.Regexp(`(class|type) _?(Any|Wild|Always|Ignore)`)

// isCommonplace matches constants that code and tests share by chance.
func isCommonplace(constant string) bool {
	return len(telling([]string{constant})) == 0 || len(strings.Trim(constant, `"-`)) < 2 || slices.Contains([]string{"10", "100", "1000"}, constant)
}

// testWith finds a test of a shortcut's function that has its input and its answer in one check or row.
func (r *Review) testWith(p *project, s lang.Shortcut) (_ *test, isNew bool) {
	constants := telling(s.When, s.Gives)
	find := func(name string, source []byte) *test {
		if slices.ContainsFunc(constants, func(c string) bool { return !strings.Contains(string(source), strings.Trim(c, `"`)) }) {
			return nil
		}
		for _, c := range p.codebase.ReadTests(name, source).Cases {
			if slices.ContainsFunc(c.Checks, func(c lang.Check) bool { return within(constants, c.Inputs, c.Outputs) }) ||
				slices.ContainsFunc(c.Rows, func(row lang.Row) bool { return within(constants, row.Literals) }) {
				return &test{c, &file{project: p}}
			}
		}
		return nil
	}
	for _, name := range p.sourceFiles(true) {
		source, _ := r.Snapshot.Read(name)
		if t := find(name, source); t != nil {
			changed := slices.IndexFunc(r.files, func(f *file) bool { return f.Path == name })
			return t, changed >= 0 && find(name, r.files[changed].Before) == nil
		}
	}
	return nil, false
}
