package scene

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
)

// Tidy implements lang.Authoring.
func Tidy(t lang.Tidying) []byte {
	content, readable := mutate.WithoutTests(t)
	if !readable {
		return content
	}
	return []byte(Prune(t.Path, string(content)))
}

// Prune takes out the imports and declarations that nothing uses, which linters and compilers refuse. Their effects stay.
func Prune(path, source string) string {
	const mostRounds = 8
	for range mostRounds {
		root := outline.Read(path, []byte(source)).Root
		var rewriter outline.Rewriter
		rewriter = func(n *node, _ func(*node) string) (string, bool) {
			switch {
			case n.Is("program", "statement_block"):
				return rebuilt(n, rewriter.Text), true
			case n.Is("import_statement"):
				return pruneImport(n)
			case n.Is("function_declaration", "class_declaration", "type_alias_declaration", "interface_declaration", "enum_declaration"):
				return "", n.IsStatement() && isUnused(n.Child("name"))
			case n.Is("lexical_declaration", "variable_declaration") && n.IsStatement() && len(n.Operands()) == 1:
				return pruneVariable(n)
			}
			return "", false
		}
		pruned := rewriter.Text(root)
		if pruned == source {
			break
		}
		source = pruned
	}
	return source
}

func isUnused(name *node) bool {
	scope := name.Closest(func(n *node) bool { return n.Is("program", "statement_block") })
	// JSX may stand for calls of these.
	isFactory := slices.Contains([]string{"React", "h", "jsx", "createElement", "Fragment"}, name.Text())
	return !scope.Contains(func(n *node) bool {
		return n != name && outline.IsReference(n) && n.Text() == name.Text() && !n.Parent.Is("import_specifier") ||
			isFactory && strings.HasPrefix(n.Kind, "jsx_")
	})
}

// usedParts returns the text of a list of imports or a pattern with only the names that are used, or "" if none is.
func usedParts(list *node) string {
	var kept []string
	for _, part := range list.Operands() {
		name := part
		if part.Is("import_specifier", "pair_pattern", "namespace_import") {
			name = outline.Last(part)
		}
		if part.Is("named_imports") {
			if text := usedParts(part); text != "" {
				kept = append(kept, text)
			}
		} else if !outline.IsReference(name) || !isUnused(name) || outline.Has(list, "rest_pattern") {
			kept = append(kept, part.Text())
		}
	}
	switch {
	case len(kept) == 0:
		return ""
	case list.Is("import_clause"):
		return strings.Join(kept, ", ")
	case len(kept) == len(list.Operands()):
		return list.Text()
	}
	return "{ " + strings.Join(kept, ", ") + " }"
}

func replaced(whole, part *node, text string) string {
	return string(whole.Source[whole.Start:part.Start]) + text + string(whole.Source[part.End:whole.End])
}

func pruneImport(n *node) (string, bool) {
	clause := outline.First(n)
	if !clause.Is("import_clause") {
		return "", false
	} else if used := usedParts(clause); used != "" {
		return replaced(n, clause, used), true
	}
	return "", true
}

func pruneVariable(n *node) (string, bool) {
	name, initial := outline.First(n).Child("name"), outline.First(n).Child("value")
	if name.Is("object_pattern") {
		if used := usedParts(name); used != "" {
			return replaced(n, name, used), used != name.Text()
		}
	} else if !name.Is("identifier") || !isUnused(name) {
		return "", false
	}
	if initial == nil || mutate.IsFunction(initial) || !acts(initial) || outline.Head(initial) == "require" || initial.Is("object", "array") {
		return "", true
	}
	return string(n.Source[initial.Start:n.End]), true
}
