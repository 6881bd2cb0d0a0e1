package probe

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// sort is a kind of difference, whatever its cause.
type sort struct {
	shift value.Shift
	// detail is the gist of an error, or the direction of a flip.
	detail string
}

// divergence is one difference between the versions, on one probe.
type divergence struct {
	sort
	entry *entry
	// check would make the test, and shown is the part of it that tells what happened.
	check, shown  value.Check
	before, after []*value.Value
	cost          int
}

func (d *divergence) witness() Witness {
	return Witness{Probe: d.entry.probe, Check: d.check, Instead: d.after, Cost: d.cost, entry: d.entry}
}

// diverge returns a probe's main difference. A crash in a view of the result counts apart, so that it hides no other.
func (c *Comparison) diverge(e *entry, before, after []*value.Value) (found []*divergence) {
	differences := value.Differences(before, after)
	if len(after) == 0 {
		differences = value.Differences(before, endless)
	} else if first := before[0]; first.Is(value.Crashed) && !after[0].Is(value.Crashed) && c.parentHas(e.probe) {
		differences = []value.Difference{{Check: value.Check{Root: first, Aspect: value.HasType}}}
	}
	if len(differences) == 0 {
		return nil
	}
	var all []*divergence
	cost := c.costOf(e)
	for _, difference := range differences {
		if isFleeting(difference.Check, e.probe) {
			continue
		}
		d := &divergence{entry: e, check: difference.Check, before: before, after: after, cost: cost + difference.Cost}
		if d.shift, d.shown = d.check.Shift(after); len(after) == 0 {
			d.shift, d.shown = value.Hangs, value.Check{Root: cmp.Or(value.Keyed(before, value.Result), d.check.Root)}
		} else if result := value.Keyed(before, value.Result); result != nil && d.check.Root != result && value.Keyed(after, value.Result).IsError() {
			d.shown = value.Check{Root: result}
		} else if d.check.Root == result && result.Is(value.Null) && len(differences) > 1 && e.probe.Is(value.Method) && after[0].IsError() {
			continue // A statement has no result to check, so the receiver serves better.
		}
		if d.check.PrivateView() != "" {
			d.cost += costOfPrivateQuestion
		}
		all = append(all, d)
	}
	slices.SortStableFunc(all, func(a, b *divergence) int {
		return cmp.Or(rank(a.check.PrivateView() != "")-rank(b.check.PrivateView() != ""), slices.Index(value.Shifts, a.shift)-slices.Index(value.Shifts, b.shift))
	})
	for _, d := range all {
		if len(found) == 0 || d.shift != value.Crashes {
			now, _ := d.shown.Find(after)
			d.detail, found = detailOf(d.shift, d.shown.Want(), now, e.probe), append(found, d)
			if d.shift != value.Crashes || len(d.shown.Path) == 0 {
				break
			}
		}
	}
	return found
}

// parentHas is false for a call of something new, whose crash on the parent says nothing.
func (c *Comparison) parentHas(probe *value.Value) bool {
	return probe.Is(value.Scene) || slices.ContainsFunc(c.Catalogs[Parent].Callables, func(other value.Callable) bool { return other.Name == probe.Text })
}

func detailOf(shift value.Shift, was, now, probe *value.Value) string {
	switch shift {
	case value.Crashes, value.Refuses, value.OtherError:
		return gist(now, probe)
	case value.Accepts, value.Mended:
		return shortName(was.Type)
	case value.Flipped:
		return now.Text
	case value.Altered:
		return damageOf(was, now, probe)
	}
	return ""
}

var particulars = lazy.Regexp(`(?s)['"` + "`" + `:\n(].*|\d+`)

// gist is an error's type and the start of its message, without what it quotes of the input.
func gist(err, probe *value.Value) string {
	const mostWords, shortest = 4, 2
	message := err.Text
	if err.Is(value.Crashed) {
		// The runtime's messages quote types and names, and it is the words between that tell them apart.
		message = quoted.ReplaceAllString(message, "")
	}
	probe.Walk(func(_ []int, v *value.Value) {
		if v.Is(value.Text) && len(v.Text) >= shortest {
			message = strings.ReplaceAll(message, v.Text, "'")
		}
	})
	words := strings.Fields(particulars.ReplaceAllString(message, ""))
	return strings.TrimSpace(shortName(err.Type) + " " + strings.Join(words[:min(len(words), mostWords)], " "))
}

var quoted = lazy.Regexp(`'[^']*'|"[^"]*"|^runtime error:`)

// confirm runs probes again on both versions, in the other order and in a copy with another hash seed and time zone. It
// returns the differences in what both runs agree on.
func (c *Comparison) confirm(ctx context.Context, doubtful []*divergence, limit time.Duration) (confirmed []*divergence, _ error) {
	var firsts []*divergence
	var probes []*value.Value
	for _, d := range slices.Backward(doubtful) {
		if !slices.Contains(probes, d.entry.probe) {
			firsts, probes = append(firsts, d), append(probes, d.entry.probe)
		}
	}
	again, err := c.onBoth(ctx, c.Hands[len(c.Hands)-1:], lang.Replay{Probes: probes, Limit: limit})
	for i, d := range slices.Backward(firsts) {
		before, after := again[Parent][i], again[Child][i]
		if len(before.Seen) > 0 && after.Lost == (len(d.after) == 0) && (after.Lost || len(after.Seen) > 0) {
			confirmed = append(confirmed, c.diverge(d.entry, c.agreed(d.before, before.Seen), c.agreed(d.after, after.Seen))...)
		}
	}
	return confirmed, err
}

// noise has, for each view of a type, how much more often it has varied between two runs than not.
type noise map[[2]string]int

// agreed hides what two runs of one version do not agree on.
func (n noise) agreed(seen, again []*value.Value) []*value.Value {
	roots := make([]*value.Value, len(seen))
	for i, root := range seen {
		roots[i] = n.common(root, value.Keyed(again, root.Key))
	}
	return roots
}

func (n noise) common(a, b *value.Value) *value.Value {
	switch {
	case a.Is(value.Opaque):
		return a
	case a.IsError() && b != nil && a.Kind == b.Kind && a.Type == b.Type && a.Text != b.Text:
		// The message may hold an address or a path.
		return a.Saying("").Holding()
	case b == nil || a.Kind != b.Kind || a.Type != b.Type || a.Text != b.Text || len(a.Items) != len(b.Items):
		return &value.Value{Kind: value.Opaque, Key: a.Key}
	}
	items := slices.Clone(a.Items)
	for i, item := range items {
		if items[i] = n.common(item, b.Items[i]); a.Is(value.Map) && i%2 == 0 && items[i].Is(value.Opaque) {
			return &value.Value{Kind: value.Opaque, Key: a.Key}
		} else if item.Key != "" && !item.Is(value.Opaque) {
			n[[2]string{a.Type, item.Key}] += 2*rank(items[i].Is(value.Opaque)) - 1
		}
	}
	return a.Holding(items...)
}

// quiet hides the views that are known to vary, such as an id or a time. It is for values that nothing else has seen yet.
func (n noise) quiet(seen []*value.Value) []*value.Value {
	const often = 3
	for _, v := range seen {
		for at, item := range n.quiet(v.Items) {
			if item.Key != "" && n[[2]string{v.Type, item.Key}] >= often {
				v.Items[at] = &value.Value{Kind: value.Opaque, Key: item.Key}
			}
		}
	}
	return seen
}
