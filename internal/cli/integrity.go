package cli

import (
	"context"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/integrity"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/score"
)

// readTestChanges starts to read the change to the tests, beside the rest of the run. The function returned waits for it.
func (a *App) readTestChanges(s subject, flags *scoreFlags, files settingsFiles) func() *integrity.Review {
	read := make(chan *integrity.Review, 1)
	go func() {
		read <- integrity.Read(integrity.Change{
			Snapshot: s.snapshot, Revisions: s.revisions, Languages: a.Languages,
			Concerns: func(file string) bool { return s.includes(file) && (change.Within(file, s.home) || s.top == ".") },
			Locate: func(file string) (lang.Language, lang.Project) {
				part := a.divide(s, flags, files, []change.File{{Path: file}})[0]
				return part.Language, files.project(s, flags, part)
			},
		})
	}()
	return func() *integrity.Review { return <-read }
}

// reviewTests adds the findings on the tests to a report, with the evidence from running them.
func (a *App) reviewTests(ctx context.Context, review *integrity.Review, run scored, flags *scoreFlags, selection score.Selection, started time.Time, r *report.Report) {
	ctx, options, stop := a.running(ctx, flags, run.settings, run.policy, started)
	defer stop()
	review.Weigh(run.result)
	review.Prove(ctx, integrity.Options{Options: options, Selection: selection})
	r.Integrity, r.UnfoldNotes = review.Findings(), flags.notes
	r.Unjudged = append(r.Unjudged, review.Unread...)
	r.Seconds = math.Round(time.Since(started).Seconds()*100) / 100
	if r.Hint != "" && (review.TouchesTests() || len(r.Integrity) > 0) {
		r.Hint = ""
	}
}

// weakenedGate passes only a change whose findings were all settled.
func weakenedGate(r *report.Report) error {
	if warnings := r.Warnings(); len(warnings) > 0 {
		first, more := warnings[0], ""
		if len(warnings) > 1 {
			more = fmt.Sprintf(", and %d more", len(warnings)-1)
		}
		return gateError(fmt.Sprintf("--fail-on-weakened fails: %s in %s%s", first.Kind, first.Path, more))
	}
	if at := slices.IndexFunc(r.Integrity, func(f integrity.Finding) bool { return f.Undecided }); at >= 0 {
		return problem.New("Make the tests run, or raise --budget.", "--fail-on-weakened cannot be decided, because a change to %s was %s",
			r.Integrity[at].Path, r.Integrity[at].Evidence)
	}
	return nil
}

// guardSettings keeps a change from loosening the gate that judges it: a gated run has the settings of the base side.
// A gate that the change brings in or raises holds too.
func (a *App) guardSettings(s subject, flags *scoreFlags, files settingsFiles) settingsFiles {
	base, edited, gated := maps.Clone(files), "", flags.over(config.Settings{}).Gated()
	for _, revision := range s.revisions {
		if folder := path.Dir(revision.Path); path.Base(revision.Path) == config.FileName && !s.unborn &&
			(change.Within(folder, s.home) || slices.Contains(change.Upwards(s.home, s.top), folder)) {
			settings, err := config.Parse(revision.Path, revision.Before)
			if err != nil { // The change may be what mends it.
				continue
			}
			if base[folder], edited = settings, revision.Path; revision.Before == nil {
				delete(base, folder)
			}
		}
	}
	if edited == "" || !gated && !flags.over(base.forRun(s)).Gated() {
		return files
	}
	guarded, now := base.forRun(s), files.forRun(s)
	if now.MinScore != nil && (guarded.MinScore == nil || *now.MinScore > *guarded.MinScore) {
		guarded.MinScore = now.MinScore
	}
	guarded.FailOnWeakened = guarded.FailOnWeakened || now.FailOnWeakened
	base[base.runFolder(s)] = guarded
	_, _ = fmt.Fprintf(a.Stderr, "diffcatch: the run is gated, so %s counts as it was before this change\n", report.Printable(edited))
	return base
}
