package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// margin lets a peer run a little longer than the fastest so far, so that noise does not decide between them.
	margin = 1.1
	// idleRuns is greater than --runs since they take milliseconds.
	idleRuns = 15
)

// session measures one checkout.
type session struct {
	options
	*checkout
	saved *ledger
}

func measure(ctx context.Context, c *checkout, saved *ledger, o options) error {
	if err := c.open(ctx); err != nil {
		return err
	}
	s := session{o, c, saved}
	if o.redo {
		s.forget()
	}
	for round := 1; round <= o.runs; round++ {
		if err := errors.Join(s.round(ctx, round), c.restore()); err != nil {
			return err
		}
	}
	return errors.Join(s.checkVerdicts(ctx), c.restore())
}

func (s session) forget() {
	chosenAs := map[string]string{addedTest: rerun, gitStatus: idle}
	s.saved.runs = slices.DeleteFunc(s.saved.runs, func(r *run) bool {
		return r.Row == s.Name && (s.wants(r.Tool) || slices.Contains(s.tools, chosenAs[r.Tool]))
	})
}

// round runs each tool that has fewer runs than its number. Of the peers, only the fastest is run more than once.
func (s session) round(ctx context.Context, number int) error {
	due := func(tool string) bool { return s.wants(tool) && len(s.saved.runs.of(s.Name, tool)) < number }
	if due(plain) {
		if err := s.fromClean(ctx, tool{name: plain, script: s.Test}, s.limit); err != nil {
			return err
		}
	}
	if due(idle) {
		if err := s.nothingToJudge(ctx); err != nil {
			return err
		}
	}
	if due(cold) || due(rerun) {
		if err := s.coldAndAgain(ctx, due(rerun)); err != nil {
			return err
		}
	}
	for _, peer := range peersOf(s.Runner) {
		fastest := s.saved.runs.fastestPeer(s.Name)
		leads := fastest != nil && fastest.Tool == peer.name && fastest.Outcome == completed
		if due(peer.name) && (number == 1 || leads) {
			if err := s.fromClean(ctx, peer, s.patience(peer.name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// patience is how long a peer may take before its time can no longer matter.
func (s session) patience(peer string) time.Duration {
	seconds := s.limit.Seconds()
	if s.saved.runs.finished(s.Name, peer) != nil {
		return s.limit
	}
	if ours := s.saved.runs.finished(s.Name, cold); ours != nil {
		seconds = min(seconds, s.factor*ours.Seconds)
	}
	for _, other := range peers {
		if r := s.saved.runs.finished(s.Name, other.name); r != nil {
			seconds = min(seconds, margin*r.Seconds)
		}
	}
	return time.Duration(seconds * float64(time.Second))
}

func (s session) nothingToJudge(ctx context.Context) error {
	err := s.restore()
	for i := 0; i < idleRuns && err == nil; i++ {
		err = errors.Join(
			s.record(ctx, tool{name: gitStatus, script: "git status"}, s.limit),
			s.record(ctx, tool{name: idle, script: "diffcatch"}, s.limit),
		)
	}
	return err
}

func (s session) coldAndAgain(ctx context.Context, again bool) error {
	// Node's compile cache lies beside these, and stays warm like Python's bytecode.
	if err := os.RemoveAll(filepath.Join(s.cacheHome(), "diffcatch", "runs")); err != nil {
		return err
	}
	if err := s.fromClean(ctx, diffcatch, s.limit); err != nil || !again {
		return err
	}
	if err := s.record(ctx, tool{name: rerun, script: diffcatch.script, read: diffcatch.read}, s.limit); err != nil || s.AddTestTo == "" {
		return err
	}
	if err := s.appendTo(s.AddTestTo, "\n"+s.AddTest); err != nil {
		return err
	}
	return s.record(ctx, tool{name: addedTest, script: diffcatch.script, read: diffcatch.read}, s.limit)
}

func (s session) fromClean(ctx context.Context, t tool, limit time.Duration) error {
	if err := s.restore(); err != nil {
		return err
	}
	if s.Runner == "go" {
		if err := s.outdateMutantBuilds(ctx); err != nil {
			return err
		}
	}
	return s.record(ctx, t, limit)
}

// outdateMutantBuilds leaves the project in Go's build cache, and no mutant of an earlier run.
func (s session) outdateMutantBuilds(ctx context.Context) error {
	for _, f := range s.changed {
		if err := s.appendTo(f.Path, "\n// "+rand.Text()+"\n"); err != nil {
			return err
		}
	}
	j, err := s.job("build", "go test -run '^$' ./...", s.limit)
	if err != nil {
		return err
	}
	r, err := j.time(ctx)
	if err == nil && r.Outcome != completed {
		return fmt.Errorf("the project does not build: see %s", j.log)
	}
	return err
}

func (s session) cacheHome() string { return filepath.Join(s.folder, "cache") }

func (s session) file(tool, extension string) string {
	return filepath.Join(s.folder, strings.ReplaceAll(s.Name, "/", "-")+"."+tool+extension)
}

func (s session) report(tool string) string { return s.file(program(tool), ".report") }

// program gives the reruns the environment of the cold run, since diffcatch's cache serves no other.
func program(tool string) string {
	if tool == rerun || tool == addedTest {
		return cold
	}
	return tool
}

func (s session) job(tool, script string, limit time.Duration) (job, error) {
	env, err := s.environment(program(tool))
	env = append(env, "REPORT="+s.report(tool), "XDG_CACHE_HOME="+s.cacheHome())
	// Go's build cache would move with XDG_CACHE_HOME.
	if builds, missing := exec.Command("go", "env", "GOCACHE").Output(); missing == nil {
		env = append(env, "GOCACHE="+strings.TrimSpace(string(builds)))
	}
	return job{script: script, folder: s.Folder, log: s.file(tool, ".log"), env: env, limit: limit}, err
}

func (s session) record(ctx context.Context, t tool, limit time.Duration) error {
	j, err := s.job(t.name, t.script, limit)
	if err = errors.Join(err, os.RemoveAll(s.report(t.name))); err != nil {
		return err
	}
	r, err := j.time(ctx)
	if err != nil {
		return err
	}
	r.Row, r.Tool = s.Name, t.name
	if t.read != nil && r.Outcome != stopped {
		s.readReport(t, &r)
	}
	if r.Outcome == failed {
		log.Printf("%s: %s failed after %.1f s: see %s", s.Name, t.name, r.Seconds, j.log)
	} else if t.name != idle && t.name != gitStatus {
		log.Printf("%s: %s %s after %.2f s, %d mutants", s.Name, t.name, r.Outcome, r.Seconds, len(r.Verdicts))
	}
	s.saved.runs = append(s.saved.runs, &r)
	return s.saved.save()
}

// readReport decides whether a tool completed, which its exit status cannot: most fail when a mutant survives.
func (s session) readReport(t tool, r *run) {
	report, err := os.ReadFile(s.report(t.name))
	if err == nil {
		r.Verdicts, err = t.read(report, s.checkout)
	}
	r.Outcome = completed
	if err != nil || len(r.Verdicts) == 0 {
		log.Printf("%s: %s gave no verdicts (%v)", s.Name, t.name, err)
		r.Outcome = failed
	}
}
