package write

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

func variableFor(v *value.Value) string {
	name := v.Type
	if inner, ok := strings.CutPrefix(name, "ReturnType<"); ok {
		words := replaying.Words(inner)
		name = words[len(words)-1]
	}
	if !outline.IsName(name) || v.Is(value.List, value.Record) {
		return cmp.Or(map[value.Kind]string{value.List: "items", value.Record: "input", value.Map: "entries"}[v.Kind], "subject")
	}
	return lowerFirst(name)
}

func statement(c coder, step replaying.Step) doc {
	if step.Variable == "" {
		return c.code(step.Value)
	}
	return join(text("const "+step.Variable+" = "), c.code(step.Value))
}

// lay returns a case's steps, and the expression for the root of each check.
func (w *Writer) lay(c coder, one lang.Case, names replaying.Names) (_ []replaying.Step, roots []doc) {
	layout := replaying.Lay(one, names, func(v *value.Value) string {
		if at := slices.IndexFunc(one.Probe.Items, func(item *value.Value) bool { return value.Equal(item, v) }); at >= 0 {
			if p, _ := w.known.Param(one.Probe, at); outline.IsName(p.Name) {
				return p.Name
			}
		}
		return variableFor(v)
	})
	isResult := func(check value.Check) bool { return check.Root.Key == value.Result }
	result := c.code(layout.Call)
	if !slices.ContainsFunc(one.Checks, isResult) {
		layout.Steps = append(layout.Steps, replaying.Step{Value: layout.Call})
	} else if len(one.Checks) > 1 && !one.Checks[0].Root.Is(value.Raised) {
		result = text(names.Take("result", ""))
		layout.Steps = append(layout.Steps, replaying.Step{Variable: result.String(), Value: layout.Call})
	}
	for _, check := range one.Checks {
		if index, err := strconv.Atoi(check.Root.Key); err == nil {
			roots = append(roots, c.code(layout.Call.Items[index]))
		} else {
			roots = append(roots, result)
		}
	}
	return layout.Steps, roots
}

// callFile is a file of tests that make calls.
type callFile struct {
	*imports
	checker checker
	helpers map[string]bool
}

func (w *Writer) writeCalls(file *lang.TestFile, model *outline.Module, drafts []lang.Draft) {
	f := callFile{imports: w.newImports(readHabits(w.project.Snapshot, model), path.Dir(file.Target)), helpers: map[string]bool{}}
	f.checker = checker{coder: w.coder(f.quote, f.name), helper: func(name string) { f.helpers[name] = true }, class: func(name string) string {
		if symbol, ok := w.known.Class(name); ok {
			return f.name(symbol)
		}
		return ""
	}}
	f.checker.argument = func(call *value.Value, i int, code doc) doc {
		if _, fits := w.known.Param(call, i); f.typed && !fits && !call.Items[i].Is(value.It) {
			return join(code, text(" as never"))
		}
		return code
	}
	chosen := slices.Sorted(maps.Keys(file.Names))
	// No variable may take the name of an import.
	for _, i := range chosen {
		for _, one := range drafts[i].Cases {
			f.checker.code(replaying.Lay(one, replaying.Names{}, variableFor).Call)
		}
	}
	body, indent := &printer{habits: f.habits}, map[bool]string{true: f.indent}[f.describes]
	for _, i := range chosen {
		if test := f.testOf(drafts[i], file.Names[i], indent); test != "" {
			body.WriteString("\n" + test)
		} else {
			delete(file.Names, i)
		}
	}
	tests := body.String()
	if f.describes {
		title := f.checker.quoted(strings.TrimSuffix(stemOf(file.Target), ".gaps"))
		tests = "\n" + f.framework("describe") + "(" + title + ", () => {" + tests + "})" + f.semicolon + "\n"
	}
	f.framework("expect")
	head := &printer{habits: f.habits}
	head.WriteString(f.pragmas)
	head.statements(f.statements(f.checker.coder), "")
	for _, name := range slices.Sorted(maps.Keys(f.helpers)) {
		head.WriteString("\n" + f.helperCode(name))
	}
	file.Content = f.finish(head.String() + tests)
}

func (p *printer) statements(lines []doc, indent string) {
	for _, line := range lines {
		if p.WriteString(indent); line[0].whole {
			p.WriteString(line[0].text + "\n")
			continue
		} else if p.semicolon == "" && strings.ContainsAny(line.String()[:1], "([`") {
			p.WriteString(";")
		}
		p.print(line, indent, len(p.semicolon))
		p.WriteString(p.semicolon + "\n")
	}
}

// block writes a test, from the start of its first line to the end of its last.
func (p *printer) block(head doc, title, parameters string, lines []doc, indent string) {
	async := map[bool]string{true: "async "}[slices.ContainsFunc(lines, isAsync)]
	p.WriteString(indent)
	p.print(head, indent, 0)
	p.WriteString("(" + title + ", " + async + "(" + parameters + ") => {\n")
	p.statements(lines, indent+p.indent)
	p.WriteString(indent + "})" + p.semicolon + "\n")
}

func (f callFile) testOf(d lang.Draft, title, indent string) string {
	p, names := &printer{habits: f.habits}, maps.Clone(f.names)
	if rows, parameters, row := f.table(d.Cases, maps.Clone(names)); rows != nil {
		title += " for" + strings.Repeat(" %j,", len(parameters)-1)
		p.block(call(f.framework(f.test)+".each", list("[", "]", rows...)), f.checker.quoted(strings.TrimSuffix(title, ",")),
			strings.Join(parameters, ", "), []doc{row}, indent)
		return p.String()
	}
	var lines []doc
	for _, one := range d.Cases {
		steps, roots := f.lay(f.checker.coder, one, names)
		for _, step := range steps {
			step.Variable += f.annotation(one.Probe, step)
			lines = append(lines, statement(f.checker.coder, step))
		}
		for i, check := range one.Checks {
			c := f.checker
			c.guarded = f.typed && (len(check.Path) > 1 || check.Root.Key == value.Result && !f.known.MakesObject(one.Probe))
			assertions := c.assertions(roots[i], check)
			if lines = append(lines, assertions...); assertions == nil {
				return ""
			}
		}
	}
	p.block(text(f.framework(f.test)), f.checker.quoted(title), "", lines, indent)
	return p.String()
}

// annotation gives a literal argument its parameter's type, which TypeScript would not infer once it is in a variable.
func (f callFile) annotation(probe *value.Value, step replaying.Step) string {
	at := slices.IndexFunc(probe.Items, func(item *value.Value) bool { return value.Equal(item, step.Value) })
	isPlain := len(step.Value.Items) > 0 && !slices.ContainsFunc(step.Value.Items, func(v *value.Value) bool { return !v.Is(value.Int, value.Float, value.Bool) })
	if !f.typed || at < 0 || step.Variable == "" || !step.Value.Is(value.List, value.Record, value.Map) || isPlain {
		return ""
	} else if p, _ := f.known.Param(probe, at); p.Type == "" && len(step.Value.Items) > 0 {
		return ""
	}
	if symbol, ok := outline.ParseSymbol(probe.Text); ok {
		return fmt.Sprintf(": %sParameters<typeof %s%s>[%d]", map[bool]string{true: "Constructor"}[symbol.New], f.name(symbol), symbol.Members, at)
	} else if class := f.checker.class(probe.Items[0].Type); class != "" {
		return fmt.Sprintf(": Parameters<typeof %s.prototype.%s>[%d]", class, probe.Text, at-1)
	}
	return ""
}

// table returns no rows unless there are enough, and TypeScript would give each column the type that its parameter takes.
func (f callFile) table(cases []lang.Case, names replaying.Names) (rows []doc, parameters []string, row doc) {
	const fewest = 3
	first, matcher := cases[0].Probe, "toBe"
	var items []*value.Value
	for i, item := range first.Items {
		p, _ := f.known.Param(first, i)
		if slices.ContainsFunc(cases, func(one lang.Case) bool {
			return one.Probe.Contains(func(v *value.Value) bool { return v != one.Probe && v.Is(value.Call, value.Method, value.Name) }) ||
				f.typed && (one.Probe.Items[i].Kind != item.Kind || !slices.Contains([]string{"string", "number", "boolean"}, p.Type) ||
					f.checker.code(one.Checks[0].Root).String() == "undefined")
		}) {
			return nil, nil, nil
		}
		parameters = append(parameters, names.Take(cmp.Or(p.Name, "input"), ""))
		items = append(items, &value.Value{Kind: value.It, Text: parameters[i]})
	}
	for _, one := range cases {
		want := one.Checks[0].Root
		if len(cases) < fewest || f.typed && want.Kind != cases[0].Checks[0].Root.Kind {
			return nil, nil, nil
		} else if equality(want) != matcher {
			matcher = "toEqual"
		}
		rows = append(rows, list("[", "]", f.checker.each(append(slices.Clone(one.Probe.Items), want))...))
	}
	parameters = append(parameters, names.Take("expected", ""))
	return rows, parameters, expect(f.checker.code(first.Holding(items...)), matcher, text(parameters[len(items)]))
}

var typeText = lazy.Regexp(`«.*?»`)

var helperCode = map[string]string{
	"take": `function take«<T>»(count«: number», iterable«: Iterable<T>») {
	const items«: T[]» = [];
	for (const item of iterable) if (items.push(item) === count) break;
	return items;
}
`,
	"collect": `async function collect«<T>»(iterable«: AsyncIterable<T>») {
	const items«: T[]» = [];
	for await (const item of iterable) items.push(item);
	return items;
}
`,
}

// helperCode has the types between guillemets.
func (h habits) helperCode(name string) string {
	code := helperCode[name]
	if !h.typed {
		code = typeText.ReplaceAllString(code, "")
	}
	return strings.NewReplacer("«", "", "»", "", "\t", h.indent, ";\n", h.semicolon+"\n").Replace(code)
}
