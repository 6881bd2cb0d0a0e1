package mutate

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/mutant"
)

// Function is an outermost function, as a module that compiles to the same code at the same lines.
// Compiling it takes a fraction of the time that its whole file would.
type Function struct {
	// Line is that of the first decorator or the `def`, as in Python's co_firstlineno.
	Line int
	Name string
	// Blank is the number of empty lines that go before Module. Written out, those of all functions would be a file's length squared.
	Blank  int
	Module []byte
}

// Functions returns, unmutated, each function that has a mutant in its body.
func (f *File) Functions() []Function {
	var bodies []*node
	for _, body := range f.functions {
		if body != nil {
			bodies = append(bodies, body)
		}
	}
	slices.SortFunc(bodies, func(a, b *node) int { return cmp.Compare(a.Start, b.Start) })
	var functions []Function
	for _, body := range slices.Compact(bodies) {
		functions = append(functions, standalone(body, f.source[:body.End]))
	}
	return functions
}

// Mutated returns the function around m with m applied. It reports false if m is in no function's body.
func (f *File) Mutated(m *mutant.Mutant) (Function, bool) {
	body := f.functions[m.ID]
	if body == nil {
		return Function{}, false
	}
	function := standalone(body, f.source[:m.Start], []byte(m.Replacement), f.source[m.End:body.End])
	// Code can replace only code with the same free variables, and `super` brings one.
	if strings.Contains(m.Original, "super") && body.Line > body.Parent.Child("parameters").LastLine {
		function.Module = append(function.Module, body.Indentation()+"if 0: super()\n"...)
	}
	return function, true
}

// Aligned returns the file with m applied and with blank lines after m's function for any that m removed.
// Other functions then stand on disk where their code, loaded earlier, says they do.
func (f *File) Aligned(m *mutant.Mutant) []byte {
	source, body := m.Apply(f.source), f.functions[m.ID]
	lost := strings.Count(m.Original, "\n") - strings.Count(m.Replacement, "\n")
	if body == nil || lost <= 0 {
		return source
	}
	end := body.End + len(m.Replacement) - len(m.Original)
	if rest := bytes.IndexByte(source[end:], '\n'); rest >= 0 {
		return slices.Insert(source, end+rest+1, bytes.Repeat([]byte("\n"), lost)...)
	}
	return source
}

// standalone cuts the function that owns body out of the start of its file. It goes on with rest.
func standalone(body *node, start []byte, rest ...[]byte) Function {
	whole := body.Parent
	name := whole.Child("name").Text()
	if whole.Parent.Is("decorated_definition") {
		whole = whole.Parent
	}
	// Classes shape the names in their methods. Any other block only has to explain the indentation.
	var headers []string
	for block := whole.Parent; block.Parent != nil; block = block.Parent {
		if owner := block.Parent; owner.Is("class_definition") {
			headers = append(headers, owner.Indentation()+"class "+owner.Child("name").Text()+":\n")
		} else if block.Is("block") {
			headers = append(headers, owner.Indentation()+"if 1:\n")
		}
	}
	slices.Reverse(headers)
	module := slices.Concat([]byte(strings.Join(headers, "")+whole.Indentation()), start[whole.Start:], slices.Concat(rest...), []byte("\n"))
	return Function{Line: whole.Line, Name: name, Blank: max(0, whole.Line-1-len(headers)), Module: module}
}

// InFunction reports whether m is in the body of a function.
func (f *File) InFunction(m *mutant.Mutant) bool { return f.functions[m.ID] != nil }
