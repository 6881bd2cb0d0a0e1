package cli

import (
	"context"
	"sync"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/integrity"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/score"
)

// readTestChanges starts to read the change to the tests, beside the rest of the run. The function returned waits for it.
func (run *run) readTestChanges() func() *integrity.Review {
	s, read := run.subject, make(chan *integrity.Review, 1)
	go func() {
		read <- integrity.Read(integrity.Change{
			Snapshot: s.snapshot, Revisions: s.revisions, Languages: run.app.Languages,
			Concerns: func(file string) bool { return s.includes(file) && (change.Within(file, s.home) || s.top == ".") },
			Locate: func(file string) (lang.Language, lang.Project) {
				part := run.app.divide(s, run.flags, run.files, []change.File{{Path: file}})[0]
				return part.Language, run.files.project(s, run.flags, part)
			},
		})
	}()
	return sync.OnceValue(func() *integrity.Review { return <-read })
}

// reviewTests adds the findings on the tests to a report, with the evidence from running them.
func (s *scoring) reviewTests(ctx context.Context, result *score.Result, r *report.Report) {
	review := s.awaitTestChanges()
	if len(s.subject.files) == 0 {
		r.Hint = nothingToJudge(ctx, s.subject, s.flags)
	}
	if s.shard == nil {
		review.Weigh(result)
	} else {
		s.shard.Unweighed = review.SetAside(result)
	}
	if s.shard == nil || s.shard.Index == 1 {
		ctx, options, stop := s.app.running(ctx, s.flags, s.settings, s.policy, s.started)
		defer stop()
		options.WholeSuite = s.settings.MinScore != nil
		review.Prove(ctx, integrity.Options{Options: options, Selection: s.files.selection(s.subject), Cache: s.flags.cache(s.settings, s.policy)})
		r.Integrity, r.UnfoldNotes = review.Findings(), s.flags.notes
		r.Unjudged = append(r.Unjudged, review.Unread...)
	}
	if review.TouchesTests() || len(r.Integrity) > 0 {
		r.Hint = ""
	}
}
