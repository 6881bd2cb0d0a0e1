package simulated

import (
	"cmp"
	"context"
	"maps"
	"math"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

const (
	slowdown = 3 * time.Second
	forever  = time.Duration(math.MaxInt64)
)

// process is the memory that tests share.
type process struct {
	*model
	// mutant is "" for unmutated code.
	mutant  string
	probes  bool
	ran     map[string]bool
	tainted bool
}

func (m *model) start(mutant string, probes bool) *process {
	return &process{model: m, mutant: mutant, probes: probes, ran: map[string]bool{}}
}

func (p *process) fork(mutant string) *process {
	return &process{model: p.model, mutant: mutant, ran: maps.Clone(p.ran)}
}

// step is one run of a test or a load.
type step struct {
	behaviour
	ending  lang.Ending
	message string
}

// run leaves out all that depends on time, chance and other processes.
func (p *process) run(t *test) step {
	s := step{behaviour: t.alone}
	if p.ran[t.after] {
		s.behaviour = t.then
	}
	if s.has("skips") {
		return step{behaviour: behaviour{words: s.words, takes: s.takes}, message: s.words["skips"]}
	}
	if p.awaited[t.Key] {
		p.ran[t.Key] = true
	}
	switch {
	case s.has("stalls") || s.does(p.mutant, "hangs"):
		s.takes, s.ending = forever, lang.Overdue
	case s.does(p.mutant, "loops"):
		s.ending, s.message = lang.Endless, "endless loop"
	case s.has("fails") || s.has("crashes") || s.has("upset") && p.probes:
		s.ending, s.message = lang.Red, cmp.Or(s.words["fails"], "it fails")
	case s.does(p.mutant, "kills", "rejects") || p.tainted && s.does(p.mutant, "notices"):
		s.ending, s.message = lang.Red, "wrong value"
	case s.does(p.mutant, "slows"):
		s.takes += slowdown
	}
	p.tainted = p.tainted || s.does(p.mutant, "taints")
	return s
}

func (s step) contact() lang.Contact {
	switch {
	case s.has("shares"):
		return lang.Shared
	case s.has("unseen"):
		return lang.Unseen
	}
	return lang.Private
}

// perform runs a test, for no longer than limit.
func (l *Language) perform(ctx context.Context, p *process, t *test, limit time.Duration) (step, error) {
	s := p.run(t)
	if s.has("flaky") && l.failsByChance(t.Key, s.words["flaky"]) && s.ending == lang.Green {
		s.ending, s.message = lang.Red, "bad luck"
	}
	if s.has("shares") {
		defer l.sharers.Add(-1)
		if l.sharers.Add(1) > 1 {
			l.log("collision", []string{t.Name})
			s.ending, s.message = lang.Red, "the server is busy"
		}
	}
	if s.takes > limit {
		s.takes, s.ending, s.message = limit, lang.Overdue, ""
	}
	return s, l.wait(ctx, s.takes)
}

func (l *Language) wait(ctx context.Context, span time.Duration) error {
	if !l.Instant && span > 0 {
		select {
		case <-time.After(span):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
