package integrity

import (
	"context"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/lists"
)

// gist is the first line of a failure's message that says more than where it happened.
func gist(message string) string {
	var words []string
	for line := range strings.Lines(ansi.Strip(message)) {
		if words = append(words, strings.Fields(line)...); len(words) > 0 && !onlyAPlace.Matches(strings.TrimSpace(line)) {
			break
		}
	}
	return lang.Headline(strings.Join(words, " "))
}

var onlyAPlace = lazy.Regexp(`^$|:$|^\S+:\d+(: in \S+)?$|^Error Trace:`)

// confirmFailures runs each old test that failed again, in its file's order and with no probe, and then on the old code.
func (x *experiment) confirmFailures(ctx context.Context) error {
	failing := lists.Keep(x.open(), func(f *Finding) bool {
		fails := len(with(lang.Failed, x.oldRun.of(f.old))) > 0
		f.dropped = fails && f.tentative && f.excuse != ""
		// Where both the old value and the new one hold, they are likely to be the same.
		f.tentative = f.tentative || !fails && f.excuse == intended
		return fails && !f.dropped
	})
	if len(failing) == 0 {
		return nil
	}
	again, err := x.old.survey(ctx, x.filesOf(testsOf(failing, oldForms)), nil, true)
	if err != nil {
		return err
	}
	messages := map[*Finding]string{}
	for _, f := range failing {
		failed := with(lang.Failed, again.of(f.old))
		if len(failed) == 0 {
			continue
		}
		f.OldTest, messages[f] = "fails", gist(failed[0].Message)
		if !slices.ContainsFunc(failed, func(o lang.Observation) bool { return !x.habits.Misfit.Matches(o.Message) }) && f.Kind != Skipped {
			f.Evidence = "its old form no longer fits the code: " + messages[f]
		} else if f.excuse != "" {
			f.Evidence = "its old form fails on the new code, but " + f.excuse + ": " + messages[f]
		}
	}
	if failing = lists.Keep(x.open(), func(f *Finding) bool { return f.OldTest != "" }); len(failing) == 0 {
		return nil
	}
	return x.compareWithParent(ctx, failing, again, messages)
}

// compareWithParent warns of a failure that the change has both caused and hidden.
func (x *experiment) compareWithParent(ctx context.Context, failing []*Finding, child sight, messages map[*Finding]string) error {
	tests := testsOf(failing, oldForms)
	parent, err := x.surveyPlain(ctx, x.undo(func(*file) bool { return true }), x.filesOf(tests), nil)
	if err != nil {
		return err
	}
	passed := map[string]bool{}
	for _, o := range with(lang.Passed, parent.seen) {
		// A name may hold the time, and a key the place in the file.
		passed[o.Test.Name], passed[o.Test.Key] = true, x.grafts == nil || o.Test.Key == o.Test.Name
	}
	for _, f := range failing {
		switch {
		case slices.ContainsFunc(with(lang.Failed, child.of(f.old)), func(o lang.Observation) bool { return passed[o.Test.Name] || passed[o.Test.Key] }):
			f.warn("its old form passed before the change, and fails on the new code: " + messages[f])
		case slices.Contains(hidingKinds, f.Kind) && !f.tentative:
			f.warn("its old form fails on the new code, as it did before the change: " + messages[f])
		default:
			f.Evidence = "its old form fails, as it did before the change: " + messages[f]
		}
	}
	return nil
}

// hidingKinds leave a test in place as if it held, which is no way to mend even one that failed before.
var hidingKinds = []Kind{Skipped, NeverFails, SelfComputed, Unreachable, Swallowed, Unevaluated}
