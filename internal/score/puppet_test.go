package score

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/simulated"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// testNamed takes "g/" for a group, "g/one" for a test in it, and "far.one" for a test in far_test.sim.
func testNamed(name string) lang.Test {
	t := lang.Test{Key: name, Name: name, File: simulated.TestFile, Unrelated: name == "unrelated/"}
	if group, _, grouped := strings.Cut(name, "/"); grouped {
		t.Group, t.File = group+"/", group+"_test.sim"
	} else if file, _, elsewhere := strings.Cut(name, "."); elsewhere {
		t.File = file + "_test.sim"
	}
	return t
}

func testsNamed(names string) (tests []lang.Test) {
	for name := range strings.FieldsSeq(names) {
		tests = append(tests, testNamed(name))
	}
	return tests
}

// cues maps the first word of each clause of a script to the rest of it.
type cues map[string]string

var (
	cuedEndings = map[string]lang.Ending{"green": lang.Green, "red": lang.Red, "overdue": lang.Overdue, "endless": lang.Endless, "unbuildable": lang.Unbuildable}
	otherCues   = strings.Fields("executes infects reads takes fails skips shares unseen own excused needy says route varies reused error")
)

func cuesOf(text string) cues {
	found := cues{}
	for clause := range strings.SplitSeq(text, ",") {
		word, rest, _ := strings.Cut(strings.TrimSpace(clause), " ")
		if _, ends := cuedEndings[word]; !ends && word != "" && !slices.Contains(otherCues, word) {
			panic("no such cue: " + word)
		}
		found[word] = rest
	}
	return found
}

func entriesOf(survey string) func(yield func(string, cues) bool) {
	return func(yield func(string, cues) bool) {
		for entry := range strings.SplitSeq(survey, ";") {
			if name, rest, _ := strings.Cut(strings.TrimSpace(entry), ":"); name != "" && !yield(name, cuesOf(rest)) {
				return
			}
		}
	}
}

func (c cues) has(word string) bool {
	_, there := c[word]
	return there
}

func (c cues) takes(otherwise string) time.Duration {
	return must(time.ParseDuration(cmp.Or(c["takes"], otherwise)))
}

func (c cues) contact() lang.Contact {
	switch {
	case c.has("shares"):
		return lang.Shared
	case c.has("unseen"):
		return lang.Unseen
	}
	return lang.Private
}

func (c cues) reach() lang.Reach {
	return lang.Reach{Executed: strings.Fields(c["executes"] + " " + c["infects"]), Infected: strings.Fields(c["infects"]), Read: strings.Fields(c["reads"])}
}

func (c cues) outside() lang.Surveyed {
	if c.has("unseen") {
		return lang.Surveyed{Outside: c.reach(), Loading: lang.Unseen}
	}
	return lang.Surveyed{Outside: c.reach(), Contact: c.contact()}
}

func (c cues) observation(name string) lang.Observation {
	seen := lang.Observation{Test: testNamed(name), Duration: c.takes("1ms"), Contact: c.contact(), Reach: c.reach(), Message: c["fails"]}
	if c.has("fails") {
		seen.Result = lang.Failed
	} else if c.has("skips") {
		seen.Result = lang.Skipped
	}
	return seen
}

// outcome is in memory unless it names a route.
func (c cues) outcome() lang.Outcome {
	o := lang.Outcome{Detail: c["says"], Contact: c.contact(), Route: cmp.Or(c["route"], "swapped"), InMemory: !c.has("route"), Repeatable: !c.has("varies"), Reused: c.has("reused")}
	for word, ending := range cuedEndings {
		if c.has(word) {
			o.Ending = ending
		}
		if c[word] != "" {
			o.Test = new(testNamed(c[word]))
		}
	}
	return o
}

var errBrokeDown = errors.New("broke down")

// puppet is a runner, all of its workers, and the progress. A script has the answers to one kind of call, with a | between
// them. The last is given again and again, and an empty one says that all passes.
type puppet struct {
	unwatched
	// tries and controls read like "red one, says why, takes 1s | green, route disk | error".
	tries, controls string
	// surveys reads like "load: infects a; one: fails, takes 1s; crash: says why | error".
	surveys string
	// lists reads like "one two, takes 1s | error".
	lists string
	// compiles reads like "unbuildable | green | error", and starts like "takes 1s | error".
	compiles, starts string
	// during, if set, is called in each trial.
	during func()

	mu   sync.Mutex
	crew *crew
	// log reads like "try a: one two (fresh, shared)". It has the patience of a survey, and the turn that is being held.
	log             []string
	limits          []time.Duration
	asked           []lang.Survey
	compiled, steps []string
	started, closed int
}

func (p *puppet) next(script *string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	first, rest, more := strings.Cut(*script, "|")
	if more {
		*script = rest
	}
	return strings.TrimSpace(first)
}

func (p *puppet) turn() string {
	if p.crew.turn.TryAcquire(wholeTurn) {
		p.crew.turn.Release(wholeTurn)
		return ""
	} else if p.crew.turn.TryAcquire(1) {
		p.crew.turn.Release(1)
		return "unseen"
	}
	return "shared"
}

// note logs a call with the flags that hold for it, and has keep store more under the mutex.
func (p *puppet) note(call string, names []string, flags map[string]bool, keep func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var set []string
	for flag, holds := range flags {
		if holds {
			set = append(set, flag)
		}
	}
	if slices.Sort(set); p.turn() != "" {
		set = append(set, p.turn())
	}
	line := fmt.Sprintf("%s: %s (%s)", call, cmp.Or(strings.Join(names, " "), "suite"), strings.Join(set, ", "))
	p.log = append(p.log, strings.TrimSuffix(line, " ()"))
	keep()
}

func (c cues) play(ctx context.Context, usually string) error {
	if span := c.takes(usually); span > 0 {
		select {
		case <-time.After(span):
		case <-ctx.Done():
		}
	}
	if c.has("error") {
		return errBrokeDown
	}
	return ctx.Err()
}

func (p *puppet) Run(ctx context.Context, trial lang.Trial) (lang.Outcome, error) {
	call, script := "try "+trial.Mutant.ID, &p.tries
	if trial.Control {
		call, script = "control", &p.controls
	}
	is := cuesOf(p.next(script))
	outcome := is.outcome()
	limit := trial.Limit(cmp.Or(outcome.Test, &lang.Test{}).Key)
	flags := map[string]bool{"fresh": trial.Fresh, "wary": trial.Wary, "without " + strings.Join(trial.Omitted, " "): len(trial.Omitted) > 0}
	p.note(call, namesOf(trial.Tests), flags, func() { p.limits = append(p.limits, limit) })
	if p.during != nil {
		p.during()
	}
	return outcome, is.play(ctx, "0s")
}

func (p *puppet) Survey(ctx context.Context, s lang.Survey) (found lang.Surveyed, _ error) {
	flags := map[string]bool{"fresh": s.Fresh, "plain": s.Plain, s.Patience.String(): s.Patience > 0}
	p.note("survey", namesOf(s.Tests), flags, func() { p.asked = append(p.asked, s) })
	for name, is := range entriesOf(cmp.Or(p.next(&p.surveys), strings.Join(namesOf(s.Tests), ";"))) {
		switch name {
		case "error":
			return found, errBrokeDown
		case "crash":
			found.Abnormal = cmp.Or(is["says"], "it crashed")
		case "load":
			found = is.outside()
		default:
			if err := is.play(ctx, "1ms"); err != nil || !s.Observe(is.observation(name)) {
				return found, err
			}
		}
	}
	return found, nil
}

func (p *puppet) List(ctx context.Context, files []string) ([]lang.Test, error) {
	p.note("list", files, nil, func() {})
	names, rest, _ := strings.Cut(p.next(&p.lists), ",")
	if names == "error" {
		return nil, errBrokeDown
	}
	return testsNamed(names), cuesOf(rest).play(ctx, "0s")
}

func (p *puppet) Compiles(ctx context.Context, m *mutant.Mutant) (bool, error) {
	is := cuesOf(p.next(&p.compiles))
	p.mu.Lock()
	p.compiled = append(p.compiled, m.ID)
	p.mu.Unlock()
	return !is.has("unbuildable"), is.play(ctx, "0s")
}

func (*puppet) SyntaxError(context.Context, string, []byte) (*lang.Fault, error) { return nil, nil }

func (p *puppet) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed++
}

func (p *puppet) Worker(*sandbox.Box) (lang.Worker, error) {
	if err := cuesOf(p.next(&p.starts)).play(context.Background(), "0s"); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.started++
	return p, nil
}

func (p *puppet) Advance(done, total int) {
	p.steps = append(p.steps, fmt.Sprintf("%d/%d", done, total))
}
