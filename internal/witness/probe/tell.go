package probe

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/texts"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Story is a witness in words: "discount(100, True)" "returns 100", and on the rival "returns 50".
type Story struct{ Subject, Does, Instead string }

// Tell puts a witness into words.
func Tell(writer lang.Writer, w Witness) Story {
	story := Story{Subject: keepEnds(writer.Subject(w.Probe, w.Check), 160), Instead: "does not finish"}
	if w.Probe.Is(value.Scene) {
		story.Subject = "in " + texts.Abridge(writer.Code(w.Probe), 160) + ", " + story.Subject
	}
	verb := "is"
	if w.Check.Root.Key == value.Result && len(w.Check.Path) == 0 {
		verb = "returns"
	}
	story.Does = describe(writer, w.Check, w.Check.Want(), verb)
	if len(w.Instead) == 0 {
		return story
	}
	switch found, whole := w.Check.Find(w.Instead); {
	case whole || found.IsError():
		story.Instead = describe(writer, w.Check, found, verb)
	default:
		story.Instead = "is missing"
	}
	return story
}

func describe(writer lang.Writer, c value.Check, v *value.Value, verb string) string {
	quoted := func(text string) string {
		return writer.Code(&value.Value{Kind: value.Text, Text: texts.Abridge(text, 100)})
	}
	switch {
	case v.IsError() && v.Text == "":
		return "fails with " + shortName(v.Type)
	case v.IsError() && isExported(shortName(v.Type)):
		return "fails with " + shortName(v.Type) + " " + quoted(v.Text)
	case v.IsError():
		return "fails with " + quoted(v.Text)
	case (c.Aspect == value.Contains || c.Aspect == value.Lacks) && v.Is(value.Text) && c.Want().Is(value.Text):
		return map[bool]string{true: "contains ", false: "lacks "}[strings.Contains(v.Text, c.Part)] + quoted(c.Part)
	case c.Aspect == value.HasLength && v.Is(value.List, value.Map, value.Record):
		return fmt.Sprintf("has a length of %d", v.Length())
	case v.IsLiteral():
		return verb + " " + texts.Abridge(writer.Code(v), 160)
	}
	return verb + " a value of type " + cmp.Or(shortName(v.Type), string(v.Kind))
}

func isExported(name string) bool { return name != "" && name[0] >= 'A' && name[0] <= 'Z' }

var identifier = lazy.Regexp(`[\pL_][\pL\pN_]*`)

// shortName is the last identifier in a language's name for something.
func shortName(name string) string {
	name, _, _ = strings.Cut(name, "[")
	if all := identifier.FindAllString(name, -1); len(all) > 0 {
		return all[len(all)-1]
	}
	return ""
}

// keepEnds shortens an expression in its middle, since its end says what is looked at.
func keepEnds(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most/2-1]) + "…" + string(runes[len(runes)-most/2:])
	}
	return text
}
