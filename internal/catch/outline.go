package catch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/texts"
)

// function is a function, a class's own statements, or a constant, on one side of a change.
type function struct {
	path, symbol string
	first, last  int
	mutants      []mutant.Mutant
	// edited has its lines that the other side lacks.
	edited []change.Line
	// cause is an edited line elsewhere in its file that it depends on.
	cause *change.Line
	// twin is the same function on the other side, or nil.
	twin *function
}

func (f *function) isEdited(line int) bool {
	return slices.ContainsFunc(f.edited, func(l change.Line) bool { return l.Number == line })
}

func (f *function) name() string { return f.symbol[strings.LastIndex(f.symbol, ".")+1:] }

// owner is the class or type of a method, with its dot.
func (f *function) owner() string { return strings.TrimSuffix(f.symbol, f.name()) }

// sheet is a file on one side. It knows a block by its indentation, which serves for every language.
type sheet struct {
	lines     []string
	functions []*function
}

var (
	idleLine   = lazy.Regexp(`^\s*(#|//|/\*|\*/|\* |\*$|$|[\])}]+[,;]?\s*$|package \w+$)`)
	importLine = lazy.Regexp(`^\s*(import|from|export .*from)\b|^\s*(\w+ )?"[^"]*"$|\brequire\(`)
	declares   = lazy.Regexp(`^\s*(?:(?:export|default|async|static|public|private|protected|readonly|override|abstract|get|set|def|class|func|function\*?|` +
		`const|let|var|type|interface|enum)\s+)*(?:\([^)]*\)\s*)?[*#]?(?:[\w$]+\.)*([\pL_$][\pL\pN_$]*)\s*(?:[(<=:\[{]|\s\S|$)`)
	word = lazy.Regexp(`[\pL_$][\pL\pN_$]*`)
)

func declaredIn(line string) string {
	if found := declares.FindStringSubmatch(line); found != nil {
		return found[1]
	}
	return ""
}

// newSheet finds the functions of a file by the symbols of its mutants.
func newSheet(source []byte, mutants []mutant.Mutant) *sheet {
	s := &sheet{lines: strings.Split(string(change.Clean(source)), "\n")}
	bySymbol := map[string]*function{}
	for _, m := range mutants {
		if m.Symbol == "" {
			m.Symbol = declaredIn(s.lines[s.topOf(m.Line)-1])
		}
		if bySymbol[m.Symbol] == nil {
			bySymbol[m.Symbol] = &function{path: m.Path, symbol: m.Symbol, first: m.Line}
			s.functions = append(s.functions, bySymbol[m.Symbol])
		}
		f := bySymbol[m.Symbol]
		f.mutants, f.last = append(f.mutants, m), m.Line
	}
	for _, f := range s.functions {
		s.widen(f)
	}
	return s
}

// widen takes a function from its first and last mutants to its decorators and its end.
func (s *sheet) widen(f *function) {
	for at, depth := f.first, texts.Indent(s.lines[f.first-1])+1; at >= 1; at-- {
		line := s.lines[at-1]
		if idleLine.MatchString(line) || texts.Indent(line) >= depth || strings.HasPrefix(strings.TrimSpace(line), ")") {
			continue
		} else if depth = texts.Indent(line); declaredIn(line) == f.name() {
			f.first = at
			break
		}
	}
	indent := texts.Indent(s.lines[f.first-1])
	for f.first > 1 && strings.HasPrefix(strings.TrimSpace(s.lines[f.first-2]), "@") {
		f.first--
	}
	for at := f.last + 1; at <= len(s.lines); at++ {
		if line := s.lines[at-1]; !idleLine.MatchString(line) && texts.Indent(line) <= indent && !strings.HasPrefix(strings.TrimSpace(line), ")") {
			break
		}
		f.last = at
	}
}

// topOf is the first line of the outermost statement around a line, or of the entry in a group of declarations.
func (s *sheet) topOf(number int) int {
	entry := number
	for at := number; at >= 1; at-- {
		line := s.lines[at-1]
		switch {
		case idleLine.MatchString(line) || strings.HasPrefix(line, ")"):
		case line == "var (" || line == "const (" || line == "type (":
			return entry
		case texts.Indent(line) == 0:
			for at < len(s.lines) && strings.HasPrefix(s.lines[at-1], "@") {
				at++
			}
			return at
		case texts.Indent(line) < texts.Indent(s.lines[entry-1]):
			entry = at
		}
	}
	return number
}

// holder is the innermost function around a line, or nil.
func (s *sheet) holder(line int) (inner *function) {
	for _, f := range s.functions {
		if f.first <= line && line <= f.last && (inner == nil || f.last-f.first < inner.last-inner.first) {
			inner = f
		}
	}
	return inner
}

// mark gives edited lines to their functions, and to those that use what a line outside any function declares. It returns
// the lines that are neither's.
func (s *sheet) mark(edited []change.Line) (stray []change.Line) {
	const mostUsers = 6
	edited = slices.DeleteFunc(slices.Clone(edited), func(l change.Line) bool { return idleLine.MatchString(l.Text) })
	onlyImports := !slices.ContainsFunc(edited, func(l change.Line) bool { return !importLine.MatchString(s.lines[s.topOf(l.Number)-1]) })
	for _, line := range edited {
		holder, top := s.holder(line.Number), s.topOf(line.Number)
		names := []string{declaredIn(s.lines[top-1])}
		if holder != nil {
			if holder.edited = append(holder.edited, line); holder.symbol != names[0] || strings.Contains(s.lines[top-1], holder.symbol+"(") {
				continue
			}
		} else if importLine.MatchString(s.lines[top-1]) {
			if names = word.FindAllString(line.Text, -1); !onlyImports {
				continue
			}
		}
		users := slices.DeleteFunc(slices.Clone(s.functions), func(f *function) bool { return f == holder || !s.uses(f, names) })
		slices.SortStableFunc(users, func(a, b *function) int { return cmp.Compare(b.owner(), a.owner()) })
		for _, f := range users[:min(len(users), mostUsers)] {
			f.cause = cmp.Or(f.cause, &line)
		}
		if holder == nil && len(users) == 0 && !onlyImports {
			stray = append(stray, line)
		}
	}
	return stray
}

func (s *sheet) uses(f *function, names []string) bool {
	words := word.FindAllString(f.owner()+strings.Join(s.lines[f.first-1:f.last], "\n"), -1)
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(words, name) })
}
