package catalog

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lang/replaying"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

const mostLiterals, longestLiteral = 150, 60

// readLiterals takes those of each near place, then those of the tables and the functions that it names.
func (c *Catalog) readLiterals() {
	seen := map[*node]bool{}
	var read func(p place, depth int)
	read = func(p place, depth int) {
		if seen[p.node] || p.node == nil || len(c.Literals) >= mostLiterals {
			return
		}
		seen[p.node] = true
		var named []place
		p.Walk(func(n *node) {
			switch {
			case !n.Named:
			case n.Is("identifier") && depth < 2:
				if d, _, ok := c.project.Follow(p.module, []string{n.Text()}); ok && !outline.IsClass(d.Value()) {
					named = append(named, place{d.Value(), d.Module})
				}
			case n.Is("regex_pattern"):
				for _, sample := range replaying.Samples(n.Text()) {
					c.addLiteral(outline.Text(sample))
				}
			case n.Is("property_identifier") && n.Field == "key" && !mutate.IsFunction(p.node):
				c.addLiteral(outline.Text(n.Text()))
			case n.Is("string", "number", "template_string", "unary_expression") && n.Closest(isMessage) == nil:
				c.addLiteral(outline.Literal(n))
			}
		})
		for _, other := range named {
			read(other, depth+1)
		}
	}
	for _, p := range c.near {
		read(p, 0)
	}
}

// isMessage matches what holds text that no input is likely to have.
func isMessage(n *node) bool {
	return n.Is("throw_statement") || n.Is("binary_expression") && strings.HasPrefix(n.Text(), "typeof ")
}

func (c *Catalog) addLiteral(v *value.Value) {
	if v != nil && len(v.Text) <= longestLiteral && len(c.Literals) < mostLiterals &&
		!slices.ContainsFunc(c.Literals, func(known *value.Value) bool { return value.Equal(known, v) }) {
		c.Literals = append(c.Literals, v)
	}
}

var commentMargin = lazy.Regexp("(?m)^\\s*(/\\*\\*|\\*/|\\*)?\\s*(```.*|@.*)?")

// readExamples takes the calls with literal arguments from a function's comment.
func (c *Catalog) readExamples(function place, name, comment string) {
	_, examples, found := strings.Cut(comment, "@example")
	symbol, ok := outline.ParseSymbol(name)
	if !found || !ok {
		return
	}
	outline.Read("example.ts", []byte(commentMargin.ReplaceAllString(examples, ""))).Root.Walk(func(n *node) {
		called := "." + n.Child("function").Text()
		if !n.Is("call_expression") || !strings.HasSuffix(called, "."+symbol.Export+symbol.Members) && called != "."+function.Child("name").Text() {
			return
		}
		seed := &value.Value{Kind: value.Call, Text: name}
		for _, argument := range outline.Parts(n.Child("arguments")) {
			seed.Items = append(seed.Items, outline.Literal(argument))
		}
		if !slices.Contains(seed.Items, nil) {
			c.Seeds = append(c.Seeds, seed)
		}
	})
}
