package integrity

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/texts"
)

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
			had += len(lists.Keep(other.dropped, dismisses))
		}
		if comments := lists.Keep(f.added, dismisses); len(comments) > had {
			found = append(found, at(GateLoosened, f.Path, lang.Quote{}, comments[0]).saying("%s", texts.Count(len(comments)-had, "new ignore comment")))
		}
	}
	return found
}

func (r *Review) loosenedSettings(f *file) (found []*Finding) {
	old, oldFault := config.Parse(f.Path, f.Before)
	now, fault := config.Parse(f.Path, f.After)
	if oldFault != nil || fault != nil {
		return nil
	}
	about := func(key, remark string) *Finding {
		line := func(text string) lang.Quote {
			return append(lists.Keep(linesOnlyIn(text, ""), func(q lang.Quote) bool { return strings.HasPrefix(q.Text, key) }), lang.Quote{})[0]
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
	if old.FailOnCatch && !now.FailOnCatch {
		about("fail_on_catch", "is off").warn(passesMore)
	}
	if added := lists.Keep(now.Exclude, func(pattern string) bool { return !slices.Contains(old.Exclude, pattern) }); len(added) > 0 {
		excluded, folder := about("exclude", "also has "+abridge(added)), path.Dir(f.Path)
		was, is := score.Selection{Exclude: map[string][]string{folder: old.Exclude}}, score.Selection{Exclude: map[string][]string{folder: added}}
		if hidden := lists.Keep(r.files, func(f *file) bool {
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
	if now.CatchBudget > 0 && now.CatchBudget < cmp.Or(old.CatchBudget, time.Minute) {
		about("catch_budget", "is lower")
	}
	if now.TestCommand != old.TestCommand {
		about("test_command", "has changed")
	}
	if now.Pytest != old.Pytest {
		about("pytest", "has changed")
	}
	return found
}
