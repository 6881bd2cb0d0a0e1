package probe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// sweep is the variants of the seeds that are tried one and all, before chance has a say in much.
type sweep struct {
	*Comparison
	calls, scenes []*entry
}

const mostSweptCalls, mostSweptScenes = 4800, 240

func (c *Comparison) sweep() *sweep {
	w, seeds := &sweep{Comparison: c}, c.variedSeeds()
	// The first few get all that there is, so that no kind of variant waits for the corners of a thousand seeds.
	const thorough, ofEachType = 8, 2
	types := map[string]int{}
	for i, seed := range seeds {
		if len(w.calls) >= mostSweptCalls && !seed.isScene() {
			continue
		}
		w.addCorners(seed)
		if types[seed.probe.Type]++; types[seed.probe.Type] <= ofEachType {
			w.addMethods(seed)
		}
		if i < thorough && !seed.isScene() {
			w.addWords(seed)
		}
	}
	return w
}

// excerpts makes seeds of the single lines of the tests' documents. What they show makes a short question, and they run sooner.
func (c *Comparison) excerpts() (batch []*entry) {
	const shortest, ofEach, most = 3, 12, 400
	for _, seed := range c.variedSeeds() {
		for _, s := range c.slots(seed.probe) {
			if lines := slices.Collect(strings.Lines(s.Text)); s.Is(value.Text, value.Bytes) && len(lines) >= shortest && !seed.isScene() {
				for _, at := range c.random.Perm(len(lines))[:min(len(lines), ofEach)] {
					line := strings.TrimSpace(lines[at])
					probe := seed.probe.Put(s.path, s.Saying(line))
					if e := c.admit(probe, probe, false); e != nil && !isUnclosed(line) {
						batch, c.seedTexts[line] = append(batch, e), true
					}
				}
			}
		}
		if len(batch) >= most {
			break
		}
	}
	return batch
}

// variedSeeds puts first those that reach the change, and of them the cheapest of each callee and behaviour in turn.
func (c *Comparison) variedSeeds() []*entry {
	seeds := slices.DeleteFunc(slices.Clone(c.entries), func(e *entry) bool { return e.probe != e.origin || !e.isUsable() })
	slices.SortStableFunc(seeds, func(a, b *entry) int { return cmp.Compare(a.cost, b.cost) })
	const ofBehaviour, ofRefusal, ofPrivate = 20, 3, 30
	turn, alike, callee := map[*entry]int{}, map[uint64]int{}, map[string]int{}
	for _, e := range seeds {
		turn[e] = ofBehaviour*alike[e.behaviour] + ofRefusal*rank(e.Seen[0].IsError()) + ofPrivate*rank(slices.ContainsFunc(c.slots(e.probe), slot.isPrivate))
		if alike[e.behaviour]++; alike[e.behaviour] == 1 {
			turn[e], callee[e.probe.Text] = turn[e]+callee[e.probe.Text], callee[e.probe.Text]+1
		}
		if !slices.ContainsFunc(e.Reach.Executed, func(id string) bool { return c.wanted[id] }) {
			turn[e] += ofBehaviour * len(seeds)
		}
	}
	slices.SortStableFunc(seeds, func(a, b *entry) int { return cmp.Compare(turn[a], turn[b]) })
	return seeds
}

func (w *sweep) add(seed *entry, probe *value.Value, odd bool) {
	into, most := &w.calls, mostSweptCalls
	if seed.isScene() {
		into, most = &w.scenes, w.maker.scenes(mostSweptScenes)
	}
	if len(*into) < most {
		if e := w.admit(probe, seed.origin, odd); e != nil {
			*into = append(*into, e)
		}
	}
}

func (w *sweep) addCorners(seed *entry) {
	const mostSlots, mostKinInScene = 10, 3
	for _, s := range some(w.maker, w.slots(seed.probe), mostSlots) {
		for _, hollow := range w.hollows(s) {
			w.add(seed, seed.probe.Put(s.path, hollow), hollow.Kind != s.Kind)
		}
		corners := w.corners(s)
		if seed.isScene() && s.Is(value.Text) {
			corners = w.few(kinOf(s), mostKinInScene)
		}
		for _, corner := range corners {
			w.add(seed, seed.probe.Put(s.path, corner), corner.Kind != s.Kind)
		}
	}
}

func (w *sweep) addMethods(seed *entry) {
	const ofEach = 3
	for _, method := range w.methods[seed.probe.Type] {
		for range ofEach * rank(!method.Private) {
			w.add(seed, w.call(method, seed.probe, 1), false)
		}
	}
}

var nameLike = lazy.Regexp(`^[\pL_][\pL\pN_]*$`)

// addWords gives each name in a seed the words that mean something to the code. A name changes in all its places at once,
// so that a key still fits what refers to it.
func (w *sweep) addWords(seed *entry) {
	const mostNames = 2
	uses := map[string]int{}
	var names []string
	for _, s := range w.slots(seed.probe) {
		if s.Is(value.Text) && nameLike.MatchString(s.Text) && w.isFree(s) {
			if uses[s.Text]++; uses[s.Text] == 1 {
				names = append(names, s.Text)
			}
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return uses[b] - uses[a] })
	for _, name := range names[:min(len(names), mostNames)] {
		for _, word := range w.words {
			w.add(seed, renamed(seed.probe, name, word), false)
		}
	}
}

func renamed(v *value.Value, from, to string) *value.Value {
	if v.Is(value.Text) && v.Text == from {
		return v.Saying(to)
	} else if len(v.Items) == 0 {
		return v
	}
	items := make([]*value.Value, len(v.Items))
	for i, item := range v.Items {
		items[i] = renamed(item, from, to)
	}
	return v.Holding(items...)
}
