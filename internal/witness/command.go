package witness

import (
	"context"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/score"
)

// commandJudge judges files that only a whole command runs, one at a time. Each is one test, and runs beside the suite.
type commandJudge struct {
	*Verifier
	// baseline is the commands' run without any candidate, once there has been one.
	baseline *commandRun
}

// commandRun is what a survey of the commands showed.
type commandRun struct {
	groups []lang.Test
	reach  lang.Reach
	took   time.Duration
	// failure is "" if they passed.
	failure          string
	refused, written string
}

// runCommands gives up after limit, unless that is 0.
func runCommands(ctx context.Context, h score.Hand, limit time.Duration) (run commandRun, err error) {
	listed, err := h.List(ctx, nil)
	if err != nil {
		return run, err
	}
	bounded, stop := ctx, func() {}
	if limit > 0 {
		bounded, stop = context.WithTimeout(ctx, limit)
	}
	defer stop()
	run.groups = commandGroups(listed)
	seen, _, err := h.Survey(bounded, lang.Survey{Tests: run.groups})
	if run.refused, run.written = h.Refused(), h.Written(); bounded.Err() != nil && ctx.Err() == nil {
		run.failure, err = "it did not end within "+limit.Round(time.Second).String(), nil
	} else if run.failure = complaint(err); run.failure != "" {
		err = nil
	}
	for _, o := range seen {
		run.reach.Add(o.Reach)
		if run.took += o.Duration; o.Result == lang.Failed {
			run.failure = o.Message
		}
	}
	return run, err
}

func (c *commandJudge) runWith(ctx context.Context, edits change.Edits, limit time.Duration) (run commandRun, err error) {
	err = c.onBench(ctx, edits, func(bench *score.Bench) error {
		return bench.Each(ctx, 1, func(ctx context.Context, h score.Hand, _ int) (err error) {
			run, err = runCommands(ctx, h, limit)
			return err
		})
	})
	if message := complaint(err); message != "" {
		run.failure, err = message, nil
	}
	return run, err
}

func (c *commandJudge) judge(ctx context.Context, f *file) error {
	if c.baseline == nil {
		run, err := c.runWith(ctx, nil, 0)
		if err != nil {
			return err
		}
		c.baseline = &run
	}
	const leastLimit, slack = 30 * time.Second, 5
	limit := leastLimit + slack*c.baseline.took
	e := &entry{Test: Test{Name: f.Target, Line: 1, Whole: true}, file: f, span: span{1, len(f.text)}}
	f.entries = []*entry{e}
	defer f.conclude()
	if c.rejectCheats(f); e.Rejected != "" {
		return nil
	}
	err := c.onBench(ctx, editsOf([]*file{f}), func(bench *score.Bench) error { return c.tryFile(ctx, bench, e, limit) })
	if err != nil || e.Rejected != "" || len(e.Kills) > 0 {
		return err
	}
	// A command that passes with nonsense in the file's place never loads it.
	run, err := c.runWith(ctx, change.Edits{f.Target: []byte("][\n")}, limit)
	if run.failure == "" {
		f.Fault = NotCollected
	}
	return err
}

func (c *commandJudge) tryFile(ctx context.Context, bench *score.Bench, e *entry, limit time.Duration) error {
	var run commandRun
	err := bench.Each(ctx, 1, func(ctx context.Context, h score.Hand, _ int) (err error) {
		run, err = runCommands(ctx, h, limit)
		return err
	})
	if err != nil {
		return err
	}
	if run.failure != "" && c.baseline.failure != "" && c.baseline.took > 0 {
		return problem.New("Name what it needs with --allow-net or --allow-write, and give it a stand-in for any model, cloud or forge credential.",
			"%s fails under the guard for generated tests, even without any", run.groups[0].Name).With(c.baseline.failure)
	}
	// A run in which no probe fired counts as having read everything.
	if len(c.baseline.reach.Read) == 0 || len(c.baseline.reach.Executed) == 0 {
		c.rejectReader(e, run.reach.Read)
	}
	if run.failure != "" {
		e.reject(failsNow, run.failure+guardHint(run.failure))
	}
	if run.written != c.baseline.written {
		e.rejectWriter(run.written)
	}
	if c.baseline.refused == "" {
		e.rejectRefused(run.refused)
	}
	if e.Rejected != "" {
		return nil
	}
	e.reach = run.reach
	r := &round{Verifier: c.Verifier, bench: bench, files: []*file{e.file}}
	e.rows, e.passed = run.groups, true
	return r.whileVarying(ctx, r.tryMutants)
}
