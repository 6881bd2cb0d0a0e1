package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/gotest"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/sandbox"
	"github.com/diffcatch/diffcatch/internal/value"
)

// replayer implements lang.Replayer.
type replayer struct {
	*Prober
	box     *sandbox.Box
	builder *gotest.Builder
}

func (*replayer) Close() {}

// Limits on a TestMain.
const startLimit, endLimit = 30 * time.Second, time.Second

func (r *replayer) Replay(ctx context.Context, replay lang.Replay) ([]lang.Replayed, error) {
	results, indexes := make([]lang.Replayed, len(replay.Probes)), map[*host][]int{}
	for i, probe := range replay.Probes {
		h := r.hostOf(probe)
		indexes[h] = append(indexes[h], i)
	}
	for _, h := range r.hosts {
		share := replay
		share.Probes = nil
		for _, i := range indexes[h] {
			share.Probes = append(share.Probes, replay.Probes[i])
		}
		ran, err := r.replayIn(ctx, h, share)
		if err != nil {
			return results, err
		}
		for i := range ran {
			results[indexes[h][i]] = ran[i]
		}
	}
	return results, nil
}

func (r *replayer) replayIn(ctx context.Context, h *host, replay lang.Replay) ([]lang.Replayed, error) {
	if len(replay.Probes) == 0 {
		return nil, nil
	}
	started := time.Now()
	b, active, err := r.binaryFor(ctx, h, replay.Mutant)
	if b == nil {
		return nil, err
	} else if !replay.Deadline.IsZero() {
		replay.Deadline = replay.Deadline.Add(time.Since(started)) // A build is of no use unless its probes get to run.
	}
	o := orders{Probes: filepath.Join(r.box.Private, "probes"), Active: active, Mutated: replay.Mutant != nil, Guided: replay.Guided}
	return replaying.InBatches(ctx, replay, func(probes []*value.Value) ([]lang.Replayed, error) {
		if err := r.hand(h, probes, o.Probes); err != nil {
			return nil, err
		}
		p, err := r.start(h, b, o, r.targets.Plain(), "-test.run=^"+serverTest+"$", "-test.timeout=0")
		if err != nil {
			return nil, err
		}
		results, grace := r.follow(ctx, p, h, b, replay, probes), time.Duration(0)
		if len(results) == len(probes) && h.hasTestMain() {
			grace = endLimit
		}
		p.end(ctx, grace)
		return results, nil
	})
}

// hand writes probes to a file, as the shim takes them.
func (r *replayer) hand(h *host, probes []*value.Value, path string) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	for _, probe := range probes {
		if probe.Is(value.Scene) {
			r.spelling.Lock()
			if s := h.SceneOf(probe); s != nil {
				probe = s.ForShim(probe)
			} else {
				probe = probe.Saying("")
			}
			r.spelling.Unlock()
		}
		_ = encoder.Encode(probe)
	}
	return os.WriteFile(path, text.Bytes(), 0o600)
}

func (r *replayer) follow(ctx context.Context, p *process, h *host, b *binary, replay lang.Replay, probes []*value.Value) (results []lang.Replayed) {
	const sceneSlack = 5
	ready, err := p.next(ctx, startLimit)
	if err != nil {
		return nil
	}
	atStart := r.reach(ready.Marks)
	for _, t := range r.targets {
		for _, m := range t.Mutants {
			if h.links(t.Path) && (slices.Contains(r.atStart, m.ID) || slices.Contains(b.unswitched, t.Path)) {
				atStart.Add(lang.Reach{Executed: []string{m.ID}, Infected: []string{m.ID}})
			}
		}
	}
	for _, probe := range probes {
		a, err := p.next(ctx, replay.Limit+sceneSlack*h.timeOf(probe.Text))
		if err != nil {
			break
		}
		result := lang.Replayed{Seen: a.Seen}
		if probe.Is(value.Scene) && h.timeOf(probe.Text) == 0 {
			h.noteTime(probe.Text, a.Took)
		}
		if replay.Guided {
			result.Reach, result.Compared = r.reach(a.Marks), r.compared(a.Operands)
			result.Reach.Add(atStart)
			result.Path = slices.DeleteFunc(a.Marks, func(slot int) bool { return slot < r.firstBranch })
		}
		if results = append(results, result); replaying.Late(replay) {
			break
		}
	}
	return results
}
