package mutate

import (
	"bytes"
	"path"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

var rules = syntax.Rules{
	Operators: operators, Filters: filters, DoesWork: doesWork, Block: "statement_block", Entry: entry,
	Forbids: func(e edit) bool { return e.Subject.Closest(isType) != nil },
	Describe: func(e edit, m *mutant.Mutant) {
		m.Symbol, m.Spins = symbol(e.Subject), spins(e)
		m.SkipsEffect = e.Operator == "delete-statement" && e.Subject.Is("expression_statement")
	},
}

// Scan returns the mutants that start on a file's changed lines, and the changed statements that got none.
func Scan(file lang.Changed) ([]mutant.Mutant, []lang.Gap) {
	return rules.Scan(file.Path, parser(file.Path)(file.Source, file.Lines), file.Lines)
}

func doesWork(n *node) bool {
	return n.Is("expression_statement", "lexical_declaration", "variable_declaration") && !n.Contains(isFunction) &&
		n.Contains(func(n *node) bool { return n.Is("call_expression", "new_expression") && calleeName(n) != "require" })
}

var (
	namedStride = lazy.Regexp(`^(\w+) ?[+-]= ?([a-zA-Z_]\w*);?$`)
	belowLength = lazy.Regexp(`^(\w+) ?<=? ?[\w.#]+\.length(?: ?[+-] ?\d+)?$`)
)

// spins matches an edit that keeps a loop's counter from ever getting to its bound.
func spins(e edit) bool {
	step := e.Subject.Closest(func(n *node) bool { return n.IsStatement() || n.Field == "increment" })
	loop := step.Parent
	if loop.Is("statement_block") {
		loop = loop.Parent
	}
	if !loop.Is("for_statement", "while_statement") || conditionOf(loop) == nil || e.Operator != "arithmetic" && e.Operator != "delete-statement" {
		return false
	}
	condition := conditionOf(loop).Text()
	rest := string(loop.Source[conditionOf(loop).End:step.Start]) + string(loop.Source[step.End:loop.End])
	// Whatever becomes of a length, a counter that runs down stays under it.
	if counted := belowLength.FindStringSubmatch(condition); counted != nil && (e.Replacement == "--" || e.Replacement == "-=") {
		condition = counted[1] + " < 0"
	}
	// The unmutated loop ends, so a stride that nothing in it changes leads to the bound as a number would.
	if stride := namedStride.FindStringSubmatch(step.Text()); stride != nil {
		return mutant.StepsCounter(condition, stride[1]+"++", rest) && mutant.StepsCounter(stride[2]+" < 0", stride[2]+"++", rest)
	}
	return mutant.StepsCounter(condition, step.Text(), rest)
}

// SyntaxError asks a full parser, since the grammar that finds mutants is lenient in places and behind in others.
func SyntaxError(file string, source []byte) *lang.Fault {
	loader := api.LoaderJSX
	switch {
	case path.Ext(file) == ".tsx":
		loader = api.LoaderTSX
	case IsTypeScript(file):
		loader = api.LoaderTS
	case bytes.Contains(source, []byte("@flow")):
		return nil // Only the project's own Babel can tell.
	}
	result := api.Transform(string(source), api.TransformOptions{Loader: loader, TsconfigRaw: `{"compilerOptions": {"experimentalDecorators": true}}`})
	if len(result.Errors) == 0 || result.Errors[0].Location == nil {
		return nil
	}
	return &lang.Fault{Line: result.Errors[0].Location.Line, Message: result.Errors[0].Text}
}
