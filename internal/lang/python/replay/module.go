package replay

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// module is a new file of tests that is being written, after the habits of an existing one.
type module struct {
	*Theatre
	// host is nil if the project has no test to go by.
	host      *testFile
	quoteMark rune
	// bound maps each name that the file may have at its top to the import that binds it, or to "" for any other statement.
	bound map[string]string
	// added has the imports that the host lacks, by the name that they bind.
	added map[string]importLine
	names replaying.Names
	// functions are the new tests outside classes, and methods those for each of the host's.
	functions []string
	methods   map[*node][]string
}

// importLine is `from module import name`, or `import name` if it has no module.
type importLine struct{ module, name string }

func (i importLine) String() string { return i.module + ":" + i.name }

// binds is the name that an import gives the file.
func (i importLine) binds() string {
	if _, alias, renamed := strings.Cut(i.name, " as "); renamed {
		return alias
	}
	first, _, _ := strings.Cut(i.name, ".")
	return first
}

func importsOf(n *node) (lines []importLine) {
	for _, child := range n.Children {
		if (child.Field == "name" || child.Is("wildcard_import")) && n.Is("import_statement", "import_from_statement", "future_import_statement") {
			line := importLine{n.Child("module_name").Text(), strings.Join(strings.Fields(child.Text()), " ")}
			if n.Is("future_import_statement") {
				line.module = "__future__"
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func (t *Theatre) newModule(host *testFile) *module {
	m := &module{Theatre: t, host: host, quoteMark: '"', bound: map[string]string{}, added: map[string]importLine{}, names: replaying.Names{}, methods: map[*node][]string{}}
	if host == nil {
		return m
	}
	singles := 0
	host.root.Walk(func(n *node) {
		if n.Is("string_start") {
			singles += map[bool]int{true: 1, false: -1}[strings.HasSuffix(n.Text(), "'")]
		}
	})
	if singles > 0 {
		m.quoteMark = '\''
	}
	for _, n := range host.root.Operands() {
		for _, name := range defines(n) {
			m.bound[name] = ""
		}
		for _, line := range importsOf(n) {
			m.bound[line.binds()] = line.String()
		}
	}
	return m
}

// defines lists the names that a statement binds, in its own scope.
func defines(n *node) (names []string) {
	switch n = definition(n); {
	case n.Is("function_definition", "class_definition"):
		return []string{n.Child("name").Text()}
	case n.Is("assignment"):
		names = assigned(n.Child("left"))
	}
	for _, line := range importsOf(n) {
		names = append(names, line.binds())
	}
	for _, child := range n.Operands() {
		names = append(names, defines(child)...)
	}
	return names
}

// take imports something under its usual name, and reports false if that means something else here.
func (m *module) take(line importLine) bool {
	if other, taken := m.bound[line.binds()]; taken {
		return other == line.String()
	}
	m.bound[line.binds()], m.added[line.binds()] = line.String(), line
	return true
}

// library returns the name of a module, which is then imported.
func (m *module) library(name string) string {
	for bound, line := range m.bound {
		if line == ":"+name+" as "+bound {
			return bound
		}
	}
	for alias := ""; ; alias += "_" {
		if line := (importLine{name: name}); alias == "" && m.take(line) {
			return name
		} else if short := name[strings.LastIndex(name, ".")+1:] + alias; alias != "" && m.take(importLine{name: name + " as " + short}) {
			return short
		}
	}
}

// refer returns the way to something by its full name. It follows the host's imports where it has one that serves.
func (m *module) refer(full string) string {
	from, name, _ := strings.Cut(full, ":")
	if from == "" || from == "builtins" {
		return name
	}
	top, _, _ := strings.Cut(name, ".")
	parent, leaf := from[:max(0, strings.LastIndex(from, "."))], from[strings.LastIndex(from, ".")+1:]
	for _, bound := range slices.Sorted(maps.Keys(m.bound)) {
		module, imported, _ := strings.Cut(m.bound[bound], ":")
		imported, _, _ = strings.Cut(imported, " as ")
		switch {
		case imported == top && module != "" && strings.HasPrefix(module+".", from+"."):
			return bound + name[len(top):]
		case module == "" && imported == from && strings.HasSuffix(m.bound[bound], ":"+from):
			return from + "." + name
		case module == "" && imported == from, module != "" && module == parent && imported == leaf:
			return bound + "." + name
		}
	}
	// A runner would take such a name for a test.
	if (top == "TestCase" || !strings.HasPrefix(strings.ToLower(top), "test")) && m.take(importLine{from, top}) {
		return name
	}
	return m.library(from) + "." + name
}

var word = lazy.Regexp(`[\pL_][\pL\pN_]*`)

// usage is the words in the text that a file is known to need.
type usage map[string]bool

func (u usage) add(text string) {
	for _, name := range word.FindAllString(text, -1) {
		u[name] = true
	}
}

// addCode leaves out the words in strings and comments, but for strings that may name a fixture.
func (u usage) addCode(n *node) {
	n.Walk(func(part *node) {
		if part.Is("identifier") && part.Field != "name" || part.Is("string_content") && word.FindString(part.Text()) == part.Text() ||
			part.Field == "name" && part.Parent.Is("default_parameter", "typed_default_parameter") {
			u[part.Text()] = true
		}
	})
}

var runsUnasked = lazy.Regexp(`^(pytestmark|(setUp|tearDown|setup|teardown|asyncSetUp|asyncTearDown)\w*|__\w+__)$`)

// needs reports whether one of the host's statements has to be copied.
func (u usage) needs(n *node, inClass bool) bool {
	names := defines(n)
	switch {
	case isTestFunction(definition(n)), n.Is("expression_statement") && n.Children[0].Is("string"), strings.HasPrefix(n.Text(), "if __name__"), n.Is("pass_statement"):
		return false
	case len(names) == 0 || inClass && !definition(n).Is("function_definition", "class_definition"):
		return true
	}
	for _, decorator := range decorators(definition(n)) {
		if strings.Contains(decorator.Text(), "autouse=True") {
			return true
		}
	}
	return slices.ContainsFunc(names, func(name string) bool { return u[name] || runsUnasked.MatchString(name) && name != "__all__" })
}

func holdsTests(n *node) bool {
	body := definition(n).Child("body")
	return definition(n).Is("class_definition") && slices.ContainsFunc(body.Operands(), func(member *node) bool { return isTestFunction(definition(member)) })
}

// borrowed finds the host's statements, and the members of its test classes, that the new tests need.
func (m *module) borrowed(used usage) map[*node]bool {
	taken := map[*node]bool{}
	for before := -1; m.host != nil && before != len(taken); {
		before = len(taken)
		for _, n := range m.host.root.Operands() {
			if len(importsOf(n)) > 0 || !taken[n] && m.methods[definition(n)] == nil && !used.needs(n, false) {
				continue
			}
			if taken[n] = true; !holdsTests(n) {
				used.addCode(n)
				continue
			}
			used.add(classHeader(n))
			for _, member := range definition(n).Child("body").Operands() {
				if used.needs(member, true) {
					taken[member] = true
					used.addCode(member)
				}
			}
		}
	}
	return taken
}

func classHeader(n *node) string {
	class := definition(n)
	colon := class.Children[slices.IndexFunc(class.Children, syntax.OfKind(":"))]
	return string(n.Source[n.Start:colon.End])
}

var startsDefinition = lazy.Regexp(`^(@|(class|def|async) )`)

// text is the whole file.
func (m *module) text(used usage) string {
	var blocks []string
	taken := m.borrowed(used)
	for _, n := range cmp.Or(m.host, &testFile{root: &node{}}).root.Operands() {
		if !taken[n] {
			continue
		} else if !holdsTests(n) {
			blocks = append(blocks, n.Text())
			continue
		}
		var members []string
		for _, member := range definition(n).Child("body").Operands() {
			if taken[member] {
				members = append(members, member.Indentation()+member.Text())
			}
		}
		blocks = append(blocks, classHeader(n)+"\n"+cmp.Or(strings.Join(append(members, m.methods[definition(n)]...), "\n\n"), "    pass"))
	}
	text, afterDefinition := m.imports(used), false
	for _, block := range append(blocks, m.functions...) {
		isDefinition := startsDefinition.MatchString(block)
		if text += "\n\n"; isDefinition || afterDefinition {
			text += "\n"
		}
		text, afterDefinition = text+block, isDefinition
	}
	return strings.TrimLeft(text, "\n") + "\n"
}
