package write

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// habits are those of an existing test file, which a new one takes on.
type habits struct {
	model           *outline.Module
	quote           rune
	semicolon       string
	indent          string
	width           int
	test            string
	describes       bool
	typed, requires bool
	// pragmas are the lines that choose the file's environment.
	pragmas string
}

var (
	firstIndent = lazy.Regexp(`(?m)[{(\[]\n([ \t]+)[^\s*]`)
	pragma      = lazy.Regexp(`@(vitest|jest)-environment.*?(\*/)?$`)
	printWidth  = lazy.Regexp(`(?:printWidth|lineWidth)["']?\s*[:=]\s*(\d+)`)
	formatFiles = strings.Fields(".prettierrc .prettierrc.json .prettierrc.yaml .prettierrc.yml .prettierrc.js .prettierrc.cjs " +
		"prettier.config.js prettier.config.mjs prettier.config.cjs biome.json package.json")
)

func readHabits(snapshot change.Snapshot, model *outline.Module) habits {
	h := habits{model: model, quote: '"', indent: "  ", width: widthFor(snapshot, model.Path), test: "it", typed: mutate.IsTypeScript(model.Path)}
	counts := map[string]int{}
	model.Root.Walk(func(n *outline.Node) {
		switch {
		case n.Is("string") && n.Named && !n.Parent.Is("jsx_attribute"):
			counts[n.Text()[:1]]++
		case n.Is("expression_statement", "import_statement", "lexical_declaration"):
			counts[map[bool]string{true: ";", false: "no ;"}[strings.HasSuffix(n.Text(), ";")]]++
		case n.Is("call_expression"):
			counts[outline.Head(n)]++
		}
	})
	if counts["'"] > counts[`"`] {
		h.quote = '\''
	}
	if counts[";"] >= counts["no ;"] {
		h.semicolon = ";"
	}
	if counts["test"] > counts["it"] {
		h.test = "test"
	}
	if found := firstIndent.FindStringSubmatch(model.Source()); found != nil {
		h.indent = found[1]
	}
	h.describes, h.requires = counts["describe"] > 0, counts["require"] > 0 && !outline.Has(model.Root, "import_statement")
	h.pragmas = Pragmas(model)
	return h
}

// Pragmas returns a comment that gives a file the environment of a test file, or "".
func Pragmas(test *outline.Module) (comment string) {
	for _, c := range test.Comments {
		for _, line := range strings.Split(c.Text(), "\n") {
			if found := pragma.FindString(line); found != "" {
				comment += " * " + strings.TrimSpace(strings.TrimSuffix(found, "*/")) + "\n"
			}
		}
	}
	if comment == "" {
		return ""
	}
	return "/**\n" + comment + " */\n"
}

// Offers returns the module from which a test file takes one of the framework's functions, or "" if it is a global.
func Offers(test *outline.Module) string {
	return cmp.Or(test.Imports["it"].Specifier, test.Imports["test"].Specifier, test.Imports["describe"].Specifier)
}

func widthFor(snapshot change.Snapshot, file string) int {
	const usual = 80
	for _, folder := range change.Upwards(path.Dir(file), ".") {
		for _, name := range formatFiles {
			content, _ := snapshot.Read(path.Join(folder, name))
			if found := printWidth.FindSubmatch(content); found != nil {
				width, _ := strconv.Atoi(string(found[1]))
				return width
			}
		}
	}
	return usual
}

func (h habits) finish(source string) []byte {
	if h.model.CRLF {
		source = strings.ReplaceAll(source, "\n", "\r\n")
	}
	return []byte(source)
}
