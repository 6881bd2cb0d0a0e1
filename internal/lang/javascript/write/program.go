package write

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Program returns a probe as the shim runs it, and adds the modules that it needs to a set.
func Program(probe *value.Value, modules map[string]bool) string {
	c := coder{
		quote: '"',
		name: func(s outline.Symbol) string {
			modules[s.Module] = true
			return fmt.Sprintf("($.get(%q, %q))", s.Module, s.Export)
		},
		settle: func(callee string, call doc) doc {
			return join(text(fmt.Sprintf("(yield* $.settle(%q, ", callee)), call, text("))"))
		},
		argument: asItIs,
	}
	var out strings.Builder
	if probe.Is(value.Scene) {
		for _, item := range c.each(probe.Items) {
			fmt.Fprintf(&out, "() => (%s), ", item)
		}
		return "[" + out.String() + "]"
	}
	layout := replaying.Lay(lang.Case{Probe: probe}, replaying.Names{}, func(*value.Value) string { return "v" })
	for _, step := range layout.Steps {
		if step.Variable != "" {
			fmt.Fprintf(&out, "const %s = ", step.Variable)
		}
		fmt.Fprintf(&out, "%s; ", c.code(step.Value))
	}
	items := make([]*value.Value, len(layout.Call.Items))
	for i := range items {
		items[i] = &value.Value{Kind: value.It, Text: "items[" + strconv.Itoa(i) + "]"}
	}
	return fmt.Sprintf("function* ($) { %sreturn [%s, (items) => %s, %q, %t]; }",
		out.String(), list("[", "]", c.each(layout.Call.Items)...), c.call(probe.Holding(items...)), Callee(layout.Call), probe.Is(value.Method))
}

func asItIs(_ *value.Value, _ int, code doc) doc { return code }
