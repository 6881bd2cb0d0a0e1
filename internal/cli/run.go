package cli

import (
	"context"
	"math"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// run is one reading of a change, with all that the score and the catching have in common.
type run struct {
	app     *App
	flags   *scoreFlags
	started time.Time
	subject subject
	files   settingsFiles
	// settings hold for the run as a whole, and have the flags laid over them.
	settings config.Settings
	policy   sandbox.Policy
	// shard is nil unless the run is one of several. Each half adds to it what the merge needs.
	shard *report.Shard
}

func (a *App) begin(ctx context.Context, flags *scoreFlags, args []string) (_ *run, err error) {
	run := &run{app: a, flags: flags, started: time.Now()}
	if run.subject, err = a.findSubject(ctx, flags, args); err != nil {
		return nil, err
	}
	if run.files, err = loadSettings(run.subject); err != nil {
		return nil, err
	}
	run.files = a.guardSettings(run.subject, flags, run.files)
	run.settings = flags.over(run.files.forRun(run.subject))
	if run.policy, err = flags.policy(run.settings.Jobs); err == nil && flags.shard.IsSet() {
		run.shard, err = run.describeShard(ctx)
	}
	return run, err
}

func (run *run) conclude(ctx context.Context, r *report.Report) error {
	r.Seconds, r.Shard = math.Round(time.Since(run.started).Seconds()*100)/100, run.shard
	noteChange(r, run.subject)
	run.prioritise(ctx, r)
	return run.app.deliver(ctx, r, run.subject.snapshot.Root, run.flags, run.settings)
}

func nothingToJudge(ctx context.Context, s subject, flags *scoreFlags) string {
	if s.whole {
		return "No code is there, or git ignores it."
	}
	hint := "No code has changed since " + flags.base + "."
	base := s.snapshot.LikelyBase(ctx)
	if quoted, err := syntax.Quote(base, syntax.LangBash); err == nil && base != "" && base != flags.base {
		if base == "HEAD~1" {
			return hint + " To judge the last commit, run `" + flags.name + " --base HEAD~1`."
		}
		return hint + " To judge this branch, run `" + flags.name + " --base " + quoted + "`."
	}
	if hint += " To judge earlier commits, run `" + flags.name + " --base REF`"; flags.catches {
		return hint + "."
	}
	return hint + "; for the whole project, `diffcatch --all`."
}
