package write

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/typed"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/value"
)

// table reports false, and writes nothing, if the cases do not suit one.
func (p *page) table(cases []lang.Case) bool {
	f := p.Function(cases[0].Probe.Text)
	if f.Func == nil || f.Signature.Variadic() || f.Signature.Results().Len() == 0 || f.Signature.Results().At(0).Type() == typed.Error {
		return false
	}
	type column struct {
		name string
		types.Type
	}
	var inputs, outputs []column
	taken := replaying.Names{"want": true}
	for parameter := range f.Signature.Params().Variables() {
		inputs = append(inputs, column{taken.Take(cmp.Or(strings.Trim(parameter.Name(), "_"), "arg"), ""), parameter.Type()})
	}
	results := slices.Collect(f.Signature.Results().Variables())
	if typed.Fails(f.Signature) {
		results = results[:len(results)-1]
	}
	suffixes := replaying.Names{}
	for i, result := range results {
		suffix := replaying.Camel(result.Name())
		if len(results) == 1 {
			suffix = ""
		} else if suffix == "" && i > 0 && result.Type().String() == "bool" {
			suffix = "OK"
		}
		outputs = append(outputs, column{suffixes.Take(suffix, ""), result.Type()})
	}
	var fields, rows, arguments []string
	suits := p.scope.Fits(func() {
		for _, c := range cases {
			var cells []string
			wanted := []*value.Value{c.Checks[0].Root}
			if len(outputs) > 1 {
				wanted = wanted[0].Items
			}
			for i, input := range inputs {
				cells = append(cells, input.name+": "+p.expression(c.Probe.Items[i], place{Type: input.Type}))
			}
			for i, output := range outputs {
				cells = append(cells, "want"+output.name+": "+p.expression(wanted[i], place{Type: output.Type}))
				p.scope.Misfit = p.scope.Misfit || isRounded(wanted[i]) || wanted[i].Text == "NaN"
			}
			rows = append(rows, p.enclose("{", cells, "},"))
		}
		p.scope.Misfit = p.scope.Misfit || len(p.lines) > 0
	})
	if p.lines = nil; !suits {
		return false
	}
	names, verbs := map[int]string{}, []string{}
	for _, input := range inputs {
		fields, arguments, verbs = append(fields, input.name+" "+p.scope.Type(input.Type)), append(arguments, "tt."+input.name), append(verbs, verbFor(input.Type))
	}
	for i, output := range outputs {
		fields, names[i] = append(fields, "want"+output.name+" "+p.scope.Type(output.Type)), "got"+output.name
	}
	p.say("tests := []struct {\n%s\n}{\n%s\n}\nfor _, tt := range tests {", strings.Join(fields, "\n"), strings.Join(rows, "\n"))
	callee := f.Spelled(p.scope)
	p.receive(call{callee + "(" + strings.Join(arguments, ", ") + ")", callee, f.Signature}, names, true)
	for i, output := range outputs {
		// The arguments tell which row has failed.
		before := len(p.lines)
		p.assertEqualTo(subject{names[i], "\x00", output.Type}, "tt.want"+output.name, false)
		p.lines[before] = withInputs(p.lines[before], callee+"("+strings.Join(verbs, ", ")+")", arguments)
	}
	p.say("}")
	return true
}

// withInputs puts a call and its arguments into an assertion that was written for a label of "\x00".
func withInputs(assertion, format string, arguments []string) string {
	start, rest, isPlain := strings.Cut(assertion, `\x00`)
	if !isPlain {
		return fmt.Sprintf("%s, %q, %s)", strings.TrimSuffix(assertion, ")"), format, strings.Join(arguments, ", "))
	}
	return start + format + strings.Replace(rest, `", `, `", `+strings.Join(arguments, ", ")+", ", 1)
}
