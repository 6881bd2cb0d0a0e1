package replay

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/javascript/catalog"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/value"
)

const recorder = "__diffcatch_job__.recorder"

var (
	frameworkNames = strings.Fields("expect expectTypeOf assert vi jest describe suite it test require import super beforeEach afterEach beforeAll afterAll")
	// hoistedCalls are moved above the imports by the runner, which looks at their text.
	hoistedCalls = strings.Fields("mock unmock doMock hoisted unstable_mockModule")
)

// recording returns a test file in which each call tells the shim's recorder of its receiver, its arguments and its result.
func recording(project *outline.Project, m *outline.Module) []byte {
	sites := 0
	var rewriter outline.Rewriter
	rewriter = func(n *node, inner func(*node) string) (string, bool) {
		callee, arguments := outline.First(n), n.Child("arguments")
		switch {
		case !n.Is("call_expression", "new_expression") || !arguments.Is("arguments"):
			return "", false
		case slices.Contains(frameworkNames, outline.Head(callee)) || callee.Is("import"):
			return n.Text(), slices.Contains(hoistedCalls, callee.Child("property").Text())
		case outline.Has(n, "optional_chain") || outline.Has(n, "?.") || strings.Contains(callee.Text(), "?."):
			return "", false
		}
		sites++
		site, kind, name, start := sites, value.Method, catalog.Invoke, ""
		switch symbol, imported := project.Imported(m, outline.Chain(callee)); {
		case imported:
			symbol.New = n.Is("new_expression")
			kind, name, start = value.Call, symbol.String(), string(n.Source[n.Start:callee.End])
		case n.Is("new_expression"), callee.Child("property").Is("private_property_identifier"):
			return "", false
		case callee.Is("member_expression"):
			name = callee.Child("property").Text()
			start = fmt.Sprintf("%s.on(%d, %s).%s", recorder, site, inner(callee.Child("object")), name)
		case callee.Is("identifier", "call_expression"):
			start = fmt.Sprintf("%s.on(%d, %s)", recorder, site, inner(callee))
		default:
			return "", false
		}
		listed := rewriter.Inside(arguments)
		return fmt.Sprintf("%[1]s.got(%[2]d, %[3]s(...%[1]s.pass(%[2]d, %[4]q, %[5]q, [%[6]s])))", recorder, site, start, kind, name, listed[1:len(listed)-1]), true
	}
	var named strings.Builder
	for _, local := range slices.Sorted(maps.Keys(m.Imports)) {
		if symbol, ok := project.Imported(m, []string{local}); ok && symbol.File() != "" && m.Imports[local].Name != outline.Whole {
			fmt.Fprintf(&named, "%q: () => %s, ", symbol, local)
		}
	}
	return []byte(outline.Unchecked(fmt.Sprintf("%s\n;%s.name({ %s});\n", rewriter.Text(m.Root), recorder, named.String())))
}

var globals = strings.Fields("undefined NaN Infinity Math Number String Boolean Array Object JSON Error TypeError RangeError Promise parseInt parseFloat " +
	"encodeURI decodeURI encodeURIComponent decodeURIComponent")

// standsAlone reports whether a function's code names nothing but its own variables and the language's globals.
func standsAlone(code string) bool {
	root := outline.Read("function.js", []byte("("+code+")")).Root
	own := slices.Clone(globals)
	root.Walk(func(n *node) {
		if n.Is("identifier") && (n.Parent.Is("formal_parameters", "rest_pattern") || n.Field == "parameter" || n.Field == "name") {
			own = append(own, n.Text())
		}
	})
	return !strings.Contains(code, "\n") && !root.Contains(func(n *node) bool {
		return n.Broken || n.Is("this") || outline.IsReference(n) && !slices.Contains(own, n.Text())
	})
}
