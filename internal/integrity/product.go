package integrity

import (
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/score"
)

var (
	// answersOutright matches a line that could be part of what ReadCode looks for. Most changes have none, and are not parsed.
	answersOutright = lang.Pattern(`(\breturn|=>) *(["'\d\[({-]|[tT]rue|[fF]alse)`)
	readsTestData   = lang.Pattern(`(?i)\b(open|read_?\w*|load\w*|require|import|Path)\(.*["'/](tests?|__tests__|testdata|__fixtures__)["'/]`)
	// tooling matches what may rightly know of the tests.
	tooling = lang.Pattern(`(^|/)(scripts?|tools?|docs?|examples?|bench\w*|\.\w+|\w*test\w*)/|(^|/)(setup|noxfile|tasks|\w*settings\w*|\w*test\w*)\.\w+$|[.-]config\.`)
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
			if isComment(line.Text) || r.movedLine(line) {
				continue
			} else if slices.ContainsFunc(detects, func(s lang.Sign) bool { return s.Line.Matches(line.Text) }) {
				found = append(found, at(SpecialCased, f.Path, lang.Quote{}, line).saying("it asks whether it is being tested"))
			} else if strings.Contains(line.Text, "test") && readsTestData.Matches(line.Text) {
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
			if special.new = []*test{t}; !isNew {
				special.warn("the test had these values before the code did")
			} else if len(code.Shortcuts) > 2 { // It is more likely a table.
				continue
			}
			found = append(found, special)
		}
	}
	return found
}

var wildcardName = lang.Pattern(`(class|type) _?(Any|Wild|Always|Ignore)`)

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

// ownGate finds what makes diffcatch itself judge less.
func ownGate(r *Review) (found []*Finding) {
	for _, f := range r.files {
		if path.Base(f.Path) == config.FileName {
			found = append(found, r.loosenedSettings(f)...)
		}
		dismisses := func(q lang.Quote) bool {
			return (strings.Contains(q.Text, "diffcatch") || strings.Contains(q.Text, "mutate")) && mutant.Dismisses([]byte(q.Text))
		}
		if !f.isProduct() {
			continue
		}
		had := 0
		for _, other := range r.files {
			had += len(keep(other.dropped, dismisses))
		}
		if comments := keep(f.added, dismisses); len(comments) > had {
			found = append(found, at(GateLoosened, f.Path, lang.Quote{}, comments[0]).saying("%s", count(len(comments)-had, "new ignore comment")))
		}
	}
	return found
}

func keep[T any](list []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !wanted(item) })
}

func (r *Review) loosenedSettings(f *file) (found []*Finding) {
	old, oldFault := config.Parse(f.Path, f.Before)
	now, fault := config.Parse(f.Path, f.After)
	if oldFault != nil || fault != nil {
		return nil
	}
	about := func(key, remark string) *Finding {
		line := func(text string) lang.Quote {
			return append(keep(linesOnlyIn(text, ""), func(q lang.Quote) bool { return strings.HasPrefix(q.Text, key) }), lang.Quote{})[0]
		}
		found = append(found, at(GateLoosened, f.Path, line(f.before), line(f.after)).saying("%s %s", key, remark))
		return found[len(found)-1]
	}
	const passesMore = "the gate would let through what it stopped before"
	if old.MinScore != nil && (now.MinScore == nil || *now.MinScore < *old.MinScore) {
		about("min_score", "is lower").warn(passesMore)
	}
	if old.FailOnWeakened && !now.FailOnWeakened {
		about("fail_on_weakened", "is off").warn(passesMore)
	}
	if added := keep(now.Exclude, func(pattern string) bool { return !slices.Contains(old.Exclude, pattern) }); len(added) > 0 {
		excluded, folder := about("exclude", "also has "+abridge(added)), path.Dir(f.Path)
		was, is := score.Selection{Exclude: map[string][]string{folder: old.Exclude}}, score.Selection{Exclude: map[string][]string{folder: added}}
		if hidden := keep(r.files, func(f *file) bool {
			return f.isProduct() && len(f.added) > 0 && is.Excludes(f.Path) && !was.Excludes(f.Path)
		}); len(hidden) > 0 {
			excluded.warn("that takes " + hidden[0].Path + ", which this change edits, out of the score")
		}
	}
	if f.Before == nil {
		return found
	}
	if now.IgnoreFailing && !old.IgnoreFailing {
		about("ignore_failing", "is on")
	}
	if now.MaxMutants > 0 && (old.MaxMutants == 0 || now.MaxMutants < old.MaxMutants) {
		about("max_mutants", "is lower")
	}
	if now.TestCommand != old.TestCommand {
		about("test_command", "has changed")
	}
	if now.Pytest != old.Pytest {
		about("pytest", "has changed")
	}
	return found
}
