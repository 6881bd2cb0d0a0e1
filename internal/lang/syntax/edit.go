package syntax

import "bytes"

// Edit replaces the bytes from Start to End. It can matter only once Subject is evaluated.
type Edit struct {
	Subject     *Node
	Start, End  int
	Replacement string
	Operator    string
}

// An Operator proposes edits to nodes of certain kinds.
type Operator struct {
	Name  string
	Kinds []string
	Edits func(*Node) []Edit
}

// A Filter names one kind of mutant that would teach nothing, or that would not be safe to run.
type Filter struct {
	Name    string
	Matches func(Edit) bool
}

// Replace puts other text in the place of a part of subject.
func Replace(subject, part *Node, replacement string) Edit {
	return Edit{Subject: subject, Start: part.Start, End: part.End, Replacement: replacement}
}

// Cut takes bytes out of subject.
func Cut(subject *Node, start, end int) Edit { return Edit{Subject: subject, Start: start, End: end} }

// DropOperands leaves out each side of a logical operator.
func DropOperands(n *Node) []Edit {
	left, word, right := n.Child("left"), n.Child("operator"), n.Child("right")
	// The cut takes the gap before the operator too, unless that is on an earlier line.
	start := word.Start
	if left.LastLine == word.Line {
		start = left.End
	}
	edits := []Edit{Cut(n, start, n.End)}
	// In `a and b and c` the inner node already drops a, and b.
	if left.Kind != n.Kind || left.Child("operator").Kind != word.Kind {
		edits = append(edits, Cut(n, left.Start, right.Start))
	}
	return edits
}

// DropItem takes the i-th child out of a bracketed list, with one of its commas.
func DropItem(subject *Node, list []*Node, i int) Edit {
	switch item, before, after := list[i], list[i-1], list[i+1]; {
	case before.Is(",") && list[i-2].LastLine == item.Line:
		return Cut(subject, list[i-2].End, item.End)
	case after.Is(",") && list[i+2].Line == after.Line:
		return Cut(subject, item.Start, list[i+2].Start)
	case after.Is(","):
		return Cut(subject, item.Start, after.End)
	default:
		return Cut(subject, item.Start, item.End)
	}
}

// Drops reports whether the edit removes a node of a kind, whose keyword has the same name.
func (e Edit) Drops(kind string) bool {
	return bytes.Contains(e.Subject.Source[e.Start:e.End], []byte(kind)) && !bytes.Contains([]byte(e.Replacement), []byte(kind)) &&
		e.Subject.Contains(func(n *Node) bool { return n.Is(kind) && e.Start <= n.Start && n.End <= e.End })
}

func (e Edit) line() int {
	return e.Subject.Line + bytes.Count(e.Subject.Source[e.Subject.Start:e.Start], []byte("\n"))
}
