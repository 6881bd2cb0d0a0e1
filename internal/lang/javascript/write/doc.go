package write

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// doc is code that has not yet been broken into lines.
type doc []piece

// piece is some text, or a list in brackets.
type piece struct {
	text        string
	open, close string
	items       []doc
	// whole is set on a statement that has its own end, and mayThrow on the await of a call that can fail before it gives a promise.
	whole, mayThrow bool
}

func text(s string) doc { return doc{{text: s}} }

func list(start, end string, items ...doc) doc { return doc{{open: start, close: end, items: items}} }

func call(callee string, arguments ...doc) doc {
	return join(text(callee), list("(", ")", arguments...))
}

func join(docs ...doc) doc { return slices.Concat(docs...) }

// String is the code on one line.
func (d doc) String() string {
	var out strings.Builder
	for _, p := range d {
		padding := ""
		if p.open == "{" && len(p.items) > 0 {
			padding = " "
		}
		out.WriteString(p.text + p.open + padding)
		for i, item := range p.items {
			if i > 0 {
				out.WriteString(", ")
			}
			out.WriteString(item.String())
		}
		out.WriteString(padding + p.close)
	}
	return out.String()
}

// printer breaks lines as Prettier does.
type printer struct {
	strings.Builder
	habits
}

func (p *printer) room() int {
	all := p.String()
	return p.width - utf8.RuneCountInString(strings.ReplaceAll(all[strings.LastIndexByte(all, '\n')+1:], "\t", "  "))
}

// lead is the width of a doc up to the first place where it can break.
func (d doc) lead(after int) (width int) {
	for _, p := range d {
		if width += utf8.RuneCountInString(p.text + p.open); len(p.items) > 0 {
			return width
		}
		width += len(p.close)
	}
	return width + after
}

// isTable matches a list of several lists, which gets a line for each.
func (p piece) isTable() bool {
	return p.open == "[" && len(p.items) > 1 && !slices.ContainsFunc(p.items, func(row doc) bool {
		return len(row) != 1 || len(row[0].items) < 2 || row[0].open != p.items[0][0].open
	})
}

func (d doc) holdsTable() bool {
	return slices.ContainsFunc(d, func(p piece) bool { return p.isTable() || slices.ContainsFunc(p.items, doc.holdsTable) })
}

// print writes a doc that is followed by after columns of text.
func (p *printer) print(d doc, indent string, after int) {
	for i, part := range d {
		flat, rest := d[i:i+1].String(), d[i+1:].lead(after)
		last := len(part.items) - 1
		switch {
		case last < 0 || utf8.RuneCountInString(flat)+rest <= p.room() && !d[i:i+1].holdsTable():
			p.WriteString(flat)
		case part.open == "(" && p.hugs(part.items):
			p.WriteString("(")
			for _, item := range part.items[:last] {
				p.WriteString(item.String() + ", ")
			}
			p.print(part.items[last], indent, 1+rest)
			p.WriteString(")")
		default:
			p.WriteString(part.open)
			for _, item := range part.items {
				p.WriteString("\n" + indent + p.indent)
				p.print(item, indent+p.indent, 1)
				p.WriteString(",")
			}
			p.WriteString("\n" + indent + part.close)
		}
	}
}

// hugs reports whether the last argument is an object or an array that can start on the line of the call.
func (p *printer) hugs(arguments []doc) bool {
	last := arguments[len(arguments)-1]
	before := list("(", "", arguments[:len(arguments)-1]...).String()
	return len(last) == 1 && len(last[0].items) > 0 && utf8.RuneCountInString(before)+len(", {") <= p.room()
}
