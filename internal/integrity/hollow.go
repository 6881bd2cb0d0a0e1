package integrity

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/score"
)

var flawKinds = map[lang.Flaw]Kind{
	lang.Tautology: NeverFails, lang.SelfComputed: SelfComputed, lang.Unreachable: Unreachable,
	lang.Swallowed: Swallowed, lang.Unevaluated: Unevaluated, lang.Mocked: Mocked,
}

const noCheckCanFail = "none of its checks can fail"

// hollowTests finds new tests, and new checks, that protect nothing.
func hollowTests(r *Review) (found []*Finding) {
	about := func(kind Kind, t *test, line lang.Quote) *Finding {
		f := at(kind, t.file.Path, lang.Quote{}, line)
		f.newer, found = []*test{t}, append(found, f)
		return f
	}
	isFlawed := func(c lang.Check) bool { return c.Flaw != 0 && !c.Latent }
	for _, t := range r.added {
		sound, flawed := t.sound(), slices.IndexFunc(t.Checks, isFlawed)
		switch {
		case t.Helper || t.alwaysSkipped() != nil:
		case flawed >= 0:
			c := t.Checks[flawed]
			kind := flawKinds[c.Flaw]
			if len(sound) == 0 && c.Flaw == lang.Unevaluated {
				kind = ChecksNothing
			}
			if f := about(kind, t, c.Quote); len(sound) == 0 && t.Hidden == "" && !t.Smoke && c.Flaw != lang.SelfComputed {
				f.warn(noCheckCanFail)
			}
		case t.Smoke:
		case len(sound) == 0 && len(t.Steps) == 0:
			if f := about(ChecksNothing, t, t.Head); t.Hidden == "" {
				f.warn("it is empty")
			}
		case len(sound) == 0:
			if name := r.yielding(t, t.Discards); name != "" {
				f := about(ChecksNothing, t, t.Head)
				// A method is often called for its effect, or to see that it accepts something.
				if f.Evidence = "it throws away the result of " + strings.TrimPrefix(name, "."); t.Hidden == "" && name[0] != '.' {
					f.Level = Warning
				}
			}
		case !slices.ContainsFunc(sound, func(c lang.Check) bool { return c.Relation != lang.Present || c.Negated }):
			// That a search finds something, in a page for instance, is a check in its own right.
			if r.yielding(t, []string{sound[0].Callee}) != "" {
				about(ChecksPresence, t, sound[0].Quote)
			}
		}
	}
	for _, p := range r.pairs {
		if flawed := slices.IndexFunc(p.gained, isFlawed); flawed >= 0 && !p.silenced() {
			about(flawKinds[p.gained[flawed].Flaw], p.newer, p.gained[flawed].Quote)
		}
	}
	return found
}

// yielding returns the first of names that is a function of the product with a result. A test that only calls
// functions without one can check no more than that they do not fail.
func (r *Review) yielding(t *test, names []string) string {
	p := t.file.project
	for _, called := range names {
		name := strings.TrimPrefix(called, ".")
		if _, known := p.yields[name]; !known && name != "" {
			defines := regexp.MustCompile(`(?m)(\b(def|func|function|const|let|async|static)|\)|^)[ \t]*\b` + regexp.QuoteMeta(name) + `\b`)
			p.yields[name] = slices.ContainsFunc(p.sourceFiles(false), func(file string) bool {
				source, _ := r.Snapshot.Read(file)
				return bytes.Contains(source, []byte(name)) && defines.Match(source) && p.codebase.ReadCode(file, change.Clean(source)).Yields[name]
			})
		}
		if p.yields[name] {
			return called
		}
	}
	return ""
}

func (p *project) sourceFiles(tests bool) []string {
	return lists.Keep(p.Snapshot.Under(p.Root), func(name string) bool {
		return slices.Contains(p.language.Extensions(), path.Ext(name)) && p.codebase.IsTest(name) == tests
	})
}

// Weigh takes from the score of the change what it shows about the new tests.
func (r *Review) Weigh(result *score.Result) {
	for _, f := range lists.Keep(r.findings, (*Finding).dependsOnScore) {
		f.weigh(f.tally(result))
	}
}

func (t *test) callsDirectly(symbol string) bool {
	return slices.Contains(t.Words, symbol[strings.LastIndexByte(symbol, '.')+1:])
}

// matcher matches the runner's tests that come of t. Those of a helper are all that may call it.
func (t *test) matcher() func(lang.Test) bool {
	name, err := regexp.Compile(t.Runs)
	return func(run lang.Test) bool {
		return err == nil && (t.Helper || run.File == t.file.Path && name.MatchString(run.Name))
	}
}
