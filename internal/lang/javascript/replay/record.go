package replay

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	runner "github.com/diffcatch/diffcatch/internal/lang/javascript/node"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/scene"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Each file of scenes costs a run of its own in every batch.
const mostSeeds, mostScenes, mostSceneFiles = 600, 24, 3

// Record implements lang.Replayer.
func (r *replayer) Record(ctx context.Context, limit time.Duration) (*value.Catalog, error) {
	const testPatience = 10 * time.Second
	if carrier, err := r.carrier(ctx, r.Targets[0].Path); carrier == "" {
		return nil, cmp.Or(err, errors.ErrUnsupported)
	} else if limit == 0 {
		return &value.Catalog{}, r.warm(ctx)
	}
	var seeds []line
	var scenes []recordedScene
	exclusive, deadline := false, time.Now().Add(limit)
	for i, file := range r.Tests {
		if i > 0 && time.Now().After(deadline) {
			break
		}
		content := maps.Clone(r.traced)
		content[file] = recording(r.project, r.project.Module(file))
		o := orders{Time: max(time.Until(deadline), limit/2).Milliseconds(), Hidden: map[string][]string{}}
		out, err := r.stage.Run(ctx, runner.Job{File: file, Content: content, Orders: o, Patience: limit + testPatience, Clean: r.needsCleanWorker()})
		if err != nil {
			return nil, err
		}
		// The first file pays for loading what the others need too.
		if i == 0 {
			deadline = time.Now().Add(limit)
		}
		exclusive = exclusive || out.Contact == lang.Shared
		for _, l := range r.read(out) {
			if l.Seed != nil {
				seeds = append(seeds, l)
			} else if s := r.Scenes(file).Scene(file + scene.Separator + l.Test); s != nil && l.Passed && (l.Untold || isStaged(s)) {
				scenes = append(scenes, recordedScene{s, l})
			}
		}
	}
	defer r.lock()()
	r.catalog.Seeds = slices.Concat(r.chooseCalls(seeds), r.catalog.Seeds, r.chooseScenes(scenes))
	r.catalog.Exclusive = exclusive
	return r.catalog.Export(), nil
}

// warm starts the runner and loads the code, which would otherwise use up the first batch's time.
func (r *replayer) warm(ctx context.Context) error {
	load := &value.Value{Kind: value.Call, Text: outline.Symbol{Module: "/" + r.Targets[0].Path, Export: "noSuchExport"}.String()}
	_, err := r.Replay(ctx, lang.Replay{Probes: []*value.Value{load}, Guided: true, Limit: time.Second})
	return err
}

var staging = lazy.Regexp(`\b(vi|jest)\.\w|\bprocess\.env\b`)

// isStaged reports whether a test has surroundings that its calls alone would lack.
func isStaged(s *scene.Scene) bool {
	return staging.MatchString(s.Function.Text()) || slices.ContainsFunc(s.Setting(), func(n *node) bool { return staging.MatchString(n.Text()) })
}

// chooseCalls takes first those that show a new way through the code.
func (p *Prober) chooseCalls(recorded []line) []*value.Value {
	var ranks [4][]*value.Value
	taken, reached := map[string]bool{}, map[int]bool{}
	for _, l := range recorded {
		text := l.Seed.String()
		if taken[text] || l.Seed.Contains(isBound) || len(l.Marks) == 0 && !l.Seed.Contains(isOwn) {
			continue
		}
		taken[text] = true
		p.catalog.Learn(l.Seed)
		seed := p.catalog.Conform(l.Seed)
		callable, _ := p.catalog.Callable(seed)
		switch isNew := slices.ContainsFunc(l.Marks, func(slot int) bool { return !reached[slot] }); {
		case isNew:
			ranks[0] = append(ranks[0], seed)
		case slices.ContainsFunc(l.Marks, func(slot int) bool { return p.tracer.inner[slot] }):
			ranks[1] = append(ranks[1], seed)
		case callable.Near:
			ranks[2] = append(ranks[2], seed)
		case len(l.Marks) > 0 || callable.Result != "":
			ranks[3] = append(ranks[3], seed)
		}
		for _, slot := range l.Marks {
			reached[slot] = true
		}
	}
	seeds := slices.Concat(ranks[0], ranks[1], ranks[2], ranks[3][:min(len(ranks[3]), mostSeeds/10)])
	return seeds[:min(len(seeds), mostSeeds)]
}

// isBound matches a function that needs the variables of its test.
func isBound(v *value.Value) bool {
	_, isExport := outline.ParseSymbol(v.Text)
	return v.Is(value.Name) && !isExport && !standsAlone(v.Text)
}

func isOwn(v *value.Value) bool {
	symbol, _ := outline.ParseSymbol(v.Text)
	return v.Is(value.Call, value.Name) && symbol.File() != ""
}

type recordedScene struct {
	*scene.Scene
	line
}

// chooseScenes takes, again and again, the scene that reaches most of what those before it reach least.
func (p *Prober) chooseScenes(recorded []recordedScene) (seeds []*value.Value) {
	reachers, files := map[int]float64{}, map[string]bool{}
	worth := func(s recordedScene) (sum float64) {
		for _, slot := range s.Marks {
			if p.tracer.inner[slot] {
				sum += float64(1+4*len(p.tracer.slots[slot].Executed)) / (1 + reachers[slot]*reachers[slot])
			}
		}
		bringsNews := slices.ContainsFunc(s.Marks, func(slot int) bool { return p.tracer.inner[slot] && reachers[slot] == 0 })
		if !files[scene.Of(s.Name)] && (!bringsNews || len(files) == mostSceneFiles) {
			return 0
		}
		return sum / (20 + s.Milliseconds/10 + float64(s.Call.LastLine-s.Call.Line))
	}
	for len(recorded) > 0 && len(seeds) < mostScenes {
		best := slices.MaxFunc(recorded, func(a, b recordedScene) int { return cmp.Compare(worth(a), worth(b)) })
		if worth(best) == 0 {
			break
		}
		for _, slot := range best.Marks {
			reachers[slot]++
		}
		files[scene.Of(best.Name)], p.times[best.Name] = true, time.Duration(best.Milliseconds*float64(time.Millisecond))
		seeds = append(seeds, best.Scene.Seed())
		recorded = slices.DeleteFunc(recorded, func(s recordedScene) bool { return s.Scene == best.Scene })
	}
	return seeds
}
