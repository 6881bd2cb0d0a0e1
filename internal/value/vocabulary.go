package value

import (
	"slices"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// The texts of these kinds are written into code as they are.
var bareTexts = map[Kind]lazy.Pattern{
	Null:  lazy.Regexp(`^(undefined|null|nil)?$`),
	Bool:  lazy.Regexp(`^(true|false)$`),
	Int:   lazy.Regexp(`^-?\d+$`),
	Float: lazy.Regexp(`^(NaN|[-+]?(Inf|[\d.]+([eE][-+]?\d+)?))$`),
}

var plainKey = lazy.Regexp(`^[\pL\pN_]*$`)

// Offers reports whether a probe is only data, passed to what the catalog names. The prober could have made such a one itself,
// so a probe from a stranger brings no code of its own.
func (c *Catalog) Offers(probe *Value) bool {
	words := c.vocabulary()
	return !probe.Contains(func(v *Value) bool {
		if !words.types[v.Type] || !plainKey.MatchString(v.Key) && !words.keys[v.Key] {
			return true
		} else if bare := bareTexts[v.Kind]; bare != nil {
			return !bare.MatchString(v.Text)
		}
		return !v.Is(Text, Bytes) && !words.names[v.Text]
	})
}

// vocabulary has the Texts that are not data, and the Types and Keys.
type vocabulary struct{ names, types, keys map[string]bool }

func (c *Catalog) vocabulary() vocabulary {
	words := vocabulary{names: map[string]bool{"": true}, types: map[string]bool{"": true}, keys: map[string]bool{}}
	known, params := slices.Concat(c.Seeds, c.Literals), []Param{}
	for _, callable := range c.Callables {
		words.names[callable.Name], words.types[callable.Receiver], words.types[callable.Result] = true, true, true
		params = append(params, callable.Params...)
	}
	for name, shape := range c.Shapes {
		words.types[name], words.types[shape.Type], words.types[shape.Item], words.types[shape.Key] = true, true, true, true
		known, params = append(known, shape.Choices...), append(params, shape.Fields...)
	}
	for _, param := range params {
		if words.keys[param.Name], words.types[param.Type] = true, true; param.Default != nil {
			known = append(known, param.Default)
		}
	}
	for _, one := range known {
		one.Walk(func(_ []int, v *Value) {
			if words.types[v.Type], words.keys[v.Key] = true, true; !v.Is(Text, Bytes) {
				words.names[v.Text] = true
			}
		})
	}
	return words
}
