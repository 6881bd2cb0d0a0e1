package catalog

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Constant is a constant's value as one of a type, or nil if no value can say it.
func (g *Graph) Constant(t types.Type, known constant.Value) *value.Value {
	basic, ok := t.Underlying().(*types.Basic)
	if !ok || known == nil {
		return nil
	}
	v := &value.Value{Type: g.NameOf(t), Text: known.ExactString()}
	switch info := basic.Info(); {
	case info&types.IsBoolean != 0:
		v.Kind = value.Bool
	case info&types.IsString != 0 && utf8.ValidString(constant.StringVal(known)):
		v.Kind, v.Text = value.Text, constant.StringVal(known)
	case info&types.IsInteger != 0:
		v.Kind, v.Text = value.Int, constant.ToInt(known).ExactString()
	case info&types.IsFloat != 0:
		number, _ := constant.Float64Val(known)
		v.Kind, v.Text = value.Float, strconv.FormatFloat(number, 'g', -1, 64)
	default:
		return nil
	}
	return v
}

// wording matches the calls whose texts are for people to read, and diffcatch's own.
var wording = lazy.Regexp(`^(panic|errors\.New|fmt\.(Errorf|Fprint|Print)\w*|s?log\.\w+|diffcatch\w+)$`)

// literals are those of the declarations with mutants, of what they use, and then of their callers.
func (c *Catalog) literals() (found []*value.Value) {
	const most, furthest = 300, 2
	var order []*Declaration
	for distance := range furthest + 1 {
		ring := slices.DeleteFunc(slices.Clone(c.Declarations), func(d *Declaration) bool { return d.Distance != distance || d.File.Test })
		order = append(order, ring...)
		for _, d := range c.Declarations {
			if distance == 0 && d.Distance > 0 && slices.ContainsFunc(ring, func(user *Declaration) bool { return user.uses[keyOf(d.Object)] }) {
				order = append(order, d)
			}
		}
	}
	add := func(v *value.Value) {
		if v != nil && !v.Is(value.Bool) && len(found) < most && !slices.ContainsFunc(found, func(other *value.Value) bool { return value.Equal(v, other) }) {
			found = append(found, v)
		}
	}
	for _, d := range order {
		ast.Inspect(d.Node, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.CallExpr:
				if wording.MatchString(types.ExprString(n.Fun)) {
					return false
				}
			case *ast.BinaryExpr:
				if IsSwitch(n) {
					return false
				}
			}
			e, _ := n.(ast.Expr)
			known := c.Types[e]
			if known.Value == nil {
				return true
			}
			if add(c.Constant(known.Type, known.Value)); d.File.Text(n)[0] == '\'' {
				character, _ := constant.Int64Val(constant.ToInt(known.Value))
				add(&value.Value{Kind: value.Text, Type: "string", Text: string(rune(character))})
			}
			return false
		})
	}
	return found
}

// IsSwitch matches a comparison that belongs to a mutant's switch or probe.
func IsSwitch(n *ast.BinaryExpr) bool {
	left := n.X
	if call, ok := left.(*ast.CallExpr); ok {
		left = call.Fun
	}
	name, _ := left.(*ast.Ident)
	return name != nil && (name.Name == "diffcatchActive" || name.Name == "diffcatchHit")
}
