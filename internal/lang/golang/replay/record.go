package replay

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/value"
)

func (r *replayer) Record(ctx context.Context, limit time.Duration) (*value.Catalog, error) {
	if limit == 0 {
		// The replayer that records starts with the first host.
		_, err := r.shared(ctx, r.hosts[len(r.hosts)-1])
		return &value.Catalog{}, err
	}
	all := &value.Catalog{Shapes: map[string]value.Shape{}, Typed: true}
	var scenes []*value.Value
	var fault error
	for _, h := range r.hosts {
		b, err := r.shared(ctx, h)
		if err != nil {
			return nil, err
		} else if b.path == "" {
			fault = unbuildable(h, b.fault)
			continue
		}
		share := limit / time.Duration(len(r.hosts))
		seeds, err := r.recordCalls(ctx, h, b, share/2)
		if err != nil {
			return nil, err
		}
		all.Exclusive = all.Exclusive || r.box.TakeContact() == lang.Shared
		quick, err := r.timeScenes(ctx, h, share/2)
		if err != nil {
			return nil, err
		}
		all.Seeds, scenes = append(all.Seeds, seeds...), append(scenes, quick...)
		h.addTo(all)
	}
	if all.Seeds = append(all.Seeds, scenes...); len(all.Callables) == 0 && fault != nil {
		return nil, fault
	}
	return all, nil
}

// addTo lets a type's own package have the last word on its shape, since only that can name all of its fields.
func (h *host) addTo(all *value.Catalog) {
	shapes := maps.Clone(h.Shapes)
	maps.Copy(shapes, all.Shapes)
	all.Shapes, all.Literals = shapes, append(all.Literals, h.Literals...)
	for _, c := range h.Callables {
		if !slices.ContainsFunc(all.Callables, func(other value.Callable) bool { return other.Name == c.Name && other.Receiver == c.Receiver }) {
			all.Callables = append(all.Callables, c)
		}
	}
}

func (r *replayer) recordCalls(ctx context.Context, h *host, b *binary, limit time.Duration) ([]*value.Value, error) {
	var names []string
	for _, test := range h.tests {
		names = append(names, test.Object.Name())
	}
	if len(names) == 0 {
		return nil, nil
	}
	// One at a time, so that a method is noted with its own receiver.
	p, err := r.start(h, b, orders{Recording: true}, r.targets.Plain(), "-test.run=^("+strings.Join(names, "|")+")$", "-test.parallel=1")
	if err != nil {
		return nil, err
	}
	all := make(chan []*value.Value, 1)
	go func() {
		var seeds []*value.Value
		for a := range p.answers {
			seeds = append(seeds, a.Seed)
		}
		all <- seeds
	}()
	_, _ = await.Next(ctx, p.Done(), p.PID, limit, nil)
	p.Stop()
	defer p.pipe.Close()
	return <-all, ctx.Err()
}

// timeScenes tries each scene, and returns the seeds of all but those seen to be slow or of no use.
func (r *replayer) timeScenes(ctx context.Context, h *host, limit time.Duration) (seeds []*value.Value, _ error) {
	const slowest = 500 * time.Millisecond
	var all [][]*value.Value
	trial := lang.Replay{Limit: slowest, Deadline: time.Now().Add(limit)}
	r.spelling.Lock()
	for _, s := range h.scenes {
		all = append(all, s.Seeds())
		trial.Probes = append(trial.Probes, all[len(all)-1][0])
	}
	r.spelling.Unlock()
	results, err := r.replayIn(ctx, h, trial)
	for i, result := range results {
		if !result.Lost && (len(result.Seen) > 0 || replaying.Late(trial)) {
			seeds = append(seeds, all[i]...)
		}
	}
	return seeds, err
}
