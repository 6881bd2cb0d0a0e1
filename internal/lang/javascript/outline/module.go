// Package outline reads what JavaScript and TypeScript modules declare, import and export, and follows names between them.
package outline

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/syntax"
)

// Node is a node of a module's syntax.
type Node = syntax.Node

// The names of a module's default export, and of the module as a whole.
const (
	Default = "default"
	Whole   = "*"
)

// Link leads to a name in the module that Specifier stands for, or in the same module if that is "".
type Link struct{ Specifier, Name string }

// Export is a name that a module offers.
type Export struct {
	As string
	Link
}

// Module is one file. Its source has no byte order mark, and no carriage return at the end of a line.
type Module struct {
	syntax.Tree
	Path    string
	Imports map[string]Link
	Exports []Export
	// Values and Types hold what it declares at its top. For a variable that is the initial value.
	Values, Types map[string]*Node
	// Names lists the keys of Values in source order.
	Names    []string
	CommonJS bool
	CRLF     bool
}

// Read parses a file's content.
func Read(path string, content []byte) *Module {
	source := bytes.ReplaceAll(bytes.TrimPrefix(content, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	m := &Module{
		Tree: mutate.ParseWhole(path, source), Path: path, CRLF: bytes.Contains(content, []byte("\r\n")),
		Imports: map[string]Link{}, Values: map[string]*Node{}, Types: map[string]*Node{},
	}
	for _, statement := range m.Root.Operands() {
		switch statement.Kind {
		case "import_statement":
			m.readImport(statement)
		case "export_statement":
			m.readExport(statement)
		case "expression_statement":
			m.readAssignment(First(statement))
		default:
			m.declare(statement)
		}
	}
	return m
}

// Source is the module's text.
func (m *Module) Source() string { return string(m.Root.Source) }

func (m *Module) readImport(statement *Node) {
	from := TextOf(statement.Child("source"))
	statement.Walk(func(n *Node) {
		switch {
		case n.Is("import_specifier"):
			m.Imports[cmp.Or(n.Child("alias"), n.Child("name")).Text()] = Link{from, n.Child("name").Text()}
		case n.Is("identifier") && n.Parent.Is("import_clause"):
			m.Imports[n.Text()] = Link{from, Default}
		case n.Is("identifier") && n.Parent.Is("namespace_import", "import_require_clause"):
			m.Imports[n.Text()] = Link{cmp.Or(from, TextOf(n.Parent.Child("source"))), Whole}
		}
	})
}

func (m *Module) readExport(statement *Node) {
	from, isDefault := TextOf(statement.Child("source")), Has(statement, "default") || Has(statement, "=")
	if declaration := statement.Child("declaration"); declaration != nil {
		for _, name := range m.declare(declaration) {
			m.Exports = append(m.Exports, Export{map[bool]string{true: Default, false: name}[isDefault], Link{"", name}})
		}
		return
	} else if isDefault {
		m.export(Default, Last(statement))
	} else if Has(statement, "*") {
		m.Exports = append(m.Exports, Export{Whole, Link{from, Whole}})
	}
	for _, clause := range statement.Operands() {
		if clause.Is("namespace_export") {
			m.Exports = append(m.Exports, Export{Last(clause).Text(), Link{from, Whole}})
		}
		for _, n := range clause.Operands() {
			if n.Is("export_specifier") {
				m.Exports = append(m.Exports, Export{cmp.Or(n.Child("alias"), n.Child("name")).Text(), Link{from, n.Child("name").Text()}})
			}
		}
	}
}

func (m *Module) readAssignment(n *Node) {
	if !n.Is("assignment_expression") {
		return
	}
	left, right := strings.TrimPrefix(n.Child("left").Text(), "module."), Bare(n.Child("right"))
	name, isNamed := strings.CutPrefix(left, "exports.")
	switch {
	case isNamed && IsName(name):
		m.export(name, right)
	case left == "exports" && right.Is("object"):
		for _, member := range right.Operands() {
			if member.Is("spread_element") {
				m.Exports = append(m.Exports, Export{Whole, Link{required(First(member)), Whole}})
			} else {
				m.export(NameOf(member), cmp.Or(member.Child("value"), member))
			}
		}
	case left == "exports" && required(right) != "":
		m.Exports = append(m.Exports, Export{Whole, Link{required(right), Whole}}, Export{Default, Link{required(right), Default}})
	case left == "exports":
		m.export(Default, right)
	default:
		return
	}
	m.CommonJS = true
}

func (m *Module) export(as string, value *Node) {
	link, isImport := m.linkOf(value)
	switch value = Bare(value); {
	case isImport:
	case value.Is("identifier", "shorthand_property_identifier"):
		link = Link{"", value.Text()}
	default:
		link = Link{"", as}
		m.define(as, value)
	}
	m.Exports = append(m.Exports, Export{as, link})
}

// linkOf reads `require("x")` and `require("x").name`.
func (m *Module) linkOf(value *Node) (Link, bool) {
	if from := required(value.Child("object")); from != "" && value.Is("member_expression") {
		return Link{from, value.Child("property").Text()}, true
	}
	return Link{required(value), Whole}, required(value) != ""
}

func required(n *Node) string {
	if n = Bare(n); n.Is("await_expression") {
		n = First(n)
	}
	if callee := n.Child("function").Text(); callee == "require" || callee == "import" {
		return TextOf(First(n.Child("arguments")))
	}
	return ""
}

func (m *Module) define(name string, value *Node) {
	if m.Values[name] == nil && value != nil {
		m.Values[name], m.Names = value, append(m.Names, name)
	}
}

func (m *Module) declare(n *Node) (names []string) {
	name := n.Child("name").Text()
	switch n.Kind {
	case "function_declaration", "generator_function_declaration":
		m.define(name, n)
	case "class_declaration", "abstract_class_declaration", "enum_declaration":
		m.define(name, n)
		m.Types[name] = n
	case "interface_declaration", "type_alias_declaration":
		m.Types[name] = n
	case "lexical_declaration", "variable_declaration":
		for _, declarator := range n.Operands() {
			names = append(names, m.declareVariable(declarator.Child("name"), declarator.Child("value"))...)
		}
		return names
	default:
		return nil
	}
	return []string{name}
}

func (m *Module) declareVariable(name, value *Node) []string {
	link, isImport := m.linkOf(value)
	if whole := m.Imports[value.Text()]; whole.Name == Whole {
		link, isImport = whole, true
	}
	switch {
	case name.Is("identifier") && isImport:
		m.Imports[name.Text()] = link
	case name.Is("identifier"):
		m.define(name.Text(), Bare(value))
		return []string{name.Text()}
	case name.Is("object_pattern") && isImport && link.Name == Whole:
		for _, part := range name.Operands() {
			m.Imports[cmp.Or(part.Child("value"), part).Text()] = Link{link.Specifier, NameOf(part)}
		}
	}
	return nil
}

// Comment returns the comment that stands just above n's declaration, or "".
func (m *Module) Comment(n *Node) string {
	for !n.Parent.Is("program", "class_body", "object", "interface_body", "object_type") && n.Parent != nil {
		n = n.Parent
	}
	for _, comment := range m.Comments {
		if comment.End <= n.Start && comment.LastLine < n.Line && len(bytes.TrimSpace(n.Source[comment.End:n.Start])) == 0 {
			return comment.Text()
		}
	}
	return ""
}
