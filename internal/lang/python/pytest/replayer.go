package pytest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/lang/command"
	"github.com/diffcatch/diffcatch/internal/lang/python/replay"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Prober runs probes in forks of pytest sessions, so that they have the project's settings, plugins and fixtures.
type Prober struct {
	*Runner
	*replay.Theatre
	// took has the recorded time of each scene, by its test's key.
	took sync.Map
}

// Prober makes the runner one for probes. It cannot serve for a score afterwards.
func (r *Runner) Prober(theatre *replay.Theatre) *Prober {
	next := 0
	for _, t := range r.targets {
		t.AddTrail(t.Target, &next)
	}
	return &Prober{Runner: r, Theatre: theatre}
}

type replayer struct {
	*worker
	prober *Prober
	// scope is never nil, which would collect the whole suite.
	scope []lang.Test
}

// UnderUnittest is the command that serves a prober where there is no pytest. Django's settings module may be "".
func UnderUnittest(python string, env []string, settings string) Command {
	if settings != "" {
		env = append(slices.Clone(env), "DJANGO_SETTINGS_MODULE="+settings)
	}
	return Command{Command: command.Command{Argv: []string{python, "-m", "_diffcatch.probing.unittests"}, Env: env}}
}

// Replayer implements lang.Prober.
func (p *Prober) Replayer(box *sandbox.Box) (lang.Replayer, error) {
	w, err := p.install(box)
	if err != nil {
		return nil, err
	}
	staged := p.Staged()
	r := &replayer{w, p, []lang.Test{{File: "no file"}}}
	for _, file := range slices.Sorted(maps.Keys(staged)) {
		r.scope = append(r.scope, lang.Test{File: file})
	}
	return r, box.Restore(box.Pristine, staged)
}

// setUpPatience bounds what comes before a test's own time, such as collecting or migrating a database.
const setUpPatience = 2 * time.Minute

func (r *replayer) request(do string) request {
	c := request{Do: do, Functions: r.functions, MaySave: true}
	for _, file := range r.prober.TestFiles() {
		c.Files = append(c.Files, filepath.Join(r.box.Repo, file))
	}
	return c
}

// unmutated returns a process that has the probes in, and the session that it stems from.
func (r *replayer) unmutated(ctx context.Context) (*process, *session, error) {
	s, err := r.session(ctx, scopeOf(r.scope))
	if err == nil {
		s, err = r.withFixtures(ctx, s)
	}
	if err != nil {
		return nil, nil, err
	} else if s.process != nil {
		p, err := r.forkSession(ctx, s, r.probed())
		return p, s, err
	}
	p, _, err := r.collect(ctx, r.root, r.probed(), s.scope, setUpPatience)
	return p, s, err
}

// Record implements lang.Replayer.
func (r *replayer) Record(ctx context.Context, limit time.Duration) (*value.Catalog, error) {
	c := r.request(doRecord)
	c.Seconds = limit.Seconds()
	for _, t := range r.targets {
		for _, m := range t.Mutants {
			if !t.InFunction(&m) {
				c.Words = append(c.Words, strings.Split(m.Symbol, ".")...)
			}
		}
	}
	s, err := r.session(ctx, scopeOf(r.scope))
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	var listed []lang.Test
	for _, t := range s.tests {
		listed, files[t.Key] = append(listed, r.neutral(t)), r.neutral(t).File
	}
	// A test that ends the process is left out of the next attempt.
	for c.Tests = keys(r.prober.Cast(listed)); ; {
		catalog, culprit, err := r.record(ctx, c)
		if err != nil && culprit != "" && ctx.Err() == nil {
			c.Tests = slices.DeleteFunc(c.Tests, func(key string) bool { return key == culprit })
			continue
		} else if err != nil {
			return nil, err
		}
		for i, seed := range catalog.Seeds {
			if seed.Is(value.Scene) {
				catalog.Seeds[i] = seed.Saying(replay.SceneText(files[seed.Text], seed.Text))
				r.prober.Remember(catalog.Seeds[i])
			}
		}
		catalog.QuickScenes, catalog.Literals = r.areQuick(c.Tests), withSamples(catalog.Literals)
		return catalog, nil
	}
}

func (r *replayer) areQuick(tests []string) bool {
	const quick = 15 * time.Millisecond
	slow := 0
	for _, key := range tests {
		if took, recorded := r.prober.took.Load(key); !recorded || took.(time.Duration) > quick {
			slow++
		}
	}
	return 4*slow < len(tests)
}

// withSamples puts in the place of each regular expression some texts that it matches.
func withSamples(literals []*value.Value) (all []*value.Value) {
	for _, literal := range literals {
		if !literal.Is(value.Call) {
			all = append(all, literal)
			continue
		}
		for _, text := range replaying.Samples(literal.Items[0].Text) {
			all = append(all, literal.Items[0].Saying(text))
		}
	}
	return all
}

func (r *replayer) record(ctx context.Context, c request) (_ *value.Catalog, running string, err error) {
	p, _, err := r.unmutated(ctx)
	if p != nil {
		defer func() { r.release(p, r.readMarks().contact()) }()
	}
	if err != nil {
		return nil, "", err
	}
	for p.send(c); ; {
		e, err := p.next(ctx, setUpPatience, nil)
		switch {
		case err != nil:
			return nil, running, fmt.Errorf("recording the tests: %w: %s", err, p.family.TakeOutput())
		case e.Event == "started":
			running = e.Key
		case e.Event == "ended":
			if running = ""; e.SlowFixture {
				r.startsSlowFixture.Store(e.Key, true)
			}
			r.prober.took.Store(e.Key, time.Duration(e.Seconds*float64(time.Second)))
		case e.Event == "done":
			return e.Catalog, "", nil
		}
	}
}

// Replay implements lang.Replayer.
func (r *replayer) Replay(ctx context.Context, wanted lang.Replay) ([]lang.Replayed, error) {
	return replaying.InBatches(ctx, wanted, func(probes []*value.Value) ([]lang.Replayed, error) {
		c := r.request(doReplay)
		c.Survey, c.Seconds = wanted.Guided, time.Until(cmp.Or(wanted.Deadline, time.Now().Add(time.Hour))).Seconds()
		for _, probe := range probes {
			if probe.Is(value.Scene) {
				probe = probe.Saying(replay.SceneKey(probe.Text))
			}
			c.Probes = append(c.Probes, probe)
		}
		p, atLoad, err := r.launchFor(ctx, wanted.Mutant, &c)
		if p != nil {
			defer func() { r.release(p, r.readMarks().contact()) }()
		}
		if errors.Is(err, await.ErrExited) || errors.Is(err, await.ErrOverdue) {
			return make([]lang.Replayed, len(probes)), nil
		} else if err != nil {
			return nil, err
		}
		p.send(c)
		return r.gather(ctx, p, c.Probes, wanted.Limit, atLoad), nil
	})
}

// launchFor returns a process for a mutant or for none, and for none the mutants that act on every probe.
func (r *replayer) launchFor(ctx context.Context, m *mutant.Mutant, c *request) (_ *process, atLoad lang.Reach, err error) {
	if m == nil {
		p, s, err := r.unmutated(ctx)
		if err != nil {
			return p, atLoad, err
		}
		atLoad = r.slots.Reach(s.marks)
		for _, t := range r.targets {
			for _, m := range t.Mutants {
				if !t.InFunction(&m) {
					atLoad.Add(lang.Reach{Executed: []string{m.ID}, Infected: []string{m.ID}})
				}
			}
		}
		return p, atLoad, nil
	}
	t := &trial{Trial: lang.Trial{Mutant: m, Tests: r.scope, Limit: func(string) time.Duration { return setUpPatience }}, worker: r.worker}
	if t.session, err = r.sessionToSwapIn(ctx, t.Trial); err != nil {
		return nil, atLoad, err
	}
	if c.Swap, c.MaySave = t.session != nil, false; c.Swap {
		c.Mutated = r.mutated(m)
	}
	err = t.launch(ctx)
	return t.process, atLoad, err
}

func (r *replayer) gather(ctx context.Context, p *process, probes []*value.Value, limit time.Duration, atLoad lang.Reach) (results []lang.Replayed) {
	if _, err := p.await(ctx, "started", setUpPatience); err != nil {
		return make([]lang.Replayed, len(probes))
	}
	for i, probe := range probes {
		allowed := limit
		if took, recorded := r.prober.took.Load(probe.Text); recorded {
			allowed += 5 * took.(time.Duration)
		}
		// The first of some calls or scenes may import the code, and sets up the fixtures.
		if i == 0 || probe.Is(value.Scene) != probes[i-1].Is(value.Scene) {
			allowed += r.longestScene() + time.Second
		}
		e, err := p.next(ctx, allowed, nil)
		for err == nil && e.Event == "migrated" {
			e, err = p.next(ctx, allowed, nil)
		}
		if err != nil || e.Event != "ended" {
			break
		}
		if e.Database {
			r.prober.NeedsDatabase(probe)
		}
		reach := r.slots.Reach(e.Marks)
		reach.Add(atLoad)
		results = append(results, lang.Replayed{Seen: e.Seen, Reach: reach, Path: e.Path, Compared: e.Compared})
	}
	return results
}

func (r *replayer) longestScene() (longest time.Duration) {
	for _, took := range r.prober.took.Range {
		longest = max(longest, 3*took.(time.Duration))
	}
	return longest
}
