package catalog

import (
	"bytes"
	"slices"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/mutate"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/outline"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Index is what a glance at the text of every source file shows.
type Index struct {
	// Hidden lists, for each class, the members that TypeScript keeps private in its file.
	Hidden  map[string][]string
	classes map[string]string
	files   []string
	sources [][]byte
}

var (
	classHead    = lazy.Regexp(`(?m)^[\w =.]*\bclass ([\w$]+)`)
	hiddenMember = lazy.Regexp(`\b(?:private|protected)\s+(?:(?:readonly|override|abstract|declare|get)\s+)*([\w$]+)`)
)

// NewIndex reads files.
func NewIndex(snapshot change.Snapshot, files []string) *Index {
	index := &Index{Hidden: map[string][]string{}, classes: map[string]string{}, files: files}
	for _, file := range files {
		source, _ := snapshot.Read(file) // A file that is gone leads nowhere.
		if index.sources = append(index.sources, source); !bytes.Contains(source, []byte("class ")) {
			continue
		}
		hidden := hiddenMember.FindAllSubmatch(source, -1)
		for _, class := range classHead.FindAllSubmatch(source, -1) {
			name := string(class[1])
			index.classes[name] = file
			for _, member := range hidden {
				index.Hidden[name] = append(index.Hidden[name], string(member[1]))
			}
		}
	}
	return index
}

// unit is a declaration at the top of a module, or a member of a class or an object there.
type unit struct {
	place
	name     string
	owner    outline.Definition
	mentions map[string]bool
}

func unitsOf(m *outline.Module) (units []unit) {
	for _, name := range m.Names {
		owner, declared := outline.Definition{Module: m, Name: name}, m.Values[name]
		members := outline.Parts(declared.Child("body"))
		if declared.Is("object") && declared.Contains(mutate.IsFunction) {
			members = declared.Operands()
		} else if !outline.IsClass(declared) || len(members) == 0 {
			units = append(units, unit{place{declared, m}, name, owner, outline.Mentions(declared)})
			continue
		}
		for _, member := range members {
			u := unit{place{member, m}, outline.NameOf(member), owner, outline.Mentions(member)}
			if value := outline.Bare(member.Child("value")); mutate.IsFunction(value) {
				u.node = value
			} else if u.name == "constructor" {
				u.name = name
			}
			units = append(units, u)
		}
	}
	return units
}

// The search for callers ends after so many steps from one module to another, or so many modules.
const mostHops, mostModules = 3, 40

// findNear goes by names: a unit is near if it mentions one that is, in the same module or one that imports from it.
func (c *Catalog) findNear(targets lang.Targets) (definitions []outline.Definition) {
	var units []unit
	names, loaded := map[string]bool{}, map[string]bool{}
	take := func(u unit) {
		if c.near, names[u.name] = append(c.near, u.place), true; !slices.Contains(definitions, u.owner) {
			definitions = append(definitions, u.owner)
		}
	}
	for _, t := range targets {
		loaded[t.Path] = true
		for _, u := range unitsOf(c.project.Module(t.Path)) {
			units = append(units, u)
			for _, m := range t.Mutants {
				if u.Line <= m.Line && m.Line <= u.LastLine && !c.isNear(u.node) {
					take(u)
				}
			}
		}
	}
	for hop := 0; hop <= mostHops; hop++ {
		for count := -1; count < len(c.near); {
			count = len(c.near)
			for _, u := range units {
				if overlap(names, u.mentions) && !c.isNear(u.node) {
					take(u)
				}
			}
		}
		for i, file := range c.index.files {
			if !loaded[file] && len(loaded) < len(targets)+mostModules && hop < mostHops && c.imports(i, definitions) {
				loaded[file], units = true, append(units, unitsOf(c.project.Module(file))...)
				// A subclass leads to the code without naming it.
				definitions = append(definitions, c.heirs(c.project.Module(file), definitions)...)
			}
		}
	}
	return definitions
}

func overlap(few, many map[string]bool) bool {
	for name := range few {
		if many[name] {
			return true
		}
	}
	return false
}

func (c *Catalog) imports(file int, definitions []outline.Definition) bool {
	if !slices.ContainsFunc(definitions, func(d outline.Definition) bool { return bytes.Contains(c.index.sources[file], []byte(d.Name)) }) {
		return false
	}
	m := c.project.Module(c.index.files[file])
	for name, link := range m.Imports {
		d, _, _ := c.project.Follow(m, []string{name})
		from := c.project.Locate(m.Path, link.Specifier)
		if slices.ContainsFunc(definitions, func(near outline.Definition) bool {
			return near == d || link.Name == outline.Whole && near.Module.Path == from
		}) {
			return true
		}
	}
	return false
}

func (c *Catalog) heirs(m *outline.Module, definitions []outline.Definition) (heirs []outline.Definition) {
	for _, name := range m.Names {
		if base, ok := c.baseOf(place{m.Values[name], m}); ok && slices.Contains(definitions, base) {
			heirs = append(heirs, outline.Definition{Module: m, Name: name})
		}
	}
	return heirs
}
