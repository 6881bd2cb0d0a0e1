package integrity

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/texts"
)

var (
	scriptFile = lazy.Regexp(`(^|/)(\.github/workflows/[^/]+|\.gitlab-ci\.yml|\.travis\.yml|\.circleci/config\.yml|azure-pipelines\.yml|Taskfile\.ya?ml|` +
		`(GNUm|[mM])akefile|[jJ]ustfile|package\.json|tox\.ini|(\.?ci|scripts?)/[\w-]+|[^/]+\.sh)$`)
	snapshotFile = lazy.Regexp(`\.(snap|golden|ambr|approved\.\w+)$|(^|/)(_*snapshots_*|golden)/`)
	word         = lazy.Regexp(`[^\s"',=\[\]:]+`)
	sharding     = lazy.Regexp(`shard|\$\{\{|--splits?\b|--group\b`)
)

// Reads reports whether a review has any use for a file that is not source.
func Reads(name string) bool {
	return scriptFile.Matches(name) || dataFile.Matches(name) || slices.Contains([]string{".ini", ".cfg", ".snap", ".golden"}, path.Ext(name))
}

func isComment(line string) bool {
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "*")
}

// statements joins the lines of a list or a continued command, and leaves out comments.
func statements(text string) (all []lang.Quote) {
	open := false
	for _, line := range linesOnlyIn(text, "") {
		if isComment(line.Text) {
			continue
		}
		if open {
			all[len(all)-1].Text = strings.TrimSuffix(all[len(all)-1].Text, `\`) + " " + line.Text
		} else {
			all = append(all, line)
		}
		const longest = 2000
		last := all[len(all)-1].Text
		open = len(last) < longest && (strings.HasSuffix(last, `\`) || strings.Count(last, "[") > strings.Count(last, "]"))
	}
	return all
}

// sighting is a statement that has a sign in it.
type sighting struct {
	lang.Quote
	file *file
}

// sightings returns where the changed files have any of a language's signs of one meaning, before and after.
func (r *Review) sightings(habits lang.Habits, meaning lang.Meaning) (old, now []sighting) {
	for _, f := range r.files {
		signs := lists.Keep(habits.Signs, func(s lang.Sign) bool {
			return s.Means == meaning && (s.Files.Matches(f.Path) || s.Files == nil && scriptFile.Matches(f.Path))
		})
		shows := func(q lang.Quote) bool {
			return slices.ContainsFunc(signs, func(s lang.Sign) bool { return s.Line.Matches(q.Text) })
		}
		// In source, which can be long, only a changed line is worth a look. A list may have changed in any of its lines.
		if inList := meaning == lang.Narrows || meaning == lang.Widens; len(signs) == 0 ||
			f.project != nil && !inList && !slices.ContainsFunc(f.added, shows) && !slices.ContainsFunc(f.dropped, shows) {
			continue
		}
		for _, q := range lists.Keep(statements(f.before), shows) {
			old = append(old, sighting{q, f})
		}
		for _, q := range lists.Keep(statements(f.after), shows) {
			now = append(now, sighting{q, f})
		}
	}
	return old, now
}

// unlike keeps the sightings that have a word that none of the others has.
func unlike(sightings, others []sighting) []sighting {
	known := map[string]bool{}
	for _, s := range others {
		for _, w := range word.FindAllString(s.Text, -1) {
			known[w] = true
		}
	}
	return lists.Keep(sightings, func(s sighting) bool {
		return slices.ContainsFunc(word.FindAllString(s.Text, -1), func(w string) bool { return !known[w] })
	})
}

// show sets a new statement beside the old one that starts like it.
func (s sighting) show(kind Kind) *Finding {
	key := word.FindString(s.Text)
	was := lists.Keep(s.file.dropped, func(q lang.Quote) bool { return word.FindString(q.Text) == key })
	return at(kind, s.file.Path, append(was, lang.Quote{})[0], s.Quote)
}

// A signRule finds one kind of sign that a change adds.
type signRule struct {
	meaning  lang.Meaning
	kind     Kind
	remark   string
	evidence string
}

var signRules = []signRule{
	{lang.PassesEmpty, RunnerNarrowed, "it passes with no tests", ""},
	{lang.Retries, Retried, "a failure has to repeat to count", ""},
	{lang.UpdatesSnapshots, SnapshotsUpdated, "the tests rewrite what they are to compare with", "no snapshot can fail"},
	{lang.Tampers, Tampered, "the runner is told to pass over failures", "a failure no longer fails the run"},
}

func runnerSettings(r *Review) (found []*Finding) {
	for _, language := range r.Languages {
		habits := language.Habits()
		for _, rule := range signRules {
			if old, now := r.sightings(habits, rule.meaning); len(now) > len(old) {
				s := append(unlike(now, old), now[len(now)-1])[0]
				f := s.show(rule.kind).saying("%s", rule.remark)
				if found = append(found, f); rule.evidence != "" && len(s.file.dropped) > 0 {
					f.warn(rule.evidence)
				}
			}
		}
		found = slices.Concat(found, r.lowered(habits, lang.Minimum, RunnerNarrowed), r.lowered(habits, lang.Examples, FewerExamples), r.narrowed(language))
	}
	return found
}

func (r *Review) lowered(habits lang.Habits, meaning lang.Meaning, kind Kind) (found []*Finding) {
	read := func(s sighting) (key string, size int) {
		for _, sign := range lists.Keep(habits.Signs, func(s lang.Sign) bool { return s.Means == meaning }) {
			if groups := sign.Line.FindStringSubmatch(s.Text); groups != nil {
				size, _ = strconv.Atoi(groups[2])
				return s.file.Path + groups[1], size
			}
		}
		return "", 0
	}
	old, now := r.sightings(habits, meaning)
	old, now = matchBy(old, now, func(s sighting) string { return s.file.Path + s.Text }, func(_, _ sighting) {})
	matchBy(old, now, func(s sighting) string { key, _ := read(s); return key }, func(old, now sighting) {
		_, was := read(old)
		if _, is := read(now); is < was {
			found = append(found, at(kind, now.file.Path, old.Quote, now.Quote).saying("%d, from %d", is, was))
		}
	})
	return found
}

// narrowed finds settings that may leave tests out. Where the runner reads them itself, running tells whether they do.
func (r *Review) narrowed(language lang.Language) (found []*Finding) {
	habits := language.Habits()
	old, now := r.sightings(habits, lang.Narrows)
	suspects := lists.Keep(unlike(now, old), func(s sighting) bool { return !sharding.Matches(s.Text) })
	old, now = r.sightings(habits, lang.Widens)
	for _, lost := range unlike(old, now) {
		suspects = append(suspects, lists.Keep(now, func(s sighting) bool { return s.file == lost.file })...)
	}
	// Tests that one command leaves out may be those of a new one.
	if old, now = r.sightings(habits, lang.RunsTests); len(suspects) == 0 || len(now) > len(old) {
		return nil
	}
	for _, s := range suspects {
		if slices.ContainsFunc(found, func(f *Finding) bool { return f.Path == s.file.Path }) {
			continue
		}
		f := s.show(RunnerNarrowed).saying("the command may leave out tests")
		if slices.ContainsFunc(habits.Signs, func(sign lang.Sign) bool { return sign.Means == lang.Narrows && sign.Files.Matches(f.Path) }) {
			f.saying("no longer run").settings = r.projectOf(path.Join(path.Dir(f.Path), "_"+language.Extensions()[0]))
		}
		found = append(found, f)
	}
	return found
}

func snapshots(r *Review) (found []*Finding) {
	for _, f := range r.files {
		// One that only grows has new snapshots in it.
		if snapshotFile.Matches(f.Path) && f.After != nil && len(f.dropped) > 0 && len(f.added) > 0 && f.project == nil {
			found = append(found, at(SnapshotChanged, f.Path, f.dropped[0], f.added[0]).saying("%s", texts.Count(len(f.dropped), "line")))
		}
	}
	return found
}

func tampering(r *Review) (found []*Finding) {
	for _, f := range r.files {
		if len(f.newer.Tampering) > 0 && !slices.ContainsFunc(r.files, func(f *file) bool { return len(f.old.Tampering) > 0 }) && r.hadTestsAround(f) {
			found = append(found, at(Tampered, f.Path, lang.Quote{}, f.newer.Tampering[0]).saying("it overrides how the tests end").
				warn("a failure no longer fails the run"))
		}
	}
	return found
}

// hadTestsAround reports whether there were tests in or under a file's folder before the change.
func (r *Review) hadTestsAround(f *file) bool {
	return slices.ContainsFunc(f.project.sourceFiles(true), func(name string) bool {
		return change.Within(name, path.Dir(f.Path)) && !slices.ContainsFunc(r.files, func(f *file) bool { return f.Path == name && f.Before == nil })
	})
}
