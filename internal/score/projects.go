package score

import (
	"path"
	"slices"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
)

// OtherExtensions are those of code that no language here can judge. Changes to it are listed all the same.
var OtherExtensions = []string{
	".vue", ".svelte", ".astro", ".pyx", ".rs", ".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".java", ".kt", ".scala", ".swift", ".m",
	".rb", ".php", ".lua", ".ex", ".dart", ".zig", ".sh", ".sql",
}

// Part is the share of a change that one project's tests judge.
type Part struct {
	// Language is nil for files that no project can judge.
	Language lang.Language
	Root     string
	// Scope is the folder whose settings hold for the part: Root, or one above it.
	Scope string
	Files []change.File
}

// Divide sorts changed files by language and project. The function scopeOf returns the folder in which a file's project
// is to be found, and whether that folder is to be taken as the project's root.
func Divide(languages []lang.Language, snapshot change.Snapshot, files []change.File, scopeOf func(file string) (string, bool)) (parts []*Part) {
	for _, file := range files {
		scope, fixed := scopeOf(file.Path)
		part := Part{Root: scope, Scope: scope}
		for _, language := range languages {
			if slices.Contains(language.Extensions(), path.Ext(file.Path)) && change.Within(file.Path, scope) {
				if part.Language = language; !fixed {
					part.Root = language.Root(snapshot, scope, file.Path)
				}
			}
		}
		at := slices.IndexFunc(parts, func(p *Part) bool { return p.Language == part.Language && p.Root == part.Root })
		if at < 0 {
			at, parts = len(parts), append(parts, &part)
		}
		parts[at].Files = append(parts[at].Files, file)
	}
	return parts
}

// PassOverUntested lists as unjudged the projects that have no tests, such as a repository's helper scripts, provided
// that the change also has mutants in one that does.
func PassOverUntested(plans []*Plan) {
	untested := func(p *Plan) bool {
		return p.Found == 0 || !p.hasTests()
	}
	if !slices.ContainsFunc(plans, func(p *Plan) bool { return !untested(p) }) {
		return
	}
	for _, p := range plans {
		if p.Found > 0 && untested(p) {
			for _, target := range p.Targets() {
				p.Gaps = append(p.Gaps, lang.Gap{Path: target.Path, Line: target.Mutants[0].Line, Reason: "its project has no tests"})
			}
			p.Mutants, p.Found, p.Sources = nil, 0, nil
		}
	}
}

// hasTests does not count those of another project in a folder further down.
func (p *Plan) hasTests() bool {
	return p.Project.Command != "" || slices.ContainsFunc(p.testFiles(), func(file string) bool {
		return p.Project.Pytest != "" || p.Language.Root(p.Project.Snapshot, p.Project.Root, file) == p.Project.Root
	})
}

// Sample cuts the plans down to at most limit mutants between them.
func Sample(plans []*Plan, limit int) {
	var all []mutant.Mutant
	found := 0
	for _, p := range plans {
		all, found = append(all, p.Mutants...), found+p.Found
	}
	if found <= limit {
		return
	}
	sample := mutant.Sample(all, limit)
	for _, p := range plans {
		p.Mutants = slices.DeleteFunc(slices.Clone(sample), func(m mutant.Mutant) bool { return p.Sources[m.Path] == nil })
	}
}
