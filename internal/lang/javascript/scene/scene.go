// Package scene reads existing tests as scenes: tests that can be run with other literals, and written back with a new check.
package scene

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

type node = outline.Node

// Separator stands between the titles of a test and of the blocks around it.
const Separator = " > "

// File is a test file.
type File struct {
	*outline.Module
	Scenes []*Scene
}

// Scene is a test that has a plain title, and that nothing but describe blocks stand around.
type Scene struct {
	// Name is the file and the titles. No other scene has it.
	Name  string
	Title string
	// Call declares the test, and Function is its body.
	Call, Function *node
	Steps          []*Step
	// Literals are what can be varied. They come first among a probe's items.
	Literals []*node
	// Locals are the expressions to be looked at after the last step.
	Locals []string
}

// Of returns the file of a scene's name.
func Of(name string) string {
	file, _, _ := strings.Cut(name, Separator)
	return file
}

// Read finds a file's scenes.
func Read(m *outline.Module) *File {
	f := &File{Module: m}
	if strings.Contains(m.Source(), "expect(") {
		f.read(m.Root, "")
	}
	return f
}

// Scene returns nil if the file has none of that name.
func (f *File) Scene(name string) *Scene {
	if at := slices.IndexFunc(f.Scenes, func(s *Scene) bool { return s.Name == name }); at >= 0 {
		return f.Scenes[at]
	}
	return nil
}

var declarers = strings.Fields("it test describe suite xit xtest xdescribe fit fdescribe bench")

// declaresTests matches a statement that holds tests, in whatever form.
func declaresTests(statement *node) bool {
	return !statement.Is("lexical_declaration", "function_declaration") && statement.Contains(func(n *node) bool {
		return n.Is("call_expression") && slices.Contains(declarers, outline.Head(n)) && !hookOfTest.MatchString(n.Child("function").Text())
	})
}

var hookOfTest = lazy.Regexp(`\.(before|after|extend|scoped)`)

func (f *File) read(block *node, above string) {
	for _, statement := range block.Operands() {
		call := outline.First(statement)
		if !statement.Is("expression_statement") || !call.Is("call_expression") {
			continue
		}
		arguments := outline.Parts(call.Child("arguments"))
		at := slices.IndexFunc(arguments, mutate.IsFunction)
		if at < 1 {
			continue
		}
		function, title := arguments[at], cmp.Or(outline.TextOf(arguments[0]), arguments[0].Text())
		switch call.Child("function").Text() {
		case "describe", "suite":
			f.read(function.Child("body"), above+title+Separator)
		case "it", "test":
			s := &Scene{Name: f.Path + Separator + above + title, Title: title, Call: call, Function: function}
			// A test that takes a callback or fixtures cannot be called without them.
			if f.Scene(s.Name) == nil && function.Child("parameter") == nil && outline.First(function.Child("parameters")) == nil && s.readBody() {
				s.Locals = append(s.Locals, f.mocked()...)
				f.Scenes = append(f.Scenes, s)
			}
		}
	}
}

// mocked lists what the file imports from the modules that it mocks.
func (f *File) mocked() (names []string) {
	for _, statement := range f.Root.Operands() {
		call := outline.First(statement)
		for name, link := range f.Imports {
			if call.Child("function").Child("property").Text() == "mock" && link.Specifier == outline.TextOf(outline.First(call.Child("arguments"))) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func (s *Scene) readBody() bool {
	statements := []*node{s.Function.Child("body")}
	if statements[0].Is("statement_block") {
		statements = statements[0].Operands()
	}
	for i, statement := range statements {
		step := readStep(statement, "s"+strconv.Itoa(i))
		if step.Kept() != nil && step.Kept().Contains(cannotBeCopied) || statement.Is("return_statement") && step.Need == Fixed {
			return false
		}
		s.Steps = append(s.Steps, step)
		s.findLiterals(step.Kept())
	}
	s.findLocals()
	return len(s.Steps) > 0
}

func cannotBeCopied(n *node) bool {
	return n.Broken || n.Is("property_identifier") && strings.HasSuffix(n.Text(), "Snapshot") && outline.Head(n.Parent) == "expect"
}

// fixedCalls take the names of modules, members and elements, which are no input.
var fixedCalls = lazy.Regexp(`^(require|import|expect\b.*|(vi|jest)\.(spyOn|\w*[mM]ock(ed)?|\w*Actual)|.*By[A-Z]\w*|.*\.querySelector\w*)$`)

func (s *Scene) findLiterals(n *node) {
	const most = 24
	switch {
	case n == nil || !n.Named || n.Field == "key" || mutate.IsType(n) || len(s.Literals) == most:
	case n.Is("arguments") && fixedCalls.MatchString(n.Parent.Child("function").Text()):
	case n.Is("template_string") && n.Field == "arguments", n.Is("string") && n.Parent.Is("jsx_attribute") && strings.Contains(n.Text(), "&"):
	case outline.Bare(n) == n && outline.Literal(n) != nil && !n.Is("null", "undefined"):
		s.Literals = append(s.Literals, n)
	default:
		for _, child := range n.Children {
			s.findLiterals(child)
		}
	}
}

// findLocals takes the test's own variables, the latest first, and those around it that it uses or that hold mocks.
func (s *Scene) findLocals() {
	mentions := outline.Mentions(s.Function)
	for block := s.Function.Child("body"); block != nil; block = block.Parent {
		statements := block.Operands()
		slices.Reverse(statements)
		for _, statement := range statements {
			for _, name := range declared(statement) {
				initial := name.Closest(func(n *node) bool { return n.Is("variable_declarator") }).Child("value")
				isMock := initial == nil || slices.Contains([]string{"vi", "jest"}, outline.Head(initial))
				isWanted := block.Parent == s.Function || isMock || mentions[name.Text()] && initial.Is("new_expression", "array", "object")
				if isWanted && !mutate.IsFunction(initial) && !slices.Contains(s.Locals, name.Text()) {
					s.Locals = append(s.Locals, name.Text())
				}
			}
		}
	}
	if mentions["render"] || mentions["document"] || mentions["screen"] {
		s.Locals = append(s.Locals, "document.body")
	}
}

// declared returns the names of the variables that a statement declares.
func declared(statement *node) (names []*node) {
	for _, declarator := range outline.Parts(statement) {
		if declarator.Is("variable_declarator") {
			declarator.Child("name").Walk(func(n *node) {
				if outline.IsReference(n) && n.Field != "right" {
					names = append(names, n)
				}
			})
		}
	}
	return names
}

// Setting lists the statements around the test that are no tests: imports, mocks, hooks and variables.
func (s *Scene) Setting() (statements []*node) {
	for block := s.Call.Parent.Parent; block != nil; block = block.Parent {
		if block.Is("program", "statement_block") {
			statements = append(statements, slices.DeleteFunc(block.Operands(), declaresTests)...)
		}
	}
	return statements
}

// Seed is the scene as it stands.
func (s *Scene) Seed() *value.Value {
	seed := &value.Value{Kind: value.Scene, Text: s.Name}
	for _, literal := range s.Literals {
		seed.Items = append(seed.Items, outline.Literal(literal))
	}
	for _, step := range s.switches() {
		seed.Items = append(seed.Items, &value.Value{Kind: value.Bool, Type: value.Step, Text: "true", Key: step.name})
	}
	return seed
}

// switches lists the steps that a probe can leave out. They follow the literals among its items.
func (s *Scene) switches() []*Step {
	return slices.DeleteFunc(slices.Clone(s.Steps), func(step *Step) bool { return step.Need == Fixed || step.Need == Nothing })
}

// Fits reports whether a probe was made of a scene like this one, which in another version of the file it need not be.
func (s *Scene) Fits(probe *value.Value) bool {
	return s != nil && len(probe.Items) == len(s.Literals)+len(s.switches())
}

// Runs reports whether a probe has a step run.
func (s *Scene) Runs(step *Step, probe *value.Value) bool {
	at := slices.Index(s.switches(), step)
	return at < 0 || probe.Items[len(s.Literals)+at].Text == "true"
}

// With returns a rewriter that puts other code in the place of literals. The function code returns "" to keep one.
func (s *Scene) With(code func(item int) string) outline.Rewriter {
	return func(n *node, _ func(*node) string) (string, bool) {
		at := slices.Index(s.Literals, n)
		if at < 0 {
			return "", false
		}
		text := code(at)
		switch {
		case text == "":
			return "", false
		case n.Parent.Is("jsx_attribute") && !plainAttribute.MatchString(text):
			return "{" + text + "}", true
		case n.Field == "body" && text[0] == '{', text[0] == '-' && n.Parent.Is("binary_expression", "unary_expression", "member_expression"):
			return "(" + text + ")", true
		}
		return text, true
	}
}

var plainAttribute = lazy.Regexp(`^"[^"\\&]*"$`)
