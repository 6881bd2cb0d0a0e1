package scene

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
)

// Only returns the file with no tests but some scenes, each as the text that write makes of it.
func (f *File) Only(scenes []*Scene, write func(*Scene) string) string {
	var rewriter outline.Rewriter
	rewriter = func(n *node, _ func(*node) string) (string, bool) {
		holds := func(s *Scene) bool { return n.Start <= s.Call.Start && s.Call.End <= n.End }
		at := slices.IndexFunc(scenes, holds)
		switch {
		case at < 0:
			return n.Text(), true
		case n == scenes[at].Call.Parent:
			return write(scenes[at]), true
		case !n.Is("program", "statement_block"):
			return "", false
		}
		return rebuilt(n, func(statement *node) string {
			if declaresTests(statement) && !statement.Contains(func(n *node) bool {
				return slices.ContainsFunc(scenes, func(s *Scene) bool { return s.Call == n })
			}) {
				return ""
			}
			return rewriter.Text(statement)
		}), true
	}
	if len(scenes) == 0 {
		return ""
	}
	return rewriter.Text(f.Root)
}

// rebuilt gives each child of a block a new text. One whose text is "" goes, with the comments on it.
func rebuilt(block *node, text func(*node) string) string {
	var out strings.Builder
	at, dropped, opens := block.Start, false, false
	for i, child := range block.Children {
		gap, own := string(block.Source[at:child.Start]), text(child)
		if end := strings.IndexByte(gap, '\n'); dropped && end >= 0 {
			if gap = gap[end:]; opens {
				gap = "\n" + strings.TrimLeft(gap, "\n")
			}
		}
		// What stands before the first is about the whole file.
		if at, dropped = child.End, own == ""; !dropped || i == 0 {
			out.WriteString(gap + own)
			opens = child.Is("{") || dropped
		}
	}
	if block.Is("program") {
		return strings.TrimSpace(out.String()) + "\n"
	}
	return out.String()
}

// Staged returns the file as the shim runs it: each scene takes its literals from a probe, and shows what it computes.
func (f *File) Staged(scenes []*Scene) string {
	return outline.Unchecked(f.Only(scenes, func(s *Scene) string {
		rewriter := s.With(func(item int) string { return fmt.Sprintf("__scene.items[%d]()", item) })
		var body strings.Builder
		for _, step := range s.Steps {
			if step.Need == Fixed {
				fmt.Fprintf(&body, "%s;\n", rewriter.Text(step.Statement))
			} else if step.Subject != nil {
				condition, form := "", "__scene.see(%q, %q, () => (%s))"
				if at := slices.Index(s.switches(), step); at >= 0 {
					condition = fmt.Sprintf("__scene.items[%d]() && ", len(s.Literals)+at)
				}
				if step.IsAsync() {
					form = "(await __scene.wait(%q, %q, async () => (%s)))"
				}
				fmt.Fprintf(&body, "if (%s!"+form+") return;\n", condition, step.Key(), step.Need, step.Expression(rewriter))
			}
		}
		for _, local := range s.Locals {
			fmt.Fprintf(&body, "__scene.see(%q, %q, () => %s);\n", local, Nothing, local)
		}
		return fmt.Sprintf(";__diffcatch_job__.replayer.scene(%s, %s, async (__scene) => {\n%s});",
			strconv.Quote(s.Name), s.Call.Child("function").Text(), body.String())
	}))
}
