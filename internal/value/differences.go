package value

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Difference is a check that one run meets and another does not.
type Difference struct {
	Check
	// Cost grows with how hard the check is to read, and how little it says.
	Cost int
}

// What a check costs besides the size of its literal.
const (
	costOfStep, costOfPart, costOfLength, costOfType, costOfAbsence = 4, 10, 14, 24, 20
	// largestLiteral is the Size past which a value is checked in parts.
	largestLiteral = 40
)

// Size is about a quarter of the characters that it takes to write a value.
func (v *Value) Size() int {
	size := 1 + (len(v.Key)+len(v.Text))/4
	if v.Is(Call, Name, Method, Scene) {
		size = 3
	} else if v.Is(Int, Float) {
		size = 1 + len(v.Text)/2
	}
	for _, item := range v.Items {
		size += item.Size()
	}
	return size
}

// Differences lists checks that hold for what was seen in one run and fail for another, the cheapest first.
// It never asks for a crash, since that pins no behaviour that anyone meant.
func Differences(seen, other []*Value) []Difference {
	var d differ
	for rank, root := range seen {
		// A test looks at nothing after a call that raises.
		if root.Is(Crashed) || len(other) == 0 || root.Key != Result && Keyed(seen, Result).IsError() {
			break
		}
		const mostForRank = 8
		d.root = root
		if twin := Keyed(other, root.Key); twin != nil {
			d.compare(nil, root, twin, min(rank, mostForRank))
		} else {
			d.pin(nil, root, costOfAbsence+min(rank, mostForRank))
		}
	}
	found := slices.DeleteFunc(d.found, func(found Difference) bool { return !found.Fails(other) })
	slices.SortStableFunc(found, func(a, b Difference) int { return cmp.Compare(a.Cost, b.Cost) })
	return found
}

type differ struct {
	root  *Value
	found []Difference
}

func (d *differ) add(path []int, aspect Aspect, part string, cost int) {
	d.found = append(d.found, Difference{Check{d.root, slices.Clone(path), aspect, part}, cost + len(part)/4})
}

// addPart prefers a whole line, which reads as a sentence, to a shorter scrap.
func (d *differ) addPart(path []int, a *Value, part string, cost int) {
	if !slices.ContainsFunc(strings.Split(a.Text, "\n"), func(line string) bool { return strings.TrimSpace(line) == part }) {
		cost += costOfPart
	}
	d.add(path, Contains, part, cost+costOfPart/2)
}

func (v *Value) costOfView() int {
	const costOfPrivate = 30
	if v.isPrivateView() {
		return costOfStep + costOfPrivate
	}
	return costOfStep
}

func (v *Value) isSmallLiteral() bool { return v.IsLiteral() && v.Size() <= largestLiteral }

func (d *differ) compare(path []int, a, b *Value, cost int) {
	const enough = 64
	switch b = b.plainAs(a); {
	case a.Is(Opaque, Crashed) || b.Is(Opaque) || len(d.found) > enough || Equal(a, b):
		return
	case b == nil || b.IsError() != a.IsError() || b.Is(Null) && !a.Is(Null):
		d.pin(path, a, cost)
		return
	case a.isSmallLiteral() && !alike(a, b):
		d.add(path, Equals, "", cost+a.Size()/2)
	case a.Is(Call):
		return
	}
	if a.Is(Text, Raised) && (b.Is(Text) || b.IsError()) {
		for _, part := range partsOnlyIn(a.Text, b.Text) {
			d.addPart(path, a, part, cost)
		}
		for _, part := range partsOnlyIn(b.Text, a.Text) {
			if a.Is(Text) {
				d.add(path, Lacks, part, cost+2*costOfPart)
			}
		}
	}
	if (a.Type != b.Type || a.Kind != b.Kind) && !a.Is(Null, Name, Call) {
		d.add(path, HasType, "", cost+costOfType)
	}
	if at := slices.IndexFunc(a.Items, func(item *Value) bool { return item.Key == Itself }); at >= 0 && !b.Is(Object) {
		d.compare(append(path, at), a.Items[at], b, cost)
	}
	if a.Kind != b.Kind || a.Is(Call) {
		return
	}
	if a.Is(List, Map, Record) && a.Length() != b.Length() {
		d.add(path, HasLength, "", cost+costOfLength)
	}
	for i, item := range a.Items {
		if a.Kind == Map && (i%2 == 0 || !a.Items[i-1].isSmallLiteral()) {
			continue
		}
		// An object may lack a view only because its shim ran out of room.
		if twin := a.counterpart(i, b); twin != nil || !a.Is(Object, Raised) {
			d.compare(append(path, i), item, twin, cost+item.costOfView()+min(i/4, costOfStep))
		}
	}
}

// pin adds telling checks on a value whose counterpart is missing, null or an error, so that any will do.
func (d *differ) pin(path []int, a *Value, cost int) {
	switch {
	case a.Is(Opaque, Crashed):
	case a.Is(Null):
		d.add(path, Equals, "", cost+costOfAbsence)
	case a.isSmallLiteral():
		d.add(path, Equals, "", cost+a.Size()/2)
	case a.Is(Raised):
		d.add(path, HasType, "", cost+2)
	case a.Is(Text):
		for _, part := range partsOnlyIn(a.Text, "") {
			d.addPart(path, a, part, cost)
		}
	case a.Is(List, Map):
		d.add(path, HasLength, "", cost+costOfLength)
	default:
		const mostViews = 6
		for i, item := range a.Items[:min(len(a.Items), mostViews)] {
			if item.isSmallLiteral() && !item.Is(Null) && !a.Is(Call) {
				d.add(append(path, i), Equals, "", cost+item.costOfView()+i+item.Size()/2)
			}
		}
		d.add(path, Exists, "", cost+2*costOfType)
	}
}

var wordOrMark = lazy.Regexp(`[\pL\pN_]+|[^\pL\pN_]`)

// partsOnlyIn returns a few short stretches of text that other lacks: whole lines, or the words around a difference in a long one.
func partsOnlyIn(text, other string) (parts []string) {
	const most, longest, margin = 4, 60, 5
	known := map[string]bool{}
	for line := range strings.Lines(other) {
		known[line] = true
	}
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if known[line] || trimmed == "" || strings.Contains(other, line) {
			continue
		}
		known[line] = true
		if len(trimmed) <= longest && !strings.Contains(other, trimmed) {
			parts = append(parts, trimmed)
		}
		words := wordOrMark.FindAllString(line, -1)
		for at := 0; at < len(words) && len(parts) < most; at++ {
			if part := strings.Join(words[max(0, at-margin):at+1], ""); at >= min(margin, len(words)-1) && !strings.Contains(other, part) {
				parts = append(parts, strings.Join(words[max(0, at-margin):min(len(words), at+margin)], ""))
				at += 2 * margin
			}
		}
		if len(parts) >= most {
			break
		}
	}
	return slices.DeleteFunc(slices.Compact(parts), func(part string) bool { return len(part) > 2*longest })
}
