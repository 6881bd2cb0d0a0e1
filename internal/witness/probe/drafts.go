package probe

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Drafter gives cases their titles, and gathers those that suit into tables.
type Drafter struct {
	*maker
	writer lang.Writer
}

// NewDrafter names parameters as a catalog does.
func NewDrafter(catalog *value.Catalog, writer lang.Writer) Drafter {
	return Drafter{newMaker(catalog, 0), writer}
}

// Draft makes a test of one case, or a table of several that Tabulates has matched. They test the symbol in source.
func (d Drafter) Draft(source, symbol string, cases ...lang.Case) lang.Draft {
	probe, check := cases[0].Probe, cases[0].Checks[0]
	title := []string{shortName(probe.Text)}
	if probe.Is(value.Scene) || title[0] == "" {
		title[0] = cmp.Or(strings.ReplaceAll(strings.ReplaceAll(symbol, ".__init__", ""), ".", " "), "module")
	} else if probe.Is(value.Method) {
		title = append([]string{shortName(probe.Items[0].Type)}, title...)
	}
	if len(cases) > 1 {
		table := lang.Draft{Source: source, Title: title[0] + " returns the expected value", Cases: cases}
		for i, item := range probe.Items {
			table.Columns = append(table.Columns, cmp.Or(item.Key, d.paramOf(d.slots(probe)[0], i).Name, "argument"))
		}
		return table
	}
	title = append(title, d.claim(probe, check, shortName(symbol)), d.condition(probe))
	return lang.Draft{Source: source, Title: strings.Join(strings.Fields(strings.Join(title, " ")), " "), Cases: cases}
}

// Tabulates reports whether two cases can be rows of one table.
func Tabulates(a, b lang.Case) bool {
	isRow := func(c lang.Case) bool {
		check := c.Checks[0]
		return c.Probe.Is(value.Call) && len(c.Probe.Items) > 0 && len(c.Checks) == 1 && check.Root.Key == value.Result && len(check.Path) == 0 &&
			check.Aspect == value.Equals && !c.Probe.Contains(func(v *value.Value) bool { return v.Is(value.Used) })
	}
	return isRow(a) && isRow(b) && a.Probe.Text == b.Probe.Text &&
		slices.EqualFunc(a.Probe.Items, b.Probe.Items, func(x, y *value.Value) bool { return x.Key == y.Key })
}

var plainWords = lazy.Regexp(`^[A-Za-z0-9]+([ _-][A-Za-z0-9]+){0,2}$`)

// inWords names a value that is simple enough to stand in a test's name.
func (d Drafter) inWords(v *value.Value) string {
	const longest = 16
	text := v.Text
	switch {
	case v.Is(value.Null):
		text = strings.ToLower(d.writer.Code(v))
	case v.Is(value.Text, value.Bytes, value.List, value.Map) && v.Text == "" && len(v.Items) == 0:
		text = "empty"
	case v.Is(value.Int, value.Float) && strings.HasPrefix(text, "-"):
		text = "negative"
	case v.Is(value.Name):
		text = shortName(text)
	case !v.Is(value.Bool, value.Int, value.Float, value.Text):
		return ""
	}
	if len(text) > longest || !plainWords.MatchString(text) {
		return ""
	}
	return text
}

func (d Drafter) claim(probe *value.Value, c value.Check, tested string) string {
	want, what := c.Want(), ""
	if probe.Is(value.Scene) {
		root := c
		root.Path = nil
		for what = d.writer.Subject(probe, root); brackets.MatchString(what); {
			what = brackets.ReplaceAllString(what, "")
		}
		if what = shortName(what); what == tested {
			what = ""
		}
	} else if index, err := strconv.Atoi(c.Root.Key); err == nil {
		what = cmp.Or(d.paramOf(d.slots(probe)[0], index).Name, "state")
	} else if c.Root.Key != value.Result {
		what = shortName(c.Root.Key)
	}
	for depth := range c.Path {
		if view := shortName(c.Root.At(c.Path[:depth+1]...).Key); !slices.Contains(conversions, strings.ToLower(view)) {
			what = view
		}
	}
	words := ""
	if c.Aspect == value.Equals {
		words = d.inWords(want)
	}
	switch {
	case want.IsError() && isExported(shortName(want.Type)):
		return "raises " + shortName(want.Type)
	case want.IsError():
		return "fails"
	case what == "" && words != "":
		return "returns " + words
	case words != "":
		return "gives " + what + " " + words
	case c.Aspect == value.Contains && plainWords.MatchString(c.Part):
		return cmp.Or(what, "result") + " contains " + c.Part
	}
	return cmp.Or(what, "result") + map[value.Aspect]string{value.HasLength: " length", value.HasType: " type"}[c.Aspect]
}

var (
	brackets = lazy.Regexp(`\([^()]*\)|\[[^\[\]]*\]`)
	// conversions are views whose names say nothing of what is looked at.
	conversions = []string{"", "list", "dict", "str", "string", "decode", "pk", "islice", "tostring", "from"}
)

// condition names the simple arguments of a call: the optional ones, if it has any.
func (d Drafter) condition(probe *value.Value) string {
	const most = 2
	var parts, optional []string
	hasOptions := false
	for _, s := range d.slots(probe) {
		hasOptions = hasOptions || s.Key != "" && len(s.path) == 1
		switch words := d.inWords(s.Value); {
		case words == "" || !plainWords.MatchString(s.name) || probe.Is(value.Scene) && (len(s.path) < 2 || s.Key == ""):
		case s.Key != "":
			hasOptions, optional = true, append(optional, s.name+" is "+words)
		case len(s.path) == 1:
			parts = append(parts, s.name+" is "+words)
		}
	}
	if slices.Reverse(optional); hasOptions {
		parts = optional
	}
	if len(parts) == 0 {
		return d.edit(probe)
	}
	return "when " + strings.Join(parts[:min(len(parts), most)], " and ")
}

// edit names the first simple literal in which a scene differs from its test.
func (d Drafter) edit(probe *value.Value) string {
	at := slices.IndexFunc(d.Seeds, func(seed *value.Value) bool { return seed.Is(value.Scene) && seed.Text == probe.Text })
	for i, item := range probe.Items {
		if at >= 0 && item.Type != value.Step && !value.Equal(item, d.Seeds[at].Items[i]) && d.inWords(item) != "" {
			return "with " + d.inWords(item)
		}
	}
	return ""
}
