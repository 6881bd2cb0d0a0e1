package catch

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/value"
	"github.com/diffcatch/diffcatch/internal/witness/probe"
)

// What could not be compared is said, so that silence is never taken for more than it is.

var (
	lockFile = lazy.Regexp(`^((requirements|constraints).*\.(txt|in)|.*\.lock|package-lock\.json|pnpm-lock\.yaml)$`)
	manifest = lazy.Regexp(`^(pyproject\.toml|setup\.(py|cfg)|Pipfile|package\.json)$`)
	// requirement matches a package with a range of versions, and not the project's own version.
	requirement = lazy.Regexp(`\w\s*(==|>=|<=|~=|!=|<|>)\s*\d|["']\s*[:=]\s*["'][~^]\d|^\s*[\w-]+\s*=\s*["'][~^*]|^\s*"[@\w/.-]+":\s*"\d`)
)

func (r *run) noteSurroundings() {
	for _, file := range r.Unread {
		r.result.Gaps = append(r.result.Gaps, lang.Gap{Path: file.Path, Line: file.Lines.First(), Reason: "in a submodule, or too large to compare"})
	}
	for _, revision := range r.Revisions {
		name := path.Base(revision.Path)
		if !lockFile.MatchString(name) && !manifest.MatchString(name) && name != "go.mod" || revision.Before == nil {
			continue
		}
		removed, added := revision.Edited()
		switch {
		case name == "go.mod":
			r.limit("%s has changed. Each side was built with its own, and only the changed functions were compared.", revision.Path)
		case lockFile.MatchString(name) || slices.ContainsFunc(slices.Concat(removed, added), func(l change.Line) bool {
			return requirement.MatchString(l.Text) && !strings.Contains(l.Text, `"version"`)
		}):
			r.limit("%s changes a dependency. Both sides run with the packages that are installed now, so the effect of that was not compared.", revision.Path)
		}
	}
}

func (p *project) gap(f *function, reason string) {
	line := f.first
	if len(f.edited) > 0 {
		line = f.edited[0].Number
	}
	// A statement outside any function goes by its first word.
	if !slices.Contains([]string{"", "if", "else", "for", "while", "try", "with"}, f.symbol) {
		reason = f.symbol + ": " + reason
	}
	p.result.Gaps = append(p.result.Gaps, lang.Gap{Path: f.path, Line: line, Reason: reason})
}

func (p *project) giveUp(kind problem.Kind, reason string, cause error) {
	for _, f := range p.child.focus {
		p.gap(f, reason)
	}
	p.result.Failed, p.result.FailedAs = true, kind
	p.limit("Nothing was compared in %s, because %s: %s", p.folder(), reason, explain(cause))
}

// account says of each edited function whether it was compared. Its marks fire only in its own side's copy of the
// file, so one that is reached on both sides is proof that each has loaded its own code.
func (p *project) account(reached func(*side, *function) bool) {
	for _, f := range p.child.focus {
		switch {
		case len(f.edited) == 0 && f.cause == nil && (f.twin == nil || len(f.twin.edited) == 0):
		case p.misfits[f.name()] != "" && f.twin != nil:
			p.gap(f, "its signature has changed, so only calls that fit both sides were compared")
		case reached(p.child, f) && (f.twin == nil || reached(p.parent, f.twin)):
			p.result.Compared = append(p.result.Compared, Function{f.path, f.first, f.symbol})
		case f.twin == nil:
			p.gap(f, "new code, with nothing before it to compare")
		case len(f.edited)+len(f.twin.edited) > 0 || !slices.ContainsFunc(p.child.focus, func(g *function) bool { return len(g.edited) > 0 }):
			p.gap(f, "no input reached it on both sides")
		}
	}
	for _, f := range p.parent.focus {
		isInner := slices.ContainsFunc(p.parent.focus, func(g *function) bool {
			return g.symbol+"." == f.owner() && g.twin != nil && g.first < f.first && f.last <= g.last
		})
		if f.twin == nil && len(f.edited) > 0 && !isInner && !reached(p.parent, f) {
			p.gap(f, "removed, with nothing after it to compare")
		}
	}
}

// misfitsOf says, by their short names, which callables cannot take all the calls that they took.
func misfitsOf(parent, child *value.Catalog) map[string]string {
	misfits := map[string]string{}
	for _, old := range parent.Callables {
		at := slices.IndexFunc(child.Callables, func(c value.Callable) bool { return c.Name == old.Name && c.Receiver == old.Receiver })
		if at >= 0 && !fits(old.Params, child.Callables[at].Params, parent.Typed) {
			name := probe.Callee(&value.Value{Text: old.Name})
			misfits[name] = fmt.Sprintf("%s took (%s), and now takes (%s)", name, listed(old.Params), listed(child.Callables[at].Params))
		}
	}
	return misfits
}

func fits(before, after []value.Param, typed bool) bool {
	for i, p := range after {
		moved := slices.IndexFunc(before, func(old value.Param) bool { return old.Name == p.Name })
		switch {
		case i >= len(before) && moved < 0 && !p.Optional && !p.Rest,
			moved >= 0 && moved != i && p.Name != "" && p.Name != "_" && !before[moved].OnlyByName,
			typed && i < len(before) && !isAsWide(value.Spelling(p.Type), value.Spelling(before[i].Type)):
			return false
		}
	}
	return len(after) >= len(before) || slices.ContainsFunc(after, func(p value.Param) bool { return p.Rest })
}

// isAsWide reports whether a type is the old one, or a union with all of its members.
func isAsWide(now, old string) bool {
	members := strings.Split(now, " | ")
	return !slices.ContainsFunc(strings.Split(old, " | "), func(member string) bool { return !slices.Contains(members, member) })
}

func listed(params []value.Param) string {
	var names []string
	for _, p := range params {
		names = append(names, cmp.Or(p.Name, p.Type))
	}
	return strings.Join(names, ", ")
}

var blames = lazy.Regexp(`(Error|Exception)\b|\.go:\d+|panic:`)

// lastWords picks from a program's output the line that says most.
func lastWords(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	for _, line := range slices.Backward(lines) {
		if blames.MatchString(line) {
			return lang.Headline(strings.TrimPrefix(line, "E "))
		}
	}
	return lang.Headline(output)
}
